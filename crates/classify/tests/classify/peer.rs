use std::fs::File;
use std::path::Path;
use std::process::Command;

use mscat_classify::{KaplanMeier, LogRank, Svm, SvmParameters, concordance_index};
use mscat_formats::{read_array, write_npy};
use ndarray::{Array1, Axis};

use crate::{blobs, noise};

const SVM: &str = "
import numpy as np
from sklearn.svm import SVC
model = SVC(C=3.0, gamma=0.05, break_ties=True).fit(np.load('train.npy'), np.load('labels.npy'))
np.save('predicted.npy', model.predict(np.load('test.npy')))
";

const SURVIVAL: &str = "
import numpy as np
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
figures = []
for times, events, risks in np.split(np.load('rows.npy').T, 20, axis=1):
    test = logrank_test(times[:25], times[25:], events[:25], events[25:])
    figures += [concordance_index(times, -risks, events), test.test_statistic, test.p_value]
    figures += list(KaplanMeierFitter().fit(times, events).survival_function_at_times(np.unique(times)))
np.save('figures.npy', figures)
";

fn run_python(script: &str, folder: &Path) {
    let mut python = Command::new(std::env::var_os("MSCAT_PYTHON").unwrap());
    assert!(python.args(["-c", script]).current_dir(folder).status().unwrap().success());
}

#[test]
#[ignore = "needs MSCAT_PYTHON"]
fn the_multiclass_svm_predicts_as_scikit_learn_does() {
    let ((train, design), (test, _)) = (blobs(2000, 20, 4, 0.4, 1), blobs(2000, 20, 4, 0.4, 2));
    let folder = tempfile::tempdir().unwrap();
    let create = |name: &str| File::create(folder.path().join(name)).unwrap();
    write_npy(create("train.npy"), train.view()).unwrap();
    write_npy(create("test.npy"), test.view()).unwrap();
    let labels: Array1<i64> = design.labels().iter().map(|&label| label as i64).collect();
    write_npy(create("labels.npy"), labels.view()).unwrap();
    run_python(SVM, folder.path());
    let theirs = read_array(folder.path().join("predicted.npy")).unwrap();

    let svm = Svm::fit(train.view(), &design, SvmParameters { cost: 3.0, gamma: 0.05 }).unwrap();
    let ours = svm.predict(test.view()).unwrap();
    // Both solvers stop within 1e-3 of the optimum, which can move a row that lies on a boundary.
    let differing = ours.iter().zip(&theirs).filter(|&(&ours, &theirs)| ours as f64 != theirs).count();
    assert!(differing <= 4, "{differing} of 2000 differ");
}

#[test]
#[ignore = "needs MSCAT_PYTHON"]
fn survival_figures_are_those_of_lifelines_whatever_is_tied() {
    // Twenty cohorts of sixty. Rounding ties most times and risks, events with censorings, and some times at zero.
    let mut rows = noise(1200, 3, 0);
    for mut row in rows.rows_mut() {
        (row[0], row[1], row[2]) =
            ((3.0 * row[0].abs()).round(), f64::from(row[1] > -0.3), (row[2] - row[0].abs()).round());
    }
    let folder = tempfile::tempdir().unwrap();
    write_npy(File::create(folder.path().join("rows.npy")).unwrap(), rows.view()).unwrap();
    run_python(SURVIVAL, folder.path());
    let theirs = read_array(folder.path().join("figures.npy")).unwrap();

    let mut ours = Vec::new();
    for cohort in rows.axis_chunks_iter(Axis(0), 60) {
        let (times, risks) = (cohort.column(0).to_vec(), cohort.column(2).to_vec());
        let events: Vec<bool> = cohort.column(1).iter().map(|&event| event == 1.0).collect();
        let curve =
            |rows: std::ops::Range<usize>| KaplanMeier::new(&times[rows.clone()], &events[rows]).unwrap();
        let test = LogRank::new(&curve(0..25), &curve(25..60)).unwrap();
        ours.extend([concordance_index(&times, &events, &risks).unwrap(), test.chi_square, test.p_value]);
        ours.extend(curve(0..60).steps.iter().map(|step| step.survival));
    }
    assert_eq!(ours.len(), theirs.len());
    assert!(
        ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-10),
        "{ours:?} {theirs}"
    );
}
