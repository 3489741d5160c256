//! AUC and ROC curves from held-out scores.
//!
//! Samples are only ever compared within one test fold. A fold that holds more of a class trains on less of it
//! and scores it lower, so scores pooled across folds give an AUC below 0.5 on labels that mean nothing.

use ndarray::{Array2, ArrayView2};

use crate::Fold;

/// Steps along the false-positive axis of a ROC curve.
const ROC_STEPS: usize = 200;

/// For each class and each fold, the test samples from the highest score down.
pub(crate) struct Ranking(Vec<Vec<Vec<Entry>>>);

struct Entry {
    score: f64,
    row: usize,
    positive: bool,
}

/// The corners of one fold's curve after the origin: the weight of negatives, then of positives, seen so far.
fn corners(entries: &[Entry], weight: impl Fn(usize) -> f64) -> impl Iterator<Item = [f64; 2]> {
    entries.chunk_by(|a, b| a.score == b.score).scan([0.0; 2], move |seen, tied| {
        tied.iter().for_each(|entry| seen[usize::from(entry.positive)] += weight(entry.row));
        Some(*seen)
    })
}

impl Ranking {
    pub fn new<'a>(labels: &[usize], folds: &[Fold], scores: impl Iterator<Item = &'a Array2<f64>>) -> Self {
        let mut classes = Vec::new();
        for (fold, scores) in folds.iter().zip(scores) {
            classes.resize_with(scores.ncols(), Vec::new);
            for (class, scores) in scores.columns().into_iter().enumerate() {
                let entry =
                    |(&row, &score): (&usize, &f64)| Entry { score, row, positive: labels[row] == class };
                let mut entries: Vec<Entry> = fold.test.iter().zip(scores).map(entry).collect();
                entries.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
                classes[class].push(entries);
            }
        }
        Self(classes)
    }

    /// The AUC, with each row counting `weight(row)` times.
    pub fn auc(&self, weight: impl Fn(usize) -> f64 + Copy) -> Option<f64> {
        auc_of(self.pairs(weight).view())
    }

    /// For each class (rows), the pairs of one of its samples and another that are ranked rightly, and all of them.
    pub fn pairs(&self, weight: impl Fn(usize) -> f64 + Copy) -> Array2<f64> {
        let of_class = |folds: &Vec<Vec<Entry>>| {
            let (mut area, mut pairs) = (0.0, 0.0);
            for entries in folds {
                let mut last = [0.0; 2];
                for corner in corners(entries, weight) {
                    area += (corner[0] - last[0]) * (corner[1] + last[1]) / 2.0;
                    last = corner;
                }
                pairs += last[0] * last[1];
            }
            [area, pairs]
        };
        self.0.iter().map(of_class).collect::<Vec<_>>().into()
    }

    /// Each class's curve: the folds' curves averaged with the weights that they have in the AUC.
    pub fn curves(&self) -> Vec<Vec<[f64; 2]>> {
        self.0.iter().map(|folds| curve(folds)).collect()
    }
}

/// The mean over classes of the share of [`Ranking::pairs`] that are ranked rightly.
pub(crate) fn auc_of(pairs: ArrayView2<f64>) -> Option<f64> {
    mean(pairs.rows().into_iter().filter(|class| class[1] > 0.0).map(|class| class[0] / class[1]))
}

fn curve(folds: &[Vec<Entry>]) -> Vec<[f64; 2]> {
    let rate = |step: usize| step as f64 / ROC_STEPS as f64;
    let (mut heights, mut pairs) = (vec![0.0; ROC_STEPS + 1], 0.0);
    for entries in folds {
        let corners: Vec<[f64; 2]> = std::iter::once([0.0; 2]).chain(corners(entries, |_| 1.0)).collect();
        let [negatives, positives] = corners[corners.len() - 1];
        pairs += negatives * positives;
        for (step, height) in heights.iter_mut().enumerate() {
            let passed = rate(step) * negatives;
            let next = corners.partition_point(|corner| corner[0] <= passed);
            let [x, y] = corners[next - 1];
            let rise = corners.get(next).map_or(0.0, |to| (to[1] - y) * (passed - x) / (to[0] - x));
            *height += (y + rise) * negatives;
        }
    }
    if pairs == 0.0 {
        return Vec::new();
    }
    let points = heights.iter().enumerate().map(|(step, height)| [rate(step), height / pairs]);
    std::iter::once([0.0; 2]).chain(points).collect()
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
