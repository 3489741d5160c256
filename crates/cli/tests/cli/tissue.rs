//! Tissue, as imaging tools export it.

use std::fmt::Write;
use std::fs;

use mscat_datasets::tissue::{Image, SHARES, TYPES, generator};

use crate::scratch::Scratch;
use crate::simulated::text;

#[test]
fn the_demo_is_told_apart_by_arrangement_alone_and_every_cell_gets_a_niche() {
    let scratch = Scratch::new();
    scratch.run("demo demo --tissue");
    let quick = "--scales 2 --order 1 --cells 100 --repeats 2 --permutations 199";
    let printed =
        scratch.run(&format!("evaluate demo {quick} --json out.json --report out.html --export out"));
    let verdict = text(&printed.stdout).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(verdict.contains("The arrangement of the cells adds to their composition"), "{verdict}");

    let results = scratch.read_json("out.json");
    let auc = |name: &str| {
        results["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()["auc"]
            .as_f64()
            .unwrap()
    };
    assert!(auc("spatial") > 0.95 && auc("spatial_shuffled") < 0.75 && auc("cell_types") < 0.75);
    assert!(results["gain_from_position"]["p_value"].as_f64().unwrap() < 0.05);
    let is_true = |found: &serde_json::Value| {
        found["signals"] == serde_json::json!(["tumour", "T cell"])
            && (found["relation"] == "mix" && found["class"] == "infiltrated" && found["unit"] == "µm")
    };
    assert!(results["arrangements"].as_array().unwrap().iter().any(is_true), "{}", results["arrangements"]);

    let niches = scratch.numbers("out/cells/simulated-01.csv", "niche");
    assert_eq!(niches.len(), scratch.column("demo/data/simulated-01.csv", "cell_type").len());
    assert!(niches.iter().all(|niche| (1.0..=8.0).contains(niche)));
    assert!((scratch.numbers("out/niches.csv", "share").iter().sum::<f64>() - 1.0).abs() < 1e-6);
    assert!(fs::read_to_string(scratch.path("out.html")).unwrap().contains("Arrangement in the tissue"));
    assert!(
        ["1-types", "2-scores"]
            .iter()
            .all(|name| scratch.path(&format!("out/figures/tissue-{name}.svg")).exists())
    );
}

/// Two images whose coordinates overlap. A row's `I`, `X`, `Y`, `T` and `M` are its image, position, type and marker,
/// and `L`, `R`, `B` and `U` the sides of a box around it.
fn export(header: &str, row: &str) -> String {
    let mut table = format!("{header}\n");
    for number in 1..=2 {
        let random = &mut generator(number);
        let image = Image::structured(400, &SHARES, random);
        for (cell, markers) in image.markers(random).outer_iter().enumerate() {
            let [x, y] = [0, 1].map(|axis| image.positions[(cell, axis)].round());
            let field = |name: &str| match name {
                "I" => number.to_string(),
                "T" => TYPES[image.types[cell]].into(),
                "M" => format!("{:.3}", markers[0]),
                _ => match "XYLRBU".find(name) {
                    Some(place) => [x, y, x - 2.0, x + 2.0, y - 3.0, y + 3.0][place].to_string(),
                    None => name.into(),
                },
            };
            writeln!(table, "{}", row.split(',').map(field).collect::<Vec<_>>().join(",")).unwrap();
        }
    }
    table
}

#[test]
fn every_tools_export_gives_the_same_features_with_no_option() {
    let scratch = Scratch::new();
    let features = |header: &str, row: &str, options: &str| {
        scratch.write("slide.csv", export(header, row));
        scratch.run(&format!("features slide.csv {options} -o out.npy"));
        mscat::formats::read_array(scratch.path("out.npy")).unwrap()
    };
    let untyped = features("part,a,b,CK", "I,X,Y,M", "--positions a,b --images part");
    let typed = features("part,a,b,CK,kind", "I,X,Y,M,T", "--positions a,b --images part --cell-type kind");
    assert_ne!(untyped, features("fov,x,y,CK", "I,X,Y,M", "--images none"));
    for (header, row) in [
        ("Image,ROI,Classification,Centroid X µm,Centroid Y µm,CK: Cell: Mean", "I,Polygon,T,X,Y,M"),
        ("Image,Class,Centroid.X.px,Centroid.Y.px,CK", "I,T,X,Y,M"),
        ("Image Location,XMin,XMax,YMin,YMax,CK Cell Intensity", "I,L,R,B,U,M"),
        ("Sample Name,Phenotype,Cell X Position,Cell Y Position,CK", "I,T,X,Y,M"),
        ("Image,centroid-0,centroid-1,CK", "I,Y,X,M"),
        ("Image,Pos_X,Pos_Y,CK", "I,X,Y,M"),
        ("imageid,CK,X_centroid,Y_centroid", "I,M,X,Y"),
        (
            "ImageNumber,Intensity_MeanIntensity_CK,Location_Center_X,Location_Center_Y,Location_Center_Z",
            "I,M,X,Y,0",
        ),
        ("fov,CenterX_global_px,CenterY_global_px,CK", "I,X,Y,M"),
    ] {
        let (found, expected) =
            (features(header, row, ""), if row.contains('T') { &typed } else { &untyped });
        assert_eq!(found.shape(), expected.shape(), "{header}");
        assert!((found - expected).iter().all(|gap| gap.abs() < 1e-4), "{header}");
    }
}

#[test]
fn a_long_table_keeps_each_patients_images_apart() {
    let scratch = Scratch::new();
    for image in ["ImageNumber", "fov"] {
        let header = format!("sample,{image},x,y,cell_type");
        let second = export("", "second,I,Y,X,T");
        scratch.write("long.csv", export(&header, "first,I,X,Y,T") + second.trim_start());
        scratch.write("slide.csv", export(&header, "first,I,X,Y,T"));
        scratch.run("features --cohort long.csv --sample sample -o cohort.csv");
        scratch.run("features slide.csv -o one.csv");
        let (cohort, slide) = (scratch.read_table("cohort.csv"), scratch.read_table("one.csv"));
        let spatial = cohort.values.slice(ndarray::s![.., TYPES.len()..]);
        assert!((&spatial - &slide.values).iter().all(|gap| gap.abs() < 1e-4), "{image}");
    }
}

#[test]
fn a_slide_is_embedded_by_what_lies_around_each_cell() {
    let scratch = Scratch::new();
    let cell = |cell: usize| format!("{},{},{}\n", cell % 40, cell / 40, ["left", "right"][cell % 40 / 20]);
    scratch.write("slide.csv", format!("x,y,cell_type\n{}", (0..800).map(cell).collect::<String>()));
    scratch.run("embed slide.csv -o out.csv");
    let (shares, niches) = (scratch.numbers("out.csv", "left|r=1.00"), scratch.numbers("out.csv", "niche"));
    // Beside the border, the cell and four others count in full, and the four at its corners count two thirds.
    for (cell, share) in [(405, 1.0), (419, (4.0 + 4.0 / 3.0) / (5.0 + 8.0 / 3.0)), (435, 0.0)] {
        assert!((shares[cell] - share).abs() < 1e-5, "{} at {cell}", shares[cell]);
    }
    assert!(niches[405] == niches[406] && niches[405] != niches[435]);

    scratch.refuses("embed slide.csv --positions x,y --order 1", &["--positions"]);
    scratch.refuses("embed slide.csv --positions x,depth", &["depth"]);
    scratch.write("five.csv", format!("x,y,cell_type\n{}", (18..23).map(cell).collect::<String>()));
    scratch.refuses("embed five.csv", &["10 points", "found 5"]);
}
