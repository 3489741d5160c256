//! The headline kernels beside the most that the machine's multiply-add units and its memory can do.

use anyhow::Result;
use mscat::diffusion::lowlevel::{Block, Workload};
use mscat::diffusion::{Diffusion, Filter, Markov, Strategy};
use mscat::graph::{Search, SparseGraph, Sparsity, nearest_neighbours};
use mscat::progress::UNWATCHED;
use mscat_datasets::clouds::{Cloud, white_noise};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::cells::cells;
use super::print_row;
use super::workbench::{Workbench, time};

/// Independent chains of multiply-adds that touch no memory. Gives the flops that it did.
struct Spin;

impl WithSimd for Spin {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        const ROUNDS: usize = 20_000_000;
        let half = simd.splat_f32s(std::hint::black_box(0.5));
        let mut chains = std::hint::black_box([half; 12]);
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = simd.mul_add_e_f32s(*chain, half, half);
            }
        }
        (2 * ROUNDS * size_of_val(&std::hint::black_box(chains)) / size_of::<f32>()) as f64
    }
}

fn flops_a_second() -> Result<f64> {
    let mut flops = 0.0;
    let seconds = time(|| {
        flops = rayon::broadcast(|_| Arch::new().dispatch(Spin)).iter().sum();
        anyhow::Ok(())
    })?;
    Ok(flops / seconds)
}

/// The rate of reading an array far larger than the caches.
fn bytes_a_second() -> Result<f64> {
    let words: Vec<u64> = (0..1 << 26).collect();
    let read = |chunk: &[u64]| Arch::new().dispatch(|| chunk.iter().fold(0, |all, word| all ^ word));
    let seconds = time(|| anyhow::Ok(words.par_chunks(1 << 20).map(read).max()))?;
    Ok(size_of_val(&*words) as f64 / seconds)
}

/// The seconds that a low-pass filter takes on some signals, with no eigenvectors to help it.
fn filter(walk: &Markov, steps: f64, columns: usize) -> Result<f64> {
    let filters = [Filter::low_pass(steps)];
    let bank = walk.bank::<f32>(&Workload::once(&filters, 1, 1e-5), UNWATCHED)?;
    let signals = Block::from_rows(walk.points(), columns, |point, row| row.fill((point as f32).sin()));
    // At this tolerance no term is dropped, so there is one product for each step.
    time(|| anyhow::Ok(bank.apply(&signals, 0..1, &vec![1e-12; columns], UNWATCHED)?.len()))
}

pub fn kernels(bench: &Workbench) -> Result<()> {
    let peak = flops_a_second()?;
    let beside_peak = |job: &str, ours: f64, multiply_adds: usize| {
        print_row(
            job,
            ours,
            &format!("the peak, {:.0} GFLOP/s", peak / 1e9),
            2.0 * multiply_adds as f64 / peak,
        );
    };

    let (points, kind) = cells(bench, 12_000, 24)?;
    let walk = Markov::all_pairs(points.view(), 3)?;
    for columns in [16, 32, 80] {
        let job = format!("one step of {columns} signals on 12000 {kind} cells");
        beside_peak(&job, filter(&walk, 1.0, columns)?, points.nrows().pow(2) * columns);
    }

    let (roll, filters) = (Cloud::SwissRoll.sample(1_000, 3, 0), [Filter::low_pass(256.0)]);
    let walk = Markov::all_pairs(roll.view(), 3)?.with_strategy(Strategy::Squaring);
    let workload = Workload::once(&filters, 10_000, 1e-5);
    let ours =
        time(|| walk.bank::<f32>(&workload, UNWATCHED)?.optimise(&workload, f64::INFINITY, UNWATCHED))?;
    beside_peak("a kernel of 1000 simulated points, squared 8 times", ours, 8 * roll.nrows().pow(3) / 2);

    // In so many dimensions the tree spares no distance.
    let noise = white_noise(10_000, 200, 0);
    let ours = time(|| nearest_neighbours(noise.view(), 3, Search::Exact))?;
    beside_peak("3 neighbours of 10000 noise points x 200", ours, noise.nrows() * noise.len());

    let (points, kind) = cells(bench, 100_000, 14)?;
    let graph = SparseGraph::new(points.view(), 3, Sparsity { neighbours: Some(15), ..Sparsity::default() })?;
    // A step reads each entry and its column, two blocks and half a sum, and writes one block and half a sum.
    let bytes = 32 * (8 * graph.weights.nnz() + 4 * points.nrows() * 32 * size_of::<f32>());
    let (ours, rate) = (filter(&graph.into(), 32.0, 32)?, bytes_a_second()?);
    let job = format!("32 steps of 32 signals on 100000 {kind} cells, 15 neighbours");
    print_row(&job, ours, &format!("the memory, {:.0} GB/s", rate / 1e9), bytes as f64 / rate);
    Ok(())
}
