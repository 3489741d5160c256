//! Channels, instruments and units, from the files to the verdict.

use std::path::Path;

use mscat::cohort::{Cohort, Config, Factor, Points, Sample, Sign, Source, Study};
use ndarray::{Array2, Axis, array, concatenate, s};

use crate::{auc, evaluated, noise, quick, study};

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
        (&plain, &["FITC-A|CD45", "PE-A|CD8", "PE-H|CD8"], "", r#"found: "CD45", expected: "CD4""#),
        (&plain, &["FITC-A|CD4", "PE-A|CD19", "PE-H|CD19"], "", r#"found: "CD19""#),
        (&plain, usual, spill, "NewSpillover"),
        (&compensated, usual, spill, ""),
        (&compensated, usual, "", "NotCompensated"),
        (&compensated, &["FITC-A|CD4", "PE-A|CD8", "PE-H|CD8", "Comp-PE-A|CD8"], spill, ""),
    ];
    for (model, channels, extra, why) in cases {
        let values = noise(40, channels.len(), 0) * 500.0;
        let sample = Sample::new("new", fcs(&folder.path().join("new"), channels, extra, &values));
        let prediction = model.predict(&sample).unwrap();
        assert_eq!(prediction.class.is_some(), why.is_empty(), "{channels:?}: {prediction:?}");
        assert!(format!("{:?}", prediction.cautions).contains(why), "{prediction:?}");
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
    let mut config = quick();
    config.preparation.markers = Some(vec!["A-A".into(), "B-A".into()]);
    for (other, sign) in [(["A-A|CD19", "B-A|CD8"], Sign::Relabelled), (["A-A|CD8", "B-A|CD4"], Sign::Moved)]
    {
        let panels = [["A-A|CD4", "B-A|CD8"], other];
        let findings = evaluated(stained(folder.path(), |index| (&panels[index % 2], "")), &config);
        let found = &findings.confounders[0];
        assert!(
            matches!(found.factor, Factor::Processing(own, _) if own == sign) && found.follows_label(),
            "{found:?}"
        );
    }
}

/// Raw fluorescence, in which the second class has more cells that are positive for the first marker.
fn fluorescence(index: usize) -> Array2<f64> {
    let mut values = noise(150, 3, index as u64);
    let chances = noise(150, 3, 100 + index as u64);
    for ((cell, marker), value) in values.indexed_iter_mut() {
        let is_positive = chances[(cell, marker)] > if marker == 0 && index % 2 == 1 { 0.0 } else { 0.5 };
        *value = if is_positive { 5000.0 * (0.5 * *value).exp() } else { 60.0 * *value };
    }
    values
}

fn labelled(index: usize, source: impl Into<Source>) -> Sample {
    Sample::new(index.to_string(), source).with("label", ["a", "b"][index % 2])
}

#[test]
fn neither_the_instrument_nor_the_units_change_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let stored = |index: usize, top: f64| {
        let ranges: String = (1..=3).map(|number| format!("$P{number}R/{top}/")).collect();
        let values = fluorescence(index) * top / 262_144.0;
        fcs(
            &folder.path().join(format!("{index}-{top}")),
            &["A-A|CD3", "B-A|CD4", "C-A|CD8"],
            &ranges,
            &values,
        )
    };
    let table = |index, units: [f64; 3]| {
        Points::named(["CD3", "CD4", "CD8"], fluorescence(index) * ndarray::aview1(&units))
    };
    let forms: [&dyn Fn(usize) -> Source; 6] = [
        &|index| stored(index, 262_144.0),
        &|index| stored(index, 1024.0),
        &|index| stored(index, 4_194_304.0),
        &|index| table(index, [1.0; 3]).into(),
        &|index| table(index, [1e-9; 3]).into(),
        &|index| table(index, [1.0, 1e4, 1.0]).into(),
    ];
    for (number, form) in forms.into_iter().enumerate() {
        let findings = evaluated((0..16).map(|index| labelled(index, form(index))).collect(), &quick());
        assert!(
            findings.is_predictive() && findings.headline().auc.unwrap() > 0.9,
            "{number}: {:?}",
            findings.headline()
        );
    }
}

#[test]
fn neither_positions_nor_zero_filled_genes_reach_the_features() {
    let on_a_slide = |index: usize, is_marked: bool| {
        let offset = if is_marked { 50.0 } else { 0.0 };
        let values = noise(60, 4, index as u64) + array![offset, offset, 0.0, 0.0];
        Points::named(["Centroid X µm", "Centroid Y µm", "CD3: Cell: Mean", "CD8: Cell: Mean"], values)
    };
    let joined = |index: usize, is_marked: bool| {
        let mut counts = noise(60, 120, index as u64).mapv(|z| (0.4 + 0.8 * z).exp().floor());
        counts.slice_mut(s![.., ..if is_marked { 15 } else { 0 }]).fill(0.0);
        Points::named((0..120).map(|gene| format!("G{gene}")), counts)
    };
    for form in [&on_a_slide as &dyn Fn(usize, bool) -> Points, &joined] {
        // Whichever class is moved along the slide, or lacks the genes, the rows are the same.
        let [first, second] = [0, 1].map(|class| {
            let samples = (0..12).map(|index| labelled(index, form(index, index % 2 == class)));
            let rows = study(samples.collect(), &quick()).unwrap().features().unwrap();
            rows.into_iter().map(|row| row.moments).collect::<Vec<_>>()
        });
        assert_eq!(first, second);
    }
}

#[test]
fn a_concatenated_file_gives_the_features_of_its_separate_files() {
    let folder = tempfile::tempdir().unwrap();
    let (channels, spill) = (["A-A|CD3", "B-A|CD4", "C-A|CD8", "SampleID"], "SPILL/2,A-A,B-A,1,0.3,0.05,1/");
    let own = |index: usize| {
        labelled(
            index,
            fcs(&folder.path().join(index.to_string()), &channels[..3], spill, &fluorescence(index)),
        )
    };
    let numbered =
        |index: usize| concatenate![Axis(1), fluorescence(index), Array2::from_elem((150, 1), index as f64)];
    let path = folder.path().join("all.fcs");
    fcs(&path, &channels, spill, &concatenate![Axis(0), numbered(0), numbered(1), numbered(2)]);
    let config = Config::default();
    let together = Study::new(&Cohort::read(path, &config).unwrap(), &config).unwrap();
    assert_eq!(
        together.features().unwrap(),
        study((0..3).map(own).collect(), &config).unwrap().features().unwrap()
    );
}
