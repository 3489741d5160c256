//! What the default model, fitted to every sample, goes by. This describes the cohort and tests nothing.

use mscat_classify::{Classifier, Components, Pca, Scaler, Scaling};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Findings, Study};
use crate::cohort::features::{Input, Layout};
use crate::cohort::progress::in_waves;
use crate::cohort::{Domain, PointFeaturiser, Result, stacked};
use crate::quantile::quantile;

/// The samples whose cells are looked at, the cells of each that share a graph, and those of them that are scored.
const SAMPLES: usize = 16;
const BLOCK: usize = 1000;
const CELLS: usize = 150;
/// The share of cells, from the top, that drive a class.
const DRIVING: f64 = 0.1;

/// What lies behind [`Findings`].
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Each sample on the first two principal components of the model's inputs.
    pub map: Array2<f64>,
    /// Which signals count, at which scales.
    pub importance: Option<Importance>,
    /// Which cells count, where samples are cells.
    pub cells: Option<DrivingCells>,
}

/// How the variance of the model's scores divides among signals and scales.
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    /// The rows' names.
    pub signals: Vec<String>,
    /// The columns' names: `mean`, `spread`, then each scale. A path counts towards its last scale.
    pub scales: Vec<String>,
    /// Shares that sum to 1, or to 0 if the model reads nothing.
    pub shares: Array2<f64>,
}

/// Single cells, scored so that a sample's score is about the mean of its cells'.
#[derive(Clone, Debug, PartialEq)]
pub struct DrivingCells {
    /// Each cell on the first two principal components of the markers.
    pub map: Array2<f64>,
    /// For each cell, the class of which it is among the top tenth, if any.
    pub drives: Vec<Option<usize>>,
    /// The markers' names.
    pub markers: Vec<String>,
    /// For each class (rows) and marker, how far its top tenth lies from all cells, in standard deviations.
    pub profiles: Array2<f64>,
    /// For each class (rows), the share of its top tenth among the cells of the samples of each class.
    pub shares: Array2<f64>,
}

impl Study<'_> {
    /// Explains the findings of this study.
    pub fn explain(&self, findings: &Findings) -> Result<Explanation> {
        let design = self.labelling()?.design;
        let inputs = match &findings.inputs {
            Some(inputs) => inputs.clone(),
            None => stacked(self.features()?.iter().map(|features| &features.inputs[..])).into(),
        };
        let learner = self.featuriser.learner();
        let classifier = learner.fit(inputs.view(), &design)?;
        let points = self.featuriser.points();
        let scaled = Scaler::fit(inputs.view(), &learner.scaling)?.transform(inputs.view())?;
        let cells = points.filter(|points| points.is_for_cells());
        Ok(Explanation {
            map: plane(inputs.view(), &learner.scaling)?,
            importance: points.zip(classifier.weights()).map(|(points, w)| importance(points, &scaled, &w)),
            cells: cells
                .map(|points| self.driving_cells(points, &classifier, design.labels()))
                .transpose()?,
        })
    }

    fn driving_cells(
        &self,
        points: &PointFeaturiser,
        model: &Classifier,
        labels: &[usize],
    ) -> Result<DrivingCells> {
        let classes = model.classes().len();
        let of_class = |class: usize| {
            let rows: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] == class).collect();
            let step = rows.len().div_ceil(SAMPLES.div_ceil(classes));
            rows.into_iter().step_by(step)
        };
        let chosen: Vec<usize> = (0..classes).flat_map(of_class).collect();
        let (mut points, samples) = (points.clone(), self.cohort.samples());
        if points.domain == Domain::Whole {
            points.domain = Domain::Blocks(BLOCK);
        }
        let layout = points.layout();
        let scored = in_waves(chosen.iter().map(|&row| samples[row].source.bytes()), |place| {
            let cloud = points.first_cloud(points.panel.points(&samples[chosen[place]].source)?)?;
            let manifold = points.transform.prepare(cloud.cloud())?;
            let embedding = points.transform.scattering.embedding(&manifold, cloud.values.view())?;
            let step = cloud.values.nrows().div_ceil(CELLS);
            let scores = model.scores(cell_inputs(&layout, embedding.slice(s![..;step, .., ..])).view())?;
            Ok((cloud.values.slice(s![..;step, ..]).to_owned(), scores))
        })?;
        let joined = |views: Vec<ArrayView2<f64>>| ndarray::concatenate(Axis(0), &views).expect("one width");
        let cells = joined(scored.iter().map(|(cells, _)| cells.view()).collect());
        let scores = joined(scored.iter().map(|(_, scores)| scores.view()).collect());
        let origins =
            chosen.iter().zip(&scored).flat_map(|(&row, (cells, _))| vec![labels[row]; cells.nrows()]);
        let origins: Vec<usize> = origins.collect();

        let bars = scores.map_axis(Axis(0), |scores| quantile(scores.iter().copied(), 1.0 - DRIVING));
        let drives = scores.outer_iter().map(|scores| {
            (0..classes)
                .filter(|&class| scores[class] > bars[class])
                .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        });
        let drives: Vec<Option<usize>> = drives.collect();
        let standard = Scaler::fit(cells.view(), &Scaling::Standard)?.transform(cells.view())?;
        let (mut profiles, mut shares) =
            (Array2::zeros((classes, cells.ncols())), Array2::zeros((classes, classes)));
        for class in 0..classes {
            let rows: Vec<usize> = (0..drives.len()).filter(|&row| drives[row] == Some(class)).collect();
            rows.iter().for_each(|&row| {
                profiles.row_mut(class).scaled_add(1.0 / rows.len() as f64, &standard.row(row))
            });
            rows.iter().for_each(|&row| shares[(class, origins[row])] += 1.0);
        }
        shares /= &Array1::from_shape_fn(classes, |class| {
            origins.iter().filter(|&&own| own == class).count() as f64
        });
        let map = plane(cells.view(), &Scaling::Centre)?;
        Ok(DrivingCells { map, drives, markers: points.panel.names(), profiles, shares })
    }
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

/// For each cell, the inputs of all these cells moved to first order by that one. The moves average to nothing.
fn cell_inputs(layout: &Layout, embedding: ndarray::ArrayView3<f64>) -> Array2<f64> {
    let mut columns = Vec::new();
    let moved_root = |values: &[f64], power: i32| {
        let moment = values.iter().map(|value| value.abs().powi(power)).sum::<f64>() / values.len() as f64;
        let root = moment.powf(f64::from(power).recip());
        let moved = |value: &f64| root * (1.0 + (value.abs().powi(power) / moment - 1.0) / f64::from(power));
        values.iter().map(|value| if moment > 0.0 { moved(value) } else { 0.0 }).collect::<Vec<_>>()
    };
    // With the cells last, each signal's values along a path lie together.
    let embedding = embedding.permuted_axes([1, 2, 0]).as_standard_layout().into_owned();
    let along =
        |signal: usize, path: usize| embedding.slice(s![signal, path, ..]).to_slice().expect("contiguous");
    for input in layout.inputs() {
        columns.push(match input {
            Input::Mean { signal } => along(signal, 0).to_vec(),
            Input::Spread { signal } => {
                let values = along(signal, 0);
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                moved_root(&values.iter().map(|value| value - mean).collect::<Vec<_>>(), 2)
            }
            Input::Root { signal, path, power } => moved_root(along(signal, path), power as i32 + 1),
        });
    }
    stacked(columns.iter().map(Vec::as_slice)).t().as_standard_layout().into_owned()
}
