use mscat_atlas::classify::{Design, Target};
use mscat_atlas::{Atlas, Direction, Discovery, Draw, Population};
use ndarray::Array2;

use crate::{Cohort, MARKERS, alternating};

/// The precision and the recall of the cells that `is_chosen` picks, against the true ones.
fn accuracy(is_chosen: impl Iterator<Item = bool>, is_true: impl Iterator<Item = bool>) -> [f64; 2] {
    let pairs: Vec<(bool, bool)> = is_chosen.zip(is_true).collect();
    let count = |test: fn(&&(bool, bool)) -> bool| pairs.iter().filter(test).count() as f64;
    let hits = count(|pair| pair.0 && pair.1);
    [hits / count(|pair| pair.0), hits / count(|pair| pair.1)]
}

fn members(cohort: &Cohort, atlas: &Atlas, found: &Discovery, population: usize) -> Vec<bool> {
    let landmarks = atlas.locate(cohort.stacked().view()).unwrap();
    landmarks.into_iter().map(|landmark| found.membership.population(landmark) == Some(population)).collect()
}

/// The population that has at least 70% precision and recall for a planted type.
fn population_of(kind: usize, cohort: &Cohort, atlas: &Atlas, found: &Discovery) -> usize {
    let scores = |population: usize| {
        let planted = cohort.planted.iter().flatten().map(|&planted| planted == Some(kind));
        accuracy(members(cohort, atlas, found, population).into_iter(), planted)
    };
    let scores: Vec<[f64; 2]> = (0..found.associations.len()).map(scores).collect();
    let matching = scores.iter().position(|scores| scores.iter().all(|&score| score >= 0.7));
    matching.unwrap_or_else(|| panic!("type {kind}: {scores:?}"))
}

/// The cells as an instrument would give them, before an arcsinh with a cofactor of 5.
fn raw(points: &Array2<f64>) -> Array2<f32> {
    points.mapv(|value| 5.0 * value.sinh() as f32)
}

fn describe(cohort: &Cohort, atlas: &Atlas, found: &Discovery) -> Vec<Population> {
    let points = cohort.stacked();
    let names: Vec<String> = (0..MARKERS).map(|marker| format!("M{marker}")).collect();
    let raw = raw(&points);
    let transformed = points.mapv(|value| value as f32);
    found
        .describe(
            atlas,
            &Draw { points: points.view(), names: &names, raw: raw.view(), transformed: transformed.view() },
        )
        .unwrap()
}

fn rare(seed: u64) -> Cohort {
    Cohort::simulate(seed, (0..40).map(|sample| (2500, [[0.0005, 0.005][sample % 2], 0.0])))
}

#[test]
fn a_rare_population_is_found_named_and_gated() {
    let cohort = rare(2);
    let atlas = cohort.atlas(2000);
    let found = cohort.discover(&atlas, &alternating(40));
    assert_eq!((found.associations.len(), population_of(0, &cohort, &atlas, &found)), (1, 0));
    let population = &describe(&cohort, &atlas, &found)[0];
    assert!(["M4+ M5+", "M5+ M4+"].contains(&population.name.as_str()), "{}", population.name);
    let association = &population.association;
    assert_eq!(
        (association.direction, association.class, association.p_value),
        (Direction::Higher, Some(1), 0.005)
    );
    let mean = association.frequencies.iter().skip(1).step_by(2).sum::<f64>() / 20.0;
    assert!((mean - 0.005).abs() < 0.001 && association.effect > 0.7, "{association:?}");

    // The gate, read back from its text, holds on new cells as well as it claims.
    let fresh = rare(1);
    let gate = population.gate.as_ref().unwrap();
    let json = serde_json::to_value(population).unwrap();
    let conditions: Vec<String> = serde_json::from_value(json["gate"]["conditions"].clone()).unwrap();
    let passes = |cell: ndarray::ArrayView1<f32>| {
        conditions.iter().all(|condition| {
            let value = cell[condition[1..2].parse::<usize>().unwrap()];
            let threshold = condition[2..].trim_start_matches(['<', '=', '>']).parse().unwrap();
            (value > threshold) == condition.contains('>')
        })
    };
    let values = raw(&fresh.stacked());
    let [precision, recall] =
        accuracy(values.rows().into_iter().map(passes), members(&fresh, &atlas, &found, 0).into_iter());
    assert!(precision > 0.8 && recall > 0.8, "{conditions:?}: {precision}, {recall}");
    assert!((precision - gate.precision).abs() < 0.1 && (recall - gate.recall).abs() < 0.1, "{conditions:?}");
    assert!(
        conditions.len() <= 4 && conditions.iter().all(|condition| condition.len() <= 9),
        "{conditions:?}"
    );
    assert!(json["markers"]["M4"].as_f64().unwrap() > 4.0 && json["direction"] == "higher");

    let first = &gate.conditions[0];
    let edge = if first.above { gate.plot.axes[0].low } else { gate.plot.axes[0].high };
    assert!((edge.unwrap() - (first.threshold / 5.0).asinh()).abs() < 0.05);
    assert_eq!(gate.plot.cells.dim(), (gate.plot.members.len(), gate.plot.axes.len()));
}

