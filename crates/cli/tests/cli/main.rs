//! The real binary, run in temporary folders.

mod clouds;
mod cohort;
mod condense;
mod endings;
mod euclidean;
mod media_cohorts;
mod oracle;
mod scratch;
mod surfaces;
