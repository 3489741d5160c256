//! A graph drawn in the plane, by the stochastic attraction and repulsion of LargeVis (Tang and others, 2016).

use ndarray::Array2;
use rand::Rng;

const EPOCHS: usize = 200;
/// Random landmarks that repel for each link that attracts.
const REPULSIONS: usize = 5;
/// The longest move along an axis, which keeps near neighbours from throwing each other far.
const LONGEST: f32 = 4.0;
/// The side of the square in which the landmarks start.
const START: f32 = 10.0;

/// A link that attracts in each epoch with the chance `weight`.
pub(super) struct Spring {
    pub ends: [usize; 2],
    pub weight: f32,
}

/// A place for each row of `points`.
pub(super) fn lay_out(points: &Array2<f32>, springs: &[Spring], random: &mut impl Rng) -> Vec<[f32; 2]> {
    let mut places = projected(points, random);
    for epoch in 0..EPOCHS {
        let rate = 1.0 - epoch as f32 / EPOCHS as f32;
        for &Spring { ends: [own, linked], weight } in springs {
            if random.r#gen::<f32>() >= weight {
                continue;
            }
            let pull = |squared: f32| -2.0 * rate / (1.0 + squared);
            places[own] = moved(places[own], places[linked], pull);
            places[linked] = moved(places[linked], places[own], pull);
            for _ in 0..REPULSIONS {
                let other = places[random.gen_range(0..places.len() as u32) as usize];
                places[own] =
                    moved(places[own], other, |squared| 2.0 * rate / ((0.001 + squared) * (1.0 + squared)));
            }
        }
    }
    places
}

/// `place`, moved away from `other` by a factor that depends on their squared distance.
fn moved(place: [f32; 2], other: [f32; 2], factor: impl Fn(f32) -> f32) -> [f32; 2] {
    let offset = [place[0] - other[0], place[1] - other[1]];
    let factor = factor(offset[0].powi(2) + offset[1].powi(2));
    [0, 1].map(|axis| place[axis] + (factor * offset[axis]).clamp(-LONGEST, LONGEST))
}

/// A random projection, so that a cluster starts in one piece. The noise lets a line of points unfold.
fn projected(points: &Array2<f32>, random: &mut impl Rng) -> Vec<[f32; 2]> {
    let directions = Array2::from_shape_simple_fn((points.ncols(), 2), || random.gen_range(-1.0..1.0));
    let scale = START / (points.ncols() as f32).sqrt();
    let place = |point: ndarray::ArrayView1<f32>| {
        [0, 1].map(|axis| scale * (&point * &directions.column(axis)).sum() + random.gen_range(-0.1..0.1))
    };
    points.rows().into_iter().map(place).collect()
}
