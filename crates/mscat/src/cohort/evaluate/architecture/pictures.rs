//! Images that show an arrangement at each end of the outcome.

use mscat_classify::Target;
use mscat_progress::{Watcher, watched};
use ndarray::Axis;

use super::Arrangement;
use crate::cohort::design::Labelling;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::input::Sample;
use crate::cohort::inspect::Tube;

/// A larger image is cut to this many cells around its middle.
const MOST_CELLS: usize = 5000;
/// An end of a number or a time holds one in this many of the samples.
const END: usize = 3;

/// One image, for a figure.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its sample.
    pub sample: String,
    /// Its place in [`Findings::samples`](crate::cohort::Findings::samples).
    pub row: usize,
    /// Its cells, or those around its middle.
    pub cells: Vec<PicturedCell>,
}

/// One cell of a [`Picture`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PicturedCell {
    /// Its x and y.
    pub position: [f64; 2],
    /// Its place among the panel's cell types.
    pub cell_type: Option<u32>,
    /// Positive where its surroundings are as at the high end of the outcome, in the arrangement that is shown.
    pub score: f64,
}

/// At each end, the sample whose arrangement is clearer than that of three quarters of the others: telling, but no
/// outlier.
pub fn of_both_ends(
    tube: &Tube,
    points: &PointFeaturiser,
    labelling: &Labelling,
    shown: &Arrangement,
    watcher: Watcher<'_>,
) -> Result<Vec<Picture>> {
    let mut pictures = Vec::new();
    for (mut rows, side) in ends(labelling.design.target(), shown.class).into_iter().zip([-1.0, 1.0]) {
        let clarity = |row: usize| side * shown.sign() * shown.profiles[(row, shown.ring)];
        rows.sort_by(|&a, &b| clarity(a).total_cmp(&clarity(b)));
        let Some(&row) = rows.get(3 * rows.len() / 4) else { continue };
        let largest = labelling.units[row].iter().max_by_key(|&&sample| tube.outlines[sample].points);
        let Some(sample) = largest.map(|&sample| &tube.samples[sample]) else { continue };
        let cells = cells(points, sample, shown, watcher).map_err(|error| sample.blame(error))?;
        pictures.push(Picture { sample: sample.name.clone(), row, cells });
    }
    Ok(pictures)
}

/// The rows at the low end and at the high end. For survival, high is an early event.
fn ends(target: &Target, class: Option<usize>) -> [Vec<usize>; 2] {
    let rows = || 0..target.rows();
    let rising = |values: &[f64]| {
        let mut rows: Vec<usize> = rows().collect();
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        rows.into_iter()
    };
    let few = target.rows().div_ceil(END);
    match target {
        Target::Classes { labels, .. } => {
            rows().partition::<Vec<_>, _>(|&row| Some(labels[row]) != class).into()
        }
        Target::Ordered { labels, names } => {
            [0, names.len() - 1].map(|end| rows().filter(|&row| labels[row] == end).collect())
        }
        Target::Numbers(values) => {
            [rising(values).take(few).collect(), rising(values).rev().take(few).collect()]
        }
        Target::Survival { times, events } => [
            rising(times).rev().take(few).collect(),
            rising(times).filter(|&row| events[row]).take(few).collect(),
        ],
    }
}

/// The cells of a sample's largest image.
fn cells(
    points: &PointFeaturiser,
    sample: &Sample,
    shown: &Arrangement,
    watcher: Watcher<'_>,
) -> Result<Vec<PicturedCell>> {
    let reading = points.panel.read(&sample.source)?;
    let located = points.locate(&reading)?;
    let scores = shown.cell_scores(points, watched(located.tissue(), watcher))?;
    let mut rows =
        located.tissue().images()?.into_iter().max_by_key(Vec::len).ok_or(Error::Nothing("cells"))?;
    let middle = located.positions.select(Axis(0), &rows).sum_axis(Axis(0)) / rows.len() as f64;
    let position = |row: usize| [located.positions[(row, 0)], located.positions[(row, 1)]];
    let offset = |row: usize| (position(row)[0] - middle[0]).abs().max((position(row)[1] - middle[1]).abs());
    rows.sort_by(|&a, &b| offset(a).total_cmp(&offset(b)));
    let cell = |row: usize| PicturedCell {
        position: position(row),
        cell_type: reading.cell_types.as_ref().and_then(|types| types[row]),
        score: scores[row],
    };
    Ok(rows.into_iter().take(MOST_CELLS).map(cell).collect())
}
