//! The options of scattering on time series and images.

use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use super::values::one_of;
use super::{Error, Result};
use crate::euclidean::{Border, FeatureSettings, Filters, ImageSettings, Pooling, SeriesSettings, limits};
use crate::media::{Domain, MediaTransform};

/// Whose filters a network has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum FilterFamily {
    /// Morlet wavelets up to the invariance scale
    #[default]
    Morlet,
    /// The numbers and layout of Kymatio 0.3.0
    Kymatio,
    /// The same with the scaling of Kymatio's source for 0.4, in which series do not shrink with the rate
    #[cfg_attr(feature = "clap", value(name = "kymatio-0.4"))]
    #[serde(rename = "kymatio-0.4")]
    Kymatio04,
}

/// The network and the feature steps that time series and images share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Network"))]
#[serde(default, deny_unknown_fields)]
pub struct MediaOptions {
    /// The averaging scale, in seconds or pixels. Set it for a large input: the cost grows with it [default: half the
    /// length, or half the smaller side; 64 for an image of over 2 megapixels]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SCALE", allow_negative_numbers = true))]
    pub invariance: Option<f64>,
    /// Wavelets per octave in each bank, up to 64; later banks have 1 [default: 8,1 for series, but 1,1 for images
    /// and Kymatio's filters]
    #[cfg_attr(feature = "clap", arg(long, value_name = "Q1,Q2", value_delimiter = ','))]
    pub quality: Option<Vec<usize>>,
    /// The number of filter banks, up to 8 [default: 2, or as many as there are quality factors]
    #[cfg_attr(feature = "clap", arg(long))]
    pub order: Option<usize>,
    /// Whose filters to use [default: morlet]
    #[cfg_attr(feature = "clap", arg(long))]
    pub filters: Option<FilterFamily>,
    /// Kymatio's J, for its filters: up to 24, and 2^J must fit in the input
    #[cfg_attr(feature = "clap", arg(long, value_name = "J"))]
    pub scales: Option<usize>,
    /// How the input continues beyond its ends [default: reflect]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Border>(["reflect", "periodic", "zero"])))]
    pub border: Option<Border>,
    /// Each step doubles the rate of the results, up to the input's [default: 0]
    #[cfg_attr(feature = "clap", arg(long, value_name = "STEPS"))]
    pub oversampling: Option<u32>,
    /// Keep the paths that carry almost no energy
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_prune: bool,
    /// Divide each path by its parent
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Features"))]
    pub normalise: bool,
    /// Take the natural logarithm
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Features"))]
    pub log: bool,
    /// Pool over this many stretches of time, or a grid with this many cells per side [default: keep every frame]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", help_heading = "Features"))]
    pub segments: Option<usize>,
    /// How the frames of a segment are pooled [default: mean]
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Pooling>(["mean", "median", "max"]), help_heading = "Features"))]
    pub pooling: Option<Pooling>,
    /// Added before a division or logarithm, so that silence stays finite [default: 1e-6, or less for small values]
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true, help_heading = "Features"))]
    pub floor: Option<f64>,
}

impl MediaOptions {
    /// The transform of time series with this many samples per second.
    pub fn series(&self, sample_rate: Option<f64>) -> Result<MediaTransform> {
        let defaults = self.kymatio_scales()?.map_or_else(SeriesSettings::default, SeriesSettings::kymatio);
        let settings = SeriesSettings {
            sample_rate: sample_rate.unwrap_or(defaults.sample_rate),
            invariance: self.invariance,
            quality: self.quality_per_bank(defaults.quality)?,
            filters: match defaults.filters {
                Filters::Kymatio { scales } if self.filters == Some(FilterFamily::Kymatio04) => {
                    Filters::Kymatio04 { scales }
                }
                filters => filters,
            },
            border: self.border.unwrap_or(defaults.border),
            oversampling: self.oversampling.unwrap_or(defaults.oversampling),
            prune: !self.no_prune,
        };
        Ok(MediaTransform::new(Domain::Series(settings), self.features(false)?))
    }

    /// The transform of images, with these numbers of rotations for all banks or for each.
    pub fn image(&self, rotations: Option<Vec<usize>>, pool_rotations: bool) -> Result<MediaTransform> {
        let defaults = self.kymatio_scales()?.map_or_else(ImageSettings::default, ImageSettings::kymatio);
        let settings = ImageSettings {
            invariance: self.invariance,
            quality: self.quality_per_bank(defaults.quality)?,
            rotations: rotations.unwrap_or(defaults.rotations),
            filters: defaults.filters,
            border: self.border.unwrap_or(defaults.border),
            oversampling: self.oversampling.unwrap_or(defaults.oversampling),
            prune: !self.no_prune,
        };
        Ok(MediaTransform::new(Domain::Image(settings), self.features(pool_rotations)?))
    }

    fn features(&self, pool_rotations: bool) -> Result<FeatureSettings> {
        if self.pooling.is_some() && self.segments.is_none() {
            return Err(Error::value("pooling", "there is nothing to pool without `segments`"));
        }
        let defaults = FeatureSettings::default();
        Ok(FeatureSettings {
            normalise: self.normalise,
            log: self.log,
            segments: self.segments,
            pooling: self.pooling.unwrap_or_default(),
            floor: self.floor.unwrap_or(defaults.floor),
            pool_rotations,
            ..defaults
        })
    }

    /// Kymatio's J, if its filters are chosen.
    fn kymatio_scales(&self) -> Result<Option<usize>> {
        match (self.filters.unwrap_or_default(), self.scales) {
            (FilterFamily::Morlet, None) | (FilterFamily::Kymatio | FilterFamily::Kymatio04, Some(_)) => {
                Ok(self.scales)
            }
            (FilterFamily::Kymatio | FilterFamily::Kymatio04, None) => {
                Err(Error::value("filters", "Kymatio's need their J as `scales`"))
            }
            (FilterFamily::Morlet, Some(_)) => Err(Error::value(
                "scales",
                "this is Kymatio's J; add `filters=kymatio`, or set `invariance` instead",
            )),
        }
    }

    fn quality_per_bank(&self, defaults: Vec<usize>) -> Result<Vec<usize>> {
        let mut quality = self.quality.clone().unwrap_or(vec![defaults[0]]);
        let banks = self.order.unwrap_or(quality.len().max(defaults.len()));
        if !(1..=limits::BANKS).contains(&banks) {
            let cause = format!("there are {banks} filter banks, but must be from 1 to {}", limits::BANKS);
            return Err(Error::value(if self.order.is_some() { "order" } else { "quality" }, cause));
        }
        if quality.len() > banks {
            return Err(Error::value(
                "quality",
                format!("it names {} banks, but `order` is {banks}", quality.len()),
            ));
        }
        quality.resize(banks, 1);
        Ok(quality)
    }
}
