//! How well the outcome is predicted: by each method, in detail by the first, and sample by sample.

use mscat::Row;
use mscat::cohort::{Explanation, Findings, Kind, MethodResult, OutcomeKind, Role, SampleScore};

use super::markup::{folded, gallery, long_table, section, table};
use crate::Table;
use crate::cohort::figures;
use crate::cohort::words::{methods, terms};
use crate::markup::{Text, each};
use crate::prose::{capitalised, p_value, percent, significant, thousands};
use crate::results::measure_name;
use crate::table::row;

pub fn comparison(findings: &Findings) -> String {
    let headline = findings.headline();
    let mut lead = format!(
        "{} {}",
        methods::meaning(findings),
        "The p-value is how often shuffled outcomes do as well."
    );
    if findings.rows.len() > 1 {
        lead += &format!(
            " Every method is tested on the same folds, on {}s that it never saw. The first is the one that is saved \
             as a model, and the others' p-values do not allow for their number.",
            terms::group(findings),
        );
    }
    if findings.methods.iter().any(|method| method.role == Role::Control) {
        lead += " A control reads none of the measurements, so in a sound experiment it stays near chance.";
    }
    let other = match findings.outcome.kind {
        OutcomeKind::Class | OutcomeKind::Ordinal => "<th class=minor>Balanced accuracy</th>",
        OutcomeKind::Number => "<th class=minor>R²</th>",
        OutcomeKind::Survival => "",
    };
    let body = format!(
        "<div class=beside>{}<table class=methods><thead><tr><th>Method</th><th>{}</th><th>p</th>{other}</tr></thead>\
         <tbody>{}</tbody></table></div>",
        each(figures::methods(findings), |figure| figure.inline()),
        measure_name(headline.metric),
        each(findings.methods.iter().zip(&findings.rows), |(method, row)| method_row(method, row)),
    );
    section(
        "methods",
        if findings.rows.len() > 1 { "Methods compared" } else { "The model's score" },
        &lead,
        &body,
    )
}

fn method_row(method: &MethodResult, row: &Row) -> String {
    let tag = match (method.role, method.weight) {
        (Role::View, Some(weight)) => Some(format!("{} of the blend", percent(weight))),
        (Role::Baseline, _) => Some("baseline".into()),
        (Role::Control, _) => Some("control".into()),
        _ => None,
    };
    let score = each(row.score.zip(row.score_interval), |(score, [low, high])| {
        format!("{score:.2}<small>{low:.2} to {high:.2}</small>")
    });
    let other = row.balanced_accuracy.map(percent).or(row.r_squared.map(|share| format!("{share:.2}")));
    format!(
        "<tr><th>{}{}<small>{}</small></th><td>{score}</td><td>{}</td>{}</tr>",
        Text(&terms::method(method.name)),
        each(tag, |tag| format!(" <span class=tag>{tag}</span>")),
        Text(&capitalised(method.reads)),
        each(row.p_value, p_value),
        each(other, |other| format!("<td class=minor>{other}</td>")),
    )
}

pub fn performance(findings: &Findings) -> String {
    let unit = terms::unit(findings);
    let mut lead = format!("Each {unit} is predicted by a model that was not trained on it.");
    if findings.protocol.folds > 0 && findings.protocol.repeats > 1 {
        lead += " Predictions are averaged over the repeats, so counts can differ a little from the percentages, which \
                 average each repeat's own.";
    }
    if findings.protocol.is_paired {
        lead += &format!(
            " The score compares samples within each {}, but here each stands alone.",
            terms::group(findings)
        );
    }
    let body = gallery(&figures::performance(findings)) + &long_table("Every class", &by_class(findings));
    section("errors", "How well it predicts", &lead, &body)
}

/// The sensitivity and specificity for each class, the positive one first.
fn by_class(findings: &Findings) -> Table {
    let (names, positive) = (terms::classes(findings), findings.outcome.positive);
    let mut classes: Vec<usize> = (0..names.len()).collect();
    classes.sort_by_key(|&class| Some(class) != positive);
    let line = |class: usize| {
        let evaluation = findings.methods[0].performance.classes.as_ref()?;
        Some(row![
            format!("{}{}", names[class], if Some(class) == positive { " (positive)" } else { "" }),
            findings.samples.iter().filter(|sample| sample.class == Some(class)).count(),
            evaluation.sensitivity[class].map(percent),
            evaluation.specificity[class].map(percent),
        ])
    };
    let units = capitalised(terms::unit(findings)) + "s";
    Table::new(["Class", &units, "Sensitivity", "Specificity"], classes.into_iter().filter_map(line))
}

pub fn samples(findings: &Findings, explanation: Option<&Explanation>) -> String {
    let drawn = each(explanation, |explanation| gallery(&figures::samples(findings, explanation)));
    let lead = match explanation {
        Some(_) => {
            "The map knows nothing of the outcome, so a sample that lies far from the rest deserves a look. Point \
                    at one for its name."
        }
        None => "What the model made of each.",
    };
    let every = format!("Every {} ({})", terms::unit(findings), findings.samples.len());
    section("samples", "The samples", lead, &(drawn + &folded(&every, &table(&predictions(findings)))))
}

fn predictions(findings: &Findings) -> Table {
    let (classes, predictions) = (&findings.outcome.classes, &findings.methods[0].performance.predictions);
    let line = |(row, sample): (usize, &SampleScore)| {
        let (observed, predicted) = match sample.class {
            Some(class) => (Some(classes[class].clone()), classes[predictions.classes[row]].clone()),
            None => {
                (sample.value.map(|value| significant(value, 4)), significant(predictions.values[row], 3))
            }
        };
        row![
            &sample.name,
            thousands(sample.points),
            observed,
            sample.event.map(|event| if event { "yes" } else { "censored" }),
            predicted,
            sample.class.map(|class| percent(predictions.probabilities[(row, class)])),
        ]
    };
    let size = match findings.kind {
        Kind::Points if findings.are_cells => "Cells",
        Kind::Points => "Points",
        Kind::Recordings => "Length",
        Kind::Images => "Pixels",
    };
    let predicted =
        if findings.outcome.kind == OutcomeKind::Survival { "Predicted risk" } else { "Predicted" };
    let header = ["Name", size, terms::label(findings), "Event", predicted, "Probability of its own class"];
    Table::new(header, findings.samples.iter().enumerate().map(line)).without_empty_columns()
}
