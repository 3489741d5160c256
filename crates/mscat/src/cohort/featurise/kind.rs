//! Whether samples are points, recordings or images.

use mscat_formats::Format;
use mscat_progress::in_parallel;
use serde::{Deserialize, Serialize};

use super::rows_order::kind_by_order;

use crate::Transform;
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::{Cohort, Sample};
use crate::cohort::note::Note;
use crate::cohort::preset::Preset;
use crate::media::ArrayAxis;

/// What a cohort's samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Cells, shapes, or signals on a shared cloud.
    #[serde(alias = "cells", alias = "shapes")]
    Points,
    /// Time series: WAV or FLAC files, or tables and arrays whose order matters.
    #[serde(alias = "series")]
    Recordings,
    /// PNG or JPEG files, or arrays of pixels.
    Images,
}

impl Kind {
    /// What the samples are called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Points => "cells or points",
            Self::Recordings => "recordings",
            Self::Images => "images",
        }
    }

    /// The kind that a sample's format declares, if any.
    fn of(sample: &Sample) -> Option<Self> {
        // A pipe can be opened only once, and what is wrong with a file shows when it is read.
        match sample.source.path().filter(|path| path.is_file()).and_then(|path| Format::of(path).ok()) {
            Some(format) if format.is_recording() => Some(Self::Recordings),
            Some(Format::Image) => Some(Self::Images),
            Some(Format::Fcs | Format::H5ad | Format::Tenx | Format::Shape) => Some(Self::Points),
            _ => None,
        }
    }

    /// Refuses a setting that this kind of sample would ignore.
    pub(in crate::cohort) fn check_suits(self, config: &Config) -> Result<()> {
        let media = &config.media;
        let for_series = [
            ("sample_rate", media.sample_rate.is_some()),
            ("window", media.window.is_some()),
            ("columns", media.columns.is_some()),
        ];
        let for_media = [
            ("invariance", media.invariance.is_some()),
            ("quality", media.quality.is_some()),
            ("segments", media.segments.is_some()),
            ("axes", media.axes.is_some()),
        ];
        let foreign = match self {
            Self::Points => first_given(&for_media).or(first_given(&for_series)),
            Self::Recordings => config.option_for_points(),
            Self::Images => config.option_for_points().or(first_given(&for_series)),
        };
        foreign.map_or(Ok(()), |option| Err(Error::Inapplicable { option, kind: self.name() }))
    }
}

fn first_given(options: &[(&'static str, bool)]) -> Option<&'static str> {
    options.iter().find(|(_, is_given)| *is_given).map(|&(option, _)| option)
}

impl Config {
    /// The first option that is set and has a meaning only for points.
    pub(in crate::cohort) fn option_for_points(&self) -> Option<&'static str> {
        let (given, usual) = (&self.preparation, Transform::default());
        let for_points = [
            ("preset", self.preset != Preset::Default),
            ("layer", given.matrix != Default::default()),
            ("markers", given.markers.is_some()),
            ("compensate", given.compensation != Default::default()),
            ("gate", !given.gates.is_empty()),
            ("transform", given.scale.is_some()),
            ("components", given.components.is_some()),
            ("cell_type", given.cell_type.is_some()),
            ("images", given.images.is_some()),
            ("cells", self.sampling.is_some()),
            ("blocks", self.blocks.is_some()),
            ("cloud", self.cloud.is_some()),
            ("graph", self.graph.is_some()),
            ("method", self.transform.method != usual.method),
            ("signals", self.transform.signals != usual.signals),
            ("scales", self.transform.scattering != usual.scattering),
        ];
        first_given(&for_points)
    }
}

impl Cohort {
    /// The kind that every sample must be of: by their formats, the configuration, or else the order of their rows.
    pub fn kind(&self, config: &Config) -> Result<Kind> {
        Ok(self.kind_and_note(config)?.0)
    }

    pub(in crate::cohort) fn kind_and_note(&self, config: &Config) -> Result<(Kind, Option<Note>)> {
        let samples = self.samples();
        let formats = in_parallel(samples, |sample| Ok::<_, Error>(Kind::of(sample)))?;
        let by_axes = config
            .media
            .axes
            .as_ref()
            .map(|axes| if axes.contains(&ArrayAxis::Time) { Kind::Recordings } else { Kind::Images });
        let told = config.kind.or(self.declared_kind()).or(by_axes);
        let Some(first) = formats.iter().position(Option::is_some) else {
            return match told.or(config.option_for_points().map(|_| Kind::Points)) {
                Some(kind) => Ok((kind, None)),
                None => kind_by_order(samples, config.preparation.dialect),
            };
        };
        let kind = formats[first].unwrap_or(Kind::Points);
        if config.kind.is_some_and(|told| told != kind) {
            return Err(samples[first].blame(Error::Inapplicable { option: "kind", kind: kind.name() }));
        }
        // Tables and arrays among recordings or images are of their kind only if the user says so.
        let own = |row: usize| formats[row].or(told).unwrap_or(Kind::Points);
        let Some(odd) = (0..samples.len()).find(|&row| own(row) != own(0)) else { return Ok((kind, None)) };
        // A file that is no recording or image because it cannot be opened has a fault of its own.
        for row in [0, odd] {
            samples[row].source.path().filter(|path| path.is_file()).map(Format::of).transpose()?;
        }
        let (found, expected) = (own(odd).name(), own(0).name());
        Err(samples[odd].blame(Error::MixedKinds { found, first: samples[0].name.clone(), expected }))
    }
}
