//! What a user chooses.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, in_range, positive};
use crate::limits;

/// The family of filters, with the padding and layout that go with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filters {
    /// Morlet wavelets that all fit within the invariance scale, scaled to be non-expansive.
    #[default]
    Morlet,
    /// Those that give the numbers of Kymatio 0.3.0.
    Kymatio {
        /// Kymatio's `J`. The invariance scale defaults to `2^J` samples or pixels.
        scales: usize,
    },
    /// The same with the scaling of Kymatio's source for version 0.4, in which a series' coefficients no longer
    /// shrink with the rate that they are computed at. Images are as in 0.3.0.
    Kymatio04 {
        /// Kymatio's `J`.
        scales: usize,
    },
}

impl Filters {
    /// Kymatio's `J`, if the filters are its.
    pub fn scales(self) -> Option<usize> {
        match self {
            Self::Morlet => None,
            Self::Kymatio { scales } | Self::Kymatio04 { scales } => Some(scales),
        }
    }
}

/// How the input continues beyond its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Border {
    /// Mirrored about its first and last sample.
    #[default]
    Reflect,
    /// Repeated.
    Periodic,
    /// With zeros.
    Zero,
    /// The input has been padded already, as for Kymatio's `pre_pad`. Only its filters for images take this.
    Included,
}

/// A network for time series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesSettings {
    /// Samples per second. With the default of 1, times are in samples and frequencies in cycles per sample.
    pub sample_rate: f64,
    /// The invariance scale in seconds, rounded to whole samples. Half the signal by default.
    pub invariance: Option<f64>,
    /// Wavelets per octave, for each filter bank: 8 and 1 by default. Their number is the highest order.
    pub quality: Vec<usize>,
    /// The family of filters.
    pub filters: Filters,
    /// How the signal continues beyond its ends.
    pub border: Border,
    /// Each step doubles the rate of every result, up to the input's. 0 is critical downsampling.
    pub oversampling: u32,
    /// Leaves out paths whose wavelet is too fast for the envelope it would filter. On by default.
    pub prune: bool,
}

impl Default for SeriesSettings {
    fn default() -> Self {
        Self {
            sample_rate: 1.0,
            invariance: None,
            quality: vec![8, 1],
            filters: Filters::default(),
            border: Border::default(),
            oversampling: 0,
            prune: true,
        }
    }
}

impl SeriesSettings {
    /// Those of Kymatio's `Scattering1D(J = scales)`: its filters, with quality factors 1 and 1.
    pub fn kymatio(scales: usize) -> Self {
        Self { filters: Filters::Kymatio { scales }, quality: vec![1, 1], ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        positive("the sample rate", self.sample_rate)?;
        check_banks(&self.quality, self.filters, self.invariance)
    }
}

/// A network for images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImageSettings {
    /// The invariance scale in pixels. By default half the smaller side, or 64 for over 2^21 pixels.
    pub invariance: Option<f64>,
    /// Wavelets per octave, for each filter bank: 1 and 1 by default. Their number is the highest order.
    pub quality: Vec<usize>,
    /// Rotations of each wavelet over half a turn: one count for all banks, or one for each. 6 by default.
    pub rotations: Vec<usize>,
    /// The family of filters.
    pub filters: Filters,
    /// How the image continues beyond its edges.
    pub border: Border,
    /// Each step doubles the resolution of every result, up to the input's. 0 is critical downsampling.
    pub oversampling: u32,
    /// Leaves out paths whose wavelet is too fine for the envelope it would filter. On by default.
    pub prune: bool,
}

impl Default for ImageSettings {
    fn default() -> Self {
        Self {
            invariance: None,
            quality: vec![1, 1],
            rotations: vec![6],
            filters: Filters::default(),
            border: Border::default(),
            oversampling: 0,
            prune: true,
        }
    }
}

impl ImageSettings {
    /// Those of Kymatio's `Scattering2D(J = scales)`: its filters, with 8 rotations.
    pub fn kymatio(scales: usize) -> Self {
        Self { filters: Filters::Kymatio { scales }, rotations: vec![8], ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_banks(&self.quality, self.filters, self.invariance)?;
        let (rotations, banks) = (self.rotations.len(), self.quality.len());
        if rotations != 1 && rotations != banks {
            return Err(Error::RotationCounts { rotations, banks });
        }
        self.rotations.iter().try_for_each(|&count| in_range("a rotation count", count, limits::ROTATIONS))
    }

    /// Each bank's quality factor and rotation count.
    pub(crate) fn banks(&self) -> impl Iterator<Item = (usize, usize)> {
        self.quality.iter().copied().zip(self.rotations.iter().copied().cycle())
    }
}

fn check_banks(quality: &[usize], filters: Filters, invariance: Option<f64>) -> Result<()> {
    in_range("the number of filter banks", quality.len(), limits::BANKS)?;
    if let Some(scales) = filters.scales() {
        in_range("the number of scales", scales, limits::SCALES)?;
    }
    if let Some(scale) = invariance {
        positive("the invariance scale", scale)?;
    }
    quality.iter().try_for_each(|&factor| in_range("a quality factor", factor, limits::QUALITY))
}

/// How the frames of a segment become one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// Their mean.
    #[default]
    Mean,
    /// Their median, which ignores brief events.
    Median,
    /// The largest, which finds them.
    Max,
}

/// A [`unit`](FeatureSettings::unit) for a collection, from each member's largest magnitude: the median of those
/// that are not zero, or else 1.
pub fn typical_peak(peaks: impl IntoIterator<Item = f64>) -> f64 {
    let mut peaks: Vec<f64> = peaks.into_iter().filter(|peak| peak.is_normal()).collect();
    peaks.sort_unstable_by(f64::total_cmp);
    peaks.get(peaks.len() / 2).copied().unwrap_or(1.0)
}

/// Steps from coefficients to features, taken in the order of the fields. The default takes none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeatureSettings {
    /// Divides each path by its parent, and the first order by the local mean of the input's magnitude.
    pub normalise: bool,
    /// Averages the paths of an image that differ only by a common rotation.
    pub pool_rotations: bool,
    /// Takes the natural logarithm of the magnitude.
    pub log: bool,
    /// Pools over this many equal stretches of time, or a grid of this many cells per side.
    pub segments: Option<usize>,
    /// How a segment is pooled.
    pub pooling: Pooling,
    /// Added before a division or a logarithm, so that silence stays finite: a share of `unit`, 1e-6 by default.
    pub floor: f64,
    /// The size of a typical input, such as its [`typical_peak`]. 1 by default.
    pub unit: f64,
}

impl Default for FeatureSettings {
    fn default() -> Self {
        Self {
            normalise: false,
            pool_rotations: false,
            log: false,
            segments: None,
            pooling: Pooling::Mean,
            floor: 1e-6,
            unit: 1.0,
        }
    }
}

impl FeatureSettings {
    /// One value per path, the mean of its logarithm: a sound start for a classifier.
    pub fn pooled() -> Self {
        Self { log: true, segments: Some(1), ..Self::default() }
    }

    /// Refuses a floor, a unit or a number of segments that is out of range.
    pub fn validate(&self) -> Result<()> {
        positive("the floor", self.floor)?;
        positive("the unit", self.unit)?;
        self.segments.map_or(Ok(()), |count| in_range("the number of segments", count, limits::SEGMENTS))
    }
}
