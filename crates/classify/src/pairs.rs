//! One-against-one voting (Knerr, Personnaz and Dreyfus, 1990), which extends a two-class model to more classes.

use ndarray::{Array2, ArrayView2};

/// Every pair of classes, the lower first.
pub(crate) fn pairs(classes: usize) -> Vec<(usize, usize)> {
    (0..classes).flat_map(|first| (first + 1..classes).map(move |second| (first, second))).collect()
}

/// Class scores from one decision per pair (columns), positive for the pair's second class.
///
/// A score is the class's votes, plus less than half a vote for its margins, which breaks ties.
pub(crate) fn vote(decisions: ArrayView2<f64>, classes: usize) -> Array2<f64> {
    let shape = (decisions.nrows(), classes);
    let (mut votes, mut margins) = (Array2::<f64>::zeros(shape), Array2::<f64>::zeros(shape));
    for ((first, second), decisions) in pairs(classes).into_iter().zip(decisions.columns()) {
        for (row, &decision) in decisions.iter().enumerate() {
            votes[(row, if decision > 0.0 { second } else { first })] += 1.0;
            margins[(row, first)] -= decision;
            margins[(row, second)] += decision;
        }
    }
    if classes == 2 { margins } else { votes + margins.mapv(|margin| margin / (2.0 * (1.0 + margin.abs()))) }
}
