//! The classifiers and Euclidean scattering, each against the library that users have today.

use anyhow::Result;
use mscat::classify::{Components, Design, Learner, Model, Pca, Svm, SvmParameters};
use mscat::euclidean::{Filters, ImageSettings, Network, SeriesSettings};
use mscat_datasets::clouds::white_noise;
use ndarray::{Array1, Array2};

use super::print_row;
use super::workbench::{Workbench, time};

/// Noise round one centre a class, saved for the peer too.
fn classes(bench: &Workbench, [rows, columns, classes]: [usize; 3]) -> Result<(Array2<f64>, Design)> {
    let (noise, centres) = (white_noise(rows, columns, 0), white_noise(classes, columns, 1));
    let features =
        Array2::from_shape_fn(noise.dim(), |(row, k)| noise[(row, k)] + 0.25 * centres[(row % classes, k)]);
    let labels: Vec<usize> = (0..rows).map(|row| row % classes).collect();
    bench.save("features.npy", features.view())?;
    bench.save("labels.npy", Array1::from_iter(labels.iter().map(|&label| label as f64)).view())?;
    Ok((features, Design::independent(&labels)?))
}

pub fn models(bench: &Workbench) -> Result<()> {
    for (name, shape) in [
        ("ridge", [50, 4_000, 2]),
        ("ridge", [1_500, 2_000, 2]),
        ("ridge", [50_000, 50, 2]),
        ("pca", [50, 200, 2]),
        ("pca", [50, 15_000, 2]),
        ("pca", [50_000, 200, 2]),
        ("tree", [5_000, 10, 2]),
        ("tree", [5_000, 10, 10]),
    ] {
        let (features, design) = classes(bench, shape)?;
        let model = if name == "tree" { Model::Tree { depth: None } } else { Model::default() };
        let learner = Learner { model, ..Learner::default() };
        let ours = match name {
            "pca" => time(|| Pca::fit(features.view(), &learner.scaling, Components::default()))?,
            _ => time(|| learner.fit(features.view(), &design))?,
        };
        let theirs = bench.peer("sklearn_peer.py", &format!("{name} features.npy labels.npy"))?;
        let [rows, columns, classes] = shape;
        print_row(
            &format!("{name} on {rows} simulated rows x {columns}, {classes} classes"),
            ours,
            "scikit-learn",
            theirs,
        );
    }
    Ok(())
}

pub fn svm(bench: &Workbench) -> Result<()> {
    let (features, design) = classes(bench, [10_000, 200, 10])?;
    let parameters = SvmParameters { cost: 4.0, gamma: 0.005 };
    let ours = time(|| Svm::fit(features.view(), &design, parameters))?;
    let theirs = bench.peer("svc.py", "features.npy labels.npy 4 0.005")?;
    print_row("RBF SVM on 10000 simulated rows x 200, 10 classes", ours, "scikit-learn", theirs);
    Ok(())
}

/// The shapes of batches, each with its J.
type Batches = &'static [(&'static [usize], usize)];

pub const USUAL_BATCHES: Batches =
    &[(&[32, 8192], 8), (&[1, 1 << 20], 8), (&[256, 28, 28], 2), (&[16, 128, 128], 4)];
/// No side is a power of two, and several are padded to a multiple of a large prime.
pub const AWKWARD_IMAGES: Batches = &[
    (&[128, 28, 28], 2),
    (&[64, 45, 37], 2),
    (&[32, 72, 90], 2),
    (&[16, 72, 90], 3),
    (&[8, 111, 140], 2),
    (&[4, 150, 200], 3),
    (&[2, 224, 224], 4),
    (&[2, 300, 300], 2),
    (&[2, 284, 300], 3),
];

pub fn kymatio(bench: &Workbench, backend: &str, batches: Batches) -> Result<()> {
    for &(shape, scales) in batches {
        let batch = white_noise(shape.iter().product(), 1, 0)
            .mapv(|value| value as f32)
            .into_shape_with_order(shape)?;
        bench.save("batch.npy", batch.view())?;
        let filters = Filters::Kymatio { scales };
        let (network, options) = match *shape {
            [_, rows, columns] => (
                Network::image(
                    [rows, columns],
                    &ImageSettings { filters, rotations: vec![8], ..Default::default() },
                )?,
                "--rotations 8",
            ),
            _ => (
                Network::series(
                    shape[1],
                    &SeriesSettings { filters, quality: vec![12, 1], ..Default::default() },
                )?,
                "--quality 12,1",
            ),
        };
        let ours = time(|| network.coefficients(&batch))?;
        let options = format!(
            "--scales {scales} {options} --backend {backend} --repeats 3 --threads {}",
            bench.threads
        );
        let theirs = bench.peer("kymatio_peer.py", &format!("batch.npy {options}"))?;
        let job = format!("Euclidean scattering of {shape:?} noise, J = {scales}");
        print_row(&job, ours, &format!("Kymatio on {backend}"), theirs);
    }
    Ok(())
}
