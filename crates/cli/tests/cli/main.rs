//! The real binary, run in temporary folders.

mod clouds;
mod cohort;
mod condense;
mod endings;
mod euclidean;
mod export;
mod graphs;
mod inspect;
mod media_cohorts;
mod oracle;
mod outcomes;
mod scratch;
mod series_cohorts;
mod simulated;
mod surfaces;
mod tissue;
