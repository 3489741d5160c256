//! What runs along one side of a plot.

use crate::prose::significant;

/// The share of a range that is left free at each end, so that no dot lies on the frame.
const PADDING: f64 = 0.05;
/// There are about this many ticks.
const TICKS: f64 = 5.0;

/// A range of values, with its title and ticks.
#[derive(Clone)]
pub struct Axis {
    pub(super) title: String,
    pub(super) ticks: Vec<(f64, String)>,
    /// Whether the ticks name things, which stand at 0, 1, 2 and so on.
    pub(super) is_nominal: bool,
    /// The values at the left or bottom, and at the right or top.
    pub ends: [f64; 2],
}

impl Axis {
    /// An axis that holds all these values.
    pub fn numbers(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = extent(values);
        // One value alone is put in the middle.
        let padding = if high > low { PADDING * (high - low) } else { 0.5 * low.abs().max(1.0) };
        let ends = [low - padding, high + padding];
        let step = round_step((ends[1] - ends[0]) / TICKS);
        let multiples = (ends[0] / step).ceil() as i64..=(ends[1] / step).floor() as i64;
        let figures = (low.abs().max(high.abs()) / step).log10().clamp(0.0, 15.0) as i32 + 2;
        let ticks = multiples.map(|multiple| multiple as f64 * step).map(|at| (at, significant(at, figures)));
        Self { title: title.into(), ticks: ticks.collect(), is_nominal: false, ends }
    }

    /// An axis from zero that holds all these shares, and reads in per cent.
    pub fn shares(title: &str, shares: impl IntoIterator<Item = f64>) -> Self {
        let mut axis = Self::numbers(title, shares.into_iter().chain([0.0, 1e-5]));
        axis.ticks.iter_mut().for_each(|(at, text)| *text = significant(100.0 * *at, 3) + "%");
        axis
    }

    /// An axis whose units mean nothing, so that it has no ticks.
    pub fn unmarked(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self { ticks: Vec::new(), ..Self::numbers(title, values) }
    }

    /// An axis with a place for each name.
    pub fn names(title: &str, names: impl IntoIterator<Item: Into<String>>) -> Self {
        let ticks: Vec<_> =
            names.into_iter().enumerate().map(|(at, name)| (at as f64, name.into())).collect();
        Self { title: title.into(), ends: [-0.5, ticks.len() as f64 - 0.5], ticks, is_nominal: true }
    }

    /// How far along a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }
}

/// The least and the greatest of the finite values; zeros if there is none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let ranges = values.into_iter().filter(|value| value.is_finite()).map(|value| [value, value]);
    ranges.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]).unwrap_or_default()
}

/// The nearest of 1, 2 and 5 times a power of ten (Heckbert, "Nice numbers for graph labels", 1990).
fn round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    power
        * match step / power {
            ..1.5 => 1.0,
            ..3.0 => 2.0,
            ..7.0 => 5.0,
            _ => 10.0,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(axis: Axis) -> Vec<String> {
        axis.ticks.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct_at_any_scale() {
        assert_eq!(ticks(Axis::numbers("", [0.0, 1.0])), ["0", "0.2", "0.4", "0.6", "0.8", "1"]);
        assert_eq!(ticks(Axis::numbers("", [2020.0, 2021.5])), ["2020", "2020.5", "2021", "2021.5"]);
        assert_eq!(ticks(Axis::shares("", [0.0061])), ["0%", "0.1%", "0.2%", "0.3%", "0.4%", "0.5%", "0.6%"]);
        assert_eq!(ticks(Axis::numbers("", [0.0, 1.6e12]))[1], "5.0e11");
    }

    #[test]
    fn one_value_or_none_lies_in_the_middle() {
        assert_eq!(Axis::numbers("", [7.0, f64::NAN]).share(7.0), 0.5);
        assert_eq!(Axis::numbers("", []).share(0.0), 0.5);
    }
}
