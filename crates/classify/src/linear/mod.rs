//! Linear models, fitted to many outcomes at once.
//!
//! Whatever is costly is blind to the outcome and is done once per fold, so that a batch of permutations is a few
//! matrix products. Batches are arrays of draws × outputs × rows. There is one output, except for unordered
//! classes, which have one fewer than there are classes.

mod blend;
mod leave_out;
mod readout;
mod ridge;
mod small;
mod sparse;
mod tails;

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};

pub(crate) use self::blend::Blend;
pub(crate) use self::readout::{Discriminant, Output, Readout};
use self::ridge::RidgePath;
use self::sparse::SparsePath;
pub(crate) use self::tails::Tails;
use crate::design::{centre_within, pick};
use crate::learner::Inputs;
use crate::linalg::product;
use crate::{Design, Fold, Learner, Model, Pca, Result, Scaler};

/// The outcomes of the training rows in each draw, centred within the design's strata.
pub(crate) struct Responses(Array3<f64>);

impl Responses {
    /// Takes outputs × training rows for each draw, of which there is at least one.
    pub fn new(draws: impl ExactSizeIterator<Item = Array2<f64>>, strata: &[Vec<usize>]) -> Self {
        let count = draws.len();
        let mut shape = (0, 0);
        let mut values = Vec::new();
        for mut draw in draws {
            draw.rows_mut().into_iter().for_each(|output| centre_within(output, strata));
            shape = draw.dim();
            values.extend(draw.iter());
        }
        Self(Array3::from_shape_vec((count, shape.0, shape.1), values).expect("draws of one shape"))
    }

    /// The design's own outcomes, as a single draw.
    pub fn observed(design: &Design) -> Self {
        let response = design.target().response(&Vec::from_iter(0..design.rows()));
        Self::new(std::iter::once(response), &design.strata())
    }

    pub fn draw(&self, draw: usize) -> ArrayView2<'_, f64> {
        self.0.index_axis(Axis(0), draw)
    }
}

/// A model's predictions in each draw, on a scale common to all models.
pub(crate) struct Scores {
    /// Of each training row, by a fit that left its group out. Their mean square is one, unless all are zero.
    pub inner: Array3<f64>,
    /// Of the test rows, in the same unit.
    pub test: Array3<f64>,
}

impl Scores {
    /// Brings predictions to the common scale, and returns the factor that this took in each draw.
    ///
    /// Held-out predictions set the unit, because those of rows that were trained on are far too confident.
    fn standardised(mut inner: Array3<f64>, mut test: Array3<f64>) -> (Self, Array1<f64>) {
        let draws = 0..inner.dim().0;
        let standardise = |draw: usize| {
            let inner = draw_mut(&mut inner, draw);
            let size = (dot(inner, inner) / inner.len() as f64).sqrt();
            let factor = if size > 0.0 { size.recip() } else { 0.0 };
            inner.iter_mut().chain(draw_mut(&mut test, draw)).for_each(|score| *score *= factor);
            factor
        };
        let factors = draws.map(standardise).collect();
        (Self { inner, test }, factors)
    }
}

/// One draw of a batch, as a slice.
fn draw(batch: &Array3<f64>, draw: usize) -> &[f64] {
    let size = batch.dim().1 * batch.dim().2;
    &batch.as_slice().expect("standard layout")[draw * size..][..size]
}

fn draw_mut(batch: &mut Array3<f64>, draw: usize) -> &mut [f64] {
    let size = batch.dim().1 * batch.dim().2;
    &mut batch.as_slice_mut().expect("standard layout")[draw * size..][..size]
}

/// A batch with its draws' outputs as the rows of one matrix.
fn stacked(batch: &Array3<f64>) -> ArrayView2<'_, f64> {
    let (draws, outputs, rows) = batch.dim();
    batch.view().into_shape_with_order((draws * outputs, rows)).expect("standard layout")
}

/// The reverse of [`stacked`].
fn unstacked(matrix: Array2<f64>, draws: usize) -> Array3<f64> {
    let shape = (draws, matrix.nrows() / draws, matrix.ncols());
    matrix.into_shape_with_order(shape).expect("standard layout")
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// The part of a linear learner's fit to one fold that does not depend on the outcome.
pub(crate) enum Path {
    Ridge(RidgePath),
    Sparse(SparsePath),
}

/// A fitted linear learner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinearModel {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tails: Option<Tails>,
    pub pca: Option<Pca>,
    pub scaler: Scaler,
    /// Of each scaled input (rows) in each output (columns).
    pub weights: Array2<f64>,
}

