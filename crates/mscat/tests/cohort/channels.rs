//! Markers, scales, gates and compensation in FCS files.

use std::path::Path;

use mscat::cohort::{Compensation, Config, Points, Preparation, Sample, Scale, Source};
use ndarray::{Array2, array};

use crate::{assert_refused, noise, quick, study};

/// Writes doubles under channels that are given as `$PnN` or `$PnN|$PnS`.
fn fcs(path: &Path, channels: &[&str], extra: &str, values: &Array2<f64>) -> Source {
    let mut text =
        format!("$PAR/{}/$TOT/{}/$DATATYPE/D/$BYTEORD/1,2,3,4/{extra}", channels.len(), values.nrows());
    for (number, channel) in (1..).zip(channels) {
        let (name, label) = channel.split_once('|').unwrap_or((channel, channel));
        text += &format!("$P{number}N/{name}/$P{number}S/{label}/$P{number}B/64/");
    }
    let (first, data) =
        (59 + text.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
    let header =
        format!("FCS3.1    {:8}{:8}{first:8}{:8}{:16}/{text}", 58, first - 1, first + data.len() - 1, "");
    std::fs::write(path, [header.as_bytes(), &data].concat()).unwrap();
    path.into()
}

/// Two files of the same channels, each with its own keywords and size of values.
fn pair(folder: &Path, channels: &[&str], files: [(&str, f64); 2]) -> Vec<Sample> {
    let sample = |(name, (extra, size)): (&str, (&str, f64))| {
        Sample::new(name, fcs(&folder.join(name), channels, extra, &(noise(30, channels.len(), 0) * size)))
    };
    ["first", "second"].into_iter().zip(files).map(sample).collect()
}

#[test]
fn one_scale_follows_from_names_and_values_or_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let settled = |channels: &[&str], sizes: [f64; 2]| {
        let study = study(pair(folder.path(), channels, sizes.map(|size| ("", size))), &quick());
        study.map(|study| study.featuriser().points().unwrap().panel.clone())
    };
    #[rustfmt::skip]
    let mass = [
        "Time", "Event_length", "Pd102Di|BC1", "Ba138Di|138Ba", "Ce140Di|EQ beads", "Nd142Di|DNAM-1", "Nd143Di|BCL2",
        "Ir191Di|191Ir", "Pt195Di|Live_Dead", "Pt196Di|CD45", "Residual", "tSNE1", "FlowSOM_cluster", "sample_id",
    ];
    let panel = settled(&mass, [100.0; 2]).unwrap();
    assert_eq!(
        (panel.names(), panel.scale),
        (["DNAM-1", "BCL2", "CD45"].map(String::from).into(), Scale::arcsinh(5.0))
    );
    assert_eq!(settled(&["FSC-A", "FITC-A|CD4"], [1e4; 2]).unwrap().scale, Scale::arcsinh(150.0));
    assert_eq!(settled(&mass, [2.0; 2]).unwrap().scale, Scale::None);
    assert_refused(settled(&mass, [100.0, 2.0]), &["second", "--transform"]);
    assert_refused(settled(&["CD4", "CD8"], [100.0; 2]), &["--transform"]);
}

