//! One look at a sample, for what settles the cohort's settings and shows its oddities.

use mscat_formats::Format;
use ndarray::Array2;
use xxhash_rust::xxh3::xxh3_64;

use super::content::{Patterns, fingerprint};
use crate::cohort::input::names::{self, Role};
use crate::cohort::panel::{Values, unused};
use crate::cohort::{Marker, Panel, Result, Source};

pub struct Survey {
    pub points: usize,
    /// A few of its cells, for whatever is fitted to cells. They are scaled once the scale is settled.
    pub pool: Values,
    pub format: Option<Format>,
    pub instrument: Option<String>,
    pub date: Option<String>,
    /// If a matrix of spillover applies, whether it changes anything.
    pub compensates: Option<bool>,
    /// A column that could be a marker, but is not the cohort's.
    pub spare: Option<Marker>,
    pub technical: Vec<Marker>,
    /// A marker whose channel is labelled for something else.
    pub relabelled: Option<String>,
    /// Whether a marker is on another detector than in the first sample.
    pub has_moved: bool,
    pub values: Tally,
    /// How each marker runs.
    pub patterns: Option<Patterns>,
    /// The same for samples that hold the same values.
    pub fingerprint: u64,
}

/// What the markers' values look like before any scale.
#[derive(Default)]
pub struct Tally {
    pub negative_share: f64,
    pub has_fractions: bool,
    /// The largest size, light scatter aside.
    pub peak: f64,
    pub scatter_peak: f64,
    /// Whether some row sums to neither 0 nor 1.
    pub has_free_rows: bool,
}

impl Survey {
    /// The `dropped` columns were markers, and are known not to be.
    pub fn of(source: &Source, panel: &Panel, dropped: &[Marker], pool: usize, seed: u64) -> Result<Self> {
        let file = source.open(&panel.matrix)?;
        let instrument = file.fcs().and_then(|fcs| {
            let serial = fcs.keywords().get("$CYTSN").map(|serial| format!(" ({serial})"));
            Some(fcs.instrument()?.to_owned() + &serial.unwrap_or_default())
        });
        let columns = panel.columns(&file)?;
        let relabelled = panel.relabelled(&file, &columns).into_iter().next();
        let has_moved = panel.has_moved(&file, &columns);
        let (format, date) = (file.format, file.fcs().and_then(|fcs| fcs.date()).map(Into::into));
        let (mut spare, mut technical) = (None, Vec::new());
        for (role, marker) in unused(&file, &columns) {
            match role {
                Role::Marker if spare.is_none() && !dropped.contains(&marker) => spare = Some(marker),
                Role::Technical => technical.push(marker),
                _ => {}
            }
        }
        let compensates = panel.compensates(&file)?;
        let values = panel.values(file, columns)?;
        let (patterns, fingerprint) = (Patterns::of(&values, panel.markers.len()), fingerprint(&values));
        let (points, pool, values) =
            (values.rows(), panel.draw(&values, pool, seed), Tally::of(&values, panel));
        Ok(Self {
            points,
            pool,
            format,
            instrument,
            date,
            compensates,
            spare,
            technical,
            relabelled,
            has_moved,
            values,
            patterns,
            fingerprint,
        })
    }

    /// For a recording or an image, with one column a channel.
    pub fn of_media(values: &Array2<f64>) -> Self {
        Self {
            points: values.nrows(),
            pool: Values::Sparse(Vec::new()),
            format: None,
            instrument: None,
            date: None,
            compensates: None,
            spare: None,
            technical: Vec::new(),
            relabelled: None,
            has_moved: false,
            // The other signs of processing are those of cytometry files.
            values: Tally::default(),
            patterns: None,
            // Here the order of the rows is the content.
            fingerprint: xxh3_64(bytemuck::cast_slice::<f64, u8>(
                &values.iter().copied().collect::<Vec<_>>(),
            )),
        }
    }
}

impl Tally {
    fn of(values: &Values, panel: &Panel) -> Self {
        let is_scatter: Vec<bool> =
            panel.markers.iter().map(|marker| names::is_scatter(marker.channel())).collect();
        let mut tally = Self { has_fractions: values.has_fractions(), ..Self::default() };
        match values {
            Values::Dense(rows) => {
                rows.outer_iter()
                    .for_each(|row| tally.add(row.iter().copied().zip(is_scatter.iter().copied())));
            }
            Values::Sparse(rows) => {
                rows.iter().for_each(|row| tally.add(row.iter().map(|&(_, value)| (value.into(), false))));
            }
        }
        tally.negative_share /= (values.rows() * is_scatter.len()).max(1) as f64;
        tally
    }

    fn add(&mut self, row: impl Iterator<Item = (f64, bool)>) {
        let mut sum = 0.0;
        for (value, is_scatter) in row {
            self.negative_share += f64::from(value < 0.0);
            let peak = if is_scatter { &mut self.scatter_peak } else { &mut self.peak };
            *peak = peak.max(value.abs());
            sum += value;
        }
        self.has_free_rows |= sum != 0.0 && (sum - 1.0).abs() > 1e-3;
    }
}
