//! Positions and cell types.

use mscat_cells::{Caution, Preparation, Reason, Source};
use ndarray::{Axis, array, s};

use crate::{Folder, asking, assert_refused, four, inspect, inspect_with, noise, table};

/// Thirty cells, of which every third is a B cell, with their type under this name and a marker or none.
fn typed(folder: &Folder, column: &str, has_marker: bool, seed: u64) -> Source {
    let values = noise(30, 3, seed);
    let rows = values.outer_iter().enumerate().map(|(row, values)| {
        let marker = if has_marker { format!(",{}", values[2]) } else { String::new() };
        format!(
            "{},{},{}{marker}\n",
            values[0],
            values[1],
            ["B", "T", if row == 2 { "" } else { "t" }][row % 3]
        )
    });
    folder.text(format!(
        "x,y,{column}{}\n{}",
        if has_marker { ",Ki67" } else { "" },
        rows.collect::<String>()
    ))
}

#[test]
fn each_tools_positions_are_found_and_are_never_markers() {
    #[rustfmt::skip]
    let exports = [
        ["x", "y"], ["Centroid X µm", "Centroid Y µm"], ["Centroid.X.px", "Centroid.Y.px"],
        ["Cell X Position", "Cell Y Position"], ["centroid-1", "centroid-0"], ["Pos_X", "Pos_Y"],
        ["X_centroid", "Y_centroid"], ["Nuclei_Location_Center_X", "Nuclei_Location_Center_Y"],
        ["CenterX_global_px", "CenterY_global_px"], ["center_x", "center_y"],
    ];
    for [x, y] in exports {
        let sources = four(|seed| table(&[y, "CD3", x], noise(20, 3, seed)));
        let reading = inspect(&sources).panel.read(&sources[0]).unwrap();
        assert_eq!(reading.positions, Some(noise(20, 3, 0).select(Axis(1), &[2, 0])), "{x}");
        assert_eq!(reading.values.points(None).unwrap(), noise(20, 3, 0).slice(s![.., 1..2]));
    }
    let halo = table(&["XMin", "XMax", "YMin", "YMax", "CD3"], array![[0.0, 2.0, 10.0, 20.0, 1.0]]);
    assert_eq!(
        inspect(std::slice::from_ref(&halo)).panel.read(&halo).unwrap().positions,
        Some(array![[1.0, 15.0]])
    );
    let beside = table(&["CD3"], noise(20, 1, 0)).with_positions(noise(20, 2, 1));
    assert_eq!(
        inspect(std::slice::from_ref(&beside)).panel.read(&beside).unwrap().positions,
        Some(noise(20, 2, 1))
    );
}

#[test]
fn positions_can_be_named_turned_off_or_made_markers() {
    let sources = four(|seed| table(&["x", "y", "u", "v", "CD3"], noise(20, 5, seed)));
    let found = |preparation: Preparation| {
        inspect_with(&preparation, &sources)
            .map(|own| format!("{:?} {:?}", own.panel.names(), own.panel.positions).replace('"', ""))
    };
    let with = |names: &[&str]| Preparation {
        positions: Some(names.iter().map(|&name| name.into()).collect()),
        ..Default::default()
    };
    assert_eq!(found(with(&["u", "v"])).unwrap(), "[CD3] [u, v]");
    assert_eq!(found(with(&["none"])).unwrap(), "[u, v, CD3] []");
    assert_eq!(found(asking(&["x", "CD3"])).unwrap(), "[x, CD3] []");
    assert_refused(found(with(&["u"])), &["`positions`", "two or three"]);
    assert_refused(found(with(&["u", "w"])), &["no column \"w\"", "`positions`"]);
    assert_eq!(inspect(&four(|seed| table(&["z", "CD3"], noise(20, 2, seed)))).panel.names(), ["z", "CD3"]);
}

#[test]
fn nothing_but_coordinates_is_a_shape_and_keeps_its_proportions() {
    let values = |seed| noise(30, 4, seed) * array![1000.0, 1.0, 1.0, 1.0];
    let sources = four(|seed| table(&["X", "Y", "Z", "id"], values(seed)));
    let inspection = inspect(&sources);
    assert!(inspection.are_shapes && inspection.columns[0].reason == Reason::Coordinates);
    assert_eq!(inspection.panel.points(&sources[0]).unwrap().values, values(0).slice(s![.., ..3]));
}

#[test]
fn a_table_of_cell_types_needs_no_marker() {
    let folder = Folder::new();
    for column in ["cell_type", "Phenotype", "Classification", "Class"] {
        let sources = four(|seed| typed(&folder, column, false, seed));
        let inspection = inspect(&sources);
        assert_eq!(
            (inspection.are_shapes, &inspection.panel.cell_types[..]),
            (false, &["B".into(), "T".into()][..])
        );
        assert_ne!(inspection.samples[0].fingerprint, inspection.samples[1].fingerprint);
        let reading = inspection.panel.read(&sources[0]).unwrap();
        assert_eq!(reading.values.points(None).unwrap().dim(), (30, 0));
        assert_eq!(reading.cell_types.unwrap()[..6], [Some(0), Some(1), None, Some(0), Some(1), Some(1)]);
    }
    let panel = inspect(&four(|seed| typed(&folder, "cell_type", false, seed))).panel;
    let other = panel.read(&folder.text("Phenotype\nB\nNK\n")).unwrap();
    assert_eq!(
        (other.cautions, other.positions),
        (vec![Caution::UnknownCellTypes { types: vec!["NK".into()] }], None)
    );
}

#[test]
fn cells_are_kept_by_their_type() {
    let folder = Folder::new();
    let sources = four(|seed| typed(&folder, "Phenotype", true, seed));
    let gated = |gate: &str| {
        inspect_with(&Preparation { gates: vec![gate.parse().unwrap()], ..Default::default() }, &sources)
    };
    let rows: Vec<usize> = (0..30).step_by(3).collect();
    let panel = gated("cell_type=b").unwrap().panel;
    assert_eq!((panel.read(&sources[0]).unwrap().rows, panel.cell_type), (rows.clone(), None));
    assert_refused(gated("Phenotype=Bcell"), &["`gate`", "no row holds \"Bcell\"", "B, T"]);
    let filtered = four(|at| sources[at as usize].clone().filtered(vec!["Phenotype=B".parse().unwrap()]));
    assert_eq!(inspect(&filtered).panel.read(&filtered[0]).unwrap().rows, rows);
    let without = Preparation { cell_type: Some("none".into()), ..Default::default() };
    assert_eq!(inspect_with(&without, &sources).unwrap().panel.cell_type, None);
}
