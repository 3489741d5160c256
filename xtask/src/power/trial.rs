//! One spiked cohort, and what mscat makes of it.

use anyhow::{Context, Result};
use mscat::classify::{Fold, Splitting};
use mscat::cohort::{Cohort, Config, Points, Preparation, Role, Sample, Scale, Study};
use ndarray::{Array2, ArrayView2, Axis};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::background::{Background, SAMPLES};
use super::spikes::{Kind, Spike};

/// Enough for the test of populations at 5%. Scores need none.
const PERMUTATIONS: usize = 199;

/// Samples drawn at random, of which every second is made a case.
pub struct Trial {
    pub samples: Vec<Array2<f64>>,
    /// Whether each cell is in a planted population.
    planted: Vec<Vec<bool>>,
    seed: u64,
}

/// What mscat found in a trial.
pub struct Scores {
    /// The AUC of `combined`, and then of each view.
    pub aucs: Vec<(String, f64)>,
    /// The precision and the recall of the cells in all reported populations, if there are any.
    pub cells: Option<[f64; 2]>,
    pub folds: Vec<Fold>,
}

impl Trial {
    pub fn draw(background: &Background, kind: Kind, strength: f64, seed: u64) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut samples: Vec<Array2<f64>> =
            background.samples.choose_multiple(random, SAMPLES).cloned().collect();
        samples.shuffle(random);
        let spike = Spike::draw(kind, strength, stacked(&samples).view(), random);
        let plant = |(sample, cells)| spike.plant(cells, is_case(sample), random);
        Self { planted: samples.iter_mut().enumerate().map(plant).collect(), samples, seed }
    }

    pub fn evaluate(&self, repeats: usize) -> Result<Scores> {
        let sample = |(index, cells): (usize, &Array2<f64>)| {
            let points =
                Points::named((1..=cells.ncols()).map(|marker| format!("CD{marker}")), cells.clone());
            Sample::new(format!("spiked-{index:02}"), points)
                .with("label", if is_case(index) { "spiked" } else { "control" })
        };
        let preparation = Preparation { scale: Some(Scale::None), ..Preparation::default() };
        let mut config = Config { preparation, repeats, permutations: PERMUTATIONS, ..Config::default() };
        config.transform.seed = self.seed;
        let study = Study::new(&Cohort::new(self.samples.iter().enumerate().map(sample))?, &config)?;
        anyhow::ensure!(study.cohort().samples().len() == SAMPLES, "some samples have too few cells");
        let findings = study.evaluate_beside(&[])?;

        let mut aucs = Vec::new();
        for (method, row) in findings.methods.iter().zip(&findings.rows) {
            if matches!(method.role, Role::Combined | Role::View) {
                aucs.push((row.name.clone(), row.score.context("a row has no score")?));
            }
        }
        let mut reported = Vec::new();
        for (sample, planted) in self.planted.iter().enumerate() {
            let scores = study.score_cells(&findings, sample)?;
            let members =
                scores.rows.iter().zip(&scores.populations).filter(|(_, population)| population.is_some());
            reported.extend(members.map(|(&row, _)| planted[row]));
        }
        let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count() as f64;
        let hits = count(&reported);
        let cells = (!reported.is_empty())
            .then(|| [hits / reported.len() as f64, hits / count(&self.planted.concat())]);
        let folds = findings.design.folds(&Splitting { folds: config.folds, repeats, seed: self.seed })?;
        Ok(Scores { aucs, cells, folds })
    }
}

pub fn is_case(sample: usize) -> bool {
    sample % 2 == 1
}

pub fn stacked(samples: &[Array2<f64>]) -> Array2<f64> {
    let views: Vec<ArrayView2<f64>> = samples.iter().map(Array2::view).collect();
    ndarray::concatenate(Axis(0), &views).expect("the samples share a panel")
}
