//! Many samples: whether they predict an outcome, through which cells, and models that score new ones.
//!
//! A [`Cohort`] lists samples without loading them. A [`Study`] looks at each once and settles whatever the
//! [`Config`] leaves open. What it settles is a [`Featuriser`], which can be sent to another process and turns any
//! one sample into a row. The study then gives [`Findings`], or a [`Model`] to save. Both are plain data, which
//! `mscat_report` puts in words. Samples are points, or files of recordings or images: see [`Kind`].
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

// The stages, in the order that data passes through them.
mod error;
mod preset;

mod config;
mod note;

mod input;

mod design;

mod featurise;

mod inspect;

mod views;

mod evaluate;

mod model;

mod slide;
mod study;

pub use config::{ClassifierKind, Config, MediaSettings, OutcomeKind, Sampling, ShapeDefaults};
pub use design::Outcome;
pub use error::{Error, Result};
pub use evaluate::{
    Architecture, Arrangement, CellScores, Confounder, Explanation, Factor, Findings, Importance,
    MarkerResult, MethodResult, Niche, Niches, Picture, PicturedCell, PopulationSearch, Protocol, Recheck,
    Relation, SampleScore, Sign, TypeResult,
};
pub use featurise::{Domain, Features, Featuriser, Kind, MediaFeaturiser, PointFeaturiser};
pub use input::{Cohort, Sample};
pub use model::{Caution, Model, Prediction};
pub use mscat_cells::{Compensation, Condition, Marker, Matrix, Panel, Points, Preparation, Scale, Source};
pub use mscat_progress::{Progress, Stage, Watcher};
pub use note::Note;
pub use preset::Preset;
pub use slide::Slide;
pub use study::Study;
pub use views::Role;

pub use crate::results::LEVEL;
