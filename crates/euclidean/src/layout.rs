//! How a design meets an input of one size: its padding, its blocks, and the gains that depend on them.

use crate::axis::Axis;
use crate::design::{Convention, Design, Member, SUPPORT, check_invariance};
use crate::error::{Error, Result};
use crate::kymatio;
use crate::real::{Real, gaussian_reach};
use crate::settings::Border;

/// The least window of a block, for a series and for an image. Smaller blocks cost more to start than they save.
const SMALLEST_BLOCK: [usize; 2] = [1 << 12, 1 << 9];

impl Design {
    /// How an input of this shape is padded, and cut into blocks.
    pub fn axes<T: Real>(&self, shape: [usize; 2]) -> Result<[Axis; 2]> {
        let unit = if self.is_planar() { "pixels" } else { "samples" };
        self.visible(&shape)
            .iter()
            .try_for_each(|&side| check_invariance(self.widest, 0.0, side, unit).map(drop))?;
        let is_padded = |&side: &usize| {
            side.is_multiple_of(self.invariance as usize) && side as f64 >= 3.0 * self.invariance
        };
        if self.border == Border::Included
            && !(self.convention == Convention::KymatioImage && shape.iter().all(is_padded))
        {
            return Err(Error::NotPadded);
        }
        let mut axes = match self.convention {
            Convention::Own => {
                // A mirrored image gets half the margin: padding costs on both axes, and its far end is only a guess.
                let is_guess = self.is_planar() && self.border == Border::Reflect;
                let margin = self.spread() * if is_guess { SUPPORT / 2.0 } else { SUPPORT };
                shape.map(|length| Axis::padded(length, self.level, margin.ceil() as usize, self.border))
            }
            Convention::KymatioSeries { .. } => [Axis::single(), kymatio::series_axis(shape[1], self)?],
            Convention::KymatioImage => shape.map(|length| kymatio::image_axis(length, self)),
        };
        // Truncating a filter's spectrum makes it reach across the whole input, which then cannot be cut into blocks.
        if !self.convention.truncates() {
            let margin = (gaussian_reach::<T>() * self.spread()) as usize;
            let least = SMALLEST_BLOCK[usize::from(self.is_planar())];
            axes.iter_mut().for_each(|axis| axis.cut_into_blocks(margin, least, self.level));
        }
        Ok(axes)
    }

    /// The design with any gains that depend on the window.
    pub fn for_window(&self, window: [usize; 2]) -> Self {
        let mut design = self.clone();
        if let Convention::KymatioSeries { .. } = self.convention {
            design.banks.iter_mut().for_each(|bank| kymatio::normalise(bank, window[1]));
        }
        design
    }

    /// The deviation, in samples, of the widest path's dependence on the input.
    fn spread(&self) -> f64 {
        let widest =
            |bank: &Vec<Member>| bank.iter().map(|member| member.filter.spread()).fold(0.0, f64::max);
        self.banks.iter().map(widest).fold(self.lowpass.spread(), f64::hypot)
    }

    pub fn is_planar(&self) -> bool {
        self.lowpass.across.is_some()
    }
}
