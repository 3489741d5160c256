//! Every method on the same folds.

use std::collections::HashSet;

use mscat_classify::{Design, Evaluation, Fold, PermutationTest};

use super::words::{group_nouns, is_bare};
use super::{Contender, Findings, Outcome, Plan, Study};
use crate::cohort::input::Labelling;
use crate::cohort::progress::in_parallel;
use crate::cohort::{Result, listed};
use crate::{Results, Row};

impl Study<'_> {
    /// Cross-validates the preset's model beside every baseline, and looks for confounders.
    pub fn evaluate(&self) -> Result<Findings> {
        self.evaluate_beside(&Contender::ALL)
    }

    /// The same with only these beside the preset's model. Those that do not apply to the cohort are left out.
    pub fn evaluate_beside(&self, others: &[Contender]) -> Result<Findings> {
        let (Labelling { design, label, group }, folds) = self.folds()?;
        let suspects = self.suspects(&label)?;
        let (config, headline) = (&self.config, Contender::from(self.config.preset));
        let methods = [&[headline], others].concat();
        let permuted: Vec<_> =
            methods.iter().copied().filter(|&one| one == headline || one.is_control()).collect();
        let tables = self.tables(&methods, &folds)?;
        let plan = Plan { methods: &methods, permuted: &permuted, design: &design, folds: &folds };
        let mut trials = Vec::from_iter(self.trials(&plan, &tables)?);
        trials.sort_by_key(|&(method, _)| method != headline);
        let methods: Vec<Contender> = trials.iter().map(|&(method, _)| method).collect();
        let judged = in_parallel(&trials, |(method, trial)| {
            let evaluation = Evaluation::new(&design, &folds, &trial.scores, &config.resampling())?;
            let p_value = trial.test.as_ref().and_then(PermutationTest::p_value);
            Ok((Row { p_value, ..Row::new(method.name(), &evaluation) }, evaluation))
        })?;
        let kind = self.featuriser.kind();
        let summary = methods.iter().position(|&method| method == Contender::summary_of(kind));
        let gain = |summary: usize| {
            Evaluation::auc_gain(
                &design,
                &folds,
                &trials[0].1.scores,
                &trials[summary].1.scores,
                &config.resampling(),
            )
        };
        let gain_over_summary = summary.map(gain).transpose()?.flatten();
        let confounders = suspects.into_iter().map(|suspect| self.investigate(suspect, &design, &tables));
        let confounders = confounders.collect::<Result<_>>()?;

        let outcome = |row: usize| Outcome {
            name: self.cohort.samples()[row].name.clone(),
            patient: design.patient_names()[design.patients()[row]].clone(),
            class: design.labels()[row],
            points: self.surveys[row].points,
            scores: judged[0].1.mean_scores.row(row).to_vec(),
        };
        let samples = (0..design.labels().len()).map(outcome).collect();

        let (rows, evaluations): (_, Vec<_>) = judged.into_iter().unzip();
        let description = self.description(&design, &label, group.as_deref(), folds.len());
        let panel = self.featuriser.points().map(|points| &points.panel);
        Ok(Findings {
            results: Results { data: self.cohort.provenance(), description, rows },
            kind,
            label,
            group,
            classes: design.classes().to_vec(),
            gain_over_summary,
            confounders,
            notes: self.notes.clone(),
            samples,
            markers: panel.map(|panel| panel.markers.clone()).unwrap_or_default(),
            transform: panel.map(|panel| panel.scale.clone()).unwrap_or_default(),
            settings: self.featuriser.settings(),
            config: config.clone(),
            evaluations: methods.into_iter().zip(evaluations).collect(),
            inputs: tables.get(&Contender::Scattering).map(|each| each[0].clone()),
        })
    }

    pub(in crate::cohort) fn folds(&self) -> Result<(Labelling, Vec<Fold>)> {
        let labelling = self.labelling()?;
        let folds = self.config.folds_of(&labelling.design)?;
        Ok((labelling, folds))
    }

    fn description(&self, design: &Design, label: &str, group: Option<&str>, folds: usize) -> String {
        let size = |(class, name): (usize, &String)| {
            let count = design.labels().iter().filter(|&&own| own == class).count();
            if is_bare(name) { format!("{count} with {label} = {name}") } else { format!("{count} {name}") }
        };
        let [_, groups] = group_nouns(group);
        let grouping = match group {
            Some(column) => {
                let values: HashSet<_> = self.cohort.column(column).into_iter().collect();
                format!("the {} values of {column:?} each kept whole", values.len())
            }
            None => "the samples taken to be independent".to_owned(),
        };
        let copies = if self.copies().next().is_some() { ", and copies kept together" } else { "" };
        format!(
            "{} samples ({}){}. Stratified {}-fold cross-validation, {}, with {grouping}{copies}.",
            design.labels().len(),
            listed(design.classes().iter().enumerate().map(size)),
            if design.is_paired() { format!(", some {groups} with several labels") } else { String::new() },
            folds / self.config.repeats,
            if self.config.repeats == 1 {
                "once".to_owned()
            } else {
                format!("repeated {} times", self.config.repeats)
            },
        )
    }
}
