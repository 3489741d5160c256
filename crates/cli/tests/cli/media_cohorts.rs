//! `evaluate`, `fit`, `predict` and `features --cohort` on simulated recordings and images.

use std::fs::{File, read_to_string};

use mscat::formats::Sheet;
use mscat::media::{Featuriser, MediaTransform};
use ndarray::Array2;
use serde_json::Value;

use crate::euclidean::{noise, tones};
use crate::scratch::Scratch;

/// The samples in the sheet. Two more are written, one of each class.
const LISTED: usize = 16;

fn with_sheet(extension: &str, write: impl Fn(&Scratch, &str, usize)) -> Scratch {
    let scratch = Scratch::new();
    (0..LISTED + 2).for_each(|index| write(&scratch, &format!("{index}.{extension}"), index));
    let row =
        |index: usize| format!("{index}.{extension},{},s{},simulated\n", ["a", "b"][index % 2], index / 2);
    scratch.write(
        "samples.csv",
        format!("file,label,speaker,data\n{}", (0..LISTED).map(row).collect::<String>()),
    );
    scratch
}

/// Low and high tones in noise, whose length and loudness do not follow the class.
fn recordings() -> Scratch {
    with_sheet("wav", |scratch, name, index| {
        let (length, gain) = (900 + 40 * (index / 2 * 5 % 8), 0.5 + 0.1 * (index / 2 * 3 % 8) as f64);
        let hiss = noise(&[LISTED + 2, length]);
        let hiss = Array2::from_shape_fn((length, 1), |(instant, _)| 0.2 * hiss[[index, instant]]);
        scratch.write_wav(name, &(tones([400.0, 1100.0][index % 2], length, 1) * gain + hiss), 8000, 2);
    })
}

/// Stripes that run across or down, in noise.
fn images() -> Scratch {
    with_sheet("png", write_stripes)
}

fn write_stripes(scratch: &Scratch, name: &str, index: usize) {
    let grain = noise(&[LISTED + 2, 24, 24]);
    let pixels = Array2::from_shape_fn((24, 24), |(row, column)| {
        let stripe = (([row, column][index % 2] + index / 2) as f64 * std::f64::consts::FRAC_PI_2).sin();
        (128.0 + 60.0 * stripe + 40.0 * grain[[index, row, column]]) as u8
    });
    let encoder = png::Encoder::new(File::create(scratch.path(name)).unwrap(), 24, 24);
    encoder.write_header().unwrap().write_image_data(pixels.as_slice().unwrap()).unwrap();
}

#[test]
fn recordings_and_images_are_evaluated_in_their_own_terms() {
    let all = [
        "combined",
        "scattering",
        "exceedances",
        "phase_harmonics",
        "first_order",
        "channel_summary",
        "size",
    ];
    let of_images = ["scattering", "first_order", "channel_summary"];
    for (scratch, kind, methods) in [(recordings(), "recordings", &all[..]), (images(), "images", &of_images)]
    {
        let output = scratch.run("evaluate samples.csv --json results.json --report report.html");
        let results: Value =
            serde_json::from_reader(File::open(scratch.path("results.json")).unwrap()).unwrap();
        let rows = results["rows"].as_array().unwrap();
        assert_eq!(rows.iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(), methods);
        assert_eq!([&results["kind"], &results["group"], &results["data"]], [kind, "speaker", "simulated"]);
        for row in rows {
            let (auc, is_blind) =
                (row["auc"].as_f64().unwrap(), row["name"] == "channel_summary" || row["name"] == "size");
            assert!(if is_blind { auc < 0.9 } else { auc == 1.0 }, "{row}");
        }

        let page = read_to_string(scratch.path("report.html")).unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let words = (printed + page.split_once("<body>").unwrap().1).to_lowercase();
        for foreign in ["cell", "marker", "patient", "manifold"] {
            assert!(!words.contains(foreign), "{kind}: {foreign}");
        }
    }
}

#[test]
fn a_saved_model_keeps_its_settings_and_scores_new_files() {
    for (scratch, extension, invariance) in [(recordings(), "wav", "0.032"), (images(), "png", "8.0")] {
        scratch.run(&format!(
            "fit samples.csv -o model.json --invariance {invariance} --quality 2 --segments 2"
        ));
        let model: Value = serde_json::from_reader(File::open(scratch.path("model.json")).unwrap()).unwrap();
        let transform = &model["tubes"][0]["featuriser"]["media"]["transform"];
        let network = transform["domain"].as_object().unwrap().values().next().unwrap();
        let saved = [&network["invariance"], &network["quality"], &transform["features"]["segments"]];
        assert_eq!(saved.map(Value::to_string), [invariance, "[2,1]", "2"]);

        scratch.run(&format!("predict model.json 16.{extension} 17.{extension} -o new.csv"));
        assert_eq!(Sheet::read(scratch.path("new.csv")).unwrap().column("prediction").unwrap(), ["a", "b"]);
        scratch.refuses("predict model.json samples.csv", &["samples.csv"]);
    }
}

#[test]
fn the_rows_of_a_cohort_are_the_featurisers() {
    let scratch = recordings();
    scratch.run("features --cohort samples.csv -o rows.csv");
    let files = Sheet::read(scratch.path("samples.csv")).unwrap().files().unwrap();
    let featuriser = Featuriser::settle(MediaTransform::series(), &files).unwrap();
    let table = scratch.read_table("rows.csv");
    assert_eq!(
        (table.columns, table.values),
        (featuriser.names().unwrap(), featuriser.rows(&files).unwrap())
    );
}

#[test]
fn what_cannot_be_compared_is_refused_by_name() {
    let scratch = recordings();
    for option in
        ["--markers CD4", "--transform log1p", "--cells 50", "--preset paper", "--knn 3", "--scales 8"]
    {
        let name = option.split(' ').next().unwrap();
        scratch.refuses(&format!("evaluate samples.csv {option}"), &[name, "does not apply to recordings"]);
    }
    scratch.refuses("evaluate samples.csv --invariance -1", &["invariance", "-1"]);

    scratch.run("fit samples.csv -o model.json");
    scratch.write_wav("5.wav", &tones(400.0, 1000, 1), 16000, 2);
    for command in ["evaluate samples.csv", "predict model.json 5.wav"] {
        scratch.refuses(command, &["5.wav", "16000 Hz", "8000 Hz"]);
    }
    write_stripes(&scratch, "5.wav", 0);
    scratch.refuses("evaluate samples.csv", &["5.wav", "cannot mix images", "recordings", "0.wav"]);

    scratch.run("demo cells");
    scratch.refuses("evaluate cells --quality 4", &["--quality does not apply to cells"]);
}
