//! What `features` and `embed` work on: one cloud or one graph, with signals on it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mscat::options::{CellOptions, MethodOptions, ScatteringOptions, TextOptions};
use mscat::{Graph, GraphSource, Manifold, Transform};
use ndarray::Array2;

use crate::cloud::CloudFile;
use crate::graph::GraphSignals;

#[allow(clippy::large_enum_variant, reason = "there is one for a whole run")]
pub enum Geometry {
    Cloud(CloudFile),
    Graph(Graph),
}

pub struct Subject {
    pub geometry: Geometry,
    /// The file that a fault in the signals is blamed on.
    pub place: PathBuf,
    pub names: Vec<String>,
    pub signals: Array2<f64>,
}

impl Subject {
    /// `table` holds the points or, if there is a graph, the signals.
    pub fn read(
        table: Option<&Path>,
        graph: Option<&GraphSource>,
        transform: &Transform,
        options: &ScatteringOptions,
        cells: &CellOptions,
        text: &TextOptions,
    ) -> Result<Self> {
        let path = table.or(graph.map(|source| source.path.as_path())).context("give a cloud or --graph")?;
        let place = options.signal_file().unwrap_or(path).to_owned();
        if let Some(source) = graph {
            let GraphSignals { graph, names, values } =
                GraphSignals::read(source, table, transform, options, cells, text)?;
            return Ok(Self { geometry: Geometry::Graph(graph), place, names, signals: values });
        }
        let file = CloudFile::read(path, cells, text)?;
        let (names, signals) = file.signals(transform, options.signal_file())?;
        let signals = signals.into_owned();
        Ok(Self { geometry: Geometry::Cloud(file), place, names, signals })
    }

    /// The diffusion. Tells the user what was estimated.
    pub fn prepare(&self, transform: &Transform, asked: &MethodOptions) -> Result<Manifold> {
        match &self.geometry {
            Geometry::Cloud(file) => file.prepare(transform, asked),
            Geometry::Graph(graph) => Ok(graph.walk()?),
        }
    }
}
