//! Cells with positions: what is found of their arrangement, and what must not be.

use mscat::cohort::{Config, Findings, Points, Relation, Sample, Source};
use mscat_datasets::tissue::{Image, SHARES, SPACING, TYPES, generator};
use ndarray::{Array2, Axis, array, concatenate};

use crate::{assert_refused, auc, evaluated, normal, quick, study};

const PATIENTS: usize = 24;

fn source(image: &Image) -> Source {
    Source::from(Array2::zeros((image.types.len(), 0)))
        .with_text(
            "cell_type",
            TYPES.map(String::from).into(),
            image.types.iter().map(|&own| own as u32).collect(),
        )
        .with_positions(image.positions.clone())
}

fn labelled(index: usize, source: Source) -> Sample {
    Sample::new(format!("s{index}"), source).with("label", ["control", "case"][index % 2])
}

/// In cases, tumour and stroma lie in patches this many cells across.
fn segregated(index: usize, cells: usize, width: f64) -> Image {
    let random = &mut generator(index as u64);
    let mut image = Image::random(cells, &SHARES, random);
    if index % 2 == 1 {
        image.gather(0, &[0, 1], width * SPACING, random);
    }
    image
}

fn cohort(image: impl Fn(usize) -> Image) -> Vec<Sample> {
    (0..PATIENTS).map(|index| labelled(index, source(&image(index)))).collect()
}

fn beside_shuffled(samples: Vec<Sample>) -> Findings {
    study(samples, &quick()).unwrap().evaluate_beside(&["spatial_shuffled"]).unwrap()
}

fn features(samples: Vec<Sample>) -> Vec<Vec<f64>> {
    study(samples, &quick()).unwrap().features().unwrap().into_iter().map(|row| row.moments).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}\n{expected:?}");
}

/// The distance of the clearest arrangement, which must be that tumour and stroma part.
#[track_caller]
fn distance_of_parting(findings: &Findings) -> f64 {
    let found = &findings.architecture.as_ref().unwrap().differing()[0];
    assert!(found.signals.iter().all(|name| TYPES[..2].contains(&&**name)), "{found:?}");
    assert!(matches!(found.relation, Relation::Cluster | Relation::Avoid), "{found:?}");
    found.distance
}

#[test]
fn segregation_is_found_with_its_types_and_its_range() {
    for width in [3.0, 12.0] {
        let findings = beside_shuffled(cohort(|index| segregated(index, 1600, width)));
        assert!(auc(&findings, "spatial") > 0.99 && auc(&findings, "cell_types") < 0.75);
        assert_eq!(findings.position_adds(), Some(true), "{:?}", findings.gain_from_position);
        let radius = width * SPACING / 2.0;
        let distance = distance_of_parting(&findings);
        assert!((radius / 1.5..radius * 1.5).contains(&distance), "{distance} for {radius}");
    }
}

#[test]
fn an_attracted_pair_is_named_and_a_saved_model_knows_it_in_new_images() {
    let image = |index: usize| {
        let random = &mut generator(index as u64);
        let mut image = Image::structured(900, &SHARES, random);
        if index % 2 == 1 {
            image.attract(3, 5, random);
        }
        image
    };
    let study = study(cohort(image), &quick()).unwrap();
    let findings = study.evaluate_beside(&[]).unwrap();
    let found = &findings.architecture.as_ref().unwrap().differing()[0];
    assert_eq!(
        (found.relation, &found.signals),
        (Relation::Mix, &["macrophage", "endothelium"].map(String::from))
    );
    assert_eq!(findings.outcome.classes[found.class.unwrap()], "case");

    let model = study.fit().unwrap();
    for index in 100..104 {
        let class = model.predict(&labelled(index, source(&image(index)))).unwrap().class;
        assert_eq!(class.as_deref(), Some(["control", "case"][index % 2]));
    }
    let codes = image(0).types.iter().map(|&own| own as u32).collect();
    let placeless =
        Source::from(Array2::zeros((900, 0))).with_text("cell_type", TYPES.map(String::from).into(), codes);
    assert_refused(model.predict(&labelled(0, placeless)), &["spatial_x"]);
}

#[test]
fn numbers_and_survival_follow_arrangement_too() {
    let sample = |index: usize| {
        let width = 2.0 + index as f64 / 4.0;
        Sample::new(format!("s{index}"), source(&segregated(2 * index + 1, 900, width)))
            .with("label", width.to_string())
            .with("time", (100.0 / width).to_string())
            .with("event", ["0", "1", "1", "1"][index % 4])
    };
    for survival in [None, Some(["time", "event"].map(String::from))] {
        let findings = evaluated((0..PATIENTS).map(sample).collect(), &Config { survival, ..quick() });
        assert!(findings.row("spatial").unwrap().score.unwrap() > 0.8 && findings.is_predictive());
        assert_eq!(findings.architecture.unwrap().pictures.len(), 2);
    }
}

