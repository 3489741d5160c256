//! A network's filters, as data for plots.

use ndarray::{ArrayD, Dimension, IxDyn};
use num_complex::Complex64;

use crate::design::Member;
use crate::error::{Error, Result, result_fits};
use crate::network::Network;
use crate::paths::Wavelet;
use crate::real::Real;

/// One bank's gains at chosen frequencies: along one axis for a series, `[vertical, horizontal]` for images.
#[derive(Clone, Debug)]
pub struct Responses {
    /// The low-pass filter's.
    pub lowpass: ArrayD<f64>,
    /// Each wavelet's.
    pub wavelets: Vec<ArrayD<f64>>,
    /// The share of a real input's energy that all these filters pass together.
    pub littlewood_paley: ArrayD<f64>,
}

/// One bank's filters at chosen offsets from their centre, on the same axes as [`Responses`].
#[derive(Clone, Debug)]
pub struct Waveforms {
    /// The low-pass filter.
    pub lowpass: ArrayD<f64>,
    /// Each wavelet.
    pub wavelets: Vec<ArrayD<Complex64>>,
}

impl<T: Real> Network<T> {
    /// The wavelets of each bank, from the highest frequency down.
    pub fn banks(&self) -> Vec<Vec<Wavelet>> {
        let describe = |(index, member)| Wavelet::describe(index, member, self.family.sample_rate);
        self.cascade.design.banks.iter().map(|bank| bank.iter().enumerate().map(describe).collect()).collect()
    }

    /// A bank at `frequencies` in hertz, or on the square grid of them in cycles per pixel.
    pub fn responses(&self, bank: usize, frequencies: &[f64]) -> Result<Responses> {
        let (members, lowpass) = (self.members(bank, frequencies)?, &self.cascade.design.lowpass);
        let grid = self.grid(frequencies, 1.0 / self.family.sample_rate);
        let power =
            |at| lowpass.power(at) + members.iter().map(|member| member.filter.power(at)).sum::<f64>();
        Ok(Responses {
            lowpass: grid.mapv(|at| lowpass.response(at)),
            wavelets: members.iter().map(|member| grid.mapv(|at| member.filter.response(at))).collect(),
            littlewood_paley: grid.mapv(power),
        })
    }

    /// A bank at `offsets` in seconds, or on the square grid of them in pixels.
    pub fn waveforms(&self, bank: usize, offsets: &[f64]) -> Result<Waveforms> {
        let (members, grid) = (self.members(bank, offsets)?, self.grid(offsets, self.family.sample_rate));
        Ok(Waveforms {
            lowpass: grid.mapv(|at| self.cascade.design.lowpass.waveform(at).re),
            wavelets: members.iter().map(|member| grid.mapv(|at| member.filter.waveform(at))).collect(),
        })
    }

    /// A bank, if it exists and can be tabulated on `points`.
    fn members(&self, bank: usize, points: &[f64]) -> Result<&[Member]> {
        let design = &self.cascade.design;
        let members = design.banks.get(bank).ok_or(Error::NoSuchBank { bank, banks: design.banks.len() })?;
        result_fits(members.len(), points.len().saturating_pow(1 + u32::from(design.is_planar())))?;
        match points.iter().position(|point| !point.is_finite()) {
            Some(index) => Err(Error::BadValue { index: vec![index], value: points[index] }),
            None => Ok(members),
        }
    }

    fn grid(&self, points: &[f64], unit: f64) -> ArrayD<[f64; 2]> {
        ArrayD::from_shape_fn(self.cascade.design.visible(&[points.len(); 2]), |index: IxDyn| {
            let mut backwards = index.slice().iter().rev().map(|&at| points[at] * unit);
            let [x, y] = [backwards.next(), backwards.next()].map(Option::unwrap_or_default);
            [y, x]
        })
    }
}
