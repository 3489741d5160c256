//! The answer, in a few sentences. None of them praises what does not beat chance.

use mscat::Row;
use mscat::classify::Gain;
use mscat::cohort::{Findings, Kind, MethodResult, Preset, Role};

use super::{problems, terms};
use crate::prose::{capitalised, counted, in_prose, quoted};

/// The verdict names this many populations or cell types at most.
const MOST_NAMED: usize = 3;

/// How the verdict comes out.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// The samples predict the outcome, beyond any covariates.
    Yes,
    /// They were not shown to.
    No,
    /// The outcome cannot be separated from something else, so the cohort cannot say.
    Confounded,
}

pub fn answer(findings: &Findings) -> Answer {
    if !problems::inseparable(findings).is_empty() {
        Answer::Confounded
    } else if findings.adds_to_covariates().unwrap_or(findings.is_predictive()) {
        Answer::Yes
    } else {
        Answer::No
    }
}

/// The answer itself, and then the sentences that qualify it.
pub fn sentences(findings: &Findings) -> Vec<String> {
    let answer = answer(findings);
    let mut sentences = match (answer, &findings.gain_over_covariates) {
        (Answer::Confounded, _) => confounded(findings),
        (_, Some(gain)) => beyond_covariates(findings, gain, answer),
        (_, None) => [claim(findings, answer)].into_iter().chain(with_covariates(findings)).collect(),
    };
    if answer == Answer::Yes {
        sentences.extend(carriers(findings));
    }
    if answer != Answer::Confounded {
        sentences.extend(beside_summaries(findings, answer));
    }
    sentences.extend(super::tissue::verdict(findings, answer));
    sentences.extend(populations(findings, answer));
    sentences.extend(cell_types(findings, answer));
    sentences.extend(too_few(findings));
    let doubts = problems::doubts(findings);
    if !doubts.is_empty() {
        sentences.push(format!("Beware that the outcome also follows {}.", in_prose(doubts)));
    }
    sentences
}

/// Whose achievement it is, as a plural subject.
fn subject(findings: &Findings) -> String {
    let material = terms::material(findings);
    match (findings.protocol.folds, findings.config.preset) {
        (0, _) => "the saved model's predictions for these new samples".into(),
        (_, Preset::Paper) => format!("the {material}, as the paper's classifier reads them,"),
        (_, Preset::Default) => format!("the {material}"),
    }
}

fn claim(findings: &Findings, answer: Answer) -> String {
    let within = match findings.protocol.is_paired {
        true => format!(" within each {}", terms::group(findings)),
        false => String::new(),
    };
    let (feat, evidence) = (terms::feat(findings), terms::evidence(findings.headline()));
    let claim = format!("{} {feat}{within} ({evidence}).", subject(findings));
    if answer == Answer::Yes {
        capitalised(&claim)
    } else {
        format!("There is no clear evidence that {claim}")
    }
}

/// A validation has no row for the covariates alone, so it cannot say whose doing the score is.
fn with_covariates(findings: &Findings) -> Option<String> {
    let (covariates, material) =
        (in_prose(findings.covariates.iter().map(quoted)), terms::material(findings));
    (!covariates.is_empty())
        .then(|| format!("The model also reads {covariates}, so this does not show what the {material} add."))
}

fn confounded(findings: &Findings) -> Vec<String> {
    let (factors, material) = (problems::inseparable(findings), terms::material(findings));
    let evidence = terms::evidence(findings.samples_alone());
    let consequence = match findings.is_predictive() {
        true => format!(
            "The model's score ({evidence}) may come from either, and is no evidence of a real difference."
        ),
        false => format!("Even so, no clear difference was found in the {material} ({evidence})."),
    };
    let outcome = if factors.len() == 1 { "The outcome and" } else { "The outcome," };
    vec![format!("{outcome} {} cannot be separated in this cohort.", in_prose(factors)), consequence]
}

fn beyond_covariates(findings: &Findings, gain: &Gain, answer: Answer) -> Vec<String> {
    let (material, feat) = (terms::material(findings), terms::feat(findings));
    let covariates = in_prose(findings.covariates.iter().map(quoted));
    let seems_clear = gain.estimate.low > 0.0;
    let gain = terms::gain(gain);
    let alone = findings.row("covariates").map(|row| match row.beats_chance() {
        true => format!("The covariates alone {feat} ({}).", terms::evidence(row)),
        false => format!("The covariates alone do not beat chance ({}).", terms::score(row)),
    });
    let (together, without) = (findings.headline(), findings.samples_alone());
    let sentences = match answer {
        Answer::Yes => vec![
            Some(format!("The {material} add to what is known from {covariates} ({gain}).")),
            together.beats_chance().then(|| format!("Together they {feat} ({}).", terms::evidence(together))),
            alone,
        ],
        _ => vec![
            Some(format!("The {material} add nothing clear to what is known from {covariates} ({gain}).")),
            seems_clear.then(|| {
                "The p-value is stricter than the interval, since it sets aside all that the covariates could explain."
                    .into()
            }),
            alone,
            without.beats_chance().then(|| {
                let may_explain = findings.row("covariates").is_some_and(Row::beats_chance);
                let doubt = if may_explain { ", which the covariates may explain" } else { "" };
                format!("On their own the {material} reach {}{doubt}.", terms::score(without))
            }),
        ],
    };
    sentences.into_iter().flatten().collect()
}

