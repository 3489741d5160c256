//! Scoring new samples.

use mscat_cells::{find_name, meaning};
use mscat_classify::Predictions;
use mscat_formats::is_missing;
use mscat_progress::{UNWATCHED, Watcher, in_parallel};
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::Model;
use super::cautions::Caution;
use super::record::{Rule, TubeRecord, hexadecimal, views_named};
use crate::cohort::config::OutcomeKind;
use crate::cohort::design::{covariate_table, grouped_by};
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::{Features, Pass};
use crate::cohort::input::Sample;
use crate::cohort::inspect::similarity;
use crate::cohort::views::{Measurements, fill_gaps, joined};

/// Units are scored this many at a time, so that their tables stay in cache.
const BATCH: usize = 16;

/// What a model makes of one sample. Where it pools a patient's samples or joins their tubes, each carries the
/// patient's one prediction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The likeliest class, unless there is a caution.
    pub class: Option<String>,
    /// The probability of each of [`Model::classes`], if they are equally likely beforehand.
    pub probabilities: Vec<f64>,
    /// The number, or the risk, unless there is a caution.
    pub value: Option<f64>,
    /// The number, the risk, or the likeliest class's position, even if there is a caution.
    pub estimate: f64,
    /// The number of cells or points that the sample has.
    pub points: usize,
    /// Why the prediction should not be trusted.
    pub cautions: Vec<Caution>,
    /// Whether the model was trained on this sample, so that its prediction flatters the model.
    pub trained_on: bool,
    /// The share of its cells in each of [`Model::populations`].
    pub frequencies: Vec<f64>,
}

impl Model {
    /// Scores one sample.
    pub fn predict(&self, sample: &Sample) -> Result<Prediction> {
        Ok(self.predict_all(std::slice::from_ref(sample), UNWATCHED)?.remove(0))
    }

