//! What an evaluation or a validation found.

use std::sync::Arc;

use mscat_atlas::Population;
use mscat_cells::{Marker, Scale};
use mscat_classify::{Design, Gain, Learner, Performance, Target};
use ndarray::Array2;
use serde::Serialize;

use super::architecture::Architecture;
use super::by_type::TypeResult;
use super::confounders::Confounder;
use super::populations::PopulationSearch;
use crate::cohort::LEVEL;
use crate::cohort::config::{ClassifierKind, Config};
use crate::cohort::design::{Labelling, Outcome, count_distinct};
use crate::cohort::featurise::{Featuriser, Kind};
use crate::cohort::input::Cohort;
use crate::cohort::note::Note;
use crate::cohort::views::Role;
use crate::{Provenance, Row};

/// The row of the blend without the covariates, where there are some.
pub const WITHOUT_COVARIATES: &str = "without_covariates";
/// With fewer patients than this in a class, not even a faultless result could be told from luck with confidence.
const FEWEST_TO_TELL: usize = 4;

/// Whether a cohort's samples predict their outcome, through which cells, and how far to trust that.
#[derive(Clone, Debug)]
pub struct Findings {
    /// Whether the data is real.
    pub data: Provenance,
    /// What the samples are.
    pub kind: Kind,
    /// Whether they are cells, and not shapes, signals on a shared cloud, recordings or images.
    pub are_cells: bool,
    /// What was predicted.
    pub outcome: Outcome,
    /// The column of patients, if there is one.
    pub group: Option<String>,
    /// The columns that the samples had to add to.
    pub covariates: Vec<String>,
    /// How the model was tested.
    pub protocol: Protocol,
    /// The methods side by side. The first is the model that [`Study::fit`](crate::cohort::Study::fit) saves.
    pub rows: Vec<Row>,
    /// What lies behind each row.
    pub methods: Vec<MethodResult>,
    /// The score of the model, without any covariates, less that of the plain summaries.
    pub gain_over_summary: Option<Gain>,
    /// The score of the model less that of the covariates alone.
    pub gain_over_covariates: Option<Gain>,
    /// For tissue, the score of the model without any covariates, less its score when the cells are shuffled.
    pub gain_from_position: Option<Gain>,
    /// What else the outcome may follow.
    pub confounders: Vec<Confounder>,
    /// What was chosen, left out or found odd.
    pub notes: Vec<Note>,
    /// The rows of `design`: the samples, with those of one patient and outcome as one.
    pub samples: Vec<SampleScore>,
    /// The search for populations, if there was one. Cells can then be scored.
    pub search: Option<PopulationSearch>,
    /// The populations that passed it, with frequencies in the order of `samples`.
    pub populations: Vec<Population>,
    /// How each of the user's cell types follows the outcome.
    pub cell_types: Vec<TypeResult>,
    /// For tissue, how the arrangement of the cells follows the outcome.
    pub architecture: Option<Architecture>,
    /// The markers that were used.
    pub markers: Vec<Marker>,
    /// What was done to their values.
    pub transform: Scale,
    /// The settled settings of each tube.
    pub featurisers: Vec<Featuriser>,
    /// What was asked for.
    pub config: Config,
    /// The outcomes, patients and covariates.
    pub design: Design,
    pub(super) first_view: Option<FirstView>,
}

/// The table that an explanation is of.
#[derive(Clone, Debug)]
pub(super) struct FirstView {
    pub table: Arc<Array2<f64>>,
    pub learner: Learner,
    pub is_scattering: bool,
}

/// How a model was tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Protocol {
    /// The samples that were used.
    pub samples: usize,
    /// The rows that they gave, since those of one patient and outcome count once.
    pub units: usize,
    /// The patients, or other groups that stay together in a fold.
    pub groups: usize,
    /// The folds in a repeat; none where a saved model is validated on new samples.
    pub folds: usize,
    /// How often the groups were dealt into folds.
    pub repeats: usize,
    /// The most shuffles behind a p-value.
    pub permutations: usize,
    /// Whether each patient was compared with themselves.
    pub is_paired: bool,
    /// Whether some samples hold the same values, and so were kept together.
    pub has_copies: bool,
}

/// What lies behind one row of the results.
#[derive(Clone, Debug)]
pub struct MethodResult {
    /// The row's name.
    pub name: &'static str,
    /// What it is there for.
    pub role: Role,
    /// What it reads of a sample, as a phrase.
    pub reads: &'static str,
    /// How it learns.
    pub model: ClassifierKind,
    /// Its mean share of the blend, if it is a part of one.
    pub weight: Option<f64>,
    /// Its figures, curves and held-out predictions.
    pub performance: Performance,
}

/// How one row of the design fared when it was held out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SampleScore {
    /// The sample's name or, if it is several, their patient's.
    pub name: String,
    /// Its samples.
    pub samples: Vec<String>,
    /// The patient, or other group, that it came from.
    pub patient: String,
    /// The number of its cells or points.
    pub points: usize,
    /// Its class, as a position in [`Outcome::classes`].
    pub class: Option<usize>,
    /// Its number, or its time.
    pub value: Option<f64>,
    /// Whether its time is that of an event.
    pub event: Option<bool>,
    /// The model's score for each class, of which higher is likelier; or its one number or risk.
    pub scores: Vec<f64>,
}

