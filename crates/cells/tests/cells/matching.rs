//! Which marker a column is.

use mscat_cells::{Caution, Note, PanelFile, Points, Preparation, Purpose, Reason, Source, UNWATCHED};
use ndarray::{Axis, array, s};

use crate::{
    Folder, asking, assert_refused, counts, fluorescence, four, genes, inspect, inspect_with, noise,
    set_aside, table,
};

#[test]
fn an_antibody_is_found_under_any_decoration() {
    #[rustfmt::skip]
    let spellings: &[(&str, &[&str])] = &[
        ("CD3", &[
            "170Er_CD3", "CD3_Er170", "Er170Di_CD3", "CD3(Er170)Dd", "CD3-FITC", "CD3 PerCP-Cy5.5", "APC-Fire 750 CD3",
            "CD3 Alexa Fluor 700", "CD3 (UCHT1)", "CD3_UCHT1_BV421", "anti-CD3", "cd3e", "CD3ε", "Comp-FITC-A :: CD3",
            "Comp.FITC.A....CD3", "CD3___FITC-A", "CD3: Cell: Mean", "Cell: CD3 mean", "CD3..Cell..Mean", "CD3 FITC-A",
            "Nucleus CD3 (Opal 540) Mean (Normalized Counts, Total Weighting)", "CD3;FITC;530/30@488/B", "CD3 Cell Intensity",
        ]),
        ("HLA-DR", &["174Yb_HLA_DR", "HLADR BV785", "HLA.DR"]),
        ("PD-1", &["CD279", "PD1 PE-Cy7", "CD279 (PD-1)"]),
        ("CD114", &["114Cd_CD114", "CD114"]),
    ];
    for (wanted, names) in spellings {
        for name in *names {
            let source = table(&["CD30", name, "CD33 FITC"], array![[1.0, 2.0, 3.0], [1.0, 9.0, 3.0]]);
            let gated =
                Preparation { gates: vec![format!("{wanted}<5").parse().unwrap()], ..asking(&[wanted]) };
            assert_eq!(gated.read(&source).map(|read| read.0.values).ok(), Some(array![[2.0]]), "{name}");
        }
    }
}

#[test]
fn different_measurements_are_never_confused() {
    let read = |columns: &[&str], wanted: &str| {
        asking(&[wanted]).read(&table(columns, array![[1.0, 2.0]])).map(|read| read.0.values)
    };
    assert_eq!(read(&["CD3: Nucleus: Mean", "CD3: Cell: Mean"], "CD3").unwrap(), array![[2.0]]);
    assert_eq!(read(&["pSTAT3 (S727)", "pSTAT3 (Y705)"], "158Gd_pSTAT3_Y705").unwrap(), array![[2.0]]);
    assert_refused(read(&["CD3: Nucleus: Mean", "CD3: Cell: Max"], "CD3"), &["could be"]);
    assert_refused(read(&["CD3: Nucleus: Mean", "CD4"], "CD3: Cell: Mean"), &["missing"]);
    assert_refused(read(&["CD45RA", "CD8b"], "CD45"), &["missing"]);
    assert_refused(read(&["CD45RA", "CD8b"], "CD8"), &["missing"]);
}

#[test]
fn wildcards_and_symbols_choose_markers() {
    let source = table(&["142Nd_CD19", "Time", "CD4", "pERK", "CD45_barcode"], noise(5, 5, 0));
    let chosen = |names: &[&str]| asking(names).read(&source).map(|read| read.0.columns);
    assert_eq!(chosen(&["p*", "CD?", "cd1*"]).unwrap(), ["pERK", "CD4", "142Nd_CD19"]);
    assert_refused(chosen(&["Ki*"]), &["\"Ki*\" is missing"]);
    assert_eq!(
        inspect_with(&asking(&["CD*"]), std::slice::from_ref(&source)).unwrap().panel.names(),
        ["142Nd_CD19", "CD4"]
    );
    let labelled =
        table(&["ENSG1", "ENSG2"], array![[1.0, 2.0]]).with_labels(vec!["CD3E".into(), "MS4A1".into()]);
    assert_eq!(asking(&["ms4a1"]).read(&labelled).unwrap().0, Points::named(["MS4A1"], array![[2.0]]));
}

