//! Where what is learnt from cells is costly to apply, several folds share it. It is then learnt from the samples
//! that all of them train on, so that it has seen no test sample of any.

const LEAST_SHARE: f64 = 0.2;

/// The samples that fits must have in common to share: the `fewest`, and a fifth of `all`.
pub fn least_in_common(all: usize, fewest: usize) -> usize {
    fewest.max((LEAST_SHARE * all as f64) as usize)
}

/// Groups of fits, each with the samples that are in all its training sets. The first fit stays alone.
///
/// Fits share only if that leaves the [`least_in_common`].
pub fn shared(sets: &[Vec<usize>], all: usize, fewest: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
    let fewest = least_in_common(all, fewest);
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

    use super::super::spaces::Spaces;
    use super::*;

    #[test]
    fn what_is_shared_has_seen_no_test_sample_of_any_of_their_folds() {
        for (samples, most_spaces) in [(12, 21), (40, 8), (300, 7)] {
            let design = Design::independent(&Vec::from_iter((0..samples).map(|sample| sample % 2))).unwrap();
            let folds = design.folds(&Splitting::default()).unwrap();
            let sets = folds.iter().map(|fold| fold.train.clone());
            let groups =
                shared(&std::iter::once((0..samples).collect()).chain(sets).collect::<Vec<_>>(), samples, 10);
            assert!(groups.len() <= most_spaces && groups[0].0 == [0], "{} spaces", groups.len());
            for (fits, seen) in &groups[1..] {
                assert!(seen.len() >= 10.min(3 * samples / 4));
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
