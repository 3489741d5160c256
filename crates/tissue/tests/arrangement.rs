//! The features against their formulas over all pairs, their invariances, and awkward images.

use std::ops::ControlFlow;

use mscat_tissue::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use mscat_tissue::progress::watched;
use mscat_tissue::{Error, Feature, Scales, Signal, Spatial, Tissue};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SIGNALS: [Signal; 5] =
    [Signal::Type(0), Signal::Type(1), Signal::Type(9), Signal::Marker(0), Signal::Marker(1)];

/// Cells with types in stripes, one type absent, and a marker far from zero.
struct Slide {
    positions: Array2<f64>,
    markers: Array2<f64>,
    types: Vec<Option<u32>>,
}

impl Slide {
    fn at(positions: Array2<f64>, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let wave = positions.column(0).mapv(|x| (x / 2.0).sin());
        let markers = Array2::from_shape_fn((wave.len(), 2), |(cell, marker)| {
            1e6 * marker as f64 + wave[cell] + random.gen_range(0.0..2.0)
        });
        let kind = |&wave: &f64| {
            [Some(u32::from(wave > 0.5)), Some(2), None][random.gen_range(0..6usize).saturating_sub(3)]
        };
        Self { types: wave.iter().map(kind).collect(), positions, markers }
    }

    fn uniform(cells: usize, dimension: usize, side: f64, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(!seed);
        Self::at(Array2::from_shape_simple_fn((cells, dimension), || random.gen_range(0.0..side)), seed)
    }

    fn tissue(&self) -> Tissue<'_> {
        Tissue::new(self.positions.view()).with_markers(self.markers.view()).with_types(&self.types)
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            positions: self.positions.select(Axis(0), rows),
            markers: self.markers.select(Axis(0), rows),
            types: rows.iter().map(|&row| self.types[row]).collect(),
        }
    }

    fn signal(&self, signal: Signal) -> Array1<f64> {
        match signal {
            Signal::Type(own) => self.types.iter().map(|&kind| f64::from(kind == Some(own))).collect(),
            Signal::Marker(column) => self.markers.column(column).to_owned(),
        }
    }

    /// A ring's weights between all pairs of distinct cells, for radii of 1, 2, 4 and so on.
    fn ring(&self, ring: usize) -> Array2<f64> {
        let disc =
            |ring: usize, squared: f64| ((4.0 - squared / 4f64.powi(ring as i32)) / 3.0).clamp(0.0, 1.0);
        Array2::from_shape_fn((self.types.len(), self.types.len()), |(a, b)| {
            let squared: f64 =
                self.positions.row(a).iter().zip(self.positions.row(b)).map(|(a, b)| (a - b).powi(2)).sum();
            f64::from(a != b)
                * (disc(ring, squared) - ring.checked_sub(1).map_or(0.0, |inner| disc(inner, squared)))
        })
    }

    fn oracle(&self) -> Vec<f64> {
        let n = self.types.len() as f64;
        let rings: Vec<_> = (0..4).map(|ring| self.ring(ring)).collect();
        let z = SIGNALS.map(|signal| {
            let values = self.signal(signal);
            (&values - values.sum() / n) / values.std(0.0).max(1e-300)
        });
        let correlation = |[a, b]: [usize; 2], ring: usize| {
            let w = &rings[ring];
            (z[a].dot(&w.dot(&z[b])) + w.sum() * z[a].dot(&z[b]) / n / (n - 1.0)) / (w.sum() + 10.0)
        };
        let value = |feature| match feature {
            Feature::Covariance { pair, ring } => correlation(pair, ring) - correlation(pair, ring + 1),
            Feature::ThirdMoment { signal, ring } => {
                let triples = |z: &Array1<f64>| (z * rings[ring].dot(z) * rings[ring + 2].dot(z)).sum();
                let (weight, skew) = (triples(&Array1::ones(n as usize)), z[signal].powi(3).sum() / n);
                (triples(&z[signal]) - weight * 2.0 * skew / (n - 1.0) / (n - 2.0))
                    / (weight + 10.0)
                    / skew.hypot(1.0)
            }
        };
        spatial().columns().map(value).collect()
    }
}

