//! Recordings and images, from files to comparable rows of features.
//!
//! A [`MediaTransform`] is what a user chooses. A [`Featuriser`] is that choice settled on a collection of files:
//! it knows their rate, size and channels, and can be saved with a model.
//!
//! ```
//! use mscat::media::{Featuriser, MediaTransform};
//!
//! # let folder = tempfile::tempdir()?;
//! let files = [folder.path().join("short.csv"), folder.path().join("long.csv")];
//! for (file, length) in files.iter().zip([300, 500]) {
//!     std::fs::write(file, (0..length).map(|i| format!("{}\n", f64::from(i).sin())).collect::<String>())?;
//! }
//! let featuriser = Featuriser::settle(MediaTransform::series(), &files)?;
//! let rows = featuriser.rows(&files)?;
//! assert_eq!(rows.dim(), (2, featuriser.names()?.len()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axes;
mod collection;
mod error;
mod featuriser;
mod order;
mod read;
mod shapes;
mod table;

use std::path::Path;

use mscat_euclidean::{FeatureSettings, Filters, ImageSettings, Network, Real, SeriesSettings};
use mscat_formats::{Dialect, Format};
use serde::{Deserialize, Serialize};

pub use axes::{ArrayAxis, spell_axes};
pub(crate) use collection::Member;
pub use error::{MediaError, Mismatch};
pub use featuriser::{Featuriser, PreparedFeaturiser};
pub(crate) use order::{Order, order_of};
pub use read::Media;
pub(crate) use table::{channels, in_time, is_timed, steps_evenly, tells_time};

/// Time series or images, with the network for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    /// Time series. A sample rate left at 1 gives way to that of a WAV file.
    Series(SeriesSettings),
    /// Images.
    Image(ImageSettings),
}

impl Domain {
    /// The axes that one channel has.
    fn own_axes(&self) -> &'static [ArrayAxis] {
        if matches!(self, Self::Series(_)) {
            &[ArrayAxis::Time]
        } else {
            &[ArrayAxis::Row, ArrayAxis::Column]
        }
    }

    /// Samples per second, or 1 for images.
    pub fn sample_rate(&self) -> f64 {
        if let Self::Series(settings) = self { settings.sample_rate } else { 1.0 }
    }

    /// Whether the invariance scale is left to default to half of each input.
    fn scale_follows_size(&self) -> bool {
        let (invariance, filters) = match self {
            Self::Series(settings) => (settings.invariance, settings.filters),
            Self::Image(settings) => (settings.invariance, settings.filters),
        };
        invariance.is_none() && filters == Filters::Morlet
    }

    /// The network for inputs of `[samples]` or `[rows, columns]`.
    pub fn network<T: Real>(&self, size: &[usize]) -> Result<Network<T>, mscat_euclidean::Error> {
        // A saved size with too few axes has a side of 0, which a network refuses.
        let side = |axis: usize| size.get(axis).copied().unwrap_or(0);
        match self {
            Self::Series(settings) => Network::series(side(0), settings),
            Self::Image(settings) => Network::image([side(0), side(1)], settings),
        }
    }
}

/// How a recording or an image is read, and turned into features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MediaTransform {
    /// The scattering network.
    pub domain: Domain,
    /// The steps from its coefficients to features.
    #[serde(default)]
    pub features: FeatureSettings,
    /// The columns of a table that are channels. By default, all that hold numbers and are no times or counters.
    #[serde(default)]
    pub columns: Option<Vec<String>>,
    /// What each axis of an array is. By default its shape must tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub axes: Option<Vec<ArrayAxis>>,
    /// The layout of text tables, where their content cannot say.
    #[serde(default)]
    pub dialect: Dialect,
    /// Averages the channels: stereo becomes mono, and colour becomes grey.
    #[serde(default)]
    pub mix_channels: bool,
    /// Crops each input, or pads it with zeros, about its centre: to `[samples]` or `[rows, columns]`.
    #[serde(default)]
    pub size: Option<Vec<usize>>,
    /// Takes a photograph's pixels as they are stored, and not turned upright as its EXIF data says.
    #[serde(default)]
    pub ignore_exif: bool,
}

impl MediaTransform {
    /// Takes the input as it is, and gives the features asked for.
    pub fn new(domain: Domain, features: FeatureSettings) -> Self {
        Self {
            domain,
            features,
            columns: None,
            axes: None,
            dialect: Dialect::default(),
            mix_channels: false,
            size: None,
            ignore_exif: false,
        }
    }

    /// A sound start for classifying recordings: each path's mean logarithm in each quarter of the time.
    pub fn series() -> Self {
        Self::new(Domain::Series(SeriesSettings::default()), Self::classifier_features())
    }

    /// A sound start for classifying images: each path's mean logarithm in each cell of a 4 × 4 grid.
    pub fn image() -> Self {
        Self::new(Domain::Image(ImageSettings::default()), Self::classifier_features())
    }

    /// [`Self::series`] for a recording, [`Self::image`] for a PNG or JPEG, and nothing for any other file,
    /// which may hold a point cloud.
    pub fn suited_to(file: &Path) -> Result<Option<Self>, MediaError> {
        Ok(match Format::of(file)? {
            format if format.is_recording() => Some(Self::series()),
            Format::Image => Some(Self::image()),
            _ => None,
        })
    }

    fn classifier_features() -> FeatureSettings {
        FeatureSettings { segments: Some(4), ..FeatureSettings::pooled() }
    }
}
