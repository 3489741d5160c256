use mscat_progress::Watcher;

use crate::algebra::Precision;
use crate::bank::{FilterBank, Workload};
use crate::eigen::Eigenpairs;
use crate::error::Error;
use crate::semigroup::Diffusion;

/// Heat flow in factored form: `H^t = U g(Λ)^t Uᵀ M`.
#[derive(Clone, Debug)]
pub struct Heat {
    eigenpairs: Eigenpairs,
    decays: Vec<f64>,
}

impl Heat {
    /// The heat semigroup, `g(λ) = exp(-time_unit · λ)`.
    pub fn new(eigenpairs: Eigenpairs, time_unit: f64) -> Result<Self, Error> {
        Self::with_spectral_function(eigenpairs, |value| (-time_unit * value).exp())
    }

    /// The semigroup of any `g` that falls from `g(0) = 1` and is never negative.
    pub fn with_spectral_function(eigenpairs: Eigenpairs, g: impl Fn(f64) -> f64) -> Result<Self, Error> {
        if g(0.0) != 1.0 {
            return Err(Error::SpectralFunction { at: 0.0, value: g(0.0) });
        }
        let mut ceiling = 1.0;
        let decay = |&at: &f64| match g(at.max(0.0)) {
            value if (0.0..=ceiling + 1e-12).contains(&value) => {
                ceiling = value.min(ceiling);
                Ok(ceiling)
            }
            value => Err(Error::SpectralFunction { at, value }),
        };
        Ok(Self { decays: eigenpairs.values.iter().map(decay).collect::<Result<_, _>>()?, eigenpairs })
    }

    /// The eigenpairs that the heat flows through.
    pub fn eigenpairs(&self) -> &Eigenpairs {
        &self.eigenpairs
    }
}

impl Diffusion for Heat {
    fn points(&self) -> usize {
        self.eigenpairs.masses.len()
    }

    fn masses(&self) -> Option<&[f64]> {
        Some(&self.eigenpairs.masses)
    }

    fn bank<T: Precision>(&self, workload: &Workload<'_>, _: Watcher) -> Result<FilterBank<'_, T>, Error> {
        Ok(FilterBank::of_eigenpairs(&self.eigenpairs, &self.decays, workload.filters))
    }
}
