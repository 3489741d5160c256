//! The shape of a series, which scattering's modulus discards, on levels that were settled on a collection.

use mscat_euclidean::{Shape, ShapeBank, typical_peak};
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::collection::{Member, Outline};
use super::{Media, MediaError, MediaTransform};
use crate::quantile::median;

/// The slowest wavelet has a period of the usual length, but at most this.
const LONGEST_SPAN: usize = 1024;
/// The levels are quantiles of this many members.
const EXAMPLES: usize = 64;
/// Only so many samples of an example are kept.
const LONGEST_EXAMPLE: usize = 1 << 14;
/// The levels for each trace, over all channels; but each channel has from 2 to 8.
const LEVELS: usize = 48;
/// A value is held within this many deviations, so that single precision cannot overflow.
const FARTHEST: f64 = 1e9;

/// What a [`ShapeBank`] needs to describe every series of a collection alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shapes {
    span: u16,
    channels: Vec<Channel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Channel {
    centre: f64,
    unit: f64,
    levels: Vec<Vec<f32>>,
}

impl Shapes {
    /// No label is looked at. The members are checked, and have equally many channels.
    pub fn settle(
        transform: &MediaTransform,
        members: &[Member],
        outlines: &[Outline],
    ) -> Result<Self, MediaError> {
        let span =
            median(outlines.iter().map(|outline| outline.size[0] as f64)).min(LONGEST_SPAN as f64) as u16;
        let channel = |channel: usize| {
            let levels = || outlines.iter().map(|outline| outline.channels[channel]);
            let least = 1e-6 * typical_peak(levels().map(|level| level.peak));
            let unit = median(levels().map(|level| level.deviation)).max(least);
            Channel { centre: median(levels().map(|level| level.mean)), unit, levels: Vec::new() }
        };
        let mut channels: Vec<Channel> = (0..outlines[0].channels.len()).map(channel).collect();

        // Steps of the golden ratio spread the examples over any order, or period, that the classes come in.
        let place = |step: usize| ((step as f64 * 0.618_033_988_75).fract() * members.len() as f64) as usize;
        let chosen = match members.len() {
            ..=EXAMPLES => members.to_vec(),
            _ => (0..EXAMPLES).map(|step| members[place(step)].clone()).collect(),
        };
        let examples = transform.map(&chosen, |_, media| {
            let values = media.by_channel();
            let spare = values.ncols().saturating_sub(LONGEST_EXAMPLE) / 2;
            let middle = values.slice(ndarray::s![.., spare..values.ncols() - spare]);
            let each = channels.iter().zip(middle.outer_iter());
            Ok::<_, MediaError>(
                each.map(|(channel, values)| channel.standardised(values)).collect::<Vec<_>>(),
            )
        })?;
        let (bank, count) = (ShapeBank::new(span), (LEVELS / channels.len()).clamp(2, 8));
        for (place, channel) in channels.iter_mut().enumerate() {
            channel.levels =
                bank.levels(&Vec::from_iter(examples.iter().map(|example| &example[place])), count);
        }
        Ok(Self { span, channels })
    }

    pub fn bank(&self) -> ShapeBank {
        ShapeBank::new(self.span)
    }

    /// The shapes of the channels, one after another.
    pub fn describe(&self, bank: &ShapeBank, media: &Media) -> Shape {
        let mut all = Shape::default();
        for (channel, values) in self.channels.iter().zip(media.by_channel().outer_iter()) {
            let own = bank.describe(&channel.standardised(values), &channel.levels);
            all.exceedances.extend(own.exceedances);
            all.phase_harmonics.extend(own.phase_harmonics);
        }
        all
    }
}

impl Channel {
    fn standardised(&self, values: ArrayView1<f64>) -> Vec<f32> {
        values
            .iter()
            .map(|value| ((value - self.centre) / self.unit).clamp(-FARTHEST, FARTHEST) as f32)
            .collect()
    }
}