#[test]
fn an_antibody_is_followed_to_another_metal_or_dye() {
    let folder = Folder::new();
    for panels in [
        [["Nd145Di|145Nd_CD4", "Nd146Di|146Nd_CD8"], ["Nd145Di|145Nd_CD8", "Nd146Di|146Nd_CD4"]],
        [["FL1-A|CD4 FITC", "FL2-A|CD8 PE"], ["FL1-A|CD8a-FITC", "FL2-A|PE CD4"]],
    ] {
        let values = fluorescence(40, 2, 0);
        let swapped = values.slice(s![.., ..;-1]).to_owned();
        let sources =
            four(|at| folder.fcs(&panels[at as usize / 2], "", if at < 2 { &values } else { &swapped }));
        let inspection = inspect(&sources);
        assert_eq!(inspection.panel.names(), ["CD4", "CD8"]);
        assert_eq!(
            inspection.panel.points(&sources[3]).unwrap(),
            inspection.panel.points(&sources[0]).unwrap()
        );
        assert!(inspection.samples[3].has_moved && inspection.samples[3].relabelled.is_empty());
        let names = |at: usize| Preparation::default().marker_names(&sources[at]).unwrap();
        assert_eq!(names(0), names(3));
    }
}

#[test]
fn a_new_file_is_matched_by_name_then_by_detector_and_never_by_guess() {
    let folder = Folder::new();
    let panel =
        inspect(&four(|seed| folder.fcs(&["A-A|CD4", "B-A|CD8", "C-A"], "", &noise(30, 3, seed)))).panel;
    let read = |channels: &[&str]| panel.read(&folder.fcs(channels, "", &array![[1.5, 2.5, 3.5]]));
    let values = |channels: &[&str]| read(channels).unwrap().values.points(None).unwrap();
    assert_eq!(values(&["A-A|CD8", "B-A|cd4 FITC", "C-A"]), array![[2.5, 1.5, 3.5]]);
    assert_eq!(values(&["C-A", "B-A", "A-A"]), array![[3.5, 2.5, 1.5]]);
    assert_eq!(read(&["A-A|CD-4", "B-A", "C-A|CD3"]).unwrap().cautions, []);
    let relabelled = read(&["A-A|CD45", "B-A|CD8", "C-A"]).unwrap().cautions;
    assert!(
        matches!(&relabelled[..], [Caution::Relabelled(found)] if found[0].found == "CD45" && found[0].expected == "CD4")
    );
    assert_refused(read(&["A-A|CD8", "D-A|CD3", "C-A"]), &["\"CD4\" is missing"]);
    assert_refused(read(&["D-A|CD3", "E-A|CD19", "C-A"]), &["2 markers are missing: CD4, CD8"]);
    assert_refused(read(&["A-A|CD3", "B-A|CD8", "C-A|CD4"]), &["CD4 [A-A] and C-A", "same column"]);
    assert_refused(panel.read(&table(&["CD4", "CD4", "CD8", "C-A"], noise(5, 4, 0))), &["\"CD4\" could be"]);
}

#[test]
fn a_cohort_uses_what_its_samples_share_in_any_order() {
    let folder = Folder::new();
    let panels: [&[&str]; 4] = [
        &["FITC-A|CD3", "PE-A|CD4", "APC-A|CD8", "BV421-A|CD27"],
        &["PE-A|CD4", "FITC-A|CD3", "APC-A|CD8"],
        &["FITC-A|CD3", "PE-A|CD4", "APC-A|CD8", "BV421-A|CD28"],
        &["FITC-A|CD3", "PE-A|CD4", "APC-A|CD8", "BV421-A|CD27", "BV510-A|CD28"],
    ];
    let sources =
        four(|at| folder.fcs(panels[at as usize], "", &fluorescence(40, panels[at as usize].len(), at)));
    let forward = inspect(&sources);
    assert_eq!(forward.panel.names(), ["CD3", "CD4", "CD8"]);
    assert_eq!(set_aside(&forward.notes, Reason::NotShared), ["CD27 [BV421-A]", "CD28 [BV421-A]"]);
    assert!(forward.notes.contains(&Note::Lacking { samples: ["s0", "s1", "s2"].map(String::from).into() }));
    let backward: Vec<(&str, &Source)> = ["s0", "s1", "s2", "s3"].into_iter().zip(&sources).rev().collect();
    let backward = Preparation::default().inspect(&backward, &Purpose::default(), UNWATCHED).unwrap();
    assert_eq!((backward.panel, backward.notes), (forward.panel, forward.notes));

    assert_refused(inspect_with(&asking(&["CD3", "CD27"]), &sources), &["s1", "\"CD27\" is missing"]);
    let by_detector = inspect_with(&asking(&["BV421-A"]), &[sources[0].clone(), sources[2].clone()]).unwrap();
    assert!(
        by_detector
            .notes
            .iter()
            .any(|note| matches!(note, Note::Relabelled { samples, .. } if samples == &["s1"]))
    );
}

