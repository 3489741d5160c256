//! One look at a sample, for what settles the cohort's panel and shows the sample's oddities.

use mscat_formats::Fcs;

use super::content::Content;
use super::profile::Profile;
use super::{Inspector, SampleStats};
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::names::Instrument;
use crate::notes::Note;
use crate::panel::Panel;
use crate::source::{Opened, Source};
use crate::values::{Values, for_each_row};

/// The cells from which a marker's profile is taken.
const PROFILED_CELLS: usize = 1000;

pub(super) struct Survey {
    /// Its pool is not scaled yet, and its date not read.
    pub stats: SampleStats,
    pub date: Option<String>,
    /// Whether a matrix was given or found, or its markers are compensated already.
    pub has_matrix: bool,
    /// Whether some row sums to neither 0 nor 1.
    pub has_free_rows: bool,
    pub content: Option<Content>,
    /// One per marker, unless they are genes or it has no cells.
    pub profiles: Vec<Profile>,
    pub cell_types: Vec<String>,
    pub tested_levels: Vec<(Condition, Vec<String>)>,
    pub data_set: Option<Note>,
}

impl Survey {
    pub fn of(inspector: &Inspector<'_>, panel: &Panel, source: &Source, file: Opened) -> Result<Self> {
        let (head, data_set) = (file.head.clone(), inspector.preparation.note_on_data_set(&file));
        let columns = panel.columns(&head)?;
        let cells = match (Panel { technical: Vec::new(), ..panel.clone() }).load(file, &columns) {
            Err(error) if error.is_empty_file() && source.path().is_some() => return Ok(Self::empty(panel)),
            // The plan knows the markers by the names that most samples have for them.
            Err(Error::NoValues(mut names)) => {
                for name in &mut names {
                    let marker = columns.iter().position(|&column| head.layout.columns[column].name == *name);
                    marker.into_iter().for_each(|marker| name.clone_from(&panel.markers[marker].name));
                }
                return Err(Error::NoValues(names));
            }
            cells => cells?,
        };
        let order = cells.values.shuffled(&panel.names(), inspector.purpose.seed);
        let draw = |count: usize| cells.values.select(&order[..count.min(order.len())]);
        let is_scatter = |&column: &usize| head.layout.instrument(column) == Some(Instrument::Scatter);
        let tally = Tally::of(&cells.values, &columns.iter().map(is_scatter).collect::<Vec<_>>());
        let mut profiles = Vec::new();
        if panel.components == 0 && !order.is_empty() {
            let drawn = draw(PROFILED_CELLS);
            let full_scale = |marker: usize| head.fcs.as_ref()?.channels()[columns[marker]].full_scale();
            let profile =
                |marker| Profile::of(&drawn.column(marker), tally.peaks[marker], full_scale(marker));
            profiles.extend((0..columns.len()).map(profile));
        }
        let raw_pool = draw(inspector.pool(panel.components > 0));
        let stats = SampleStats {
            cells: order.len(),
            non_finite: cells.non_finite,
            is_empty: false,
            has_faces: !cells.triangles.is_empty(),
            format: head.layout.format,
            instrument: head.fcs.as_deref().and_then(instrument),
            date: None,
            negative_share: tally.negatives as f64 / (order.len() * columns.len()).max(1) as f64,
            has_fractions: cells.values.has_fractions(),
            peak: tally.peak,
            is_compensated: cells.is_compensated,
            relabelled: panel.relabelled(&head, &columns),
            has_moved: panel
                .markers
                .iter()
                .zip(&columns)
                .any(|(marker, &at)| head.layout.has_moved(marker, at)),
            fingerprint: cells.fingerprint(),
            pool: raw_pool.head(0),
            raw_pool,
            states: cells.states,
        };
        Ok(Self {
            stats,
            date: head.fcs.as_ref().and_then(|fcs| fcs.date()).map(Into::into),
            has_matrix: cells.has_matrix,
            has_free_rows: tally.has_free_rows,
            content: Content::of(&cells.values, columns.len()),
            profiles,
            cell_types: cells.types.map(|types| types.levels).unwrap_or_default(),
            tested_levels: cells.tested_levels,
            data_set,
        })
    }

    /// That of a file with no rows.
    pub fn empty(panel: &Panel) -> Self {
        let pool = Values::empty(panel.markers.len(), panel.components > 0);
        let stats = SampleStats {
            cells: 0,
            non_finite: 0,
            is_empty: true,
            has_faces: false,
            format: None,
            instrument: None,
            date: None,
            states: Vec::new(),
            negative_share: 0.0,
            has_fractions: false,
            peak: 0.0,
            is_compensated: false,
            relabelled: Vec::new(),
            has_moved: false,
            fingerprint: 0,
            raw_pool: pool.clone(),
            pool,
        };
        Self {
            stats,
            date: None,
            has_matrix: false,
            has_free_rows: false,
            content: None,
            profiles: Vec::new(),
            cell_types: Vec::new(),
            tested_levels: Vec::new(),
            data_set: None,
        }
    }
}

fn instrument(fcs: &Fcs) -> Option<String> {
    let serial = fcs.keywords().get("$CYTSN").map(|serial| format!(" ({serial})"));
    Some(fcs.instrument()?.to_owned() + &serial.unwrap_or_default())
}

/// What one pass over all the values gives.
struct Tally {
    negatives: usize,
    /// Each marker's largest size.
    peaks: Vec<f64>,
    /// The largest of those, light scatter aside.
    peak: f64,
    has_free_rows: bool,
}

impl Tally {
    fn of(values: &Values, is_scatter: &[bool]) -> Self {
        let mut negatives = 0;
        let mut peaks = vec![0.0_f64; is_scatter.len()];
        let is_free = |sum: f64| sum != 0.0 && (sum - 1.0).abs() > 1e-3;
        let has_free_rows = match values {
            Values::Dense(values) => {
                for_each_row(
                    values,
                    #[inline(always)]
                    |row| {
                        for (peak, value) in peaks.iter_mut().zip(row) {
                            negatives += usize::from(*value < 0.0);
                            *peak = if value.abs() > *peak { value.abs() } else { *peak };
                        }
                    },
                );
                values.outer_iter().any(|row| is_free(row.sum()))
            }
            Values::Sparse(rows) => {
                values.for_each(|_, marker, value| {
                    negatives += usize::from(value < 0.0);
                    peaks[marker] = peaks[marker].max(value.abs());
                });
                rows.iter().any(|row| is_free(row.iter().map(|&(_, value)| f64::from(value)).sum()))
            }
        };
        let peak = peaks
            .iter()
            .zip(is_scatter)
            .filter(|(_, is_scatter)| !**is_scatter)
            .fold(0.0, |peak, (own, _)| own.max(peak));
        Self { negatives, peaks, peak, has_free_rows }
    }
}
