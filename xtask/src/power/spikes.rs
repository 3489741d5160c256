//! The simulated differences that are planted in samples.

use clap::ValueEnum;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::Rng;
use rand_distr::StandardNormal;

/// A rare population lies this many standard deviations away in each of three markers.
const DISTANCE: f64 = 3.0;
/// The spread of a compact population, in standard deviations of all cells.
const SPREAD: f64 = 0.4;
/// Controls have this much of the cases' share of a rare population.
const IN_CONTROLS: f64 = 0.1;
/// The subset that shifts is this share of the cells.
const SUBSET: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// A compact new population; the strength is its share in cases, and controls have a tenth of that
    Rare,
    /// As `rare`, but made of the sample's own cells, moved in three markers and as varied as ever in the rest
    Scattered,
    /// The tenth of cells that are highest in one marker move in another; the strength is in standard deviations
    Subset,
    /// Two markers follow a third more closely, and each keeps its values; the strength is the third's weight
    Correlation,
    /// All cells move in three markers; the strength is in standard deviations
    Global,
    /// The cells are pulled towards a shell, and every mean and covariance is kept; the strength is from 0 to 1
    Shape,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no kind is hidden").get_name().into()
    }
}

/// One difference, on markers that were drawn at random.
pub struct Spike {
    kind: Kind,
    strength: f64,
    markers: [usize; 3],
    deviations: Array1<f64>,
    /// The cell from which a compact population is moved away.
    origin: Array1<f64>,
    /// How far a rare population is moved: towards the mean and past it, so that it stays near the markers' range.
    offset: Array1<f64>,
}

impl Spike {
    /// `cells` are those of the whole cohort, in at least three markers.
    pub fn draw(kind: Kind, strength: f64, cells: ArrayView2<f64>, random: &mut impl Rng) -> Self {
        let chosen = rand::seq::index::sample(random, cells.ncols(), 3);
        let markers = std::array::from_fn(|place| chosen.index(place));
        let deviations = cells.std_axis(Axis(0), 0.0);
        let origin = cells.row(random.gen_range(0..cells.nrows())).to_owned();
        let mut offset = Array1::zeros(cells.ncols());
        for marker in markers {
            let mean = cells.column(marker).sum() / cells.nrows() as f64;
            offset[marker] = (DISTANCE * deviations[marker]).copysign(mean - origin[marker]);
        }
        Self { kind, strength, markers, deviations, origin, offset }
    }

    /// Changes one sample, and says which of its cells now belong to a rare population.
    pub fn plant(&self, cells: &mut Array2<f64>, is_case: bool, random: &mut impl Rng) -> Vec<bool> {
        let [first, second, third] = self.markers;
        match self.kind {
            Kind::Rare | Kind::Scattered => return self.plant_population(cells, is_case, random),
            _ if !is_case => {}
            Kind::Subset => {
                let order = ascending(cells.column(first));
                for &cell in order.iter().rev().take((SUBSET * order.len() as f64) as usize) {
                    cells[(cell, second)] += self.strength * self.deviations[second];
                }
            }
            Kind::Correlation => {
                for marker in [second, third] {
                    let standard = |marker: usize| &cells.column(marker) / self.deviations[marker];
                    let order = ascending((standard(marker) + self.strength * standard(first)).view());
                    let values = cells.column(marker).select(Axis(0), &ascending(cells.column(marker)));
                    order.into_iter().zip(values).for_each(|(cell, value)| cells[(cell, marker)] = value);
                }
            }
            Kind::Global => {
                for marker in [first, second, third] {
                    cells
                        .column_mut(marker)
                        .mapv_inplace(|value| value + self.strength * self.deviations[marker]);
                }
            }
            Kind::Shape => pull_to_shell(cells, self.strength),
        }
        vec![false; cells.nrows()]
    }

    fn plant_population(&self, cells: &mut Array2<f64>, is_case: bool, random: &mut impl Rng) -> Vec<bool> {
        let share = if is_case { self.strength } else { IN_CONTROLS * self.strength };
        let is_planted: Vec<bool> = (0..cells.nrows()).map(|_| random.r#gen::<f64>() < share).collect();
        for (mut cell, _) in
            cells.rows_mut().into_iter().zip(&is_planted).filter(|(_, is_planted)| **is_planted)
        {
            if self.kind == Kind::Rare {
                let noise = self
                    .deviations
                    .mapv(|deviation| SPREAD * deviation * random.sample::<f64, _>(StandardNormal));
                cell.assign(&(noise + &self.origin));
            }
            cell += &self.offset;
        }
        is_planted
    }
}

fn ascending(values: ArrayView1<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// Whitens the cells, pulls them towards a sphere, whitens them again, and gives them back their means and covariances.
fn pull_to_shell(cells: &mut Array2<f64>, strength: f64) {
    let ones = Array1::ones(cells.nrows());
    let whitened = |columns: Vec<Array1<f64>>| {
        let mut basis = Vec::new();
        extend_basis(&mut basis, std::iter::once(ones.clone()).chain(columns));
        basis.split_off(1)
    };
    let before = whitened(cells.columns().into_iter().map(|column| column.to_owned()).collect());
    let squared_radii = before.iter().fold(&ones * f64::EPSILON, |sum, axis| sum + axis.pow2());
    let factors = squared_radii.powf(-strength / 2.0);
    let after = whitened(before.iter().map(|axis| axis * &factors).collect());
    for mut column in cells.columns_mut() {
        let loadings: Vec<f64> = before.iter().map(|axis| axis.dot(&column)).collect();
        for (axis, loading) in loadings.into_iter().enumerate() {
            column.scaled_add(loading, &(&after[axis] - &before[axis]));
        }
    }
}

/// Modified Gram-Schmidt.
fn extend_basis(basis: &mut Vec<Array1<f64>>, columns: impl IntoIterator<Item = Array1<f64>>) {
    for mut column in columns {
        for axis in basis.iter() {
            column.scaled_add(-axis.dot(&column), axis);
        }
        basis.push(&column / column.dot(&column).sqrt().max(f64::MIN_POSITIVE));
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn before_and_after(kind: Kind) -> [Array2<f64>; 2] {
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let before =
            mscat_datasets::clouds::white_noise(500, 5, 0) + mscat_datasets::clouds::white_noise(500, 1, 1);
        let mut after = before.clone();
        Spike::draw(kind, 0.8, before.view(), random).plant(&mut after, true, random);
        assert!((&after - &before).abs().sum() > 50.0);
        [before, after]
    }

    #[test]
    fn a_change_of_shape_keeps_means_and_covariances() {
        let [before, after] = before_and_after(Kind::Shape);
        assert!((after.sum_axis(Axis(0)) - before.sum_axis(Axis(0))).abs().sum() < 1e-9);
        assert!((after.t().dot(&after) - before.t().dot(&before)).abs().sum() < 1e-8);
    }

    #[test]
    fn a_change_of_correlation_keeps_each_markers_values() {
        let sorted = |column: ArrayView1<f64>| column.select(Axis(0), &ascending(column));
        let [before, after] = before_and_after(Kind::Correlation);
        assert!(before.columns().into_iter().map(sorted).eq(after.columns().into_iter().map(sorted)));
    }
}
