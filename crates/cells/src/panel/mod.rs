//! A preparation with everything settled, which reads any sample the same way.

mod cautions;
mod compensation;
mod images;
mod load;
mod scale;
mod selection;
mod state;
mod version_1;

use std::collections::BTreeMap;

use mscat_formats::{Slot, is_missing};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub use self::compensation::Compensation;
pub(crate) use self::load::Cells;
pub use self::scale::Scale;
pub(crate) use self::state::TRANSFORMED_PEAK;
pub use self::state::{ChannelState, Spill};
pub use self::version_1::PanelV1;
use crate::columns::{Choice, Layout, Marker};
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::names::{meaning, parts};
use crate::notes::Caution;
use crate::preparation::Preparation;
use crate::source::{Access, Coded, Head, Opened, Points, Source};
use crate::values::Values;

/// A [`Preparation`] with everything settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The matrix that is taken from an `.h5ad` file.
    pub matrix: Slot,
    /// The columns that are used.
    pub markers: Vec<Marker>,
    /// How spillover is undone.
    pub compensation: Compensation,
    /// What a cell must satisfy to be kept.
    pub gates: Vec<Condition>,
    /// What is done to the values.
    pub scale: Scale,
    /// What each marker is divided by after the scale; empty if nothing.
    pub units: Vec<f64>,
    /// If it is not 0, the values are sparse, and want a [`Reduction`](crate::Reduction) to at most this many columns.
    pub components: usize,
    /// The column of the cells' types.
    pub cell_type: Option<String>,
    /// The types that the cohort has, sorted.
    pub cell_types: Vec<String>,
    /// The columns of the cells' positions: x, y and perhaps z, or the four sides of a box whose middle is taken.
    pub positions: Vec<String>,
    /// The columns that tell images apart, if they were named. Otherwise each file's own are recognised.
    #[serde(default)]
    pub images: Option<Vec<String>>,
    /// The technical channels that every sample has. Without them a read is faster.
    pub technical: Vec<Marker>,
    pub(crate) access: Access,
    /// Whether a file's own matrix is passed over where its values look transformed.
    pub(crate) judges_values: bool,
    /// Whether files are read as format version 1 of saved models read them.
    pub(crate) is_version_1: bool,
    pub(crate) expected: Expected,
}

/// What the samples that a panel was settled on had in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expected {
    /// For files that name no column, how many they must have.
    pub unnamed_width: Option<usize>,
    /// The labels of markers that are not named after them.
    pub labels: BTreeMap<String, String>,
    /// Whether every sample labelled its markers alike, so that another label means another antibody.
    pub labels_agree: bool,
    /// Where compensation was left open: whether it changed every file, or none.
    pub compensated: Option<bool>,
    /// The markers that are transformed because they were raw in every sample.
    pub raw: Vec<usize>,
    /// The markers that most cells of every sample had.
    pub common: Vec<usize>,
}

/// All that one read of a sample gives.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The scaled values, with one row per cell that is kept. A table of cell types may have no columns.
    pub values: Values,
    /// Each kept cell's row in its file, rising.
    pub rows: Vec<usize>,
    /// The rows of that whole file.
    pub file_rows: usize,
    /// Each kept cell's place in [`Panel::cell_types`], unless its type is blank or unknown.
    pub cell_types: Option<Vec<Option<u32>>>,
    /// Each kept cell's position, unless the panel or this file has none.
    pub positions: Option<Array2<f64>>,
    /// A number for each kept cell's image, if some column tells images apart.
    pub images: Option<Vec<u32>>,
    /// The triangles between the rows, if they are a mesh.
    pub triangles: Vec<[usize; 3]>,
    /// [`Panel::technical`] as stored and before any gate, unless there are none or they cannot be read.
    pub technical: Option<Array2<f64>>,
    /// Whether the values held fractions before the scale.
    pub has_fractions: bool,
    /// The cells that were left out for holding a value that is missing or not finite.
    pub non_finite: usize,
    /// The same for samples that hold the same cells, in any order.
    pub fingerprint: u64,
    /// Why it may not compare with the samples that the panel was settled on.
    pub cautions: Vec<Caution>,
}

