//! `demo`, `evaluate`, `fit`, `predict`, `features --cohort` and `convert`.

use std::fs::read_to_string;
use std::process::Command;

use mscat::cohort::{Cohort, Config, Sample, Study};
use mscat::formats::{Fcs, Sheet, read_table, write_csv};
use ndarray::s;

use crate::scratch::{Scratch, data};

const QUICK: &str = "--cells 100 --scales 3 --repeats 1";
const FIRST: &str = "data/simulated-001.csv";

/// The demo, with each sample cut to 100 cells.
fn demo() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("demo .");
    rewrite_samples(&scratch, |text| text.split_inclusive('\n').take(101).collect());
    scratch
}

fn rewrite_samples(scratch: &Scratch, change: impl Fn(String) -> String) {
    for path in Sheet::read(scratch.path("samples.csv")).unwrap().files().unwrap() {
        std::fs::write(&path, change(read_to_string(&path).unwrap())).unwrap();
    }
}

/// The demo evaluated, with markers and a class whose names are markup and a formula.
fn awkwardly_named() -> Scratch {
    let scratch = demo();
    rewrite_samples(&scratch, |text| text.replacen("CD8", "<script>", 1).replacen("CD19", "=1+1", 1));
    scratch.write(
        "samples.csv",
        read_to_string(scratch.path("samples.csv")).unwrap().replace("case", "<img src=x>"),
    );
    scratch.run(&format!("evaluate samples.csv --report report.html --json results.json {QUICK}"));
    scratch
}

