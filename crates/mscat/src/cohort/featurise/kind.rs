//! Whether samples are points, recordings or images.

use mscat_formats::Format;
use mscat_progress::in_parallel;
use serde::Serialize;

use crate::Transform;
use crate::cohort::config::{Config, MediaSettings};
use crate::cohort::error::{Error, Result};
use crate::cohort::input::{Cohort, Sample};
use crate::cohort::preset::Preset;

/// What a cohort's samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Cells, shapes, or signals on a shared cloud.
    Points,
    /// WAV or FLAC files.
    Recordings,
    /// PNG or JPEG files.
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

    fn of(sample: &Sample) -> Self {
        // A pipe can be opened only once, and what is wrong with a file shows when it is read.
        match sample.source.path().filter(|path| path.is_file()).and_then(|path| Format::of(path).ok()) {
            Some(format) if format.is_recording() => Self::Recordings,
            Some(Format::Image) => Self::Images,
            _ => Self::Points,
        }
    }

    /// Refuses a setting that this kind of sample would ignore.
    pub(in crate::cohort) fn check_suits(self, config: &Config) -> Result<()> {
        let MediaSettings { invariance, quality, segments } = &config.media;
        let for_media = [
            ("invariance", invariance.is_some()),
            ("quality", quality.is_some()),
            ("segments", segments.is_some()),
        ];
        let (given, usual) = (&config.preparation, Transform::default());
        let for_points = [
            ("preset", config.preset != Preset::Default),
            ("layer", given.matrix != Default::default()),
            ("markers", given.markers.is_some()),
            ("compensate", given.compensation != Default::default()),
            ("gate", !given.gates.is_empty()),
            ("transform", given.scale.is_some()),
            ("components", given.components.is_some()),
            ("cell_type", given.cell_type.is_some()),
            ("images", given.images.is_some()),
            ("cells", config.sampling.is_some()),
            ("blocks", config.blocks.is_some()),
            ("cloud", config.cloud.is_some()),
            ("graph", config.graph.is_some()),
            ("method", config.transform.method != usual.method),
            ("signals", config.transform.signals != usual.signals),
            ("scales", config.transform.scattering != usual.scattering),
        ];
        let foreign = if self == Self::Points { &for_media[..] } else { &for_points[..] };
        match foreign.iter().find(|(_, is_given)| *is_given) {
            Some(&(option, _)) => Err(Error::Inapplicable { option, kind: self.name() }),
            None => Ok(()),
        }
    }
}

impl Cohort {
    /// The kind that every sample must be of.
    pub fn kind(&self) -> Result<Kind> {
        let samples = self.samples();
        let kinds = in_parallel(samples, |sample| Ok::<_, Error>(Kind::of(sample)))?;
        let Some(odd) = kinds.iter().position(|&kind| kind != kinds[0]) else { return Ok(kinds[0]) };
        // A file that is no recording or image because it cannot be opened has a fault of its own.
        for row in [0, odd] {
            samples[row].source.path().filter(|path| path.is_file()).map(Format::of).transpose()?;
        }
        let (found, expected) = (kinds[odd].name(), kinds[0].name());
        Err(samples[odd].blame(Error::MixedKinds { found, first: samples[0].name.clone(), expected }))
    }
}