#[test]
fn spillover_is_undone_before_gates_and_scales() {
    let folder = tempfile::tempdir().unwrap();
    let (channels, spill) = (["A-A|CD4", "B-A|Viability", "C-A|CD8"], "$SPILLOVER/2,B-A,A-A,1,0.5,0.25,1/");
    // The true values are (40, 8) and (10, 100).
    let source =
        fcs(&folder.path().join("cells"), &channels, spill, &array![[44.0, 18.0, 3.0], [60.0, 102.5, 4.0]]);
    let read = |preparation: Preparation| preparation.read(&source).unwrap().0.values;
    let is_near = |ours: Array2<f64>, theirs: Array2<f64>| {
        ours.dim() == theirs.dim() && (ours - theirs).abs().sum() < 1e-9
    };
    assert!(is_near(read(Preparation::default()), array![[40.0, 3.0], [10.0, 4.0]]));
    assert_eq!(read(Preparation { compensation: Compensation::None, ..Default::default() })[(0, 0)], 44.0);
    let (gates, scale) = (vec!["viability<=9".parse().unwrap()], "arcsinh:10,cd8=3".parse().ok());
    assert!(is_near(
        read(Preparation { gates, scale, ..Default::default() }),
        array![[4_f64.asinh(), 1_f64.asinh()]]
    ));

    let matrix = folder.path().join("matrix.csv");
    let given = |text: &str| {
        std::fs::write(&matrix, text).unwrap();
        Preparation { compensation: Compensation::read(&matrix).unwrap(), ..Default::default() }
    };
    assert!(is_near(read(given(",A-A,B-A\nB-A,50,100\nA-A,100,25\n")), array![[40.0, 3.0], [10.0, 4.0]]));
    let flowjo = ",A-A :: CD4,B-A :: CD8\nb-a :: CD8,0.5,1\nA-A :: CD4,1,0.25\n";
    assert!(is_near(read(given(flowjo)), array![[40.0, 3.0], [10.0, 4.0]]));
    std::fs::write(&matrix, "A-A,B-A\n0.5,1\n1,0.25\n").unwrap();
    assert_refused(Compensation::read(&matrix), &["matrix.csv", "holds 0.5 for \"A-A\""]);
    assert_refused(given("A-A,B-A\n1,1\n1,1\n").read(&source), &["cannot be inverted"]);

    let unknown = pair(folder.path(), &channels, [("SPILL/2,A-A,Z-A,1,0.5,0,1/", 1e3); 2]);
    assert_refused(study(unknown, &quick()), &["\"Z-A\", which is not a channel", "--compensate none"]);
    let mixed = pair(folder.path(), &channels, [(spill, 1e3), ("", 1e3)]);
    assert_refused(study(mixed.clone(), &quick()), &["second", "--compensate"]);
    let preparation = Preparation { compensation: Compensation::Own, ..Default::default() };
    assert!(study(mixed, &Config { preparation, ..quick() }).is_ok());
}

#[test]
fn a_marker_is_followed_to_another_detector() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(pair(folder.path(), &["A-A|CD4", "B-A|CD8"], [("", 1.0); 2]), &quick()).unwrap();
    let read = |channels: &[&str]| {
        let source = fcs(&folder.path().join("new"), channels, "", &array![[1.0, 2.0]]);
        study.featuriser().points().unwrap().panel.points(&source).map(|points| points.values)
    };
    assert_eq!(read(&["A-A|CD8", "B-A|CD4"]).unwrap(), array![[2.0, 1.0]]);
    assert_eq!(read(&["B-A", "A-A"]).unwrap(), array![[2.0, 1.0]]);
    assert_refused(read(&["A-A|CD8", "C-A|CD3"]), &["\"CD4\" is missing"]);
    assert_refused(read(&["C-A|CD3", "D-A|CD19"]), &["2 markers are missing: CD4, CD8"]);
}

#[test]
fn no_column_is_guessed_at_or_taken_twice() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(pair(folder.path(), &["A-A|CD4", "B-A"], [("", 1.0); 2]), &quick()).unwrap();
    let read = |source: Source| study.featuriser().points().unwrap().panel.points(&source);
    let moved = fcs(&folder.path().join("new"), &["A-A|CD3", "B-A|CD4"], "", &noise(5, 2, 0));
    assert_refused(read(moved), &["CD4 [A-A] and B-A", "same column"]);
    assert_refused(read(Points::named(["CD4", "CD4", "B-A"], noise(5, 3, 0)).into()), &["\"CD4\" could be"]);
    let shouted = read(Points::named(["b-a", "cd4"], array![[1.0, 2.0]]).into());
    assert_eq!(shouted.unwrap().values, array![[2.0, 1.0]]);
}

