//! A label reaches no model by way of cell counts, row numbers, pasted columns or copies.

use mscat::cohort::{Cohort, Config, Features, Note, Points, Sample, Sampling, Study};
use mscat::options::CellCount;
use ndarray::{Array2, Axis, concatenate, s};

use crate::honesty::{assert_chance, over_cohorts};
use crate::{assert_refused, noise, quick, sample, shifted, study};

fn skewed(sizes: impl Fn(usize) -> usize, seed: u64) -> Vec<Sample> {
    (0..24)
        .map(|index| sample(index, index % 2, noise(sizes(index), 4, 100 * seed + index as u64).exp()))
        .collect()
}

fn markers(study: &Study<'_>) -> Vec<String> {
    study.featuriser().points().unwrap().panel.names()
}

#[test]
fn skewed_markers_do_not_give_the_cell_count_away() {
    let by_class = |index: usize| [40, 400][index % 2];
    assert_chance(over_cohorts(&quick(), |seed| skewed(by_class, seed)));

    let evened = study(skewed(by_class, 0), &quick()).unwrap();
    assert!(evened.notes().contains(&Note::EqualSize { points: 40 }));
    let (model, large) = (evened.fit().unwrap(), &skewed(by_class, 0)[1]);
    let row: Features = model.featuriser().features(large).unwrap();
    assert_eq!((row.points, &row), (400, &evened.features().unwrap()[1]));

    let unrelated = study(skewed(|index| by_class(index / 2), 0), &quick()).unwrap();
    assert_eq!(unrelated.featuriser().points().unwrap().most_points, None);
}

#[test]
fn a_limit_on_blocks_is_one_for_all_samples_and_is_saved() {
    let samples = || skewed(|index| [200, 900][index / 2 % 2], 0);
    let with = |blocks| study(samples(), &Config { sampling: Some(Sampling::Blocks(50)), blocks, ..quick() });
    let [usual, all, four] =
        [None, Some(CellCount::All), Some(CellCount::Count(4))].map(|blocks| with(blocks).unwrap());
    let limits = [&usual, &all, &four].map(|study| study.featuriser().points().unwrap().most_blocks);
    assert_eq!(limits, [Some(400), None, Some(4)]);

    // A large sample then has the moments of 200 of its cells, but the summaries of them all.
    let (limited, whole) = (four.features().unwrap(), all.features().unwrap());
    let names = markers(&four);
    let drawn = mscat::cells::drawn(&noise(900, 4, 2).exp(), &names, 200, 0);
    assert_eq!(limited[2].moments, all.featuriser().features(&sample(2, 0, drawn)).unwrap().moments);
    assert_eq!((&limited[2].summary, &limited[0]), (&whole[2].summary, &whole[0]));
    assert_eq!(four.fit().unwrap().featuriser().features(&samples()[2]).unwrap().moments, limited[2].moments);

    assert_refused(with(Some(CellCount::Count(0))), &["blocks", "at least 1"]);
    let config = Config { sampling: Some(Sampling::Whole), blocks: Some(CellCount::All), ..quick() };
    assert_refused(study(samples(), &config), &["blocks", "not cut into blocks"]);
}

#[test]
fn row_numbers_and_pasted_labels_are_no_markers() {
    let padded = |index: usize| {
        let extra = Array2::from_shape_fn((60, 4), |(row, column)| {
            [1000 * index + 7 * row, 60 * index + row * 7 % 60, index % 2, row * (index + 1) % 9][column]
                as f64
        });
        let cells = concatenate![Axis(1), noise(60, 1, index as u64), extra];
        Sample::new(index.to_string(), Points::named(["CD4", "X", "orig", "responder", "counts"], cells))
    };
    for components in [None, Some(2)] {
        let mut config = quick();
        config.preparation.components = components;
        let study = study((0..8).map(padded).collect(), &config).unwrap();
        assert_eq!(study.featuriser().points().unwrap().panel.names(), ["CD4", "counts"]);
    }
    let mut config = quick();
    config.preparation.markers = Some(vec!["X".into(), "CD4".into()]);
    assert_eq!(markers(&study((0..8).map(padded).collect(), &config).unwrap()), ["X", "CD4"]);
}

