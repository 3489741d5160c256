//! The methods that are tried, and what an evaluation found.

use std::sync::Arc;

use mscat_classify::{Estimate, Evaluation};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Confounder, Note};
use crate::cohort::{Config, Kind, Marker, Preset, Scale};
use crate::{Results, Row};

/// A p-value below this is taken as evidence.
pub const LEVEL: f64 = 0.05;

/// A way to predict the label, tried on the same folds as the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contender {
    /// The default model.
    Scattering,
    /// The paper's classifier.
    Paper,
    /// Each marker's mean and standard deviation.
    MarkerSummary,
    /// The share of cells in each K-means cluster.
    ClusterProportions,
    /// The mean of a Gaussian kernel over the cells.
    KernelMeanEmbedding,
    /// The number of cells, which should predict nothing.
    CellCount,
    /// Time, barcodes, DNA and the like, which should predict nothing.
    TechnicalChannels,
    /// For recordings and images, the scattering up to order 1: about what a spectrogram holds.
    FirstOrder,
    /// For recordings and images, each channel's mean and standard deviation.
    ChannelSummary,
    /// A recording's length or an image's area, where they vary.
    Size,
}

impl Contender {
    /// All of them, in the order of the rows.
    pub const ALL: [Self; 10] = [
        Self::Scattering,
        Self::Paper,
        Self::MarkerSummary,
        Self::ClusterProportions,
        Self::KernelMeanEmbedding,
        Self::CellCount,
        Self::TechnicalChannels,
        Self::FirstOrder,
        Self::ChannelSummary,
        Self::Size,
    ];

    /// The name of its row.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scattering => "scattering",
            Self::Paper => "paper",
            Self::MarkerSummary => "marker_summary",
            Self::ClusterProportions => "cluster_proportions",
            Self::KernelMeanEmbedding => "kernel_mean_embedding",
            Self::CellCount => "cell_count",
            Self::TechnicalChannels => "technical_channels",
            Self::FirstOrder => "first_order",
            Self::ChannelSummary => "channel_summary",
            Self::Size => "size",
        }
    }

    /// Whether it is a check that a sound experiment leaves at chance.
    pub fn is_control(self) -> bool {
        matches!(self, Self::CellCount | Self::TechnicalChannels | Self::Size)
    }

    /// The plain summaries that scattering must improve on.
    pub(super) fn summary_of(kind: Kind) -> Self {
        if kind == Kind::Points { Self::MarkerSummary } else { Self::ChannelSummary }
    }

    /// What it reads and how it learns, in words.
    pub fn description(self, preset: Preset) -> &'static str {
        match self {
            Self::Scattering => "means, deviations and roots of scattering moments; ridge",
            Self::Paper => "10 principal components of the moments (for cells, to order 3); decision tree",
            Self::MarkerSummary => "each marker's mean and deviation; ridge",
            Self::ClusterProportions if preset == Preset::Paper => {
                "shares of 3 K-means clusters; decision tree"
            }
            Self::ClusterProportions => "roots of the shares of 12 K-means clusters; ridge",
            Self::KernelMeanEmbedding => "mean of 512 random Fourier features of a Gaussian kernel; ridge",
            Self::CellCount => "the number of cells alone; ridge",
            Self::TechnicalChannels => "time, barcodes, DNA and the like alone; ridge",
            Self::FirstOrder => "the same up to order 1; ridge",
            Self::ChannelSummary => "each channel's mean and deviation; ridge",
            Self::Size => "the length or area alone; ridge",
        }
    }
}

impl From<Preset> for Contender {
    fn from(preset: Preset) -> Self {
        if preset == Preset::Paper { Self::Paper } else { Self::Scattering }
    }
}

/// How one sample fared when it was held out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// The sample.
    pub name: String,
    /// The patient, or other group, that it came from.
    pub patient: String,
    /// Its class, as a position in [`Findings::classes`].
    pub class: usize,
    /// The number of its cells or points.
    pub points: usize,
    /// The headline model's mean score for each class; higher is likelier.
    pub scores: Vec<f64>,
}

/// Whether a cohort's samples predict their labels, and how far to trust that.
#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// The methods side by side.
    #[serde(flatten)]
    pub results: Results,
    /// What the samples are.
    pub kind: Kind,
    /// The column that was predicted.
    pub label: String,
    /// The column of patients, if there is one.
    pub group: Option<String>,
    /// The names of the classes.
    pub classes: Vec<String>,
    /// The headline model's AUC less that of the marker summaries, on the same patients.
    pub gain_over_summary: Option<Estimate>,
    /// What else the label may follow.
    pub confounders: Vec<Confounder>,
    /// What was chosen, left out or found odd.
    pub notes: Vec<Note>,
    /// Each sample's held-out scores.
    pub samples: Vec<Outcome>,
    /// The markers that were used.
    pub markers: Vec<Marker>,
    /// What was done to their values.
    pub transform: Scale,
    /// Every settled setting, in words.
    pub settings: Vec<(&'static str, String)>,
    /// What was asked for.
    pub config: Config,
    /// Each row's method, curves and confusion table.
    #[serde(skip)]
    pub evaluations: Vec<(Contender, Evaluation)>,
    /// The default model's inputs, where they are the same on every fold.
    #[serde(skip)]
    pub(super) inputs: Option<Arc<Array2<f64>>>,
}

impl Findings {
    /// A method's row, if it was tried.
    pub fn row(&self, method: Contender) -> Option<&Row> {
        self.results.rows.iter().find(|row| row.name == method.name())
    }

    /// The row of the preset's model, which comes first.
    pub fn headline(&self) -> &Row {
        &self.results.rows[0]
    }

    /// What a method read of these samples and how it learnt, in words.
    pub fn describe(&self, method: Contender) -> &'static str {
        match method {
            Contender::Scattering if self.kind != Kind::Points => {
                "logarithms of scattering coefficients, averaged over segments; ridge"
            }
            _ => method.description(self.config.preset),
        }
    }

    /// Whether the headline model does better than shuffled labels do.
    pub fn is_predictive(&self) -> bool {
        self.headline().p_value.is_some_and(|p| p < LEVEL)
    }

    /// The controls that predict the label, though they should not.
    pub fn failed_controls(&self) -> impl Iterator<Item = (Contender, &Row)> {
        let controls = Contender::ALL.into_iter().filter(|method| method.is_control());
        let rows = controls.filter_map(|method| Some((method, self.row(method)?)));
        rows.filter(|(_, row)| row.p_value.is_some_and(|p| p < LEVEL))
    }
}
