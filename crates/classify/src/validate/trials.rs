//! Every method in every fold, under the true outcomes and under permuted ones.

use std::ops::Range;

use mscat_progress::{Meter, Stage, Watcher, in_parallel, waves};

use super::fold::{Fits, FoldMethods};
use super::tally::{Ranked, Tally, Tested};
use super::{FeatureView, batches};
use crate::design::{Shuffler, Splines, check_samples, pick};
use crate::error::check_setting;
use crate::linear::Output;
use crate::{Design, Error, Fold, Result};

/// Views that have been checked against a design.
pub(crate) struct Trials<'a> {
    design: &'a Design,
    /// The caller's, and then that of the covariates.
    views: Vec<FeatureView<'a>>,
}

/// The permutations to which models are fitted afresh.
#[derive(Clone, Copy, Default)]
pub(super) struct Permuting {
    pub linear: Refits,
    /// Of trees and SVMs. They are among those of the linear models.
    pub slow: Refits,
    pub seed: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Refits {
    pub count: usize,
    /// They are tried on this many of the folds, from the first.
    pub folds: usize,
}

/// How one method did.
#[derive(Clone, Default)]
pub(super) struct Trial {
    /// Under the true outcomes, in each fold.
    pub outputs: Vec<Output>,
    /// Over the permuted folds: for the true outcomes, and then for each permutation.
    pub tallies: Vec<Tally>,
    /// Of the true outcomes over all folds.
    pub whole: Tally,
    pub p_value: Option<f64>,
}

impl Trial {
    pub fn permuted(&self) -> &[Tally] {
        self.tallies.get(1..).unwrap_or_default()
    }
}

/// How all methods did, in the order of [`FoldMethods`]. The last is the headline.
#[derive(Default)]
pub(super) struct Run {
    pub trials: Vec<Trial>,
    /// Each blended view's share of the blend, in each fold.
    pub shares: Vec<Vec<f64>>,
}

impl<'a> Trials<'a> {
    pub fn new(design: &'a Design, views: &[FeatureView<'a>]) -> Result<Self> {
        let blended = views.iter().filter(|view| view.blended).count();
        check_setting(blended > 0, "the number of blended views", blended, "at least 1")?;
        for view in views {
            check_samples(view.table.view(), design)?;
            let model = &view.learner.model;
            if model.is_linear() {
                continue;
            }
            design.require_classes(model.name())?;
            let refuse = |task| Err(Error::Unsupported { model: model.name(), task });
            if view.blended && blended > 1 {
                return refuse("be blended with other views");
            }
            if view.blended && design.covariates().is_some() {
                return refuse("take covariates");
            }
        }
        let covariates = design.covariates().map(|covariates| {
            let values = covariates.values.view();
            FeatureView::of_covariates(&Splines::fit(values, design.patient_names().len()), values)
        });
        Ok(Self { design, views: views.iter().cloned().chain(covariates).collect() })
    }

    /// These trials for folds other than those that the views' own tables were made for.
    pub(super) fn without_fold_tables(&self) -> Self {
        let views = self.views.iter().map(|view| FeatureView { fold_tables: None, ..view.clone() });
        Self { design: self.design, views: views.collect() }
    }

    /// The headline's output in each fold.
    pub fn held_out(&self, folds: &[Fold], watcher: Watcher) -> Result<Vec<Output>> {
        let meter = Meter::start(watcher, Stage::Validating, folds.len())?;
        Ok(self.run(folds, Permuting::default(), &meter)?.trials.pop().unwrap_or_default().outputs)
    }

    /// Advances the meter once per fold. Only a few folds are in memory at a time.
    pub(super) fn run(&self, folds: &[Fold], permuting: Permuting, meter: &Meter) -> Result<Run> {
        let tallies = (self.views.len() + 2) * (permuting.linear.count + 1) * 2 * size_of::<Tally>();
        let bytes = bytes_in_fold(&self.views) + tallies;
        let shuffler = Shuffler::new(self.design);
        let mut run = Run::default();
        for wave in waves(folds.iter().map(|_| bytes)) {
            let of_fold =
                |&position: &usize| self.run_fold(position, &folds[position], permuting, &shuffler, meter);
            in_parallel(&wave, of_fold)?.into_iter().for_each(|fold| run.add(fold));
        }
        Ok(run)
    }

    fn run_fold(
        &self,
        position: usize,
        fold: &Fold,
        permuting: Permuting,
        shuffler: &Shuffler,
        meter: &Meter,
    ) -> Result<Run> {
        let methods = FoldMethods::new(self.design, &self.views, position, fold)?;
        let Permuting { linear, slow, seed } = permuting;
        let slow_draws = 1 + if position < slow.folds { slow.count } else { 0 };
        let fit = |draws: &Range<usize>| -> Result<(Fits, Vec<Vec<Tally>>)> {
            meter.advance(0)?;
            let sources: Vec<_> = draws.clone().map(|draw| shuffler.sources(seed, draw)).collect();
            let fits = methods.fit(&sources, slow_draws.saturating_sub(draws.start))?;
            let tested: Vec<_> = sources.iter().map(|sources| pick(sources, &fold.test)).collect();
            let tally = |(output, sources): (&Output, &Vec<usize>)| {
                Ranked::new(Tested { design: self.design, fold: position, rows: &fold.test }, output)
                    .tally(sources)
            };
            let tallies =
                fits.outputs.iter().map(|method| method.iter().zip(&tested).map(tally).collect()).collect();
            Ok((fits, tallies))
        };

        let (Fits { outputs, shares }, observed) = fit(&(0..1))?;
        let trial =
            |(outputs, own): (_, &Vec<Tally>)| Trial { outputs, whole: own[0].clone(), ..Trial::default() };
        let mut trials: Vec<_> = outputs.into_iter().zip(&observed).map(trial).collect();
        if position < linear.folds {
            let permuted = in_parallel(&batches(1..linear.count + 1), |draws| fit(draws).map(|fits| fits.1))?;
            for batch in std::iter::once(observed).chain(permuted) {
                trials.iter_mut().zip(batch).for_each(|(trial, tallies)| trial.tallies.extend(tallies));
            }
            // The true outcomes must be tallied over the same folds as the permuted ones.
            let is_left_out = |trial: &&mut Trial| trial.permuted().is_empty();
            trials.iter_mut().filter(is_left_out).for_each(|trial| trial.tallies.clear());
        }
        meter.advance(1)?;
        Ok(Run { trials, shares: vec![shares] })
    }
}

/// About the memory that these views take once they are ready on one fold.
pub(super) fn bytes_in_fold(views: &[FeatureView]) -> usize {
    views.iter().map(|view| 2 * view.table.len() * size_of::<f64>()).sum()
}

impl Run {
    fn add(&mut self, fold: Self) {
        self.shares.extend(fold.shares);
        self.trials.resize(fold.trials.len(), Trial::default());
        for (trial, Trial { outputs, tallies, whole, .. }) in self.trials.iter_mut().zip(fold.trials) {
            trial.outputs.extend(outputs);
            trial.whole.add(&whole);
            trial.tallies.resize(trial.tallies.len().max(tallies.len()), Tally::default());
            trial.tallies.iter_mut().zip(&tallies).for_each(|(sum, tally)| sum.add(tally));
        }
    }
}