#[test]
fn a_cohort_that_shares_little_is_a_question() {
    let tubes = [["FSC-A", "SSC-A", "CD45", "CD3", "CD4"], ["FSC-A", "SSC-A", "CD45", "CD19", "CD20"]];
    let sources = four(|at| table(&tubes[at as usize / 3], noise(30, 5, at)));
    assert_refused(
        inspect_with(&Preparation::default(), &sources),
        &["share only 1", "CD3, CD4", "s3", "`markers`"],
    );
    assert!(inspect_with(&asking(&["CD45"]), &sources).is_ok());
}

#[test]
fn genes_that_some_samples_lack_or_hold_as_zeros_are_set_aside() {
    let lost = |at: u64| if at < 2 { 0..0 } else { 10..20 };
    let lacking = four(|at| {
        let kept: Vec<usize> = (0..150).filter(|gene| !lost(at).contains(gene)).collect();
        Points::named(kept.iter().map(|gene| format!("G{gene}")), counts(60, 150, at).select(Axis(1), &kept))
            .into()
    });
    let filled = |filler: f64| {
        four(|at| {
            let mut values = counts(60, 150, at);
            values.slice_mut(s![.., lost(at)]).fill(filler);
            Points::named(genes(150), values).into()
        })
    };
    let expected = inspect(&lacking);
    assert_eq!(
        (expected.panel.markers.len(), set_aside(&expected.notes, Reason::NotShared)),
        (140, genes(20)[10..].into())
    );
    for (filler, reason) in [(0.0, Reason::NeverMeasured), (f64::NAN, Reason::NoValues)] {
        let found = inspect(&filled(filler));
        assert_eq!(set_aside(&found.notes, reason), genes(20)[10..]);
        assert_eq!(found.samples[3].pool, expected.samples[3].pool);
    }
    assert!(inspect(&filled(0.0)).notes.contains(&Note::Lacking { samples: vec!["s2".into(), "s3".into()] }));
    let whole = inspect(&filled(0.0)[..2]).panel;
    assert!(
        matches!(&whole.read(&filled(0.0)[3]).unwrap().cautions[..], [Caution::Unmeasured { markers }] if markers.len() > 5)
    );
}

#[test]
fn a_zero_filled_antibody_goes_but_the_genes_of_a_rare_population_stay() {
    let sample = |at: u64| {
        let mut values = noise(50, 3, at);
        values.column_mut(2).mapv_inplace(|value| if at == 3 { 0.0 } else { value });
        table(&["CD3", "CD4", "CD27"], values)
    };
    assert_eq!(set_aside(&inspect(&four(sample)).notes, Reason::NeverMeasured), ["CD27"]);
    let sample = |at: u64| {
        let mut values = counts(200, 120, at);
        values.slice_mut(s![if at < 2 { 0.. } else { 20.. }, ..8]).fill(0.0);
        Points::named(genes(120), values).into()
    };
    assert_eq!(inspect(&four(sample)).panel.markers.len(), 120);
}

#[test]
fn a_panel_file_renames_and_chooses_channels() {
    let folder = Folder::new();
    let channels = ["Nd142Di", "Nd145Di|wrong", "Er170Di", "Ir191Di", "Yb176Di|CD7"];
    let sources = four(|seed| folder.fcs(&channels, "", &fluorescence(30, 5, seed)));
    let names = |text: &str, markers: Option<Vec<String>>| {
        let panel = Some(PanelFile::read(folder.write(text))?);
        let panel = inspect_with(&Preparation { panel, markers, ..Preparation::default() }, &sources)?.panel;
        assert_eq!(panel.read(&sources[1])?.cautions, []);
        Ok(panel.names())
    };
    let catalyst = "fcs_colname,antigen,marker_class\nNd142Di,CD19,type\nNd145Di,CD4,state\nEr170Di,CD3,none\nIr191Di,DNA1,none\n";
    assert_eq!(names(catalyst, None).unwrap(), ["CD19", "CD4"]);
    assert_eq!(names(catalyst, Some(vec!["CD3".into()])).unwrap(), ["CD3"]);
    assert_eq!(names("channel,name,keep\nIr191Di,DNA1,1\nEr170Di,CD3,0\n", None).unwrap(), ["DNA1"]);
    assert_eq!(names("fcs_colname,antigen\nEr170Di,CD3\nIr191Di,DNA1\n", None).unwrap(), ["CD3"]);
    assert_refused(names("a,b\nEr170Di,CD3\n", None), &["fcs_colname", "`panel`"]);
}
