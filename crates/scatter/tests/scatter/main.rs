//! The transform against its formulas in dense double precision, and against its laws.

mod cancelling;
mod contract;
mod formulas;
mod laws;
mod refusals;
