//! AUC, C-index, Spearman's correlation and ROC curves from held-out scores.
//!
//! Rows are only ever compared within a stratum: one test fold, or in a paired design one group of it. A fold that
//! holds more of a class trains on less of it and scores it lower, so scores pooled across folds fall below chance
//! on outcomes that mean nothing.

use super::tally::{Moments, Share};

/// Steps along the false-positive axis of a ROC curve.
const ROC_STEPS: usize = 200;

/// One held-out score.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub stratum: (usize, usize),
    pub score: f64,
    /// The row whose outcome and weight it has.
    pub row: usize,
}

/// Entries by stratum, and within each from the lowest score up.
pub(super) struct Ranking {
    entries: Vec<Entry>,
    /// Each one's row, and what it is the last of. Thousands of draws each go through these.
    walk: Vec<(u32, Ends)>,
    /// For each stratum, each one's row and twice its midrank.
    doubled_ranks: Vec<Vec<[u32; 2]>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Nothing,
    Ties,
    Stratum,
}

impl Ranking {
    pub fn new(entries: impl Iterator<Item = Entry>) -> Self {
        let mut entries: Vec<Entry> = entries.collect();
        entries.sort_unstable_by(|a, b| a.stratum.cmp(&b.stratum).then(a.score.total_cmp(&b.score)));
        let ends = |place: usize| match entries.get(place + 1) {
            Some(next) if next.stratum != entries[place].stratum => Ends::Stratum,
            Some(next) if next.score == entries[place].score => Ends::Nothing,
            Some(_) => Ends::Ties,
            None => Ends::Stratum,
        };
        let walk = entries.iter().enumerate().map(|(place, entry)| (entry.row as u32, ends(place))).collect();
        let doubled = |stratum: &[Entry]| {
            let ranks = midranks(&Vec::from_iter(stratum.iter().map(|entry| entry.score)));
            stratum.iter().zip(ranks).map(|(entry, rank)| [entry.row as u32, (2.0 * rank) as u32]).collect()
        };
        let doubled_ranks = entries.chunk_by(|a, b| a.stratum == b.stratum).map(doubled).collect();
        Self { entries, walk, doubled_ranks }
    }

