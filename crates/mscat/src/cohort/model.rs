//! A whole fitted pipeline: saved, opened, and applied to new samples.

use std::io::Write;
use std::path::Path;

use mscat_classify::{Calibration, Classifier};
use mscat_formats::{Output, read_bytes};
use ndarray::{Axis, aview1};
use serde::{Deserialize, Serialize};

use super::checksum::checksum;
use super::progress::{UNWATCHED, Watcher, in_parallel};
use super::study::Plan;
use super::{
    Cohort, Config, Contender, Domain, Error, Features, Featuriser, Preset, Result, Sample, Scale, Study,
    listed, stacked,
};
use crate::Provenance;

const FORMAT: &str = "mscat-model";
const VERSION: u32 = 1;
/// A summary is far outside the training range once it is this many of the range's widths beyond an end.
const FAR: f64 = 2.0;
/// The moments are, once this share of them is one width beyond.
const MANY: f64 = 0.2;

/// Everything that takes a sample's file to the probability of each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    #[serde(flatten)]
    header: Header,
    data: Provenance,
    config: Config,
    featuriser: Featuriser,
    classifier: Classifier,
    calibration: Calibration,
    summary_range: Range,
    input_range: Range,
    /// Whether it takes logarithms of what were all whole numbers in training.
    #[serde(default)]
    takes_counts: bool,
}

/// A model as it is saved.
#[derive(Serialize)]
struct Sealed<'a> {
    #[serde(flatten)]
    model: &'a Model,
    checksum: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// The least and greatest value of each column in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Range(Vec<[f64; 2]>);

/// What a model makes of one sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The likeliest class, unless there is a caution.
    pub class: Option<String>,
    /// The probability of each of [`Model::classes`], if the classes are as common as they were in training.
    pub probabilities: Vec<f64>,
    /// The number of cells or points that the sample has.
    pub points: usize,
    /// Why the probabilities should not be trusted.
    pub cautions: Vec<String>,
}

impl Study<'_> {
    /// Fits the preset's model to every sample. Its probabilities are calibrated on held-out scores.
    pub fn fit(&self) -> Result<Model> {
        let ((labelling, folds), config) = (self.folds()?, self.config().clone());
        let (design, method) = (&labelling.design, Contender::from(config.preset));
        let features = self.features()?;
        let table = std::sync::Arc::new(stacked(features.iter().map(|row| read_by(config.preset, row))));
        let tables = if self.is_learnt() { [].into() } else { [(method, vec![table.clone()])].into() };
        let trials =
            self.trials(&Plan { methods: &[method], permuted: &[], design, folds: &folds }, &tables)?;
        let scores: Vec<_> = trials.into_values().flat_map(|trial| trial.scores).map(tamed).collect();
        let scale = self.featuriser().points().map(|points| &points.panel.scale);
        let takes_logs = matches!(scale, Some(Scale::Log1p | Scale::LogL1 | Scale::LogDepth));
        Ok(Model {
            header: Header { format: FORMAT.into(), version: VERSION },
            data: self.cohort().provenance(),
            config,
            featuriser: self.featuriser().clone(),
            classifier: self.learner(method).fit(table.view(), design)?,
            calibration: Calibration::fit(design, &folds, &scores)?,
            summary_range: Range::of(features.iter().map(|row| &row.summary[..])),
            input_range: Range::of(features.iter().map(|row| &row.inputs[..])),
            takes_counts: takes_logs && !features.iter().any(|row| row.has_fractions),
        })
    }
}

/// Held-out scores are of about unit size. One wild sample, left as it is, would flatten every probability.
fn tamed(scores: ndarray::Array2<f64>) -> ndarray::Array2<f64> {
    scores.clamp(-3.0, 3.0)
}

fn read_by(preset: Preset, features: &Features) -> &[f64] {
    if preset == Preset::Paper { &features.moments } else { &features.inputs }
}

