//! The defaults for shapes, which must not see how a shape was placed.

use mscat::cohort::{Config, Points, Sample};
use mscat::graph::icosphere;
use mscat::{Method, SignalFamily};
use mscat_datasets::surfaces::sphere::rotation;
use ndarray::array;

use crate::{auc, noise, quick, study};

/// A lumpy ball, which is longer in the second class. `placement` seeds where it lies and how it is turned.
fn potato(index: usize, has_faces: bool, placement: u64) -> Sample {
    let ball = icosphere(2).unwrap();
    let lumpy =
        &ball.vertices() * &array![[1.0, 1.3][index % 2], 0.8, 0.5] + 0.01 * noise(162, 3, index as u64);
    let seed = 100 * placement + index as u64;
    let placed = lumpy.dot(&rotation(index, placement)) + 10.0 * noise(1, 3, seed);
    let triangles = if has_faces { ball.faces().to_vec() } else { Vec::new() };
    Sample::new(format!("s{index}"), Points { triangles, ..Points::named(["x", "y", "z"], placed) })
        .with("label", ["round", "long"][index % 2])
}

fn potatoes(has_faces: bool, placement: u64) -> Vec<Sample> {
    (0..12).map(|index| potato(index, has_faces, placement)).collect()
}

#[test]
fn faces_are_used_and_no_rigid_motion_changes_a_row() {
    for has_faces in [true, false] {
        let [first, second] =
            [0, 1].map(|placement| study(potatoes(has_faces, placement), &quick()).unwrap());
        let transform = &first.featuriser().points().unwrap().transform;
        assert_eq!(matches!(transform.method, Method::Mesh { .. }), has_faces);
        assert_eq!(transform.signals, if has_faces { SignalFamily::Shape } else { SignalFamily::Extrinsic });
        for (one, other) in first.features().unwrap().iter().zip(second.features().unwrap()) {
            let gap = one.inputs.iter().zip(other.inputs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(gap < 1e-3, "{gap}");
        }
        assert_eq!(auc(&first.evaluate_beside(&[]).unwrap(), "scattering"), 1.0);
        let prediction = first.fit().unwrap().predict(&potato(21, has_faces, 2)).unwrap();
        assert_eq!(prediction.class.as_deref(), Some("long"));
    }
}

#[test]
fn coordinates_are_used_only_when_asked_for_and_then_with_a_warning() {
    let mut config = Config::default();
    config.shapes.ignore_placement = false;
    let study = study(potatoes(true, 0), &config).unwrap();
    assert_eq!(study.featuriser().points().unwrap().transform.signals, SignalFamily::Coordinates);
    assert!(study.notes().iter().any(|note| matches!(note, mscat::cohort::Note::SeesPlacement)));
}