    /// Scores many samples, of which few are in memory at a time.
    pub fn predict_all(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Prediction>> {
        // A sheet's row has said that its file is one sample. A bare file may be a whole cohort.
        let bare: Vec<_> = samples.iter().filter(|sample| sample.annotations.is_empty()).collect();
        in_parallel(&bare, |sample| sample.check_is_one(&self.0.config))?;
        covariate_table(&self.0.covariates, samples, &self.units(samples))?;
        self.predict_from(samples, &self.features_of(samples, watcher)?)
    }

    /// All that the model reads of one sample, which can be worked out anywhere and sent to [`Self::predict_from`].
    pub fn features(&self, sample: &Sample) -> Result<Features> {
        Ok(self.features_of(std::slice::from_ref(sample), UNWATCHED)?.remove(0))
    }

    /// The [`Self::features`] of many samples.
    pub fn features_of(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Features>> {
        let places =
            in_parallel(samples, |sample| self.tube_of(sample).map_err(|error| sample.blame(error)))?;
        let mut all = vec![Features::default(); samples.len()];
        for rows in grouped_by(&places) {
            let own: Vec<Sample> = rows.iter().map(|&row| samples[row].clone()).collect();
            let features = self.0.tubes[places[rows[0]]].features(&own, watcher)?;
            rows.iter()
                .zip(features)
                .for_each(|(&row, own)| all[row] = Features { tube: places[row], ..own });
        }
        Ok(all)
    }

    /// Scores samples from their [`Self::features`]. Their files are not read.
    pub fn predict_from(&self, samples: &[Sample], features: &[Features]) -> Result<Vec<Prediction>> {
        Error::check_count("sets of features, one per sample", samples.len(), features.len())?;
        if samples.is_empty() {
            return Ok(Vec::new());
        }
        let units = self.units(samples);
        let (predictions, frequencies) = self.predict_units(samples, features, &units)?;
        let mut each = Vec::new();
        for (row, unit) in units.iter().enumerate() {
            let cautions: Vec<Caution> =
                unit.iter().flat_map(|&sample| self.cautions(&features[sample])).collect();
            let class = predictions.classes.get(row).copied();
            let estimate = class.map_or_else(|| predictions.values[row], |class| class as f64);
            let is_number = matches!(self.0.outcome.kind, OutcomeKind::Number | OutcomeKind::Survival);
            let prediction = |&sample: &usize| Prediction {
                class: class.filter(|_| cautions.is_empty()).map(|class| self.classes()[class].clone()),
                probabilities: if is_number {
                    Vec::new()
                } else {
                    predictions.probabilities.row(row).to_vec()
                },
                value: (is_number && cautions.is_empty()).then_some(estimate),
                estimate,
                points: features[sample].points,
                cautions: cautions.clone(),
                trained_on: self.was_trained_on(&features[sample]),
                frequencies: frequencies[row].clone(),
            };
            each.extend(unit.iter().map(|sample| (*sample, prediction(sample))));
        }
        each.sort_by_key(|&(sample, _)| sample);
        Ok(each.into_iter().map(|(_, prediction)| prediction).collect())
    }

    /// For units of samples, the predictions and each one's frequencies.
    pub(super) fn predict_units(
        &self,
        samples: &[Sample],
        features: &[Features],
        units: &[Vec<usize>],
    ) -> Result<(Predictions, Vec<Vec<f64>>)> {
        let batches = Vec::from_iter(units.chunks(BATCH));
        let batches = in_parallel(&batches, |units| self.predict_batch(samples, features, units))?;
        let join = |mut all: (Predictions, Vec<_>), (predictions, frequencies)| {
            all.0.extend(predictions);
            all.1.extend(frequencies);
            all
        };
        Ok(batches.into_iter().reduce(join).unwrap_or_default())
    }

    fn predict_batch(
        &self,
        samples: &[Sample],
        features: &[Features],
        units: &[Vec<usize>],
    ) -> Result<(Predictions, Vec<Vec<f64>>)> {
        let mut measurements = Vec::new();
        let mut frequencies = vec![Vec::new(); units.len()];
        for (place, tube) in self.0.tubes.iter().enumerate() {
            let own = |unit: &Vec<usize>| {
                let own = unit.iter().map(|&sample| &features[sample]).filter(|own| own.tube == place);
                let own: Vec<_> = own.map(|own| (own, tube.featuriser.used(own.points))).collect();
                let missing =
                    || samples[unit[0]].blame(Error::MissingTube { markers: tube.featuriser.columns() });
                if own.is_empty() { Err(missing()) } else { Ok(own) }
            };
            let (views, own) = (views_named(&tube.views), units.iter().map(own).collect::<Result<Vec<_>>>()?);
            let measured =
                Measurements::of_features(&views, tube.chart.as_ref().map(|chart| &chart.atlas), &own);
            if !views.iter().all(|view| measured.has(view)) {
                return Err(Error::Nothing("features of this model's views; get them from the model itself"));
            }
            for (chart, (_, counts)) in tube.chart.iter().zip(&measured.atlases) {
                frequencies
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(own, counts)| own.extend(chart.membership.frequencies(counts)));
            }
            measurements.push(measured);
        }
        let tables = views_named(&self.0.views).into_iter().map(|view| joined(&measurements, view, 0));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let tables: Vec<_> = tables.iter().map(|table| table.view()).collect();
        let predictions = match &self.0.rule {
            Rule::Blend(predictor) => {
                let covariates = covariate_table(&self.0.covariates, samples, units)?;
                predictor.predict(&tables, (!covariates.is_empty()).then(|| covariates.view()))?
            }
            Rule::Calibrated { classifier, calibration } => {
                // Its calibration was fitted to scores that were held within this range.
                let scores = classifier.scores(tables[0])?.clamp(-3.0, 3.0);
                let probabilities = calibration.probabilities(scores.view())?;
                let last_likeliest =
                    |row: ArrayView1<f64>| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
                let classes = probabilities.outer_iter().filter_map(last_likeliest).collect();
                Predictions { classes, probabilities, values: Vec::new() }
            }
        };
        Ok((predictions, frequencies))
    }

    pub(super) fn cautions(&self, features: &Features) -> Vec<Caution> {
        let tube = self.0.tubes.get(features.tube);
        tube.map(|tube| tube.training.cautions(&tube.featuriser, features)).unwrap_or_default()
    }

    pub(super) fn was_trained_on(&self, features: &Features) -> bool {
        self.0.fingerprints.contains(&hexadecimal(features.fingerprint))
    }

    /// The samples that get one prediction: those of one patient and, if it is given, one outcome.
    fn units(&self, samples: &[Sample]) -> Vec<Vec<usize>> {
        let value = |sample: &Sample, name: &str| {
            let columns: Vec<&str> = sample.annotations.keys().map(String::as_str).collect();
            let value = sample.annotation(find_name(&columns, name, "group").ok()?);
            (!is_missing(value)).then(|| meaning(value))
        };
        grouped_by(samples.iter().enumerate().map(|(row, sample)| {
            let patient = self.0.pooled_by.as_ref().and_then(|column| value(sample, column));
            let outcome: Vec<_> = self.0.outcome.columns.iter().map(|column| value(sample, column)).collect();
            (patient.ok_or(row), outcome)
        }))
    }

    /// The tube whose panel is most like the sample's.
    fn tube_of(&self, sample: &Sample) -> Result<usize> {
        if self.0.tubes.len() == 1 {
            return Ok(0);
        }
        let markers = self.0.config.preparation.marker_names(&sample.source)?;
        let likeness = |place: &usize| similarity(&self.0.tubes[*place].markers, &markers);
        Ok((0..self.0.tubes.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(0))
    }
}

impl TubeRecord {
    fn features(&self, samples: &[Sample], watcher: Watcher<'_>) -> Result<Vec<Features>> {
        let views = views_named(&self.views);
        let measured = self.featuriser.measure(samples, &Pass::new(watcher), |_, mut features, cells| {
            for view in &views {
                let Some(mut row) = view.rows.own().and_then(|row| row(&self.featuriser, &features, cells))
                else {
                    continue;
                };
                self.fillings.get(view.name).into_iter().for_each(|means| fill_gaps(&mut row, means));
                features.views.insert(view.name.into(), row);
            }
            if let Some(chart) = &self.chart {
                features.counts = chart.atlas.count(cells.values.view())?.0;
            }
            Ok(features)
        })?;
        Ok(measured.into_iter().flatten().collect())
    }
}
