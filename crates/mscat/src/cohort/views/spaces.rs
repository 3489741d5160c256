//! The spaces of points that the fits of a study are measured in.
//!
//! Markers make one space for all fits. The components of genes are learnt, and each set of them means another pass
//! through the scattering. So folds share components, which are fitted to the samples that all of them train on.

use mscat_cells::{Reduction, Values};
use mscat_progress::{Watcher, in_waves, poll};

use super::sharing::shared;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::inspect::{COMPONENT_CELLS, Tube, component_cells};

/// Folds share components only if these are then fitted to this many samples.
const FEWEST_SAMPLES: usize = 10;

/// Which fits share which space. The first fit, which is that of all samples, is the first of the first space.
pub struct Spaces {
    /// The fits in each space, rising.
    pub fits: Vec<Vec<usize>>,
    /// Each space's components; none for markers.
    pub reductions: Vec<Reduction>,
}

impl Spaces {
    /// `sets` are the training samples of each fit.
    pub fn new(tube: &Tube, sets: &[Vec<usize>], watcher: Watcher<'_>) -> Result<Self> {
        let Some(PointFeaturiser { panel, reduction: Some(all), .. }) = tube.featuriser.points() else {
            return Ok(Self { fits: vec![(0..sets.len()).collect()], reductions: Vec::new() });
        };
        let (fits, samples): (Vec<_>, Vec<_>) =
            shared(sets, tube.samples.len(), FEWEST_SAMPLES).into_iter().unzip();
        let stats = tube.stats();
        let reductions = in_waves(samples.iter().map(|_| Reduction::bytes(COMPONENT_CELLS)), |space| {
            poll(watcher)?;
            if space == 0 {
                return Ok(all.clone());
            }
            let pools: Vec<&Values> = samples[space].iter().map(|&sample| &stats[sample].pool).collect();
            let (heads, expected) = (component_cells(&pools, pools.len()), all.components());
            let own = Reduction::fit(&Vec::from_iter(&heads), panel.markers.len(), expected)?;
            match own.components() {
                found if found == expected => Ok(own),
                found => Err(Error::FewerComponents { expected, found }),
            }
        })?;
        Ok(Self { fits, reductions })
    }

    /// What each space has for each of its fits, in the order of the fits.
    pub fn by_fit<T>(&self, each: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
        let mut numbered: Vec<_> =
            self.fits.iter().zip(each).flat_map(|(fits, own)| fits.iter().zip(own)).collect();
        numbered.sort_by_key(|&(fit, _)| fit);
        numbered.into_iter().map(|(_, item)| item).collect()
    }
}
