//! Handwritten digits, projected onto a sphere and rotated.

use anyhow::{Context, Result};
use mscat::classify::{
    Components, Design, Evaluation, Fold, Learner, Metric, Model, Pca, Resampling, Scaling, SvmGrid,
};
use mscat::graph::{Mesh, fibonacci_sphere, icosphere};
use mscat::scatter::Scattering;
use mscat::{Cloud, LaplacianKind, Manifold, Method, Results, Row, Spectrum, Transform};
use mscat_datasets::mnist::{self, Digits};
use mscat_datasets::surfaces::sphere::{Projection, rotation, uniform_points};
use mscat_datasets::surfaces::strokes;
use mscat_report::surface::Panel;
use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;

use super::{Arguments, draw, progress, results};

const POINTS: usize = 1200;
const SEED: u64 = 0;
/// Digits that are on the sphere at one time.
const BATCH: usize = 1024;
/// The most whitened principal components that the SVM sees.
const COMPONENTS: usize = 150;
const AS_PUBLISHED: Projection = Projection { half_width: 1.5, blur: 0.0, power: 1.0 };
const SOURCE: &str = "For the real digits, run `cargo xtask fetch mnist` and pass `--data data/mnist`.";

/// One row of the table.
struct Setting<'a> {
    name: String,
    published: Option<f64>,
    cloud: Cloud<'a>,
    transform: Transform,
    projection: Projection,
    /// Whether each digit has a rotation of its own, or all share one.
    rotate_each: bool,
    summary: Summary,
    /// Whether the SVM's distance is learned, which pays where there are few features.
    learn_metric: bool,
}

/// What the classifier is given.
#[derive(Clone, Copy)]
enum Summary {
    /// The q-th roots of the moments.
    Roots,
    /// The logarithm of the first, which is the amount of ink, and the others as shares of it.
    Shares,
    /// The correlations between paths.
    Correlations,
}

pub fn sphere_mnist(arguments: &Arguments) -> Result<Results> {
    let (training, test) = match &arguments.data {
        Some(folder) => (mnist::training(folder)?, mnist::test(folder)?),
        None => (strokes::digits(10_000, 0), strokes::digits(2000, 1)),
    };
    let most = if arguments.quick { [4000, 1000] } else { [usize::MAX; 2] };
    let (training, test) = (without_sixes(&training, most[0]), without_sixes(&test, most[1]));
    let images: Vec<_> = training.iter().chain(&test).map(|(image, _)| *image).collect();
    let labels: Vec<_> = training.iter().chain(&test).map(|(_, label)| label).collect();
    let design = Design::independent(&labels)?;

    let (random, lattice, mesh) = (uniform_points(POINTS, SEED), fibonacci_sphere(POINTS), icosphere(3)?);
    let settings = [
        on_random_points(random.view(), 200, 0.79),
        on_random_points(random.view(), 400, 0.88),
        on_random_points(random.view(), 642, 0.84),
        on_mesh("mesh", &mesh, Projection { blur: 1.5, power: 0.125, ..AS_PUBLISHED }),
        on_mesh("mesh_raw_ink", &mesh, AS_PUBLISHED),
        on_lattice(lattice.view()),
    ];
    draw_digit(arguments, *images.last().context("there are no digits")?, random.view())?;
    let run = |setting: &Setting<'_>| setting.test(&setting.features(&images)?, &design, training.len());
    let rows = settings.iter().map(run).collect::<Result<_>>()?;

    let data = if arguments.data.is_some() { "MNIST" } else { "Simulated digits" };
    let protocol = format!(
        "{data} on the sphere, without sixes: {} to train on and {} to test. In `rotated` each digit has its own \
         rotation; in the other rows all share one, as in the authors' scripts. In `mesh` and `rotated` the \
         ink is blurred and a root taken.",
        training.len(),
        test.len()
    );
    Ok(results(arguments, protocol, SOURCE, rows))
}

/// A rotated six is a nine.
fn without_sixes(digits: &Digits, most: usize) -> Vec<(ArrayView2<'_, f32>, usize)> {
    digits
        .images
        .outer_iter()
        .zip(digits.labels.iter().copied())
        .filter(|(_, label)| *label != 6)
        .take(most)
        .collect()
}

/// The paper's mesh-free method, with the bandwidth at the rate that it prescribes for a surface.
fn on_random_points(points: ArrayView2<'_, f64>, eigenpairs: usize, published: f64) -> Setting<'_> {
    let method = Method::Spectral {
        laplacian: LaplacianKind::Paper,
        epsilon: Some((points.nrows() as f64).powf(-0.25)),
        dimension: Some(2),
        spectrum: Spectrum { eigenpairs: Some(eigenpairs), time: Some(1.0) },
    };
    Setting {
        name: format!("kappa{eigenpairs}"),
        published: Some(published),
        cloud: points.into(),
        transform: Transform { method, ..Transform::default() },
        projection: AS_PUBLISHED,
        rotate_each: false,
        summary: Summary::Roots,
        learn_metric: false,
    }
}

/// The paper's comparison: every eigenpair of the mesh, and first moments only.
fn on_mesh<'a>(name: &str, mesh: &'a Mesh, projection: Projection) -> Setting<'a> {
    // The time unit is 3 over the last eigenvalue. At 1, the first wavelet would take nearly everything.
    let method =
        Method::Mesh { spectrum: Spectrum { eigenpairs: Some(mesh.vertices().nrows()), time: Some(0.009) } };
    let scattering = Scattering { moments: 1, ..Scattering::default() };
    Setting {
        name: name.into(),
        published: Some(0.91),
        cloud: Cloud { points: mesh.vertices(), triangles: mesh.faces() },
        transform: Transform { method, scattering, ..Transform::default() },
        projection,
        rotate_each: false,
        summary: Summary::Shares,
        learn_metric: true,
    }
}