#[test]
fn two_populations_are_reported_and_mapped_apart() {
    let cohort = Cohort::simulate(2, (0..24).map(|sample| (1500, [[0.003; 2], [0.03; 2]][sample % 2])));
    let atlas = cohort.atlas(1500);
    let found = cohort.discover(&atlas, &alternating(24));
    let places = [0, 1].map(|kind| population_of(kind, &cohort, &atlas, &found));
    assert_eq!(describe(&cohort, &atlas, &found)[places[1]].name, "M4-");

    let map = found.map(&atlas, cohort.stacked().view()).unwrap();
    for population in places.map(Some) {
        let own: Vec<_> = map.iter().filter(|cell| cell.population == population).collect();
        let is_among_its_own = |cell: &&&mscat_atlas::MappedCell| {
            let distance = |other: &mscat_atlas::MappedCell| (other.x - cell.x).hypot(other.y - cell.y);
            let others = map.iter().filter(|other| other.row != cell.row);
            others.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap().population == population
        };
        assert!(own.len() >= 150 && 10 * own.iter().filter(is_among_its_own).count() >= 9 * own.len());
        assert!(own.iter().map(|cell| cell.score).sum::<f64>() > 3.0 * own.len() as f64);
    }
}

#[test]
fn a_common_population_is_reported_once_and_whole() {
    let share = |sample: usize| 0.05 + 0.015 * (sample / 2 + 12 * (sample % 2)) as f64;
    for (seed, cells) in [(8, 200), (9, 1500)] {
        let cohort = Cohort::simulate(seed, (0..24).map(|sample| (cells, [share(sample), 0.0])));
        let atlas = cohort.atlas(cells);
        let found = cohort.discover(&atlas, &alternating(24));
        let higher = found.associations.iter().filter(|own| own.direction == Direction::Higher);
        let planted = cohort.planted.iter().flatten().map(Option::is_some);
        let scores = accuracy(members(&cohort, &atlas, &found, 0).into_iter(), planted);
        assert!(higher.count() == 1 && scores.iter().all(|&score| score > 0.9), "{cells} cells: {scores:?}");
    }
}

#[test]
fn a_blob_of_many_landmarks_is_not_cut_into_wedges() {
    for seed in 0..20 {
        let mut cohort = Cohort::simulate(seed, (0..24).map(|_| (190, [1.0, 0.0])));
        for (sample, (cells, planted)) in cohort.samples.iter_mut().zip(&mut cohort.planted).enumerate() {
            let count = 10 + 3 * (sample / 2 + 12 * (sample % 2));
            *cells = cells.select(ndarray::Axis(1), &[1, 2, 3]);
            cells.slice_mut(ndarray::s![..count, 2]).mapv_inplace(|value| value + 12.0);
            planted[count..].fill(None);
        }
        let atlas = cohort.atlas(190);
        let found = cohort.discover(&atlas, &alternating(24));
        let planted = cohort.planted.iter().flatten().map(Option::is_some);
        let higher = found.associations.iter().position(|own| own.direction == Direction::Higher).unwrap();
        let scores = accuracy(members(&cohort, &atlas, &found, higher).into_iter(), planted);
        assert!(scores.iter().all(|&score| score > 0.8), "seed {seed}: {scores:?}");
    }
}