impl Path {
    /// `training` is the design of the fold's training rows.
    pub fn new(learner: &Learner, table: ArrayView2<f64>, fold: &Fold, training: &Design) -> Result<Self> {
        let (_, table) = prepared(learner, table, &fold.train, training)?;
        Self::of(learner, &learner.inputs(table.view(), &fold.train)?, fold, training)
    }

    fn of(learner: &Learner, inputs: &Inputs, fold: &Fold, training: &Design) -> Result<Self> {
        let (table, scaler) = (inputs.table.view(), &inputs.scaler);
        match &learner.model {
            Model::Ridge { penalties, .. } => {
                RidgePath::new(table, scaler, fold, training, penalties).map(Self::Ridge)
            }
            Model::Sparse => SparsePath::new(table, scaler, fold, training).map(Self::Sparse),
            Model::Tree { .. } | Model::Svm(_) => unreachable!("callers ask for linear learners only"),
        }
    }

    /// Fits and tunes afresh for each draw.
    pub fn scores(&self, responses: &Responses) -> Scores {
        self.standardised_scores(responses).0
    }

    fn standardised_scores(&self, responses: &Responses) -> (Scores, Array1<f64>) {
        let Scores { inner, test } = match self {
            Self::Ridge(path) => path.predict(&responses.0),
            Self::Sparse(path) => path.predict(&responses.0),
        };
        Scores::standardised(inner, test)
    }
}

impl LinearModel {
    /// Fits to all rows, and gives their held-out scores too. `responses` are the design's observed ones.
    pub fn fit(
        learner: &Learner,
        table: ArrayView2<f64>,
        design: &Design,
        responses: &Responses,
    ) -> Result<(Self, Scores)> {
        let fold = Fold { train: (0..design.rows()).collect(), test: Vec::new() };
        let (tails, table) = prepared(learner, table, &fold.train, design)?;
        let inputs = learner.inputs(table.view(), &fold.train)?;
        let path = Path::of(learner, &inputs, &fold, design)?;
        let (scores, factors) = path.standardised_scores(responses);
        let weights = match &path {
            Path::Ridge(path) => {
                let dual = path.dual_weights(&responses.0);
                inputs.scaler.combine_rows(inputs.table.view(), &fold.train, dual.t())
            }
            Path::Sparse(path) => path.weights(&responses.0).reversed_axes(),
        };
        let weights = weights.as_standard_layout().into_owned() * factors[0];
        let model = match inputs.pca {
            // A sketch is far larger than the weights that it comes to.
            Some(sketch) if learner.pca.is_none() => {
                let weights = product(sketch.loadings(), weights.view());
                Self { tails, pca: None, scaler: sketch.into_scaler(), weights }
            }
            pca => Self { tails, pca, scaler: inputs.scaler, weights },
        };
        Ok((model, scores))
    }

    /// Makes it give its part of a [`Blend`].
    pub fn weigh(&mut self, factor: &Array2<f64>) {
        self.weights = product(self.weights.view(), factor.t());
    }

    /// Outputs × rows.
    pub fn scores(&self, table: ArrayView2<f64>) -> Result<Array2<f64>> {
        let inputs = Inputs::of_new_rows(self.tails.as_ref(), self.pca.as_ref(), &self.scaler, table)?;
        // A matrix product would round a row's score differently in other company.
        Ok(small::inner_products(self.weights.t().as_standard_layout().view(), inputs.view()))
    }
}

/// The table that a linear learner scales, and what was done to its tails.
fn prepared<'a>(
    learner: &Learner,
    table: ArrayView2<'a, f64>,
    train: &[usize],
    training: &Design,
) -> Result<(Option<Tails>, CowArray<'a, f64, Ix2>)> {
    let tails = learner.model.softens_tails().then(|| Tails::fit(table, train)).transpose()?;
    let table = tails.as_ref().map_or(table.into(), |tails| tails.soften(table).into());
    Ok((tails, without_group_means(table, train, training)))
}

/// In a paired design, moves every training group to the common mean, so that only the change within it is left
/// to learn from. Test rows stay as they are, since a saved model is given one row at a time.
fn without_group_means<'a>(
    table: CowArray<'a, f64, Ix2>,
    train: &[usize],
    training: &Design,
) -> CowArray<'a, f64, Ix2> {
    if !training.is_paired() {
        return table;
    }
    let mean_of = |rows: &[usize]| table.select(Axis(0), rows).sum_axis(Axis(0)) / rows.len() as f64;
    let common = mean_of(train);
    let mut moved = table.to_owned();
    for places in training.group_rows() {
        let rows = pick(train, &places);
        let own = mean_of(&rows);
        rows.iter().for_each(|&row| moved.row_mut(row).assign(&(&table.row(row) - &own + &common)));
    }
    moved.into()
}
