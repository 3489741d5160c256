//! Covariates, dates, clear results and rare classes.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use mscat::cohort::{Cohort, Config, Study};
use mscat_report::cohort::Report;
use rand::Rng;

use super::cohorts::{Kind, Scenario};
use super::rate::Rate;
use super::trial::Trial;
use super::{COVERAGE_OF_A_KIND, Calibration, FALSE_ALARMS};

/// The curves along which something may follow age, which is in standard deviations: a line, a bowl and a step.
const CURVES: [fn(f64) -> f64; 3] =
    [|age| age, |age| 0.7 * (age * age - 1.0), |age| 1.2 * (3.0 * age).tanh()];
/// A difference in a marker's level that leaves no overlap between classes.
const CLEAR: f64 = 12.0;
const ALWAYS: RangeInclusive<f64> = 1.0..=1.0;

pub fn check(calibration: &mut Calibration) -> Result<()> {
    println!("\n| Cohorts | How many | What is counted | Result |\n|---|---:|---|---:|");
    covariates(calibration)?;
    dates(calibration)?;
    clear_results(calibration)?;
    rare_class(calibration)
}

impl Calibration {
    fn row(&mut self, name: &str, count: usize, what: &str, rate: Rate, bounds: RangeInclusive<f64>) {
        println!("| {name} | {count} | {what} | {rate} |");
        self.require(&format!("{name}. {what}"), rate, bounds);
    }

    /// The cohorts of a check whose answer hardly varies.
    fn few(&self) -> usize {
        self.cohorts.div_ceil(3)
    }
}

fn covariates(calibration: &mut Calibration) -> Result<()> {
    let studies = [
        ("Cells and outcome follow age alone", 0.0, 3 * calibration.cohorts, FALSE_ALARMS),
        ("Cells add to age", 1.5, calibration.cohorts, 0.3..=1.0),
    ];
    for (name, strength, count, bounds) in studies {
        let observed = calibration.simulate(name, count, |index, random| {
            let kind = [Kind::Cases(2), Kind::Number, Kind::Survival][index % 3];
            let scenario =
                Scenario { kind, telling: index % 2, strength, ageing: Some(CURVES[index / 3 % 3]) };
            let trial =
                Trial::run(scenario, [24, 30, 42, 60, 100][index % 5], calibration.permutations, random)?;
            Ok((trial.gains_over_covariates(), trial.covers(&trial.truth(random)?)))
        })?;
        let gains = Rate::of(observed.iter().map(|(gains, _)| *gains));
        calibration.row(name, count, "The gain over age has p ≤ 0.05", gains, bounds);
        for (place, what) in ["The score is covered", "The gain is covered"].into_iter().enumerate() {
            let covered = Rate::of(observed.iter().map(|(_, covers)| covers[place]));
            calibration.row(name, count, what, covered, COVERAGE_OF_A_KIND);
        }
    }
    Ok(())
}

fn plain(kind: Kind, strength: f64) -> Scenario {
    Scenario { kind, telling: 0, strength, ageing: None }
}

fn dates(calibration: &mut Calibration) -> Result<()> {
    let (name, count) = ("Controls from 2017-18, cases from 2021-22", calibration.few());
    let flagged = calibration.simulate(name, count, |index, random| {
        let drawn = plain(Kind::Cases(2), 1.0).draw([8, 14, 30][index % 3], random)?.cohort;
        let dated = drawn.samples().iter().enumerate().map(|(place, sample)| {
            let year = if sample.annotations["label"] == "0" { 2017 } else { 2021 } + random.gen_range(0..2);
            let date = format!("{year}-{:02}-{:02}", random.gen_range(1..=12), 1 + place / 2);
            sample.clone().with("date", date)
        });
        let config = Config { permutations: calibration.permutations, ..Config::default() };
        let findings = Study::new(&Cohort::new(dated)?, &config)?.evaluate_beside(&[])?;
        Ok(Report::new(&findings).verdict().contains("the acquisition date cannot be separated"))
    })?;
    calibration.row(name, count, "The verdict says that they cannot be separated", Rate::of(flagged), ALWAYS);
    Ok(())
}

fn clear_results(calibration: &mut Calibration) -> Result<()> {
    let (name, count) = ("Three classes in a row, cleanly apart", calibration.few());
    let are_right = calibration.simulate(name, count, |index, random| {
        let scenario = plain([Kind::Ordered, Kind::ThreeClasses][index % 2], CLEAR);
        Ok(Trial::run(scenario, 30, 1, random)?.findings.headline().accuracy.map(|share| share >= 0.98))
    })?;
    calibration.row(name, count, "The accuracy is 98% or more", Rate::of(are_right), ALWAYS);

    let name = "4 against 4, cleanly apart";
    let found = calibration.simulate(name, count, |_, random| {
        let permutations = Config::default().permutations;
        Ok(Trial::run(plain(Kind::Cases(2), CLEAR), 8, permutations, random)?.findings.is_predictive())
    })?;
    calibration.row(name, count, "The verdict is positive, with p < 0.05", Rate::of(found), ALWAYS);
    Ok(())
}

fn rare_class(calibration: &mut Calibration) -> Result<()> {
    let (name, count) = ("6 cases and 60 controls", calibration.few());
    let sensitivities = calibration.simulate(name, count, |_, random| {
        let trial = Trial::run(plain(Kind::Cases(11), 1.0), 66, 1, random)?;
        let both = trial.findings.headline().sensitivity.zip(trial.on_new_patients(random)?.sensitivity);
        both.context("there is no sensitivity")
    })?;
    let (said, found): (Vec<f64>, Vec<f64>) = sensitivities.into_iter().unzip();
    let (said, found) = (ndarray::Array1::from(said), ndarray::Array1::from(found));
    let error = (&said - &found).std(1.0) / (count as f64).sqrt();
    let [said, found] = [said, found].map(|shares| shares.sum() / count as f64);
    println!("| {name} | {count} | Cases found by `evaluate` | {:.1}% |", 100.0 * said);
    let [percent, margin] = [found, 2.0 * error].map(|share| 100.0 * share);
    println!("| {name} | {count} | New cases found by the saved model | {percent:.1}% ± {margin:.1} |");
    if (said - found).abs() > (2.0 + calibration.slack) * error {
        calibration.broken.push(format!("{name}: the saved model finds {found:.3} of cases, not {said:.3}"));
    }
    Ok(())
}
