//! The share of a sample's cells in each K-means cluster.

use mscat_classify::{KMeans, Learner, Model, Scaling};
use mscat_progress::in_parallel;

use super::view::{Describer, Role, Rows, Training, View};
use crate::cohort::error::Result;

pub const CLUSTER_PROPORTIONS: View = View {
    name: "cluster_proportions",
    role: Role::Baseline,
    reads: "roots of the shares of K-means clusters (12, or the paper's 3)",
    applies: |context| context.featuriser.has_own_points(),
    rows: Rows::Learnt(learn),
    learner: |context| match context.recipe.clusters_by_tree {
        true => Learner { scaling: Scaling::Centre, pca: None, model: Model::Tree { depth: None } },
        false => Learner::default(),
    },
};

fn learn(training: &Training<'_>) -> Result<Describer> {
    let clusterings = in_parallel(training.sets, |set| {
        let cells = training.cells(set);
        KMeans::fit(cells.view(), training.recipe.clusters.min(cells.nrows()), training.seed)
    })?;
    // A root evens out the sampling noise of large and small shares.
    Ok(Box::new(move |_, cells| {
        let shares = KMeans::proportions_of_each(&clusterings, cells.scattered().view())?;
        Ok(shares.iter().map(|shares| shares.iter().map(|share| share.sqrt()).collect()).collect())
    }))
}
