//! Spillover is undone once, and only once.

use mscat_cells::{Caution, Compensation, Note, Preparation, Scale, Spill};
use ndarray::{Array2, Axis, array, concatenate};

use crate::{Folder, asking, assert_near, assert_refused, fluorescence, four, inspect, inspect_with, table};

const CHANNELS: [&str; 2] = ["FITC-A|CD3", "PE-A|CD4"];
const SPILL: &str = "SPILL/2,FITC-A,PE-A,1,0.3,0.05,1/";

fn mixed(truth: &Array2<f64>) -> Array2<f64> {
    truth.dot(&array![[1.0, 0.3], [0.05, 1.0]])
}

fn arcsinh(values: &Array2<f64>) -> Array2<f64> {
    values.mapv(|value| (value / 150.0).asinh())
}

#[test]
fn spillover_is_undone_before_gates_and_scales() {
    let folder = Folder::new();
    let channels = ["A-A|CD4", "B-A|Viability", "C-A|CD8"];
    // The true values are (40, 8) and (10, 100).
    let source = folder.fcs(
        &channels,
        "$SPILLOVER/2,B-A,A-A,1,0.5,0.25,1/",
        &array![[44.0, 18.0, 3.0], [60.0, 102.5, 4.0]],
    );
    let read = |preparation: Preparation| preparation.read(&source).unwrap().0.values;
    let truth = array![[40.0, 3.0], [10.0, 4.0]];
    assert_near(&read(Preparation::default()), &truth, 1e-9);
    assert_eq!(read(Preparation { compensation: Compensation::None, ..Default::default() })[(0, 0)], 44.0);
    let gated = Preparation {
        gates: vec!["viability<=9".parse().unwrap()],
        scale: "arcsinh:10,cd8=3".parse().ok(),
        ..Default::default()
    };
    assert_near(&read(gated), &array![[4_f64.asinh(), 1_f64.asinh()]], 1e-9);

    let given = |text: &str| {
        Ok(Preparation { compensation: Compensation::read(folder.write(text))?, ..Default::default() })
    };
    for text in [
        ",A-A,B-A\nB-A,50,100\nA-A,100,25\n",
        ",A-A :: CD4,B-A :: CD8\nb-a :: CD8,0.5,1\nA-A :: CD4,1,0.25\n",
    ] {
        assert_near(&read(given(text).unwrap()), &truth, 1e-9);
    }
    assert_refused(given("A-A,B-A\n0.5,1\n1,0.25\n"), &["holds 0.5 for \"A-A\""]);
    assert_refused(given("A-A,B-A\n1,1\n1,1\n").unwrap().read(&source), &["cannot be inverted"]);
}

#[test]
fn a_doubtful_matrix_is_a_question() {
    let folder = Folder::new();
    let unknown =
        four(|seed| folder.fcs(&CHANNELS, "SPILL/2,FITC-A,Z-A,1,0.5,0,1/", &fluorescence(30, 2, seed)));
    assert_refused(
        inspect_with(&Preparation::default(), &unknown),
        &["\"Z-A\", which is not a channel", "`compensate=none`"],
    );
    let some =
        four(|seed| folder.fcs(&CHANNELS, if seed == 2 { "" } else { SPILL }, &fluorescence(30, 2, seed)));
    assert_refused(inspect_with(&Preparation::default(), &some), &["but not s2", "`compensate=own`"]);
    assert!(
        inspect_with(&Preparation { compensation: Compensation::Own, ..Default::default() }, &some).is_ok()
    );
}

