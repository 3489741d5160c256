//! SVG figures of a scattering network for time series or images: its filters, and what it makes of an input.
//!
//! Each function takes the network's sample rate, which is 1 for images.
//!
//! ```
//! use mscat::euclidean::{Network, SeriesSettings};
//!
//! let network = Network::<f32>::series(512, &SeriesSettings::default())?;
//! assert!(mscat_report::filters::filter_bank(&network, 1.0)?.starts_with("<svg"));
//! # Ok::<(), mscat_report::filters::Error>(())
//! ```

mod draw;
mod image;
mod panel;
mod series;

use mscat::euclidean::{Network, Real, Wavelet};
use ndarray::ArrayViewD;
use plotters::drawing::DrawingAreaErrorKind;

use draw::draw;

/// Why a figure could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The network refused the input, or is too large to tabulate.
    #[error(transparent)]
    Network(#[from] mscat::euclidean::Error),
    /// The input has axes of items or channels.
    #[error("a scattergram shows one channel of one item, but the input has shape {0:?}")]
    Batch(Vec<usize>),
    /// The plotting library failed.
    #[error("cannot draw the figure: {0}")]
    Drawing(#[from] DrawingAreaErrorKind<std::io::Error>),
    /// A heat map could not be encoded.
    #[error("cannot draw the figure: {0}")]
    Encoding(#[from] png::EncodingError),
}

/// One panel for each distinct bank: the gains of a series' filters against frequency, or the real parts of an image's wavelets.
pub fn filter_bank<T: Real>(network: &Network<T>, sample_rate: f64) -> Result<String, Error> {
    draw(&if is_planar(network) { image::wavelets(network)? } else { series::gains(network, sample_rate)? })
}

/// For each bank, the share of the energy at each frequency that its filters pass together.
pub fn littlewood_paley<T: Real>(network: &Network<T>, sample_rate: f64) -> Result<String, Error> {
    draw(&if is_planar(network) { image::sums(network)? } else { series::sums(network, sample_rate)? })
}

/// The coefficients of orders 1 and 2 of one series or one grey image, in decibels below each order's largest.
pub fn scattergram<T: Real>(
    network: &Network<T>,
    sample_rate: f64,
    input: ArrayViewD<T>,
) -> Result<String, Error> {
    if input.ndim() != network.frame_positions().len() {
        return Err(Error::Batch(input.shape().to_vec()));
    }
    let coefficients = network.coefficients(&input)?.mapv(Into::into);
    let orders = 1..=network.paths().last().map_or(0, |path| path.order().min(2));
    let panel = |order| match is_planar(network) {
        true => image::coefficients(network, &coefficients, order),
        false => series::coefficients(network, sample_rate, &coefficients, order),
    };
    draw(&orders.map(panel).collect::<Vec<_>>())
}

/// A filter bank, and any others that equal it.
struct Bank {
    index: usize,
    wavelets: Vec<Wavelet>,
    /// Such as `bank 1` or `banks 1 and 2`.
    name: String,
}

fn distinct_banks<T: Real>(network: &Network<T>) -> Vec<Bank> {
    let banks = network.banks();
    let distinct = banks.iter().enumerate().filter(|(index, wavelets)| !banks[..*index].contains(wavelets));
    let bank = |(index, wavelets): (usize, &Vec<Wavelet>)| {
        let alike = (1..).zip(&banks).filter(|(_, other)| *other == wavelets);
        let numbers: Vec<_> = alike.map(|(number, _)| format!("{number}")).collect();
        let name = format!("{} {}", if numbers.len() == 1 { "bank" } else { "banks" }, numbers.join(" and "));
        Bank { index, wavelets: wavelets.clone(), name }
    };
    distinct.map(bank).collect()
}

fn is_planar<T: Real>(network: &Network<T>) -> bool {
    network.frame_positions().len() == 2
}
