//! Weighted sums of several models' scores, with weights learnt from their held-out training predictions.

use ndarray::{Array2, Array3, ArrayView2, Axis};

use super::small::{inner_products, raised_inverse};
use super::{Responses, Scores, dot, draw, draw_mut};

/// No model is credited with explaining more of the outcome than all but this share.
const LEAST_UNEXPLAINED: f64 = 0.005;
/// Every view is credited with this many standard errors more signal than it showed, so that a weak one is not
/// silenced by bad luck.
const BENEFIT_OF_DOUBT: f64 = 4.0;
/// The weight that the features and the covariates each keep when neither seems to predict anything.
const LEAST_WEIGHT: f64 = 0.02;

/// Several models' scores as one.
pub(crate) struct Blend {
    pub scores: Scores,
    /// In the first draw, the matrix that takes each model's outputs (columns) to its part of the blend's.
    pub factors: Vec<Array2<f64>>,
}

impl Blend {
    /// Blends the views of a training set that has this many `groups`.
    ///
    /// Each view's scores are first made [`evidence`], so that noise cannot blur a view that is nearly faultless.
    /// Half of the weight is then shared equally, which is best when all views are weak. The other half goes by
    /// each view's held-out likelihood (Akaike weights), which is best when one view holds everything. The
    /// likelihood's square root is taken, because held-out errors are noisy.
    pub fn of_views(views: &[&Scores], responses: &Responses, groups: usize) -> Self {
        let (_, outputs, rows) = responses.0.dim();
        Self::new(views, |index| {
            if views.len() == 1 {
                return vec![Array2::eye(outputs)];
            }
            let outcome = draw(&responses.0, index);
            let size = (dot(outcome, outcome) / outcome.len() as f64).sqrt();
            let response = &responses.draw(index) * if size > 0.0 { size.recip() } else { 0.0 };
            // A class that this draw lacks leaves the responses' covariance singular.
            let precision =
                raised_inverse(inner_products(response.view(), response.view()) / rows as f64, 1e-9);

            let mut factors = Vec::with_capacity(views.len());
            let mut errors = Vec::with_capacity(views.len());
            for view in views {
                let (factor, fit) =
                    evidence(view.inner.index_axis(Axis(0), index), response.view(), precision.view());
                factors.push(factor);
                errors.push((1.0 - fit * fit).max(LEAST_UNEXPLAINED));
            }
            let least = errors.iter().copied().fold(1.0, f64::min);
            let likelihood = |error: &f64| (least / error).sqrt().sqrt().powi(groups as i32);
            let total: f64 = errors.iter().map(likelihood).sum();
            for (factor, error) in factors.iter_mut().zip(&errors) {
                *factor *= (views.len() as f64).recip() + likelihood(error) / total;
            }
            factors
        })
    }

    /// Joins the features' scores to the covariates' by least squares with no negative weight (Breiman's stacked
    /// regression, 1996), so that what both know is not counted twice.
    pub fn with_covariates(features: &Scores, covariates: &Scores, responses: &Responses) -> Self {
        Self::new(&[features, covariates], |index| {
            let [ours, theirs] = [features, covariates].map(|scores| draw(&scores.inner, index));
            let overlap = agreement(dot(ours, theirs), dot(ours, ours), dot(theirs, theirs));
            let outcome = draw(&responses.0, index);
            let fits =
                [ours, theirs].map(|own| agreement(dot(own, outcome), dot(own, own), dot(outcome, outcome)));
            let factor = |own: f64, other: f64| {
                Array2::eye(responses.0.dim().1) * ((own - overlap * other).max(0.0) + LEAST_WEIGHT)
            };
            vec![factor(fits[0], fits[1]), factor(fits[1], fits[0])]
        })
    }

    /// The size of each model's part of the blend in the first draw, as shares of one.
    pub fn shares(&self, parts: &[&Scores]) -> Vec<f64> {
        let size = |(factor, part): (&Array2<f64>, &&Scores)| {
            inner_products(factor.view(), part.inner.index_axis(Axis(0), 0).t()).pow2().sum().sqrt()
        };
        let sizes: Vec<f64> = self.factors.iter().zip(parts).map(size).collect();
        let total: f64 = sizes.iter().sum();
        sizes
            .iter()
            .map(|size| if total > 0.0 { size / total } else { (sizes.len() as f64).recip() })
            .collect()
    }

    fn new(parts: &[&Scores], factors_in: impl Fn(usize) -> Vec<Array2<f64>>) -> Self {
        let mut inner = Array3::zeros(parts[0].inner.dim());
        let mut test = Array3::zeros(parts[0].test.dim());
        let mut first = None;
        for index in 0..inner.dim().0 {
            let factors = factors_in(index);
            for (part, factor) in parts.iter().zip(&factors) {
                add_product(draw_mut(&mut inner, index), factor, draw(&part.inner, index));
                add_product(draw_mut(&mut test, index), factor, draw(&part.test, index));
            }
            first.get_or_insert(factors);
        }
        let (scores, units) = Scores::standardised(inner, test);
        Self { scores, factors: first.into_iter().flatten().map(|factor| factor * units[0]).collect() }
    }
}

/// The matrix that turns a model's outputs into Fisher's linear discriminant of the response: their signal over
/// their noise, in each direction. With one output of correlation r, that is about r / (1 - r²).
///
/// Also gives the correlation of the result with the response, whose mean square is one and whose inverse
/// covariance is `precision`.
fn evidence(
    inner: ArrayView2<f64>,
    response: ArrayView2<f64>,
    precision: ArrayView2<f64>,
) -> (Array2<f64>, f64) {
    let (outputs, rows) = (inner.nrows() as f64, inner.ncols() as f64);
    let spread = inner_products(inner, inner) / rows;
    let shared = inner_products(inner, response) / rows;
    let mut slopes = inner_products(precision, shared.view());
    let noise = &spread - inner_products(shared.view(), slopes.t());

    let noise_size = noise.diag().sum().max(0.0);
    let reversal = (-slopes.diag().sum() / outputs).max(0.0);
    let credit = reversal + BENEFIT_OF_DOUBT * (noise_size / outputs / rows).sqrt();
    slopes.diag_mut().mapv_inplace(|slope| slope + credit);
    let factor =
        inner_products(slopes.view(), raised_inverse(noise, LEAST_UNEXPLAINED + noise_size / rows).view());

    let own = (inner_products(factor.view(), spread.view()) * &factor).sum();
    let fit = agreement((&factor * &shared.t()).sum(), own, outputs);
    (factor, fit)
}

/// The correlation that an inner product and two sums of squares give, or zero if it is not positive.
fn agreement(product: f64, first: f64, second: f64) -> f64 {
    if product > 0.0 && first > 0.0 && second > 0.0 { product / (first.sqrt() * second.sqrt()) } else { 0.0 }
}

/// Adds `factor` times the `terms` to the `sums`, both of which are one run of rows per output.
fn add_product(sums: &mut [f64], factor: &Array2<f64>, terms: &[f64]) {
    let rows = terms.len() / factor.nrows();
    for ((to, from), weight) in factor.indexed_iter() {
        let sums = sums[to * rows..][..rows].iter_mut();
        sums.zip(&terms[from * rows..]).for_each(|(sum, term)| *sum += weight * term);
    }
}