#[test]
fn a_scarcer_population_has_a_negative_effect_and_scores() {
    let cohort = Cohort::simulate(3, (0..16).map(|sample| (600, [[0.05, 0.002][sample % 2], 0.0])));
    let atlas = cohort.atlas(300);
    let found = cohort.discover(&atlas, &alternating(16));
    let association = &found.associations[0];
    assert!(
        association.direction == Direction::Lower && association.class == Some(1) && association.effect < 0.0
    );
    let held =
        (0..atlas.landmarks() as u32).filter(|&landmark| found.membership.population(landmark) == Some(0));
    assert!(held.map(|landmark| found.membership.score(landmark)).sum::<f64>() < 0.0);
}

#[test]
fn every_kind_of_outcome_has_populations() {
    let share = |sample: usize| 0.001 * 1.15_f64.powi(sample as i32);
    let cohort = Cohort::simulate(4, (0..30).map(|sample| (1000, [share(sample), 0.0])));
    let atlas = cohort.atlas(500);
    let falling: Vec<f64> = (0..30).map(|sample| f64::from(40 - sample)).collect();
    let thirds = (0..30).map(|sample| sample / 10).collect();
    let targets = [
        (Target::Numbers(falling.clone()), Direction::Lower),
        (
            Target::Survival { times: falling, events: (0..30).map(|sample| sample % 5 != 0).collect() },
            Direction::Higher,
        ),
        (
            Target::Ordered {
                labels: thirds,
                names: ["mild", "moderate", "severe"].map(String::from).into(),
            },
            Direction::Higher,
        ),
    ];
    for (target, direction) in targets {
        let found = cohort.discover(&atlas, &Design::of(target, 0..30).unwrap());
        let association = &found.associations[population_of(0, &cohort, &atlas, &found)];
        assert_eq!((association.direction, association.class), (direction, None));
    }
}

#[test]
fn each_of_three_classes_has_its_own_population_once() {
    let cohort = Cohort::simulate(
        5,
        (0..30).map(|sample| (1000, [[0.002; 2], [0.04, 0.002], [0.002, 0.04]][sample % 3])),
    );
    let atlas = cohort.atlas(500);
    let found = cohort.discover(
        &atlas,
        &Design::independent(&(0..30).map(|sample| sample % 3).collect::<Vec<_>>()).unwrap(),
    );
    assert_eq!(found.associations.len(), 2);
    for kind in 0..2 {
        let association = &found.associations[population_of(kind, &cohort, &atlas, &found)];
        assert_eq!((association.direction, association.class), (Direction::Higher, Some(kind + 1)));
    }
}

#[test]
fn pairing_finds_what_differences_between_donors_hide() {
    let share = |sample: usize| 0.01 * 1.35_f64.powi(sample as i32 / 2) * [1.0, 1.7][sample % 2];
    let cohort = Cohort::simulate(6, (0..24).map(|sample| (3000, [share(sample), 0.0])));
    let atlas = cohort.atlas(300);
    let paired = Design::new((0..24).map(|sample| sample % 2), (0..24).map(|sample| sample / 2))
        .unwrap()
        .with_pairing(true);
    let found = cohort.discover(&atlas, &paired);
    assert_eq!(found.associations[population_of(0, &cohort, &atlas, &found)].direction, Direction::Higher);
    assert!(cohort.discover(&atlas, &alternating(24)).associations.is_empty());
}

#[test]
fn one_marker_is_enough_to_find_a_broad_difference() {
    let mut cohort = Cohort::simulate(7, (0..20).map(|sample| (4000, [0.0, [0.125, 0.143][sample % 2]])));
    cohort.samples.iter_mut().for_each(|cells| *cells = cells.select(ndarray::Axis(1), &[4]));
    let atlas = cohort.atlas(1000);
    let found = cohort.discover(&atlas, &alternating(20));
    assert_eq!(found.associations[population_of(1, &cohort, &atlas, &found)].direction, Direction::Higher);
}