#[test]
fn names_tell_antigens_from_isotopes_and_indices() {
    let antigens = ["HLA-BC", "DNA-PKcs", "PD-1", "Id2", "PC1", "CD103"];
    let others = [
        "Ir191",
        "191Ir",
        "Pt195",
        "Pd102",
        "L/D",
        "DNA1",
        "BC2",
        "OmiqFileIndex",
        "Original_row",
        "SOM_node",
        "pop_id",
    ];
    let names = [&antigens[..], &others].concat();
    let only = Sample::new("only", Points::named(names.clone(), noise(20, names.len(), 0)));
    assert_eq!(markers(&study(vec![only], &quick()).unwrap()), antigens);
}

#[test]
fn copies_in_another_order_stay_in_one_fold() {
    let twins = |seed: u64| {
        let twin = |index: usize| {
            let cells = noise(40, 3, 100 * seed + index as u64 / 2);
            sample(index, index / 2 % 2, cells.slice(s![..;[1, -1][index % 2], ..]).to_owned())
        };
        (0..40).map(twin).collect()
    };
    assert_chance(over_cohorts(&quick(), twins));
    let study = study(twins(0), &quick()).unwrap();
    let pairs = (0..20).map(|pair| [2 * pair, 2 * pair + 1].map(|index| format!("s{index}"))).collect();
    assert!(study.notes().contains(&Note::Copies(pairs)));
    assert!(
        study.evaluate_beside(&[]).unwrap().samples.chunks(2).all(|pair| pair[0].patient == pair[1].patient)
    );
}

#[test]
fn explosive_settings_are_refused_before_any_work() {
    let mut config = quick();
    config.transform.signals = mscat::SignalFamily::Diracs(usize::MAX);
    assert_refused(config.validate(), &["features", "1000000"]);
    let mut config = quick();
    let scattering = &mut config.transform.scattering;
    (scattering.scales, scattering.order, scattering.moments) = (16, 5, 16);
    assert_refused(study(vec![sample(0, 0, noise(20, 30, 0))], &config), &["features", "limit"]);
    assert_refused(Config { repeats: 10_000, ..quick() }.validate(), &["`repeats`", "1,000"]);
    assert_refused(Config { repeats: 1000, permutations: 9999, ..quick() }.validate(), &["`permutations`"]);
    let cohort = Cohort::new(shifted(40)).unwrap();
    assert!(cohort.design(&Config { folds: usize::MAX, ..quick() }).is_ok());
    assert_refused(
        cohort.design(&Config { folds: 20, repeats: 1000, lowers_repeats: false, ..quick() }),
        &["`folds` times", "10000"],
    );
    let named = |(index, one): (usize, Sample)| one.with("label", format!("c{}", index / 2));
    let cohort = Cohort::new(shifted(514).into_iter().enumerate().map(named)).unwrap();
    assert_refused(cohort.design(&quick()), &["classes is 257"]);
}

#[test]
fn one_number_spelt_in_two_ways_is_one_class() {
    let spelt = |(index, one): (usize, Sample)| one.with("label", ["1", "1.0", "10", "10,00"][index % 4]);
    let cohort = Cohort::new(shifted(12).into_iter().enumerate().map(spelt)).unwrap();
    assert_eq!(cohort.design(&quick()).unwrap().classes(), ["1", "10"]);
}

#[test]
fn sizes_that_differ_too_little_to_be_evened_leak_nothing() {
    // Two classes of the same sizes, but for three large samples more in the second.
    let sizes = |index: usize| if index / 2 < 4 + 3 * (index % 2) { 400 } else { 40 };
    assert_eq!(study(skewed(sizes, 0), &quick()).unwrap().featuriser().points().unwrap().most_points, None);
    assert_chance(over_cohorts(&quick(), |seed| skewed(sizes, seed)));
}
