//! Features of samples that are recordings or images.

use std::path::Path;

use mscat_progress::in_waves;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::inputs::summary;
use super::kind::Kind;
use super::pass::{Cells, Features, Pass};
use crate::cohort::config::MediaSettings;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Sample;
use crate::media::{self, Domain, Media, MediaTransform};

/// The settled settings for recordings or images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MediaFeaturiser(pub media::Featuriser);

impl MediaFeaturiser {
    /// Settles the usual transform for this kind of sample, as changed by the settings.
    pub(in crate::cohort) fn settle(
        samples: &[Sample],
        kind: Kind,
        settings: &MediaSettings,
    ) -> Result<Self> {
        let mut transform =
            if kind == Kind::Images { MediaTransform::image() } else { MediaTransform::series() };
        let (invariance, quality) = match &mut transform.domain {
            Domain::Series(own) => (&mut own.invariance, &mut own.quality),
            Domain::Image(own) => (&mut own.invariance, &mut own.quality),
        };
        *invariance = settings.invariance;
        if let Some(given) = &settings.quality {
            *quality = given.iter().chain(quality.iter().skip(given.len())).copied().collect();
        }
        transform.features.segments = settings.segments.or(transform.features.segments);
        let files = samples.iter().map(file).collect::<Result<Vec<_>>>()?;
        Ok(Self(media::Featuriser::settle(transform, &files)?))
    }

    pub(super) fn kind(&self) -> Kind {
        match self.0.transform().domain {
            Domain::Series(_) => Kind::Recordings,
            Domain::Image(_) => Kind::Images,
        }
    }

    /// A sample's instants or pixels, and its fingerprint.
    pub(in crate::cohort) fn outline(&self, sample: &Sample) -> Result<(usize, u64)> {
        let values = by_channel(&self.0.transform().read(file(sample)?)?);
        Ok((values.nrows(), fingerprint(&values)))
    }

    pub(super) fn measure<T: Send>(
        &self,
        samples: &[Sample],
        pass: &Pass<'_>,
        then: &(impl Fn(usize, Features, &Cells) -> Result<T> + Sync),
    ) -> Result<Vec<Vec<T>>> {
        let counter = pass.counter(samples.len())?;
        let prepared = self.0.prepare::<f32>()?;
        in_waves(samples.iter().map(|sample| sample.source.bytes()), |index| {
            let media = self.0.transform().read(file(&samples[index])?)?;
            let cells = Cells { values: by_channel(&media), ..Cells::default() };
            let moments: Vec<f64> = prepared.features(media)?.into_iter().map(Into::into).collect();
            let features = Features {
                inputs: moments.clone(),
                moments,
                summary: summary(cells.values.view()),
                points: cells.values.nrows(),
                fingerprint: fingerprint(&cells.values),
                ..Features::default()
            };
            counter.points_done(features.points)?;
            counter.sample_done()?;
            Ok(vec![then(0, features, &cells)?])
        })
    }
}

/// Here, unlike for cells, the order of the rows is the content.
fn fingerprint(values: &Array2<f64>) -> u64 {
    xxh3_64(bytemuck::cast_slice(&values.iter().copied().collect::<Vec<f64>>()))
}

fn file(sample: &Sample) -> Result<&Path> {
    let in_memory = || sample.blame(Error::Nothing("recordings or images but those in files"));
    sample.source.path().ok_or_else(in_memory)
}

/// One row per instant or pixel, and one column per channel.
fn by_channel(media: &Media) -> Array2<f64> {
    let shape = (media.channels(), media.size().iter().product::<usize>());
    media.to_array().into_shape_with_order(shape).expect("there is one item").reversed_axes()
}
