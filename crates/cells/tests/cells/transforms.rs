//! The transform follows the instrument and the data, and no unit changes the points.

use mscat_cells::{Note, Points, Preparation, Scale, Source};
use ndarray::{Array2, Axis, array, s};

use crate::{
    Folder, assert_near, assert_refused, counts, fluorescence, for_each_channel, four, genes, inspect,
    inspect_with, integer_fcs, noise, table,
};

fn first_points(sources: &[Source]) -> Array2<f64> {
    inspect(sources).panel.points(&sources[0]).unwrap().values
}

/// Ion counts as a mass cytometer randomises them.
fn ions(cells: usize, markers: usize, seed: u64) -> Array2<f64> {
    fluorescence(cells, markers, seed).mapv(|value| (value / 50.0).max(0.0))
}

#[test]
fn one_cohort_gives_the_same_points_on_any_instruments_scale() {
    let folder = Folder::new();
    let channels = ["FL1 Log|CD4", "FL2 Log|CD8"];
    let truth = |seed| {
        fluorescence(300, 2, seed)
            .mapv(|value| if value < 300.0 { 80.0 * (value / 150.0).exp() } else { value })
    };
    let diva = first_points(&four(|seed| folder.fcs(&channels, "", &truth(seed))));
    assert_near(&diva, &truth(0).mapv(|value| (value / 150.0).asinh()), 1e-12);
    // A Navios, with 1,024 steps over four decades.
    let keywords = for_each_channel(2, "R", "1024") + &for_each_channel(2, "E", "4,0.1024");
    let steps = |seed| truth(seed).mapv(|value| 256.0 * (value / 256.0 / 0.1024).log10());
    assert_near(
        &first_points(&four(|seed| folder.text(integer_fcs(&channels, &keywords, &steps(seed))))),
        &diva,
        0.01,
    );
    // A MACSQuant, a CytoFLEX, and a file whose range was lost.
    for (top, range) in [(1000.0, "1000"), (16_777_216.0, "16777216"), (262_144.0, "1024")] {
        let stored =
            |seed| folder.fcs(&channels, &for_each_channel(2, "R", range), &(truth(seed) * top / 262_144.0));
        assert_near(&first_points(&four(stored)), &diva, 0.001);
    }
}

#[test]
fn the_cofactor_follows_the_noise() {
    let folder = Folder::new();
    let keywords = for_each_channel(4, "R", "4194304");
    let scale = |spreads: [f64; 4]| {
        let values = |seed| fluorescence(400, 4, seed) * ndarray::aview1(&spreads);
        inspect(&four(|seed| {
            folder.fcs(&["BUV395-A|CD3", "BV421-A|CD4", "PE-A|CD8", "AF-A"], &keywords, &values(seed))
        }))
        .panel
        .scale
    };
    // Noise of deviation 3,000 must stay within the linear part.
    let Scale::Arcsinh { cofactor, except } = scale([50.0; 4]) else { panic!() };
    assert!((5000.0..9000.0).contains(&cofactor) && except.is_empty(), "{cofactor}");
    assert_eq!(scale([1.0; 4]), Scale::arcsinh(150.0));
    let Scale::Arcsinh { cofactor: 150.0, except } = scale([1.0, 1.0, 30.0, 1.0]) else { panic!() };
    assert!(
        except.len() == 1 && except["CD8"].is_some_and(|own| (3000.0..6000.0).contains(&own)),
        "{except:?}"
    );
}

#[test]
fn a_dim_metal_is_raw_and_a_transformed_one_is_left_alone() {
    let folder = Folder::new();
    let channels = ["Nd142Di|CD19", "Nd145Di|CD4", "Er170Di|pERK", "Yb172Di|pS6"];
    let scale = |change: &dyn Fn(&mut Array2<f64>)| {
        let sample = |seed| {
            let mut values = ions(200, 4, seed);
            change(&mut values);
            folder.fcs(&channels, "", &values)
        };
        inspect(&four(sample)).panel.scale.to_string()
    };
    let transform = |value: f64| (value / 5.0).asinh();
    assert_eq!(scale(&|_| {}), "arcsinh:5");
    assert_eq!(
        scale(&|values| values
            .slice_mut(s![.., 1..])
            .assign(&noise(200, 3, 0).mapv(|z| (z.exp() - 1.0).clamp(0.0, 15.0)))),
        "arcsinh:5"
    );
    assert_eq!(scale(&|values| values.column_mut(1).mapv_inplace(transform)), "arcsinh:5,CD4=none");
    assert_eq!(scale(&|values| values.mapv_inplace(transform)), "none");
}

#[test]
fn raw_files_among_transformed_ones_are_a_question() {
    let folder = Folder::new();
    let values = |seed, columns: usize| {
        let mut values = fluorescence(100, 3, seed);
        values
            .slice_mut(s![.., ..if seed == 1 { columns } else { 0 }])
            .mapv_inplace(|value| (value / 150.0).asinh());
        values
    };
    for sources in [
        four(|seed| folder.fcs(&["Nd142Di|CD3", "Nd143Di|CD4", "Nd144Di|CD8"], "", &values(seed, 3))),
        four(|seed| folder.fcs(&["A-A|CD3", "B-A|CD4", "C-A|CD8"], "", &values(seed, 1))),
        four(|seed| table(&["CD3", "CD4", "CD8"], values(seed, 3))),
    ] {
        assert_refused(
            inspect_with(&Preparation::default(), &sources),
            &["those of s1 look transformed", "`transform`"],
        );
    }
}

