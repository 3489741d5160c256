//! A sound in memory.

use ndarray::Array2;

use crate::error::Cause;

/// A sound and its sampling rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// One row per instant and one column per channel. Integers are scaled to lie from −1 up to 1.
    pub samples: Array2<f64>,
    /// Rows per second.
    pub rate: u32,
}

impl Recording {
    /// From whole frames of at least one channel.
    pub(super) fn interleaved(samples: Vec<f64>, channels: usize, rate: u32) -> Result<Self, Cause> {
        if samples.is_empty() {
            return Err(Cause::Empty("samples"));
        }
        let shape = (samples.len() / channels, channels);
        Ok(Self { samples: Array2::from_shape_vec(shape, samples).expect("frames are whole"), rate })
    }
}
