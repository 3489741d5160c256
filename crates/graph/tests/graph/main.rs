//! The crate's results against direct formulas and closed forms.

mod cancelling;
mod clouds;
mod invariants;
mod kernel;
mod laplacian;
mod sparse;
mod surface;
