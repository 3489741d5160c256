//! A gate for a population: one leaf of a shallow decision tree, refined, with thresholds that can be typed in.
//!
//! Half of the drawn cells shape the gate, and the other half measure it.

use std::fmt;

use mscat_classify::{Side, Tree, TreeLimits};
use ndarray::Axis;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Serialize, Serializer};

use super::describe::Selection;
use super::plot::GatePlot;
use crate::Result;

const MOST_CONDITIONS: usize = 4;
/// Each half of the draw needs this many of the population's cells.
const FEWEST_MEMBERS: usize = 5;
/// The tree sees up to this many members, as many cells from around them, and as many from elsewhere.
const TREE_CELLS: usize = 400;
/// The tree sees the columns in which the population deviates most.
const TREE_COLUMNS: usize = 24;
/// Thresholds are tuned on as many cells as hold this many members.
const TUNING_MEMBERS: usize = 600;
/// A gate with a lower F1 score is not given, since it would mostly catch other cells.
const LEAST_F1: f64 = 0.25;
/// A condition stays if it adds this much to the F1 score.
const WORTH_A_CONDITION: f64 = 0.01;
/// The search for a better gate ends when no change adds this much.
const WORTH_A_CHANGE: f64 = 0.002;
/// A threshold gains a digit if that adds this much to the F1 score.
const WORTH_A_DIGIT: f64 = 0.005;

/// Conditions that together pick out a population.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gate {
    /// From one to four, which a cell must all meet.
    pub conditions: Vec<Condition>,
    /// The share of the gated cells that are in the population, among cells that had no part in choosing the gate.
    pub precision: f64,
    /// The share of the population that is gated, among the same cells.
    pub recall: f64,
    /// Cells to draw it on.
    #[serde(skip)]
    pub plot: GatePlot,
}

/// A test of one marker's value before the transform. It is displayed and serialised as `CD20>35` or `CD3<=1.5`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The marker or gene.
    pub column: String,
    /// Whether values above the threshold pass, or those at or below it.
    pub above: bool,
    /// The threshold.
    pub threshold: f64,
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.column, if self.above { ">" } else { "<=" }, self.threshold)
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A [`Condition`] on a column of the draw.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub column: usize,
    pub above: bool,
    pub threshold: f64,
}

impl Bound {
    /// The threshold is rounded as the values were, so that a value which equals it still does.
    pub fn is_exceeded_by(&self, value: f32) -> bool {
        value > self.threshold as f32
    }
}

pub(super) fn fit(selection: &Selection) -> Result<Option<Gate>> {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let (training, held_out) = halves(&selection.is_member, random);
    let tuning = Cells::new(selection, training.clone()).thinned();
    if tuning.members < FEWEST_MEMBERS {
        return Ok(None);
    }
    let leaves = leaves(selection, &training)?.into_iter().map(|leaf| (tuning.f1(&leaf), leaf));
    let Some((_, leaf)) = leaves.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(None) };
    let bounds = tuning.refined(leaf);

    let held_out = Cells::new(selection, held_out);
    let gated = Cells::new(selection, held_out.passing(&bounds).collect());
    let condition = |&Bound { column, above, threshold }: &Bound| Condition {
        column: selection.draw.names[column].clone(),
        above,
        threshold,
    };
    Ok((held_out.f1(&bounds) >= LEAST_F1).then(|| Gate {
        conditions: bounds.iter().map(condition).collect(),
        precision: gated.members as f64 / gated.rows.len() as f64,
        recall: gated.members as f64 / held_out.members as f64,
        plot: GatePlot::new(selection, &bounds, random),
    }))
}

/// Two random halves, each in random order and with half of the members.
fn halves(is_member: &[bool], random: &mut impl Rng) -> (Vec<usize>, Vec<usize>) {
    let mut rows: Vec<usize> = (0..is_member.len()).collect();
    rows.shuffle(random);
    let mut is_first = [true; 2];
    rows.into_iter().partition(|&row| {
        let turn = &mut is_first[usize::from(is_member[row])];
        *turn = !*turn;
        *turn
    })
}

/// The paths to the leaves that hold members, in a tree grown on members, their neighbours and other cells alike.
fn leaves(selection: &Selection, training: &[usize]) -> Result<Vec<Vec<Bound>>> {
    let Selection { draw, is_member, is_near, ranked } = selection;
    let kinds = [[true, true], [false, true], [false, false]];
    let of_kind = |kind: [bool; 2]| {
        training.iter().copied().filter(move |&row| [is_member[row], is_near[row]] == kind).take(TREE_CELLS)
    };
    let rows: Vec<usize> = kinds.into_iter().flat_map(of_kind).collect();
    let columns = &ranked[..ranked.len().min(TREE_COLUMNS)];
    let values = draw.raw.select(Axis(0), &rows).select(Axis(1), columns);
    let labels: Vec<bool> = rows.iter().map(|&row| is_member[row]).collect();
    let tree =
        Tree::fit(values.view(), &labels, None, TreeLimits { depth: Some(MOST_CONDITIONS), least_leaf: 3 })?;
    let bound = |split: &mscat_classify::Condition| Bound {
        column: columns[split.column],
        above: split.side == Side::Above,
        threshold: split.threshold,
    };
    let useful =
        tree.leaves().into_iter().filter(|leaf| leaf.member_share > 0.0 && !leaf.conditions.is_empty());
    Ok(useful.map(|leaf| leaf.conditions.iter().map(bound).collect()).collect())
}

