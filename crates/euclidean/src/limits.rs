//! The largest jobs accepted. Anything beyond is refused before the work starts.

/// Filter banks in a network.
pub const BANKS: usize = 8;
/// Wavelets per octave.
pub const QUALITY: usize = 64;
/// Rotations of a wavelet.
pub const ROTATIONS: usize = 32;
/// Wavelets in one bank, rotations included.
pub const WAVELETS: usize = 2048;
/// Kymatio's `J`.
pub const SCALES: usize = 24;
/// Paths in a network.
pub const PATHS: usize = 100_000;
/// Samples in a series, or pixels along a side.
pub const LENGTH: usize = u32::MAX as usize;
/// Points in one Fourier transform: a padded input, or one block of it.
pub const WINDOW: usize = 1 << 26;
/// Values in a network's sampled filters, or in the result of one call.
pub const VALUES: usize = 1 << 31;
/// Names of features, for one channel.
pub const NAMES: usize = 1 << 25;
/// Pooling segments along an axis.
pub const SEGMENTS: usize = 4096;
/// The magnitude of an input value.
pub const MAGNITUDE: f64 = 1e30;
