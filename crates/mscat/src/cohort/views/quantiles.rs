//! Each marker's distribution, as its quantiles.

use mscat_classify::Learner;
use ndarray::ArrayView1;
use rayon::prelude::*;

use super::view::{Role, Rows, View};

const SHARES: [f64; 9] = [0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98];

pub const MARKER_QUANTILES: View = View {
    name: "marker_quantiles",
    role: Role::View,
    reads: "nine quantiles of each marker, from 2% to 98%, weighted towards the few that matter",
    applies: |context| context.featuriser.holds_cells() && context.featuriser.has_signals(),
    rows: Rows::Own(|_, _, cells| {
        Some(cells.values.axis_iter(ndarray::Axis(1)).into_par_iter().flat_map_iter(quantiles).collect())
    }),
    // The summaries' ridge already finds a difference that is spread over many markers.
    learner: |_| Learner::sparse(),
};

fn quantiles(column: ArrayView1<f64>) -> [f64; SHARES.len()] {
    let mut values = column.to_vec();
    let places = SHARES.map(|share| (share * values.len() as f64) as usize);
    select(&mut values, &places, 0);
    places.map(|place| values[place])
}

/// Puts the right value at each of these rising places, which are counted from `start`, without a whole sort.
fn select(values: &mut [f64], places: &[usize], start: usize) {
    let Some(&middle) = places.get(places.len() / 2) else { return };
    let (below, _, above) = values.select_nth_unstable_by(middle - start, f64::total_cmp);
    select(below, &places[..places.partition_point(|&place| place < middle)], start);
    select(above, &places[places.partition_point(|&place| place <= middle)..], middle + 1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_those_of_the_sorted_values() {
        for count in [1, 3, 10, 101, 1000] {
            let shuffled = ndarray::Array1::from_shape_fn(count, |index| (index * 7919 % count) as f64);
            assert_eq!(quantiles(shuffled.view()), SHARES.map(|share| (share * count as f64).floor()));
        }
    }
}
