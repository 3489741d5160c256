//! The adjoint, against the forward transform itself.

use mscat_euclidean::{Border, Error, ImageSettings, Network, SeriesSettings};
use ndarray::ArrayD;

use crate::{distance, noise};

/// Every border, family of filters and way of averaging, whole and in blocks.
fn networks() -> Vec<Network<f64>> {
    let series = |length, invariance: f64, border, oversampling| {
        let (invariance, quality) = (Some(invariance), vec![2, 1, 1]);
        Network::series(
            length,
            &SeriesSettings { invariance, quality, border, oversampling, ..Default::default() },
        )
    };
    let image = |shape, invariance: f64, border, oversampling| {
        let (invariance, rotations) = (Some(invariance), vec![2]);
        Network::image(
            shape,
            &ImageSettings { invariance, rotations, border, oversampling, ..Default::default() },
        )
    };
    let networks = [
        series(7, 5.0, Border::Reflect, 0),
        series(256, 256.0, Border::Periodic, 0),
        series(301, 64.0, Border::Zero, 0),
        series(300, 150.0, Border::Reflect, 9),
        series(20_011, 32.0, Border::Reflect, 0),
        Network::series(777, &SeriesSettings { quality: vec![4, 1], ..SeriesSettings::kymatio(5) }),
        image([21, 34], 16.0, Border::Reflect, 0),
        image([16, 16], 16.0, Border::Periodic, 0),
        image([17, 12], 9.0, Border::Zero, 1),
        image([64, 66], 64.0, Border::Reflect, 9),
        image([9, 1100], 8.0, Border::Zero, 0),
        Network::image([19, 24], &ImageSettings::kymatio(2)),
    ];
    networks.into_iter().map(Result::unwrap).collect()
}

fn dot(a: &ArrayD<f64>, b: &ArrayD<f64>) -> f64 {
    (a * b).sum()
}

/// Checks the gradient of a loss that is linear in the results.
fn check(input: &ArrayD<f64>, gradient: &ArrayD<f64>, loss: impl Fn(&ArrayD<f64>) -> f64) {
    // The transform is homogeneous of degree one, so its Jacobian takes the input to the result.
    let (found, expected) = (dot(gradient, input), loss(input));
    assert!((found / expected - 1.0).abs() < 1e-9, "{:?}: {found} is not {expected}", input.shape());

    let step = noise(input.shape(), 3) * 1e-7;
    let (found, expected) = (dot(gradient, &step), (loss(&(input + &step)) - loss(&(input - &step))) / 2.0);
    assert!((found / expected - 1.0).abs() < 1e-5, "{:?}: {found} is not {expected}", input.shape());
}

#[test]
fn coefficients_pass_the_dot_product_identity_and_finite_differences() {
    for network in networks() {
        let input = noise(&[&[2], &network.size()[..]].concat(), 1) * 1e3;
        let weights = noise(network.coefficients(&input).unwrap().shape(), 2);
        let gradient = network.gradient(&input, weights.view()).unwrap();
        check(&(input * 1e-3), &gradient, |input| dot(&network.coefficients(input).unwrap(), &weights));
    }
}

#[test]
fn scalograms_do_too() {
    for network in networks() {
        let input = noise(&[&[2], &network.size()[..]].concat(), 1);
        let scalograms = network.scalograms(&input).unwrap();
        let weights: Vec<_> =
            scalograms.iter().zip(4..).map(|(path, seed)| noise(path.shape(), seed)).collect();
        let views: Vec<_> = weights.iter().map(ArrayD::view).collect();
        check(&input, &network.scalogram_gradient(&input, &views).unwrap(), |input| {
            network.scalograms(input).unwrap().iter().zip(&weights).map(|(a, b)| dot(a, b)).sum()
        });
    }
}

#[test]
fn single_precision_agrees_and_threads_change_nothing() {
    let settings = SeriesSettings { invariance: Some(32.0), ..Default::default() };
    let (single, double) =
        (Network::series(30_000, &settings).unwrap(), Network::series(30_000, &settings).unwrap());
    let input = noise(&[30_000], 1);
    let weights = noise(double.coefficients(&input).unwrap().shape(), 2);
    let [narrow_input, narrow_weights] = [&input, &weights].map(|values| values.mapv(|value| value as f32));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| single.gradient(&narrow_input, narrow_weights.view()).unwrap())
    });
    assert_eq!(one, three);
    assert!(distance(&double.gradient(&input, weights.view()).unwrap(), &one.mapv(f64::from)) < 1e-3);
}

#[test]
fn silence_has_a_finite_gradient_and_a_wrong_shape_is_refused() {
    let network = Network::series(64, &SeriesSettings::default()).unwrap();
    let silence = ArrayD::zeros(vec![64]);
    let weights = noise(network.coefficients(&silence).unwrap().shape(), 0);
    assert!(network.gradient(&silence, weights.view()).unwrap().iter().all(|value| value.is_finite()));
    assert!(matches!(network.gradient(&silence, weights.t()), Err(Error::GradientShape { .. })));
}
