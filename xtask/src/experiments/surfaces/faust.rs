//! Poses and people, told apart by the scattering moments of SHOT descriptors.

use anyhow::{Context, Result};
use mscat::classify::{
    Components, CrossValidation, Design, Fold, Learner, Model, Pca, Resampling, Scaling, SvmGrid,
};
use mscat::cohort::{Cohort, Config, Points, Sample, Study};
use mscat::formats::Shape;
use mscat::graph::Mesh;
use mscat::{Cloud, LaplacianKind, Method, Results, Row, SignalFamily, Spectrum, Transform};
use mscat_datasets::surfaces::bodies::body;
use mscat_datasets::surfaces::faust::{PEOPLE, POSES, scan};
use mscat_datasets::surfaces::sphere::rotation;
use mscat_report::surface::Panel;
use ndarray::{Array1, Array2, Axis, concatenate, s};
use rayon::prelude::*;

use super::{Arguments, draw, progress, results};

/// SHOT radii in metres. Each fold chooses three in a row.
const RADII: [f64; 4] = [0.05, 0.1, 0.2, 0.4];
/// The people, and the poses, of a quick run.
const FEW: usize = 5;
/// By Weyl's law, the time unit is about one over the 80th eigenvalue of 2 m² of skin.
const SPECTRUM: Spectrum = Spectrum { eigenpairs: Some(80), time: Some(0.002) };
const POINTS: Method = Method::Spectral {
    laplacian: LaplacianKind::Normalised,
    epsilon: Some(4e-4),
    dimension: None,
    spectrum: SPECTRUM,
};
const MESH: Method = Method::Mesh { spectrum: SPECTRUM };
const PUBLISHED: f64 = 0.95;
const SOURCE: &str = "FAUST's owners give it to those who register at https://faust-leaderboard.is.tuebingen.mpg.de; \
                      pass its folder training/registrations as --data.";

pub fn faust(arguments: &Arguments) -> Result<Results> {
    let (people, poses) = if arguments.quick { (FEW, FEW) } else { (PEOPLE, POSES) };
    let (person, pose): (Vec<usize>, Vec<usize>) = ndarray::indices((people, poses)).into_iter().unzip();
    let load = |(&person, &pose)| match &arguments.data {
        Some(folder) => scan(folder, person, pose),
        None => Ok(body(person, pose)),
    };
    let shapes: Vec<Shape> = person.par_iter().zip(&pose).map(load).collect::<Result<_, _>>()?;
    draw_wavelets(arguments, &shapes[0])?;

    let (by_pose, by_person) = (Design::new(&pose, &person)?, Design::new(&person, &pose)?);
    let tables = features("points", POINTS, &shapes)?;
    let mut rows = vec![validate("pose", &by_pose, &tables)?, validate("person", &by_person, &tables)?];
    drop(tables);
    rows.insert(1, validate("pose_mesh", &by_pose, &features("meshes", MESH, &shapes)?)?);
    rows.insert(2, rotated(&shapes, &pose, &person)?);
    rows[..2].iter_mut().for_each(|row| row.paper = Some(PUBLISHED));

    let data = if arguments.data.is_some() { "FAUST" } else { "Simulated bodies" };
    let protocol = format!(
        "{data}: {people} people in {poses} poses. Each person is held out in turn for pose, and each pose for \
         person. The SHOT radii and the SVM's parameters are chosen inside the folds. `pose_rotated` is what \
         `mscat evaluate` does with no option, on scans that are each rotated at random."
    );
    Ok(results(arguments, protocol, SOURCE, rows))
}

/// Poses by a study's defaults, with each scan turned at random.
fn rotated(shapes: &[Shape], pose: &[usize], person: &[usize]) -> Result<Row> {
    let sample = |(index, shape): (usize, &Shape)| {
        let points = Points::named(["x", "y", "z"], shape.points.dot(&rotation(index, 0)));
        Sample::new(format!("scan-{index}"), Points { triangles: shape.triangles.clone(), ..points })
            .with("label", format!("pose-{}", pose[index]))
            .with("patient", format!("person-{}", person[index]))
    };
    let config = Config { permutations: 1, ..Config::default() };
    let study = Study::new(&Cohort::new(shapes.iter().enumerate().map(sample))?, &config)?;
    Ok(Row { name: "pose_rotated".into(), p_value: None, ..study.evaluate_beside(&[])?.headline().clone() })
}

/// Only the mesh method is shown the triangles.
fn cloud(method: Method, shape: &Shape) -> Cloud<'_> {
    Cloud { points: shape.points.view(), triangles: if method == MESH { &shape.triangles } else { &[] } }
}

