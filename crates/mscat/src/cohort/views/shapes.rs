//! Views of what scattering's modulus discards of a series: sign and phase.

use super::view::{Role, Rows, View, ridge};
use crate::cohort::featurise::{EXCEEDANCE_ROW, Featuriser, PHASE_ROW};

pub const EXCEEDANCES: View = View {
    name: EXCEEDANCE_ROW,
    role: Role::View,
    reads: "the time that the series, its differences and its wavelet responses spend above each of some levels",
    applies: |context| matches!(context.featuriser, Featuriser::Media(media) if media.0.has_shapes()),
    rows: Rows::Own(|_, features, _| features.views.get(EXCEEDANCE_ROW).cloned()),
    learner: ridge,
};

pub const PHASE_HARMONICS: View = View {
    name: PHASE_ROW,
    reads: "how the phases of its wavelet responses line up across scales",
    rows: Rows::Own(|_, features, _| features.views.get(PHASE_ROW).cloned()),
    ..EXCEEDANCES
};
