//! Walks on graphs and operators that the user brings.

use std::f64::consts::TAU;
use std::ops::Range;

use mscat_diffusion::{Affinities, Bank, Block, Demand, Filter, Markov};
use ndarray::array;
use sprs::CsMatI;

/// A ring on which each point is tied to itself and its two neighbours.
struct Ring(usize);

impl Affinities<f64> for Ring {
    fn points(&self) -> usize {
        self.0
    }

    fn multiply(&self, rows: Range<usize>, signals: &Block<f64>, tile: &mut [f64]) {
        for (point, row) in rows.zip(tile.chunks_exact_mut(signals.width())) {
            row.fill(0.0);
            for other in [point + self.0 - 1, point, point + 1] {
                row.iter_mut().zip(signals.row(other % self.0)).for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

#[test]
fn waves_on_a_ring_decay_at_their_eigenvalues() {
    let (points, waves) = (1000, [1.0, 7.0, 40.0, 333.0, 500.0]);
    let filters = [Filter::band(0.0, 1.0), Filter::band(3.0, 10.0), Filter::low_pass(1000.0)];
    let bank = Bank::of_walk(Ring(points), &Demand::once(&filters, 5, 1e-8)).unwrap();
    let angle = |wave: f64| TAU * wave / points as f64;
    let signals = Block::from_rows(points, 5, |point, row| {
        row.copy_from_slice(&waves.map(|wave| (angle(wave) * point as f64).cos()))
    });
    for (filter, output) in filters.iter().zip(bank.apply(&signals, 0..3, &[1e-8; 5])) {
        let output = output.to_block();
        for (point, column) in ndarray::indices((points, 5)) {
            let gain = filter.response((1.0 + 2.0 * angle(waves[column]).cos()) / 3.0);
            assert!((output.row(point)[column] - gain * signals.row(point)[column]).abs() < 2e-8, "{filter}");
        }
    }
}

#[test]
fn a_matrix_that_is_no_graph_is_refused_by_name() {
    for (matrix, cause) in [
        (array![[1.0, 0.5], [0.0, 1.0]], "asymmetric"),
        (array![[1.0, -0.5], [-0.5, 1.0]], "not negative"),
        (array![[1.0, f64::INFINITY], [0.5, 1.0]], "finite"),
        (array![[1.0, 0.0], [0.0, 0.0]], "row 1 of the affinity matrix is all zeros"),
        (array![[1.0, 0.5]], "square"),
    ] {
        let message =
            Markov::from_affinities(CsMatI::csr_from_dense(matrix.view(), 0.0)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn too_many_points_for_all_pairs_are_refused() {
    let message = Markov::all_pairs(ndarray::Array2::zeros((200_001, 1)).view(), 3).unwrap_err().to_string();
    assert!(message.contains("neighbours"), "{message}");
}
