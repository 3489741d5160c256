//! Heat kernel signatures (Sun, Ovsjanikov and Guibas, 2009), which bending a surface does not change.

use mscat_diffusion::Eigenpairs;
use ndarray::{Array2, Zip};

/// The times, in steps of the diffusion.
const STEPS: [u8; 4] = [2, 8, 32, 128];

pub(super) fn names() -> Vec<String> {
    STEPS.map(|steps| format!("heat@{steps}")).into()
}

/// For each point and time, the logarithm of the heat that is left there of a spike, over what is left in the end.
pub(super) fn heat_signatures(Eigenpairs { values, vectors, masses }: &Eigenpairs, step: f64) -> Array2<f64> {
    let area: f64 = masses.iter().sum();
    let decays = STEPS
        .map(|steps| values.iter().map(|value| (-value * step * f64::from(steps)).exp()).collect::<Vec<_>>());
    let mut signatures = Array2::zeros((masses.len(), STEPS.len()));
    Zip::from(signatures.rows_mut()).and(vectors.rows()).for_each(|mut signature, modes| {
        for (value, decays) in signature.iter_mut().zip(&decays) {
            *value =
                (area * modes.iter().zip(decays).map(|(mode, decay)| mode * mode * decay).sum::<f64>()).ln();
        }
    });
    signatures
}
