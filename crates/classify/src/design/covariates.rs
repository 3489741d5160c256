use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{check_count, is_usable};
use crate::{Error, Result};

/// The groups that it takes to afford one term of the covariates' model.
const GROUPS_PER_TERM: usize = 4;

/// What was known of each row beforehand, as numbers. A category is given as one indicator per value.
///
/// Constant and collinear columns do no harm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covariates {
    /// One per column.
    pub names: Vec<String>,
    /// One row per row of the design.
    pub values: Array2<f64>,
}

impl Covariates {
    pub(crate) fn check(names: &[String], values: ArrayView2<f64>, rows: usize) -> Result<()> {
        check_count("rows of covariates", rows, values.nrows())?;
        check_count("columns of covariates, one per name", names.len(), values.ncols())?;
        let Some(((row, column), value)) = values.indexed_iter().find(|(_, value)| !is_usable(**value))
        else {
            return Ok(());
        };
        let cause = format!("its covariate {:?} is {value:e}, but must be a finite number", names[column]);
        Err(Error::Row { row, cause })
    }
}

/// A restricted cubic spline of each covariate (Harrell, Regression Modeling Strategies, section 2.4.5).
///
/// With straight lines alone, features that follow age along a curve would seem to add something to age.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Splines {
    /// For each covariate; none for one that enters as it is.
    knots: Vec<Vec<f64>>,
}

impl Splines {
    /// Places as many knots as this many groups afford, at quantiles of each column's distinct values.
    pub fn fit(values: ArrayView2<f64>, groups: usize) -> Self {
        let distinct: Vec<Vec<f64>> = (values.columns().into_iter())
            .map(|column| {
                let mut sorted = column.to_vec();
                sorted.sort_by(f64::total_cmp);
                sorted.dedup();
                sorted
            })
            .collect();
        let indicators = distinct.iter().filter(|values| values.len() == 2).count();
        let numeric = distinct.iter().filter(|values| values.len() > 2).count();
        let spare = (groups / GROUPS_PER_TERM).saturating_sub(indicators);
        let terms = (spare / numeric.max(1)).clamp(1, 2 + (groups as f64).cbrt() as usize);
        let knots = |sorted: &Vec<f64>| {
            let count = sorted.len().min(terms + 1);
            let knot = |index: usize| {
                let place = (0.05 + 0.9 * index as f64 / (count - 1) as f64) * (sorted.len() - 1) as f64;
                let below = sorted[place as usize];
                below + place.fract() * (sorted[place as usize + 1] - below)
            };
            let mut knots: Vec<f64> = if count < 3 { Vec::new() } else { (0..count).map(knot).collect() };
            // Values that differ only by rounding can give the same knot twice.
            knots.dedup();
            knots
        };
        Self { knots: distinct.iter().map(knots).collect() }
    }

    /// Each covariate, followed by its curved terms.
    pub fn expand(&self, values: ArrayView2<f64>) -> Array2<f64> {
        let mut terms = Vec::new();
        for row in values.rows() {
            for (&value, knots) in row.iter().zip(&self.knots) {
                terms.push(value);
                let [inner @ .., penultimate, last] = &knots[..] else { continue };
                let cube = |knot: f64| ((value - knot) / (last - knots[0])).max(0.0).powi(3);
                terms.extend(inner.iter().map(|&knot| {
                    let tails = cube(*last) * (penultimate - knot) - cube(*penultimate) * (last - knot);
                    cube(knot) + tails / (last - penultimate)
                }));
            }
        }
        Array2::from_shape_vec((values.nrows(), self.widths().sum()), terms).expect("one value per term")
    }

    /// The number of terms of each covariate.
    pub fn widths(&self) -> impl Iterator<Item = usize> {
        self.knots.iter().map(|knots| knots.len().saturating_sub(1).max(1))
    }
}
