use mscat_progress::Cancelled;

/// Why tissue could not be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("positions have 2 or 3 coordinates, but these have {0}")]
    Dimension(usize),
    #[error("there are {cells} positions, but {found} {what}")]
    Length { what: &'static str, cells: usize, found: usize },
    #[error("{what} {} of cell {} is {value}, but must be finite", column + 1, row + 1)]
    NotFinite { what: &'static str, row: usize, column: usize, value: f64 },
    #[error("marker {} was asked for, but there are only {markers}", marker + 1)]
    NoSuchMarker { marker: usize, markers: usize },
    #[error("there are no markers or cell types whose arrangement could be measured")]
    NoSignals,
    #[error("no image has cells at {needed} different positions, so the spacing of cells is not known")]
    NoSpacing { needed: usize },
    #[error("the rings need from 2 to {most} radii, positive and rising, but have {radii:?}")]
    Radii { radii: Vec<f64>, most: usize },
    #[error(
        "a cell has about {neighbours} others within a distance of {reach}, and the limit is {limit}: check that all \
         images are in one unit of length, and that different images are not laid over each other"
    )]
    Crowded { neighbours: usize, reach: f64, limit: usize },
    #[error(transparent)]
    Graph(#[from] mscat_graph::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;
