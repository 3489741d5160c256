//! Simulated patients: their outcomes, and the quantity through which their samples may show them.

use anyhow::Result;
use mscat::classify::{Design, Target};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

/// The samples that a patient has in [`Kind::Replicates`].
const REPLICATES: usize = 3;

/// A kind of cohort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Balanced,
    Unbalanced,
    ThreeClasses,
    Ordered,
    Number,
    Survival,
    Paired,
    Replicates,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Balanced,
        Self::Unbalanced,
        Self::ThreeClasses,
        Self::Ordered,
        Self::Number,
        Self::Survival,
        Self::Paired,
        Self::Replicates,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Balanced => "Two classes, 1:1",
            Self::Unbalanced => "Two classes, 1:6",
            Self::ThreeClasses => "Three classes",
            Self::Ordered => "Three ordered classes",
            Self::Number => "A number",
            Self::Survival => "Survival",
            Self::Paired => "Paired",
            Self::Replicates => "Replicates",
        }
    }

    /// The patients in the cohort with this number: from 8 to 100 in turn, and enough for two of each class.
    pub fn size(self, cohort: usize) -> usize {
        let sizes = [8, 14, 21, 30, 42, 60, 100];
        sizes[cohort % sizes.len()].max(if self == Self::Unbalanced { 14 } else { 0 })
    }
}

/// Every simulated cohort has a stream of its own, so that the results do not depend on the threads.
pub fn generator(seed: u64, check: &str, cohort: usize) -> ChaCha8Rng {
    let mix = |hash: u64, byte: u8| hash.wrapping_mul(257).wrapping_add(byte.into());
    let mut generator = ChaCha8Rng::seed_from_u64(check.bytes().fold(seed, mix));
    generator.set_stream(cohort as u64);
    generator
}

pub fn normal(generator: &mut ChaCha8Rng) -> f64 {
    generator.sample(StandardNormal)
}

/// The samples of a cohort.
pub struct Outcomes {
    pub target: Target,
    pub patients: Vec<usize>,
    pub is_paired: bool,
    /// What each sample's outcome follows, with a spread of about one.
    pub causes: Vec<f64>,
}

impl Outcomes {
    pub fn draw(kind: Kind, patients: usize, generator: &mut ChaCha8Rng) -> Self {
        let each = match kind {
            Kind::Paired => 2,
            Kind::Replicates => REPLICATES,
            _ => 1,
        };
        let patients: Vec<usize> = (0..patients * each).map(|sample| sample / each).collect();
        let label = |(sample, &patient): (usize, &usize)| match kind {
            Kind::Unbalanced => usize::from(patient % 7 == 0),
            Kind::ThreeClasses | Kind::Ordered => patient % 3,
            Kind::Paired => sample % 2,
            _ => patient % 2,
        };
        let labels: Vec<usize> = patients.iter().enumerate().map(label).collect();
        let causes: Vec<f64> = match kind {
            Kind::Number | Kind::Survival => patients.iter().map(|_| normal(generator)).collect(),
            Kind::ThreeClasses | Kind::Ordered => {
                labels.iter().map(|&label| 1.25 * (label as f64 - 1.0)).collect()
            }
            _ => labels.iter().map(|&label| 2.0 * label as f64 - 1.0).collect(),
        };
        let target = match kind {
            Kind::Number => Target::Numbers(causes.clone()),
            Kind::Survival => survival(&causes, generator),
            Kind::Ordered => Target::Ordered { labels, names: ["0", "1", "2"].map(String::from).to_vec() },
            _ => Target::classes(labels),
        };
        Self { target, patients, is_paired: kind == Kind::Paired, causes }
    }

    pub fn design(&self) -> Result<Design> {
        Ok(Design::of(self.target.clone(), &self.patients)?.with_pairing(self.is_paired))
    }
}

/// Proportional hazards with about 40% of times censored, but never the first patient's.
pub fn survival(risks: &[f64], generator: &mut ChaCha8Rng) -> Target {
    let follow = |(patient, risk): (usize, &f64)| {
        let death = generator.sample::<f64, _>(Exp1) / (1.5 * risk).exp();
        let end = 2.0 * generator.sample::<f64, _>(Exp1);
        if patient == 0 || death <= end { (death, true) } else { (end, false) }
    };
    let (times, events) = risks.iter().enumerate().map(follow).unzip();
    Target::Survival { times, events }
}