    fn strata(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.stratum == b.stratum)
    }

    /// The pairs of a positive row and another in which the positive one scores higher. A tie counts a half.
    /// They follow from the sum of the positive rows' ranks (Mann and Whitney, 1947).
    pub fn auc(&self, is_positive: impl Fn(usize) -> bool) -> Share {
        let mut pairs = Share::default();
        for stratum in &self.doubled_ranks {
            let (mut positives, mut doubled) = (0, 0);
            for &[row, rank] in stratum {
                let counts = u64::from(is_positive(row as usize));
                (positives, doubled) = (positives + counts, doubled + counts * u64::from(rank));
            }
            pairs.part += (doubled - positives * (positives + 1)) as f64 / 2.0;
            pairs.whole += (positives * (stratum.len() as u64 - positives)) as f64;
        }
        pairs
    }

    /// As [`Self::auc`], with each row counted any number of times.
    pub fn weighted_auc(&self, is_positive: impl Fn(usize) -> bool, weight: impl Fn(usize) -> f64) -> Share {
        let mut pairs = Share::default();
        // The weights of positive rows and of others: in the present run of ties, and before it in the stratum.
        let ([mut positives, mut others], mut below) = ([0.0; 2], [0.0; 2]);
        for &(row, ends) in &self.walk {
            let (weight, share) = (weight(row as usize), f64::from(is_positive(row as usize)));
            (positives, others) = (positives + weight * share, others + weight * (1.0 - share));
            if ends != Ends::Nothing {
                pairs.part += positives * (below[1] + 0.5 * others);
                (below, positives, others) = ([below[0] + positives, below[1] + others], 0.0, 0.0);
            }
            if ends == Ends::Stratum {
                pairs.whole += below[0] * below[1];
                below = [0.0; 2];
            }
        }
        pairs
    }

    /// The pairs of an event and a row that outlasted it in which the event scores higher (Harrell and others,
    /// 1982). A tie counts a half. `levels` order the rows by time.
    pub fn concordance(&self, levels: &[usize], events: &[bool], weight: impl Fn(usize) -> f64) -> Share {
        let mut pairs = Share::default();
        let mut seen = Fenwick(vec![0.0; levels.iter().max().map_or(0, |highest| highest + 1)]);
        let outlasting = |seen: &Fenwick, entries: &[Entry]| -> f64 {
            let with_event = entries.iter().filter(|entry| events[entry.row]);
            with_event.map(|entry| weight(entry.row) * seen.above(levels[entry.row])).sum()
        };
        for entries in self.strata() {
            seen.0.fill(0.0);
            for tied in entries.chunk_by(|a, b| a.score == b.score) {
                let lower = outlasting(&seen, tied);
                tied.iter().for_each(|entry| seen.add(levels[entry.row], weight(entry.row)));
                pairs.part += if tied.len() == 1 { lower } else { lower.midpoint(outlasting(&seen, tied)) };
            }
            pairs.whole += outlasting(&seen, entries);
        }
        pairs
    }

    /// The ranks of the scores and of the rows' `levels`, as shares, taken within each stratum or over them all.
    ///
    /// Ranks within small folds pull Spearman's correlation down towards Kendall's, but can be tallied fold by fold.
    pub fn ranks(&self, levels: &[usize], within_strata: bool) -> Vec<[f64; 2]> {
        let mut ranks = Vec::with_capacity(self.entries.len());
        for entries in self.entries.chunk_by(|a, b| !within_strata || a.stratum == b.stratum) {
            let scores = midranks(&Vec::from_iter(entries.iter().map(|entry| entry.score)));
            let outcomes = midranks(&Vec::from_iter(entries.iter().map(|entry| levels[entry.row] as f64)));
            let count = entries.len() as f64;
            ranks
                .extend(scores.iter().zip(outcomes).map(|(score, outcome)| [score / count, outcome / count]));
        }
        ranks
    }

    /// The moments of [`Self::ranks`] about their means in each stratum.
    pub fn rank_moments(&self, ranks: &[[f64; 2]], weight: impl Fn(usize) -> f64) -> Moments {
        let mut moments = Moments::default();
        let mut left = ranks;
        for entries in self.strata() {
            let ranks = left.split_off(..entries.len()).expect("one pair of ranks per entry");
            let weighted = || entries.iter().map(|entry| weight(entry.row)).zip(ranks);
            let total = weighted().map(|(weight, _)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
            let means = [0, 1]
                .map(|side| weighted().map(|(weight, ranks)| weight * ranks[side]).sum::<f64>() / total);
            weighted()
                .for_each(|(weight, ranks)| moments.add(ranks[0] - means[0], ranks[1] - means[1], weight));
        }
        moments
    }

    /// The strata's ROC curves, averaged with the weights that they have in the AUC. Empty if there is no AUC.
    pub fn curve(&self, is_positive: impl Fn(usize) -> bool) -> Vec<[f64; 2]> {
        let rate = |step: usize| step as f64 / ROC_STEPS as f64;
        let mut heights = vec![0.0; ROC_STEPS + 1];
        let mut pairs = 0.0;
        for entries in self.strata() {
            let corners: Vec<_> = std::iter::once([0.0; 2]).chain(corners(entries, &is_positive)).collect();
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
}

/// The corners of one stratum's ROC curve after the origin: the negatives, then the positives, seen so far.
fn corners(entries: &[Entry], is_positive: impl Fn(usize) -> bool) -> impl Iterator<Item = [f64; 2]> {
    entries.chunk_by(|a, b| a.score == b.score).rev().scan([0.0; 2], move |seen, tied| {
        tied.iter().for_each(|entry| seen[usize::from(is_positive(entry.row))] += 1.0);
        Some(*seen)
    })
}

/// Ranks from one up, with equal values sharing the mean of theirs.
pub(crate) fn midranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&place| ranks[place] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// Fenwick's tree (1994) of the weight at each level, which sums those above a level in logarithmic time.
struct Fenwick(Vec<f64>);

impl Fenwick {
    fn add(&mut self, level: usize, weight: f64) {
        let mut node = self.0.len() - level;
        while node <= self.0.len() {
            self.0[node - 1] += weight;
            node += 1 << node.trailing_zeros();
        }
    }

    fn above(&self, level: usize) -> f64 {
        let mut node = self.0.len() - level - 1;
        let mut sum = 0.0;
        while node > 0 {
            sum += self.0[node - 1];
            node &= node - 1;
        }
        sum
    }
}