fn spatial() -> Spatial {
    Spatial::new(Scales::new(vec![1.0, 2.0, 4.0, 8.0, 16.0]).unwrap(), SIGNALS).unwrap()
}

fn features(slide: &Slide) -> Vec<f64> {
    spatial().features(slide.tissue()).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (column, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "column {column} is {found}, not {expected}");
    }
}

#[test]
fn features_follow_their_formulas_on_ordinary_and_awkward_images() {
    let base = Slide::uniform(300, 2, 17.0, 1).positions;
    let slides = [
        Slide::uniform(900, 2, 45.0, 2),
        Slide::uniform(700, 3, 12.0, 3),
        Slide::uniform(1200, 2, 20.0, 9),
        Slide::uniform(5, 2, 6.0, 4),
        Slide::at(base.mapv(|at| (at / 4.0).round() * 4.0), 5),
        Slide::at(Array2::ones((70, 2)), 6),
        Slide::at(Array2::from_shape_fn((200, 2), |(cell, _)| cell as f64), 7),
        Slide::at(concatenate![Axis(0), base, &base + 1e7, array![[-1e9, 3.0]]], 8),
    ];
    slides.iter().for_each(|slide| assert_close(&features(slide), &slide.oracle(), 1e-5));
    assert!(features(&slides[0]).iter().any(|value| value.abs() > 0.1));
    assert!(features(&Slide::uniform(1, 2, 1.0, 9)).iter().all(|&value| value == 0.0));
}

#[test]
fn neighbourhoods_are_the_means_over_discs() {
    let slide = Slide::uniform(400, 2, 30.0, 1);
    let found = spatial().neighbourhoods(slide.tissue()).unwrap();
    let mut disc = Array2::eye(400);
    for ring in 0..4 {
        disc += &slide.ring(ring);
        let standardised = |signal: Signal| {
            let values = slide.signal(signal);
            (disc.dot(&values) / disc.sum_axis(Axis(1)) - values.sum() / 400.0) / values.std(0.0)
        };
        let products = spatial().local_products(slide.tissue(), [1, 3], ring).unwrap();
        assert_close(&products, &(standardised(SIGNALS[1]) * standardised(SIGNALS[3])).to_vec(), 1e-5);
        for (place, &signal) in SIGNALS[..4].iter().enumerate() {
            let expected = disc.dot(&slide.signal(signal)) / disc.sum_axis(Axis(1));
            assert_close(
                &found.slice(s![.., place, ring]).mapv(f64::from).to_vec(),
                &expected.to_vec(),
                1e-5,
            );
        }
    }
}

#[test]
fn rigid_motion_and_the_order_of_rows_change_neither_the_features_nor_their_control() {
    let slide = Slide::uniform(800, 2, 30.0, 1);
    let mut rows: Vec<usize> = (0..800).collect();
    rows.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    let mut moved = slide.select(&rows);
    moved.positions = moved.positions.dot(&array![[0.6, 0.8], [0.8, -0.6]]) + 5e4;
    assert_close(&features(&moved), &features(&slide), 1e-6);

    let control = |slide: &Slide| {
        let positions = slide.tissue().shuffled_positions(3).unwrap();
        spatial().features(slide.tissue().at(positions.view())).unwrap()
    };
    assert_close(&control(&moved), &control(&slide), 1e-6);
    assert!(control(&slide).iter().all(|value| value.abs() < 0.08));
}

#[test]
fn the_mean_over_every_shuffle_is_zero() {
    let slide = Slide::at(array![[0.0, 0.0], [1.0, 0.5], [3.0, 0.0], [4.0, 3.0], [9.0, 1.0]], 4);
    let orders = (0..5usize.pow(5)).map(|code| [1, 5, 25, 125, 625].map(|unit| code / unit % 5));
    let mut total = Array1::zeros(spatial().columns().count());
    for order in orders.filter(|order| (0..5).all(|row| order.contains(&row))) {
        total +=
            &Array1::from(features(&Slide { positions: slide.positions.clone(), ..slide.select(&order) }));
    }
    assert!(total.iter().all(|sum| sum.abs() / 120.0 < 1e-7), "{total}");
}

