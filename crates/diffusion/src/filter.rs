use std::fmt;

/// A function of the semigroup: the difference between two diffusion times, or one time alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    /// The shorter time. At 0, diffusion is the identity.
    pub from: f64,
    /// The longer time, whose diffusion is subtracted; none for a low-pass filter.
    pub to: Option<f64>,
    /// Whether to take the operator's square root.
    pub square_root: bool,
}

impl Filter {
    /// The longest time that [`Diffusion::apply`](crate::Diffusion::apply) takes: 2²⁰.
    pub const LONGEST: f64 = 1_048_576.0;

    /// The band-pass filter `H^from - H^to`.
    pub fn band(from: f64, to: f64) -> Self {
        Self { from, to: Some(to), square_root: false }
    }

    /// The low-pass filter `H^time`.
    pub fn low_pass(time: f64) -> Self {
        Self { from: time, to: None, square_root: false }
    }

    /// The factor by which the filter multiplies an eigenvector of `H` with this eigenvalue.
    pub fn response(&self, eigenvalue: f64) -> f64 {
        let whole = |time: f64| time == f64::from(time as i32);
        let power =
            |time: f64| if whole(time) { eigenvalue.powi(time as i32) } else { eigenvalue.powf(time) };
        let response = power(self.from) - self.to.map_or(0.0, power);
        if self.square_root { response.max(0.0).sqrt() } else { response }
    }

    /// The factor of `H^time` in the filter.
    pub(crate) fn weight_of(&self, time: f64) -> f64 {
        f64::from(self.from == time) - f64::from(self.to == Some(time))
    }

    pub(crate) fn times(&self) -> impl Iterator<Item = f64> {
        std::iter::once(self.from).chain(self.to)
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = if self.square_root { "the square root of " } else { "" };
        write!(f, "{root}H^{}", self.from)?;
        self.to.map_or(Ok(()), |to| write!(f, " - H^{to}"))
    }
}
