//! Seeded clouds that are hard for a diffusion in one way or another.

use ndarray::{Array2, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Independent standard normal values.
pub fn white_noise(points: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((points, columns), || random.sample(StandardNormal))
}

/// A kind of simulated cloud.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    /// Five overlapping populations of unequal size and spread. Diffusion mixes quickly, as on real cells.
    Cells,
    /// A circle with a little noise in every dimension.
    Circle,
    /// A rolled-up rectangle.
    SwissRoll,
    /// Three clusters, thousands of their widths apart.
    FarClusters,
    /// Forty separate clusters: more than a Lanczos block can tell apart.
    ManyClusters,
    /// Well-separated populations, the rarest of a few points. Errors gather on those.
    RarePopulations,
    /// Values with so heavy a tail that they have no variance.
    HeavyTails,
    /// Cells, each row ten times.
    RepeatedRows,
    /// Cells, and one point a million times farther out.
    Outlier,
    /// Cells whose first column is constant.
    ConstantColumn,
    /// Cells, a million units from the origin.
    Offset,
}

impl Cloud {
    /// Every kind.
    pub const ALL: [Self; 11] = [
        Self::Cells,
        Self::Circle,
        Self::SwissRoll,
        Self::FarClusters,
        Self::ManyClusters,
        Self::RarePopulations,
        Self::HeavyTails,
        Self::RepeatedRows,
        Self::Outlier,
        Self::ConstantColumn,
        Self::Offset,
    ];

    /// A seeded cloud of this kind.
    pub fn sample(self, points: usize, dimensions: usize, seed: u64) -> Array2<f64> {
        let mut random = ChaCha8Rng::seed_from_u64(seed ^ 0x5eed);
        let noise = white_noise(points, dimensions, seed);
        let centres = white_noise(40, dimensions, seed + 1);
        let around = |place: &dyn Fn(usize) -> (usize, f64, f64)| {
            Array2::from_shape_fn((points, dimensions), |(point, k)| {
                let (centre, distance, spread) = place(point);
                distance * centres[(centre, k)] + spread * noise[(point, k)]
            })
        };
        let mut cloud = around(&|point| {
            let population = (point % 31 + 1).ilog2() as usize;
            (population, 1.0, 0.5 + 0.1 * population as f64)
        });
        match self {
            Self::Cells => {}
            Self::Circle | Self::SwissRoll => {
                let rotation = white_noise(3, dimensions, seed + 2) / (dimensions as f64).sqrt();
                for (mut row, noise) in cloud.outer_iter_mut().zip(noise.outer_iter()) {
                    let (turn, height) =
                        (random.r#gen::<f64>() * std::f64::consts::TAU, random.r#gen::<f64>());
                    let (angle, radius, height) = if self == Self::Circle {
                        (turn, 1.0, 0.0)
                    } else {
                        (1.5 * turn, 4.7 + 1.5 * turn, 21.0 * height)
                    };
                    let place = ndarray::arr1(&[radius * angle.cos(), radius * angle.sin(), height]);
                    row.assign(&(place.dot(&rotation) + &noise * (0.02 / (dimensions as f64).sqrt())));
                }
            }
            Self::FarClusters => cloud = around(&|point| (point % 3, 1e4, 1.0)),
            Self::ManyClusters => cloud = around(&|point| (point % 40, 30.0, 1.0)),
            Self::RarePopulations => cloud = around(&|point| ((point / 4 + 1).ilog(3) as usize, 6.0, 1.0)),
            Self::HeavyTails => {
                cloud = &noise / &white_noise(points, dimensions, seed + 3).mapv(|x| x.abs().powf(0.7))
            }
            Self::RepeatedRows => {
                cloud = Array2::from_shape_fn(cloud.dim(), |(point, k)| cloud[(point / 10, k)])
            }
            Self::Outlier => cloud.row_mut(0).fill(1e6),
            Self::ConstantColumn => cloud.slice_mut(s![.., 0]).fill(2.5),
            Self::Offset => cloud += 1e6,
        }
        cloud
    }
}
