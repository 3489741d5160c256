//! What lies around each cell.

use std::sync::Mutex;

use mscat_progress::{Meter, Stage, Watchable, Watcher, in_parallel};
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
        self.means(tissue, watcher, |mean, signal, image| {
            (image.means[signal] + image.deviations[signal] * f64::from(mean)) as f32
        })
    }

    /// Where two signals go together: at each cell, the product of their standardised means up to a ring.
    ///
    /// # Panics
    /// If there is no such signal.
    pub fn local_products<'a>(
        &self,
        tissue: impl Watchable<Tissue<'a>>,
        pair: [usize; 2],
        ring: usize,
    ) -> Result<Vec<f64>> {
        let (tissue, watcher) = tissue.split();
        let both = Self::new(self.scales().up_to(ring), pair.map(|signal| self.signals()[signal]))?;
        let last = both.scales().rings() - 1;
        let means = both.means(tissue, watcher, |mean, _, _| mean)?;
        Ok(means.outer_iter().map(|cell| f64::from(cell[(0, last)] * cell[(1, last)])).collect())
    }

    /// What `express` makes of each standardised mean, given its signal and its image.
    fn means(
        &self,
        tissue: Tissue<'_>,
        watcher: Watcher<'_>,
        express: impl Fn(f32, usize, &Standardised) -> f32 + Sync,
    ) -> Result<Array3<f32>> {
        check_markers(&tissue, self.signals())?;
        let meter = Meter::start(watcher, Stage::Scattering, tissue.cells())?;
        let (signals, rings) = (self.signals().len(), self.scales().rings());
        let mut means = vec![0.0; tissue.cells() * signals * rings];
        // Tiles are visited on any thread, and each writes the rows of its own cells.
        let cells: Vec<_> = means.chunks_mut(signals * rings).map(Mutex::new).collect();
        in_parallel(&tissue.images()?, |rows| {
            let image = Image::new(&tissue, rows, self.signals(), self.scales())?;
            let write = |(): &mut (), around: Surroundings<'_>| {
                for (lane, &row) in image.rows[around.cells.clone()].iter().enumerate() {
                    let mut cell = cells[row].lock().expect("no other thread takes this row");
                    for (signal, means) in cell.chunks_mut(rings).enumerate() {
                        let mut sum = around.own[(lane, signal)];
                        let mut weight = 1.0;
                        for (mean, ring) in means.iter_mut().zip(around.rings) {
                            sum += ring[(lane, signal)];
                            weight += ring[(lane, signals)];
                            *mean = express(sum / weight, signal, &image.signals);
                        }
                    }
                }
            };
            image.fold(&meter, || (), write)
        })?;
        Ok(Array3::from_shape_vec((tissue.cells(), signals, rings), means).expect("it has that shape"))
    }
}
