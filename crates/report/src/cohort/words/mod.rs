//! Every sentence about a cohort, as plain text. Options are named in backticks, for a front end to spell.

pub mod columns;
pub mod graph;
pub mod methods;
pub mod notes;
pub mod populations;
pub mod problems;
pub mod protocol;
pub mod settings;
pub mod terms;
pub mod tissue;
pub mod verdict;
