//! False alarms and the coverage of intervals, in every kind of cohort.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::cohorts::{Kind, Scenario};
use super::rate::Rate;
use super::trial::Trial;
use super::{COVERAGE, COVERAGE_OF_A_KIND, Calibration, FALSE_ALARMS};

const PATIENTS: [usize; 7] = [8, 14, 21, 30, 42, 60, 100];
const STRENGTHS: [f64; 3] = [0.5, 1.0, 2.0];
const COLUMNS: [&str; 7] = [
    "No signal: p ≤ 0.05",
    "No signal: a population",
    "No signal: score covered",
    "No signal: gain covered",
    "Signal: p ≤ 0.05",
    "Signal: score covered",
    "Signal: gain covered",
];

/// What happened in a cohort with no signal and in one with a signal, in the order of [`COLUMNS`].
type Observed = [Option<bool>; COLUMNS.len()];

pub fn check(calibration: &mut Calibration) -> Result<()> {
    println!("| Cohorts | {} |\n|---|{}", COLUMNS.join(" | "), "---:|".repeat(COLUMNS.len()));
    let mut all = Vec::new();
    for (kind, name) in Kind::ALL {
        let observed = observe(calibration, kind, name)?;
        let each = Some(COVERAGE_OF_A_KIND);
        row(calibration, name, &observed, [None, None, each.clone(), each.clone(), None, each.clone(), each]);
        all.extend(observed);
    }
    let (alarms, covered) = (|| Some(FALSE_ALARMS), || Some(COVERAGE));
    // A test that never found anything would pass all the other bounds.
    let power = Some(0.3..=1.0);
    row(calibration, "All", &all, [alarms(), alarms(), covered(), covered(), power, covered(), covered()]);
    Ok(())
}

fn observe(calibration: &Calibration, kind: Kind, name: &str) -> Result<Vec<Observed>> {
    calibration.simulate(name, calibration.cohorts, |index, random| {
        let fewest = if let Kind::Cases(one_in) = kind { 2 * one_in } else { 0 };
        let patients = PATIENTS[index % PATIENTS.len()].max(fewest);
        let mut trial = |strength: f64| -> Result<_> {
            let scenario = Scenario { kind, telling: index % 3, strength, ageing: None };
            let trial = Trial::run(scenario, patients, calibration.permutations, random)?;
            let [score, gain] = trial.covers(&trial.truth(random)?);
            Ok([Some(trial.is_significant()), Some(!trial.findings.populations.is_empty()), score, gain])
        };
        let [alarm, population, null_score, null_gain] = trial(0.0)?;
        let [found, _, score, gain] = trial(STRENGTHS[index / 3 % STRENGTHS.len()])?;
        Ok([alarm, population, null_score, null_gain, found, score, gain])
    })
}

fn row(
    calibration: &mut Calibration,
    name: &str,
    observed: &[Observed],
    bounds: [Option<RangeInclusive<f64>>; COLUMNS.len()],
) {
    print!("| {name} |");
    for (column, bounds) in bounds.into_iter().enumerate() {
        let rate = Rate::of(observed.iter().map(|cohort| cohort[column]));
        print!(" {rate} |");
        if let Some(bounds) = bounds {
            calibration.require(&format!("{name}. {}", COLUMNS[column]), rate, bounds);
        }
    }
    println!();
}
