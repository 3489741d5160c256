//! A panel reads as it did when it was saved.

use mscat_cells::{Note, Panel, PanelV1, Preparation};
use ndarray::array;

use crate::{
    Folder, assert_near, assert_refused, fluorescence, for_each_channel, four, inspect, integer_fcs, table,
};

fn version_1(markers: &str, compensation: &str) -> Panel {
    let text = format!(
        r#"{{"matrix": "x", "markers": {markers}, "compensation": "{compensation}", "gates": [], "scale": "none",
            "unnamed_width": null, "components": 0, "reduction": null}}"#
    );
    serde_json::from_str::<PanelV1>(&text).unwrap().into()
}

#[test]
fn a_panel_comes_back_from_its_serde_form() {
    let sources = four(|seed| {
        table(
            &["x", "y", "CD3", "CD4, bright", "Time"],
            fluorescence(50, 5, seed) * array![1.0, 1.0, 1.0, 1e3, 1.0],
        )
    });
    let panel = inspect(&sources).panel;
    assert_eq!(serde_json::from_str::<Panel>(&serde_json::to_string(&panel).unwrap()).unwrap(), panel);
}

#[test]
fn version_1_keeps_its_markers_and_finds_them_by_their_old_names() {
    let panel = version_1(
        r#"[{"name": "x", "detector": null}, {"name": "145Nd_CD4", "detector": "Nd145Di"}]"#,
        "none",
    );
    let folder = Folder::new();
    let swapped =
        folder.fcs(&["Nd146Di|146Nd_CD4", "Nd145Di|145Nd_CD8", "X"], "", &array![[1.0, 2.0, 3000.0]]);
    assert_eq!(panel.points(&swapped).unwrap().values, array![[3000.0, 2.0]]);
    let mut values = fluorescence(100, 2, 0);
    values[(4, 0)] = f64::NAN;
    assert_refused(panel.read(&table(&["x", "145Nd_CD4"], values)), &["row 5", "finite"]);
}

#[test]
fn version_1_compensates_as_it_did() {
    let panel = version_1(r#"[{"name": "A-A", "detector": null}, {"name": "B-A", "detector": null}]"#, "own");
    let folder = Folder::new();
    let spill = "SPILL/2,A-A,B-A,1,0.5,0,1/";
    assert_eq!(
        panel.points(&folder.fcs(&["A-A", "B-A"], spill, &array![[1.0, 2.5]])).unwrap().values,
        array![[1.0, 2.0]]
    );
    let both = folder.fcs(&["A-A", "B-A", "Comp-B-A"], spill, &array![[100.0, 250.0, 200.0]]);
    assert_eq!(panel.points(&both).unwrap().values, array![[100.0, 250.0]]);
}

#[test]
fn an_lmd_file_gives_its_full_resolution_but_to_version_1() {
    let folder = Folder::new();
    let coarse = |next: usize| {
        let keywords = format!(
            "$NEXTDATA/{next:06}/$P1G/2/{}{}",
            for_each_channel(1, "R", "1024"),
            for_each_channel(1, "E", "4,1")
        );
        integer_fcs(&["FL1 INT LOG|CD3"], &keywords, &array![[512.0]])
    };
    let fine = integer_fcs(&["FL1-A"], &for_each_channel(1, "R", "1048576"), &array![[10_001.0]]);
    let source = folder.text([coarse(coarse(0).len()), fine].concat());
    let (points, notes) = Preparation::default().read(&source).unwrap();
    assert_eq!((&points.columns[0][..], points.values[(0, 0)]), ("CD3", 10_001.0));
    assert_eq!(notes, [Note::DataSet { chosen: 2, of: 2 }]);
    let first = Preparation { data_set: Some(1), ..Preparation::default() };
    assert_near(&first.read(&source).unwrap().0.values, &array![[100.0]], 1e-9);
    let old = version_1(r#"[{"name": "CD3", "detector": "FL1 INT LOG"}]"#, "none");
    assert_near(&old.points(&source).unwrap().values, &array![[50.0]], 1e-9);
}