/// One table for each radius, with one row a shape.
fn features(task: &str, method: Method, shapes: &[Shape]) -> Result<Vec<Array2<f64>>> {
    let transforms =
        RADII.map(|radius| Transform { method, signals: SignalFamily::Shot(radius), ..Transform::default() });
    let columns = transforms[0].feature_names(&[]).len();
    let mut tables = vec![Array2::zeros((shapes.len(), columns)); RADII.len()];
    for (index, shape) in progress(task, shapes.len())?.wrap_iter(shapes.iter().enumerate()) {
        let (cloud, place) = (cloud(method, shape), || format!("scan {index}"));
        let manifold = transforms[0].prepare(cloud).with_context(place)?;
        tables.par_iter_mut().zip(&transforms).try_for_each(|(table, transform)| {
            let signals = transform.signals_on(cloud).with_context(place)?;
            let roots = transform.scattering.moments(&manifold, signals.view())?.roots();
            table.row_mut(index).assign(&roots.flatten());
            anyhow::Ok(())
        })?;
    }
    Ok(tables)
}

/// Holds out each of the design's groups in turn.
fn validate(name: &str, design: &Design, tables: &[Array2<f64>]) -> Result<Row> {
    let grid = SvmGrid { costs: vec![1.0, 10.0, 100.0], gammas: vec![0.01, 0.1, 0.5], ..SvmGrid::default() };
    let learner = Learner { scaling: Scaling::Centre, pca: None, model: Model::Svm(grid) };
    let folds = design.leave_groups_out(design.patients())?;
    let choices: Vec<_> =
        folds.par_iter().map(|fold| choose_radius(&learner, design, fold, tables)).collect::<Result<_>>()?;
    eprintln!(
        "{name}: the folds chose SHOT radii R, 2R and 4R with R = {:?}",
        choices.iter().map(|(radius, _)| radius).collect::<Vec<_>>()
    );
    let validation = CrossValidation::with_features(&learner, design, &folds, |fold, _| {
        anyhow::Ok(choices[fold].1.clone())
    })?;
    Ok(Row::new(name, &validation.evaluate(&Resampling::default())?))
}

/// The R whose features, joined with those at 2R and 4R, cross-validate best on the fold's training rows; and those
/// features for every shape.
fn choose_radius(
    learner: &Learner,
    design: &Design,
    fold: &Fold,
    tables: &[Array2<f64>],
) -> Result<(f64, Array2<f64>)> {
    // Keeping every component keeps the distances between training rows, in far fewer columns.
    let every = Components { count: fold.train.len(), whiten: false };
    let reduce = |table: &Array2<f64>| {
        Pca::fit(table.select(Axis(0), &fold.train).view(), &Scaling::Standard, every)?
            .transform(table.view())
    };
    let reduced: Vec<_> = tables.iter().map(reduce).collect::<Result<_, _>>()?;

    let training = design.subset(&fold.train);
    let inner = training.leave_groups_out(training.patients())?;
    let mut best = None;
    for (radius, three) in RADII.into_iter().zip(reduced.windows(3)) {
        let features = concatenate![Axis(1), three[0], three[1], three[2]];
        let validation =
            CrossValidation::new(learner, &training, &inner, features.select(Axis(0), &fold.train).view())?;
        let evaluation = validation.evaluate(&Resampling { draws: 1, seed: 0 })?;
        let merit = (evaluation.accuracy.value, evaluation.auc.map(|auc| auc.value));
        if best.as_ref().is_none_or(|(highest, _)| merit > *highest) {
            best = Some((merit, (radius, features)));
        }
    }
    Ok(best.context("there are no radii")?.1)
}

/// The wavelets j = 1, 3 and 5, centred on the front of the trunk.
fn draw_wavelets(arguments: &Arguments, shape: &Shape) -> Result<()> {
    let points = &shape.points;
    let front = points.mean_axis(Axis(0)).context("the scan is empty")? + ndarray::array![0.0, 0.15, 0.2];
    let gaps = (points - &front).pow2().sum_axis(Axis(1));
    let least = gaps.fold(f64::MAX, |least, gap| gap.min(least));
    let dirac: Array1<f64> = gaps.mapv(|gap| f64::from(gap == least));

    let transform = Transform { method: POINTS, ..Transform::default() };
    let manifold = transform.prepare(cloud(POINTS, shape))?;
    let wavelets = transform.scattering.wavelet_transform(&manifold, dirac.insert_axis(Axis(1)).view())?;
    let mesh = Mesh::new(points.view(), shape.triangles.iter().copied())?;
    let panels = [1, 3, 5].map(|j| Panel { mesh: &mesh, values: wavelets.slice(s![.., 0, j]).to_owned() });
    draw(arguments, "faust-wavelets", &panels)
}
