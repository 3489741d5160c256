//! Views of the scattering moments, which describe the shape of a whole cloud.

use mscat_classify::{Components, Learner, Model, Scaling};

use super::view::{Describer, Role, Rows, Training, View, ridge};
use crate::cohort::error::Result;
use crate::cohort::featurise::Featuriser;

pub const OF_POINTS: View = View {
    name: "scattering",
    role: Role::View,
    reads: "means, deviations and roots of scattering moments",
    applies: |context| context.featuriser.points().is_some() && context.featuriser.has_signals(),
    rows: Rows::Own(|_, features, _| Some(features.inputs.clone())),
    learner: |context| context.featuriser.learner(),
};

pub const OF_MEDIA: View = View {
    reads: "logarithms of scattering coefficients, averaged over segments",
    applies: |context| context.featuriser.points().is_none(),
    ..OF_POINTS
};

pub const PAPER: View = View {
    name: "paper",
    role: Role::Baseline,
    reads: "10 principal components of the moments (for cells, to order 3)",
    applies: |context| {
        (OF_POINTS.applies)(context) && (context.has_classes || context.recipe.headline.is_some())
    },
    rows: Rows::Own(|_, features, cells| {
        Some(features.moments[..features.moments.len() - cells.spatial.observed.len()].to_vec())
    }),
    learner: |_| Learner {
        scaling: Scaling::Centre,
        pca: Some(Components::default()),
        model: Model::Tree { depth: None },
    },
};

pub const FIRST_ORDER: View = View {
    name: "first_order",
    role: Role::Baseline,
    reads: "the scattering up to order 1, which is about what a spectrogram holds",
    applies: OF_MEDIA.applies,
    rows: Rows::Learnt(first_order),
    learner: ridge,
};

fn first_order(training: &Training<'_>) -> Result<Describer> {
    let orders =
        if let Featuriser::Media(media) = training.featuriser { media.0.orders()? } else { Vec::new() };
    Ok(Box::new(move |features, _| {
        let low = features.inputs.iter().zip(&orders).filter(|&(_, &order)| order <= 1);
        Ok(vec![low.map(|(&value, _)| value).collect()])
    }))
}
