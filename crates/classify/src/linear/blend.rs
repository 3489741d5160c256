//! Weighted sums of several models' scores, with weights learnt from their held-out training predictions.

use ndarray::{Array2, Array3, ArrayView1};

use super::{Responses, Scores, dot, draw, draw_mut};

/// No model is credited with explaining more of the outcome than all but this share.
const LEAST_UNEXPLAINED: f64 = 1e-3;
/// The weight that the features and the covariates each keep when neither seems to predict anything.
const LEAST_WEIGHT: f64 = 0.02;

/// Several models' scores as one.
pub(crate) struct Blend {
    pub scores: Scores,
    /// What each model's scores (columns) were multiplied by in each draw.
    factors: Array2<f64>,
}

impl Blend {
    /// Blends the views of a training set that has this many `groups`.
    ///
    /// Half of the weight is shared equally, which is best when all views are weak. The other half goes by each
    /// view's held-out likelihood (Akaike weights), which is best when one view holds everything; its square root is
    /// taken, because held-out errors are noisy. Both halves are divided by the view's held-out error, so that
    /// noise cannot blur a view that is nearly faultless.
    pub fn of_views(views: &[&Scores], responses: &Responses, groups: usize) -> Self {
        Self::new(views, |index| {
            let error = |view: &&Scores| {
                let fit = cosine(draw(&view.inner, index), draw(&responses.0, index)).max(0.0);
                (1.0 - fit * fit).max(LEAST_UNEXPLAINED)
            };
            let errors: Vec<f64> = views.iter().map(error).collect();
            let least = errors.iter().copied().fold(1.0, f64::min);
            let likelihoods: Vec<f64> =
                errors.iter().map(|error| (least / error).sqrt().sqrt().powi(groups as i32)).collect();
            let total: f64 = likelihoods.iter().sum();
            let equal = (views.len() as f64).recip();
            likelihoods.iter().zip(&errors).map(|(own, error)| (equal + own / total) / error).collect()
        })
    }

    /// Joins the features' scores to the covariates' by least squares with no negative weight (Breiman's stacked
    /// regression, 1996), so that what both know is not counted twice.
    pub fn with_covariates(features: &Scores, covariates: &Scores, responses: &Responses) -> Self {
        Self::new(&[features, covariates], |index| {
            let [ours, theirs] = [features, covariates].map(|scores| draw(&scores.inner, index));
            let overlap = cosine(ours, theirs).max(0.0);
            let fits = [ours, theirs].map(|scores| cosine(scores, draw(&responses.0, index)).max(0.0));
            let weight = |own: f64, other: f64| (own - overlap * other).max(0.0) + LEAST_WEIGHT;
            vec![weight(fits[0], fits[1]), weight(fits[1], fits[0])]
        })
    }

    /// What each model's scores were multiplied by in the first draw.
    pub fn factors(&self) -> ArrayView1<'_, f64> {
        self.factors.row(0)
    }

    /// [`Self::factors`] as shares of one.
    pub fn shares(&self) -> Vec<f64> {
        let factors = self.factors();
        let total = factors.sum();
        let equal = (factors.len() as f64).recip();
        factors.iter().map(|factor| if total > 0.0 { factor / total } else { equal }).collect()
    }

    fn new(parts: &[&Scores], weights_in: impl Fn(usize) -> Vec<f64>) -> Self {
        let mut inner = Array3::zeros(parts[0].inner.dim());
        let mut test = Array3::zeros(parts[0].test.dim());
        let mut factors = Array2::zeros((inner.dim().0, parts.len()));
        for (index, mut factors) in factors.rows_mut().into_iter().enumerate() {
            for ((part, factor), weight) in parts.iter().zip(&mut factors).zip(weights_in(index)) {
                // A constant table has no scores, and is not to be shown as if it had a say.
                let has_scores = draw(&part.inner, index).iter().any(|&score| score != 0.0);
                *factor = if has_scores { weight } else { 0.0 };
                for (sums, terms) in [(&mut inner, &part.inner), (&mut test, &part.test)] {
                    let sums = draw_mut(sums, index).iter_mut();
                    sums.zip(draw(terms, index)).for_each(|(sum, term)| *sum += weight * term);
                }
            }
        }
        let (scores, units) = Scores::standardised(inner, test);
        Self { scores, factors: factors * units.insert_axis(ndarray::Axis(1)) }
    }
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let lengths = dot(a, a).sqrt() * dot(b, b).sqrt();
    if lengths > 0.0 { dot(a, b) / lengths } else { 0.0 }
}