#[test]
fn every_output_says_simulated_and_keeps_names_as_text() {
    let scratch = awkwardly_named();
    let results: serde_json::Value =
        serde_json::from_slice(&std::fs::read(scratch.path("results.json")).unwrap()).unwrap();
    let names: Vec<_> =
        results["rows"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect();
    assert_eq!(names[0], "combined");
    assert!(
        ["scattering", "paper", "marker_summary", "cluster_proportions"]
            .iter()
            .all(|row| names.contains(row))
    );
    assert_eq!(results["data"], "simulated");
    let page = read_to_string(scratch.path("report.html")).unwrap();
    assert!(page.contains("Simulated data.") && page.contains("&lt;script&gt;"));
    assert!(["<script", "<img", "http:", "https:", "NaN"].iter().all(|text| !page.contains(text)));
    for command in ["features --cohort samples.csv".to_owned(), format!("convert {FIRST}")] {
        let table = String::from_utf8(scratch.run(&command).stdout).unwrap();
        assert!(table.contains("'=1+1") && !table.contains(",=1+1"));
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_report_loads_in_a_browser() {
    let scratch = awkwardly_named();
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--dump-dom",
        ])
        .arg(format!("--user-data-dir={}", scratch.path("profile").display()))
        .arg(format!("file://{}", scratch.path("report.html").display()))
        .output()
        .unwrap();
    let page = String::from_utf8(output.stdout).unwrap();
    for id in ["populations", "methods", "problems", "errors", "samples", "protocol"] {
        assert!(
            page.contains(&format!("<section id=\"{id}\">")),
            "{id}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    assert!(page.matches("<svg ").count() >= 5);
    assert!(page.contains("&lt;script&gt;") && !page.contains("</script>") && !page.contains("<img src=\""));
}

#[test]
fn a_new_process_predicts_as_the_library_does_whatever_the_order_of_columns() {
    let scratch = demo();
    scratch.run("fit samples.csv -o model.json");
    let mut cells = scratch.read_table(FIRST);
    cells.columns.reverse();
    let file = std::fs::File::create(scratch.path("turned.csv")).unwrap();
    write_csv(file, &cells.columns, cells.values.slice(s![.., ..;-1])).unwrap();
    scratch.run(&format!("predict model.json {FIRST} turned.csv -o new.csv"));

    let config = Config::default();
    let model =
        Study::new(&Cohort::read(scratch.path(""), &config).unwrap(), &config).unwrap().fit().unwrap();
    let expected = model.predict(&Sample::new("first", scratch.path(FIRST))).unwrap();
    let table = Sheet::read(scratch.path("new.csv")).unwrap();
    assert_eq!(table.column("p_case").unwrap(), [&*expected.probabilities[0].to_string(); 2]);
    assert_eq!(table.column("prediction").unwrap(), [expected.class.as_deref().unwrap(); 2]);

    scratch.write("short.csv", "CD45,CD3\n1,2\n3,4\n");
    scratch.refuses(
        "predict model.json short.csv -o none.csv",
        &["short.csv", "6 markers are missing: CD4, CD8"],
    );
    assert!(!scratch.path("none.csv").exists());
}

#[test]
fn a_spreadsheets_files_give_the_clean_result() {
    let scratch = demo();
    let command = format!("evaluate samples.csv {QUICK}");
    let clean = scratch.run(&command).stdout;
    rewrite_samples(&scratch, |text| format!("\u{feff}{}", text.replace(',', ";").replace('.', ",")));
    let sheet = read_to_string(scratch.path("samples.csv")).unwrap().replacen("file,label", "File,LABEL", 1);
    let sheet = sheet.replace(',', " ; ").replace('\n', "\r\n;;;;\r\n");
    scratch.write("samples.csv", format!("\u{feff}Our study;;;;\r\n{sheet}"));
    assert_eq!(scratch.run(&command).stdout, clean);
}

#[test]
fn faults_in_a_sheet_are_named_and_leave_no_output() {
    let scratch = demo();
    let sheet = read_to_string(scratch.path("samples.csv")).unwrap();
    let faults = [
        ("002.csv", "999.csv", ["line 3", "does not exist"]),
        ("simulated-002,", "simulated-001,", ["line 3", "repeated"]),
        ("002.csv", "001.csv", ["line 3", "repeated"]),
        (",case,", ",,", ["simulated-0", "empty"]),
        (",case,", ",rare,", ["\"rare\"", "one patient"]),
        ("label", "outcome", ["--label", "outcome"]),
    ];
    for (old, new, phrases) in faults {
        scratch.write("bad.csv", sheet.replacen(old, new, 1));
        scratch.refuses("evaluate bad.csv --json out.json", &phrases);
    }
    scratch.refuses("evaluate samples.csv --where label=nobody", &["--where"]);
    scratch.refuses("evaluate samples.csv --cells 5000 --json out.json", &["5000", "100"]);
    scratch.refuses(&format!("fit samples.csv -o {FIRST}"), &["is an input"]);
    scratch.refuses(&format!("features {FIRST} --cells 50"), &["--cohort"]);
    scratch.refuses("demo .", &["not empty"]);
    assert!(!scratch.path("out.json").exists());
}

#[test]
fn one_cloud_takes_markers_and_a_transform_and_tells_of_its_text() {
    let scratch = Scratch::new();
    let rows = (0..20).map(|row| format!("T,{},{},7\n", row * row, 50 - row));
    scratch.write("cells.csv", format!("kind,a,b,c\n{}", rows.collect::<String>()));
    assert!(String::from_utf8_lossy(&scratch.run("features cells.csv").stderr).contains("as text: kind"));
    scratch.write("markers.txt", "\u{feff}B\r\n\r\n a\r\n");
    scratch.run("convert cells.csv --markers markers.txt --transform log1p -o logs.csv");
    assert_eq!(scratch.read_table("logs.csv").values.row(1).to_vec(), [49_f64.ln_1p(), 1_f64.ln_1p()]);
    scratch.run("features logs.csv -o plain.npy");
    scratch.run("features cells.csv --markers b,a --transform log1p -o asked.npy");
    assert_eq!(scratch.read_table("plain.npy"), scratch.read_table("asked.npy"));
    scratch.refuses("features cells.csv --markers a,z", &["cells.csv", "\"z\" is missing"]);
}

#[test]
#[ignore = "needs MSCAT_DATA"]
fn convert_gives_stored_values_or_markers() {
    let (scratch, path) = (Scratch::new(), data("fcs/facscalibur_gain.fcs"));
    std::fs::copy(&path, scratch.path("cells.fcs")).unwrap();
    scratch.run("convert cells.fcs --raw -o raw.csv");
    assert_eq!(scratch.read_table("raw.csv").values, Fcs::open(&path).unwrap().stored().unwrap());
    scratch.run("convert cells.fcs -o markers.csv");
    assert_eq!(
        scratch.read_table("markers.csv").values,
        read_table(&path).unwrap().values.slice(s![.., ..7])
    );
}

#[test]
fn no_output_replaces_an_input_or_another_output_or_belies_its_name() {
    let scratch = demo();
    scratch.run(&format!("fit . -o model.json {QUICK}"));
    for command in
        ["features --cohort . -o", "fit . -o", "evaluate . --json", "predict model.json --cohort . -o"]
    {
        scratch.refuses(&format!("{command} samples.csv"), &["is an input"]);
    }
    scratch
        .refuses(&format!("features --cohort . --where sample!=simulated-001 -o {FIRST}"), &["is an input"]);
    scratch.refuses("evaluate . --json out --report data/../out", &["the same file"]);
    scratch.refuses(&format!("condense {FIRST} -o out.csv --clusters ./out.csv"), &["the same file"]);
    for name in ["out.tsv", "out.h5ad", "out.FCS.gz"] {
        scratch.refuses(&format!("convert {FIRST} -o {name}"), &[name, ".csv or .npy"]);
    }
    scratch.run(&format!("convert {FIRST} -o out.npy.gz"));
    assert_eq!(
        mscat::formats::read_array(scratch.path("out.npy.gz")).unwrap().len(),
        scratch.read_table(FIRST).values.len()
    );
    let message = scratch.command(&format!("convert {FIRST} -o no/such.csv")).output().unwrap().stderr;
    assert_eq!(String::from_utf8_lossy(&message).matches("cannot write").count(), 1);
}

#[test]
fn a_long_table_is_evaluated_and_scored_sample_by_sample() {
    let scratch = Scratch::new();
    let table = |samples: usize, size: f64| {
        let row = |row: usize| {
            let (sample, [a, b]) = (row / 30, [1.7, 2.9].map(|step| (row as f64 * step).sin()));
            let batch = if row.is_multiple_of(30) { "" } else { ["x", "y"][sample / 6] };
            format!("{row},{a},{},s{sample}.fcs,{},{batch}\n", b * size, sample % 2)
        };
        format!("X,CD4,CD8,file,label,lot\n{}", (0..30 * samples).map(row).collect::<String>())
    };
    scratch.write("long.csv", table(12, 1.0));
    let output = scratch.run("evaluate long.csv --batch lot --repeats 1");
    assert!(String::from_utf8_lossy(&output.stderr).contains("markers: 2 (CD4, CD8)"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("the column \"lot\""));
    scratch.refuses("evaluate long.csv --batch CD4", &["CD4", "both"]);
    scratch.refuses("evaluate long.csv --where file!=s1.fsc", &["\"s1.fsc\"", "s1.fcs"]);

    scratch.run("fit long.csv --where file!=s11.fcs -o model.json");
    scratch.refuses("predict model.json long.csv", &["12 samples", "--cohort"]);
    scratch.write("new.csv", table(2, 0.0));
    let scored = String::from_utf8(scratch.run("predict model.json --cohort new.csv").stdout).unwrap();
    assert_eq!(scored.matches("spread of CD8").count(), 2, "{scored}");
}
