//! The spaces of points that the fits of a study are measured in.
//!
//! Markers make one space for all fits. The components of genes are learnt, and each set of them means another pass
//! through the scattering. So folds share components, which are fitted to the samples that all of them train on.

use mscat_cells::{Reduction, Values};
use mscat_progress::{Watcher, in_waves, poll};

use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::inspect::{COMPONENT_CELLS, Tube, component_cells};

/// Folds share components only if these are then fitted to this many samples, and to this share of all.
const FEWEST_SAMPLES: usize = 10;
const LEAST_SHARE: f64 = 0.2;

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
        let (fits, samples): (Vec<_>, Vec<_>) = shared(sets).into_iter().unzip();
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

/// Groups of fits, each with the samples that are in all its training sets. The first fit stays alone.
fn shared(sets: &[Vec<usize>]) -> Vec<(Vec<usize>, Vec<usize>)> {
    let all = sets[0].len();
    let fewest = FEWEST_SAMPLES.max((LEAST_SHARE * all as f64) as usize);
    let mut groups = vec![(vec![0], sets[0].clone())];
    for (fit, set) in sets.iter().enumerate().skip(1) {
        let mut trains = vec![false; all];
        set.iter().for_each(|&sample| trains[sample] = true);
        let common = |samples: &[usize]| samples.iter().filter(|&&sample| trains[sample]).count();
        // Joining the group that keeps most samples spreads the folds evenly over the groups.
        match groups[1..]
            .iter_mut()
            .filter(|group| common(&group.1) >= fewest)
            .max_by_key(|group| common(&group.1))
        {
            Some((fits, samples)) => {
                fits.push(fit);
                samples.retain(|&sample| trains[sample]);
            }
            None => groups.push((vec![fit], set.clone())),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use mscat_classify::{Design, Splitting};

    use super::*;

    #[test]
    fn shared_components_have_seen_no_test_sample_of_any_of_their_folds() {
        for (samples, most_spaces) in [(12, 21), (40, 8), (300, 7)] {
            let design = Design::independent(&Vec::from_iter((0..samples).map(|sample| sample % 2))).unwrap();
            let folds = design.folds(&Splitting::default()).unwrap();
            let sets = folds.iter().map(|fold| fold.train.clone());
            let groups = shared(&std::iter::once((0..samples).collect()).chain(sets).collect::<Vec<_>>());
            assert!(groups.len() <= most_spaces && groups[0].0 == [0], "{} spaces", groups.len());
            for (fits, seen) in &groups[1..] {
                assert!(seen.len() >= FEWEST_SAMPLES.min(3 * samples / 4));
                assert!(
                    fits.iter().flat_map(|fit| &folds[fit - 1].test).all(|tested| !seen.contains(tested))
                );
            }
            let (fits, _): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
            let spaces = Spaces { fits: fits.clone(), reductions: Vec::new() };
            assert_eq!(spaces.by_fit(fits), Vec::from_iter(0..=folds.len()));
        }
    }
}
