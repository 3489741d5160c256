//! Powers of x as Chebyshev series on an interval. x^t needs about √t terms, not t (Sachdeva and Vishnoi, 2014).

use std::collections::HashMap;

use crate::filter::Filter;

/// Smaller terms are dropped. This also bounds how far a kept Chebyshev polynomial grows beyond the interval.
const NEGLIGIBLE: f64 = 1e-18;

/// An interval, as the map `z = scale * x - shift` that takes it to [-1, 1].
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub scale: f64,
    pub shift: f64,
}

impl Interval {
    /// An interval a little wider than [low, high], whose map is exact in single precision: an error in the map
    /// would shift every eigenvalue alike, and the t-th power would multiply it by t.
    pub fn covering(low: f64, high: f64) -> Self {
        let scale = (128.0 / (high - low).max(1e-3)).floor().max(64.0) / 64.0;
        Self { scale, shift: ((scale * high - 1.0) * 1024.0).ceil() / 1024.0 }
    }

    /// The Chebyshev polynomials of the interval at `x`, from degree 0 up.
    pub fn polynomials(self, x: f64) -> impl Iterator<Item = f64> {
        let z = self.scale * x - self.shift;
        std::iter::successors(Some((1.0, z)), move |&(now, next)| Some((next, 2.0 * z * next - now)))
            .map(|pair| pair.0)
    }

    /// Each filter's series. The filters' times must be whole.
    pub fn expand(self, filters: &[Filter]) -> Vec<Vec<f64>> {
        let mut powers =
            HashMap::from([(0, vec![1.0]), (1, vec![self.shift / self.scale, self.scale.recip()])]);
        let expand = |filter: &Filter| {
            let mut series = power(&mut powers, filter.from as u64);
            let subtracted = filter.to.map_or(Vec::new(), |time| power(&mut powers, time as u64));
            series.resize(series.len().max(subtracted.len()), 0.0);
            series.iter_mut().zip(subtracted).for_each(|(term, other)| *term -= other);
            series
        };
        filters.iter().map(expand).collect()
    }
}

fn power(known: &mut HashMap<u64, Vec<f64>>, exponent: u64) -> Vec<f64> {
    if !known.contains_key(&exponent) {
        let series = product(&power(known, exponent / 2), &power(known, exponent.div_ceil(2)));
        known.insert(exponent, series);
    }
    known[&exponent].clone()
}

/// By the rule 2 T_i T_k = T_(i+k) + T_|i-k|.
fn product(left: &[f64], right: &[f64]) -> Vec<f64> {
    let mut series = vec![0.0; left.len() + right.len()];
    for (i, a) in left.iter().enumerate() {
        for (k, b) in right.iter().enumerate() {
            series[i + k] += a * b / 2.0;
            series[i.abs_diff(k)] += a * b / 2.0;
        }
    }
    series.truncate(series.iter().rposition(|term| term.abs() > NEGLIGIBLE).map_or(0, |last| last + 1));
    series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_equal_their_filters_on_the_interval() {
        let filters = [
            Filter::band(0.0, 1.0),
            Filter::band(3.0, 7.0),
            Filter::band(128.0, 256.0),
            Filter::low_pass(4096.0),
        ];
        for (low, high) in [(-1.0, 1.0), (-0.3, 1.0), (-0.05, 0.3), (-0.4, 0.1)] {
            let interval = Interval::covering(low, high);
            for (filter, series) in filters.iter().zip(interval.expand(&filters)) {
                for x in (0..=50).map(|i| low + (high - low) * f64::from(i) / 50.0) {
                    let sum: f64 =
                        series.iter().zip(interval.polynomials(x)).map(|(term, value)| term * value).sum();
                    assert!((sum - filter.response(x)).abs() < 1e-11, "{filter} at {x}");
                }
            }
        }
    }
}
