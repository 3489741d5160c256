//! Held-out scores and p-values, with few folds in memory at a time.

use std::collections::BTreeMap;

use mscat_classify::{Components, CrossValidation, Design, Fold, Learner, Model, PermutationTest, Scaling};
use ndarray::Array2;

use super::Contender::{self, *};
use super::Study;
use super::tables::Tables;
use crate::cohort::progress::{Meter, Stage};
use crate::cohort::{Error, Preset, Result};

/// The values that the classifiers of the folds in hand may hold, and those of their tables.
const PREPARED: usize = 1 << 22;
const TABULATED: usize = 1 << 25;
/// The sets of components that a sample is projected on together.
const MOST_REDUCTIONS: usize = 20;

/// How one method did.
#[derive(Default)]
pub struct Trial {
    /// One table for each fold.
    pub scores: Vec<Array2<f64>>,
    pub test: Option<PermutationTest>,
}

/// What is cross-validated, and how.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub methods: &'a [Contender],
    /// Those of the methods that get a p-value.
    pub permuted: &'a [Contender],
    pub design: &'a Design,
    pub folds: &'a [Fold],
}

impl Study<'_> {
    /// Tries the methods that apply to this cohort. `tables` are those of [`Self::tables`].
    pub(in crate::cohort) fn trials(
        &self,
        plan: &Plan<'_>,
        tables: &Tables,
    ) -> Result<BTreeMap<Contender, Trial>> {
        let mut trials = BTreeMap::new();
        self.try_tables(plan, tables, &mut trials)?;
        if let Some(points) = self.featuriser.points().filter(|_| self.is_learnt()) {
            let values = self.surveys.len() * self.tabulating(points, plan.methods).feature_count();
            for folds in plan.folds.chunks((TABULATED / values).clamp(1, MOST_REDUCTIONS)) {
                let tables = self.point_tables(points, plan.methods, folds)?;
                self.try_tables(&Plan { folds, ..*plan }, &tables, &mut trials)?;
            }
        }
        Ok(trials)
    }

    fn try_tables(
        &self,
        plan: &Plan<'_>,
        tables: &Tables,
        trials: &mut BTreeMap<Contender, Trial>,
    ) -> Result<()> {
        let (config, Plan { design, folds, .. }) = (&self.config, *plan);
        let wanted = || tables.iter().filter(|(method, _)| plan.methods.contains(method));
        let meter = Meter::start(self.watcher, Stage::Validating, wanted().count() * folds.len())?;
        for (&method, each) in wanted() {
            let (trial, learner) = (trials.entry(method).or_default(), self.learner(method));
            if trial.test.is_none() && plan.permuted.contains(&method) {
                trial.test = Some(PermutationTest::new(design, config.permutations, config.transform.seed)?);
            }
            let (rows, columns) = each[0].dim();
            let at_once = (PREPARED / (rows * rows.min(columns)).max(1)).max(1);
            let at_once = at_once.next_multiple_of(rayon::current_num_threads());
            for (first, folds) in (0..).step_by(at_once).zip(folds.chunks(at_once)) {
                let validation = match &each[..] {
                    [table] => CrossValidation::new(&learner, design, folds, table.view())?,
                    each => CrossValidation::with_features(&learner, design, folds, |fold, _| {
                        Ok::<_, Error>(Array2::clone(&each[first + fold]))
                    })?,
                };
                trial.scores.extend(validation.scores()?);
                trial.test.iter_mut().try_for_each(|test| test.add(&validation))?;
                meter.advance(folds.len())?;
            }
        }
        Ok(())
    }

    /// How a method learns from its table.
    pub(in crate::cohort) fn learner(&self, method: Contender) -> Learner {
        let tree = |pca| Learner { scaling: Scaling::Centre, pca, model: Model::Tree { depth: None } };
        match method {
            Scattering => self.featuriser.learner(),
            Paper => tree(Some(Components::default())),
            ClusterProportions if self.config.preset == Preset::Paper => tree(None),
            KernelMeanEmbedding => Learner { scaling: Scaling::Centre, ..Learner::default() },
            ClusterProportions | MarkerSummary | CellCount | TechnicalChannels => Learner::default(),
            FirstOrder | ChannelSummary | Size => Learner::default(),
        }
    }
}