impl Findings {
    /// The findings of these methods, of which the first is the model, with nothing else looked into yet.
    pub(in crate::cohort) fn new(
        cohort: &Cohort,
        sizes: &[usize],
        labelling: &Labelling,
        featurisers: Vec<Featuriser>,
        methods: Vec<MethodResult>,
        config: &Config,
    ) -> Self {
        let Labelling { design, outcome, .. } = labelling;
        let panels = || featurisers.iter().filter_map(Featuriser::points).map(|points| &points.panel);
        let score = |row: usize| SampleScore::new(row, cohort, sizes, labelling, &methods[0].performance);
        Self {
            data: cohort.provenance(),
            kind: featurisers[0].kind(),
            are_cells: featurisers[0].holds_cells(),
            outcome: outcome.clone(),
            group: labelling.group.clone(),
            covariates: labelling.covariates.iter().map(|covariate| covariate.column.clone()).collect(),
            protocol: Protocol {
                samples: cohort.samples().len(),
                units: design.rows(),
                groups: design.patient_names().len(),
                folds: 0,
                repeats: config.splitting(design).repeats,
                permutations: config.permutations,
                is_paired: design.is_paired(),
                has_copies: false,
            },
            rows: methods.iter().map(|own| Row::of(own.name, &own.performance, outcome.positive)).collect(),
            gain_over_summary: None,
            gain_over_covariates: None,
            gain_from_position: None,
            confounders: Vec::new(),
            notes: Vec::new(),
            samples: (0..design.rows()).map(score).collect(),
            search: None,
            populations: Vec::new(),
            cell_types: Vec::new(),
            architecture: None,
            markers: panels().flat_map(|panel| panel.markers.clone()).collect(),
            transform: panels().next().map(|panel| panel.scale.clone()).unwrap_or_default(),
            config: config.clone(),
            design: design.clone(),
            first_view: None,
            featurisers,
            methods,
        }
    }

    /// The row of this name, if that method was tried.
    pub fn row(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// The row of the model, which comes first.
    pub fn headline(&self) -> &Row {
        &self.rows[0]
    }

    /// The row of the model as it reads the samples alone, without any covariates.
    pub fn samples_alone(&self) -> &Row {
        self.row(WITHOUT_COVARIATES).unwrap_or(self.headline())
    }

    /// Whether the samples predict the outcome better than they do shuffled outcomes.
    pub fn is_predictive(&self) -> bool {
        self.samples_alone().beats_chance()
    }

    /// Whether the samples add to what the covariates tell, if there are any.
    pub fn adds_to_covariates(&self) -> Option<bool> {
        self.gain_over_covariates.as_ref().map(is_clear)
    }

    /// Whether the arrangement of the cells adds to their composition, if they have positions.
    pub fn position_adds(&self) -> Option<bool> {
        self.gain_from_position.as_ref().map(|gain| is_clear(gain) && self.is_predictive())
    }

    /// The view that does best, where a blend of views predicts the outcome.
    pub fn carrier(&self) -> Option<&Row> {
        let blended = self.methods.iter().zip(&self.rows).filter(|(method, _)| method.weight.is_some());
        let found = blended.filter(|(_, row)| row.beats_chance() && self.is_predictive());
        // Of views that do equally well, the one that the blend leans on.
        let merit = |(method, row): &(&MethodResult, &Row)| (row.score, method.weight);
        found
            .max_by(|a, b| merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal))
            .map(|(_, row)| row)
    }

    /// The controls that predict the outcome, though they should not.
    pub fn failed_controls(&self) -> impl Iterator<Item = (&MethodResult, &Row)> {
        self.methods
            .iter()
            .zip(&self.rows)
            .filter(|(method, row)| method.role == Role::Control && row.beats_chance())
    }

    /// The classes that have too few patients to tell, and how many each has.
    pub fn too_few(&self) -> Vec<(usize, usize)> {
        let patients = |class: usize| {
            let rows = self.design.labels().iter().zip(self.design.patients());
            count_distinct(rows.filter(|&(&label, _)| label == class).map(|(_, patient)| patient))
        };
        let classes = (0..self.outcome.classes.len()).map(|class| (class, patients(class)));
        classes.filter(|&(_, patients)| patients < FEWEST_TO_TELL).collect()
    }

    /// The number of events, if the outcome is survival and they are too few to tell.
    pub fn too_few_events(&self) -> Option<usize> {
        let events = self.samples.iter().filter(|sample| sample.event == Some(true)).count();
        (1..2 * FEWEST_TO_TELL).contains(&events).then_some(events)
    }

    /// Whether [`Study::score_cells`](crate::cohort::Study::score_cells) has anything to give.
    pub fn has_cell_scores(&self) -> bool {
        self.architecture.is_some()
            || self.search.as_ref().is_some_and(|search| search.tubes.iter().all(Option::is_some))
    }
}

fn is_clear(gain: &Gain) -> bool {
    gain.estimate.value > 0.0 && gain.p_value.is_some_and(|p| p < LEVEL)
}

impl SampleScore {
    fn new(row: usize, cohort: &Cohort, sizes: &[usize], labelling: &Labelling, model: &Performance) -> Self {
        let (design, unit) = (&labelling.design, &labelling.units[row]);
        let samples: Vec<String> = unit.iter().map(|&sample| cohort.samples()[sample].name.clone()).collect();
        let name = match &labelling.group {
            Some(group) if unit.len() > 1 => cohort.samples()[unit[0]].annotation(group).to_owned(),
            _ => samples[0].clone(),
        };
        let (value, event) = match design.target() {
            Target::Numbers(values) => (Some(values[row]), None),
            Target::Survival { times, events } => (Some(times[row]), Some(events[row])),
            _ => (None, None),
        };
        Self {
            name,
            samples,
            patient: design.patient_names()[design.patients()[row]].clone(),
            points: unit.iter().map(|&sample| sizes[sample]).sum(),
            class: design.labels().get(row).copied(),
            value,
            event,
            scores: match &model.classes {
                Some(classes) => classes.mean_scores.row(row).to_vec(),
                None => vec![model.predictions.values[row]],
            },
        }
    }
}
