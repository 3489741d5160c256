//! What a study chose, left out or found odd, and why a model withholds a prediction.

use mscat::cells::{self, listed};
use mscat::cohort::{Caution, Note, OutcomeKind};

use super::columns::{cell_note, relabelling};
use crate::prose::{counted, in_prose, percent, quoted};

/// A note as a sentence or two.
pub fn note(note: &Note) -> String {
    match note {
        Note::Cells(note) => cell_note(note),
        Note::TooFewPoints { fewest, samples, by_class } => {
            let classes = match by_class.is_empty() {
                true => String::new(),
                false => format!(" By class, the samples left out are {}.", tally(by_class)),
            };
            format!(
                "Left out, for having fewer than {fewest} points: {}.{classes} The size of a block is set by `cells`.",
                tally(samples)
            )
        }
        Note::CellsLost { by_class } => format!("By class, the cells left out are {}.", tally(by_class)),
        Note::Copies(pairs) => format!(
            "These hold the same values, so no fold parts them: {}.",
            listed(pairs.iter().map(in_prose))
        ),
        Note::EqualSize { points } => format!(
            "The number of points follows the outcome, by chance or not, so only {points} random points of each sample \
             are used. That is the smallest sample's size; `cells` leaves out smaller samples."
        ),
        Note::Outcome { column, kind, levels } => outcome(&quoted(column), *kind, levels),
        Note::Pooled { samples, groups } => format!(
            "Samples of one individual with one outcome are pooled and count once: {samples} samples give {groups} \
             predictions."
        ),
        Note::FacesUnused { without_faces } => format!(
            "Faces are missing from {}, so all the shapes are taken as points.",
            counted(*without_faces, "sample")
        ),
        Note::SeesPlacement => {
            "The signals are the coordinates, so moving or turning a shape changes its features. If the shapes are not \
             aligned, leave out `signals`."
                .into()
        }
        Note::OrderUnused => {
            "Neighbouring rows are alike, as when cells are sorted by cluster. Their order is not used. If the rows are \
             the instants of a time series, add `kind=series`."
                .into()
        }
        Note::Paired => {
            "The design is paired, so each individual's samples are compared with one another.".into()
        }
        Note::Tubes(tubes) => format!(
            "The samples are {} tubes with different panels, which are joined for each individual: {}.",
            tubes.len(),
            tubes.iter().map(|markers| format!("({})", in_prose(markers))).collect::<Vec<_>>().join(", "),
        ),
        Note::TubeMissing { groups } => format!("Left out, for lacking a tube: {}.", listed(groups)),
        Note::Restates { columns } => format!(
            "Taken to be another outcome, or this one in other words, and so no confounder: {}. Name a column with \
             `batch` to check it.",
            listed(columns.iter().map(quoted)),
        ),
        Note::CovariateFilled { column, samples } => format!(
            "The covariate {} is missing for {}. They are kept, and that it is missing is a covariate too.",
            quoted(column),
            listed(samples),
        ),
        Note::Cautioned(samples) => format!(
            "These samples are unlike those that the model was trained on, but count in its score: {}.",
            listed(samples)
        ),
        Note::TrainedOn(samples) => format!(
            "Left out {} that the model was trained on: {}.",
            counted(samples.len(), "sample"),
            listed(samples)
        ),
    }
}

fn outcome(column: &str, kind: OutcomeKind, levels: &[String]) -> String {
    match kind {
        OutcomeKind::Class => format!("{column} is taken as classes. Give `outcome` to change that."),
        OutcomeKind::Ordinal => {
            format!(
                "The classes of {column} are ordered {}. Give `levels` to change that.",
                levels.join(" < ")
            )
        }
        OutcomeKind::Number => {
            format!(
                "{column} holds many distinct numbers, so it is predicted as one. For classes give `outcome=class`."
            )
        }
        OutcomeKind::Survival => format!("{column} is taken as the time to an event."),
    }
}

/// `a (3), b (5)`.
fn tally(counts: &[(String, usize)]) -> String {
    listed(counts.iter().map(|(name, count)| format!("{name} ({count})")))
}

/// Why a sample's prediction should not be trusted, as a clause about that sample.
pub fn caution(caution: &Caution) -> String {
    match caution {
        Caution::Cells(caution) => file_caution(caution),
        Caution::SmallerThanBlock { points, block } => {
            format!("it has {points} points, fewer than the model's blocks of {block}")
        }
        Caution::Fractions => {
            "it holds fractions, but the model takes raw counts and transforms them itself".into()
        }
        Caution::OutOfRange { means, spreads } => {
            let means = means.iter().map(|name| format!("mean of {name}"));
            let spreads = spreads.iter().map(|name| format!("spread of {name}"));
            format!("it is far outside the training range in {}", listed(means.chain(spreads)))
        }
        Caution::UnusualFeatures { share } => {
            format!("{} of its features are far outside the training range", percent(*share))
        }
    }
}

fn file_caution(caution: &cells::Caution) -> String {
    match caution {
        cells::Caution::Relabelled(found) => {
            format!("it may have other antibodies: {}", listed(found.iter().map(relabelling)))
        }
        cells::Caution::NotCompensated => {
            "the training files were compensated, but its markers seem not to be".into()
        }
        cells::Caution::NewSpillover => "it has a spillover matrix to apply, as no training file had".into(),
        cells::Caution::Transformed { markers } => {
            format!("the training files were raw, but it looks transformed already in {}", in_prose(markers))
        }
        cells::Caution::Unmeasured { markers } => {
            format!("it has only zeros for {}, which seem not to have been measured", in_prose(markers))
        }
        cells::Caution::UnknownCellTypes { types } => {
            format!("many of its cells are of types that the model never saw: {}", in_prose(types))
        }
    }
}