#[test]
fn leaving_cells_out_at_random_changes_only_the_noise() {
    let slide = Slide::uniform(40_000, 2, 200.0, 1);
    assert_close(&features(&slide.select(&Vec::from_iter(0..10_000))), &features(&slide), 0.04);
}

#[test]
fn images_are_never_linked_and_are_pooled_by_their_cells() {
    let both = Slide::uniform(600, 2, 15.0, 1);
    let images: Vec<u32> = (0..600).map(|cell| if cell % 3 == 0 { 7 } else { 2 }).collect();
    let tissue = both.tissue().with_images(&images);
    let each: Vec<_> =
        tissue.images().unwrap().iter().map(|rows| Array1::from(features(&both.select(rows)))).collect();
    assert_close(&spatial().features(tissue).unwrap(), &((2.0 * &each[0] + &each[1]) / 3.0).to_vec(), 1e-12);

    let shuffled = tissue.shuffled_positions(0).unwrap();
    let source = |cell| both.positions.outer_iter().position(|place| place == shuffled.row(cell)).unwrap();
    assert!((0..600).all(|cell| images[source(cell)] == images[cell]));
}

#[test]
fn a_window_takes_the_disc_in_the_middle_of_an_image() {
    let slide =
        Slide::at(Array2::from_shape_fn((961, 2), |(cell, axis)| [cell % 31, cell / 31][axis] as f64), 1);
    let is_near = |&cell: &usize| (&slide.positions.row(cell) - 15.0).pow2().sum() < 9.5 * 9.5;
    let disc = slide.select(&Vec::from_iter((0..961).filter(is_near)));
    assert_close(&disc.tissue().radii().unwrap(), &[9.5], 0.2);
    let mut windowed = spatial();
    windowed.set_window(9.5);
    assert_close(&windowed.features(slide.tissue()).unwrap(), &features(&disc), 1e-6);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let slide = Slide::uniform(10_000, 2, 100.0, 1);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| features(&slide))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn scales_follow_the_unit_of_length_and_the_size_of_the_images() {
    let suiting = |slide: &Slide| Scales::suiting(&[slide.tissue().survey().unwrap()]);
    let small = suiting(&Slide::uniform(500, 2, 1.0, 1)).unwrap();
    let large = suiting(&Slide::uniform(500, 2, 1000.0, 1)).unwrap();
    assert_eq!(small.rings(), 4);
    assert_close(
        large.distances(),
        &small.distances().iter().map(|at| at * 1000.0).collect::<Vec<_>>(),
        1e-9,
    );
    assert!(matches!(suiting(&Slide::at(Array2::ones((50, 2)), 0)), Err(Error::NoSpacing { .. })));
}

#[test]
fn many_signals_give_a_bounded_number_of_features() {
    let signals = (0..30).map(Signal::Type).chain((0..4000).map(Signal::Marker));
    assert!(Spatial::new(spatial().scales().clone(), signals).unwrap().columns().count() < 6000);
}

#[test]
fn bad_input_is_refused_and_work_can_be_cancelled() {
    let mut slide = Slide::uniform(20, 2, 5.0, 1);
    let failure = |tissue: Tissue| spatial().features(tissue).unwrap_err().to_string();
    assert_eq!(failure(slide.tissue().with_types(&[None])), "there are 20 positions, but 1 cell types");
    let stopped = spatial().features(watched(slide.tissue(), &|_| ControlFlow::Break(())));
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
    slide.positions[(3, 1)] = f64::NAN;
    let error = spatial().features(slide.tissue()).unwrap_err();
    assert_eq!(error.to_string(), "coordinate 2 of cell 4 is NaN, but must be finite");
    let heap = Slide::uniform(150_000, 2, 1.0, 1);
    assert!(matches!(spatial().features(heap.tissue()), Err(Error::Crowded { .. })));
}
