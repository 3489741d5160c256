//! linfa's traits, so that these steps and models can stand in a linfa pipeline.
//!
//! Where a type has a method of the same name, Rust prefers it, so call the trait's as `Fit::fit(&learner, &dataset)`.

use std::fmt::Display;
use std::str::FromStr;

use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace, Transformer};
use linfa::{DatasetBase, Label};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use crate::error::check_setting;
use crate::{Classifier, Components, Design, Error, Learner, Pca, Result, Scaler, Scaling};

type Table<D> = ArrayBase<D, Ix2>;

impl From<linfa::Error> for Error {
    fn from(error: linfa::Error) -> Self {
        Self::Linfa(error.to_string())
    }
}

/// Fits to a dataset of labelled rows. A dataset has no groups, so its rows must be independent of each other.
///
/// ```
/// use mscat_classify::linfa::prelude::*;
/// use mscat_classify::ndarray::{Array1, Array2};
/// use mscat_classify::{Error, Learner};
///
/// let records = Array2::from_shape_fn((40, 3), |(row, column)| (row % 2) as f64 + 0.1 * ((row + column) as f64).sin());
/// let mut dataset = Dataset::new(records, Array1::from_shape_fn(40, |row| row % 2));
/// let accuracies: Result<_, Error> = dataset.cross_validate_single(4, &[Learner::default()], |predicted, truth| {
///     Ok(predicted.confusion_matrix(truth)?.accuracy())
/// });
/// assert_eq!(accuracies?[0], 1.0);
/// # Ok::<(), Error>(())
/// ```
impl<D: Data<Elem = f64>, T: AsSingleTargets<Elem: Label + Display>> Fit<Table<D>, T, Error> for Learner {
    type Object = Classifier;

    fn fit(&self, dataset: &DatasetBase<Table<D>, T>) -> Result<Classifier> {
        check_unweighted(dataset)?;
        let labels = dataset.targets().as_single_targets().to_vec();
        Learner::fit(self, dataset.records().view(), &Design::independent(&labels)?)
    }
}

/// Predicts labels of the type that the classifier was fitted to: `usize`, `bool` or `String`.
///
/// # Panics
/// linfa's trait cannot return an error. So this panics where [`Classifier::predict`] fails, and if a class's name is
/// not a label of the type asked for.
impl<D: Data<Elem = f64>, L: Label + FromStr> PredictInplace<Table<D>, Array1<L>> for Classifier {
    fn predict_inplace(&self, records: &Table<D>, targets: &mut Array1<L>) {
        let label = |name: &String| {
            name.parse().unwrap_or_else(|_| panic!("class {name:?} is not a label of this type"))
        };
        let labels: Vec<L> = self.classes().iter().map(label).collect();
        let classes = Classifier::predict(self, records.view()).unwrap_or_else(|error| panic!("{error}"));
        *targets = classes.into_iter().map(|class| labels[class].clone()).collect();
    }

    fn default_target(&self, records: &Table<D>) -> Array1<L> {
        Array1::default(records.nrows())
    }
}

impl<D: Data<Elem = f64>, T> Fit<Table<D>, T, Error> for Scaling {
    type Object = Scaler;

    fn fit(&self, dataset: &DatasetBase<Table<D>, T>) -> Result<Scaler> {
        check_unweighted(dataset)?;
        Scaler::fit(dataset.records().view(), self)
    }
}

/// Finds the components of the centred records.
impl<D: Data<Elem = f64>, T> Fit<Table<D>, T, Error> for Components {
    type Object = Pca;

    fn fit(&self, dataset: &DatasetBase<Table<D>, T>) -> Result<Pca> {
        check_unweighted(dataset)?;
        Pca::fit(dataset.records().view(), &Scaling::Centre, *self)
    }
}

/// Lets a fitted step transform a table, or the records of a dataset.
macro_rules! transformer {
    ($step:ty) => {
        impl<D: Data<Elem = f64>> Transformer<&Table<D>, Result<Array2<f64>>> for $step {
            fn transform(&self, records: &Table<D>) -> Result<Array2<f64>> {
                <$step>::transform(self, records.view())
            }
        }

        impl<D: Data<Elem = f64>, T>
            Transformer<DatasetBase<Table<D>, T>, Result<DatasetBase<Array2<f64>, T>>> for $step
        {
            fn transform(&self, dataset: DatasetBase<Table<D>, T>) -> Result<DatasetBase<Array2<f64>, T>> {
                let records = <$step>::transform(self, dataset.records().view())?;
                Ok(DatasetBase::new(records, dataset.targets).with_weights(dataset.weights))
            }
        }
    };
}

transformer!(Scaler);
transformer!(Pca);

/// Nothing here fits weighted rows, and to ignore the weights would give a wrong result.
fn check_unweighted<D: Data<Elem = f64>, T>(dataset: &DatasetBase<Table<D>, T>) -> Result<()> {
    let weights = dataset.weights.len();
    check_setting(weights == 0, "the number of the dataset's row weights", weights, "zero")
}
