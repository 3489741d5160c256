//! Features of samples that are recordings or images.

use std::path::Path;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::points::{Tick, spelt};
use super::{Features, summary};
use crate::cohort::progress::in_waves;
use crate::cohort::{Error, Kind, MediaSettings, Result, Sample};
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

    pub(in crate::cohort) fn kind(&self) -> Kind {
        match self.0.transform().domain {
            Domain::Series(_) => Kind::Recordings,
            Domain::Image(_) => Kind::Images,
        }
    }

    /// A sample's values, one row an instant or a pixel and one column a channel.
    pub(in crate::cohort) fn values(&self, sample: &Sample) -> Result<Array2<f64>> {
        Ok(by_channel(&self.0.transform().read(file(sample)?)?))
    }

    /// Each sample's features. `tick` hears of each sample that is done.
    pub(super) fn measure(&self, samples: &[Sample], tick: Tick<'_>) -> Result<Vec<Features>> {
        let prepared = self.0.prepare::<f32>()?;
        in_waves(samples.iter().map(|sample| sample.source.bytes()), |index| {
            let media = self.0.transform().read(file(&samples[index])?)?;
            let (summary, points) = (summary(by_channel(&media).view()), media.size().iter().product());
            let moments: Vec<f64> = prepared.features(media)?.into_iter().map(Into::into).collect();
            tick(1).map(|()| Features {
                inputs: moments.clone(),
                moments,
                summary,
                points,
                has_fractions: false,
                cautions: Vec::new(),
            })
        })
    }

    pub(super) fn settings(&self) -> Vec<(&'static str, String)> {
        let MediaTransform { domain, features, mix_channels, .. } = self.0.transform();
        let channels = if *mix_channels {
            "averaged, since their number varies".into()
        } else {
            self.0.channels().to_string()
        };
        vec![("channels", channels), ("scattering", spelt(domain)), ("features", spelt(features))]
    }
}

fn file(sample: &Sample) -> Result<&Path> {
    let in_memory = || sample.blame(Error::Nothing("recordings or images but those in files"));
    sample.source.path().ok_or_else(in_memory)
}

fn by_channel(media: &Media) -> Array2<f64> {
    let shape = (media.channels(), media.size().iter().product::<usize>());
    media.to_array().into_shape_with_order(shape).expect("there is one item").reversed_axes()
}
