use std::collections::BTreeSet;

use mscat_classify::{CrossValidation, Design, Fold, Learner, Splitting};

use crate::{assert_refused, noise};

/// Patients of one to three samples; with `paired`, every other patient has two classes.
fn uneven(paired: bool) -> Design {
    let samples = (0..23).flat_map(|patient| (0..=patient % 3).map(move |visit| (patient, visit)));
    let label = |(patient, visit): (usize, usize)| {
        (patient / 9 + if paired && patient % 2 == 0 { visit % 2 } else { 0 }) % 3
    };
    Design::new(samples.clone().map(label), samples.map(|(patient, _)| patient)).unwrap()
}

fn distinct(values: &[usize], rows: &[usize]) -> BTreeSet<usize> {
    rows.iter().map(|&row| values[row]).collect()
}

#[test]
fn each_repeat_tests_every_sample_once_with_patients_whole_and_classes_spread() {
    for design in [uneven(false), uneven(true)] {
        let folds = design.folds(&Splitting { folds: 4, repeats: 10, seed: 3 }).unwrap();
        assert_eq!(folds.len(), 40);
        assert_ne!(folds[..4], folds[4..8]);
        for repeat in folds.chunks(4) {
            let mut tested: Vec<usize> = repeat.iter().flat_map(|fold| fold.test.clone()).collect();
            tested.sort_unstable();
            assert!(tested.into_iter().eq(0..design.labels().len()));
        }
        for Fold { train, test } in &folds {
            assert_eq!(train.len() + test.len(), design.labels().len());
            assert!(distinct(design.patients(), train).is_disjoint(&distinct(design.patients(), test)));
            assert_eq!(distinct(design.labels(), test).len(), 3);
        }
    }
}

#[test]
fn a_rare_class_lowers_the_number_of_folds() {
    let design = Design::independent(&["a", "a", "a", "a", "a", "b", "b"]).unwrap();
    assert_eq!(design.folds(&Splitting { repeats: 1, ..Splitting::default() }).unwrap().len(), 2);
}

#[test]
fn a_patient_in_the_held_out_batch_is_not_trained_on() {
    let design = Design::new([0, 1, 0, 1, 0, 1], ["p", "q", "r", "r", "s", "t"]).unwrap();
    let folds = design.leave_groups_out(["x", "x", "x", "y", "y", "y"]).unwrap();
    assert_eq!(folds[0], Fold { train: vec![4, 5], test: vec![0, 1, 2] });
}

#[test]
fn permutations_keep_each_patients_structure() {
    for design in [uneven(false), uneven(true)] {
        let (labels, patients) = (design.labels(), design.patients());
        for draw in 0..20 {
            let permuted = design.permuted_labels(1, draw);
            assert_ne!(permuted, labels);
            for i in 0..labels.len() {
                let own: Vec<usize> = (0..labels.len()).filter(|&j| patients[j] == patients[i]).collect();
                assert!(own.iter().all(|&j| (labels[i] == labels[j]) == (permuted[i] == permuted[j])));
                assert!(
                    distinct(labels, &own).len() == 1 || distinct(labels, &own) == distinct(&permuted, &own)
                );
            }
        }
    }
}

#[test]
fn unusable_designs_name_the_cause() {
    assert_refused(Design::independent(&["ill", "ill"]), "\"ill\"");
    assert_refused(Design::new([0, 1], ["p"]), "expected 2 patient names");
    let design = Design::new(["a", "a", "b", "b"], ["p", "q", "r", "r"]).unwrap();
    assert_refused(design.folds(&Splitting::default()), "class \"b\" has one patient or other group, \"r\"");
    assert_refused(design.folds(&Splitting { folds: 1, ..Splitting::default() }), "at least 2");
    assert_refused(
        design.leave_groups_out(["x", "x", "y", "y"]),
        "holding out \"x\" leaves no sample of class \"a\"",
    );
    let validate = |train, test| {
        CrossValidation::new(&Learner::default(), &design, &[Fold { train, test }], noise(4, 2, 0).view())
    };
    assert_refused(validate(vec![0, 2], vec![3]), "patient \"r\" is on both sides");
    assert_refused(validate(vec![0, 2], vec![9]), "row 9 of 4");
}
