//! Many samples: whether they predict an outcome, and models that score new ones.
//!
//! A [`Cohort`] lists samples without loading them. A [`Study`] looks at each once and settles whatever the
//! [`Config`] leaves open. What it settles is a [`Featuriser`], which can be sent to another process and turns any
//! one sample into a row. The study then gives [`Findings`], or a [`Model`] to save. Samples are points, or
//! files of recordings or images: see [`Kind`].
//!
//! ```
//! use mscat::cohort::{Cohort, Config, Points, Sample, Study};
//!
//! // Eight clouds: the cells of "wide" samples are spread further along the second marker.
//! let sample = |index: usize| {
//!     let (label, spread) = [("narrow", 1.0), ("wide", 2.0)][index % 2];
//!     let cells = ndarray::Array2::from_shape_fn((60, 2), |(cell, marker)| {
//!         ((cell + 60 * index) as f64 * [1.7, 2.9][marker]).sin() * [1.0, spread][marker]
//!     });
//!     Sample::new(format!("s{index}"), Points::named(["CD4", "CD8"], cells)).with("label", label)
//! };
//! let cohort = Cohort::new((0..8).map(sample))?;
//!
//! let study = Study::new(&cohort, &Config::default())?;
//! assert_eq!(study.evaluate()?.headline().auc, Some(1.0));
//! let prediction = study.fit()?.predict(&sample(9))?;
//! assert!(prediction.probabilities[1] > 0.5);
//! # Ok::<(), mscat::cohort::Error>(())
//! ```

mod checksum;
mod config;
mod error;
mod features;
mod input;
mod model;
mod panel;
mod progress;
mod study;

pub use config::{Config, MediaSettings, Preset, Sampling};
pub use error::{Error, Result};
pub use features::{Domain, Features, Featuriser, MediaFeaturiser, PointFeaturiser};
pub use input::{Cohort, Condition, Kind, Matrix, Points, Sample, Source};
pub use model::{Model, Prediction};
pub use panel::{Compensation, Marker, Panel, Preparation, Scale};
pub use progress::{Progress, Stage, Watcher};
pub use study::{
    Confounder, Contender, DrivingCells, Explanation, Findings, Importance, Note, Outcome, Recheck, Study,
};

/// Names in a sentence. A long list is cut short.
fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const MOST: usize = 80;
    let names: Vec<_> = names.into_iter().collect();
    let shown = names.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}

/// Rows of one length as a table.
fn stacked<'a>(rows: impl IntoIterator<Item = &'a [f64]>) -> ndarray::Array2<f64> {
    let rows: Vec<&[f64]> = rows.into_iter().collect();
    let shape = (rows.len(), rows.first().map_or(0, |row| row.len()));
    ndarray::Array2::from_shape_vec(shape, rows.concat()).expect("the rows are of one length")
}
