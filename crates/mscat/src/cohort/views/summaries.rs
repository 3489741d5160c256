//! Each column's mean and deviation.

use super::view::{Role, Rows, View, ridge};

pub const MARKER_SUMMARY: View = View {
    name: "marker_summary",
    role: Role::View,
    reads: "each marker's mean and deviation",
    applies: |context| context.featuriser.points().is_some() && context.featuriser.has_signals(),
    rows: Rows::Own(|_, features, _| Some(features.summary.clone())),
    learner: ridge,
};

pub const CHANNEL_SUMMARY: View = View {
    name: "channel_summary",
    reads: "each channel's mean and deviation",
    applies: |context| context.featuriser.points().is_none(),
    ..MARKER_SUMMARY
};
