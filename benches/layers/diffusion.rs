//! Affinities to the semigroup, on simulated clouds.

use criterion::{Criterion, criterion_group, criterion_main};
use mscat::diffusion::lowlevel::{Block, Workload};
use mscat::diffusion::{Diffusion, Eigenpairs, Filter, Markov};
use mscat::graph::icosphere;
use mscat::progress::UNWATCHED;
use mscat_datasets::clouds::Cloud;

fn powers(criterion: &mut Criterion) {
    let filters: Vec<Filter> = (0..9).map(|j| Filter::low_pass(f64::from(1 << j))).collect();
    let workload = Workload::once(&filters, 240, 1e-5);
    for cloud in [Cloud::Cells, Cloud::SwissRoll] {
        let points = cloud.sample(4_000, 24, 0);
        let walk = Markov::all_pairs(points.view(), 3).unwrap();
        let prepare = || {
            let mut bank = walk.bank::<f32>(&workload, UNWATCHED).unwrap();
            bank.optimise(&workload, f64::INFINITY, UNWATCHED).unwrap();
            bank
        };
        criterion.bench_function(&format!("prepare/{cloud:?}"), |b| b.iter(prepare));
        let bank = prepare();
        let signals = Block::from_rows(4_000, 24, |row, values| {
            (0..24).for_each(|k| values[k] = points[(bank.point(row), k)] as f32)
        });
        criterion.bench_function(&format!("apply/{cloud:?}"), |b| {
            b.iter(|| bank.apply(&signals, 0..9, &[1e-4; 24], UNWATCHED).unwrap())
        });
    }
}

fn eigenpairs(criterion: &mut Criterion) {
    for level in [4, 6] {
        let laplacian = icosphere(level).unwrap().laplacian().unwrap();
        let name = format!("81 eigenpairs/{}", laplacian.masses.len());
        criterion.bench_function(&name, |b| b.iter(|| Eigenpairs::lowest(&laplacian, 81, 1e-4).unwrap()));
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = powers, eigenpairs }
criterion_main!(benches);