#[test]
fn every_form_of_export_gives_the_true_values_once() {
    let folder = Folder::new();
    let truth = |seed| fluorescence(80, 2, seed);
    let both = |seed| concatenate![Axis(1), mixed(&truth(seed)), truth(seed)];
    let raw = |seed| folder.fcs(&CHANNELS, SPILL, &mixed(&truth(seed)));
    let renamed = |seed| folder.fcs(&["Comp-FITC-A|CD3", "Comp-PE-A|CD4"], SPILL, &truth(seed));
    let forms = [
        four(raw),
        four(renamed),
        four(|seed| if seed % 2 == 0 { raw(seed) } else { renamed(seed) }),
        four(|seed| {
            folder.fcs(&["FITC-A|CD3", "PE-A|CD4", "Comp-FITC-A|CD3", "Comp-PE-A|CD4"], SPILL, &both(seed))
        }),
        four(|seed| {
            folder.fcs(&["FITC-A|CD3", "PE-A|CD4", "<FITC-A>|CD3", "<PE-A>|CD4"], SPILL, &both(seed))
        }),
        four(|seed| {
            table(&["FITC-A :: CD3", "PE-A :: CD4", "Comp-FITC-A :: CD3", "Comp-PE-A :: CD4"], both(seed))
        }),
        four(|seed| folder.fcs(&CHANNELS, SPILL, &arcsinh(&truth(seed)))),
        four(|seed| folder.fcs(&CHANNELS, "SPILL/2,FITC-A,Gone-A,1,0.5,0,1/", &arcsinh(&truth(seed)))),
    ];
    for (form, sources) in forms.iter().enumerate() {
        let inspection = inspect(sources);
        let points = inspection.panel.points(&sources[1]).unwrap();
        assert_near(&points.values, &arcsinh(&truth(1)), 1e-9);
        assert!(form == 5 || points.columns == ["CD3", "CD4"]);
        // What is printed is what was done.
        assert_eq!(inspection.panel.compensation == Compensation::Own, form == 0 || form == 2);
        assert_eq!(inspection.samples[0].states[0].spillover == Spill::Applied, form == 0 || form == 2);
        assert_eq!(inspection.panel.read(&sources[1]).unwrap().cautions, []);
    }
    assert_near(&asking(&["FITC-A", "PE-A"]).read(&forms[3][0]).unwrap().0.values, &truth(0), 1e-9);
}

#[test]
fn a_raw_detector_does_not_get_transformed_dyes_done_again() {
    let folder = Folder::new();
    let values = |seed| {
        let mut values = fluorescence(100, 4, seed);
        values.slice_mut(ndarray::s![.., 1..3]).mapv_inplace(|value| (value / 150.0).asinh());
        values
    };
    let sources =
        four(|seed| folder.fcs(&["FSC-A", "FITC-A|CD3", "PE-A|CD4", "APC-A"], SPILL, &values(seed)));
    let inspection = inspect(&sources);
    assert_eq!(inspection.panel.scale, "arcsinh:150,CD3=none,CD4=none".parse::<Scale>().unwrap());
    assert_near(
        &inspection.panel.points(&sources[0]).unwrap().values,
        &arcsinh(&fluorescence(100, 4, 0)),
        1e-9,
    );
    let markers = vec!["CD3".to_owned(), "CD4".to_owned()];
    assert!(inspection.notes.contains(&Note::AlreadyTransformed { markers: markers.clone() }));

    let (lone, notes) = Preparation::default().read(&sources[0]).unwrap();
    assert_eq!((lone.values, notes), (values(0), vec![Note::AlreadyCompensated { markers }]));
    let forced =
        Preparation { compensation: Compensation::Own, ..Default::default() }.read(&sources[0]).unwrap();
    assert!(forced.0.values != values(0) && forced.1 == [Note::Compensated]);
}

#[test]
fn a_new_file_in_another_state_gets_a_caution() {
    let folder = Folder::new();
    let trained =
        |keywords| inspect(&four(|seed| folder.fcs(&CHANNELS, keywords, &fluorescence(50, 2, seed)))).panel;
    let cautions = |training, keywords, values| {
        trained(training).read(&folder.fcs(&CHANNELS, keywords, &values)).unwrap().cautions
    };
    let raw = || fluorescence(50, 2, 9);
    assert_eq!(cautions(SPILL, SPILL, raw()), []);
    assert_eq!(cautions(SPILL, "", raw()), [Caution::NotCompensated]);
    assert_eq!(cautions("", SPILL, raw()), [Caution::NewSpillover]);
    assert_eq!(
        cautions("", "", arcsinh(&raw())),
        [Caution::Transformed { markers: vec!["CD3".into(), "CD4".into()] }]
    );
}
