//! Sequential minimal optimisation (Platt, 1998), with the second-order choice of pairs of Fan, Chen and Lin (2005).
//!
//! It serves the problems that are too large for linfa: on their working sets, and on the subsample that tunes them.

use ndarray::ArrayView2;

use super::problem::{Solution, TOLERANCE};
use super::simd::{best_partner, curvature, extremes, subtract_row};
use crate::design::pick;

/// One solution for each of the costs, which rise. Each starts from the one before.
pub(super) fn solve_path(kernel: ArrayView2<f32>, negatives: usize, costs: &[f64]) -> Vec<Solution> {
    let mut dual = Dual::new(kernel.nrows(), negatives, 0.0);
    let solve = |&cost: &f64| {
        dual.cost = cost;
        dual.optimise(kernel, TOLERANCE);
        dual.solution()
    };
    costs.iter().map(solve).collect()
}

/// The dual problem of two classes, in coefficients that carry their class's sign and sum to zero.
pub(super) struct Dual {
    pub coefficients: Vec<f64>,
    /// The gradient of the dual objective: the signs, minus the kernel times the coefficients.
    pub gradient: Vec<f64>,
    signs: Vec<f64>,
    cost: f64,
}

impl Dual {
    /// The first `negatives` of the points belong to one class and the rest to the other.
    pub fn new(points: usize, negatives: usize, cost: f64) -> Self {
        let signs: Vec<f64> = (0..points).map(|point| if point < negatives { -1.0 } else { 1.0 }).collect();
        Self { coefficients: vec![0.0; points], gradient: signs.clone(), signs, cost }
    }

    /// The problem in which only these points may move.
    pub fn restricted(&self, points: &[usize]) -> Self {
        let [coefficients, gradient, signs] =
            [&self.coefficients, &self.gradient, &self.signs].map(|all| pick(all, points));
        Self { coefficients, gradient, signs, cost: self.cost }
    }

    fn bounds(&self, point: usize) -> (f64, f64) {
        if self.signs[point] > 0.0 { (0.0, self.cost) } else { (-self.cost, 0.0) }
    }

    pub fn can_rise(&self, point: usize) -> bool {
        self.coefficients[point] < self.bounds(point).1
    }

    pub fn can_fall(&self, point: usize) -> bool {
        self.coefficients[point] > self.bounds(point).0
    }

    /// The highest gradient that can rise and the lowest that can fall. At the optimum the first is no greater.
    pub fn extremes(&self) -> (f64, f64) {
        let points = 0..self.signs.len();
        let rising = points.clone().filter(|&point| self.can_rise(point)).map(|point| self.gradient[point]);
        let falling = points.filter(|&point| self.can_fall(point)).map(|point| self.gradient[point]);
        (rising.fold(f64::NEG_INFINITY, f64::max), falling.fold(f64::INFINITY, f64::min))
    }

    /// The decision function of the present coefficients.
    pub fn solution(&self) -> Solution {
        match self.extremes() {
            (top, bottom) if top.is_finite() && bottom.is_finite() => {
                Solution { coefficients: self.coefficients.clone(), bias: top.midpoint(bottom) }
            }
            _ => Solution::of_one_class(self.signs.len(), self.signs.partition_point(|&sign| sign < 0.0)),
        }
    }

    /// Steps until the violation of optimality is within `tolerance`, for at most 1,000 steps per point.
    pub fn optimise(&mut self, kernel: ArrayView2<f32>, tolerance: f64) {
        let count = self.signs.len();
        let row = |point: usize| kernel.row(point).to_slice().expect("standard layout");
        // Added to the gradient, these hide the points that are at a bound from each search.
        let barriers = |dual: &Self, point| {
            (
                if dual.can_rise(point) { 0.0 } else { f64::NEG_INFINITY },
                if dual.can_fall(point) { 0.0 } else { f64::INFINITY },
            )
        };
        let (mut up, mut down): (Vec<f64>, Vec<f64>) = (0..count).map(|point| barriers(self, point)).unzip();
        for _ in 0..1000 * count {
            let (rising, lowest) = extremes(&self.gradient, &up, &down);
            let top = self.gradient[rising] + up[rising];
            if top - (self.gradient[lowest] + down[lowest]) < tolerance {
                return;
            }
            let falling = best_partner(top, &self.gradient, &down, row(rising));
            let (_, ceiling) = self.bounds(rising);
            let (floor, _) = self.bounds(falling);
            let room_above = ceiling - self.coefficients[rising];
            let room_below = self.coefficients[falling] - floor;
            let ideal = (top - self.gradient[falling]) / f64::from(curvature(row(rising)[falling]));
            let step = ideal.min(room_above).min(room_below);
            for (point, change, room, bound) in
                [(rising, step, room_above, ceiling), (falling, -step, room_below, floor)]
            {
                self.coefficients[point] =
                    if step == room { bound } else { self.coefficients[point] + change };
                (up[point], down[point]) = barriers(self, point);
                subtract_row(&mut self.gradient, change, row(point));
            }
        }
    }
}