impl Panel {
    /// Reads a sample, which must have a cell that is kept.
    pub fn read(&self, source: &Source) -> Result<Reading> {
        let read = |panel: &Self| {
            let file = panel.open(source)?;
            let (head, columns) = (file.head.clone(), panel.columns(&file.head)?);
            let cells = panel.load(file, &columns)?;
            Ok::<_, Error>((panel.cautions(&head, &columns, &cells), cells))
        };
        // A fault in a column that no one asked for, such as letters in a barcode, only drops the control.
        let (cautions, mut cells) = read(self).or_else(|error| match self.technical.is_empty() {
            true => Err(error),
            false => read(&Self { technical: Vec::new(), ..self.clone() }),
        })?;
        let (has_fractions, fingerprint) = (cells.values.has_fractions(), cells.fingerprint());
        self.finish(&mut cells)?;
        let Cells {
            values, rows, file_rows, types, positions, images, triangles, technical, non_finite, ..
        } = cells;
        let cell_types = types.map(|types| self.places_of(&types));
        Ok(Reading {
            values,
            rows,
            file_rows,
            cell_types,
            positions,
            images,
            triangles,
            technical,
            has_fractions,
            non_finite,
            fingerprint,
            cautions,
        })
    }

    /// A sample's scaled markers, every one of them, even where they are genes.
    pub fn points(&self, source: &Source) -> Result<Points> {
        let Reading { values, triangles, .. } =
            Self { components: 0, technical: Vec::new(), ..self.clone() }.read(source)?;
        Ok(Points { columns: self.names(), values: values.into_points(None)?, triangles })
    }

    /// The markers' names.
    pub fn names(&self) -> Vec<String> {
        self.markers.iter().map(|marker| marker.name.clone()).collect()
    }

    /// The name by which a gate tests a marker.
    pub fn gate_name(&self, marker: usize) -> String {
        self.markers[marker].name.clone()
    }

    /// The panel of one file's chosen columns, with nothing yet settled from any values.
    pub(crate) fn new(
        preparation: &Preparation,
        layout: &Layout,
        choice: &Choice,
        access: Access,
    ) -> Result<Self> {
        let markers = choice.named(&choice.markers);
        let name = |&column: &usize| layout.columns[column].name.clone();
        let label = |(marker, &column): (&Marker, &usize)| {
            let label = parts(&layout.columns[column]).1.filter(|_| marker.detector.is_none())?;
            Some((marker.name.clone(), label.to_owned()))
        };
        let panel = Self {
            expected: Expected {
                unnamed_width: (!layout.has_names).then_some(layout.width),
                labels: markers.iter().zip(&choice.markers).filter_map(label).collect(),
                ..Expected::default()
            },
            matrix: preparation.matrix.clone(),
            markers,
            compensation: preparation.compensation.clone(),
            gates: preparation.gates.clone(),
            scale: preparation.scale.clone().unwrap_or_default(),
            units: Vec::new(),
            components: 0,
            cell_type: choice.cell_type.as_ref().map(name),
            cell_types: Vec::new(),
            positions: choice.positions.iter().map(name).collect(),
            images: preparation.images.clone(),
            technical: Vec::new(),
            access,
            judges_values: preparation.compensation == Compensation::Auto,
            is_version_1: false,
        };
        panel.scale.on(&panel.markers, &[])?;
        Ok(panel)
    }

    pub(crate) fn open(&self, source: &Source) -> Result<Opened> {
        source.open(&self.matrix, &self.access)
    }

    /// Each marker's column in a file.
    pub(crate) fn columns(&self, head: &Head) -> Result<Vec<usize>> {
        if let Some(width) = self.expected.unnamed_width.filter(|_| !head.layout.has_names) {
            Error::check_count("columns, as the file names none", width, head.layout.width)?;
        }
        head.layout.locate(&self.markers, self.is_version_1)
    }

    /// Applies the scale to a sample, which must have cells.
    pub(crate) fn finish(&self, cells: &mut Cells) -> Result<()> {
        if cells.rows.is_empty() {
            return Err(Error::Nothing(if self.gates.is_empty() {
                "points"
            } else {
                "cells that pass `gate`"
            }));
        }
        self.scale.on(&self.markers, &self.units)?.apply(&mut cells.values, |cell| cells.rows[cell])
    }

    /// The names of the markers of which something holds, if there are any.
    pub(crate) fn names_where(&self, holds: impl Fn(usize) -> bool) -> Option<Vec<String>> {
        let names = (0..self.markers.len())
            .filter(|&marker| holds(marker))
            .map(|marker| self.markers[marker].name.clone());
        Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())
    }

    /// Each cell's place among the panel's types.
    fn places_of(&self, types: &Coded) -> Vec<Option<u32>> {
        let places: Vec<Option<u32>> = types.levels.iter().map(|level| self.place_of(level)).collect();
        types.codes.iter().map(|&code| places[code as usize]).collect()
    }

    fn place_of(&self, level: &str) -> Option<u32> {
        let wanted = meaning(level.trim());
        let place = self.cell_types.iter().position(|known| meaning(known) == wanted);
        place.filter(|_| !is_missing(level)).map(|place| place as u32)
    }
}
