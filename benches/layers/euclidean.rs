//! Scattering of simulated time series and images.

use criterion::{Criterion, criterion_group, criterion_main};
use mscat::euclidean::{FeatureSettings, ImageSettings, Network, SeriesSettings, recording_rows};
use mscat_datasets::clouds::white_noise;

fn series(criterion: &mut Criterion) {
    let batch = white_noise(32, 8192, 0).mapv(|value| value as f32);
    let network = Network::series(8192, &SeriesSettings::default()).unwrap();
    criterion.bench_function("series/32 x 8192", |b| b.iter(|| network.coefficients(&batch).unwrap()));
}

fn recordings(criterion: &mut Criterion) {
    let noise = white_noise(1, 6000, 0).mapv(|value| value as f32).into_flat().to_vec();
    let recordings: Vec<_> = (2000..6000).step_by(40).map(|length| &noise[..length]).collect();
    let settings = SeriesSettings { invariance: Some(512.0), ..Default::default() };
    criterion.bench_function("series/100 of unequal length", |b| {
        b.iter(|| recording_rows(&recordings, &settings, &FeatureSettings::pooled()).unwrap())
    });
}

fn filters(criterion: &mut Criterion) {
    criterion.bench_function("images/filters for 480 x 640", |b| {
        b.iter(|| Network::<f32>::image([480, 640], &ImageSettings::default()).unwrap())
    });
}

fn images(criterion: &mut Criterion) {
    for (count, side) in [(256, 28), (16, 128)] {
        let batch = white_noise(count, side * side, 0)
            .mapv(|value| value as f32)
            .into_shape_with_order((count, side, side))
            .unwrap();
        let network = Network::image([side, side], &ImageSettings::default()).unwrap();
        criterion.bench_function(&format!("images/{count} x {side} x {side}"), |b| {
            b.iter(|| network.coefficients(&batch).unwrap())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = series, recordings, filters, images
}
criterion_main!(benches);
