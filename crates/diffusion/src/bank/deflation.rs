//! How many eigenvectors are worth finding.
//!
//! Each one taken out of the spectrum lowers the degree that the rest needs. On cells a few dozen bring it from
//! seventy to three; on a curve hundreds would not. A short Lanczos run shows how the eigenvalues are spread, and
//! it goes on only while a longer one promises to save more products than it costs. A wrong guess here costs
//! time, never accuracy: what a plan may do is decided by its own error bounds.

use mscat_progress::Watcher;

use super::norms::LargestNorm;
use super::plan::{Plan, degree, lowest_bound};
use super::series::{Series, noise};
use super::slow_modes::{self, AS_IF};
use super::walk::Walk;
use super::workload::Workload;
use crate::algebra::Precision;
use crate::error::Error;
use crate::lanczos::{Lanczos, Ritz};
use crate::strategy::Strategy;

const BLOCK: usize = 16;
/// Enough to converge on quickly mixing data, and to see the shape of any spectrum.
const FIRST_STEPS: usize = 8;
/// Where narrow products are as quick as wide ones, half a block finds more eigenvectors with fewer columns.
const FIRST_NARROW_STEPS: usize = 14;
/// Separate clusters gain nothing until their eigenvectors have converged, which takes about this many steps.
const WIDENED_STEPS: usize = 11;
/// Such a run is nearly sure to succeed, so it may cost this share of the work without it.
const WIDENED_SHARE: f64 = 0.6;
/// A widened block has this many more columns than there seem to be clusters.
const SPARE_COLUMNS: usize = 4;
/// A longer run must promise to save this many times its cost.
const RISK: f64 = 1.6;
const BASIS_BYTES: usize = 1 << 30;
/// What a step of the recurrence costs a point, beside its product.
const RECURRENCE_COST: f64 = 30.0;

/// A series with as many eigenvectors as are worth finding, when another strategy would cost `ceiling`.
///
/// It stops early if the spectrum shows that the series will round by more than `most_noise`, and so go unused.
pub(super) fn deflate<T: Precision>(
    walk: &Walk<'_, T>,
    workload: &Workload<'_>,
    ceiling: f64,
    most_noise: f64,
    watcher: Watcher,
) -> Result<Series<T>, Error> {
    let mut costs = CostModel::new(walk, workload, ceiling);
    let mut dimension = costs.first_dimension().ok_or(Error::Strategy(Strategy::Deflation))?;
    let mut lanczos = Lanczos::new(walk.points(), costs.block);
    let generator = walk.symmetric_generator(watcher);
    let (mut ritz, plans, slow) = loop {
        while lanczos.dimension() < dimension {
            lanczos.step(&generator)?;
        }
        let mut ritz = lanczos.ritz()?;
        ritz.values.iter_mut().for_each(|value| *value = (*value + 1.0).min(1.0));
        let plans = candidates::<T>(&ritz, workload);
        // A forced deflation keeps its eigenvectors even where they are not expected to be used.
        let plans = if walk.options.strategy.is_some() { plans } else { costs.useful(plans) };
        // With more separate clusters than the block has columns, only a wider block can be sure of them all.
        let is_crowded = ritz.separation(0) < 1e-5;
        let next =
            if is_crowded { costs.widen_block(&ritz, &plans) } else { costs.next_dimension(&ritz, &plans) };
        let serves = |second: f64| noise::<T>(workload.filters, second, false) <= most_noise;
        let slow = slow_modes::count(walk, &ritz).filter(|_| !serves(ritz.values[1]) && serves(AS_IF));
        let Some(next) = next.filter(|_| slow.is_some() || serves(ritz.values[1])) else {
            break (ritz, plans, slow);
        };
        dimension = next;
        if is_crowded {
            lanczos = Lanczos::new(walk.points(), costs.block);
        }
    };
    let rank = plans.iter().map(|plan| plan.rank).max().unwrap_or(0);
    let scales: Vec<T> = walk.stationary().iter().map(|share| T::from_f64(share.sqrt().recip())).collect();
    let modes = |ritz: &Ritz, count| lanczos.vectors(ritz, count).scale_rows(&scales);
    let mut second = if rank > 0 { ritz.values[1] + ritz.residuals[1] } else { 1.0 };
    // Refined eigenvalues help only if no series has to reach them.
    if let Some(slow) =
        slow.filter(|&slow| costs.choices(&plans).next().is_some_and(|(plan, ..)| plans[plan].rank >= slow))
    {
        let rough = modes(&ritz, slow);
        slow_modes::refine(walk, &mut ritz, rough, watcher)?;
        second = AS_IF;
    }
    // The largest is exactly 1. A long diffusion would multiply even its rounding error into a wrong mean.
    let eigenvalues = std::iter::once(&1.0).chain(&ritz.values[1..]).take(rank).copied().collect();
    Ok(Series::new(workload.filters, modes(&ritz, rank), eigenvalues, plans, second))
}

