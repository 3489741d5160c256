use linfa::Dataset;
use linfa::traits::Fit;
use linfa_trees::DecisionTree;
use mscat_classify::{Classifier, Condition, Side, Tree, TreeLimits};
use ndarray::{Array1, Array2, ArrayView1, array};

use crate::{assert_refused, noise};

fn meets(row: ArrayView1<f64>, condition: &Condition) -> bool {
    (row[condition.column] > condition.threshold) == (condition.side == Side::Above)
}

#[test]
fn the_tree_is_the_one_that_linfa_grows_whole_where_no_values_tie() {
    let (values, jitter) = (noise(301, 4, 1) * 1e3, noise(301, 1, 2) * 1e3);
    let flags: Array1<bool> = (0..301).map(|row| values[(row, 0)] > jitter[(row, 0)]).collect();
    let dataset = Dataset::new(values.clone(), flags.clone());
    for depth in [Some(1), Some(3), None] {
        let theirs = DecisionTree::params().max_depth(depth).fit(&dataset).unwrap();
        let limits = TreeLimits { depth, least_leaf: 1 };
        let ours = Tree::fit(values.view(), flags.as_slice().unwrap(), None, limits).unwrap();
        assert_eq!(ours.leaves().len(), theirs.num_leaves());
        assert_eq!(
            ours.predict(values.view()).unwrap(),
            linfa::traits::Predict::predict(&theirs, &values).to_vec()
        );
    }
}

#[test]
fn splits_among_tied_values_are_found_where_linfa_alone_misses_them() {
    // Both values of the second column end, in sorted order, with a row of the other branch.
    let values = array![[1.0, 0.0], [1.0, 1.0], [1.0, 1.0], [0.0, 0.0], [0.0, 1.0], [0.0, 1.0], [0.0, 1.0]];
    let flags = array![false, true, true, false, false, false, false];
    let alone = DecisionTree::params().fit(&Dataset::new(values.clone(), flags.clone())).unwrap();
    assert_eq!(alone.num_leaves(), 2);
    let tree = Tree::fit(values.view(), flags.as_slice().unwrap(), None, TreeLimits::default()).unwrap();
    assert_eq!(tree.predict(values.view()).unwrap(), flags.to_vec());
}

#[test]
fn adjacent_numbers_are_told_apart() {
    let values = array![[1.0], [1f64.next_up()], [1f64.next_up().next_up()]];
    let tree = Tree::fit(values.view(), &[false, true, false], None, TreeLimits::default()).unwrap();
    assert_eq!(tree.predict(values.view()).unwrap(), [false, true, false]);
}

#[test]
fn leaves_recover_a_rare_gate_in_the_original_units() {
    // Members are a minority on both sides of the first split, which linfa would prune.
    let values = noise(4000, 5, 3) * 1000.0;
    let flags: Vec<bool> = values.rows().into_iter().map(|row| row[1] > 900.0 && row[3] <= -600.0).collect();
    let limits = TreeLimits { depth: Some(4), least_leaf: 10 };
    let leaves = Tree::fit(values.mapv(|value| value as f32).view(), &flags, None, limits).unwrap().leaves();
    let gates: Vec<_> = leaves.iter().filter(|leaf| leaf.is_member).collect();
    assert_eq!((gates.len(), gates[0].member_share), (1, 1.0));
    let [first, second] = gates[0].conditions[..] else { panic!("{gates:?}") };
    assert_eq!(
        [(first.column, first.side), (second.column, second.side)],
        [(1, Side::Above), (3, Side::Below)]
    );
    assert!((first.threshold - 900.0).abs() < 20.0 && (second.threshold + 600.0).abs() < 20.0);
    for row in values.rows() {
        assert_eq!(
            leaves
                .iter()
                .filter(|leaf| leaf.conditions.iter().all(|condition| meets(row, condition)))
                .count(),
            1
        );
    }
}

#[test]
fn leaves_keep_to_their_limits() {
    let values = noise(500, 3, 4);
    let flags: Vec<bool> = (0..500).map(|row| row % 2 == 0).collect();
    for weights in [None, Some(&[0.3; 500][..])] {
        let limits = TreeLimits { depth: Some(5), least_leaf: 25 };
        let leaves = Tree::fit(values.view(), &flags, weights, limits).unwrap().leaves();
        assert!(leaves.len() > 2);
        for leaf in leaves {
            let is_inside =
                |row: &ArrayView1<f64>| leaf.conditions.iter().all(|condition| meets(*row, condition));
            assert!(leaf.conditions.len() <= 5 && values.rows().into_iter().filter(is_inside).count() >= 25);
        }
    }
}

#[test]
fn weights_decide_a_leaf_however_unequal_they_are() {
    let values = array![[0.0], [0.0], [0.0], [1.0], [2.0]];
    let flags = [true, false, false, false, true];
    let predict = |weights: &[f64]| {
        Tree::fit(values.view(), &flags, Some(weights), TreeLimits::default())?.predict(values.view())
    };
    assert_eq!(predict(&[1.0; 5]).unwrap(), [false, false, false, false, true]);
    assert_eq!(predict(&[5.0, 1.0, 1.0, 1.0, 0.0]).unwrap(), [true, true, true, false, false]);
    assert!(predict(&[1e30, 1.0, 1.0, 1.0, 1e-30]).unwrap()[0]);
    assert_refused(predict(&[1.0, f64::NAN, 1.0, 1.0, 1.0]), "a row's weight is NaN");
    assert_refused(predict(&[0.0; 5]), "the sum of the rows' weights");
    assert_refused(predict(&[1.0; 4]), "expected 5 weights");
}

#[test]
fn a_table_that_is_too_narrow_is_refused() {
    let tree = Tree::fit(array![[0.0, 0.0], [0.0, 1.0]].view(), &[false, true], None, TreeLimits::default());
    assert_refused(tree.unwrap().predict(Array2::<f64>::zeros((1, 1)).view()), "the number of columns is 1");
}

#[test]
fn a_tree_saved_in_format_version_1_scores_as_it_did() {
    let saved = r#"{"classes": ["a", "b"], "pca": null,
        "scaler": {"mean": {"v": 1, "dim": [1], "data": [1.0]}, "factor": {"v": 1, "dim": [1], "data": [1.0]}},
        "model": {"trees": {"classes": 2, "trees": [[{"leaf": {"decision": -0.5}}, {"leaf": {"decision": 1.0}},
            {"split": {"column": 0, "threshold": 2.0, "below": 0, "above": 1}}]]}}}"#;
    let classifier: Classifier = serde_json::from_str(saved).unwrap();
    assert_eq!(classifier.scores(array![[3.0], [3.5]].view()).unwrap(), array![[0.5, -0.5], [-1.0, 1.0]]);
}
