//! The ways to describe a sample, and their tables. To add one, write its file and add it to [`VIEWS`].

mod abundances;
mod atlases;
mod cell_types;
mod clusters;
mod controls;
mod embedding;
mod measure;
mod quantiles;
mod scattering;
mod shapes;
mod sharing;
mod spaces;
mod spatial;
mod summaries;
mod table;
mod view;

pub(super) use atlases::pool_size;
pub(super) use cell_types::{CELL_TYPE_MEANS, CELL_TYPES, log_share};
pub(super) use measure::{Measuring, measure};
pub(super) use spatial::{SPATIAL, SPATIAL_SHUFFLED};
pub(super) use table::{Measurements, fill_gaps, joined, joined_learner};
pub use view::Role;
pub(super) use view::{Context, Known, View};

/// Every view, baseline and control, in the order of the results.
pub(super) static VIEWS: &[View] = &[
    scattering::OF_POINTS,
    scattering::OF_MEDIA,
    shapes::EXCEEDANCES,
    shapes::PHASE_HARMONICS,
    summaries::MARKER_SUMMARY,
    quantiles::MARKER_QUANTILES,
    quantiles::MARKER_DISTRIBUTIONS,
    abundances::POPULATIONS,
    abundances::ABUNDANCES,
    cell_types::CELL_TYPES,
    cell_types::CELL_TYPE_MEANS,
    spatial::SPATIAL,
    spatial::SPATIAL_SHUFFLED,
    scattering::PAPER,
    scattering::FIRST_ORDER,
    summaries::CHANNEL_SUMMARY,
    clusters::CLUSTER_PROPORTIONS,
    embedding::KERNEL_MEAN_EMBEDDING,
    controls::CELL_COUNT,
    controls::SIZE,
    controls::TECHNICAL_CHANNELS,
    controls::ACQUISITION_DATE,
];

/// The plain summaries that a model must improve on.
pub(super) const SUMMARIES: [&str; 2] = [summaries::MARKER_SUMMARY.name, summaries::CHANNEL_SUMMARY.name];
pub(super) const SCATTERING: &str = scattering::OF_POINTS.name;
pub(super) const PAPER: &str = scattering::PAPER.name;