#[test]
fn skewed_tables_of_unequal_size_are_no_question() {
    for spread in [0.7, 1.0, 1.3, 1.6, 2.0] {
        let sample = |seed: u64| {
            table(&["a", "b", "c"], (noise([20, 2000][seed as usize % 2], 3, seed) * spread).exp())
        };
        assert!(
            inspect_with(&Preparation::default(), &(0..40).map(sample).collect::<Vec<_>>()).is_ok(),
            "{spread}"
        );
    }
}

#[test]
fn a_raw_table_is_transformed_in_any_units() {
    let cohort = |units: [f64; 3]| {
        four(|seed| table(&["CD3", "CD4", "CD8"], fluorescence(400, 3, seed) * ndarray::aview1(&units)))
    };
    let plain = first_points(&cohort([1.0; 3]));
    assert_near(&plain, &fluorescence(400, 3, 0).mapv(|value| (value / 150.0).asinh()), 0.25);
    for units in [[1e3; 3], [1e-5; 3], [1e-200; 3], [1e200; 3]] {
        assert_near(&first_points(&cohort(units)), &plain, 1e-9);
    }
    for units in [[1.0, 1e3, 1.0], [1.0, 1.0, 1e-4]] {
        assert_near(&first_points(&cohort(units)), &plain, 0.25);
    }
    let named = |columns: [&str; 2], values: fn(usize, usize, u64) -> Array2<f64>| {
        inspect(&four(|seed| table(&columns, values(200, 2, seed)))).panel.scale
    };
    assert_eq!(named(["142Nd_CD19", "145Nd_CD4"], ions), Scale::arcsinh(5.0));
    assert_eq!(named(["CD3___FITC-A", "CD4___PE-A"], fluorescence), Scale::arcsinh(150.0));
}

#[test]
fn a_transformed_table_is_left_alone() {
    let flow = |seed| fluorescence(400, 3, seed).mapv(|value| (value / 150.0).asinh());
    let mass = |seed| ions(400, 3, seed).mapv(|value| (value / 5.0).asinh());
    let components = |seed| noise(400, 3, seed) * array![17.0, 6.0, 4.0];
    for values in [&flow as &dyn Fn(u64) -> Array2<f64>, &mass, &components] {
        assert_eq!(first_points(&four(|seed| table(&["CD3", "CD4", "CD8"], values(seed)))), values(0));
    }
}

#[test]
fn unlike_units_do_not_swamp_the_distances() {
    let cohort = |units: [f64; 3]| {
        four(|seed| table(&["CD3", "CD4", "Area"], (noise(400, 3, seed) + 5.0) * ndarray::aview1(&units)))
    };
    for units in [[1.0, 1.0, 300.0], [1.0, 1.0, 10.0], [1e-3, 1.0, 1.0], [1e-9, 1e4, 1.0]] {
        let sources = cohort(units);
        assert_eq!(inspect(&sources).notes, [Note::Standardised]);
        assert!(
            first_points(&sources).std_axis(Axis(0), 0.0).iter().all(|spread| (spread - 1.0).abs() < 0.1)
        );
    }
    assert_near(&first_points(&cohort([1e-30; 3])), &first_points(&cohort([1.0; 3])), 1e-12);
    let untouched = Preparation { scale: Some(Scale::None), ..Preparation::default() };
    assert!(inspect_with(&untouched, &cohort([1.0, 1.0, 300.0])).unwrap().panel.units.is_empty());
}

#[test]
fn wide_tables_get_the_scale_of_their_kind() {
    let panel = |values: &dyn Fn(u64) -> Array2<f64>| {
        inspect(&four(|seed| Points::named(genes(150), values(seed)).into())).panel
    };
    assert_eq!(panel(&|seed| counts(50, 150, seed)).scale, Scale::LogDepth);
    assert_eq!(panel(&|seed| counts(50, 150, seed) * 731.3).scale, Scale::LogDepth);
    let logged = panel(&|seed| counts(50, 150, seed).mapv(f64::ln_1p));
    assert_eq!((logged.scale, logged.units.len(), logged.components), (Scale::None, 0, 20));
    let units = ndarray::Array1::from_shape_fn(150, |column| if column == 7 { 500.0 } else { 1.0 });
    let measured = panel(&|seed| (noise(50, 150, seed) + 9.0) * &units);
    assert!(measured.scale == Scale::None && (measured.units[7] / 500.0 - 1.0).abs() < 0.2);
}

#[test]
fn a_scale_is_written_as_it_is_read() {
    for text in ["none", "log-depth", "arcsinh:0.586", "arcsinh:150,CD4=500,HLA A, B, and C=none"] {
        assert_eq!(text.parse::<Scale>().unwrap().to_string(), text);
    }
    ["arcsinh:0", "arcsinh:5,CD4", "logicle"]
        .iter()
        .for_each(|text| assert_refused(text.parse::<Scale>(), &["`transform`"]));
}

#[test]
fn log_l1_keeps_empty_rows_and_refuses_negative_values() {
    let read = |values: Array2<f64>| {
        Preparation { scale: Some(Scale::LogL1), ..Default::default() }.read(&values.into())
    };
    assert_near(
        &read(array![[0.0, 0.0], [1.0, 7.0]]).unwrap().0.values,
        &array![[0.0, 0.0], [0.25, 0.75]],
        1e-12,
    );
    assert_refused(read(array![[1.0, 1.0], [1.0, -2.0]]), &["row 2", "x1", "arcsinh"]);
}