/// The kind of difference that a view sees.
fn difference(method: &MethodResult) -> &'static str {
    match method.name {
        "marker_summary" | "marker_quantiles" | "marker_distributions" => "marker levels",
        "populations" | "abundances" => "the frequency of cell populations",
        "scattering" => "the shape of the cloud of cells",
        "cell_types" => "the shares of the cell types",
        "cell_type_means" => "marker levels within cell types",
        "spatial" => "the arrangement of the cells",
        _ => method.reads,
    }
}

/// Which kinds of difference carry the signal, the clearest first.
fn carriers(findings: &Findings) -> Option<String> {
    let best = findings.carrier().filter(|_| findings.are_cells)?;
    let views =
        || findings.methods.iter().zip(&findings.rows).filter(|(method, _)| method.role == Role::View);
    let first = views().find(|(_, row)| row.name == best.name).map(|(method, _)| difference(method))?;
    let mut others = Vec::new();
    for kind in views().filter(|(_, row)| row.beats_chance()).map(|(method, _)| difference(method)) {
        if kind != first && !others.contains(&kind) {
            others.push(kind);
        }
    }
    Some(match others.is_empty() {
        true => format!("The difference lies in {first} ({}).", terms::score(best)),
        false => format!(
            "The difference is clearest in {first} ({}), and also shows in {}.",
            terms::score(best),
            in_prose(others)
        ),
    })
}

/// The row of the plain summaries, and what they are called.
pub fn summaries(findings: &Findings) -> Option<(&Row, &'static str)> {
    match findings.kind {
        Kind::Points if findings.are_cells => {
            Some((findings.row("marker_summary")?, "marker means and deviations"))
        }
        Kind::Points => Some((findings.row("marker_summary")?, "the columns' means and deviations")),
        Kind::Recordings | Kind::Images => {
            Some((findings.row("channel_summary")?, "channel means and deviations"))
        }
    }
}

fn beside_summaries(findings: &Findings, answer: Answer) -> Option<String> {
    let ((row, name), gain) = (summaries(findings)?, findings.gain_over_summary.as_ref()?.estimate);
    // With covariates the question is what is added to them, which the summaries' row does not answer.
    let is_asked = findings.covariates.is_empty();
    let comparison = match (answer, row.beats_chance()) {
        (_, true) if gain.high < 0.0 => "do better than the model",
        (Answer::Yes, true) if gain.low > 0.0 => "do less well",
        (Answer::Yes, true) => "are not clearly worse",
        (Answer::Yes, false) => "do not beat chance",
        _ => return None,
    };
    is_asked.then(|| format!("{} alone {comparison} ({}).", capitalised(name), terms::score(row)))
}

fn populations(findings: &Findings, answer: Answer) -> Option<String> {
    let names: Vec<&str> = findings.populations.iter().map(|population| population.name.as_str()).collect();
    match findings.search.as_ref()? {
        _ if names.is_empty() => Some("No single population of cells passes the test.".into()),
        _ => Some(differing("population", &names, answer)),
    }
}

fn cell_types(findings: &Findings, answer: Answer) -> Option<String> {
    let passing = super::populations::differing_types(findings);
    let names: Vec<&str> = passing.iter().map(|result| result.name.as_str()).collect();
    (!names.is_empty()).then(|| differing("cell type", &names, answer))
}

fn differing(noun: &str, names: &[&str], answer: Answer) -> String {
    let verb = if names.len() == 1 { "differs" } else { "differ" };
    let list = match names.get(..MOST_NAMED).filter(|_| names.len() > MOST_NAMED) {
        Some(first) => format!(", most clearly {}", in_prose(first)),
        None => format!(": {}", in_prose(names)),
    };
    let caveat = match answer {
        Answer::Yes => "",
        Answer::No => " With no clear result to back it, that is only a lead.",
        Answer::Confounded => " That too may come from either.",
    };
    format!("{} {verb} in frequency{list}.{caveat}", counted(names.len(), noun))
}

fn too_few(findings: &Findings) -> Option<String> {
    if let Some(events) = findings.too_few_events() {
        return Some(format!("There are too few events ({events}) to tell reliably."));
    }
    let (names, group) = (terms::classes(findings), terms::group(findings));
    let scarce = findings.too_few();
    let sizes = scarce.iter().map(|&(class, count)| format!("{} ({})", names[class], counted(count, group)));
    (!scarce.is_empty())
        .then(|| format!("There are too few {group}s to tell reliably in {}.", in_prose(sizes)))
}
