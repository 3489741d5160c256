//! Cohorts of simulated series that come as tables, arrays, rows and windows.

use std::fs::{File, read_to_string};

use mscat::formats::Sheet;
use ndarray::{Array1, Array2, Axis};
use serde_json::Value;

use crate::euclidean::noise;
use crate::scratch::{Scratch, data};

const TRAINED: usize = 16;
const ALL: usize = 24;

/// A sawtooth that rises if `index` is even and falls if it is odd, which neither values nor spectrum tell apart. Its
/// values are whole steps of a 16-bit WAV file.
fn saw(index: usize, length: usize) -> Array1<f64> {
    let hiss = noise(&[ALL, length]);
    Array1::from_shape_fn(length, |time| {
        let ramp = ((time + 7 * index) % 20) as f64 / 19.0 - 0.5;
        ((ramp * [1.0, -1.0][index % 2] + 0.2 * hiss[[index, time]]) * 16384.0).round() / 32768.0
    })
}

fn label(index: usize) -> &'static str {
    ["rising", "falling"][index % 2]
}

fn joined(values: &Array1<f64>, separator: &str) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// Writes `train.EXTENSION` and `test.EXTENSION`.
fn write_splits(scratch: &Scratch, extension: &str, header: &str, line: impl Fn(usize) -> String) {
    for (name, rows) in [("train", 0..TRAINED), ("test", TRAINED..ALL)] {
        let lines: String = rows.map(|index| line(index) + "\n").collect();
        scratch.write(&format!("{name}.{extension}"), format!("{header}{lines}"));
    }
}

fn in_files(extension: &str, write: impl Fn(&Scratch, &str, usize)) -> Scratch {
    let scratch = Scratch::new();
    (0..ALL).for_each(|index| write(&scratch, &format!("{index}.{extension}"), index));
    write_splits(&scratch, "csv", "file,label\n", |index| format!("{index}.{extension},{}", label(index)));
    scratch
}

fn in_one_file(extension: &str, header: &str, line: impl Fn(usize) -> String) -> Scratch {
    let scratch = Scratch::new();
    write_splits(&scratch, extension, header, line);
    scratch
}

/// Fits to the training split, checks that each test sample is classed rightly, and gives the probabilities.
fn predicted(scratch: &Scratch, extension: &str, options: &str) -> Array2<f64> {
    scratch.run(&format!("fit train.{extension} -o model.json {options}"));
    scratch.run(&format!("predict model.json --cohort test.{extension} -o predicted.csv"));
    let sheet = Sheet::read(scratch.path("predicted.csv")).unwrap();
    assert_eq!(sheet.column("prediction").unwrap(), Vec::from_iter((TRAINED..ALL).map(label)));
    scratch.read_table("predicted.csv").values
}

fn evaluated(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("evaluate {arguments} --permutations 19 --json results.json"));
    serde_json::from_reader(File::open(scratch.path("results.json")).unwrap()).unwrap()
}

#[test]
fn the_same_numbers_in_any_file_and_unit_give_the_same_predictions() {
    let own = |index: usize| saw(index, 120);
    let wav = in_files("wav", |scratch, name, index| {
        scratch.write_wav(name, &own(index).insert_axis(Axis(1)), 8000, 2)
    });
    let expected = predicted(&wav, "csv", "");

    let timed = |index: usize, start: &str| -> Vec<String> {
        own(index)
            .iter()
            .zip(0..)
            .map(|(value, time)| format!("{start}{},{value}", f64::from(time) / 8.0))
            .collect()
    };
    let numbered: String = (0..120).map(|time| format!(",t{time}")).collect();
    let forms = [
        (in_files("npy", |scratch, name, index| scratch.write_array(name, &own(index))), "csv"),
        (in_files("npy", |scratch, name, index| scratch.write_array(name, &(own(index) * 1e-13))), "csv"),
        (
            in_files("txt", |scratch, name, index| scratch.write(name, joined(&(own(index) * 1e9), "\n"))),
            "csv",
        ),
        (
            in_files("csv", |scratch, name, index| {
                scratch.write(name, format!("ms,lead\n{}", timed(index, "").join("\n")))
            }),
            "csv",
        ),
        (
            in_one_file("ts", "@classLabel true rising falling\n@data\n", |index| {
                format!("{}:{}", joined(&own(index), ","), label(index))
            }),
            "ts",
        ),
        (
            in_one_file("csv", &format!("sample,label{numbered}\n"), |index| {
                format!("s{index},{},{}", label(index), joined(&own(index), ","))
            }),
            "csv",
        ),
        (
            in_one_file("csv", "sample,label,time,lead\n", |index| {
                let mut lines = timed(index, &format!("s{index},{},", label(index)));
                lines.rotate_left(50);
                lines.join("\n")
            }),
            "csv",
        ),
    ];
    for (form, (scratch, extension)) in forms.iter().enumerate() {
        // Names deal the folds on which probabilities are calibrated, and rows are named from 1.
        let (found, tolerance) =
            (predicted(scratch, extension, ""), if *extension == "ts" { 0.01 } else { 1e-6 });
        assert!(
            (&found - &expected).iter().all(|gap| gap.abs() < tolerance),
            "{form}: {found} is not {expected}"
        );
    }
}

