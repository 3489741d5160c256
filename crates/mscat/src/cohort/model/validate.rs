//! A saved model's figures on new samples whose outcome is known.

use mscat_classify::judge;
use mscat_progress::Watcher;

use super::Model;
use super::record::views_named;
use crate::Provenance;
use crate::cohort::config::ClassifierKind;
use crate::cohort::design::{Labelling, Structure};
use crate::cohort::error::{Error, Result};
use crate::cohort::evaluate::{COMBINED, Findings, MethodResult};
use crate::cohort::featurise::Features;
use crate::cohort::input::{Cohort, Sample};
use crate::cohort::note::Note;
use crate::cohort::views::{PAPER, Role};

impl Model {
    /// Judges the model on a new cohort. Samples that it was trained on are left out, and noted.
    pub fn validate(&self, cohort: &Cohort, watcher: Watcher<'_>) -> Result<Findings> {
        let config = &self.0.config;
        let structure = Structure {
            copies: &[],
            has_tubes: self.0.tubes.len() > 1,
            may_pair: self.featuriser().holds_cells(),
            outcome: Some(&self.0.outcome),
        };
        // Faults in the sheet show before any sample is read.
        Labelling::new(cohort, config, structure)?;
        let measured = cohort.samples().iter().cloned().zip(self.features_of(cohort.samples(), watcher)?);
        let (known, new): (Vec<_>, Vec<_>) =
            measured.partition(|(_, features)| self.was_trained_on(features));
        if new.is_empty() {
            return Err(Error::Nothing("new samples: the model was trained on every one of these"));
        }
        let names = |pairs: &mut dyn Iterator<Item = &(Sample, Features)>| -> Vec<String> {
            pairs.map(|(sample, _)| sample.name.clone()).collect()
        };
        let trained_on = names(&mut known.iter());
        let cautioned = names(&mut new.iter().filter(|(_, features)| !self.cautions(features).is_empty()));
        let (samples, features): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let cohort = Cohort::new(samples)?;

        let labelling = Labelling::new(&cohort, config, structure)?;
        let (predictions, _) = self.predict_units(cohort.samples(), &features, &labelling.units)?;
        let performance = judge(&labelling.design, &predictions, config.permutations, &config.resampling())?;
        let (name, role, reads) = match views_named(&self.0.views)[..] {
            [view] if self.0.covariates.is_empty() => (view.name, Role::View, view.reads),
            _ => (COMBINED, Role::Combined, "the saved model's views, blended"),
        };
        let usual = if name == PAPER { ClassifierKind::Tree } else { ClassifierKind::Ridge };
        let model = config.classifier.unwrap_or(usual);
        let methods = vec![MethodResult { name, role, reads, model, weight: None, performance }];
        let sizes: Vec<usize> = features.iter().map(|own| own.points).collect();
        let mut findings = Findings::new(
            &cohort,
            &sizes,
            &labelling,
            self.featurisers().cloned().collect(),
            methods,
            config,
        );
        if self.0.data == Provenance::Simulated {
            findings.data = Provenance::Simulated;
        }
        findings.covariates = self.0.covariates.iter().map(|covariate| covariate.column.clone()).collect();
        findings.notes = labelling.notes;
        findings.notes.extend((!trained_on.is_empty()).then_some(Note::TrainedOn(trained_on)));
        findings.notes.extend((!cautioned.is_empty()).then_some(Note::Cautioned(cautioned)));
        Ok(findings)
    }
}
