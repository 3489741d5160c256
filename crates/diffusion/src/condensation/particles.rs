//! The moving points. Each has a mass: the number of original points that it stands for.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::links::NeighbourGraph;

/// Merging widens a particle's gaps, so within one step it may merge again across this multiple of the median gap.
/// With a lower limit a dense spot would merge one pair per step; with none, chains of merges would join everything.
const ALLOWANCE: f64 = 2.0;

pub(super) struct Particles {
    dimension: usize,
    coordinates: Vec<f64>,
    masses: Vec<f64>,
}

impl Particles {
    /// Shifts and scales the locations to an extent of 1, so that their units cannot overflow a square.
    pub fn new(locations: ArrayView2<f64>, copies: &[usize]) -> Self {
        let offsets: Array2<f64> = &locations * 0.5 - &locations.row(0) * 0.5;
        let extent = offsets.fold(f64::MIN_POSITIVE, |extent, offset| extent.max(offset.abs()));
        Self {
            dimension: locations.ncols(),
            coordinates: offsets.iter().map(|offset| offset / extent).collect(),
            masses: copies.iter().map(|&copies| copies as f64).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.masses.len()
    }

    pub fn positions(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.len(), self.dimension), &self.coordinates).expect("one row per mass")
    }

    fn position(&self, particle: usize) -> &[f64] {
        &self.coordinates[particle * self.dimension..][..self.dimension]
    }

    /// The squared distance times the reduced mass. That is the exponent of the heat kernel between two particles
    /// whose diffusivity falls with their mass, and also what merging them adds to the sum of squares (Ward, 1963).
    fn gap(&self, a: usize, b: usize) -> f64 {
        let distance2: f64 =
            self.position(a).iter().zip(self.position(b)).map(|(x, y)| (x - y) * (x - y)).sum();
        distance2 * (self.masses[a] * self.masses[b] / (self.masses[a] + self.masses[b]))
    }

    /// Each particle's least gap, itself and the neighbour across that gap, for the half with the least gaps.
    fn closer_half(&self, links: &NeighbourGraph) -> Vec<(f64, usize, usize)> {
        let closest = |particle| {
            let gaps = links.neighbours(particle).map(|other| (self.gap(particle, other), particle, other));
            gaps.min_by(|a, b| a.0.total_cmp(&b.0)).expect("every particle has a neighbour")
        };
        let mut pairs: Vec<_> = (0..self.len()).into_par_iter().with_min_len(1024).map(closest).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.truncate(self.len().div_ceil(2));
        pairs
    }

    /// Moves every particle to its average under a Gaussian kernel, whose bandwidth is the median least gap.
    /// One bandwidth serves all, so a population far from the rest feels no pull from them.
    pub fn diffuse(&mut self, links: &NeighbourGraph) {
        let bandwidth = widest(&self.closer_half(links)).max(f64::MIN_POSITIVE);
        let mut moved = self.coordinates.clone();
        moved.par_chunks_mut(self.dimension).enumerate().with_min_len(1024).for_each(
            |(particle, average)| {
                let mut degree = self.masses[particle];
                for other in links.neighbours(particle) {
                    let weight = self.masses[other] * (-self.gap(particle, other) / bandwidth).exp();
                    degree += weight;
                    draw_towards(average, self.position(other), weight / degree);
                }
            },
        );
        self.coordinates = moved;
    }

    /// Merges the particles that have come within the median least gap of each other, closest first, but leaves
    /// at least `fewest`. The closest pair always merges. Returns each particle's new number.
    pub fn merge(&mut self, links: &NeighbourGraph, fewest: usize) -> Vec<usize> {
        let pairs = self.closer_half(links);
        let limit = ALLOWANCE * widest(&pairs);
        let mut host: Vec<usize> = (0..self.len()).collect();
        let mut left = self.len();
        for (_, a, b) in pairs {
            let (a, b) = (root(&mut host, a), root(&mut host, b));
            if left > fewest && a != b && self.gap(a, b) <= limit {
                self.absorb(a.min(b), a.max(b));
                host[a.max(b)] = a.min(b);
                left -= 1;
            }
        }
        self.compact(&host)
    }

    /// The host comes before the guest.
    fn absorb(&mut self, host: usize, guest: usize) {
        self.masses[host] += self.masses[guest];
        let (before, from_guest) = self.coordinates.split_at_mut(guest * self.dimension);
        let position = &mut before[host * self.dimension..][..self.dimension];
        draw_towards(position, from_guest, self.masses[guest] / self.masses[host]);
    }

    /// Drops the absorbed particles, and returns each particle's new number.
    fn compact(&mut self, hosts: &[usize]) -> Vec<usize> {
        let (mut numbers, mut kept) = (Vec::with_capacity(hosts.len()), 0);
        for (particle, &host) in hosts.iter().enumerate() {
            numbers.push(if host == particle { kept } else { numbers[host] });
            if host == particle {
                let start = particle * self.dimension;
                self.coordinates.copy_within(start..start + self.dimension, kept * self.dimension);
                self.masses[kept] = self.masses[particle];
                kept += 1;
            }
        }
        self.coordinates.truncate(kept * self.dimension);
        self.masses.truncate(kept);
        numbers
    }
}

fn widest(sorted_pairs: &[(f64, usize, usize)]) -> f64 {
    sorted_pairs[sorted_pairs.len() - 1].0
}

fn draw_towards(position: &mut [f64], target: &[f64], share: f64) {
    position.iter_mut().zip(target).for_each(|(x, target)| *x += share * (target - *x));
}

fn root(host: &mut [usize], mut particle: usize) -> usize {
    while host[particle] != particle {
        host[particle] = host[host[particle]];
        particle = host[particle];
    }
    particle
}