#[test]
fn rows_without_a_header_may_be_padded_and_have_their_label_at_either_end() {
    let padded = |index: usize| joined(&saw(index, 100 + index), "\t") + &"\tNaN".repeat(ALL - index);
    let first = in_one_file("tsv", "", |index| format!("{}\t{}", index % 2, padded(index)));
    let last = in_one_file("tsv", "", |index| format!("{}\t{}", padded(index), index % 2));
    for scratch in [first, last] {
        scratch.run("fit train.tsv -o model.json");
        scratch.run("predict model.json test.tsv -o predicted.csv");
        let sheet = Sheet::read(scratch.path("predicted.csv")).unwrap();
        assert_eq!(sheet.column("prediction").unwrap(), ["0", "1"].repeat(4));
    }
}

#[test]
fn channels_may_lie_along_either_axis_and_lengths_may_differ() {
    let channels = |index: usize| {
        let mut values = noise(&[ALL, 6, 60 + index]).index_axis_move(Axis(0), index);
        values.index_axis_mut(Axis(0), 2).assign(&(saw(index, 60 + index) * 1e-12));
        values
    };
    let first = in_files("npy", |scratch, name, index| scratch.write_array(name, &channels(index)));
    let last =
        in_files("npy", |scratch, name, index| scratch.write_array(name, &channels(index).reversed_axes()));
    assert_eq!(predicted(&first, "csv", "--kind series"), predicted(&last, "csv", "--axes time,channel"));

    for channels in [3, 6] {
        first.write_array("batch.npy", &noise(&[4, 100, channels]));
        let said = first.run("series batch.npy -o out.npy").stderr;
        assert!(String::from_utf8(said).unwrap().contains("item,time,channel"));
    }
    first.write_array("batch.npy", &noise(&[4, 100, 64]));
    first.refuses("series batch.npy", &["--axes item,channel,time", "--axes item,time,channel"]);
    first.refuses("series batch.npy --axes item,time", &["does not fit", "[4, 100, 64]"]);
}

#[test]
fn the_order_of_rows_is_used_or_noted_or_asked_about() {
    let table = |value: fn(usize, usize, f64) -> f64| {
        move |scratch: &Scratch, name: &str, index: usize| {
            let hiss = noise(&[ALL, 120, 3]);
            let values = Array2::from_shape_fn((120, 3), |(row, column)| {
                value(row + index, column, hiss[[index, row, column]])
            });
            if name.ends_with("npy") {
                scratch.write_array(name, &values)
            } else {
                scratch.write_table(name, values.view())
            }
        }
    };
    let smooth = table(|row, column, hiss| (row as f64 / (3 + column) as f64).sin() + 0.05 * hiss);
    assert_eq!(evaluated(&in_files("csv", smooth), "train.csv")["kind"], "recordings");
    let unnamed = in_files("npy", smooth);
    unnamed.refuses("evaluate train.csv", &["--kind series", "--kind shapes"]);
    assert_eq!(evaluated(&unnamed, "train.csv --kind series")["kind"], "recordings");

    // Markers whose means rise and fall are no series.
    let markers: String = (0..12).map(|marker| format!(",m{marker}")).collect();
    let long = in_one_file("csv", &format!("patient,label{markers}\n"), |index| {
        let cells = noise(&[ALL, 30, 12]).index_axis_move(Axis(0), index);
        let cell = |row: usize| {
            Array1::from_shape_fn(12, |marker| cells[[row, marker]] + 5.0 * (marker as f64 / 2.0).sin())
        };
        Vec::from_iter((0..30).map(|row| format!("p{index},{},{}", label(index), joined(&cell(row), ","))))
            .join("\n")
    });
    assert_eq!(evaluated(&long, "train.csv")["kind"], "points");

    let sorted = in_files("csv", table(|row, _, hiss| (row / 70) as f64 * 5.0 + hiss));
    let output = sorted.run("inspect train.csv");
    assert!(String::from_utf8([output.stdout, output.stderr].concat()).unwrap().contains("--kind series"));
    sorted.refuses("evaluate train.csv --window 10", &["--window does not apply to cells"]);
}

