//! What a saved model makes of new samples.

use mscat::cohort::{Cohort, Condition, Model, OutcomeKind, Prediction, Sample};

use super::caution;
use crate::prose::{in_prose, quoted};
use crate::table::row;
use crate::{Table, Value};

/// One row per sample. The column `prediction` holds the class, the number or the risk, unless there is a caution.
pub fn predictions(model: &Model, samples: &[Sample], predictions: &[Prediction]) -> Table {
    let mut header = vec!["sample".to_owned(), "prediction".to_owned()];
    header.extend(model.classes().iter().map(|class| format!("p_{class}")));
    header.extend(["points", "caution", "trained_on"].map(String::from));
    header.extend(model.populations().iter().map(|name| format!("frequency_{name}")));
    let row = |(sample, prediction): (&Sample, &Prediction)| {
        let answer = prediction.class.as_ref().map_or(prediction.value.into(), Value::from);
        let cautions: Vec<String> = prediction.cautions.iter().map(caution).collect();
        let mut row = row![&sample.name, answer];
        row.extend(prediction.probabilities.iter().copied().map(Value::from));
        row.extend(row![prediction.points, cautions.join("; "), prediction.trained_on]);
        row.extend(prediction.frequencies.iter().copied().map(Value::from));
        row
    };
    Table::new(header, samples.iter().zip(predictions).map(row))
}

/// A line for each caution, and one on the samples that the model was trained on.
pub fn prediction_warnings(samples: &[Sample], predictions: &[Prediction]) -> Vec<String> {
    let (mut warnings, mut known) = (Vec::new(), Vec::new());
    for (sample, prediction) in samples.iter().zip(predictions) {
        warnings.extend(
            prediction.cautions.iter().map(|why| format!("no verdict on {}: {}", sample.name, caution(why))),
        );
        known.extend(prediction.trained_on.then_some(&sample.name));
    }
    if !known.is_empty() {
        warnings.push(format!(
            "the model was trained on {} of these {} samples, and their predictions are no test of it: {}",
            known.len(),
            samples.len(),
            in_prose(&known),
        ));
    }
    warnings
}

/// Which new samples were kept by the conditions that were `given` and those `inherited` from the model, and whether
/// that calls for a warning. There is nothing to say if there are no conditions.
pub fn filtering(cohort: &Cohort, given: &[Condition], inherited: &[Condition]) -> Option<(String, bool)> {
    let by = |whose: &str, conditions: &[Condition]| {
        let options = in_prose(conditions.iter().map(|condition| format!("`where={condition}`")));
        (!conditions.is_empty()).then(|| format!("by {whose}{options}"))
    };
    let reasons: Vec<String> =
        [by("", given), by("the model's own ", inherited)].into_iter().flatten().collect();
    let advice = if inherited.is_empty() { "" } else { " Give `unfiltered` to drop the model's." };
    let (kept, dropped) = (cohort.samples().len(), cohort.dropped());
    let sentence = format!("Kept {kept} of {} samples {}.{advice}", kept + dropped, in_prose(&reasons));
    (!reasons.is_empty()).then_some((sentence, dropped > 0 && !inherited.is_empty()))
}

/// What a model predicts, as a phrase that follows "trained".
pub fn trained(model: &Model) -> String {
    let outcome = model.outcome();
    let column = quoted(&outcome.columns[0]);
    match outcome.kind {
        OutcomeKind::Class => format!("in the classes {}", outcome.classes.join(", ")),
        OutcomeKind::Ordinal => format!("in the ordered classes {}", outcome.classes.join(" < ")),
        OutcomeKind::Number => format!("to predict {column}"),
        OutcomeKind::Survival => {
            format!("to predict the risk of {} over {column}", quoted(&outcome.columns[1]))
        }
    }
}