#[test]
fn composition_alone_gains_nothing_from_position() {
    let image = |index: usize| {
        let mut shares = SHARES;
        shares[2] *= [1.0, 4.0][index % 2];
        Image::random(400, &shares, &mut generator(index as u64))
    };
    let findings = beside_shuffled(cohort(image));
    assert!(auc(&findings, "cell_types") > 0.95 && findings.is_predictive());
    assert_eq!(findings.position_adds(), Some(false));
    assert!(findings.architecture.unwrap().differing().is_empty());
}

#[test]
fn images_whose_size_follows_the_outcome_are_measured_over_one_area() {
    let window = |sizes: [usize; 2]| {
        let study = study(cohort(|index| segregated(2 * index, sizes[index % 2], 4.0)), &quick()).unwrap();
        study.featuriser().spatial().unwrap().window()
    };
    assert_eq!(window([400, 400]), None);
    // A square of side 200 is as spread out as a disc of radius 200 / √3.
    assert!((window([400, 1600]).unwrap() - 115.5).abs() < 1.0);
}

#[test]
fn moving_each_image_changes_no_feature() {
    let moved = |index: usize| {
        let image = segregated(index, 400, 4.0);
        let (sin, cos) = (index as f64).sin_cos();
        Image {
            positions: image.positions.dot(&array![[cos, sin], [-sin, cos]]) + 1e4 * normal(index),
            ..image
        }
    };
    let plain = features(cohort(|index| segregated(index, 400, 4.0)));
    features(cohort(moved)).iter().zip(&plain).for_each(|(found, expected)| assert_close(found, expected));
}

#[test]
fn images_in_one_table_are_not_linked_though_their_coordinates_overlap() {
    let joined = |index: usize, gap: f64| {
        let [first, second] = [index, index + 100].map(|seed| segregated(seed, 400, 4.0));
        let positions = concatenate![Axis(0), first.positions, second.positions + gap];
        let both = source(&Image { positions, types: [first.types, second.types].concat() });
        labelled(
            index,
            both.with_text("Image", vec!["a".into(), "b".into()], (0..800).map(|cell| cell / 400).collect()),
        )
    };
    let [overlaid, apart] = [0.0, 1e4].map(|gap| features((0..4).map(|index| joined(index, gap)).collect()));
    overlaid.iter().zip(&apart).for_each(|(found, expected)| assert_close(found, expected));
}

#[test]
fn markers_alone_serve_in_three_dimensions() {
    let sample = |index: usize| {
        let positions =
            Array2::from_shape_fn((1000, 3), |(cell, axis)| (cell / [1, 10, 100][axis] % 10) as f64);
        let mut markers = crate::noise(1000, 2, index as u64);
        // Both classes have the same values, which in cases lie in layers.
        for (cell, value) in markers.column_mut(1).indexed_iter_mut() {
            let is_high =
                if index % 2 == 1 { cell / 200 % 2 == 0 } else { normal(1000 * index + cell) > -0.25 };
            *value += 2.0 * f64::from(is_high);
        }
        labelled(index, Source::from(Points::named(["CD3", "Ki67"], markers)).with_positions(positions))
    };
    let mut config = quick();
    (config.transform.scattering.order, config.sampling) = (1, Some(mscat::cohort::Sampling::Blocks(100)));
    let findings = evaluated((0..12).map(sample).collect(), &config);
    let found = &findings.architecture.as_ref().unwrap().differing()[0];
    assert_eq!((found.relation, &*found.signals[0]), (Relation::Cluster, "Ki67"));
    assert_eq!(auc(&findings, "spatial"), 1.0);
}

#[test]
fn awkward_images_still_give_the_right_arrangement() {
    let changes: [fn(usize, Image) -> Image; 4] = [
        // About four cells share each position.
        |_, image| Image { positions: (image.positions / 20.0).round() * 20.0, ..image },
        // The image is torn into four pieces.
        |_, image| Image {
            positions: image.positions.mapv(|at| if at < 150.0 { at } else { at + 1e5 }),
            ..image
        },
        // Only three images have B cells.
        |index, image| image.filtered(|_, own| own != 4 || index < 3),
        // The cells stand in one line.
        |_, image| {
            let line = Array2::from_shape_fn((image.types.len(), 2), |(cell, _)| SPACING * cell as f64);
            Image { positions: line, ..image }
        },
    ];
    for change in changes {
        let findings = evaluated(cohort(|index| change(index, segregated(index, 900, 6.0))), &quick());
        assert_eq!(auc(&findings, "spatial"), 1.0);
        assert!(distance_of_parting(&findings) < 10.0 * SPACING);
    }
}

#[test]
fn an_image_of_five_cells_is_left_out_by_name_and_cells_in_one_spot_are_refused() {
    let few = |index: usize| {
        let mut count = 0..if index == 7 { 5 } else { 400 };
        segregated(index, 400, 4.0).filtered(|_, _| count.next().is_some())
    };
    let kept = study(cohort(few), &quick()).unwrap();
    assert_eq!(kept.cohort().samples().len(), PATIENTS - 1);
    assert!(format!("{:?}", kept.notes()).contains("(\"s7\", 5)"), "{:?}", kept.notes());

    let heaped = |index: usize| Image { positions: Array2::ones((100, 2)), ..segregated(index, 100, 4.0) };
    assert_refused(study(cohort(heaped), &quick()), &["different positions", "`positions=none`"]);
}
