//! Permutation tests of whether something follows the outcome.

use mscat_progress::{Meter, Stage, Watcher, in_parallel};
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::design::{Adjustment, Shuffler, check_permutations, check_samples, number, orthonormal, p_value};
use crate::error::{check_count, check_table};
use crate::linalg::product;
use crate::validate::{batches, midranks};
use crate::{Design, Result, Target};

/// Statistics that differ by less than this differ by rounding alone.
const ROUNDING: f64 = 1e-9;

/// Something known of each row, such as its hospital or its date.
#[derive(Debug, Clone, Copy)]
pub enum Factor<'a> {
    /// Any numbering of the categories.
    Categories(&'a [usize]),
    /// Only their order counts.
    Numbers(&'a [f64]),
}

/// How closely a [`Factor`] follows the outcome.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Association {
    /// The root mean square of the canonical correlations, from 0 to 1. That is Cramér's V between categories, the
    /// correlation ratio between categories and ranks, and the size of Spearman's correlation between ranks.
    pub effect: f64,
    /// The chance of an effect this large if the factor says nothing about the outcome.
    pub p_value: f64,
}

/// How closely each column of a table (rows) follows each contrast of the outcome (columns).
///
/// Three or more unordered classes have a contrast each, against the rest. Any other outcome has one, which is
/// positive for the second class, a higher class or number, or a higher risk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnAssociations {
    /// The t statistic, adjusted for the covariates and the pairing. It is 0 for a constant column.
    pub statistics: Array2<f64>,
    /// The chance that any statistic in the table is this far from 0 if no column follows the outcome.
    pub p_values: Array2<f64>,
    /// The partial correlation behind each statistic.
    pub correlations: Array2<f64>,
}

/// Tests one factor. The permutations respect groups and pairing; covariates are ignored.
pub fn associate(design: &Design, factor: Factor, permutations: usize, seed: u64) -> Result<Association> {
    check_permutations(permutations)?;
    let ranked = |values: &[f64]| ndarray::Array1::from(midranks(values)).insert_axis(Axis(0));
    let outcome = match design.target() {
        Target::Numbers(values) => ranked(values),
        // A batch may hold a middle class alone.
        Target::Ordered { labels, .. } if matches!(factor, Factor::Categories(_)) => {
            Target::classes(labels).indicators()
        }
        target => target.indicators(),
    };
    let strata = design.strata();
    let factor = match factor {
        Factor::Categories(categories) => {
            check_count("categories, one per row", design.rows(), categories.len())?;
            let (categories, names) = number(categories);
            Span::Categories { categories, count: names.len() }
        }
        Factor::Numbers(values) => {
            check_count("numbers, one per row", design.rows(), values.len())?;
            check_table(ndarray::aview1(values).insert_axis(Axis(1)))?;
            Span::Basis(orthonormal(ranked(values), &strata))
        }
    };

    let shuffler = Shuffler::new(design);
    let effect = |draw: usize| {
        let outcome = orthonormal(outcome.select(Axis(1), &shuffler.sources(seed, draw)), &strata);
        let dimensions = outcome.nrows().min(factor.dimensions());
        (factor.squared_projection(&outcome) / dimensions.max(1) as f64).sqrt().min(1.0)
    };
    let observed = effect(0);
    let reaching = (1..permutations + 1).into_par_iter().filter(|&draw| effect(draw) >= observed - ROUNDING);
    Ok(Association { effect: observed, p_value: p_value(reaching.count(), permutations) })
}

/// The variables that a factor can express.
enum Span {
    Categories { categories: Vec<usize>, count: usize },
    Basis(Array2<f64>),
}

impl Span {
    fn dimensions(&self) -> usize {
        match self {
            Self::Categories { count, .. } => count.saturating_sub(1),
            Self::Basis(basis) => basis.nrows(),
        }
    }

    /// How much of these centred variables (rows) lies in the span.
    fn squared_projection(&self, variables: &Array2<f64>) -> f64 {
        match self {
            Self::Categories { categories, count } => {
                let mut sums = Array2::<f64>::zeros((variables.nrows(), *count));
                let mut sizes = ndarray::Array1::<f64>::zeros(*count);
                for (&category, values) in categories.iter().zip(variables.columns()) {
                    sums.column_mut(category).scaled_add(1.0, &values);
                    sizes[category] += 1.0;
                }
                (sums.pow2() / sizes).sum()
            }
            Self::Basis(basis) => product(variables.view(), basis.t()).pow2().sum(),
        }
    }
}

/// Tests every column at once, against the permutation distribution of the largest statistic (Westfall and Young,
/// 1993). With no permutations it gives the statistics alone, and every p-value is 1.
pub fn associate_columns(
    design: &Design,
    table: ArrayView2<f64>,
    permutations: usize,
    seed: u64,
    watcher: Watcher,
) -> Result<ColumnAssociations> {
    check_samples(table, design)?;
    check_permutations(permutations)?;
    let indicators = design.target().indicators();
    let first = usize::from(indicators.nrows() == 2);
    let adjustment = Adjustment::new(design, indicators.slice_move(s![first.., ..]));
    let columns = unit_rows(adjustment.residuals(table.t()));
    let outcome = |draw: usize| unit_rows(adjustment.outcome(seed, draw));
    let correlations = product(columns.view(), outcome(0).t());

    let batches = batches(1..permutations + 1);
    let meter = Meter::start(watcher, Stage::Validating, batches.len())?;
    let largest = in_parallel(&batches, |draws| -> Result<Vec<f64>> {
        let outcomes: Vec<_> = draws.clone().map(outcome).collect();
        let outcomes = ndarray::concatenate(Axis(0), &Vec::from_iter(outcomes.iter().map(Array2::view)));
        let drawn = product(outcomes.expect("draws of one shape").view(), columns.t());
        meter.advance(1)?;
        let of_draws = drawn.axis_chunks_iter(Axis(0), correlations.ncols());
        Ok(of_draws.map(|draw| draw.fold(0.0, |most, value| value.abs().max(most))).collect())
    })?;
    let mut largest = largest.concat();
    largest.sort_by(f64::total_cmp);

    let freedom = adjustment.freedom().saturating_sub(1) as f64;
    let t =
        |correlation: f64| correlation * (freedom / (1.0 - correlation * correlation).max(ROUNDING)).sqrt();
    let family_wise = |correlation: f64| {
        let below = largest.partition_point(|&most| most < correlation.abs() - ROUNDING);
        p_value(permutations - below, permutations)
    };
    Ok(ColumnAssociations {
        statistics: correlations.mapv(t),
        p_values: correlations.mapv(family_wise),
        correlations,
    })
}

/// Scales each row to unit length, unless it is zero.
fn unit_rows(mut variables: Array2<f64>) -> Array2<f64> {
    for mut variable in variables.rows_mut() {
        let length = variable.dot(&variable).sqrt();
        variable *= if length > 0.0 { length.recip() } else { 0.0 };
    }
    variables
}
