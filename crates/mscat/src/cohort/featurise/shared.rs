//! Samples that are signals on one cloud or graph.

use mscat_cells::{Panel, Reading};
use mscat_progress::Watcher;

use super::clouds::Domain;
use crate::cohort::error::{Error, Result};
use crate::cohort::input::Sample;
use crate::{Manifold, RowNames, Transform};

impl Domain {
    /// Whether every sample is signals on the same cloud or graph.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Shared(_) | Self::Graph(_))
    }

    /// The diffusion that all samples share, if they share one.
    pub(super) fn shared_manifold(
        &self,
        transform: &Transform,
        watcher: Watcher<'_>,
    ) -> Result<Option<Manifold>> {
        Ok(match self {
            Self::Shared(cloud) => Some(transform.prepare_watched(cloud.cloud(), watcher)?),
            Self::Graph(graph) => Some(graph.walk()?),
            _ => None,
        })
    }

    /// The row of a sample that belongs to each of the shared points or nodes.
    pub(super) fn shared_rows(
        &self,
        panel: &Panel,
        sample: &Sample,
        reading: &Reading,
    ) -> Result<Vec<usize>> {
        let count = reading.values.rows();
        match self {
            Self::Graph(graph) => {
                Ok(graph.rows_in(&RowNames { count, columns: panel.row_names(&sample.source)? })?)
            }
            Self::Shared(cloud) if cloud.values.nrows() != count => {
                let what = "rows, one per point of the shared cloud";
                Err(Error::Count { what, expected: cloud.values.nrows(), found: count })
            }
            _ => Ok((0..count).collect()),
        }
    }
}
