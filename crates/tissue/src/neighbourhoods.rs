//! What lies around each cell.

use std::sync::Mutex;

use mscat_progress::{Meter, Stage, Watchable, in_parallel};
use ndarray::Array3;

use crate::error::Result;
use crate::rings::{Image, Surroundings};
use crate::signals::{Standardised, check_markers};
use crate::spatial::Spatial;
use crate::tissue::Tissue;

impl Spatial {
    /// The mean of each signal around each cell, indexed by cell, signal and ring. For a type, that is its share.
    ///
    /// The mean is over the cell itself and all the rings up to that one, and is in the signal's own unit.
    pub fn neighbourhoods<'a>(&self, tissue: impl Watchable<Tissue<'a>>) -> Result<Array3<f32>> {
        let (tissue, watcher) = tissue.split();
        check_markers(&tissue, self.signals())?;
        let meter = Meter::start(watcher, Stage::Scattering, tissue.cells())?;
        let shape = (tissue.cells(), self.signals().len(), self.scales().rings());
        let mut means = vec![0.0; shape.0 * shape.1 * shape.2];
        // Tiles are visited on any thread, and each writes the rows of its own cells.
        let cells: Vec<_> = means.chunks_mut(shape.1 * shape.2).map(Mutex::new).collect();
        in_parallel(&tissue.images()?, |rows| {
            let image = Image::new(&tissue, rows, self.signals(), self.scales())?;
            let write = |(): &mut (), around: Surroundings<'_>| {
                for (lane, &row) in image.rows[around.cells.clone()].iter().enumerate() {
                    let mut cell = cells[row].lock().expect("no other thread takes this row");
                    write_means(&mut cell, &around, lane, &image.signals);
                }
            };
            image.fold(&meter, || (), write)
        })?;
        Ok(Array3::from_shape_vec(shape, means).expect("it has that shape"))
    }
}

fn write_means(means: &mut [f32], around: &Surroundings<'_>, lane: usize, signals: &Standardised) {
    let constant = signals.means.len();
    for (signal, means) in means.chunks_mut(around.rings.len()).enumerate() {
        let mut sum = around.own[(lane, signal)];
        let mut weight = 1.0;
        for (mean, ring) in means.iter_mut().zip(around.rings) {
            sum += ring[(lane, signal)];
            weight += ring[(lane, constant)];
            *mean = (signals.means[signal] + signals.deviations[signal] * f64::from(sum / weight)) as f32;
        }
    }
}
