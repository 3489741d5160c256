//! Every way in gives the same cohort, and doubt is an error.

use std::fmt::Write;

use mscat::cohort::{Cohort, Config, Domain, Featuriser, Matrix, Points, Sample, Sampling, Scale, Study};
use mscat::formats::write_csv;
use mscat::{Cloud, Method, Provenance, SignalFamily, Spectrum, Transform};
use ndarray::{Array2, Axis, s};

use crate::{assert_refused, auc, fixture, noise, quick, sample, shifted, study};

fn assert_close(ours: &[f64], theirs: &[f64]) {
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-3 * (1.0 + b.abs())));
}

#[test]
fn a_row_is_the_transform_of_its_block_whatever_the_order_of_rows_and_columns() {
    let study = study(shifted(4), &quick()).unwrap();
    let sent: Featuriser = serde_json::from_str(&serde_json::to_string(study.featuriser()).unwrap()).unwrap();
    let row = sent.features(&shifted(1)[0]).unwrap();
    assert_eq!(row, study.features().unwrap()[0]);
    let whole = Transform::default().moments(Cloud::from(noise(60, 3, 0).view())).unwrap();
    assert_close(&row.moments, whole.values.as_slice().unwrap());

    let cells = noise(150, 3, 1);
    let turned = Points::named(["cd2", "CD1", "CD0"], cells.slice(s![..;-1, ..;-1]).to_owned());
    let [plain, turned] =
        [sample(0, 0, cells), Sample::new("t", turned)].map(|one| sent.features(&one).unwrap());
    assert_close(&plain.moments, &turned.moments);
}

