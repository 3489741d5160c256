//! Solves a pair of classes whose kernel is too large to hold, by decomposition (Joachims, 1999).
//!
//! Each round optimises a few hundred of the worst points. Their rows of the kernel come from one matrix product,
//! and are cached within a fixed budget.

use super::kernel::Points;
use super::problem::{Solution, TOLERANCE};
use super::simd::subtract_row;
use super::smo::Dual;
use crate::{Error, Result};

const WORKING_SET: usize = 512;
/// Kernel values kept for one pair: 256 MB. It is fixed, so that rounding never depends on the machine's size.
const CACHE: usize = 64 << 20;

/// `storage` is the cache's memory, which one pair hands on to the next.
pub(super) fn solve(
    points: &Points,
    negatives: usize,
    cost: f64,
    storage: &mut Vec<f32>,
) -> Result<Solution> {
    solve_with(points, negatives, cost, &mut RowCache::new(points, storage, CACHE))
}

fn solve_with(points: &Points, negatives: usize, cost: f64, cache: &mut RowCache) -> Result<Solution> {
    let mut dual = Dual::new(points.len(), negatives, cost);
    let mut working = Vec::new();
    for _ in 0..1000 + points.len() {
        let (top, bottom) = dual.extremes();
        if top - bottom < TOLERANCE {
            return Ok(dual.solution());
        }
        working = next_working_set(&dual, &working);
        let mut part = dual.restricted(&working);
        let chosen = points.select(&working);
        // Polishing a part is wasted while the rest is still far from its optimum.
        part.optimise(
            chosen.kernel(&chosen, 0..working.len()).view(),
            (0.2 * (top - bottom)).max(TOLERANCE / 2.0),
        );
        let mut changes = Vec::new();
        for (&point, new) in working.iter().zip(part.coefficients) {
            let old = std::mem::replace(&mut dual.coefficients[point], new);
            if new != old {
                changes.push((point, new - old));
            }
        }
        cache.subtract_rows(&mut dual.gradient, changes);
    }
    Err(Error::NoConvergence("support vector machine"))
}

/// The worst violators on each side, then the newest free points of the last set, which stops zigzagging.
fn next_working_set(dual: &Dual, last: &[usize]) -> Vec<usize> {
    let count = dual.gradient.len();
    if count <= WORKING_SET {
        return (0..count).collect();
    }
    let worst = |sign: f64, can_move: fn(&Dual, usize) -> bool| {
        let mut points: Vec<usize> = (0..count).filter(|&point| can_move(dual, point)).collect();
        let order = |a: &usize, b: &usize| {
            (sign * dual.gradient[*a]).total_cmp(&(sign * dual.gradient[*b])).then(a.cmp(b))
        };
        if points.len() > WORKING_SET / 4 {
            points.select_nth_unstable_by(WORKING_SET / 4, order);
            points.truncate(WORKING_SET / 4);
        }
        points.sort_unstable();
        points
    };
    let free = last.iter().copied().filter(|&point| dual.can_rise(point) && dual.can_fall(point));
    let candidates = worst(-1.0, Dual::can_rise).into_iter().chain(worst(1.0, Dual::can_fall)).chain(free);
    let mut taken = vec![false; count];
    candidates.filter(|&point| !std::mem::replace(&mut taken[point], true)).take(WORKING_SET).collect()
}

/// Rows of the kernel, kept until the capacity is reached; later ones are recomputed whenever they are needed.
struct RowCache<'a> {
    points: &'a Points,
    storage: &'a mut Vec<f32>,
    capacity: usize,
    used: usize,
    starts: Vec<Option<usize>>,
}

impl<'a> RowCache<'a> {
    fn new(points: &'a Points, storage: &'a mut Vec<f32>, capacity: usize) -> Self {
        Self { points, storage, capacity, used: 0, starts: vec![None; points.len()] }
    }

    /// Subtracts each point's row, times its weight, from the gradient.
    fn subtract_rows(&mut self, gradient: &mut [f64], weights: Vec<(usize, f64)>) {
        let width = self.points.len();
        let missing: Vec<usize> =
            weights.iter().map(|&(point, _)| point).filter(|&point| self.starts[point].is_none()).collect();
        let end = self.used + missing.len() * width;
        if !missing.is_empty() {
            self.storage.resize(end.max(self.storage.len()), 0.0);
            self.points.select(&missing).kernel_into(
                &mut self.storage[self.used..end],
                self.points,
                0..width,
            );
        }
        let mut fresh = (self.used..).step_by(width);
        for (point, weight) in weights {
            let start = self.starts[point].or_else(|| fresh.next()).expect("an endless range");
            subtract_row(gradient, weight, &self.storage[start..start + width]);
            if end <= self.capacity {
                self.starts[point] = Some(start);
            }
        }
        if end <= self.capacity {
            self.used = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};
    use rand::Rng;

    use super::*;
    use crate::svm::dense;

    #[test]
    fn working_sets_agree_with_linfa_whatever_the_cache_holds() {
        let mut generator = crate::design::generator(3, 0);
        let table = Array2::from_shape_fn((700, 5), |(row, _)| {
            generator.gen_range(-1.0..1.0) + if row < 300 { 0.0 } else { 0.4 }
        });
        let points = Points::new(table.view(), 0.7);
        let kernel = points.kernel(&points, 0..700).mapv(f64::from);
        let decisions = |solution: Solution| kernel.dot(&Array1::from(solution.coefficients)) + solution.bias;
        for cost in [0.001, 0.1, 10.0] {
            let expected = decisions(dense::solve(&points, 300, cost).unwrap());
            for capacity in [0, 700 * 300, CACHE] {
                let ours =
                    solve_with(&points, 300, cost, &mut RowCache::new(&points, &mut Vec::new(), capacity));
                let gap =
                    (decisions(ours.unwrap()) - &expected).fold(0.0, |most: f64, gap| most.max(gap.abs()));
                assert!(gap < 5e-3, "cost {cost}, capacity {capacity}: {gap}");
            }
        }
    }
}
