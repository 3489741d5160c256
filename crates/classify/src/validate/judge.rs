use ndarray::{Axis, aview1};

use super::evaluation::HeldOut;
use super::tally::Tally;
use super::trials::Trial;
use super::{Performance, Resampling};
use crate::design::check_permutations;
use crate::error::{check_count, check_table};
use crate::linear::Output;
use crate::{Design, Error, Fold, Measure, Predictions, Result, Target};

/// Judges a fitted model's predictions of rows that it never saw, by the figures that [`crate::compare`] gives.
///
/// The design has the model's classes in the model's order, of which some may have no row.
pub fn judge(
    design: &Design,
    predictions: &Predictions,
    permutations: usize,
    resampling: &Resampling,
) -> Result<Performance> {
    check_permutations(permutations)?;
    resampling.check()?;
    let Predictions { probabilities, values, .. } = predictions;
    if !design.classes().is_empty() {
        check_count("rows of probabilities, one per outcome", design.rows(), probabilities.nrows())?;
        check_count(
            "columns of probabilities, one per class",
            design.classes().len(),
            probabilities.ncols(),
        )?;
        check_table(probabilities.view())?;
    }
    if design.target().measure() != Measure::Auc {
        check_count("predicted values, one per outcome", design.rows(), values.len())?;
        check_table(aview1(values).insert_axis(Axis(1)))?;
    }

    let output = Output { classes: probabilities.clone(), scores: values.clone(), values: values.clone() };
    let folds = [Fold { train: Vec::new(), test: (0..design.rows()).collect() }];
    let tallies = Tally::of_shuffles(design, &output, permutations, resampling.seed);
    let p_value = Tally::p_value(&tallies, design.target().measure());
    let trial = Trial { outputs: vec![output], whole: tallies[0].clone(), tallies, p_value };
    Ok(Performance::new(
        &HeldOut::new(design, &folds, trial.permuted(), resampling),
        &trial,
        predictions.clone(),
    ))
}

/// Harrell's C-index: of the pairs of an event and a row that outlasted it, the share in which the event has the
/// higher risk. Tied risks count a half, and a censoring outlasts an event at the same time.
pub fn concordance_index(times: &[f64], events: &[bool], risks: &[f64]) -> Result<f64> {
    let design =
        Design::of(Target::Survival { times: times.to_vec(), events: events.to_vec() }, 0..times.len())?;
    let predictions = Predictions { values: risks.to_vec(), ..Predictions::default() };
    let score = judge(&design, &predictions, 0, &Resampling { draws: 1, seed: 0 })?.score;
    score.map(|score| score.value).ok_or(Error::NoComparablePair)
}
