//! Features to predictions: scaling, PCA, classifiers, cross-validation grouped by patient, and the
//! statistics that say how far to trust the result. Nothing here knows where the features came from.
//!
//! A [`Design`] gives each sample its class and its *patient*: any group whose samples are not independent, such as a
//! speaker or a batch. A [`Learner`] is a recipe, which [`CrossValidation`] tests on held-out patients and
//! [`Learner::fit`] turns into a [`Classifier`]. [`Scaler`], [`Pca`], [`KMeans`] and [`Svm`] also serve alone.
//! Tables are `ndarray` 0.16 views, with one row per sample.
//!
//! Every fitted value can be saved with serde, and the same input gives the same bytes in any process and on
//! any number of threads.
//!
//! ```
//! use mscat_classify::{CrossValidation, Design, Learner, Resampling, Splitting};
//! use mscat_classify::ndarray::Array2;
//!
//! // Twelve patients with two samples each; the first feature follows the label.
//! let labels = (0..24).map(|sample| if sample < 12 { "healthy" } else { "ill" });
//! let design = Design::new(labels, (0..24).map(|sample| sample / 2))?;
//! let features = Array2::from_shape_fn((24, 2), |(sample, column)| match column {
//!     0 => (sample / 12) as f64 + 0.1 * (sample as f64).sin(),
//!     _ => (sample as f64).cos(),
//! });
//!
//! let (learner, folds) = (Learner::default(), design.folds(&Splitting::default())?);
//! let validation = CrossValidation::new(&learner, &design, &folds, features.view())?;
//! let evaluation = validation.evaluate(&Resampling::default())?;
//! assert_eq!(evaluation.accuracy.value, 1.0);
//! assert!(validation.p_value(199, 0)?.is_some_and(|p| p < 0.05));
//!
//! let classifier = learner.fit(features.view(), &design)?;
//! assert_eq!(classifier.predict(features.view())?, design.labels());
//! # Ok::<(), mscat_classify::Error>(())
//! ```
//!
//! # Any outcome, and several views
//!
//! A [`Target`] may also be ordered classes, numbers or survival, and a design may have [`Covariates`]. Each
//! [`FeatureView`] is a table with its own learner. [`compare`] cross-validates them and their blend, [`Predictor`]
//! fits that blend to all rows, and [`judge`] scores its predictions of new rows. [`associate`] and
//! [`associate_columns`] test what follows the outcome.
//!
//! ```
//! use mscat_classify::ndarray::Array2;
//! use mscat_classify::{Design, FeatureView, Learner, Predictor, Splitting, Target, ValidationPlan, compare};
//! use mscat_progress::UNWATCHED;
//!
//! let ages: Vec<f64> = (0..30).map(|row| 20.0 + 2.0 * f64::from(row)).collect();
//! let telling = Array2::from_shape_fn((30, 3), |(row, column)| ages[row] + ((row * 7 + column) as f64).sin());
//! let idle = Array2::from_shape_fn((30, 5), |(row, column)| ((row * row + 3 * column) as f64).cos());
//! let views = [telling, idle].map(|table| FeatureView::blended(Learner::default(), table));
//! let design = Design::of(Target::Numbers(ages), 0..30)?;
//!
//! let comparison = compare(&design, &views, &ValidationPlan::default(), UNWATCHED)?;
//! assert!(comparison.headline.r_squared.is_some_and(|share| share > 0.95));
//! assert!(comparison.weights[0] > 0.9);
//!
//! let predictor = Predictor::fit(&design, &views, &Splitting::default(), UNWATCHED)?;
//! let predictions = predictor.predict(&[views[0].table.view(), views[1].table.view()], None)?;
//! assert!((predictions.values[0] - 20.0).abs() < 3.0);
//! # Ok::<(), mscat_classify::Error>(())
//! ```

mod association;
mod calibration;
mod classifier;
mod design;
mod eigen;
mod error;
mod interop;
mod kmeans;
mod learner;
mod linalg;
mod linear;
mod metric;
mod pairs;
mod pca;
mod predictions;
mod predictor;
mod quiet;
mod scaling;
mod survival;
mod svm;
mod tree;
mod validate;

pub use association::{Association, ColumnAssociations, Factor, associate, associate_columns};
pub use calibration::{Calibration, CalibrationPoint};
pub use classifier::Classifier;
pub use design::{Covariates, Design, Fold, Measure, Splitting, Target};
pub use error::{Error, Result};
pub use kmeans::KMeans;
pub use learner::{Learner, Model};
pub use metric::Metric;
pub use pca::{Components, Pca};
pub use predictions::Predictions;
pub use predictor::Predictor;
pub use scaling::{ColumnGroup, Scaler, Scaling};
pub use survival::{KaplanMeier, LogRank, RiskGroups, SurvivalStep};
pub use svm::{Svm, SvmGrid, SvmParameters};
pub use tree::{Condition, Leaf, Side, Tree, TreeLimits};
pub use validate::{
    Adjusted, Comparison, CrossValidation, Estimate, Evaluation, FeatureView, FoldTables, Gain, Performance,
    Resampling, Splits, ValidationPlan, compare, concordance_index, judge,
};

// Callers need the same versions of these.
pub use {linfa, ndarray};
