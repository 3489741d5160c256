//! Notes, cautions and the inventory name what they are about.

use mscat::cohort::{Points, Sample, Study};
use mscat::options::Spelling;
use mscat::progress::UNWATCHED;
use mscat_report::cohort::{Inventory, Report, note, prediction_warnings, predictions};
use ndarray::{Array2, Axis, concatenate};

use crate::*;

fn notes(study: &Study<'_>) -> String {
    study.notes().iter().map(note).collect()
}

fn with_a_tiny_sample() -> Study<'static> {
    let mut samples = two_classes(12, 30);
    samples[4] = sample(4, noise(20, 4)).with("label", "control");
    study(samples, &quick())
}

#[test]
fn tiny_samples_copies_and_unequal_sizes_are_named() {
    assert_says(&notes(&with_a_tiny_sample()), &["s4 (20)", "control (1)", "`cells`"]);

    let mut samples = two_classes(12, 30);
    samples[5] = sample(5, spiked(30, 3)).with("label", "case");
    assert_says(&notes(&study(samples, &quick())), &["s3 and s5"]);

    let member =
        |index: usize| sample(index, noise([40, 400][index % 2], index)).with("label", ["a", "b"][index % 2]);
    assert_says(&notes(&study((0..12).map(member).collect(), &quick())), &["only 40 random points"]);
}

#[test]
fn options_and_gates_are_spelt_for_each_front_end() {
    let findings = with_a_tiny_sample().evaluate().unwrap();
    let (command, python) = (Report::new(&findings), Report::new(&findings).spelt_for(Spelling::Python));
    assert_says(&command.page(), &["set by --cells", "--gate &#39;CD20&gt;"]);
    assert_says(&command.json(), &["set by --cells"]);
    assert_says(&python.page(), &["set by `cells`", "gates=[&quot;CD20&gt;"]);
    assert_omits(&python.to_string(), &["--"]);
}

#[test]
fn the_inventory_gives_each_column_a_role_and_each_sample_its_cells() {
    let member = |index: usize| {
        let extra =
            Array2::from_shape_fn((CELLS, 2), |(cell, column)| [cell as f64 / 3.0, index as f64][column]);
        let cells = concatenate![Axis(1), noise(CELLS, index), extra];
        Sample::new(format!("s{index}"), Points::named(["CD4", "CD8", "CD20", "Time", "pasted"], cells))
    };
    let study = study((0..4).map(member).collect(), &quick());
    let inventory = Inventory::new(&study);
    let words = inventory.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(
        &words,
        &["CD8 marker", "Time technical named for time", "pasted not used constant", "s3 100"],
    );
    assert_says(
        &words,
        &["markers: 3 (CD4, CD8, CD20)", "Set aside as constant within each sample: pasted."],
    );
    let json: serde_json::Value = serde_json::from_str(&inventory.json()).unwrap();
    assert_eq!(
        (&json["columns"][0]["role"], &json["samples"][3]["cells"]),
        (&"marker".into(), &CELLS.into())
    );
}

#[test]
fn predictions_keep_their_columns_and_say_why_one_is_withheld() {
    let training = two_classes(16, 30);
    let model = study(training.clone(), &quick()).fit().unwrap();
    let samples = [training[0].clone(), sample(20, spiked(30, 20)), sample(21, noise(CELLS, 21) * 100.0)];
    let predicted = model.predict_all(&samples, UNWATCHED).unwrap();

    let table = predictions(&model, &samples, &predicted);
    assert_eq!(
        table.header[..7],
        ["sample", "prediction", "p_case", "p_control", "points", "caution", "trained_on"]
    );
    let column = |name: &str| {
        let column = table.header.iter().position(|own| own == name).unwrap();
        table.rows.iter().map(|row| row[column].to_string()).collect::<Vec<_>>()
    };
    assert_eq!(column("prediction"), ["control", "case", ""]);
    assert_eq!(column("trained_on"), ["true", "false", "false"]);
    assert_eq!(column("frequency_CD20+")[..2], ["0.02", "0.3"]);
    let warnings = prediction_warnings(&samples, &predicted).join("\n");
    assert_says(
        &warnings,
        &[
            "no verdict on s21: it is far outside the training range",
            "spread of CD4",
            "trained on 1 of these 3",
        ],
    );
}
