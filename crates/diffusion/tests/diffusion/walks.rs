//! Walks on graphs and operators that the user brings.

use std::f64::consts::TAU;
use std::ops::Range;

use mscat_diffusion::lowlevel::{Affinities, Block, FilterBank, Precision, Workload};
use mscat_diffusion::progress::Watcher;
use mscat_diffusion::{Diffusion, Error, Filter, Markov};
use ndarray::{Array2, array};
use sprs::CsMatI;

/// A ring on which each point is tied to itself and its two neighbours.
#[derive(Clone, Copy)]
struct Ring(usize);

impl<T: Precision> Affinities<T> for Ring {
    fn points(&self) -> usize {
        self.0
    }

    fn multiply(&self, rows: Range<usize>, signals: &Block<T>, tile: &mut [T]) {
        for (point, row) in rows.zip(tile.chunks_exact_mut(signals.width())) {
            row.fill(T::ZERO);
            for other in [point + self.0 - 1, point, point + 1] {
                row.iter_mut().zip(signals.row(other % self.0)).for_each(|(sum, value)| *sum += *value);
            }
        }
    }
}

impl Diffusion for Ring {
    fn points(&self) -> usize {
        self.0
    }

    fn bank<T: Precision>(
        &self,
        workload: &Workload<'_>,
        watcher: Watcher,
    ) -> Result<FilterBank<'_, T>, Error> {
        FilterBank::of_walk(*self, workload.filters, watcher)
    }
}

const POINTS: usize = 1000;

/// Checks a diffusion that is a [`Ring`], on which `place` gives each row's position.
fn assert_waves_decay_at_their_eigenvalues(ring: &impl Diffusion, place: impl Fn(usize) -> usize) {
    let angles = [0.0, 1.0, 7.0, 40.0, 333.0, 500.0].map(|wave| TAU * wave / POINTS as f64);
    let filters = [Filter::band(0.0, 1.0), Filter::band(3.0, 10.0), Filter::low_pass(1000.0)];
    let waves = Array2::from_shape_fn((POINTS, 6), |(row, wave)| (angles[wave] * place(row) as f64).cos());
    let outputs = ring.apply(&filters, waves.view(), 1e-8).unwrap();
    assert_eq!(outputs.dim(), (POINTS, 6, 3));
    for ((row, wave, filter), output) in outputs.indexed_iter() {
        let gain = filters[filter].response((1.0 + 2.0 * angles[wave].cos()) / 3.0);
        assert!((output - gain * waves[(row, wave)]).abs() < 2e-8, "{}", filters[filter]);
    }
}

#[test]
fn an_operator_from_outside_diffuses() {
    assert_waves_decay_at_their_eigenvalues(&Ring(POINTS), |row| row);
}

#[test]
fn a_sparse_graph_answers_in_the_callers_order() {
    let place = |row: usize| row * 37 % POINTS;
    let is_tied = |(i, k)| f64::from([0, 1, POINTS - 1].contains(&place(i).abs_diff(place(k))));
    let ring = CsMatI::csr_from_dense(Array2::from_shape_fn((POINTS, POINTS), is_tied).view(), 0.0);
    assert_waves_decay_at_their_eigenvalues(&Markov::from_affinities(ring).unwrap(), place);
}

#[test]
fn bad_signals_filters_and_tolerances_are_refused() {
    let ones = Array2::ones((9, 2));
    let mut broken = ones.clone();
    broken[(4, 1)] = f64::NAN;
    for (time, signals, tolerance, cause) in [
        (1.0, &broken, 1e-4, "signal 2, row 5 is NaN"),
        (1.0, &Array2::ones((8, 2)), 1e-4, "8 rows, but there are 9 points"),
        (1.0, &ones, 0.0, "tolerance is 0"),
        (-1.0, &ones, 1e-4, "time is -1"),
        (1e18, &ones, 1e-4, "must be from 0 to 1048576"),
        (0.5, &ones, 1e-4, "whole steps"),
    ] {
        let message =
            Ring(9).apply(&[Filter::low_pass(time)], signals.view(), tolerance).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(Ring(9).apply(&[], ones.view(), 1e-4).unwrap().dim(), (9, 2, 0));
    let none = Array2::ones((9, 0));
    assert_eq!(Ring(9).apply(&[Filter::low_pass(1.0)], none.view(), 1e-4).unwrap().dim(), (9, 0, 1));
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
