//! The data for drawing a gate on plots of two markers.

use ndarray::{Array2, Axis};
use rand::Rng;
use rand::seq::IteratorRandom;

use super::describe::Selection;
use super::gate::Bound;

const MEMBERS: usize = 500;
const OTHERS: usize = 1500;

/// Some cells on the markers of a gate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GatePlot {
    /// The gate's markers, filled up to whole pairs with the population's strongest other markers, if there are any.
    pub axes: Vec<GateAxis>,
    /// The cells' transformed values, one column per axis. A rare population has more than its share of them.
    pub cells: Array2<f32>,
    /// Whether each cell is in the population.
    pub members: Vec<bool>,
}

/// One marker of a [`GatePlot`].
#[derive(Clone, Debug, PartialEq)]
pub struct GateAxis {
    /// The marker or gene.
    pub name: String,
    /// The gate's lower bound on it, after the transform.
    pub low: Option<f64>,
    /// The gate's upper bound on it, after the transform.
    pub high: Option<f64>,
}

impl GatePlot {
    pub(super) fn new(selection: &Selection, bounds: &[Bound], random: &mut impl Rng) -> Self {
        let Selection { draw, is_member, ranked, .. } = selection;
        let mut columns = Vec::new();
        for (place, &column) in bounds.iter().map(|bound| &bound.column).chain(ranked).enumerate() {
            if !columns.contains(&column) && (place < bounds.len() || columns.len() % 2 == 1) {
                columns.push(column);
            }
        }
        let axis = |&column: &usize| {
            let edge = |above: bool| {
                let bound = bounds.iter().find(|bound| bound.column == column && bound.above == above);
                bound.map(|bound| transformed_threshold(selection, bound))
            };
            GateAxis { name: draw.names[column].clone(), low: edge(true), high: edge(false) }
        };
        let mut some = |wanted: bool, count: usize| {
            (0..is_member.len()).filter(|&cell| is_member[cell] == wanted).choose_multiple(random, count)
        };
        let rows = [some(false, OTHERS), some(true, MEMBERS)].concat();
        Self {
            axes: columns.iter().map(axis).collect(),
            cells: draw.transformed.select(Axis(0), &rows).select(Axis(1), &columns),
            members: rows.iter().map(|&cell| is_member[cell]).collect(),
        }
    }
}

/// The transformed value that has as many cells below it as the threshold has.
fn transformed_threshold(selection: &Selection, bound: &Bound) -> f64 {
    let raw = selection.draw.raw.column(bound.column);
    let below = raw.iter().filter(|&&value| !bound.is_exceeded_by(value)).count();
    let mut values = selection.draw.transformed.column(bound.column).to_vec();
    let (lower, &mut first_above, _) =
        values.select_nth_unstable_by(below.min(raw.len() - 1), f32::total_cmp);
    let last_below = lower.iter().copied().max_by(f32::total_cmp).unwrap_or(first_above);
    f64::from(last_below).midpoint(first_above.into())
}