impl Model {
    /// Opens a model that this or an earlier release saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let refuse = |cause: String| Error::ModelFile { path: path.to_owned(), cause };
        let mut document: serde_json::Value = serde_json::from_slice(&read_bytes(path)?).unwrap_or_default();
        match Header::deserialize(&document) {
            Ok(Header { format, version }) if format == FORMAT && version > VERSION => {
                return Err(refuse(format!(
                    "the model has format version {version}, but this mscat reads {VERSION}"
                )));
            }
            Ok(Header { format, .. }) if format == FORMAT => {}
            _ => return Err(refuse("this is damaged, or not a whole model from `mscat fit`".into())),
        }
        let claimed = document.as_object_mut().and_then(|fields| fields.remove("checksum"));
        if claimed.is_none_or(|claimed| claimed != checksum(&document)) {
            return Err(refuse("the model is damaged or was edited: its checksum does not match".into()));
        }
        Self::deserialize(document).map_err(|cause| refuse(format!("the model is damaged: {cause}")))
    }

    /// Writes the model as JSON, with a checksum.
    pub fn write(&self, writer: impl Write) -> std::io::Result<()> {
        // The sum is of the numbers as they will be read, which for single precision is not as they are held.
        let checksum = checksum(&serde_json::from_slice(&serde_json::to_vec(self)?)?);
        Ok(serde_json::to_writer(writer, &Sealed { model: self, checksum })?)
    }

    /// Saves the model. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let save = |mut output: Output| self.write(&mut output).and_then(|()| output.commit());

        Output::create(path)
            .and_then(save)
            .map_err(|cause| Error::Io { what: "the model is not saved".into(), cause })
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        self.classifier.classes()
    }

    /// Whether it was trained on real samples.
    pub fn provenance(&self) -> Provenance {
        self.data
    }

    /// What it was asked to be.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its settled settings.
    pub fn featuriser(&self) -> &Featuriser {
        &self.featuriser
    }

    /// Reads new samples as [`Cohort::read`] would, with the model's markers and, if `filtered`, its filters.
    pub fn read_cohort(&self, path: impl AsRef<Path>, filtered: bool) -> Result<Cohort> {
        let mut config = Config { batches: Vec::new(), ..self.config.clone() };
        config.filters.retain(|_| filtered);
        if let Some(points) = self.featuriser.points() {
            // A marker that happens to be constant here must not be taken for an annotation.
            config.preparation.markers =
                Some(points.panel.markers.iter().map(|marker| marker.name.clone()).collect());
        }
        Cohort::read_new(path.as_ref(), &config)
    }

    /// Scores one sample.
    pub fn predict(&self, sample: &Sample) -> Result<Prediction> {
        Ok(self.predict_all(std::slice::from_ref(sample), UNWATCHED)?.remove(0))
    }

    /// Scores many samples, of which few are in memory at a time.
    pub fn predict_all(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Prediction>> {
        // A sheet's row has said that its file is one sample. A bare file may be a whole cohort.
        let bare: Vec<_> = samples.iter().filter(|sample| sample.annotations.is_empty()).collect();
        in_parallel(&bare, |sample| sample.check_is_one(&self.config))?;
        self.featuriser.features_of(samples, watcher)?.iter().map(|features| self.judge(features)).collect()
    }

    /// Scores features that [`Self::featuriser`] gave.
    pub fn judge(&self, features: &Features) -> Result<Prediction> {
        let row = aview1(read_by(self.config.preset, features)).insert_axis(Axis(0));
        let probabilities =
            self.calibration.probabilities(tamed(self.classifier.scores(row)?).view())?.row(0).to_vec();
        let mut cautions = features.cautions.clone();
        if let Some(&Domain::Blocks(size)) = self.featuriser.points().map(|points| &points.domain)
            && features.points < size
        {
            cautions
                .push(format!("it has {} points, fewer than the model's blocks of {size}", features.points));
        }
        if self.takes_counts && features.has_fractions {
            cautions
                .push("it holds fractions, but the model takes raw counts and transforms them itself".into());
        }
        let names = self.featuriser.summary_names();
        let far: Vec<_> =
            self.summary_range.beyond(&features.summary, FAR).filter_map(|i| names.get(i)).collect();
        let unusual =
            self.input_range.beyond(&features.inputs, 1.0).count() as f64 / features.inputs.len() as f64;
        if !far.is_empty() {
            cautions.push(format!("it is far outside the training range in {}", listed(far)));
        } else if unusual > MANY {
            cautions
                .push(format!("{:.0}% of its features are far outside the training range", 100.0 * unusual));
        }
        let likeliest = self.classes().iter().zip(&probabilities).max_by(|a, b| a.1.total_cmp(b.1));
        let class = likeliest.filter(|_| cautions.is_empty()).map(|(class, _)| class.clone());
        Ok(Prediction { class, probabilities, points: features.points, cautions })
    }
}

impl Range {
    fn of<'a>(rows: impl Iterator<Item = &'a [f64]>) -> Self {
        let widen = |&[low, high]: &[f64; 2], &value: &f64| [low.min(value), high.max(value)];
        Self(stacked(rows).fold_axis(Axis(0), [f64::MAX, f64::MIN], widen).to_vec())
    }

    /// The columns whose values lie more than `widths` of the range beyond its ends.
    fn beyond(&self, values: &[f64], widths: f64) -> impl Iterator<Item = usize> {
        self.0.iter().zip(values).enumerate().filter_map(move |(column, (&[low, high], value))| {
            let margin = widths * (high - low) + 1e-6 * high.abs();
            (!(low - margin..=high + margin).contains(value)).then_some(column)
        })
    }
}
