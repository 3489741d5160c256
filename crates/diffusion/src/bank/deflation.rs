//! How many eigenvectors are worth finding.
//!
//! Each one taken out of the spectrum lowers the degree that the rest needs. On cells a few dozen bring it from
//! seventy to three; on a curve hundreds would not. A short Lanczos run shows how the eigenvalues are spread, and
//! it goes on only while a longer one promises to save more products than it costs. A wrong guess here costs
//! time, never accuracy: what a plan may do is decided by its own error bounds.

use super::Demand;
use super::loads::Load;
use super::plan::{Plan, degree, lowest_bound};
use super::walk::Walk;
use crate::{Block, Error, Lanczos, Real, Ritz};

const BLOCK: usize = 16;
/// Enough to converge on quickly mixing data, and to see the shape of any spectrum.
const FIRST_STEPS: usize = 8;
/// The first run may cost this share of the work that would be done without it.
const FIRST_STAKE: f64 = 0.25;
/// A longer run must promise to save this many times its cost.
const RISK: f64 = 1.6;
const BASIS_BYTES: usize = 1 << 30;
/// What a step of the recurrence costs a point, beside its product.
const RECURRENCE_COST: f64 = 30.0;

pub(super) struct Deflation<T> {
    pub eigenvalues: Vec<f64>,
    pub modes: Block<T>,
    pub plans: Vec<Plan>,
    /// The most that the second eigenvalue can be.
    pub second: f64,
}

/// What meeting the demand would cost with these plans, in the multiply-adds of a dense product.
pub(super) fn work<T: Real>(walk: &Walk<'_, T>, demand: &Demand<'_>, plans: &[Plan]) -> f64 {
    Budget::new(walk, demand, f64::INFINITY).work(plans)
}

/// Better plans than those given, if looking for them is worth the time when another method would cost `ceiling`.
pub(super) fn deflate<T: Real>(
    walk: &Walk<'_, T>,
    demand: &Demand<'_>,
    plans: &[Plan],
    ceiling: f64,
) -> Result<Option<Deflation<T>>, Error> {
    let mut budget = Budget::new(walk, demand, ceiling);
    let Some(mut dimension) = budget.first_dimension(plans) else { return Ok(None) };
    let (mut lanczos, generator) = (Lanczos::new(walk.points(), BLOCK), walk.symmetric_generator());
    let (ritz, plans) = loop {
        while lanczos.dimension() < dimension {
            lanczos.step(&generator)?;
        }
        let mut ritz = lanczos.ritz()?;
        ritz.values.iter_mut().for_each(|value| *value = (*value + 1.0).min(1.0));
        let plans = budget.useful(candidates::<T>(&ritz, demand));
        // With more separate clusters than the block has columns, only a wider block can be sure of them all.
        let is_crowded = ritz.separation(0) < 1e-5;
        if is_crowded {
            let clusters = ritz.counts().nth(budget.block - 1).unwrap_or_default() as usize;
            budget.block = (clusters + BLOCK / 2).max(budget.block + 1).next_multiple_of(BLOCK);
        }
        match if is_crowded { budget.first_dimension(&plans) } else { budget.next_dimension(&ritz, &plans) } {
            Some(next) => dimension = next,
            None => break (ritz, plans),
        }
        if is_crowded {
            lanczos = Lanczos::new(walk.points(), budget.block);
        }
    };
    let rank = plans.iter().map(|plan| plan.rank).max().unwrap_or(0);
    let scales: Vec<T> = walk.stationary().iter().map(|share| T::from_f64(share.sqrt().recip())).collect();
    Ok(Some(Deflation {
        // The largest is exactly 1. A long diffusion would multiply even its rounding error into a wrong mean.
        eigenvalues: std::iter::once(&1.0).chain(&ritz.values[1..]).take(rank).copied().collect(),
        modes: lanczos.vectors(&ritz, rank).scale_rows(&scales),
        second: if rank > 0 { ritz.values[1] + ritz.residuals[1] } else { 1.0 },
        plans,
    }))
}