/// Twelve files of alternating classes, each with the channels and keywords that `panel` gives for its place.
fn stained<'a>(folder: &Path, panel: impl Fn(usize) -> (&'a [&'a str], &'a str)) -> Vec<Sample> {
    let sample = |index: usize| {
        let ((channels, extra), name) = (panel(index), index.to_string());
        let source =
            fcs(&folder.join(&name), channels, extra, &(noise(40, channels.len(), index as u64) * 500.0));
        Sample::new(name, source).with("label", ["a", "b"][index % 2])
    };
    (0..12).map(sample).collect()
}

#[test]
fn a_file_of_another_panel_or_compensation_gets_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let (usual, spill) = (&["FITC-A|CD4", "PE-A|CD8", "PE-H|CD8"][..], "SPILL/2,FITC-A,PE-A,1,0.02,0,1/");
    let [plain, compensated] = ["", spill]
        .map(|extra| study(stained(folder.path(), |_| (usual, extra)), &quick()).unwrap().fit().unwrap());
    #[rustfmt::skip]
    let cases: [(_, &[&str], _, _); 9] = [
        (&plain, usual, "", ""),
        (&plain, &["FITC-A|cd4 FITC", "PE-A", "PE-H|CD-8"], "", ""),
        (&plain, &["FITC-A|CD4-FITC", "PE-A|C D8", "PE-H|CD8"], "", ""),
        (&plain, &["FITC-A|CD45", "PE-A|CD8", "PE-H|CD8"], "", "FITC-A is labelled \"CD45\", not \"CD4\""),
        (&plain, &["FITC-A|CD4", "PE-A|CD19", "PE-H|CD19"], "", "PE-A is labelled \"CD19\""),
        (&plain, usual, spill, "spillover matrix"),
        (&compensated, usual, spill, ""),
        (&compensated, usual, "", "compensated"),
        (&compensated, &["FITC-A|CD4", "PE-A|CD8", "PE-H|CD8", "Comp-PE-A|CD8"], spill, "compensated"),
    ];
    for (model, channels, extra, why) in cases {
        let values = noise(40, channels.len(), 0) * 500.0;
        let sample = Sample::new("new", fcs(&folder.path().join("new"), channels, extra, &values));
        let prediction = model.predict(&sample).unwrap();
        assert_eq!(prediction.class.is_some(), why.is_empty(), "{channels:?}: {prediction:?}");
        assert!(prediction.cautions.concat().contains(why), "{prediction:?}");
    }
}

#[test]
fn labels_that_differed_in_training_cost_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let panels = [["A-A|CD4", "B-A|CD8"], ["A-A|CD4", "B-A|CD8a"]];
    let samples = stained(folder.path(), |index| (&panels[index / 2 % 2], ""));
    let model = study(samples.clone(), &quick()).unwrap().fit().unwrap();
    assert!(samples.iter().all(|sample| model.predict(sample).unwrap().class.is_some()));
}

#[test]
fn a_change_of_panel_that_follows_the_label_is_a_confounder() {
    let folder = tempfile::tempdir().unwrap();
    for (other, sign) in
        [(["A-A|CD19", "B-A|CD8"], "other labels"), (["A-A|CD8", "B-A|CD4"], "other detectors")]
    {
        let panels = [["A-A|CD4", "B-A|CD8"], other];
        let samples = stained(folder.path(), |index| (&panels[index % 2], ""));
        let verdict = study(samples, &quick()).unwrap().evaluate_beside(&[]).unwrap().verdict();
        assert!(verdict.contains("beware") && verdict.contains(sign), "{verdict}");
    }
}

#[test]
fn log_l1_keeps_empty_rows_and_refuses_negative_values() {
    let read = |values: Array2<f64>| {
        Preparation { scale: Some(Scale::LogL1), ..Default::default() }.read(&values.into())
    };
    let values = read(array![[0.0, 0.0], [1.0, 7.0]]).unwrap().0.values;
    assert!((values - array![[0.0, 0.0], [0.25, 0.75]]).abs().sum() < 1e-12);
    assert_refused(read(array![[1.0, 1.0], [1.0, -2.0]]), &["row 2", "x1", "arcsinh"]);
}
