//! `mscat._mscat`, the compiled half of the Python package. It converts values and holds no logic of its own.
//!
//! Keywords arrive as JSON and fill `mscat::Options`, and arrays contiguous and of the right type. All work is
//! done through `pool::run`, without the interpreter's lock. `python/mscat/_mscat.pyi` lists what Python sees.
//!
//! ```python
//! import mscat
//! import numpy as np
//!
//! moments = mscat.moments(np.random.default_rng(0).normal(size=(200, 3)))
//! assert moments.shape == (3, 46, 4)
//! ```

// A test program would have no interpreter to link to.
#![cfg(not(test))]

mod arrays;
mod euclidean;
mod failure;
mod featuriser;
mod graph;
mod layers;
mod manifold;
mod model;
mod pool;
mod samples;
mod settings;
mod slide;
mod study;
mod words;

use pyo3::prelude::*;

// The system allocator returns each block to the kernel, and faulting it in again costs more than a small transform.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _mscat {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        euclidean::{Network, typical_peak},
        featuriser::Featuriser,
        graph::Graph,
        layers::{affinities, concordance, condense, nearest_neighbours, read_cloud, read_fcs, shot},
        manifold::Manifold,
        model::Model,
        pool::set_threads,
        slide::neighbourhoods,
        study::{Study, inspect},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, program name first, and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| mscat_cli::run(arguments))
    }
}