#[test]
fn arrays_of_pixels_are_images_when_the_user_says_so() {
    let scratch = in_files("npy", |scratch, name, index| {
        let hiss = noise(&[ALL, 24, 24]);
        let stripe = |place: [usize; 2]| {
            (place[index % 2] as f64).sin() + 0.3 * (place[1 - index % 2] as f64 / 2.0).sin()
        };
        scratch.write_array(
            name,
            &Array2::from_shape_fn((24, 24), |(y, x)| stripe([y, x]) + 0.1 * hiss[[index, y, x]]),
        );
    });
    scratch.refuses("fit train.csv -o model.json", &["--kind images"]);
    predicted(&scratch, "csv", "--kind images");
}

#[test]
fn windows_are_scored_one_by_one_and_stay_with_their_recording() {
    let scratch = in_files("npy", |scratch, name, index| scratch.write_array(name, &saw(index, 330)));
    let results = evaluated(&scratch, "train.csv --sample-rate 100 --window 1 --group none");
    assert_eq!(
        [&results["group"], &results["protocol"]["samples"]].map(Value::to_string),
        ["\"cut_from\"", "48"]
    );
    scratch.refuses("evaluate train.csv --window 400", &["--window is 400", "0.npy"]);

    scratch.run("fit train.csv --sample-rate 100 --window 1 -o model.json");
    scratch.run("predict model.json 16.npy 17.npy -o predicted.csv");
    let sheet = Sheet::read(scratch.path("predicted.csv")).unwrap();
    assert_eq!(sheet.column("prediction").unwrap(), [0, 0, 0, 1, 1, 1].map(label));

    // Each recording changes its class half way.
    let scratch = Scratch::new();
    for index in (0..ALL).step_by(2) {
        scratch.write_array(
            &format!("{}.npy", index / 2),
            &ndarray::concatenate![Axis(0), saw(index, 100), saw(index + 1, 100)],
        );
    }
    let window = |index: usize| {
        format!("{}.npy,{},{},{}", index / 2, index % 2 * 100, index % 2 * 100 + 100, label(index))
    };
    write_splits(&scratch, "csv", "file,window_start,window_end,label\n", window);
    predicted(&scratch, "csv", "");
    assert_eq!(evaluated(&scratch, "train.csv")["group"], "cut_from");
    scratch.write("test.csv", read_to_string(scratch.path("test.csv")).unwrap().replace(",200,", ",201,"));
    scratch.refuses("validate model.json test.csv", &["8.npy", "201", "ends at 200"]);
}

#[test]
fn faults_in_a_file_of_rows_are_placed() {
    let scratch = Scratch::new();
    scratch.write("bad.csv", "label,t0,t1,t2,t3,t4,t5,t6,t7\na,1,2,3,4,3,2,1,0\nb,1,2,(3),4,3,2,1,0\n");
    scratch.refuses("evaluate bad.csv", &["bad.csv, line 3", "(3)"]);
    for (line, phrase) in
        [("1,?,3:a", "missing"), ("1,x,3:a", "\"x\""), ("1,2:1,2:a", "2 channels"), ("1,2", "colon")]
    {
        scratch.write("bad.ts", format!("# A comment\n@classLabel true a\n@data\n1,2,3,?:a\n{line}\n"));
        scratch.refuses("evaluate bad.ts", &["bad.ts, line 5", phrase]);
    }
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn the_default_model_competes_on_the_archives_series() {
    let scratch = Scratch::new();
    let accuracy = |set: &str| {
        for split in ["TRAIN", "TEST"] {
            std::fs::copy(
                data(&format!("series/{set}_{split}.ts.gz")),
                scratch.path(&format!("{split}.ts.gz")),
            )
            .unwrap();
        }
        scratch.run("fit TRAIN.ts.gz -o model.json");
        scratch.run("validate model.json TEST.ts.gz --json results.json");
        let results: Value =
            serde_json::from_reader(File::open(scratch.path("results.json")).unwrap()).unwrap();
        results["rows"][0]["accuracy"].as_f64().unwrap()
    };
    let four = ["GunPoint", "ACSF1", "ArrowHead", "ItalyPowerDemand"].map(accuracy);
    assert!(four.iter().sum::<f64>() / 4.0 >= 0.9, "{four:?}");
    assert!(accuracy("JapaneseVowels") >= 0.95);
}

#[test]
fn columns_that_are_named_as_instants_need_show_no_order() {
    let header = format!("label,{}\n", Vec::from_iter((0..200).map(|time| format!("t{time}"))).join(","));
    let hiss = noise(&[ALL, 200]);
    let scratch = in_one_file("csv", &header, |index| {
        let values = Array1::from_shape_fn(200, |time| hiss[[index, time]] * [1.0, 3.0][index % 2]);
        format!("{},{}", label(index), joined(&values, ","))
    });
    predicted(&scratch, "csv", "");
}