fn candidates<T: Real>(ritz: &Ritz, demand: &Demand<'_>) -> Vec<Plan> {
    let ranks = [1, 2, 3, 4, 6, 8, 10].map(|sixteenths| ritz.values.len() * sixteenths / 16);
    let deflated =
        ranks.into_iter().map(|rank| Plan::deflated(demand.filters, ritz, rank, 16.0 * T::ROUNDING));
    std::iter::once(Plan::polynomial(demand.filters, lowest_bound(ritz, 1.0))).chain(deflated).collect()
}

/// Forecasts of cost, in the multiply-adds of a dense product.
struct Budget<'a> {
    demand: &'a Demand<'a>,
    widths: Vec<(usize, usize)>,
    /// No plan is worth more work than this.
    ceiling: f64,
    points: f64,
    product: f64,
    lanes: usize,
    most_dimension: usize,
    block: usize,
}

impl<'a> Budget<'a> {
    fn new<T: Real>(walk: &Walk<'_, T>, demand: &'a Demand<'a>, ceiling: f64) -> Self {
        let points = walk.points();
        let most_dimension = (points / 2).min(BASIS_BYTES / size_of::<T>() / points);
        Self {
            demand,
            widths: demand.widths::<T>().collect(),
            ceiling,
            points: points as f64,
            product: walk.cost(),
            lanes: T::LANES,
            most_dimension,
            block: BLOCK,
        }
    }

    fn first_dimension(&self, plans: &[Plan]) -> Option<usize> {
        let dimension = (self.most_dimension / self.block).min(FIRST_STEPS) * self.block;
        let is_cheap = self.lanczos(0, dimension) < FIRST_STAKE * self.work(plans);
        (dimension >= 3 * self.block && is_cheap).then_some(dimension)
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
            let forecast = self.work(&[Plan::ideal(self.demand.filters, lowest_bound(ritz, cut), cut)]);
            Some((work - forecast - RISK * self.lanczos(now, dimension), dimension))
        };
        let savings =
            larger.into_iter().filter(affordable).filter_map(saving).filter(|(saving, _)| *saving > 0.0);
        savings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, dimension)| dimension)
    }

    /// Products, reorthogonalisation and one dense eigendecomposition.
    fn lanczos(&self, from: usize, to: usize) -> f64 {
        let (from, to) = (from as f64, to as f64);
        // It is in double precision, however many lanes the products have.
        let dense = to * to * (1.25 * to + 500.0) * self.lanes as f64;
        (to - from) * self.product + 2.0 * self.points * (to * to - from * from) + dense
    }

    /// For each batch of signals, the best plan, its degree and the batch's width.
    fn choices(&self, plans: &[Plan]) -> impl Iterator<Item = (usize, usize, usize)> {
        self.widths.iter().filter_map(move |&(first, width)| {
            // Signals that start at a coarser filter have been through a finer one, and are smaller and smoother.
            let whole = if first == 0 { 1.0 } else { 0.3 } / self.demand.accuracy;
            let load = Load { whole, remainder: whole / (1.0 + first as f64) };
            let degree_of =
                |plan: &Plan| Some(degree(&plan.truncate(first..self.demand.filters.len(), load)?));
            let (degree, plan) =
                plans.iter().enumerate().filter_map(|(index, plan)| Some((degree_of(plan)?, index))).min()?;
            Some((plan, degree, width))
        })
    }

    fn work(&self, plans: &[Plan]) -> f64 {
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
        let steps = |cut: f64| -0.45 * self.demand.accuracy.ln() / (1.0 - cut).sqrt();
        let needed = |&(cut, count): &(f64, f64)| (2.0 + cut) * count + steps(cut) * self.block as f64;
        let cuts = ritz.values.iter().copied().zip(ritz.counts());
        cuts.filter(|cut| needed(cut) <= dimension as f64).last().map(|(cut, _)| cut)
    }
}
