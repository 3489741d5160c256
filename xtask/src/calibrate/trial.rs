//! One simulated study: what `evaluate` said, beside what is true.

use anyhow::{Context, Result};
use mscat::Row;
use mscat::classify::{Design, FeatureView, Learner, Predictor, Resampling, Splitting, judge};
use mscat::cohort::{Config, Findings, Study};
use mscat::progress::UNWATCHED;
use ndarray::{Array2, Axis};
use rand::Rng;

use super::cohorts::{Scenario, Simulated};

/// A model's true score is measured on this many times its own patients, and on no fewer than the second.
const FRESH: [usize; 2] = [5, 210];

pub struct Trial {
    scenario: Scenario,
    config: Config,
    cohort: Simulated,
    study: Study<'static>,
    pub findings: Findings,
}

/// What holds for new patients.
pub struct Truth {
    pub score: f64,
    /// Over the covariates if there are any, and otherwise over the plain summaries.
    pub gain: f64,
}

impl Trial {
    pub fn run(
        scenario: Scenario,
        patients: usize,
        permutations: usize,
        random: &mut impl Rng,
    ) -> Result<Self> {
        let cohort = scenario.draw(patients, random)?;
        let mut config = Config { permutations, ..scenario.config() };
        config.transform.seed = random.r#gen();
        let study = Study::new(&cohort.cohort, &config)?;
        Ok(Self { findings: study.evaluate_beside(&[])?, scenario, config, cohort, study })
    }

    /// Whether the model's p-value is 0.05 or less, as it is whenever the verdict is positive.
    pub fn is_significant(&self) -> bool {
        self.findings.headline().p_value.is_some_and(|p_value| p_value <= 0.05)
    }

    pub fn gains_over_covariates(&self) -> bool {
        self.findings
            .gain_over_covariates
            .and_then(|gain| gain.p_value)
            .is_some_and(|p_value| p_value <= 0.05)
    }

    /// Whether the intervals of the score and of the gain hold the truth. An absent interval is not counted.
    pub fn covers(&self, truth: &Truth) -> [Option<bool>; 2] {
        let gain = self.findings.gain_over_covariates.or(self.findings.gain_over_summary);
        [
            self.findings.headline().score_interval.map(|[low, high]| (low..=high).contains(&truth.score)),
            gain.map(|gain| (gain.estimate.low..=gain.estimate.high).contains(&truth.gain)),
        ]
    }

    pub fn truth(&self, random: &mut impl Rng) -> Result<Truth> {
        if self.scenario.strength == 0.0 && self.scenario.ageing.is_none() {
            return Ok(Truth { score: self.findings.headline().metric.chance(), gain: 0.0 });
        }
        let (fresh, validated) = self.validate(random)?;
        let score = validated.headline().score.context("the new patients have no score")?;
        Ok(Truth { score, gain: score - self.baseline_score(&fresh, &validated.design)? })
    }

    /// The saved model's figures on new patients.
    pub fn on_new_patients(&self, random: &mut impl Rng) -> Result<Row> {
        Ok(self.validate(random)?.1.headline().clone())
    }

    fn validate(&self, random: &mut impl Rng) -> Result<(Simulated, Findings)> {
        let fresh = self.scenario.draw((FRESH[0] * self.findings.protocol.groups).max(FRESH[1]), random)?;
        let validated = self.study.fit()?.validate(&fresh.cohort, UNWATCHED)?;
        Ok((fresh, validated))
    }

    /// The true score of the row that the gain is over. Beside a constant table, the covariates are alone.
    fn baseline_score(&self, fresh: &Simulated, fresh_design: &Design) -> Result<f64> {
        let table = |simulated: &Simulated, design: &Design| -> Result<Array2<f64>> {
            let (samples, columns) = simulated.summaries.dim();
            let shape = (design.rows(), samples / design.rows(), columns);
            let pooled = simulated.summaries.to_shape(shape)?.sum_axis(Axis(1));
            Ok(pooled * f64::from(self.scenario.ageing.is_none()))
        };
        let design = &self.findings.design;
        let view = FeatureView::blended(Learner::default(), table(&self.cohort, design)?);
        let predictor =
            Predictor::fit(design, &[view], &Splitting { repeats: 1, ..Default::default() }, UNWATCHED)?;
        let known = fresh.cohort.design(&self.config)?;
        let covariates = known.covariates().map(|covariates| covariates.values.view());
        let predictions = predictor.predict(&[table(fresh, fresh_design)?.view()], covariates)?;
        let score = judge(fresh_design, &predictions, 0, &Resampling { draws: 1, seed: 0 })?.score;
        Ok(score.context("the new patients have no score")?.value)
    }
}
