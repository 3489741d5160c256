//! An undirected graph with named nodes: its walk, its spectrum and its components.

use mscat_diffusion::Eigenpairs;
use mscat_diffusion::sprs::{CsMatI, TriMatI};
use mscat_formats::{Edge, GraphFile};
use mscat_graph::{ConnectedComponents, Laplacian, Stiffness, connected_components};
use mscat_progress::{Watcher, watched};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::edges::{Listing, undirected};
use super::nodes::{Naming, Nodes, RowNames, counts};
use super::{GraphError, GraphSettings};
use crate::{LaplacianKind, Manifold, TransformError};

const DEFAULT_EIGENVALUES: usize = 100;

/// An undirected graph with weights, whose nodes have an order and names.
///
/// ```
/// use mscat::Graph;
/// use mscat::formats::{GraphFile, GraphFormat};
/// use mscat::scatter::Scattering;
///
/// // A path of three nodes, and a fourth that stands alone.
/// let edges = [(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1.0), (2, 1, 1.0)].map(Into::into).to_vec();
/// let file = GraphFile { format: GraphFormat::Matrix, nodes: 4, names: Vec::new(), edges };
/// let graph = Graph::new(file, &Default::default(), None)?;
/// assert_eq!(graph.components().labels, [0, 0, 0, 1]);
///
/// let signal = mscat::ndarray::array![[1.0], [0.0], [0.0], [5.0]];
/// let wavelets = Scattering::default().wavelet_transform(&graph.walk()?, signal.view())?;
/// assert!((wavelets[(0, 0, 0)] - 0.5).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    nodes: Vec<String>,
    edges: Vec<Edge>,
    naming: Naming,
    has_borrowed_names: bool,
    listing: Listing,
}

impl Graph {
    /// The graph that a file describes. Given the rows of some signals, its nodes are those rows, in their order, and
    /// a row that is in no edge is an isolated node.
    pub fn new(
        mut file: GraphFile,
        settings: &GraphSettings,
        rows: Option<&RowNames>,
    ) -> Result<Self, GraphError> {
        let Nodes { names, places, naming, has_borrowed_names } =
            Nodes::of(&file, settings.first_node, rows)?;
        for edge in &mut file.edges {
            let Edge { from, to, weight } = *edge;
            *edge = match [from, to].map(|node| places.get(node as usize)) {
                [Some(&from), Some(&to)] if (0.0..f64::INFINITY).contains(&weight) => {
                    Edge { from, to, weight }
                }
                _ => return Err(GraphError::Edge { from, to, weight, nodes: places.len() }),
            };
        }
        let (edges, listing) = undirected(file.edges, file.format, settings.merge, &names)?;
        Ok(Self { nodes: names, edges, naming, has_borrowed_names, listing })
    }

    /// Each node's name or number.
    pub fn nodes(&self) -> &[String] {
        &self.nodes
    }

    /// Each edge once, from its lower node to its higher.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// How the nodes were put in order.
    pub fn naming(&self) -> &Naming {
        &self.naming
    }

    /// How the file gave the edges.
    pub fn listing(&self) -> Listing {
        self.listing
    }

    /// The row of each node in a further table of signals: by name if it has the names, and otherwise by position.
    pub fn rows_in(&self, rows: &RowNames) -> Result<Vec<usize>, GraphError> {
        let in_order: Vec<usize> = (0..self.nodes.len()).collect();
        let found =
            rows.find(&self.nodes)?.map(|(_, places)| places.into_iter().map(|row| row as usize).collect());
        match found {
            _ if rows.count != self.nodes.len() => {
                Err(GraphError::Count { nodes: self.nodes.len(), rows: rows.count })
            }
            Some(order) if self.has_borrowed_names && order != in_order => Err(GraphError::Reordered),
            Some(order) => Ok(order),
            None if matches!(self.naming, Naming::Column(_)) && !counts(&self.nodes) => {
                Err(GraphError::Unmatched(self.nodes[0].clone()))
            }
            None => Ok(in_order),
        }
    }

    /// The symmetric matrix of weights, `W`.
    pub fn adjacency(&self) -> CsMatI<f64, u32, usize> {
        self.matrix(|weight| weight, &[])
    }

    /// Each node's connected component. They are numbered from 0, in the order of their first nodes.
    pub fn components(&self) -> ConnectedComponents {
        connected_components(self.adjacency().view())
    }

