//! How often something happened, and whether that is often enough.

use std::fmt;
use std::ops::RangeInclusive;

/// The cohorts in which something happened, of those in which it could.
#[derive(Clone, Copy, Default)]
pub struct Rate {
    hits: usize,
    trials: usize,
}

impl Rate {
    pub fn of(outcomes: impl IntoIterator<Item: Into<Option<bool>>>) -> Self {
        let known = outcomes.into_iter().filter_map(Into::into);
        known.fold(Self::default(), |rate, hit| Self {
            hits: rate.hits + usize::from(hit),
            trials: rate.trials + 1,
        })
    }

    fn share(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// Whether it is inside the bounds, or within this many standard errors of one.
    pub fn is_within(self, bounds: &RangeInclusive<f64>, errors: f64) -> bool {
        let slack = |bound: f64| errors * (bound * (1.0 - bound) / self.trials as f64).sqrt();
        (bounds.start() - slack(*bounds.start())..=bounds.end() + slack(*bounds.end()))
            .contains(&self.share())
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.share())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_cohorts_forgive_noise_but_not_a_real_fault() {
        let covered = |hits: usize| Rate::of((0..126).map(|cohort| cohort < hits));
        assert!(!covered(113).is_within(&(0.92..=0.99), 0.0) && covered(113).is_within(&(0.92..=0.99), 2.0));
        assert!(!covered(102).is_within(&(0.92..=0.99), 2.0));
        assert!(!Rate::of([None]).is_within(&(0.0..=1.0), 2.0));
    }
}
