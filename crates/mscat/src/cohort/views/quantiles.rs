//! Each marker's distribution, as its quantiles.

use mscat_classify::{Learner, Model};
use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::view::{Role, Rows, View};

const SHARES: [f64; 9] = [0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98];
/// Values are first counted in up to this many bins, so that only those in a quantile's bin need be ordered.
const MOST_BINS: usize = 1024;
/// Columns that share a cache line are taken together.
const TOGETHER: usize = 8;

pub const MARKER_QUANTILES: View = View {
    name: "marker_quantiles",
    role: Role::View,
    reads: "nine quantiles of each marker, from 2% to 98%, weighted towards the few that matter",
    applies: |context| context.featuriser.holds_cells() && context.featuriser.has_signals(),
    rows: Rows::Own(|_, _, cells| {
        Some(
            cells
                .values
                .axis_chunks_iter(Axis(1), TOGETHER)
                .into_par_iter()
                .flat_map_iter(quantiles)
                .collect(),
        )
    }),
    learner: |_| Learner::sparse(),
};

pub const MARKER_DISTRIBUTIONS: View = View {
    name: "marker_distributions",
    reads: "the same quantiles, all weighed together",
    rows: Rows::Of(&MARKER_QUANTILES),
    // On so many columns that are alike, choosing the penalty adds more noise than it takes away.
    learner: |_| Learner {
        model: Model::Ridge { penalties: vec![1.0], rank: None, soft_tails: true },
        ..Learner::default()
    },
    ..MARKER_QUANTILES
};

/// Takes a column's place, some of its values, and their bins.
type Visitor<'a> = dyn FnMut(usize, &[f64], &[u16]) + 'a;

/// The quantiles of the first column, then those of the second, and so on.
fn quantiles(values: ArrayView2<f64>) -> Vec<f64> {
    let bins = (values.nrows() / 16).clamp(1, MOST_BINS);
    // The bins span a draw of the values, and the outer ones take what lies beyond.
    let span = |column: ArrayView1<f64>| {
        let drawn = column.iter().step_by(column.len().div_ceil(MOST_BINS));
        let [low, high] = drawn.fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
        (low, (bins as f64 / (high - low)).min(f64::MAX))
    };
    let spans: Vec<_> = values.columns().into_iter().map(span).collect();
    let for_each_binned = |visit: &mut Visitor| {
        let (mut column, mut binned) = (Vec::new(), Vec::new());
        for tile in values.axis_chunks_iter(Axis(0), 256) {
            for (place, (values, &(low, scale))) in tile.columns().into_iter().zip(&spans).enumerate() {
                column.clear();
                column.extend((0..values.len()).map(|row| values[row]));
                binned.clear();
                binned.extend(column.iter().map(|x| bin((x - low) * scale, bins)));
                visit(place, &column, &binned);
            }
        }
    };

    let mut counts = vec![[0_u32; MOST_BINS]; values.ncols()];
    for_each_binned(&mut |column, _, binned| {
        let counts = &mut counts[column];
        binned.iter().for_each(|&bin| counts[usize::from(bin) % MOST_BINS] += 1);
    });
    let mut searches: Vec<Search> = counts.iter().map(|counts| Search::new(counts, values.nrows())).collect();
    for_each_binned(&mut |column, values, binned| {
        let Search { is_wanted, kept, .. } = &mut searches[column];
        let wanted = values.iter().zip(binned).filter(|&(_, &bin)| is_wanted[usize::from(bin) % MOST_BINS]);
        kept.extend(wanted.map(|(value, _)| value));
    });
    searches.into_iter().flat_map(Search::finish).collect()
}

/// The nearest of the bins, which are at whole numbers. It has no branch, so that loops over it vectorise.
fn bin(place: f64, bins: usize) -> u16 {
    // Adding this rounds to an integer, and leaves it in the lowest bits.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let (place, last) = (if place > 0.0 { place } else { 0.0 }, (bins - 1) as f64);
    (if place < last { place } else { last } + ROUNDER).to_bits() as u16
}

/// The values of one column that lie in the bins of its quantiles.
struct Search {
    is_wanted: [bool; MOST_BINS],
    kept: Vec<f64>,
    /// Each quantile's place among them, once they are in order.
    places: [usize; SHARES.len()],
}

impl Search {
    fn new(counts: &[u32], total: usize) -> Self {
        let mut is_wanted = [false; MOST_BINS];
        let (mut bin, mut below, mut passed_over) = (0, 0, 0);
        let places = SHARES.map(|share| {
            let place = (share * total as f64) as usize;
            while below + counts[bin] as usize <= place {
                below += counts[bin] as usize;
                passed_over += if is_wanted[bin] { 0 } else { counts[bin] as usize };
                bin += 1;
            }
            is_wanted[bin] = true;
            place - passed_over
        });
        Self { is_wanted, kept: Vec::new(), places }
    }

    fn finish(mut self) -> [f64; SHARES.len()] {
        let mut start = 0;
        self.places.map(|place| {
            let below = std::mem::replace(&mut start, place);
            *self.kept[below..].select_nth_unstable_by(place - below, f64::total_cmp).1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_those_of_the_sorted_values() {
        for count in [1, 3, 10, 101, 1000] {
            let value = |(index, column): (usize, usize)| (index * 7919 % count) as f64 - [0.0, 70.0][column];
            let expected =
                [0.0, 70.0].map(|shift| SHARES.map(|share| (share * count as f64).floor() - shift));
            assert_eq!(
                quantiles(ndarray::Array2::from_shape_fn((count, 2), value).view()),
                expected.concat()
            );
        }
    }

    #[test]
    fn ties_and_far_values_do_not_move_them() {
        let value = |(row, column): (usize, usize)| {
            let spread = ((row * 7919) % 5003) as f64;
            [
                0.0,
                spread.min(40.0),
                (spread / 8.0).exp() - 9.0,
                1e308 * (spread / 2502.0 - 1.0),
                spread * 1e-320,
            ][column]
        };
        let values = ndarray::Array2::from_shape_fn((5003, 5), value);
        for (column, found) in values.columns().into_iter().zip(quantiles(values.view()).chunks(SHARES.len()))
        {
            let mut sorted = column.to_vec();
            sorted.sort_by(f64::total_cmp);
            assert_eq!(found, SHARES.map(|share| sorted[(share * 5003.0) as usize]));
        }
    }
}
