//! Whether samples are points, recordings or images.

use mscat_formats::Format;
use serde::Serialize;

use super::{Cohort, Sample};
use crate::cohort::progress::in_parallel;
use crate::cohort::{Error, Result};

/// What a cohort's samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Cells, shapes, or signals on a shared cloud.
    Points,
    /// WAV files.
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

    fn of(sample: &Sample) -> Result<Self> {
        // A pipe can be opened only once.
        Ok(match sample.source.path().filter(|path| path.is_file()).map(Format::of).transpose()? {
            Some(Format::Wav) => Self::Recordings,
            Some(Format::Image) => Self::Images,
            _ => Self::Points,
        })
    }
}

impl Cohort {
    /// The kind that every sample must be of.
    pub fn kind(&self) -> Result<Kind> {
        let kinds = in_parallel(&self.samples, Kind::of)?;
        let Some(odd) = kinds.iter().position(|&kind| kind != kinds[0]) else { return Ok(kinds[0]) };
        let first = self.samples[0].name.clone();
        Err(self.samples[odd].blame(Error::MixedKinds { found: kinds[odd], first, expected: kinds[0] }))
    }
}
