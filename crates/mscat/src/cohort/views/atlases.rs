//! The atlas of each fit.

use mscat_atlas::{Atlas, Counts, Pool, Settings, cells_to_draw};
use mscat_progress::{Watcher, in_parallel, poll};
use ndarray::{Array2, ArrayView2, s};

use super::sharing::{least_in_common, shared};
use crate::cohort::error::Result;

/// With more cells than this, counting them all on an atlas for every fold would take a third of a study's time.
const MANY_CELLS: usize = 4_000_000;
/// Folds then share an atlas, if it can be fitted to this many samples.
const FEWEST_SAMPLES: usize = 20;

/// The cells to keep of each sample, so that even a shared atlas is fitted to as many as any other.
pub fn pool_size(samples: usize) -> usize {
    cells_to_draw(least_in_common(samples, FEWEST_SAMPLES).min(samples))
}

#[derive(Default)]
pub struct Atlases {
    distinct: Vec<Atlas>,
    /// The one that each fit uses.
    of_fit: Vec<usize>,
}

impl Atlases {
    /// Takes each sample's pool and the number of its cells that are used, and the samples of each fit.
    pub fn fit(
        pools: &[Array2<f64>],
        used: &[usize],
        sets: &[Vec<usize>],
        settings: &Settings,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let is_large = used.iter().sum::<usize>() > MANY_CELLS;
        let groups = shared(sets, pools.len(), if is_large { FEWEST_SAMPLES } else { usize::MAX });
        let distinct = in_parallel(&groups, |(fits, samples)| -> Result<Atlas> {
            poll(watcher)?;
            let each = cells_to_draw(if fits.len() > 1 { samples.len() } else { pools.len() });
            // Where samples are cut to one size, a large one must not weigh more in the atlas either.
            let pool = |&sample: &usize| Pool {
                points: pools[sample].slice(s![..each.min(used[sample]).min(pools[sample].nrows()), ..]),
                cells: used[sample],
            };
            Ok(Atlas::fit(&samples.iter().map(pool).collect::<Vec<_>>(), settings)?)
        })?;
        let group_of =
            |fit| groups.iter().position(|(fits, _)| fits.contains(&fit)).expect("every fit has one");
        Ok(Self { distinct, of_fit: (0..sets.len()).map(group_of).collect() })
    }

    /// A sample's counts in each fit.
    pub fn count(&self, cells: ArrayView2<f64>) -> Result<Vec<Counts>> {
        Ok(self.by_fit(&Atlas::count_on_each(&self.distinct, cells)?))
    }

    /// The atlas of each fit.
    pub fn each(&self) -> Vec<Atlas> {
        self.by_fit(&self.distinct)
    }

    fn by_fit<T: Clone>(&self, distinct: &[T]) -> Vec<T> {
        self.of_fit.iter().map(|&place| distinct[place].clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use mscat_classify::{Design, Splitting};
    use mscat_datasets::clouds::white_noise;
    use mscat_progress::UNWATCHED;

    use super::*;

    #[test]
    fn a_folds_atlas_knows_nothing_of_its_test_samples() {
        let design = Design::independent(&Vec::from_iter((0..60).map(|sample| sample % 2))).unwrap();
        let folds = design.folds(&Splitting::default()).unwrap();
        let trained = folds.iter().map(|fold| fold.train.clone());
        let sets: Vec<Vec<usize>> = std::iter::once((0..60).collect()).chain(trained).collect();
        let before: Vec<_> = (0..60).map(|sample| white_noise(10, 3, sample)).collect();
        let mut after = before.clone();
        after[7] *= 9.0;
        // The folds that share the components of genes come without the fit of all samples.
        for (cells, sets, distinct) in
            [(10, &sets[..], 21..22), (MANY_CELLS, &sets[..], 2..10), (MANY_CELLS, &sets[1..], 2..10)]
        {
            let fit =
                |pools| Atlases::fit(pools, &[cells; 60], sets, &Settings::default(), UNWATCHED).unwrap();
            let (before, after) = (fit(&before), fit(&after));
            assert!(distinct.contains(&before.distinct.len()), "{}", before.distinct.len());
            for ((before, after), set) in before.each().iter().zip(after.each()).zip(sets) {
                assert!(set.contains(&7) || *before == after);
            }
            assert!(before.each() != after.each());
        }
    }
}
