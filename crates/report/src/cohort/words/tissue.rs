//! What is said of the arrangement of cells in tissue.

use mscat::cohort::{Architecture, Arrangement, Findings, Relation};

use super::populations::place;
use super::verdict::Answer;
use crate::prose::{capitalised, p_equals, quoted, signed, significant};

/// This many arrangements are told in sentences at most.
const MOST_TOLD: usize = 8;

/// A distance with its unit: `24 µm`.
pub fn length(architecture: &Architecture, distance: f64) -> String {
    format!("{} {}", significant(distance, 2), unit(architecture))
}

pub fn unit(architecture: &Architecture) -> &'static str {
    architecture.unit.unwrap_or("coordinate units")
}

/// The one signal, or the two: `"tumour" and "T cell"`.
pub fn subject(found: &Arrangement) -> String {
    match found.relation {
        Relation::Cluster | Relation::Spread => quoted(&found.signals[0]),
        Relation::Mix | Relation::Avoid => found.signals.each_ref().map(quoted).join(" and "),
    }
}

/// `"tumour" and "T cell" mix more in responder, over distances up to about 24 µm (p = 0.002)`.
fn clause(findings: &Findings, architecture: &Architecture, found: &Arrangement) -> String {
    let verb = match found.relation {
        Relation::Cluster => "clusters more",
        Relation::Spread => "clusters less",
        Relation::Mix => "mix more",
        Relation::Avoid => "avoid each other more",
    };
    let distance = length(architecture, found.distance);
    let reach =
        if found.may_reach_further { format!("{distance} or more") } else { format!("about {distance}") };
    let (subject, place) = (subject(found), place(findings, found.class));
    format!("{subject} {verb} {place}, over distances up to {reach} ({})", p_equals(found.p_value))
}

/// A sentence on each of the clearest arrangements that pass the test.
pub fn arrangements(findings: &Findings) -> Vec<String> {
    let Some(architecture) = &findings.architecture else { return Vec::new() };
    let told = architecture.differing().iter().take(MOST_TOLD);
    told.map(|found| clause(findings, architecture, found) + ".").collect()
}

/// Whether arrangement adds to composition.
pub fn gain(findings: &Findings) -> Option<String> {
    let gain = findings.gain_from_position.as_ref()?;
    let claim = match findings.position_adds()? {
        true => "the arrangement of the cells adds to their composition",
        false => "there is no clear evidence that the arrangement of the cells adds to their composition",
    };
    // The interval is that of two separate scores, and so says less than the test does.
    let test = gain.p_value.map(|p| format!(", {}", p_equals(p))).unwrap_or_default();
    Some(format!("{} (a gain of {}{test}).", capitalised(claim), signed(gain.estimate.value)))
}

/// The verdict's sentences on tissue.
pub fn verdict(findings: &Findings, answer: Answer) -> Vec<String> {
    let clearest = findings.architecture.as_ref().and_then(|architecture| {
        let clause = clause(findings, architecture, architecture.differing().first()?);
        Some(match (answer, findings.position_adds()) {
            (Answer::Yes, Some(true)) => format!("Most clearly, {clause}."),
            _ => format!("It is only a lead that {clause}."),
        })
    });
    gain(findings).filter(|_| answer != Answer::Confounded).into_iter().chain(clearest).collect()
}

/// The methods' sentences on tissue.
pub fn methods(findings: &Findings) -> Vec<String> {
    let Some(architecture) = &findings.architecture else { return Vec::new() };
    let [first, last] =
        [0, architecture.distances.len() - 1].map(|ring| length(architecture, architecture.distances[ring]));
    vec![
        format!(
            "Within each image, standardised cell types and markers were correlated between each cell and rings of \
             cells at distances from {first} to {last}. The spatial features were the differences between successive \
             rings and third moments across rings, each less its expectation under shuffling."
        ),
        "The gain from position compares the model with one whose spatial features came from cells shuffled within \
         each image. Its p-value is from a Freedman-Lane test of the spatial features, with that model's held-out \
         predictions as covariates. Pairs were tested against the permutation distribution of the largest statistic."
            .into(),
    ]
}