fn candidates<T: Precision>(ritz: &Ritz, workload: &Workload<'_>) -> Vec<Plan> {
    let ranks = [1, 2, 3, 4, 6, 8, 10].map(|sixteenths| ritz.values.len() * sixteenths / 16);
    let deflated =
        ranks.into_iter().map(|rank| Plan::deflated(workload.filters, ritz, rank, 16.0 * T::ROUNDING));
    std::iter::once(Plan::polynomial(workload.filters, lowest_bound(ritz, 1.0))).chain(deflated).collect()
}

/// A block that is sure to see this many separate clusters.
fn block_for(clusters: usize) -> usize {
    (clusters + SPARE_COLUMNS).next_multiple_of(SPARE_COLUMNS)
}

/// Forecasts of cost, in the multiply-adds of a dense product.
pub(super) struct CostModel<'a> {
    workload: &'a Workload<'a>,
    widths: Vec<(usize, usize)>,
    /// No plan is worth more work than this.
    ceiling: f64,
    points: f64,
    product: f64,
    lanes: usize,
    most_dimension: usize,
    block: usize,
    /// The steps of a fresh run.
    steps: usize,
}

impl<'a> CostModel<'a> {
    pub fn new<T: Precision>(walk: &Walk<'_, T>, workload: &'a Workload<'a>, ceiling: f64) -> Self {
        let points = walk.points();
        let most_dimension = (points / 2).min(BASIS_BYTES / size_of::<T>() / points);
        let (block, steps) = match walk.options.components {
            clusters @ 2..=slow_modes::MOST => (block_for(clusters), WIDENED_STEPS),
            _ if walk.is_small() => (BLOCK / 2, FIRST_NARROW_STEPS),
            _ => (BLOCK, FIRST_STEPS),
        };
        Self {
            workload,
            widths: workload.widths(if walk.is_small() { 1 } else { T::LANES }).collect(),
            ceiling,
            points: points as f64,
            product: walk.cost(),
            lanes: T::LANES,
            most_dimension,
            block,
            steps,
        }
    }

    /// The size of a first Lanczos run, unless there are too few points for one.
    fn first_dimension(&self) -> Option<usize> {
        let steps = (self.most_dimension / self.block).min(self.steps);
        (steps >= 3 && self.most_dimension >= 3 * BLOCK).then_some(steps * self.block)
    }

    /// The cost of that run.
    pub fn first_run(&self) -> Option<f64> {
        Some(self.lanczos(0, self.first_dimension()?))
    }

    /// Moves to a block wider than the number of clusters, and gives the size of a fresh run if one is worth it.
    fn widen_block(&mut self, ritz: &Ritz, plans: &[Plan]) -> Option<usize> {
        let clusters = ritz.counts().nth(self.block - 1).unwrap_or_default() as usize;
        (self.block, self.steps) = (block_for(clusters).max(self.block + SPARE_COLUMNS), WIDENED_STEPS);
        self.first_dimension()
            .filter(|&dimension| self.lanczos(0, dimension) < WIDENED_SHARE * self.work(plans))
    }

