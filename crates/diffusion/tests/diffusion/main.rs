//! Eigenpairs and filters against closed forms.

mod cancelling;
mod convergence;
mod heat;
mod multiplicities;
mod strategies;
mod walks;
