//! What is measured, and the order of the features.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::scales::Scales;
use crate::signals::Signal;

/// The settings that make the features of different tissues compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spatial {
    scales: Scales,
    signals: Vec<Signal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    window: Option<f64>,
}

/// One column of [`Spatial::features`]. Signals are named by their places in [`Spatial::signals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The correlation of two signals across a ring, less that across the next: their covariance through a wavelet.
    /// For a signal with itself, this is a second moment.
    Covariance {
        /// The signals, of which the first is never the later.
        pair: [usize; 2],
        /// The ring.
        ring: usize,
    },
    /// The mean product of a signal at a cell, in a ring around it, and in the ring after the next. It is positive
    /// where the signal forms nests, and negative where it has holes.
    ThirdMoment {
        /// The signal.
        signal: usize,
        /// The inner ring.
        ring: usize,
    },
}

impl Spatial {
    /// The most signals that are measured.
    pub const MOST_SIGNALS: usize = 128;
    /// The most signals that are measured against each other. The rest are each measured alone.
    pub const MOST_PAIRED: usize = 48;

    /// Measures these signals, of which the most important come first, at these scales.
    pub fn new(scales: Scales, signals: impl IntoIterator<Item = Signal>) -> Result<Self> {
        let signals: Vec<Signal> = signals.into_iter().take(Self::MOST_SIGNALS).collect();
        if signals.is_empty() { Err(Error::NoSignals) } else { Ok(Self { scales, signals, window: None }) }
    }

    /// Takes the features from a disc of this radius in the middle of each image, so that images of unequal size
    /// compare. A small image shows less of a patchy tissue's variety, and its features are more skewed.
    pub fn set_window(&mut self, radius: f64) {
        self.window = Some(radius);
    }

    /// What [`Self::set_window`] set.
    pub fn window(&self) -> Option<f64> {
        self.window
    }

    /// The rings.
    pub fn scales(&self) -> &Scales {
        &self.scales
    }

    /// The signals.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// Each signal with itself, and then each pair of the paired signals.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let others = (0..self.paired()).flat_map(|second| (0..second).map(move |first| [first, second]));
        (0..self.signals.len()).map(|signal| [signal; 2]).chain(others)
    }

    /// What each column of [`Self::features`] is.
    pub fn columns(&self) -> impl Iterator<Item = Feature> + use<> {
        let rings = self.scales.rings();
        let covariances = self
            .pairs()
            .flat_map(move |pair| (0..rings - 1).map(move |ring| Feature::Covariance { pair, ring }));
        let moments =
            move |signal| (0..rings.saturating_sub(2)).map(move |ring| Feature::ThirdMoment { signal, ring });
        covariances.chain((0..self.signals.len()).flat_map(moments))
    }

    /// The correlation of one of the [`Self::pairs`] across each ring, less that across the last, from a row of
    /// features or a mean of rows.
    ///
    /// # Panics
    /// If it is no such pair, or the row is too short.
    pub fn profile(&self, features: &[f64], [first, second]: [usize; 2]) -> Vec<f64> {
        assert!(first == second || (first < second && second < self.paired()), "the signals are not paired");
        let place =
            if first == second { first } else { self.signals.len() + second * (second - 1) / 2 + first };
        let wavelets = self.scales.rings() - 1;
        let own = &features[place * wavelets..][..wavelets];
        (0..=wavelets).map(|ring| own[ring..].iter().sum()).collect()
    }

    pub(crate) fn paired(&self) -> usize {
        self.signals.len().min(Self::MOST_PAIRED)
    }
}
