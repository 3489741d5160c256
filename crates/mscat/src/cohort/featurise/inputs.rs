//! What the scattering model reads: signed summaries of each signal, then the roots of its moments, order by order.
//!
//! A q-th root is in the signal's own unit and is less skewed than the moment. The summaries restore the sign that
//! the modulus loses. Each group has a fixed say however many columns it has, or the many paths of high order would
//! drown the rest.

use mscat_classify::{ColumnGroup, Learner, Scaling};
use mscat_scatter::{Moments, Path, Scattering};
use ndarray::{ArrayView2, Axis};

/// The total variance of the summaries, and of the roots of orders 1, 2 and so on. Higher orders take the last.
const SUMMARY_WEIGHT: f64 = 1.0;
const ORDER_WEIGHTS: [f64; 2] = [1.0, 0.25];
/// The roots are so correlated that this many directions hold nearly all that a large cohort could learn from.
const RANK: usize = 320;

/// One column of the model's inputs.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Mean { signal: usize },
    Spread { signal: usize },
    Root { signal: usize, path: usize, power: usize },
}

pub struct Layout {
    pub signals: usize,
    pub paths: Vec<Path>,
    powers: usize,
}

impl Layout {
    pub fn new(signals: usize, scattering: &Scattering) -> Self {
        Self { signals, paths: scattering.paths(), powers: scattering.moments }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> + use<> {
        let means = (0..self.signals).map(|signal| Input::Mean { signal });
        let spreads = (0..self.signals).map(|signal| Input::Spread { signal });
        let roots = ndarray::indices((self.paths.len() - 1, self.signals, self.powers)).into_iter();
        means.chain(spreads).chain(roots.map(|(path, signal, power)| Input::Root {
            signal,
            path: path + 1,
            power,
        }))
    }

    /// One cloud's inputs. The moments may be of a higher order than the layout's.
    pub fn of(&self, signals: ArrayView2<f64>, moments: &Moments) -> Vec<f64> {
        let own = moments.values.slice(ndarray::s![.., ..self.paths.len(), ..]).to_owned();
        let roots = Moments { values: own, resolutions: moments.resolutions.clone() }.roots();
        let summary = summary(signals);
        let value = |input| match input {
            Input::Mean { signal } => summary[signal],
            Input::Spread { signal } => summary[self.signals + signal],
            Input::Root { signal, path, power } => roots[(signal, path, power)],
        };
        self.inputs().map(value).collect()
    }

    pub fn learner(&self) -> Learner {
        let mut groups = vec![ColumnGroup { columns: 2 * self.signals, weight: SUMMARY_WEIGHT }];
        for (order, paths) in self.paths[1..].chunk_by(|a, b| a.order() == b.order()).enumerate() {
            let weight = ORDER_WEIGHTS[order.min(ORDER_WEIGHTS.len() - 1)];
            groups.push(ColumnGroup { columns: paths.len() * self.signals * self.powers, weight });
        }
        Learner { scaling: Scaling::Grouped(groups), ..Learner::default() }.with_rank(RANK)
    }
}

/// Each column's mean, and then each one's standard deviation.
pub fn summary(values: ArrayView2<f64>) -> Vec<f64> {
    let count = values.nrows() as f64;
    let means = values.sum_axis(Axis(0)) / count;
    let mut squares = ndarray::Array1::<f64>::zeros(means.len());
    for row in values.outer_iter() {
        ndarray::azip!((sum in &mut squares, &x in row, &mean in &means) *sum += (x - mean) * (x - mean));
    }
    // A constant column deviates from its rounded mean, and standardising would blow that up.
    let spread = |(squares, mean): (&f64, &f64)| {
        Some((squares / (count - 1.0).max(1.0)).sqrt())
            .filter(|spread| *spread > 1e-11 * mean.abs())
            .unwrap_or(0.0)
    };
    means.iter().copied().chain(squares.iter().zip(&means).map(spread)).collect()
}
