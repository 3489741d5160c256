//! Columns in unlike units, which would swamp the distances or vanish from them.

use crate::notes::Note;
use crate::panel::{Panel, TRANSFORMED_PEAK};
use crate::values::{Values, quantile};

/// A column of large values swamps the rest if it is this many times as spread as the usual one.
const SWAMPING: f64 = 6.0;
/// Transformed markers differ by nature, so among small values it takes this many times.
const SWAMPING_IF_SMALL: f64 = 20.0;
/// A column is lost if the usual one is this many times as spread.
const VANISHING: f64 = 100.0;
/// Outside these spreads, high moments come near the limits of single precision.
const ORDINARY: std::ops::RangeInclusive<f64> = 1e-4..=1e5;
/// Genes are mostly zero. A wide table with this share of other values holds measurements.
const FILLED_SHARE: f64 = 0.8;

/// Sets the panel's units from each marker's spread and peak. A marker that gets an arcsinh has none, and needs none.
pub(super) fn settle(panel: &mut Panel, sizes: &[Option<[f64; 2]>], notes: &mut Vec<Note>) {
    let spreads = || sizes.iter().map(|size| size.map_or(1.0, |[spread, _]| spread));
    let Some(usual) = quantile(spreads().filter(|&spread| spread > 0.0), 0.49) else { return };
    let swamps = |&[spread, peak]: &[f64; 2]| {
        spread > usual * if peak > TRANSFORMED_PEAK { SWAMPING } else { SWAMPING_IF_SMALL }
    };
    let vanishes = |&[spread, _]: &[f64; 2]| spread > 0.0 && spread * VANISHING < usual;
    if sizes.iter().flatten().any(|size| swamps(size) || vanishes(size))
        || spreads().any(|own| own > VANISHING * usual)
    {
        panel.units = spreads().map(|spread| if spread > 0.0 { rounded(spread, 3) } else { 1.0 }).collect();
        notes.push(Note::Standardised);
    } else if !ORDINARY.contains(&usual) {
        let divisor = format!("1e{}", usual.log10().round()).parse().unwrap_or(usual);
        panel.units = vec![divisor; sizes.len()];
        notes.push(Note::Rescaled { divisor });
    }
}

/// The spread and peak of each of `width` columns of sparse cells, unless the cells are mostly zeros.
pub(super) fn of_measurements<'a>(
    pools: impl Iterator<Item = &'a Values>,
    width: usize,
) -> Option<Vec<Option<[f64; 2]>>> {
    let (mut cells, mut filled) = (0.0, 0.0);
    let mut sums = vec![[0.0_f64; 3]; width];
    for pool in pools {
        cells += pool.rows() as f64;
        pool.for_each(|_, column, value| {
            let [sum, squares, peak] = sums[column];
            sums[column] = [sum + value, squares + value * value, peak.max(value.abs())];
            filled += 1.0;
        });
    }
    let size = |&[sum, squares, peak]: &[f64; 3]| {
        let variance = squares / cells - (sum / cells).powi(2);
        Some([if variance > 1e-12 * squares / cells { variance.sqrt() } else { 0.0 }, peak])
    };
    (filled > FILLED_SHARE * cells * width as f64).then(|| sums.iter().map(size).collect())
}

/// A number to so many significant digits, as it will be printed.
pub(super) fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}