/// Some rows of the draw, and how many of them are members.
struct Cells<'a, 'draw> {
    selection: &'a Selection<'draw>,
    rows: Vec<usize>,
    members: usize,
}

impl<'a, 'draw> Cells<'a, 'draw> {
    fn new(selection: &'a Selection<'draw>, rows: Vec<usize>) -> Self {
        Self { members: rows.iter().filter(|&&row| selection.is_member[row]).count(), selection, rows }
    }

    /// The first rows only, if the population is common. They are then sorted, for the sake of the cache.
    fn thinned(mut self) -> Self {
        self.rows.truncate(self.rows.len() * TUNING_MEMBERS / self.members.max(TUNING_MEMBERS));
        self.rows.sort_unstable();
        Self::new(self.selection, self.rows)
    }

    fn passing(&self, bounds: &[Bound]) -> impl Iterator<Item = usize> {
        let raw = self.selection.draw.raw;
        let passes = move |&row: &usize| {
            bounds.iter().all(|bound| bound.is_exceeded_by(raw[(row, bound.column)]) == bound.above)
        };
        self.rows.iter().copied().filter(passes)
    }

    /// The harmonic mean of precision and recall.
    fn f1(&self, bounds: &[Bound]) -> f64 {
        let gated = Self::new(self.selection, self.passing(bounds).collect());
        self.f1_of(gated.members, gated.rows.len())
    }

    fn f1_of(&self, hits: usize, gated: usize) -> f64 {
        2.0 * hits as f64 / (gated + self.members) as f64
    }

    /// The tree saw members at more than their share and chose each split for all its branches, so the gate is
    /// improved by a local search at the true share. The markers in which the population deviates most come first.
    fn refined(&self, bounds: Vec<Bound>) -> Vec<Bound> {
        let merit = |bounds: &[Bound]| self.f1(bounds) - WORTH_A_CONDITION * bounds.len() as f64;
        let mut bounds = self.tuned(bounds);
        loop {
            let shorter = (0..bounds.len()).map(|place| without(&bounds, place));
            let stems = shorter.clone().chain((bounds.len() < MOST_CONDITIONS).then(|| bounds.clone()));
            let changed =
                shorter.filter(|rest| !rest.is_empty()).chain(stems.map(|stem| self.extended(stem)));
            let scored = changed.map(|changed| self.tuned(changed)).map(|changed| (merit(&changed), changed));
            match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((best, changed)) if best > merit(&bounds) + WORTH_A_CHANGE => bounds = changed,
                _ => break,
            }
        }
        bounds.sort_by_key(|bound| self.selection.ranked.iter().position(|&column| column == bound.column));
        self.rounded(bounds)
    }

    /// Each threshold in turn at its best, given the others.
    fn tuned(&self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        for place in (0..bounds.len()).rev().chain(1..bounds.len()) {
            let rows: Vec<usize> = self.passing(&without(&bounds, place)).collect();
            let Bound { column, above, .. } = bounds[place];
            if let Some((_, bound)) = self.best_bound(&rows, column, above) {
                bounds[place] = bound;
            }
        }
        bounds
    }

    /// With the one further bound that gives the highest F1 score.
    fn extended(&self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        let rows: Vec<usize> = self.passing(&bounds).collect();
        let columns = self.selection.ranked.iter().take(TREE_COLUMNS);
        let sides = columns.flat_map(|&column| [(column, true), (column, false)]);
        let best = sides.filter_map(|(column, above)| self.best_bound(&rows, column, above));
        bounds.extend(best.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bound)| bound));
        bounds
    }

    /// With as few digits as serve, and at least two.
    fn rounded(&self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        for place in 0..bounds.len() {
            let exact = bounds[place].threshold;
            let least = self.f1(&bounds) - WORTH_A_DIGIT;
            for decimals in 1..=f32::DIGITS as usize + 1 {
                bounds[place].threshold = format!("{exact:.decimals$e}").parse().expect("a number parses");
                if self.f1(&bounds) >= least {
                    break;
                }
            }
        }
        bounds
    }

    /// The bound on one side of a column that gives the highest F1 score among these rows, and that score. There is
    /// none if the column is constant there.
    fn best_bound(&self, rows: &[usize], column: usize, above: bool) -> Option<(f64, Bound)> {
        let cell = |&row: &usize| (self.selection.draw.raw[(row, column)], self.selection.is_member[row]);
        let mut cells: Vec<(f32, bool)> = rows.iter().map(cell).collect();
        cells.sort_unstable_by(|a, b| if above { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
        let mut best: Option<(f64, Bound)> = None;
        let mut hits = 0;
        for (gated, pair) in (1..).zip(cells.windows(2)) {
            hits += usize::from(pair[0].1);
            let f1 = self.f1_of(hits, gated);
            if pair[0].0 != pair[1].0 && best.is_none_or(|(best, _)| f1 > best) {
                let threshold = f64::from(pair[0].0).midpoint(pair[1].0.into());
                best = Some((f1, Bound { column, above, threshold }));
            }
        }
        best
    }
}

fn without(bounds: &[Bound], place: usize) -> Vec<Bound> {
    [&bounds[..place], &bounds[place + 1..]].concat()
}
