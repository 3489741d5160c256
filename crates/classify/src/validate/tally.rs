//! Sums from which the figures follow. They add across folds, so that no permuted score need be kept.

use std::iter::Sum;
use std::ops::AddAssign;

use ndarray::ArrayView1;
use rayon::prelude::*;

use super::mean;
use super::ranking::{Entry, Ranking};
use crate::design::{Shuffler, p_value, pick};
use crate::linalg::argmax;
use crate::linear::Output;
use crate::{Design, Measure, Target};

/// Sums of squares below this are rounding error.
const ROUNDING: f64 = 1e-18;
/// Scores closer than this are tied, and so are margins closer than the second, which come from single precision.
const TIED_SCORES: f64 = 1e-12;
const TIED_MARGINS: f64 = 1e-4;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Share {
    pub part: f64,
    pub whole: f64,
}

impl Share {
    pub fn value(&self) -> Option<f64> {
        (self.whole > 0.0).then(|| self.part / self.whole)
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        self.part += other.part;
        self.whole += other.whole;
    }
}

impl Sum for Share {
    fn sum<I: Iterator<Item = Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |sum, share| Self {
            part: sum.part + share.part,
            whole: sum.whole + share.whole,
        })
    }
}

/// The sums of products of predictions and outcomes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    products: f64,
    predictions: f64,
    outcomes: f64,
}

impl Moments {
    pub fn add(&mut self, prediction: f64, outcome: f64, weight: f64) {
        self.products += weight * prediction * outcome;
        self.predictions += weight * prediction * prediction;
        self.outcomes += weight * outcome * outcome;
    }

    /// Absent if the outcomes do not vary, and zero if the predictions do not.
    pub fn correlation(&self) -> Option<f64> {
        let correlation = self.products / (self.predictions.sqrt() * self.outcomes.sqrt());
        let correlation = if self.predictions > ROUNDING { correlation.clamp(-1.0, 1.0) } else { 0.0 };
        (self.outcomes > ROUNDING).then_some(correlation)
    }
}

impl AddAssign for Moments {
    fn add_assign(&mut self, other: Self) {
        self.products += other.products;
        self.predictions += other.predictions;
        self.outcomes += other.outcomes;
    }
}

/// The rows that one fold tests.
#[derive(Clone, Copy)]
pub(super) struct Tested<'a> {
    pub design: &'a Design,
    pub fold: usize,
    pub rows: &'a [usize],
}

impl Tested<'_> {
    /// `score` is given each row's place in the fold.
    pub fn entries(self, score: impl Fn(usize) -> f64) -> impl Iterator<Item = Entry> {
        self.rows.iter().enumerate().map(move |(place, &row)| {
            let group = if self.design.is_paired() { self.design.patients()[row] } else { 0 };
            Entry { stratum: (self.fold, group), score: score(place), row }
        })
    }
}

/// A method's predictions of some rows, ranked once for any outcomes that those rows may be given.
pub(super) struct Ranked<'a> {
    design: &'a Design,
    output: &'a Output,
    /// The class that each row is named.
    named: Vec<usize>,
    /// Their entries know a row by its place in the fold. Two classes have the same AUC, so the first has none.
    by_class: Vec<(usize, Ranking)>,
    by_score: Ranking,
}

impl<'a> Ranked<'a> {
    pub fn new(tested: Tested<'a>, output: &'a Output) -> Self {
        let classes = tested.design.classes().len();
        let ranking = |scores: ArrayView1<f64>| {
            // Classes that have no order have no single score.
            let entries = tested.entries(|place| scores[place]).take(scores.len());
            Ranking::new(entries.enumerate().map(|(row, entry)| Entry { row, ..entry }))
        };
        let of_class = |class: usize| (class, ranking(output.classes.column(class)));
        Self {
            design: tested.design,
            output,
            named: output.classes.rows().into_iter().filter(|_| classes > 0).map(argmax).collect(),
            by_class: (usize::from(classes == 2)..classes).map(of_class).collect(),
            by_score: ranking(ArrayView1::from(&output.scores)),
        }
    }

