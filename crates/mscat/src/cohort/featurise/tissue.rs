//! Features of cells that have positions. They always take every cell, since a random few would have no neighbours.

use mscat_cells::{Reading, Values};
use mscat_progress::{Watcher, watched};
use mscat_tissue::{Feature, Signal, Spatial, Tissue};
use ndarray::{Array2, CowArray, Ix2};

use super::points::PointFeaturiser;
use crate::cohort::error::{Error, Result};

/// A sample's cells with their positions.
pub struct Located<'a> {
    reading: &'a Reading,
    pub positions: &'a Array2<f64>,
    /// Genes take the components of the whole cohort, which were made without a look at the outcome.
    markers: CowArray<'a, f64, Ix2>,
}

/// What the spatial views read of a sample. A row that was not measured is empty.
#[derive(Clone, Debug, Default)]
pub struct SpatialRows {
    pub observed: Vec<f64>,
    pub shuffled: Vec<f64>,
}

impl Located<'_> {
    pub fn tissue(&self) -> Tissue<'_> {
        let tissue = Tissue::new(self.positions.view()).with_markers(self.markers.view());
        let tissue = self.reading.cell_types.as_ref().map_or(tissue, |types| tissue.with_types(types));
        self.reading.images.as_ref().map_or(tissue, |images| tissue.with_images(images))
    }
}

impl PointFeaturiser {
    /// The name of each of the spatial signals: a cell type or a marker.
    pub fn spatial_signals(&self) -> Vec<String> {
        let markers = self.names();
        let name = |signal: &Signal| match *signal {
            // A type may be named after its marker.
            Signal::Type(own) => match self.panel.cell_types.get(own as usize) {
                Some(name) if markers.contains(name) => Some(format!("{name} cells")),
                name => name.cloned(),
            },
            Signal::Marker(column) => markers.get(column).cloned(),
        };
        self.spatial.iter().flat_map(Spatial::signals).filter_map(name).collect()
    }

    /// For each spatial feature: its signal or pair, its ring's radius as a path, and its power.
    pub fn spatial_parts(&self) -> Vec<(String, String, usize)> {
        let Some(spatial) = &self.spatial else { return Vec::new() };
        let (names, paths) = (self.spatial_signals(), ring_names(spatial));
        let parts = |feature| match feature {
            Feature::Covariance { pair: [first, second], ring } => {
                Some((format!("{}~{}", names.get(first)?, names.get(second)?), paths[ring].clone(), 2))
            }
            Feature::ThirdMoment { signal, ring } => {
                Some((names.get(signal)?.clone(), paths[ring].clone(), 3))
            }
        };
        spatial.columns().filter_map(parts).collect()
    }

    /// The name of each spatial feature, such as `tumour~T cell|r=20.0|q=2`.
    pub fn spatial_names(&self) -> Vec<String> {
        self.spatial_parts()
            .iter()
            .map(|(signals, ring, power)| format!("{signals}|{ring}|q={power}"))
            .collect()
    }

    /// The unit of length, if the name of a position's column tells it.
    pub fn length_unit(&self) -> Option<&'static str> {
        let name = self.panel.positions.first()?.to_lowercase();
        match name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())? {
            "µm" | "μm" | "um" | "microns" => Some("µm"),
            "px" | "pixel" | "pixels" => Some("px"),
            "mm" => Some("mm"),
            _ => None,
        }
    }

    pub(in crate::cohort) fn locate<'a>(&self, reading: &'a Reading) -> Result<Located<'a>> {
        let positions =
            reading.positions.as_ref().ok_or_else(|| Error::NoPositions(self.panel.positions.clone()))?;
        let markers = match (&reading.values, &self.reduction) {
            (Values::Dense(values), None) => values.view().into(),
            (values, reduction) => values.points(reduction.as_ref())?.into(),
        };
        Ok(Located { reading, positions, markers })
    }

    pub(super) fn spatial_rows(
        &self,
        reading: &Reading,
        shuffles: bool,
        watcher: Watcher<'_>,
    ) -> Result<SpatialRows> {
        let Some(spatial) = &self.spatial else { return Ok(SpatialRows::default()) };
        let located = self.locate(reading)?;
        let tissue = located.tissue();
        let mut rows =
            SpatialRows { observed: spatial.features(watched(tissue, watcher))?, shuffled: Vec::new() };
        if shuffles {
            let positions = tissue.shuffled_positions(self.transform.seed)?;
            rows.shuffled = spatial.features(watched(located.tissue().at(positions.view()), watcher))?;
        }
        Ok(rows)
    }
}

/// Each ring by its radius, to three figures: `r=12.5`.
pub fn ring_names(spatial: &Spatial) -> Vec<String> {
    let name = |&radius: &f64| format!("r={radius:.*}", (2.0 - radius.log10().floor()).max(0.0) as usize);
    spatial.scales().distances().iter().map(name).collect()
}
