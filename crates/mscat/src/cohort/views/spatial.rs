//! Views of where the cells lie in tissue.

use mscat_classify::Learner;

use super::view::{Role, Rows, View};

pub const SPATIAL: View = View {
    name: "spatial",
    role: Role::View,
    reads: "how cell types and markers cluster, mix and avoid each other at each distance",
    applies: |context| context.featuriser.spatial().is_some(),
    rows: Rows::Own(|_, _, cells| Some(cells.spatial.observed.clone())),
    // One pair of types may hold the whole difference, among a thousand pairs.
    learner: |_| Learner::sparse(),
};

/// A baseline and no control: composition sets how noisy the features are, which is no fault of an experiment.
pub const SPATIAL_SHUFFLED: View = View {
    name: "spatial_shuffled",
    role: Role::Baseline,
    reads: "the spatial features, with the cells of each image shuffled over its positions",
    rows: Rows::Own(|_, _, cells| Some(cells.spatial.shuffled.clone())),
    ..SPATIAL
};
