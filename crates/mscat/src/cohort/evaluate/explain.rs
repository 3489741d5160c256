//! How the samples lie, and what the scattering model goes by. This describes the cohort and tests nothing.

use mscat_classify::{Components, Design, Pca, Scaler, Scaling};
use ndarray::{Array2, ArrayView2, Axis};

use super::findings::Findings;
use crate::cohort::error::Result;
use crate::cohort::featurise::{Input, PointFeaturiser};

/// What lies behind [`Findings`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    /// Each of [`Findings::samples`] on the first two principal components of the first view.
    pub map: Array2<f64>,
    /// Which signals count, at which scales, where scattering tells classes of points apart.
    pub importance: Option<Importance>,
}

/// How the variance of the scattering model's scores divides among signals and scales.
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    /// The rows' names.
    pub signals: Vec<String>,
    /// The columns' names: `mean`, `spread`, then each scale. A path counts towards its last scale.
    pub scales: Vec<String>,
    /// Shares that sum to 1, or to 0 if the model reads nothing.
    pub shares: Array2<f64>,
}

pub fn explain(findings: &Findings) -> Result<Explanation> {
    let Some(first) = &findings.first_view else { return Ok(Explanation::default()) };
    let (table, scaling) = (first.table.view(), &first.learner.scaling);
    let mut explanation = Explanation { map: plane(table, scaling)?, importance: None };
    if let [featuriser] = &findings.featurisers[..]
        && let Some(points) = featuriser.points().filter(|_| first.is_scattering)
        && !findings.design.classes().is_empty()
    {
        let classes = Design::new(findings.design.labels(), findings.design.patients())?;
        let scaled = Scaler::fit(table, scaling)?.transform(table)?;
        let weights = first.learner.fit(table, &classes)?.weights();
        explanation.importance = weights.map(|weights| importance(points, &scaled, &weights));
    }
    Ok(explanation)
}

fn plane(table: ArrayView2<f64>, scaling: &Scaling) -> Result<Array2<f64>> {
    let found = Pca::fit(table, scaling, Components { count: 2, whiten: false })?.transform(table)?;
    Ok(Array2::from_shape_fn((table.nrows(), 2), |place| found.get(place).copied().unwrap_or(0.0)))
}

/// A score's variance is the sum of its covariances with its terms. The few that are negative count as none.
fn importance(points: &PointFeaturiser, scaled: &Array2<f64>, weights: &Array2<f64>) -> Importance {
    let layout = points.layout();
    let covariances = (scaled.t().dot(&scaled.dot(weights)) * weights).sum_axis(Axis(1));
    let scales = layout.paths.iter().filter(|path| path.order() == 1).map(ToString::to_string);
    let scales: Vec<String> = ["mean".into(), "spread".into()].into_iter().chain(scales).collect();
    let mut shares = Array2::<f64>::zeros((layout.signals, scales.len()));
    for (input, covariance) in layout.inputs().zip(covariances) {
        shares[match input {
            Input::Mean { signal } => (signal, 0),
            Input::Spread { signal } => (signal, 1),
            Input::Root { signal, path, .. } => (signal, 2 + layout.paths[path].0.last().unwrap_or(&0)),
        }] += covariance;
    }
    shares.mapv_inplace(|share| share.max(0.0));
    shares /= shares.sum().max(f64::MIN_POSITIVE);
    Importance { signals: points.signal_names(), scales, shares }
}
