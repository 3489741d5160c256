//! Checks on simulated tables of features, which are cheap enough to give the true score of every model.

use anyhow::{Context, Result};
use mscat::classify::{
    Comparison, Covariates, Design, Estimate, FeatureView, Learner, Predictor, Resampling, Splitting, Target,
    ValidationPlan, compare, judge,
};
use mscat::progress::UNWATCHED;
use ndarray::{Array1, Array2, Axis};
use rand_chacha::ChaCha8Rng;

use super::outcomes::{Kind, Outcomes, normal, survival};

/// The new patients on whom a model's true score is measured.
const FRESH_PATIENTS: usize = 840;
const PERMUTATIONS: usize = 59;
const DRAWS: usize = 120;

/// Three views that show `signals`: a few correlated summaries, a wide table, and one for the sparse learner.
fn views(signals: &[f64], patients: &[usize], generator: &mut ChaCha8Rng) -> Vec<FeatureView<'static>> {
    let mut table = |columns: usize, telling: usize, strength: f64| {
        let count = patients.last().map_or(0, |last| last + 1);
        let mut own = Array2::from_shape_simple_fn((count, columns), || 0.8 * normal(generator));
        for mut patient in own.rows_mut() {
            let shared = 0.5 * normal(generator);
            patient.iter_mut().step_by(2).for_each(|value| *value += shared);
        }
        let mut table = own.select(Axis(0), patients);
        if patients.len() > count {
            table.mapv_inplace(|value| value + 0.7 * normal(generator));
        }
        for (mut row, signal) in table.rows_mut().into_iter().zip(signals) {
            row.iter_mut().take(telling).for_each(|value| *value += strength * signal);
        }
        table
    };
    vec![
        FeatureView::blended(Learner::default(), table(8, 4, 0.3)),
        FeatureView::blended(Learner::default(), table(40, 20, 0.2)),
        FeatureView::blended(Learner::sparse(), table(40, 2, 0.45)),
    ]
}

fn compared(design: &Design, views: &[FeatureView], seed: u64) -> Result<Comparison> {
    let resampling = Resampling { draws: DRAWS, seed };
    let plan = ValidationPlan { permutations: PERMUTATIONS, resampling, ..ValidationPlan::default() };
    Ok(compare(design, views, &plan, UNWATCHED)?)
}

/// What one cohort's figures got right.
pub struct Checked {
    pub is_significant: bool,
    pub covers_score: bool,
    /// Of the blend over its first view.
    pub covers_gain: bool,
    pub true_score: f64,
}

/// Evaluates one cohort, and scores the models that it would save on new patients.
pub fn check(kind: Kind, patients: usize, strength: f64, generator: &mut ChaCha8Rng) -> Result<Checked> {
    let seed = rand::Rng::r#gen(generator);
    let mut cohort = |patients: usize| -> Result<_> {
        let outcomes = Outcomes::draw(kind, patients, generator);
        let signals: Vec<f64> = outcomes.causes.iter().map(|cause| strength * cause).collect();
        Ok((outcomes.design()?, views(&signals, &outcomes.patients, generator)))
    };
    let (design, views) = cohort(patients)?;
    let result = compared(&design, &views, seed)?;

    let mut truths = [design.target().measure().chance(); 2];
    if strength > 0.0 {
        let (fresh, fresh_views) = cohort(FRESH_PATIENTS)?;
        let tables: Vec<_> = fresh_views.iter().map(|view| view.table.view()).collect();
        for (truth, used) in truths.iter_mut().zip([views.len(), 1]) {
            let once = Splitting { repeats: 1, ..Splitting::default() };
            let predictions =
                Predictor::fit(&design, &views[..used], &once, UNWATCHED)?.predict(&tables[..used], None)?;
            let score = judge(&fresh, &predictions, 0, &Resampling { draws: 1, seed })?.score;
            *truth = score.context("the new patients have no score")?.value;
        }
    }
    // A cohort with no comparable pair has no interval, and so makes no false claim.
    let covers = |estimate: Option<Estimate>, truth: f64| {
        estimate.is_none_or(|own| (own.low..=own.high).contains(&truth))
    };
    let gain = result.headline.gain_over(&result.views[0]).map(|gain| gain.estimate);
    Ok(Checked {
        is_significant: result.headline.p_value.is_some_and(|p_value| p_value <= 0.05),
        covers_score: covers(result.headline.score, truths[0]),
        covers_gain: covers(gain, truths[0] - truths[1]),
        true_score: truths[0],
    })
}

/// The shapes along which something may follow age, which is in standard deviations.
const CURVES: [fn(f64) -> f64; 3] =
    [|age| age, |age| 0.7 * (age * age - 1.0), |age| 1.2 * (3.0 * age).tanh()];

/// Ages, and outcomes that follow them.
pub struct Ageing {
    pub ages: Vec<f64>,
    pub target: Target,
    /// What the samples show: the same curve of age, and whatever is `added`.
    pub signals: Vec<f64>,
}

impl Ageing {
    /// The cohort's number picks the curve, the noise and the kind of outcome. With `added` at zero, the samples
    /// know nothing of the outcome that age does not.
    pub fn draw(cohort: usize, added: f64, generator: &mut ChaCha8Rng) -> Self {
        let patients = [20, 30, 42, 60, 100][cohort % 5];
        let curve = CURVES[cohort % CURVES.len()];
        let noise = [0.3, 1.0][cohort % 2];
        let ages: Vec<f64> = (0..patients).map(|_| normal(generator)).collect();
        let extras: Vec<f64> = (0..patients).map(|_| noise * normal(generator)).collect();
        let causes: Vec<f64> = ages.iter().zip(&extras).map(|(&age, extra)| curve(age) + extra).collect();
        let mut sorted = causes.clone();
        sorted.sort_by(f64::total_cmp);
        let target = match cohort / 6 % 3 {
            0 => Target::classes(causes.iter().map(|&cause| usize::from(cause >= sorted[patients / 2]))),
            1 => Target::Numbers(causes),
            _ => survival(&causes, generator),
        };
        let signals =
            ages.iter().zip(&extras).map(|(&age, extra)| curve(age) + added * extra / noise).collect();
        Self { ages, target, signals }
    }
}

/// Whether the gain over age is significant in an [`Ageing`] cohort.
pub fn gains_over_age(cohort: usize, added: f64, generator: &mut ChaCha8Rng) -> Result<bool> {
    let Ageing { ages, target, signals } = Ageing::draw(cohort, added, generator);
    let patients: Vec<usize> = (0..ages.len()).collect();
    let signals: Vec<f64> = signals.iter().map(|signal| 3.0 * signal).collect();
    let age = Covariates { names: vec!["age".into()], values: Array1::from(ages).insert_axis(Axis(1)) };
    let design = Design::of(target, &patients)?.with_covariates(age)?;
    let result = compared(&design, &views(&signals, &patients, generator), cohort as u64)?;
    Ok(result.covariates.and_then(|adjusted| adjusted.gain?.p_value).is_some_and(|p_value| p_value <= 0.05))
}
