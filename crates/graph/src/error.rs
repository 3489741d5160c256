//! What can go wrong between points and affinities.

use mscat_progress::Cancelled;

/// Why a graph, Laplacian or descriptor could not be built.
///
/// Fields count rows, columns and faces from 0; messages count them from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("row {}, column {} is {value}: coordinates must be finite", row + 1, column + 1)]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("the points have no columns")]
    NoColumns,
    #[error("too few distinct points: found {found}, but {needed} are needed")]
    TooFewLocations { found: usize, needed: usize },
    #[error("{name} is {value}, but must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },
    #[error("row {} is too close to its neighbours to measure, given how far the cloud extends", row + 1)]
    VanishingBandwidth { row: usize },
    #[error("{what} would overflow or vanish in double precision: rescale the coordinates")]
    OutOfRange { what: &'static str },
    #[error("the graph would hold {entries} entries or so, and the limit is {limit}: {remedy}")]
    TooManyEntries { entries: usize, limit: usize, remedy: &'static str },
    #[error(
        "row {} occurs {copies} times, and its copies are all each other's neighbours, which takes the graph past \
         {limit} entries: remove repeated rows",
        row + 1
    )]
    TooManyRepeats { row: usize, copies: usize, limit: usize },
    #[error("this build has no approximate search: use the exact one, or build with the Cargo feature hnsw")]
    NoHnsw,
    #[error("a surface needs points with 3 columns, but these have {columns}")]
    NotSpatial { columns: usize },
    #[error(
        "the normals have {rows} rows and {columns} columns, but there are {points} points in 3 dimensions"
    )]
    NormalsShape { rows: usize, columns: usize, points: usize },
    #[error("the mesh has no triangles")]
    NoFaces,
    #[error("face {} names vertex index {index}, but there are only {vertices} vertices", face + 1)]
    IndexOutOfRange { face: usize, index: usize, vertices: usize },
    #[error(
        "the face on vertex indices {corners:?} is degenerate, with no area: remove it or merge its corners"
    )]
    DegenerateFace { corners: [usize; 3] },
    #[error("vertex index {index} belongs to no face: remove unreferenced vertices")]
    UnreferencedVertex { index: usize },
    #[error("{}", Cancelled)]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting { name, value, expected }) }
}

pub(crate) fn require_count(name: &'static str, count: usize) -> Result<(), Error> {
    require(count > 0, name, 0.0, "at least 1")
}

pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value.is_finite(), name, value, "positive and finite")
}
