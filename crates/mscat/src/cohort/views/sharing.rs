//! Where what is learnt from cells is costly to apply, several folds share it. It is then learnt from the samples
//! that all of them train on, so that it has seen no test sample of any.

const LEAST_SHARE: f64 = 0.2;

/// Some fits, and the samples that are in all their training sets.
type Group = (Vec<usize>, Vec<usize>);

/// The samples that fits must have in common to share: the `fewest`, and a fifth of `all`.
pub fn least_in_common(all: usize, fewest: usize) -> usize {
    fewest.max((LEAST_SHARE * all as f64) as usize)
}

/// The fits in groups. The first fit stays alone.
///
/// The groups are about the fewest that leave each the [`least_in_common`].
pub fn shared(sets: &[Vec<usize>], all: usize, fewest: usize) -> Vec<Group> {
    let (fewest, mut groups) = (least_in_common(all, fewest), vec![(vec![0], sets[0].clone())]);
    let counts = Vec::from_iter((1..sets.len() - 1).filter(|_| fewest < all));
    let suffices =
        |&count: &usize| dealt(sets, all, count).iter().all(|(_, samples)| samples.len() >= fewest);
    match counts.get(counts.partition_point(|count| !suffices(count))).filter(|count| suffices(count)) {
        Some(&count) => groups.extend(dealt(sets, all, count)),
        None => groups.extend((1..sets.len()).map(|fit| (vec![fit], sets[fit].clone()))),
    }
    groups
}

/// Deals the fits after the first to `count` groups, each to the one that then keeps most samples.
fn dealt(sets: &[Vec<usize>], all: usize, count: usize) -> Vec<Group> {
    let mut groups: Vec<Group> = vec![(Vec::new(), (0..all).collect()); count];
    for (fit, set) in sets.iter().enumerate().skip(1) {
        let mut trains = vec![false; all];
        set.iter().for_each(|&sample| trains[sample] = true);
        let common = |(_, samples): &&mut Group| samples.iter().filter(|&&sample| trains[sample]).count();
        let (fits, samples) = groups.iter_mut().max_by_key(common).expect("there is a group");
        fits.push(fit);
        samples.retain(|&sample| trains[sample]);
    }
    groups.retain(|(fits, _)| !fits.is_empty());
    groups
}

#[cfg(test)]
mod tests {
    use mscat_classify::{Design, Splitting};

    use super::super::spaces::Spaces;
    use super::*;

    #[test]
    fn what_is_shared_has_seen_no_test_sample_of_any_of_their_folds() {
        for (samples, most_spaces) in [(12, 21), (40, 6), (300, 5)] {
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
