//! Samples that share a panel, with the settings that were settled on them.

use std::collections::BTreeSet;

use mscat_cells::{Inspection, SampleStats};
use mscat_progress::{Meter, Stage, Watcher};

use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::{Featuriser, Kind, MediaFeaturiser};
use crate::cohort::input::{Cohort, Sample};

/// The most features of all samples together.
const MOST_VALUES: usize = 1 << 29;

/// Samples that share a panel. A cohort has several where each patient's cells were stained in several tubes.
pub struct Tube {
    pub featuriser: Featuriser,
    /// The canonical names that tell its files from those of other tubes; empty if there are no others.
    pub markers: BTreeSet<String>,
    /// The samples that can be used, and the first one's place in the cohort.
    pub samples: Vec<Sample>,
    pub first: usize,
    /// One for each of `samples`.
    pub outlines: Vec<Outline>,
    /// For points, all that was seen of the files, and their names. Those that cannot be used are among them.
    pub inspection: Option<(Vec<String>, Inspection)>,
}

/// What is known of a sample of any kind.
#[derive(Clone, Copy)]
pub struct Outline {
    pub points: usize,
    pub fingerprint: u64,
    /// Its place in the inspection.
    pub place: usize,
}

impl Tube {
    pub(super) fn of_media(
        cohort: &Cohort,
        kind: Kind,
        config: &Config,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let transform = MediaFeaturiser::transform(cohort.samples(), kind, config)?;
        let windows =
            config.media.window.map(|seconds| cohort.in_windows(seconds, &transform)).transpose()?;
        let samples = windows.as_ref().unwrap_or(cohort).samples().to_vec();
        let meter = Meter::start(watcher, Stage::Reading, samples.len())?;
        let (media, seen) = MediaFeaturiser::settle(&samples, transform, &meter)?;
        let outline = |(place, (points, fingerprint))| Outline { points, fingerprint, place };
        let outlines = seen.into_iter().enumerate().map(outline).collect();
        let featuriser = Featuriser::Media(media);
        Ok(Self { featuriser, markers: BTreeSet::new(), samples, first: 0, outlines, inspection: None })
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.outlines.iter().map(|outline| outline.points).collect()
    }

    /// Refuses a table of features, this many times over, that would not fit in memory.
    pub fn check_size(&self, copies: usize) -> Result<()> {
        let samples = self.samples.len();
        let features =
            self.featuriser.points().map_or(0, |points| points.feature_count()).saturating_mul(copies);
        if samples.saturating_mul(features) > MOST_VALUES {
            Err(Error::TooManyValues { samples, features })
        } else {
            Ok(())
        }
    }

    /// What was seen of each sample, if they are points.
    pub fn stats(&self) -> Vec<&SampleStats> {
        let Some((_, inspection)) = &self.inspection else { return Vec::new() };
        self.outlines.iter().map(|outline| &inspection.samples[outline.place]).collect()
    }

    /// Of each unit of the cohort's samples, those that are in this tube, by their places here.
    pub fn own(&self, units: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let place =
            |&sample: &usize| sample.checked_sub(self.first).filter(|&place| place < self.samples.len());
        units.iter().map(|unit| unit.iter().filter_map(place).collect()).collect()
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(&Sample, &Outline) -> bool) {
        let pairs = std::mem::take(&mut self.samples).into_iter().zip(std::mem::take(&mut self.outlines));
        (self.samples, self.outlines) = pairs.filter(|(sample, outline)| keeps(sample, outline)).unzip();
    }
}
