//! Features of samples that are recordings or images.

use mscat_progress::Meter;
use serde::{Deserialize, Serialize};

use super::inputs::summary;
use super::kind::Kind;
use super::pass::{Cells, Features, Pass};
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Sample;
use crate::media::{self, Domain, Media, MediaTransform, Member};

/// The names under which [`Features::views`] holds a series' shape.
pub const EXCEEDANCE_ROW: &str = "exceedances";
pub const PHASE_ROW: &str = "phase_harmonics";

/// Summaries are rounded to this share of a channel's unit. Series that were standardised differ only below it.
const GRAIN: f64 = 1e-5;

/// The settled settings for recordings or images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MediaFeaturiser(pub media::Featuriser);

impl MediaFeaturiser {
    /// The usual transform for this kind of sample, as changed by the settings.
    pub(in crate::cohort) fn transform(
        samples: &[Sample],
        kind: Kind,
        config: &Config,
    ) -> Result<MediaTransform> {
        let settings = &config.media;
        let mut transform =
            if kind == Kind::Images { MediaTransform::image() } else { MediaTransform::series() };
        let (invariance, quality) = match &mut transform.domain {
            Domain::Series(own) => {
                own.sample_rate = settings.sample_rate.unwrap_or(own.sample_rate);
                (&mut own.invariance, &mut own.quality)
            }
            Domain::Image(own) => (&mut own.invariance, &mut own.quality),
        };
        *invariance = settings.invariance;
        if let Some(given) = &settings.quality {
            *quality = given.iter().chain(quality.iter().skip(given.len())).copied().collect();
        }
        transform.features.segments = settings.segments.or(transform.features.segments);
        transform.columns.clone_from(&settings.columns);
        transform.axes.clone_from(&settings.axes);
        transform.dialect = config.preparation.dialect;
        transform.settle_axes(&members(samples)?);
        Ok(transform)
    }

    /// Settles a transform on the samples. It also gives each one's instants or pixels, and its fingerprint.
    pub(in crate::cohort) fn settle(
        samples: &[Sample],
        transform: MediaTransform,
        meter: &Meter<'_>,
    ) -> Result<(Self, Vec<(usize, u64)>)> {
        let members = members(samples)?;
        let (settled, outlines) =
            media::Featuriser::settle_on(transform, &members, || Ok::<_, Error>(meter.advance(1)?))?;
        let seen = outlines.iter().map(|own| (own.size.iter().product(), own.fingerprint)).collect();
        Ok((Self(settled.with_shapes(&members, &outlines)?), seen))
    }

    pub(super) fn kind(&self) -> Kind {
        match self.0.transform().domain {
            Domain::Series(_) => Kind::Recordings,
            Domain::Image(_) => Kind::Images,
        }
    }

    pub(super) fn measure<T: Send>(
        &self,
        samples: &[Sample],
        pass: &Pass<'_>,
        then: &(impl Fn(usize, Features, &Cells) -> Result<T> + Sync),
    ) -> Result<Vec<Vec<T>>> {
        let counter = pass.counter(samples.len())?;
        let prepared = self.0.prepare::<f32>()?;
        self.0.transform().map(&members(samples)?, |_, media| {
            let mut features = Features {
                summary: self.summary(&media),
                points: media.size().iter().product(),
                fingerprint: media.fingerprint(),
                ..Features::default()
            };
            if let Some(shape) = prepared.shape(&media)? {
                let rows = [(EXCEEDANCE_ROW, shape.exceedances), (PHASE_ROW, shape.phase_harmonics)];
                let widened =
                    |(name, row): (&str, Vec<f32>)| (name.into(), row.into_iter().map(f64::from).collect());
                features.views = rows.map(widened).into();
            }
            features.moments = prepared.row_of(media)?.to_vec();
            features.inputs.clone_from(&features.moments);
            counter.points_done(features.points)?;
            counter.sample_done()?;
            Ok(vec![then(0, features, &Cells::default())?])
        })
    }

    fn summary(&self, media: &Media) -> Vec<f64> {
        let mut summary = summary(media.by_channel().t());
        for (value, unit) in summary.iter_mut().zip(self.0.units().iter().cycle()) {
            *value = (*value / unit / GRAIN).round() * GRAIN * unit;
        }
        summary
    }
}

fn members(samples: &[Sample]) -> Result<Vec<Member>> {
    samples.iter().map(Sample::member).collect()
}
