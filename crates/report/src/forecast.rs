//! What a user is told at the start of work that will take minutes. Options are named in backticks.

use mscat::cohort::{Domain, Featuriser};
use mscat::progress::Stage;

use crate::prose::counted;

/// The cheaper way with one cloud whose cells are all linked to each other.
pub const FEWER_LINKS: &str =
    "`neighbours=15` links each point to its nearest alone, which is much faster and gives other features";

/// The sentence for a stage that should take this many more seconds, given any cheaper way to scatter.
pub fn forecast(stage: Stage, seconds: f64, cheaper_scattering: Option<&str>) -> String {
    let (work, cheaper) = match stage {
        Stage::Reading => ("reading", None),
        Stage::Searching => {
            ("finding neighbours", Some("in many dimensions, `search=hnsw` is faster than the exact search"))
        }
        Stage::Preparing | Stage::Scattering => ("scattering", cheaper_scattering),
        Stage::Condensing => ("condensing", None),
        Stage::Validating => ("cross-validating", Some("fewer `permutations` or `repeats` are faster")),
    };
    let time = match (seconds / 60.0).round() as usize {
        minutes @ ..120 => counted(minutes, "minute"),
        minutes => counted((minutes + 30) / 60, "hour"),
    };
    format!("{work} will take about {time}{}", cheaper.map_or(String::new(), |way| format!("; {way}")))
}

/// The cheaper way to scatter a cohort's samples, if there is one.
pub fn cheaper_scattering(featuriser: &Featuriser) -> Option<&'static str> {
    let points = featuriser.points().filter(|points| points.are_cells)?;
    match points.domain {
        Domain::Blocks(..=1000) if points.most_blocks.is_some_and(|most| most <= 5) => None,
        Domain::Blocks(..=1000) => {
            Some("`blocks=5` averages fewer blocks of each sample, which is faster and noisier")
        }
        Domain::Blocks(_) | Domain::Whole | Domain::Condensed(_) => Some("`cells=1000` is much faster"),
        _ => None,
    }
}
