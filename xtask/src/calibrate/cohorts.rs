//! Simulated cohorts of every design.

use anyhow::Result;
use mscat::cohort::{Cohort, Config, OutcomeKind, Points, Sample};
use ndarray::{Array2, Axis, concatenate, s};
use rand::Rng;
use rand_distr::Exp1;

use super::cells::{CELLS, MARKERS, Traits, cells, normal};

/// A kind of cohort.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Two classes, with one case in this many patients.
    Cases(usize),
    ThreeClasses,
    Ordered,
    Number,
    Survival,
    Paired,
    Replicates,
    /// Cases have three times the cells of controls.
    Counts,
}

impl Kind {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Cases(2), "Two classes, 1:1"),
        (Self::Cases(7), "Two classes, 1:6"),
        (Self::ThreeClasses, "Three classes"),
        (Self::Ordered, "Three ordered classes"),
        (Self::Number, "A number"),
        (Self::Survival, "Survival"),
        (Self::Paired, "Paired"),
        (Self::Replicates, "Three samples per patient"),
        (Self::Counts, "Cell counts follow the class"),
    ];

    fn samples_per_patient(self) -> usize {
        match self {
            Self::Paired => 2,
            Self::Replicates => 3,
            _ => 1,
        }
    }

    /// A sample's class, where there are classes, and what its outcome follows, with a spread of about one.
    fn class_and_cause(self, patient: usize, visit: usize, random: &mut impl Rng) -> (usize, f64) {
        let class = match self {
            Self::Number | Self::Survival => return (0, normal(random)),
            Self::ThreeClasses | Self::Ordered => return (patient % 3, 1.25 * ((patient % 3) as f64 - 1.0)),
            Self::Cases(one_in) => usize::from(patient.is_multiple_of(one_in)),
            Self::Paired => visit,
            Self::Replicates | Self::Counts => patient % 2,
        };
        (class, 2.0 * class as f64 - 1.0)
    }
}

/// How the cohorts of one simulated study come about.
#[derive(Clone, Copy)]
pub struct Scenario {
    pub kind: Kind,
    /// Which of the cells' traits follows the outcome.
    pub telling: usize,
    /// How closely it does, in its standard deviations. With age, this is what it shows beyond age.
    pub strength: f64,
    /// The curve of age that the outcome and the trait both follow, if age is a covariate.
    pub ageing: Option<fn(f64) -> f64>,
}

/// A cohort, and the means and deviations of each sample's markers.
pub struct Simulated {
    pub cohort: Cohort,
    pub summaries: Array2<f64>,
}

impl Scenario {
    pub fn config(&self) -> Config {
        Config {
            outcome: (self.kind == Kind::Ordered).then_some(OutcomeKind::Ordinal),
            survival: (self.kind == Kind::Survival).then(|| ["time".into(), "event".into()]),
            covariates: self.ageing.iter().map(|_| "age".into()).collect(),
            ..Config::default()
        }
    }

    pub fn draw(&self, patients: usize, random: &mut impl Rng) -> Result<Simulated> {
        let mut samples = Vec::new();
        let mut summaries = Array2::zeros((0, 2 * MARKERS.len()));
        for patient in 0..patients {
            let lasting: Traits = [(); 3].map(|()| 0.8 * normal(random));
            for visit in 0..self.kind.samples_per_patient() {
                let age = normal(random);
                let (class, cause, signal) = self.class_cause_and_signal(patient, visit, age, random);
                let mut traits = lasting.map(|lasting| lasting + 0.6 * normal(random));
                traits[self.telling] += signal;
                let count = if self.kind == Kind::Counts { CELLS * (1 + 2 * class) } else { CELLS };
                let cells = cells(count, traits, random);
                let used = cells.slice(s![..CELLS, ..]);
                let means = used.sum_axis(Axis(0)) / CELLS as f64;
                summaries.push_row(concatenate![Axis(0), means, used.std_axis(Axis(0), 1.0)].view())?;

                let mut sample = Sample::new(format!("s{}", samples.len()), Points::named(MARKERS, cells))
                    .with("patient", format!("p{patient}"));
                if self.ageing.is_some() {
                    sample = sample.with("age", (60.0 + 10.0 * age).to_string());
                }
                samples.push(match self.kind {
                    Kind::Number => sample.with("label", cause.to_string()),
                    Kind::Survival => followed_up(sample, cause, patient == 0, random),
                    _ => sample.with("label", class.to_string()),
                });
            }
        }
        Ok(Simulated { cohort: Cohort::new(samples)?, summaries })
    }

    fn class_cause_and_signal(
        &self,
        patient: usize,
        visit: usize,
        age: f64,
        random: &mut impl Rng,
    ) -> (usize, f64, f64) {
        let Some(curve) = self.ageing else {
            let (class, cause) = self.kind.class_and_cause(patient, visit, random);
            return (class, cause, self.strength * cause);
        };
        let hidden = normal(random);
        let cause = curve(age) + 0.7 * hidden;
        (usize::from(cause > 0.0), cause, 2.0 * curve(age) + self.strength * hidden)
    }
}

/// Proportional hazards, with about 40% of times censored.
fn followed_up(sample: Sample, risk: f64, has_event: bool, random: &mut impl Rng) -> Sample {
    let death = random.sample::<f64, _>(Exp1) / (1.5 * risk).exp();
    let end = if has_event { death } else { 2.0 * random.sample::<f64, _>(Exp1) };
    sample.with("time", death.min(end).to_string()).with("event", u8::from(death <= end).to_string())
}