/// Our setting. On an even lattice, a blurred digit's features hardly change as it turns.
fn on_lattice(points: ArrayView2<'_, f64>) -> Setting<'_> {
    let method = Method::Spectral {
        laplacian: LaplacianKind::Normalised,
        epsilon: Some(0.015),
        dimension: None,
        // The spherical harmonics up to degree 19.
        spectrum: Spectrum { eigenpairs: Some(400), time: Some(1.0 / 128.0) },
    };
    let scattering = Scattering { scales: 6, ..Scattering::default() };
    Setting {
        name: "rotated".into(),
        published: None,
        cloud: points.into(),
        transform: Transform { method, scattering, ..Transform::default() },
        projection: Projection { half_width: 2.0, blur: 1.4, power: 0.3 },
        rotate_each: true,
        summary: Summary::Correlations,
        learn_metric: false,
    }
}

impl Setting<'_> {
    /// One row a digit.
    fn features(&self, images: &[ArrayView2<f32>]) -> Result<Array2<f64>> {
        let (manifold, scattering) = (self.transform.prepare(self.cloud)?, &self.transform.scattering);
        let bar = progress(&self.name, images.len())?;
        let batch = |(batch, images): (usize, &[ArrayView2<f32>])| {
            let mut signals = Array2::zeros((self.cloud.points.nrows(), images.len()));
            for (index, (mut signal, &image)) in signals.columns_mut().into_iter().zip(images).enumerate() {
                let turn = rotation(if self.rotate_each { batch * BATCH + index } else { 0 }, SEED);
                signal.assign(&self.projection.sample(image, self.cloud.points, &turn));
            }
            let rows = self.summary.of(scattering, &manifold, signals.view())?;
            bar.inc(images.len() as u64);
            Ok(rows)
        };
        let batches: Vec<Array2<f64>> =
            images.par_chunks(BATCH).enumerate().map(batch).collect::<Result<_>>()?;
        Ok(concatenate(Axis(0), &batches.iter().map(Array2::view).collect::<Vec<_>>())?)
    }

    /// Fits and tunes on the first `training` rows, and tests on the rest.
    fn test(&self, features: &Array2<f64>, design: &Design, training: usize) -> Result<Row> {
        let fold = Fold { train: (0..training).collect(), test: (training..features.nrows()).collect() };
        let (known, whitening) = (design.subset(&fold.train), Components { count: COMPONENTS, whiten: true });
        let pca = Pca::fit(features.slice(s![..training, ..]), &Scaling::Standard, whitening)?;
        let mut features = pca.transform(features.view())?;
        if self.learn_metric {
            features =
                Metric::fit(features.slice(s![..training, ..]), &known, SEED)?.transform(features.view())?;
        }
        let grid = SvmGrid { costs: vec![2.0, 8.0], gammas: vec![0.25, 0.5, 1.0], ..SvmGrid::default() };
        let learner = Learner { scaling: Scaling::Centre, pca: None, model: Model::Svm(grid) };
        let classifier = learner.fit(features.slice(s![..training, ..]), &known)?;
        let scores = classifier.scores(features.slice(s![training.., ..]))?;
        let evaluation = Evaluation::new(design, &[fold], &[scores], &Resampling::default())?;
        eprintln!("{}: {:.1}%", self.name, 100.0 * evaluation.accuracy.value);
        Ok(Row { paper: self.published, ..Row::new(&self.name, &evaluation) })
    }
}

impl Summary {
    /// One row per signal.
    fn of(
        self,
        scattering: &Scattering,
        manifold: &Manifold,
        signals: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        if let Self::Correlations = self {
            return Ok(scattering.covariances(manifold, signals)?.correlations());
        }
        let moments = scattering.moments(manifold, signals)?;
        let mut rows = moments
            .roots()
            .into_shape_with_order((signals.ncols(), moments.values.len() / signals.ncols()))?;
        if let Self::Shares = self {
            for (mut row, resolution) in rows.outer_iter_mut().zip(&moments.resolutions) {
                let ink = row[0].max(*resolution);
                row /= ink;
                row[0] = ink.ln();
            }
        }
        Ok(rows)
    }
}

/// A digit in full, and as the points see it: every place takes the value at the nearest of them.
fn draw_digit(arguments: &Arguments, image: ArrayView2<f32>, points: ArrayView2<f64>) -> Result<()> {
    let (globe, upright) = (icosphere(6)?, Array2::eye(3));
    let [whole, samples] =
        [globe.vertices(), points.view()].map(|places| AS_PUBLISHED.sample(image, places, &upright));
    let sampled = globe.vertices().map_axis(Axis(1), |place| {
        let cosines = points.dot(&place);
        cosines.iter().zip(&samples).max_by(|a, b| a.0.total_cmp(b.0)).map_or(0.0, |(_, &value)| value)
    });
    draw(arguments, "sphere-digit", &[whole, sampled].map(|values| Panel { mesh: &globe, values }))
}
