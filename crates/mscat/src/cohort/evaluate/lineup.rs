//! Which views a study uses, which of them make its model, and their tables.

use std::sync::Arc;

use mscat_classify::{FeatureView, Fold, Learner, Model, SvmGrid};
use mscat_progress::Watcher;

use super::dates::acquisition_days;
use crate::cohort::config::{ClassifierKind, Config, OutcomeKind};
use crate::cohort::design::Labelling;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::Kind;
use crate::cohort::inspect::{Inspected, Tube};
use crate::cohort::views::{
    Context, Known, Measurements, Measuring, PAPER, Role, SCATTERING, VIEWS, View, joined, joined_learner,
    measure,
};

/// The name of the blend's row.
pub const COMBINED: &str = "combined";
/// In a larger cohort the paper's baseline, with its third order and its trees, would cost as much as all the rest.
const MOST_ROWS_FOR_PAPER: usize = 1000;

/// The views that were measured on a cohort.
pub struct Lineup {
    pub entries: Vec<Entry>,
    /// One for each tube.
    pub measurements: Vec<Measurements>,
}

pub struct Entry {
    pub view: &'static View,
    pub learner: Learner,
    /// Whether it is a part of the model that is saved.
    pub is_blended: bool,
}

/// What a lineup is for.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// The model's own views, and those others that are named; or all, if there is no list.
    Evaluate {
        folds: &'a [Fold],
        beside: Option<&'a [&'a str]>,
    },
    Fit,
}

impl Lineup {
    pub fn measure(
        inspected: &Inspected,
        labelling: &Labelling,
        config: &Config,
        goal: Goal<'_>,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let (folds, beside) = match goal {
            Goal::Evaluate { folds, beside } => (folds, beside),
            Goal::Fit => (&[][..], Some(&[][..])),
        };
        let mut entries = entries(&inspected.tubes, labelling, config)?;
        entries
            .retain(|entry| entry.is_blended || beside.is_none_or(|names| names.contains(&entry.view.name)));
        entries.retain(|entry| {
            entry.is_blended || entry.view.name != PAPER || labelling.design.rows() <= MOST_ROWS_FOR_PAPER
        });
        let days = acquisition_days(inspected, config);
        let of_tube = |tube: &Tube| {
            let context = context(tube, labelling, config);
            let views: Vec<_> =
                entries.iter().map(|entry| entry.view).filter(|view| (view.applies)(&context)).collect();
            let (units, sizes) = (tube.own(&labelling.units), tube.sizes());
            let known = |unit: &Vec<usize>| Known {
                points: unit.iter().map(|&sample| sizes[sample]).sum(),
                day: unit.iter().filter_map(|&sample| days[tube.first + sample]).min(),
            };
            let known: Vec<Known> = units.iter().map(known).collect();
            let keeps_features = matches!(goal, Goal::Fit);
            measure(
                tube,
                &Measuring {
                    views: &views,
                    units: &units,
                    known: &known,
                    folds,
                    keeps_features,
                    config,
                    watcher,
                },
            )
        };
        let measurements: Vec<_> = inspected.tubes.iter().map(of_tube).collect::<Result<_>>()?;
        entries.retain(|entry| measurements.iter().any(|tube| tube.has(entry.view)));
        Ok(Self { entries, measurements })
    }

    /// Each entry's table from all samples, with a way to make that of each fold where it is another.
    pub fn tables(&self) -> Result<Vec<FeatureView<'_>>> {
        let table = |&Entry { view, ref learner, is_blended }: &Entry| {
            let all = joined(&self.measurements, view, 0)?;
            let table =
                FeatureView { learner: learner.clone(), table: all, fold_tables: None, blended: is_blended };
            let of_fold = move |fold: usize| -> mscat_classify::Result<Arc<_>> {
                joined(&self.measurements, view, 1 + fold)
                    .map_err(|error| mscat_classify::Error::Table { cause: error.to_string() })
            };
            let is_learnt = self.measurements.iter().any(|tube| tube.fits(view) > 1);
            Ok(if is_learnt { table.with_fold_tables(of_fold) } else { table })
        };
        self.entries.iter().map(table).collect()
    }

    /// The entry that is the whole model, if one is.
    pub fn lone(&self, labelling: &Labelling) -> Option<usize> {
        let mut blended = (0..self.entries.len()).filter(|&place| self.entries[place].is_blended);
        blended.next().filter(|_| blended.next().is_none() && labelling.design.covariates().is_none())
    }
}

fn context<'a>(tube: &'a Tube, labelling: &Labelling, config: &Config) -> Context<'a> {
    let has_classes = labelling.outcome.kind == OutcomeKind::Class;
    Context { featuriser: &tube.featuriser, recipe: config.preset.recipe(), has_classes }
}

/// Every view that applies to some tube. For cells and recordings the model blends all but baselines and controls.
fn entries(tubes: &[Tube], labelling: &Labelling, config: &Config) -> Result<Vec<Entry>> {
    let contexts: Vec<_> = tubes.iter().map(|tube| context(tube, labelling, config)).collect();
    let entry = |view: &'static View| {
        let learners = contexts.iter().filter(|context| (view.applies)(context)).map(view.learner);
        Some(Entry { view, learner: joined_learner(learners)?, is_blended: view.role == Role::View })
    };
    let mut entries: Vec<Entry> = VIEWS.iter().filter_map(entry).collect();
    let first =
        entries.iter().find(|entry| entry.is_blended).ok_or(Error::Nothing("markers, nor two cell types"))?;
    let lone = match (config.preset.recipe().headline, config.classifier) {
        (Some(name), _) => name,
        (_, Some(ClassifierKind::Tree | ClassifierKind::Svm)) => first.view.name,
        _ if tubes[0].featuriser.holds_cells() => return Ok(entries),
        _ if tubes[0].featuriser.kind() == Kind::Recordings => return Ok(entries),
        _ => SCATTERING,
    };
    for entry in &mut entries {
        entry.is_blended = entry.view.name == lone;
        if let Some(kind) = config.classifier.filter(|_| entry.is_blended) {
            entry.learner.model = match kind {
                ClassifierKind::Ridge => Model::default(),
                ClassifierKind::Tree => Model::Tree { depth: None },
                ClassifierKind::Svm => Model::Svm(SvmGrid::coarse()),
            };
        }
    }
    if entries.iter().any(|entry| entry.is_blended) { Ok(entries) } else { Err(Error::Nothing("markers")) }
}

impl Entry {
    pub fn model(&self) -> ClassifierKind {
        match self.learner.model {
            Model::Tree { .. } => ClassifierKind::Tree,
            Model::Svm(_) => ClassifierKind::Svm,
            _ => ClassifierKind::Ridge,
        }
    }
}
