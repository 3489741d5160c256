//! The few figures of a marker's values from which its transform is chosen. Each follows a change of unit.

use crate::values::{median, quantile};

/// With this share of cells below zero, or at the least value, a channel shows where its background lies.
const BACKGROUND_SHARE: f64 = 0.02;
/// The cofactor is this many medians of the negative values, which is 2.7 standard deviations of noise about zero.
const MEDIANS_OF_NOISE: f64 = 4.0;
/// With no negative values, it is this many times the dimmest that are measured.
const TIMES_THE_DIMMEST: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Profile {
    /// The largest size.
    pub peak: f64,
    /// The size that a tenth of the cells pass, which does not grow with their number as the peak does.
    pub bright: f64,
    /// How many times the brightest cells outshine the dim ones. It is NaN for a channel of zeros.
    pub dynamic_range: f64,
    /// The cofactor that would keep its background in the linear part of arcsinh. It is NaN for a channel of zeros.
    pub cofactor: f64,
    /// Whether negative values showed that background.
    pub has_noise: bool,
    /// The standard deviation.
    pub spread: f64,
    /// The top of the instrument's scale.
    pub full_scale: Option<f64>,
}

impl Profile {
    /// Of some cells of one sample.
    pub fn of(values: &[f64], peak: f64, full_scale: Option<f64>) -> Self {
        let sizes_above =
            |least: f64| values.iter().map(|value| value.abs()).filter(move |&size| size > least);
        let at = |least: f64, share: f64| quantile(sizes_above(least), share).unwrap_or(f64::NAN);
        let is_common = |count: usize| count > 2 && count as f64 >= BACKGROUND_SHARE * values.len() as f64;
        let negatives = || values.iter().filter(|&&value| value < 0.0).map(|value| -value);
        let has_noise = is_common(negatives().count());
        // Zeros, and the foot of a logarithmic amplifier's scale, say only that a cell was dimmer still.
        let floor = values.iter().copied().fold(f64::INFINITY, f64::min).max(0.0);
        let cofactor = match median(negatives()) {
            Some(noise) if has_noise => MEDIANS_OF_NOISE * noise,
            _ if is_common(values.iter().filter(|&&value| value <= floor).count()) => {
                TIMES_THE_DIMMEST * at(floor, 0.25)
            }
            _ => TIMES_THE_DIMMEST * at(0.0, 0.05),
        };
        let dynamic_range = at(0.0, 0.995) / at(0.0, 0.25);
        let bright = at(0.0, 0.9);
        Self { peak, bright, dynamic_range, cofactor, has_noise, spread: spread(values, peak), full_scale }
    }

    /// That of a marker in the usual sample.
    pub fn usual(each: &[Self]) -> Self {
        let at = |figure: fn(&Self) -> f64, share| {
            quantile(each.iter().map(figure).filter(|x| !x.is_nan()), share)
        };
        Self {
            peak: at(|own| own.peak, 0.5).unwrap_or(0.0),
            bright: at(|own| own.bright, 0.5).unwrap_or(0.0),
            dynamic_range: at(|own| own.dynamic_range, 0.5).unwrap_or(1.0),
            cofactor: at(|own| own.cofactor, 0.5).unwrap_or(f64::NAN),
            has_noise: 2 * each.iter().filter(|own| own.has_noise).count() >= each.len(),
            spread: median(each.iter().map(|own| own.spread).filter(|&spread| spread > 0.0)).unwrap_or(0.0),
            full_scale: median(each.iter().filter_map(|own| own.full_scale)),
        }
    }
}

/// The standard deviation, worked out in units of the peak so that no square overflows or underflows.
pub(super) fn spread(values: &[f64], peak: f64) -> f64 {
    if peak == 0.0 || values.iter().all(|&value| value == values[0]) {
        return 0.0;
    }
    let mean = values.iter().map(|value| value / peak).sum::<f64>() / values.len() as f64;
    peak * (values.iter().map(|value| (value / peak - mean).powi(2)).sum::<f64>() / values.len() as f64)
        .sqrt()
}
