//! linfa's `Transformer` for the featurisers, so that scattering can be the first step of a linfa pipeline.

use mscat_classify::linfa::dataset::Records;
use mscat_classify::linfa::traits::Transformer;
use mscat_progress::UNWATCHED;
use ndarray::Array2;
use rayon::prelude::*;

use crate::cohort::{self, Featuriser, Sample};
use crate::manifold::{Cloud, Transform, TransformError};

/// Clouds or samples as linfa's records. Its `Transformer` turns them into a table with one row for each.
///
/// ```
/// use mscat::classify::linfa::traits::Transformer;
/// use mscat::{Batch, Cloud, Transform};
///
/// let ellipses = [1.0, 2.0].map(|width| {
///     mscat::ndarray::Array2::from_shape_fn((60, 2), |(i, k)| [width * (i as f64).cos(), (i as f64).sin()][k])
/// });
/// let clouds = ellipses.each_ref().map(|points| Cloud::from(points.view()));
/// assert_eq!(Transform::default().transform(Batch(&clouds))?.nrows(), 2);
/// # Ok::<(), mscat::TransformError>(())
/// ```
#[derive(Debug)]
pub struct Batch<'a, T>(pub &'a [T]);

impl<T> Records for Batch<'_, T> {
    type Elem = f64;

    fn nsamples(&self) -> usize {
        self.0.len()
    }

    /// Clouds and samples have no features until they are transformed.
    fn nfeatures(&self) -> usize {
        0
    }
}

/// Each row holds the [roots](crate::scatter::Moments::roots) of a cloud's moments.
///
/// A spectral or mesh method estimates its open settings from each cloud. For rows that compare, fix those first with
/// [`Method::settled_on`](crate::Method::settled_on).
impl Transformer<Batch<'_, Cloud<'_>>, Result<Array2<f64>, TransformError>> for Transform {
    fn transform(&self, Batch(clouds): Batch<'_, Cloud<'_>>) -> Result<Array2<f64>, TransformError> {
        let row = |&cloud: &Cloud<'_>| Ok(self.moments(cloud)?.roots().into_iter().collect());
        // Collected in two steps, so that the error is the first cloud's on any number of threads.
        let rows: Vec<Result<Vec<f64>, TransformError>> = clouds.par_iter().map(row).collect();
        let rows: Vec<_> = rows.into_iter().collect::<Result<_, _>>()?;
        match rows.iter().position(|row| row.len() != rows[0].len()) {
            Some(cloud) => Err(TransformError::UnequalSignals { cloud }),
            None => Ok(table(&rows)),
        }
    }
}

/// Each row holds a sample's [`inputs`](cohort::Features::inputs).
impl Transformer<Batch<'_, Sample>, cohort::Result<Array2<f64>>> for Featuriser {
    fn transform(&self, Batch(samples): Batch<'_, Sample>) -> cohort::Result<Array2<f64>> {
        let rows: Vec<_> =
            self.features_of(samples, UNWATCHED)?.into_iter().map(|features| features.inputs).collect();
        Ok(table(&rows))
    }
}

fn table(rows: &[Vec<f64>]) -> Array2<f64> {
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    Array2::from_shape_vec(shape, rows.concat()).expect("the rows are equally long")
}

#[cfg(test)]
mod tests {
    use mscat_datasets::clouds::white_noise;

    use super::*;
    use crate::cohort::{Cohort, Config, Points, Study};

    #[test]
    fn clouds_give_their_roots_in_order_unless_their_signals_differ() {
        let points = [white_noise(50, 2, 0), white_noise(70, 2, 1), white_noise(50, 3, 2)];
        let clouds = points.each_ref().map(|points| Cloud::from(points.view()));
        let transform = Transform::default();
        let table = transform.transform(Batch(&clouds[..2])).unwrap();
        assert_eq!(table.row(1), transform.moments(clouds[1]).unwrap().roots().flatten());
        assert!(matches!(
            transform.transform(Batch(&clouds)),
            Err(TransformError::UnequalSignals { cloud: 2 })
        ));
    }

    #[test]
    fn samples_give_their_inputs_in_order() {
        let sample =
            |seed| Sample::new(format!("s{seed}"), Points::named(["CD4", "CD8"], white_noise(60, 2, seed)));
        let samples = [0, 1, 2].map(sample);
        let study = Study::new(&Cohort::new(samples.clone()).unwrap(), &Config::default()).unwrap();
        let table = study.featuriser().transform(Batch(&samples)).unwrap();
        assert_eq!(table.row(2).to_vec(), study.featuriser().features(&samples[2]).unwrap().inputs);
    }
}