    /// The dimension that promises the largest saving, if any does.
    fn next_dimension(&self, ritz: &Ritz, plans: &[Plan]) -> Option<usize> {
        let (now, work) = (ritz.values.len(), self.work(plans));
        let larger = [1.25, 1.6, 2.0, 3.0, 4.5]
            .map(|growth| ((growth * now as f64) as usize).next_multiple_of(self.block));
        // Forecasts can keep promising, so the whole run is held to the work that it could save.
        let affordable =
            |&dimension: &usize| dimension <= self.most_dimension && self.lanczos(0, dimension) < work;
        let saving = |dimension: usize| {
            let cut = self.reachable_cut(ritz, dimension)?;
            let forecast = self.work(&[Plan::ideal(self.workload.filters, lowest_bound(ritz, cut), cut)]);
            Some((work - forecast - RISK * self.lanczos(now, dimension), dimension))
        };
        let savings =
            larger.into_iter().filter(affordable).filter_map(saving).filter(|(saving, _)| *saving > 0.0);
        savings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, dimension)| dimension)
    }

    /// Products, reorthogonalisation and one dense eigendecomposition.
    fn lanczos(&self, from: usize, to: usize) -> f64 {
        let (from, to) = (from as f64, to as f64);
        // The eigendecomposition is always in double precision, so it weighs more beside single-precision products.
        let dense = to * to * (1.25 * to + 500.0) * self.lanes as f64;
        (to - from) * self.product + 2.0 * self.points * (to * to - from * from) + dense
    }

    /// For each batch of signals, the best plan, its degree and the batch's width.
    fn choices(&self, plans: &[Plan]) -> impl Iterator<Item = (usize, usize, usize)> {
        self.widths.iter().filter_map(move |&(first, width)| {
            // Signals that start at a coarser filter have been through a finer one, and are smaller and smoother.
            let whole = if first == 0 { 1.0 } else { 0.3 } / self.workload.accuracy;
            let norm = LargestNorm { whole, remainder: whole / (1.0 + first as f64) };
            let degree_of =
                |plan: &Plan| Some(degree(&plan.truncate(first..self.workload.filters.len(), norm)?));
            let (degree, plan) =
                plans.iter().enumerate().filter_map(|(index, plan)| Some((degree_of(plan)?, index))).min()?;
            Some((plan, degree, width))
        })
    }

    /// The cost of the workload with these plans.
    pub fn work(&self, plans: &[Plan]) -> f64 {
        let products: usize = self.choices(plans).map(|(_, degree, width)| degree * width).sum();
        self.ceiling.min(products as f64 * (self.product + RECURRENCE_COST * self.points))
    }

    /// The first plan, and those that some batch is expected to use.
    fn useful(&self, plans: Vec<Plan>) -> Vec<Plan> {
        let used: Vec<usize> = self.choices(&plans).map(|(plan, ..)| plan).chain([0]).collect();
        plans
            .into_iter()
            .enumerate()
            .filter(|(index, _)| used.contains(index))
            .map(|(_, plan)| plan)
            .collect()
    }

    /// The lowest value above which a basis of this dimension should find every eigenpair. It needs room for them
    /// all, and steps enough for a polynomial to tell them from the rest.
    fn reachable_cut(&self, ritz: &Ritz, dimension: usize) -> Option<f64> {
        let steps = |cut: f64| -0.45 * self.workload.accuracy.ln() / (1.0 - cut).sqrt();
        let needed = |&(cut, count): &(f64, f64)| (2.0 + cut) * count + steps(cut) * self.block as f64;
        let cuts = ritz.values.iter().copied().zip(ritz.counts());
        cuts.filter(|cut| needed(cut) <= dimension as f64).last().map(|(cut, _)| cut)
    }
}