    /// The affinities `D + W`, whose walk is the lazy one. An isolated node has a loop.
    pub fn lazy_affinities(&self) -> CsMatI<f64, u32, usize> {
        let heaviest = self.heaviest();
        self.matrix(|weight| weight / heaviest, &self.masses(heaviest))
    }

    /// The lazy walk `(I + D⁻¹W) / 2`. Unlike the plain walk it never oscillates, as that does on a tree or a grid.
    /// An isolated node keeps its value.
    pub fn walk(&self) -> Result<Manifold, TransformError> {
        Manifold::from_affinities(self.lazy_affinities())
    }

    /// The lowest eigenvalues of `I - D⁻¹W` or, for [`LaplacianKind::Paper`], of `D - W`: by default 100, or all if
    /// there are fewer. There is one zero for each component.
    pub fn eigenvalues(
        &self,
        kind: LaplacianKind,
        count: Option<usize>,
        tolerance: f64,
        watcher: Watcher<'_>,
    ) -> Result<Vec<f64>, TransformError> {
        let count = count.unwrap_or(DEFAULT_EIGENVALUES.min(self.nodes.len()));
        Eigenpairs::validate_count(self.nodes.len(), count)?;
        let components = self.components().sizes.len();
        if components >= count {
            return Ok(vec![0.0; components]);
        }
        let heaviest = self.heaviest();
        let (masses, unit) = match kind {
            LaplacianKind::Normalised => (self.masses(heaviest), 1.0),
            LaplacianKind::Paper => (vec![1.0; self.nodes.len()], heaviest),
        };
        let stiffness = self.matrix(|weight| -weight / heaviest, &self.degrees(heaviest));
        let laplacian = Laplacian { stiffness: Stiffness::Sparse(stiffness.to_other_types()), masses };
        let mut values = Eigenpairs::lowest(watched(&laplacian, watcher), count, tolerance)?.values;
        values[..components].fill(0.0);
        Ok(values.into_iter().map(|value| value * unit).collect())
    }

    /// Whether a table is more likely a matrix of weights or distances than points: it is square, has no negative
    /// entry, and is symmetric or has zeros along its diagonal.
    pub fn resembles(table: ArrayView2<f64>) -> bool {
        let off_diagonal = || table.indexed_iter().filter(|((row, column), _)| row != column);
        let mirrors = |((row, column), value): ((usize, usize), &f64)| {
            (value - table[(column, row)]).abs() <= 1e-6 * value
        };
        table.nrows() > 3
            && table.is_square()
            && table.iter().all(|&value| value >= 0.0)
            && table.iter().any(|&value| value != table[(0, 0)])
            && off_diagonal().any(|(_, &value)| value > 0.0)
            && (table.diag().iter().all(|&value| value == 0.0) || off_diagonal().all(mirrors))
    }

    /// Each node's sum of weights, in this unit.
    pub(super) fn degrees(&self, unit: f64) -> Vec<f64> {
        let mut degrees = vec![0.0; self.nodes.len()];
        self.entries().for_each(|edge| degrees[edge.from as usize] += edge.weight / unit);
        degrees
    }

    /// The largest weight. Dividing by it keeps sums in range, and changes no walk.
    pub(super) fn heaviest(&self) -> f64 {
        self.edges.iter().map(|edge| edge.weight).reduce(f64::max).unwrap_or(1.0)
    }

    /// The degrees, but 1 for an isolated node.
    fn masses(&self, unit: f64) -> Vec<f64> {
        self.degrees(unit).into_iter().map(|degree| if degree > 0.0 { degree } else { 1.0 }).collect()
    }

    /// Each edge in both directions, and each loop once.
    fn entries(&self) -> impl Iterator<Item = Edge> {
        let mirrors = self.edges.iter().filter(|edge| edge.from != edge.to);
        self.edges.iter().copied().chain(mirrors.map(|edge| Edge { from: edge.to, to: edge.from, ..*edge }))
    }

    /// A function of each weight, plus a diagonal.
    fn matrix(&self, entry: impl Fn(f64) -> f64, diagonal: &[f64]) -> CsMatI<f64, u32, usize> {
        let size = self.nodes.len();
        let mut matrix = TriMatI::with_capacity((size, size), 2 * self.edges.len() + diagonal.len());
        self.entries()
            .for_each(|edge| matrix.add_triplet(edge.from as usize, edge.to as usize, entry(edge.weight)));
        diagonal.iter().enumerate().for_each(|(node, &value)| matrix.add_triplet(node, node, value));
        matrix.to_csr()
    }
}
