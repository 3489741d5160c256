//! The options that turn a file's columns into points.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::values::{path_as_text, repeated};
use super::{Error, Names, Result};
use crate::cells::{Compensation, Condition, Matrix, PanelFile, Preparation, Scale};
use crate::formats::{Decimal, Delimiter, Dialect, Header, read_lines};

/// Which columns are markers, and what is done to their values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Cells"))]
#[serde(default)]
pub struct CellOptions {
    /// The columns to use: a comma-separated list, in which * and ? are wildcards, or a file with one name per line
    /// [default: all that measure the cells]
    #[cfg_attr(feature = "clap", arg(long, value_name = "LIST"))]
    pub markers: Option<Names>,
    /// A panel table, as CATALYST has, that renames channels and chooses among them
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(serialize_with = "path_as_text")]
    pub panel: Option<PathBuf>,
    /// none, log1p, log-l1, log-depth, or arcsinh:COFACTOR[,MARKER=COFACTOR...] [default: chosen from the data for a
    /// cohort; none for one cloud]
    #[cfg_attr(feature = "clap", arg(long))]
    pub transform: Option<Scale>,
    /// Undo spillover: auto, own (even if some files have no matrix), none, or a matrix file [default: auto]
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOW"))]
    pub compensate: Option<String>,
    /// Keep only cells that pass, such as 'Cisplatin<20', in the file's units; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "CONDITION"))]
    #[serde(deserialize_with = "repeated")]
    pub gate: Vec<Condition>,
    /// The column that holds each cell's type, or none [default: cell_type or the like]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub cell_type: Option<String>,
    /// The columns that hold each cell's place in a tissue, which are no markers, or none [default: the usual names]
    #[cfg_attr(feature = "clap", arg(long, value_name = "X,Y[,Z]"))]
    pub positions: Option<Names>,
    /// The columns that tell apart the images of tissue in one file, or none [default: Image, fov and the like]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN,..."))]
    pub images: Option<Names>,
    /// .h5ad: take this layer in place of X, or raw for raw.X
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub layer: Option<String>,
    /// .h5ad: take this entry of obsm, such as X_pca, in place of X
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub obsm: Option<String>,
    /// FCS: which of a file's data sets to read, counted from 1 [default: the only one, or an LMD file's finest]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NUMBER"))]
    pub data_set: Option<usize>,
}

impl CellOptions {
    /// How files become points. This reads the files that the options name.
    pub fn preparation(&self, text: &TextOptions) -> Result<Preparation> {
        let compensation = match self.compensate.as_deref() {
            None | Some("auto") => Compensation::Auto,
            Some("own") => Compensation::Own,
            Some("none") => Compensation::None,
            Some(file) => Compensation::read(file).map_err(|cause| Error::value("compensate", cause))?,
        };
        let panel = self.panel.as_ref().map(PanelFile::read).transpose();
        Ok(Preparation {
            matrix: self.matrix()?,
            markers: self.markers.as_ref().map(marker_names).transpose()?,
            panel: panel.map_err(|cause| Error::value("panel", cause))?,
            compensation,
            gates: self.gate.clone(),
            scale: self.transform.clone(),
            components: None,
            cell_type: self.cell_type.clone(),
            positions: self.positions.as_ref().map(Names::to_vec),
            images: self.images.as_ref().map(Names::to_vec),
            dialect: text.dialect(),
            data_set: self.data_set,
        })
    }

    /// Which of an AnnData's matrices is meant.
    pub fn matrix(&self) -> Result<Matrix> {
        match (self.layer.as_deref(), &self.obsm) {
            (Some(_), Some(_)) => Err(Error::Conflict { option: "layer", other: "obsm" }),
            (Some("raw"), None) => Ok(Matrix::Raw),
            (Some(layer), None) => Ok(Matrix::Layer(layer.to_owned())),
            (None, Some(entry)) => Ok(Matrix::Obsm(entry.clone())),
            (None, None) => Ok(Matrix::X),
        }
    }

    /// The files that the options may name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let markers = self.markers.as_ref().and_then(marker_file);
        markers.into_iter().chain(self.panel.as_deref()).chain(self.compensate.as_deref().map(Path::new))
    }
}

fn marker_file(markers: &Names) -> Option<&Path> {
    match markers {
        Names::Text(text) if Path::new(text).is_file() || text.ends_with(".txt") => Some(Path::new(text)),
        _ => None,
    }
}

fn marker_names(markers: &Names) -> Result<Vec<String>> {
    let names = match marker_file(markers) {
        Some(file) => read_lines(file).map_err(|cause| Error::value("markers", cause))?,
        None => markers.to_vec(),
    };
    if names.is_empty() { Err(Error::value("markers", "it names no marker")) } else { Ok(names) }
}

/// How a text table is laid out, where its content cannot say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Text tables"))]
#[serde(default)]
pub struct TextOptions {
    /// What separates the columns: ',', ';', tab or space [default: from the content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHARACTER"))]
    pub delimiter: Option<Delimiter>,
    /// The decimal mark: point or comma [default: from the content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK"))]
    pub decimal: Option<Decimal>,
    /// Whether the first line names the columns, yes or no, or the number of the line that does [default: from the
    /// content]
    #[cfg_attr(feature = "clap", arg(long, value_name = "LINE"))]
    pub header: Option<Header>,
}

impl TextOptions {
    /// What these options fix of a table's layout.
    pub fn dialect(&self) -> Dialect {
        Dialect { delimiter: self.delimiter, decimal: self.decimal, header: self.header }
    }
}
