//! Whether the features predict what the covariates leave of the outcome.
//!
//! Both lose whatever the covariates explain. The blend is then cross-validated on the outcome's residuals, and on
//! permutations of them (Freedman and Lane, 1983). Residuals are neither classes nor times, so the statistic is the
//! correlation between them and their held-out predictions.

use std::ops::Range;

use mscat_progress::{Meter, in_parallel, in_waves};
use ndarray::Axis;

use super::tally::Moments;
use super::trials::bytes_in_fold;
use super::{FeatureView, batches};
use crate::design::{Adjustment, p_value};
use crate::linear::{Blend, Path, Responses};
use crate::{Design, Fold, Result};

/// Correlations closer than this are tied. They come from single precision.
const TIED: f64 = 1e-5;

/// The p-value of the blended views, which are linear. The folds must not depend on the outcome.
pub(super) fn p_value_of_gain(
    design: &Design,
    views: &[FeatureView],
    folds: &[Fold],
    permutations: usize,
    seed: u64,
    meter: &Meter,
) -> Result<f64> {
    let mut response = design.target().response(&Vec::from_iter(0..design.rows()));
    let size = response.fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
    response /= size;
    let adjustment = Adjustment::new(design, response);
    let adjusted = |view: &FeatureView| {
        let table = adjustment.residuals(view.table.t()).t().as_standard_layout().into_owned();
        FeatureView::blended(view.learner.clone(), table)
    };
    let views: Vec<_> = views.iter().filter(|view| view.blended).map(adjusted).collect();

    let of_fold = |position: usize| -> Result<Vec<Moments>> {
        let fold = &folds[position];
        let training = design.subset(&fold.train);
        let paths = in_parallel(&views, |view| Path::new(&view.learner, view.table.view(), fold, &training))?;
        let of_batch = |draws: &Range<usize>| -> Result<Vec<Moments>> {
            meter.advance(0)?;
            let outcomes: Vec<_> = draws.clone().map(|draw| adjustment.outcome(seed, draw)).collect();
            let trained = outcomes.iter().map(|outcome| outcome.select(Axis(1), &fold.train));
            let responses = Responses::new(trained, &training.strata());
            let scores: Vec<_> = paths.iter().map(|path| path.scores(&responses)).collect();
            let blend = Blend::of_views(&Vec::from_iter(&scores), &responses, training.patient_names().len());
            let mut moments = vec![Moments::default(); outcomes.len()];
            for ((draw, output, place), &score) in blend.scores.test.indexed_iter() {
                // Bounded, as a rank would be, so that one wild row cannot decide the test.
                moments[draw].add(
                    score / (1.0 + score.abs() / 2.0),
                    outcomes[draw][(output, fold.test[place])],
                    1.0,
                );
            }
            Ok(moments)
        };
        let moments = in_parallel(&batches(0..permutations + 1), of_batch)?.concat();
        meter.advance(1)?;
        Ok(moments)
    };

    let mut sums = vec![Moments::default(); permutations + 1];
    for moments in in_waves(folds.iter().map(|_| bytes_in_fold(&views)), of_fold)? {
        sums.iter_mut().zip(moments).for_each(|(sum, moments)| *sum += moments);
    }
    let Some(observed) = sums[0].correlation() else { return Ok(1.0) };
    let reaches = |draw: &&Moments| draw.correlation().is_none_or(|other| other >= observed - TIED);
    Ok(p_value(sums[1..].iter().filter(reaches).count(), permutations))
}
