use mscat_atlas::{Atlas, Counts, Error, Pool, STEPS, Settings};
use ndarray::{Array2, Axis, s};
use serde_json::{Value, json};

use crate::{Cohort, MARKERS, alternating};

fn plain(seed: u64, samples: usize, cells: usize) -> Cohort {
    Cohort::simulate(seed, vec![(cells, [0.0; 2]); samples])
}

fn saved<T: serde::de::DeserializeOwned>(atlas: &Atlas, pointer: &str) -> T {
    serde_json::from_value(serde_json::to_value(atlas).unwrap().pointer(pointer).unwrap().clone()).unwrap()
}

/// The cells in the coordinates of the saved landmarks.
fn scaled(atlas: &Atlas, cells: &Array2<f64>) -> Array2<f64> {
    let [means, factors]: [ndarray::Array1<f64>; 2] =
        ["/scale/means", "/scale/factors"].map(|part| saved(atlas, part));
    (cells - &means) * &factors
}

#[test]
fn nearly_every_cell_is_counted_at_its_nearest_landmark() {
    let atlas = plain(0, 10, 2000).atlas(2000);
    let landmarks: Array2<f64> = saved(&atlas, "/landmarks");
    let cells = plain(1, 1, 1000).stacked();
    let nearest = |cell: ndarray::ArrayView1<f64>| {
        let distances = (&landmarks - &cell).pow2().sum_axis(Axis(1));
        (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap() as u32
    };
    let located = atlas.locate(cells.view()).unwrap();
    let right = scaled(&atlas, &cells)
        .rows()
        .into_iter()
        .zip(&located)
        .filter(|&(cell, &at)| nearest(cell) == at)
        .count();
    assert!(atlas.landmarks() > 800 && right >= 970, "{right} of 1,000 at {} landmarks", atlas.landmarks());
    assert_eq!(atlas.locate(cells.slice(s![500..501, ..])).unwrap(), [located[500]]);
}

#[test]
fn a_saved_atlas_holds_no_cell_and_opens_unchanged() {
    let mut cohort = plain(2, 8, 200);
    cohort.samples[0][(0, 0)] = 40.0;
    let atlas = cohort.atlas(200);
    let cells = scaled(&atlas, &cohort.stacked());
    for points in ["/landmarks", "/regions"].map(|part| saved::<Array2<f64>>(&atlas, part)) {
        for point in points.rows() {
            assert!((&cells - &point).pow2().sum_axis(Axis(1)).iter().all(|&distance| distance > 1e-3));
        }
    }
    assert_eq!(serde_json::from_str::<Atlas>(&serde_json::to_string(&atlas).unwrap()).unwrap(), atlas);

    let no_points = json!({"v": 1, "dim": [0, MARKERS], "data": []});
    for (part, value) in [("depth", json!(0)), ("clusters", json!([[0]])), ("regions", no_points)] {
        let mut damaged: Value = serde_json::to_value(&atlas).unwrap();
        damaged[part] = value;
        assert!(serde_json::from_value::<Atlas>(damaged).unwrap_err().to_string().contains("damaged"));
    }
}

#[test]
fn mean_abundances_do_not_depend_on_the_number_of_cells() {
    let atlas = plain(5, 10, 200).atlas(200);
    let cells = plain(6, 1, 120_000).stacked();
    let mean = |size: usize| {
        let counts: Vec<Counts> =
            cells.axis_chunks_iter(Axis(0), size).map(|part| atlas.count(part).unwrap()).collect();
        let means = [atlas.abundances(&counts), atlas.cluster_abundances(&counts)];
        means.map(|table| table.unwrap().mean_axis(Axis(0)).unwrap())
    };
    for (small, large) in mean(200).into_iter().zip(mean(20_000)) {
        let gaps = small - large;
        assert!(gaps.mean().unwrap().abs() < 0.003 && gaps.iter().all(|gap| gap.abs() < 0.05), "{gaps}");
    }
}

#[test]
fn units_do_not_matter_unless_the_scale_is_shared() {
    let mut cohort = plain(7, 8, 200);
    let counts = |cohort: &Cohort, shared_scale: bool| {
        cohort.counts(&Atlas::fit(&cohort.pools(200), &Settings { shared_scale, seed: 0 }).unwrap())
    };
    let before = [false, true].map(|shared| counts(&cohort, shared));
    cohort.samples.iter_mut().for_each(|cells| cells.column_mut(2).mapv_inplace(|value| 1024.0 * value));
    assert!(counts(&cohort, false) == before[0] && counts(&cohort, true) != before[1]);
}

#[test]
fn tiny_tied_constant_and_wide_cohorts_give_finite_rows() {
    let kinds: [fn(usize) -> f64; 3] = [|_| 0.1, |at| (at % 7 % 2) as f64, |at| (at as f64).sin()];
    for (columns, value) in [1, 2, 100].into_iter().flat_map(|columns| kinds.map(|kind| (columns, kind))) {
        let sample = |sample: usize| {
            Array2::from_shape_fn((20, columns), |(row, column)| value(97 * sample + 31 * row + column))
        };
        let cohort = Cohort { samples: (0..8).map(sample).collect(), planted: Vec::new() };
        let atlas = cohort.atlas(20);
        let counts = cohort.counts(&atlas);
        let table = atlas.abundances(&counts).unwrap();
        assert_eq!(table.dim(), (8, STEPS.len() * atlas.landmarks()));
        assert!(
            table.iter().chain(&atlas.cluster_abundances(&counts).unwrap()).all(|value| value.is_finite())
        );
        let map = cohort.discover(&atlas, &alternating(8)).map(&atlas, cohort.stacked().view()).unwrap();
        assert!(map.len() == 160 && map.iter().all(|cell| (0.0..=1.0).contains(&cell.x)));
    }
}

#[test]
fn bad_input_is_named() {
    let mut cells = plain(8, 1, 50).stacked();
    let fit = |cells: ndarray::ArrayView2<f64>| Atlas::fit(&[Pool::whole(cells)], &Settings::default());
    let atlas = fit(cells.view()).unwrap();
    assert!(matches!(fit(cells.slice(s![..9, ..])), Err(Error::TooFewCells { found: 9, .. })));
    assert!(matches!(Atlas::fit(&[], &Settings::default()), Err(Error::TooFewCells { found: 0, .. })));
    assert!(matches!(
        atlas.count(cells.slice(s![.., ..2])),
        Err(Error::Shape { expected: MARKERS, found: 2, .. })
    ));
    assert!(matches!(
        atlas.abundances(&[Counts(vec![0; atlas.landmarks()])]),
        Err(Error::TooFewCells { .. })
    ));
    cells[(7, 3)] = f64::NAN;
    assert!(matches!(atlas.count(cells.view()), Err(Error::NotFinite { row: 7, column: 3 })));
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let cohort = Cohort::simulate(
        9,
        (0..12).map(|sample| (if sample < 2 { 9000 } else { 500 }, [0.05 * f64::from(sample % 2), 0.0])),
    );
    let run = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let atlas = cohort.atlas(300);
            (atlas.abundances(&cohort.counts(&atlas)).unwrap(), cohort.discover(&atlas, &alternating(12)))
        })
    };
    assert!(run(1) == run(3));
}
