//! The panels for time series.

use mscat::euclidean::{Network, Real, Responses};
use ndarray::{Array1, Array2, ArrayD, Axis, Slice};

use super::panel::{Content, Curve, Panel, Scale, rounded};
use super::{Bank, Error, distinct_banks};

const FREQUENCIES: usize = 1440;
const MOST_COLUMNS: usize = 1440;

pub fn gains<T: Real>(network: &Network<T>, sample_rate: f64) -> Result<Vec<Panel>, Error> {
    let title = |bank: &Bank| {
        format!("Filter {}: {} wavelets, and the low-pass in grey", bank.name, bank.wavelets.len())
    };
    by_bank(network, sample_rate, "gain", title, |Responses { lowpass, wavelets, .. }| {
        let count = wavelets.len() as f64;
        let shaded =
            wavelets.into_iter().enumerate().map(|(index, gain)| (gain, Some(1.0 - index as f64 / count)));
        [(lowpass, None)].into_iter().chain(shaded).collect()
    })
}

pub fn sums<T: Real>(network: &Network<T>, sample_rate: f64) -> Result<Vec<Panel>, Error> {
    let title = |bank: &Bank| format!("Littlewood-Paley sum of filter {}", bank.name);
    by_bank(network, sample_rate, "share of energy passed", title, |bank| {
        vec![(bank.littlewood_paley, Some(0.3))]
    })
}

/// Curves against frequency, from well inside the low-pass up to half the rate.
fn by_bank<T: Real>(
    network: &Network<T>,
    sample_rate: f64,
    quantity: &str,
    title: impl Fn(&Bank) -> String,
    curves: impl Fn(Responses) -> Vec<(ArrayD<f64>, Option<f64>)>,
) -> Result<Vec<Panel>, Error> {
    let range = (0.2 / network.invariance()).log10()..(sample_rate / 2.0).log10();
    let logarithms = Array1::linspace(range.start, range.end, FREQUENCIES);
    let frequencies = logarithms.mapv(|logarithm| 10f64.powf(logarithm)).to_vec();
    let panel = |bank: &Bank| {
        let curves = curves(network.responses(bank.index, &frequencies)?);
        let highest =
            curves.iter().flat_map(|curve| &curve.0).fold(1.0, |highest: f64, &value| highest.max(value));
        let curve = |(values, shade): (ArrayD<f64>, _)| {
            let points = logarithms.iter().copied().zip(values);
            Curve { points: points.filter(|point| point.1.abs() > 1e-3).collect(), shade }
        };
        Ok(Panel {
            title: title(bank),
            x: Scale::logarithmic(&format!("frequency ({})", units(sample_rate).1), range.clone()),
            y: Scale::linear(quantity, 0.0..1.05 * highest),
            content: Content::Curves(curves.into_iter().map(curve).collect()),
        })
    };
    distinct_banks(network).iter().map(panel).collect()
}

/// The paths of one order against time. Those that end in one wavelet lie together, highest at the top.
pub fn coefficients<T: Real>(
    network: &Network<T>,
    sample_rate: f64,
    coefficients: &ArrayD<f64>,
    order: usize,
) -> Panel {
    let paths = network.paths().iter().enumerate().filter(|(_, path)| path.order() == order);
    let mut rows: Vec<_> = paths.map(|(row, path)| (Some(row), path.wavelets[order - 1])).collect();
    rows.sort_by_key(|(_, wavelet)| wavelet.index);
    if order > 1 {
        // A blank row parts each band from the next.
        let bands = rows.chunk_by(|a, b| a.1 == b.1);
        rows = bands.flat_map(|band| [&[(None, band[0].1)], band].concat()).skip(1).collect();
    }

    // A long recording has more frames than the plot has pixels.
    let times = &network.frame_positions()[0];
    let merged = times.len().div_ceil(MOST_COLUMNS);
    let values = Array2::from_shape_fn((rows.len(), times.len().div_ceil(merged)), |(row, column)| {
        let frames = Slice::from(column * merged..times.len().min((column + 1) * merged));
        let mean = |path| coefficients.index_axis(Axis(0), path).slice_axis(Axis(0), frames).mean();
        rows[row].0.and_then(mean).unwrap_or(f64::NAN)
    });

    let (seconds, hertz) = units(sample_rate);
    let spacing = times.get(1).map_or(network.invariance(), |second| second - times[0]);
    let start = times[0] - spacing / 2.0;
    let names: Vec<_> = rows.iter().rev().map(|(_, wavelet)| rounded(wavelet.frequency)).collect();
    let (title, quantity, aspect) = match order {
        1 => ("Order 1", "frequency", 2.4),
        _ => ("Order 2: within each band, the first wavelet's frequency rises upwards", "modulation", 1.3),
    };
    Panel {
        title: title.to_owned(),
        x: Scale::linear(
            &format!("time ({seconds})"),
            start..start + spacing * (merged * values.ncols()) as f64,
        ),
        y: Scale::bands(&format!("{quantity} ({hertz})"), &names),
        content: Content::decibels(values, aspect),
    }
}

/// Of time and of frequency.
fn units(sample_rate: f64) -> (&'static str, &'static str) {
    if sample_rate == 1.0 { ("samples", "cycles a sample") } else { ("s", "Hz") }
}
