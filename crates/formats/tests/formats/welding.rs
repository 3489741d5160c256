//! Joining the pieces of a mesh.

use std::f64::consts::TAU;

use mscat_formats::Shape;
use ndarray::{Array2, Axis, array};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A torus of `steps` × `steps` quads. With seams, its last ring and column repeat the first but for rounding.
fn torus(steps: usize, has_seams: bool) -> Shape {
    let side = steps + usize::from(has_seams);
    let points = Array2::from_shape_fn((side * side, 3), |(vertex, axis)| {
        let [u, v] = [vertex / side, vertex % side].map(|step| TAU * step as f64 / steps as f64);
        [(2.0 + v.cos()) * u.cos(), (2.0 + v.cos()) * u.sin(), v.sin()][axis]
    });
    let at = |i: usize, j: usize| i % side * side + j % side;
    let quads = (0..steps).flat_map(|i| (0..steps).map(move |j| (i, j)));
    let halves =
        |(i, j)| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]];
    Shape { points, triangles: quads.flat_map(halves).collect() }
}

#[test]
fn seams_close_at_any_scale_and_a_sound_mesh_is_left_alone() {
    for scale in [1.0, 1e-200, 1e200] {
        let scaled = |shape: Shape| Shape { points: shape.points * scale, ..shape };
        let sound = scaled(torus(12, false));
        assert_eq!(sound.welded().shape, sound);
        assert_eq!(scaled(torus(12, true)).welded().shape, sound);
    }
}

#[test]
fn a_shuffled_soup_of_jittered_triangles_becomes_its_mesh() {
    let mut random = ChaCha8Rng::seed_from_u64(11);
    for steps in 3..30 {
        let mut sound = torus(steps, false);
        sound.triangles.shuffle(&mut random);
        let sources = sound.triangles.as_flattened();
        let points =
            sound.points.select(Axis(0), sources).mapv(|value| value + random.gen_range(-5e-6..5e-6));
        let triangles =
            (0..sound.triangles.len()).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
        let welded = Shape { points, triangles }.welded();
        assert_eq!(welded.kept.len(), steps * steps);
        let source = |row: usize| sources[welded.kept[row]];
        assert!(
            welded.shape.triangles.iter().map(|face| face.map(source)).eq(sound.triangles.iter().copied())
        );
        assert!(welded.places.iter().map(|place| source(place.unwrap())).eq(sources.iter().copied()));
    }
}

#[test]
fn what_covers_nothing_is_dropped_and_output_keeps_the_files_order() {
    let points =
        array![[9., 9., 9.], [0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [-0., 0., 0.], [0.3, 0.7, 0.]];
    let shape = Shape { points, triangles: vec![[4, 2, 3], [1, 4, 2], [2, 5, 3], [3, 2, 1], [2, 2, 3]] };
    let welded = shape.welded();
    assert_eq!(welded.shape.triangles, [[0, 1, 2]]);
    assert_eq!(welded.kept, [1, 2, 3]);
    assert_eq!(welded.in_file_order(array![[5], [6], [7]].view()), array![[0], [5], [6], [7], [5], [0]]);
    let cloud = Shape { triangles: Vec::new(), ..shape };
    assert_eq!(cloud.welded().shape, cloud);
}
