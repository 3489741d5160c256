//! Each marker's distribution, as its quantiles.

use mscat_classify::Learner;
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::view::{Role, Rows, View};

const SHARES: [f64; 9] = [0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98];
/// Columns that share a cache line are copied together, this many rows at a time.
const TOGETHER: usize = 8;
const TILE: usize = 128;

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
    // The summaries' ridge already finds a difference that is spread over many markers.
    learner: |_| Learner::sparse(),
};

/// The quantiles of the first column, then those of the second, and so on.
fn quantiles(values: ArrayView2<f64>) -> Vec<f64> {
    // Integers in the order of the numbers are compared faster. The map is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
    let mut columns: Vec<Vec<i64>> =
        (0..values.ncols()).map(|_| Vec::with_capacity(values.nrows())).collect();
    for tile in values.axis_chunks_iter(Axis(0), TILE) {
        for (keys, column) in columns.iter_mut().zip(tile.columns()) {
            keys.extend((0..column.len()).map(|row| flip(column[row].to_bits() as i64)));
        }
    }
    let places = SHARES.map(|share| (share * values.nrows() as f64) as usize);
    let of_column = |mut keys: Vec<i64>| {
        select(&mut keys, &places, 0);
        places.map(|place| f64::from_bits(flip(keys[place]) as u64))
    };
    columns.into_iter().flat_map(of_column).collect()
}

/// Puts the right value at each of these rising places, which are counted from `start`, without a whole sort.
fn select(values: &mut [i64], places: &[usize], start: usize) {
    let Some(&middle) = places.get(places.len() / 2) else { return };
    let (below, _, above) = values.select_nth_unstable(middle - start);
    select(below, &places[..places.partition_point(|&place| place < middle)], start);
    select(above, &places[places.partition_point(|&place| place <= middle)..], middle + 1);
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
}
