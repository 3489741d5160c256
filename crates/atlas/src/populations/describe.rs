//! A population in a biologist's terms: its markers, its name and its gate.

use mscat_progress::in_parallel;
use ndarray::{Array1, ArrayView2, Axis, Zip};
use serde::{Serialize, Serializer};

use super::gate::{self, Gate};
use super::{Association, Discovery};
use crate::error::{check_cells, check_count, check_finite, check_setting};
use crate::{Atlas, Result};

/// The most markers in a name.
const NAMED: usize = 4;
/// A marker is in the name if it deviates by this share of the strongest one's deviation.
const WORTH_NAMING: f64 = 0.4;
/// It must also deviate by this many standard deviations, unless it is the strongest.
const LEAST_NAMED: f64 = 0.5;

/// Cells drawn at random from all samples. Each array has the same cells in its rows.
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    /// The cells in the atlas's columns.
    pub points: ArrayView2<'a, f64>,
    /// The markers or genes that a gate may test.
    pub names: &'a [String],
    /// Their values as a gate tests them, before any transform.
    pub raw: ArrayView2<'a, f32>,
    /// Their values after the transform.
    pub transformed: ArrayView2<'a, f32>,
}

/// How a population differs from all cells in one marker.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marker {
    /// The marker or gene.
    pub name: String,
    /// The population's mean less that of all cells, in standard deviations of all cells.
    pub deviation: f64,
}

/// A group of cells whose frequency follows the outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Population {
    /// Its defining markers with their signs, such as `CD20+ pS6+ IgM+`. No two populations share a name.
    pub name: String,
    /// How it follows the outcome.
    #[serde(flatten)]
    pub association: Association,
    /// Every marker, in the order of the draw.
    #[serde(serialize_with = "as_map")]
    pub markers: Vec<Marker>,
    /// The markers in its name, strongest first.
    pub defining: Vec<Marker>,
    /// A gate that picks it out, unless the draw has too few of its cells or no gate does.
    pub gate: Option<Gate>,
}

fn as_map<S: Serializer>(markers: &[Marker], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(markers.iter().map(|marker| (&marker.name, marker.deviation)))
}

/// One population among the cells of a draw.
pub(super) struct Selection<'a> {
    pub draw: Draw<'a>,
    pub is_member: Vec<bool>,
    /// Whether a cell's landmark is linked to one of the population's.
    pub is_near: Vec<bool>,
    /// The columns, from the one in which the population deviates most.
    pub ranked: Vec<usize>,
}

impl Discovery {
    /// Describes the populations, in the order of [`Self::associations`], by a draw of the cohort's cells.
    pub fn describe(&self, atlas: &Atlas, draw: &Draw) -> Result<Vec<Population>> {
        self.membership.check(atlas)?;
        draw.check()?;
        let landmarks = atlas.locate(draw.points)?;
        let graph = atlas.graph()?;
        let all = Profile::of(draw.transformed, 0..landmarks.len());

        let numbered: Vec<_> = self.associations.iter().enumerate().collect();
        let mut populations = in_parallel(&numbered, |&(place, association)| {
            let holds = |landmark: u32| self.membership.population(landmark) == Some(place);
            let borders: Vec<bool> = graph
                .weights
                .outer_iterator()
                .map(|links| links.indices().iter().copied().any(holds))
                .collect();
            let is_member: Vec<bool> = landmarks.iter().copied().map(holds).collect();
            let deviations =
                Profile::of(draw.transformed, (0..is_member.len()).filter(|&cell| is_member[cell]))
                    .against(&all);
            let mut ranked: Vec<usize> = (0..deviations.len()).collect();
            ranked.sort_by(|&a, &b| deviations[b].abs().total_cmp(&deviations[a].abs()));

            let marker =
                |column: usize| Marker { name: draw.names[column].clone(), deviation: deviations[column] };
            let most = deviations[ranked[0]].abs();
            let least = (WORTH_NAMING * most).max(LEAST_NAMED).min(most);
            let strongest = ranked.iter().take(NAMED).map(|&column| marker(column));
            let defining: Vec<Marker> = strongest.filter(|marker| marker.deviation.abs() >= least).collect();
            let is_near = landmarks.iter().map(|&landmark| borders[landmark as usize]).collect();
            Result::Ok(Population {
                name: name(&defining),
                association: association.clone(),
                markers: (0..deviations.len()).map(marker).collect(),
                defining,
                gate: gate::fit(&Selection { draw: *draw, is_member, is_near, ranked })?,
            })
        })?;
        number_namesakes(&mut populations);
        Ok(populations)
    }
}

impl Draw<'_> {
    fn check(&self) -> Result<()> {
        check_cells(self.points.nrows(), 1)?;
        check_setting(!self.names.is_empty(), "the number of markers", 0.0, "at least 1")?;
        [self.raw, self.transformed].into_iter().try_for_each(|values| {
            check_count("cells in each array of the draw", self.points.nrows(), values.nrows())?;
            check_count("columns, one per name", self.names.len(), values.ncols())?;
            check_finite(values)
        })
    }
}

/// The mean and the standard deviation of some cells in each column.
struct Profile {
    means: Array1<f64>,
    spreads: Array1<f64>,
}

impl Profile {
    fn of(values: ArrayView2<f32>, rows: impl Iterator<Item = usize>) -> Self {
        let mut means = Array1::zeros(values.ncols());
        let mut squares = means.clone();
        let mut cells = 0.0;
        // Welford's update, which leaves a constant column with no spread at all.
        for row in rows {
            cells += 1.0;
            Zip::from(&mut means).and(&mut squares).and(values.index_axis(Axis(0), row)).for_each(
                |mean, square, &value| {
                    let step: f64 = f64::from(value) - *mean;
                    *mean += step / cells;
                    *square += step * (f64::from(value) - *mean);
                },
            );
        }
        Self { spreads: (squares / cells).sqrt(), means }
    }

    /// Deviations from `all`, which are zero where there are no cells or `all` is constant.
    fn against(&self, all: &Self) -> Array1<f64> {
        Zip::from(&self.means).and(&self.spreads).and(&all.means).and(&all.spreads).map_collect(
            |mean, own_spread, centre, &spread| {
                if spread > 0.0 && !own_spread.is_nan() { (mean - centre) / spread } else { 0.0 }
            },
        )
    }
}

fn name(defining: &[Marker]) -> String {
    let signed =
        |marker: &Marker| format!("{}{}", marker.name, if marker.deviation < 0.0 { '-' } else { '+' });
    defining.iter().map(signed).collect::<Vec<_>>().join(" ")
}

fn number_namesakes(populations: &mut [Population]) {
    for place in (0..populations.len()).rev() {
        let earlier =
            populations[..place].iter().filter(|other| other.name == populations[place].name).count();
        if earlier > 0 {
            populations[place].name += &format!(" ({})", earlier + 1);
        }
    }
}