    /// Given the row whose outcome each tested row takes.
    pub fn tally(&self, sources: &[usize]) -> Tally {
        let design = self.design;
        let mut tally = Tally::default();
        if !design.classes().is_empty() {
            let labels = pick(design.labels(), sources);
            let auc = |(class, ranking): &(usize, Ranking)| ranking.auc(|place| labels[place] == *class);
            tally.aucs = self.by_class.iter().map(auc).collect();
            let (mut counts, mut margins) = (vec![[0_u32; 2]; design.classes().len()], Moments::default());
            for (place, (&label, &named)) in labels.iter().zip(&self.named).enumerate() {
                counts[label][usize::from(named == label)] += 1;
                margins.add(self.output.classes[(place, label)], 1.0, 1.0);
            }
            let recall =
                |&[wrong, right]: &[u32; 2]| Share { part: right.into(), whole: (wrong + right).into() };
            (tally.recalls, tally.margins) = (counts.iter().map(recall).collect(), margins);
        }
        let (ranking, levels) = (&self.by_score, || pick(design.levels(), sources));
        match design.target() {
            Target::Classes { .. } => {}
            Target::Ordered { .. } | Target::Numbers(_) => {
                tally.ranks = ranking.rank_moments(&ranking.ranks(&levels(), true), |_| 1.0);
            }
            Target::Survival { events, .. } => {
                tally.concordance = ranking.concordance(&levels(), &pick(events, sources), |_| 1.0);
            }
        }
        tally
    }
}

/// How one method did under one draw of the outcomes.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    /// For each class, the pairs that are ranked rightly.
    aucs: Vec<Share>,
    /// For each class, the rows that are named rightly.
    recalls: Vec<Share>,
    /// Of each row's score for its own class. It breaks ties between faultless rankings.
    margins: Moments,
    concordance: Share,
    ranks: Moments,
}

impl Tally {
    /// Of fixed predictions of all the design's rows: under the true outcomes, and then under each permutation.
    pub fn of_shuffles(design: &Design, output: &Output, permutations: usize, seed: u64) -> Vec<Self> {
        let (shuffler, rows) = (Shuffler::new(design), &Vec::from_iter(0..design.rows()));
        let ranked = Ranked::new(Tested { design, fold: 0, rows }, output);
        (0..permutations + 1)
            .into_par_iter()
            .map(|draw| ranked.tally(&shuffler.sources(seed, draw)))
            .collect()
    }

    /// Adds another fold's.
    pub fn add(&mut self, other: &Self) {
        for (ours, theirs) in [(&mut self.aucs, &other.aucs), (&mut self.recalls, &other.recalls)] {
            ours.resize(theirs.len(), Share::default());
            ours.iter_mut().zip(theirs).for_each(|(ours, &theirs)| *ours += theirs);
        }
        self.margins += other.margins;
        self.concordance += other.concordance;
        self.ranks += other.ranks;
    }

    pub fn score(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Auc => mean(self.aucs.iter().filter_map(Share::value)),
            Measure::Spearman => self.ranks.correlation(),
            Measure::CIndex => self.concordance.value(),
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        self.recalls.iter().copied().sum::<Share>().value()
    }

    pub fn balanced_accuracy(&self) -> Option<f64> {
        mean(self.recalls.iter().filter_map(Share::value))
    }

    /// The p-value of the first tally, which is of the true outcomes, against the others.
    ///
    /// A small cohort has few pairs, and a shuffle often ranks them all rightly by luck. It seldom does so by as
    /// even a margin as a real difference does.
    pub fn p_value(draws: &[Self], measure: Measure) -> Option<f64> {
        let (observed, permuted) = draws.split_first().filter(|(_, permuted)| !permuted.is_empty())?;
        let score = observed.score(measure)?;
        let margin = |tally: &Self| tally.margins.correlation().unwrap_or(0.0);
        // A permutation with no score counts against the result, which errs on the safe side.
        let reaches = |tally: &&Self| {
            let is_faultless = score >= 1.0 - TIED_SCORES;
            let has_less_margin = is_faultless && margin(tally) < margin(observed) - TIED_MARGINS;
            tally.score(measure).is_none_or(|other| other >= score - TIED_SCORES && !has_less_margin)
        };
        Some(p_value(permuted.iter().filter(reaches).count(), permuted.len()))
    }
}
