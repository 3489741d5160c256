//! Views of where a sample's cells lie among everyone's.

use mscat_atlas::Atlas;
use mscat_classify::Learner;

use super::view::{Role, Rows, View, ridge};

pub const POPULATIONS: View = View {
    name: "populations",
    role: Role::View,
    reads: "abundances in the atlas's neighbourhoods of every size, weighted towards the few that matter",
    applies: |context| context.featuriser.holds_cells() && context.featuriser.has_signals(),
    rows: Rows::Atlas(Atlas::abundances),
    learner: |_| Learner::sparse(),
};

pub const ABUNDANCES: View = View {
    name: "abundances",
    reads: "abundances in clusters of the atlas, at three resolutions",
    rows: Rows::Atlas(Atlas::cluster_abundances),
    learner: ridge,
    ..POPULATIONS
};
