//! The panels for images.

use mscat::euclidean::{Network, Real, Wavelet};
use ndarray::{Array1, Array2, ArrayD, s};

use super::panel::{Content, Palette, Panel, Scale};
use super::{Bank, Error, distinct_banks};

/// Pixels along the side of a tile, and of a map of frequencies.
const TILE: usize = 64;
const MAP: usize = 161;
/// Pixels along the side of a mosaic of coefficients, where its tiles are small enough to allow that.
const MOSAIC: usize = 1200;

pub fn wavelets<T: Real>(network: &Network<T>) -> Result<Vec<Panel>, Error> {
    let panel = |Bank { index, wavelets, name }: &Bank| {
        let layout = Layout::by_scale_and_angle(wavelets);
        let mut values = layout.blank([TILE; 2]);
        for scale in wavelets.chunk_by(|a, b| a.scale == b.scale) {
            // Each scale has its own window, in whole pixels where it is small: that is what the network applies.
            let reach = (0.8 / scale[0].bandwidth).ceil();
            let step = |offset: f64| if reach < TILE as f64 / 2.0 { offset.round() } else { offset };
            let offsets = Array1::linspace(-reach, reach, TILE).mapv(step).to_vec();
            let waveforms = network.waveforms(*index, &offsets)?.wavelets;
            for wavelet in scale {
                let waveform = &waveforms[wavelet.index];
                let peak = waveform.fold(f64::MIN_POSITIVE, |peak, value| peak.max(value.re.abs()));
                let place = layout.places[wavelet.index];
                paint(&mut values, place, [TILE; 2], |row, column| waveform[[row, column]].re / peak);
            }
        }
        let (key, aspect) = (Scale::linear("of peak", -1.0..1.0), aspect(&values));
        let title = format!("Filter {name}: real parts, each scale magnified to fit");
        Ok(layout.panel(title, Content::Heat { values, key, palette: Palette::Signed, aspect }))
    };
    distinct_banks(network).iter().map(panel).collect()
}

pub fn sums<T: Real>(network: &Network<T>) -> Result<Vec<Panel>, Error> {
    let frequencies = Array1::linspace(-0.5, 0.5, MAP).to_vec();
    let panel = |bank: Bank| {
        let sum = network.responses(bank.index, &frequencies)?.littlewood_paley;
        let highest = sum.fold(1.0, |highest: f64, &value| highest.max(value));
        Ok(Panel {
            title: format!("Littlewood-Paley sum of filter {}", bank.name),
            x: Scale::linear("horizontal frequency (cycles a pixel)", -0.5..0.5),
            y: Scale::linear("vertical frequency (cycles a pixel)", -0.5..0.5),
            content: Content::Heat {
                values: Array2::from_shape_fn((MAP, MAP), |(row, column)| sum[[row, column]]),
                key: Scale::linear("share", 0.0..highest),
                palette: Palette::Rising,
                aspect: 1.0,
            },
        })
    };
    distinct_banks(network).into_iter().map(panel).collect()
}

/// A mosaic with one tile for each path of an order.
pub fn coefficients<T: Real>(network: &Network<T>, coefficients: &ArrayD<f64>, order: usize) -> Panel {
    let paths = network.paths().iter().enumerate().filter(|(_, path)| path.order() == order);
    let (rows, wavelets): (Vec<_>, Vec<_>) = paths.map(|(row, path)| (row, &path.wavelets[..])).unzip();
    let layout = match order {
        1 => Layout::by_scale_and_angle(&wavelets.concat()),
        _ => Layout::by_pair(&wavelets),
    };
    let frames = [coefficients.shape()[1], coefficients.shape()[2]];
    let magnified = (MOSAIC / layout.rows.len().max(layout.columns.len())).max(8) as f64
        / frames[0].max(frames[1]) as f64;
    let tile = frames.map(|count| (count as f64 * magnified).ceil() as usize);
    let mut values = layout.blank(tile);
    for (&path, &place) in rows.iter().zip(&layout.places) {
        let value =
            |row, column| coefficients[[path, row * frames[0] / tile[0], column * frames[1] / tile[1]]];
        paint(&mut values, place, tile, value);
    }
    let aspect = aspect(&values);
    layout.panel(format!("Order {order}"), Content::decibels(values, aspect))
}

/// Where tiles go in a mosaic, and the names of its rows and columns.
struct Layout {
    places: Vec<[usize; 2]>,
    rows: Vec<String>,
    columns: Vec<String>,
    labels: [&'static str; 2],
}

impl Layout {
    fn by_scale_and_angle(wavelets: &[Wavelet]) -> Self {
        let scale = |wavelet: &Wavelet| (wavelet.scale, wavelet.scale.to_string());
        let degrees = |wavelet: &Wavelet| wavelet.angle.unwrap_or_default().round() as usize;
        let keys =
            wavelets.iter().map(|wavelet| [scale(wavelet), (degrees(wavelet), degrees(wavelet).to_string())]);
        Self::new(keys.collect(), ["scale", "angle (degrees)"])
    }

    fn by_pair(paths: &[&[Wavelet]]) -> Self {
        let keys =
            paths.iter().map(|pair| [0, 1].map(|bank| (pair[bank].index, pair[bank].scale.to_string())));
        Self::new(
            keys.collect(),
            [
                "first wavelet's scale (a row for each angle)",
                "second wavelet's scale (a column for each angle)",
            ],
        )
    }

    /// Each tile has a rank and a name for its row, and for its column.
    fn new(keys: Vec<[(usize, String); 2]>, labels: [&'static str; 2]) -> Self {
        let sorted = [0, 1].map(|axis| {
            let mut distinct: Vec<_> = keys.iter().map(|key| key[axis].clone()).collect();
            distinct.sort();
            distinct.dedup();
            distinct
        });
        let place =
            |key: &[_; 2]| [0, 1].map(|axis| sorted[axis].partition_point(|other| *other < key[axis]));
        let places = keys.iter().map(place).collect();
        let [rows, columns] = sorted.map(|keys| keys.into_iter().map(|key| key.1).collect());
        Self { places, rows, columns, labels }
    }

    fn blank(&self, tile: [usize; 2]) -> Array2<f64> {
        let gap = gap(tile);
        Array2::from_elem(
            (self.rows.len() * (tile[0] + gap) - gap, self.columns.len() * (tile[1] + gap) - gap),
            f64::NAN,
        )
    }

    fn panel(mut self, title: String, content: Content) -> Panel {
        self.rows.reverse();
        let (y, x) = (Scale::bands(self.labels[0], &self.rows), Scale::bands(self.labels[1], &self.columns));
        Panel { title, x, y, content }
    }
}

fn gap(tile: [usize; 2]) -> usize {
    tile[0].max(tile[1]).div_ceil(24)
}

fn paint(mosaic: &mut Array2<f64>, place: [usize; 2], tile: [usize; 2], value: impl Fn(usize, usize) -> f64) {
    let [top, left] = [0, 1].map(|axis| place[axis] * (tile[axis] + gap(tile)));
    let mut area = mosaic.slice_mut(s![top..top + tile[0], left..left + tile[1]]);
    area.indexed_iter_mut().for_each(|((row, column), pixel)| *pixel = value(row, column));
}

fn aspect(mosaic: &Array2<f64>) -> f64 {
    mosaic.ncols() as f64 / mosaic.nrows() as f64
}
