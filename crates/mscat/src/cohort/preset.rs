//! Whole recipes, as data.

use serde::{Deserialize, Serialize};

/// A whole recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Blocks of equal size, and one ridge model for each view of the samples, blended.
    #[default]
    Default,
    /// Whole samples, `log-l1`, ten principal components of the moments, and a decision tree.
    Paper,
}

/// The order of the paper's moments.
pub(super) const PAPER_ORDER: usize = 3;

/// What a preset decides.
pub(super) struct Recipe {
    /// The view that heads the results alone, in place of the blend.
    pub headline: Option<&'static str>,
    /// The highest order of the moments, if not the transform's usual one.
    pub order: Option<usize>,
    pub takes_samples_whole: bool,
    pub takes_log_l1: bool,
    /// The K-means clusters of the baseline, and whether a tree reads their shares.
    pub clusters: usize,
    pub clusters_by_tree: bool,
    pub permutations: usize,
}

impl Preset {
    pub(super) fn recipe(self) -> &'static Recipe {
        match self {
            Self::Default => &Recipe {
                headline: None,
                order: None,
                takes_samples_whole: false,
                takes_log_l1: false,
                clusters: 12,
                clusters_by_tree: false,
                permutations: 999,
            },
            Self::Paper => &Recipe {
                headline: Some("paper"),
                order: Some(PAPER_ORDER),
                takes_samples_whole: true,
                takes_log_l1: true,
                clusters: 3,
                clusters_by_tree: true,
                // Each shuffle grows every fold's tree again.
                permutations: 199,
            },
        }
    }
}
