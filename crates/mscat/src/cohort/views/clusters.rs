//! The share of a sample's cells in each K-means cluster.

use mscat_classify::{KMeans, Learner, Model, Scaling};
use mscat_progress::in_parallel;
use ndarray::Axis;

use super::view::{Describer, Role, Rows, Training, View};
use crate::cohort::error::Result;

const TILE: usize = 512;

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
        let cells = cells.scattered();
        // A tile meets every fold's clusters while it is in cache.
        let tiles: Vec<_> = cells.axis_chunks_iter(Axis(0), TILE).collect();
        let assigned = in_parallel(&tiles, |&tile| {
            clusterings.iter().map(|own| own.assign(tile)).collect::<Result<Vec<_>, _>>()
        })?;
        let roots = |(fit, clusters): (usize, &KMeans)| {
            let mut counts = vec![0.0; clusters.centres().nrows()];
            assigned.iter().flat_map(|tile| &tile[fit]).for_each(|&cluster| counts[cluster] += 1.0);
            counts.into_iter().map(|count: f64| (count / cells.nrows() as f64).sqrt()).collect()
        };
        Ok(clusterings.iter().enumerate().map(roots).collect())
    }))
}