#[test]
fn a_long_table_is_the_cohort_of_its_samples() {
    let mut table = "cell_id,Sample,dose,kind,CD0,CD1,CD2,UMAP_1,label\n".to_owned();
    let all: Vec<_> = (0..8).map(|index| noise(60, 3, index) + (index % 2) as f64).collect();
    for (cell, index) in ndarray::indices((61, 8)) {
        let (row, kind) = (all[index].row(cell % 60), if cell < 60 { "T" } else { "debris" });
        let label = ["a", "b"][index % 2];
        writeln!(table, "{cell},s{index},{index},{kind},{},{},{},{cell},{label}", row[0], row[1], row[2])
            .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cells.csv");
    std::fs::write(&path, &table).unwrap();
    let config = Config { filters: vec!["kind=t".parse().unwrap()], ..quick() };
    let cohort = Cohort::read(&path, &config).unwrap();
    assert_eq!(cohort.samples()[3].annotations["dose"], "3");
    let rows = Study::new(&cohort, &config).unwrap().features().unwrap();
    assert_eq!(rows, study(shifted(8), &config).unwrap().features().unwrap());

    std::fs::write(&path, table + "0,s0,0,T,1,1,1,1,b\n").unwrap();
    assert_refused(Cohort::read(&path, &config), &["s0", "label", "both"]);
}

#[test]
fn gene_counts_are_normalised_and_reduced_and_the_model_keeps_that() {
    let path = fixture("simulated_counts.h5ad");
    let cohort = Cohort::read(&path, &quick()).unwrap();
    let study = Study::new(&cohort, &quick()).unwrap();
    let points = study.featuriser().points().unwrap();
    // The simulated cells differ along one direction; the rest is noise.
    assert_eq!(
        (&points.panel.scale, points.panel.markers.len(), points.names().len()),
        (&Scale::LogDepth, 120, 1)
    );
    let findings = study.evaluate().unwrap();
    assert!(
        auc(&findings, "scattering") > 0.9 && findings.headline().accuracy.unwrap() > 0.8,
        "{findings:?}"
    );
    assert_eq!((findings.group.as_deref(), findings.data), (Some("donor"), Provenance::Simulated));

    let (model, folder) = (study.fit().unwrap(), tempfile::tempdir().unwrap());
    model.save(folder.path().join("model")).unwrap();
    let prediction =
        mscat::cohort::Model::load(folder.path().join("model")).unwrap().predict(&cohort.samples()[1]);
    assert_eq!(prediction.unwrap().class.as_deref(), Some("case"));

    let mut config = quick();
    config.preparation.matrix = Matrix::Obsm("X_two".into());
    let embedded = Study::new(&Cohort::read(&path, &config).unwrap(), &config).unwrap();
    assert_eq!(embedded.featuriser().points().unwrap().panel.names(), ["x0", "x1"]);
}

#[test]
fn mixed_rows_of_an_h5ad_file_are_sorted_into_their_samples() {
    let path = fixture("simulated_counts.h5ad");
    let mut config = quick();
    config.preparation.markers = Some(vec!["gene7".into(), "gene2".into()]);
    let file = mscat::formats::AnnData::open(&path, &mscat::formats::Slot::X).unwrap();
    for (index, sample) in Cohort::read(&path, &config).unwrap().samples().iter().enumerate() {
        let rows: Vec<usize> = (index..file.rows()).step_by(12).collect();
        assert_eq!(
            config.preparation.read(&sample.source).unwrap().0.values,
            file.read(&rows, &[7, 2]).unwrap()
        );
    }
}

#[test]
fn shapes_share_one_set_of_estimates() {
    let ellipse = |index: usize| {
        let jitter = noise(80, 2, index as u64) * 0.01;
        let on = |(point, axis): (usize, usize)| {
            let angle = point as f64 * std::f64::consts::TAU / 80.0;
            [angle.cos(), [1.0, 3.0][index % 2] * angle.sin()][axis]
        };
        sample(index, index % 2, Array2::from_shape_fn((80, 2), on) + jitter)
    };
    let mut config = quick();
    let spectrum = Spectrum { eigenpairs: Some(12), time: None };
    config.transform.method =
        Method::Spectral { laplacian: Default::default(), epsilon: None, dimension: None, spectrum };
    config.transform.signals = SignalFamily::Diracs(8);
    let study = study((0..12).map(ellipse).collect(), &config).unwrap();
    let method = study.featuriser().points().unwrap().transform.method;
    assert!(matches!(
        method,
        Method::Spectral { epsilon: Some(_), spectrum: Spectrum { time: Some(_), .. }, .. }
    ));
    assert!(auc(&study.evaluate().unwrap(), "scattering") > 0.9);
}

#[test]
fn signals_on_a_shared_cloud_are_told_apart_by_their_frequency() {
    let angle = |point: usize| point as f64 * std::f64::consts::TAU / 90.0;
    let circle = Array2::from_shape_fn((90, 2), |(point, axis)| (angle(point) + 1.571 * axis as f64).sin());
    let file = tempfile::NamedTempFile::new().unwrap();
    write_csv(&file, &["x", "y"], circle.view()).unwrap();
    let wave = |index: usize| {
        let wave = ndarray::Array1::from_shape_fn(90, |at| {
            ([2.0, 5.0, 11.0][index % 3] * angle(at) + index as f64).sin()
        });
        wave.insert_axis(Axis(1)) + noise(90, 1, index as u64) * 0.1
    };
    let config = Config { cloud: Some(file.path().into()), ..quick() };
    let study = study((0..18).map(|index| sample(index, index % 3, wave(index))).collect(), &config).unwrap();
    assert!(study.evaluate().unwrap().headline().accuracy.unwrap() > 0.95);
    let manifold = config.transform.prepare(circle.view().into()).unwrap();
    let alone = config.transform.scattering.moments(&manifold, wave(4).view()).unwrap();
    assert_close(&study.features().unwrap()[4].moments, alone.values.as_slice().unwrap());
    assert_refused(study.featuriser().features(&sample(0, 0, noise(89, 1, 0))), &["90", "89"]);
}

#[test]
fn condensed_samples_are_the_transform_of_their_centroids() {
    let study = study(shifted(4), &Config { sampling: Some(Sampling::Condensed(20)), ..quick() }).unwrap();
    assert_eq!(study.featuriser().points().unwrap().domain, Domain::Condensed(20));
    let centroids = mscat::diffusion::condensation::condense(noise(60, 3, 0).view(), 20).unwrap().centroids;
    let moments = Transform::default().moments(centroids.view().into()).unwrap();
    assert_close(&study.features().unwrap()[0].moments, moments.values.as_slice().unwrap());
}

#[test]
fn doubtful_designs_are_refused_by_name() {
    let with = |column: &str, value: &dyn Fn(usize) -> String| {
        let samples = shifted(12).into_iter().enumerate().map(|(index, one)| one.with(column, value(index)));
        Cohort::new(samples).unwrap().design(&quick())
    };
    assert_refused(with("label", &|index| ["a", "b", "NA"][index % 3].into()), &["s2", "empty or missing"]);
    assert_refused(with("label", &|index| ["a", "b"][index / 11].into()), &["\"b\" has one patient"]);
    assert_refused(with("mrn", &|index| format!("m{}", index / 2)), &["mrn", "`group=COLUMN`"]);
    assert_eq!(
        with("label", &|index| ["Ill", "well", "ILL "][index % 3].into()).unwrap().classes(),
        ["Ill", "well"]
    );
    assert_eq!(with("patient_id", &|index| (index / 2).to_string()).unwrap().mixed_groups(), 6);
    assert_eq!(with("sex", &|index| (index / 6).to_string()).unwrap().mixed_groups(), 0);
}
