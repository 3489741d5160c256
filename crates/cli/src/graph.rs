//! A graph that the user gives, with the signals on its nodes.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail};
use mscat::formats::CsvWriter;
use mscat::options::{CellOptions, ScatteringOptions, TextOptions};
use mscat::{Graph, GraphSource, Naming, RowNames, SignalFamily, Transform};
use mscat_report::cohort::graph_summary;
use ndarray::{Array2, ArrayView2, Axis};

use crate::cloud::read_points;
use crate::progress::shown;
use crate::{note, respell};

/// Reads a graph, and tells the user how.
pub fn read_graph(source: &GraphSource, rows: Option<&RowNames>) -> Result<Graph> {
    let graph = source.read(rows)?;
    note(format_args!("graph: {}", respell(&graph_summary(&graph))));
    Ok(graph)
}

/// A graph whose nodes are the rows of its signals.
pub struct GraphSignals {
    pub graph: Graph,
    pub names: Vec<String>,
    pub values: Array2<f64>,
}

impl GraphSignals {
    /// The signals are in `table`, or else in the options' file, or else they are the graph's own.
    pub fn read(
        source: &GraphSource,
        table: Option<&Path>,
        transform: &Transform,
        options: &ScatteringOptions,
        cells: &CellOptions,
        text: &TextOptions,
    ) -> Result<Self> {
        let path = match (table, options.signal_file()) {
            (Some(table), file) if file.is_some() || transform.signals != SignalFamily::Coordinates => {
                bail!("with --graph, {} holds the signals; leave out either it or --signals", table.display())
            }
            (Some(path), _) | (None, Some(path)) => path,
            (None, None) if *cells != CellOptions::default() || *text != TextOptions::default() => {
                bail!("the options on cells and text tables are for a file of signals, and none was given")
            }
            (None, None) => return Self::own(read_graph(source, None)?, transform),
        };
        let columns = cells.preparation(text)?.row_names(&path.into())?;
        let points = read_points(path, cells, text)?;
        let graph = read_graph(source, Some(&RowNames { count: points.values.nrows(), columns }))?;
        // Nodes may be named by numbers, which are no signal.
        let is_signal = |&at: &usize| *graph.naming() != Naming::Column(points.columns[at].clone());
        let kept: Vec<usize> = (0..points.columns.len()).filter(is_signal).collect();
        kept.first().with_context(|| format!("{} names the nodes, but holds no signal", path.display()))?;
        let names = kept.iter().map(|&at| points.columns[at].clone()).collect();
        Ok(Self { graph, names, values: points.values.select(Axis(1), &kept) })
    }

    fn own(graph: Graph, transform: &Transform) -> Result<Self> {
        let values = shown(|watcher| graph.signals(transform, watcher))?;
        let names = transform.signals.names(&Graph::OWN_SIGNALS.map(String::from));
        if transform.signals == SignalFamily::Coordinates {
            note("signals: each node's degree and clustering coefficient; --signals gives others");
        }
        Ok(Self { graph, names, values })
    }
}

/// Writes one row per node, after its name and its connected component.
pub fn write_by_node(
    output: impl io::Write,
    graph: &Graph,
    header: &[String],
    values: ArrayView2<f64>,
) -> io::Result<()> {
    let mut csv = CsvWriter::new(output, &[&["node".to_owned(), "component".to_owned()], header].concat())?;
    let labels = graph.nodes().iter().zip(graph.components().labels);
    labels.zip(values.rows()).try_for_each(|((node, component), row)| {
        csv.row(&[node, &component.to_string()], row.iter().copied())
    })
}
