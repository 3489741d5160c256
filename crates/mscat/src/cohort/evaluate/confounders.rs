//! Whether the outcome follows something other than the cells, and what is left of the result without it.

use std::collections::BTreeSet;

use mscat_classify::{Association, Design, Factor as Tested, Fold, associate};
use serde::Serialize;

use super::nesting::{follows_from_outcome, nests_in_outcome, separates_outcome};
use super::suspects::{Factor, Standing, Suspect, Values};
use crate::Row;
use crate::cohort::LEVEL;
use crate::cohort::config::Config;
use crate::cohort::design::{Labelling, count_distinct};
use crate::cohort::error::Result;
use crate::cohort::input::Sample;
use crate::cohort::note::Note;

/// More batches than this are not held out one by one, but in `SETS` sets.
const MOST_BATCHES: usize = 50;
const SETS: usize = 10;
/// Fewer rows than this with a value say nothing.
const FEWEST_KNOWN: usize = 4;
/// Dates that part 4 samples from 4 have p = 0.029. With 199 shuffles, one seed in eight would let them pass.
const FEWEST_SHUFFLES: usize = 999;

/// Something about the samples other than their cells, and how far the outcome follows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confounder {
    /// What it is.
    pub factor: Factor,
    /// Each of its values, with the number of rows of each class, or of all rows if there are no classes. Empty for
    /// numbers.
    pub levels: Vec<(String, Vec<usize>)>,
    /// How far the outcome follows it, from 0 to 1: see [`Association::effect`].
    pub association: f64,
    /// How often shuffled outcomes follow it as far.
    pub p_value: f64,
    /// The samples that look differently processed; empty for any other factor.
    pub flagged: Vec<String>,
    /// The result without the flagged samples, or with each batch held out in turn.
    pub recheck: Recheck,
}

/// The result with a confounder set aside.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recheck {
    /// The rows of the model and of the plain summaries.
    Rows(Vec<Row>),
    /// The factor gives the outcome away, so no result can tell their effects apart.
    Inseparable,
    /// Why too little is left to learn from.
    Impossible(String),
    /// It is a number, which is set aside by making it a covariate.
    Untested,
}

impl Confounder {
    /// Whether the outcome follows it further than chance would explain, or wholly.
    pub fn follows_label(&self) -> bool {
        self.p_value < LEVEL || self.recheck == Recheck::Inseparable
    }
}

/// Tests suspects against one design.
pub struct Inquiry<'a> {
    pub labelling: &'a Labelling,
    pub samples: &'a [Sample],
    pub config: &'a Config,
    /// Cross-validates again on other folds.
    pub recheck: &'a dyn Fn(Vec<Fold>) -> Result<Vec<Row>>,
}

/// What a test found, before any recheck.
struct Finding {
    association: Association,
    gives_outcome_away: bool,
    follows_from_outcome: bool,
}

impl Inquiry<'_> {
    pub fn confounders(&self, suspects: Vec<Vec<Suspect>>, notes: &mut Vec<Note>) -> Result<Vec<Confounder>> {
        let (mut confounders, mut restating) = (Vec::new(), Vec::new());
        for readings in suspects {
            let mut tested = Vec::new();
            for suspect in readings {
                tested.extend(self.test(&suspect)?.map(|finding| (suspect, finding)));
            }
            // The reading that tells most stands for the others.
            tested.sort_by_key(|(suspect, found)| {
                let is_followed = found.association.p_value < LEVEL;
                (
                    !(found.gives_outcome_away && is_followed),
                    !is_followed,
                    suspect.standing != Standing::Batch,
                )
            });
            let Some((suspect, finding)) = tested.into_iter().next() else { continue };
            let is_followed = finding.association.p_value < LEVEL;
            let restates = suspect.standing == Standing::Outcome
                || (suspect.standing == Standing::Unknown && finding.follows_from_outcome);
            match suspect.factor {
                Factor::Column(name) | Factor::NumericColumn(name) if restates => {
                    restating.extend(is_followed.then_some(name));
                }
                _ if is_followed || suspect.standing == Standing::Batch => {
                    confounders.push(self.confounder(suspect, &finding)?);
                }
                _ => {}
            }
        }
        notes.extend((!restating.is_empty()).then_some(Note::Restates { columns: restating }));
        Ok(confounders)
    }

    fn design(&self) -> &Design {
        &self.labelling.design
    }

    fn test(&self, suspect: &Suspect) -> Result<Option<Finding>> {
        let association = |design: &Design, factor: Tested<'_>| {
            associate(
                design,
                factor,
                self.config.permutations.max(FEWEST_SHUFFLES),
                self.config.transform.seed,
            )
        };
        let Values::Numbers(numbers) = &suspect.values else {
            let (_, levels) = self.levels(&suspect.values);
            let target = self.design().target();
            return Ok(Some(Finding {
                association: association(self.design(), Tested::Categories(&levels))?,
                gives_outcome_away: nests_in_outcome(target, &levels),
                follows_from_outcome: follows_from_outcome(target, &levels),
            }));
        };
        let known: Vec<usize> = (0..numbers.len()).filter(|&row| numbers[row].is_some()).collect();
        let numbers: Vec<f64> = numbers.iter().flatten().copied().collect();
        let design = self.design().subset(&known);
        let has_one_class = count_distinct(design.labels()) == 1;
        if known.len() < FEWEST_KNOWN || has_one_class || numbers.iter().all(|&number| number == numbers[0]) {
            return Ok(None);
        }
        let separates = separates_outcome(design.target(), &numbers);
        Ok(Some(Finding {
            association: association(&design, Tested::Numbers(&numbers))?,
            gives_outcome_away: separates && 2 * known.len() > self.design().rows(),
            follows_from_outcome: separates,
        }))
    }

    /// The names of the categories, and each row's place among them.
    fn levels(&self, values: &Values) -> (Vec<String>, Vec<usize>) {
        match values {
            Values::Categories(levels) => {
                let names: Vec<String> =
                    levels.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect();
                let places = levels.iter().map(|level| names.partition_point(|name| name < level)).collect();
                (names, places)
            }
            Values::Flagged(samples) => {
                let is_flagged =
                    |unit: &Vec<usize>| usize::from(unit.iter().any(|sample| samples.contains(sample)));
                (
                    vec!["usual".into(), "flagged".into()],
                    self.labelling.units.iter().map(is_flagged).collect(),
                )
            }
            Values::Numbers(_) => (Vec::new(), Vec::new()),
        }
    }

    fn confounder(&self, suspect: Suspect, finding: &Finding) -> Result<Confounder> {
        let design = self.design();
        let (names, levels) = self.levels(&suspect.values);
        let mut counts = vec![vec![0; design.classes().len().max(1)]; names.len()];
        for (row, &level) in levels.iter().enumerate() {
            counts[level][design.labels().get(row).copied().unwrap_or(0)] += 1;
        }
        let folds = match &suspect.values {
            _ if finding.gives_outcome_away => Err(Recheck::Inseparable),
            Values::Numbers(_) => Err(Recheck::Untested),
            Values::Flagged(_) => self.folds_without(&levels).map_err(impossible),
            Values::Categories(_) if names.len() > MOST_BATCHES => design
                .leave_groups_out(levels.iter().map(|level| format!("set {}", 1 + level % SETS)))
                .map_err(impossible),
            Values::Categories(own) => design.leave_groups_out(own).map_err(impossible),
        };
        let flagged = if let Values::Flagged(samples) = &suspect.values { &samples[..] } else { &[] };
        Ok(Confounder {
            flagged: flagged.iter().map(|&sample| self.samples[sample].name.clone()).collect(),
            factor: suspect.factor,
            levels: names.into_iter().zip(counts).collect(),
            association: finding.association.effect,
            p_value: finding.association.p_value,
            recheck: match folds.map(self.recheck) {
                Ok(Err(crate::cohort::Error::Classify(cause))) => impossible(cause),
                Ok(rows) => Recheck::Rows(rows?),
                Err(why_not) => why_not,
            },
        })
    }

    /// Folds of the rows that are not flagged.
    fn folds_without(&self, flags: &[usize]) -> mscat_classify::Result<Vec<Fold>> {
        let others: Vec<usize> = (0..flags.len()).filter(|&row| flags[row] == 0).collect();
        let among_all = |rows: Vec<usize>| rows.into_iter().map(|row| others[row]).collect();
        let folds = self.design().subset(&others).folds(&self.config.splitting(self.design()))?;
        Ok(folds
            .into_iter()
            .map(|Fold { train, test }| Fold { train: among_all(train), test: among_all(test) })
            .collect())
    }
}

fn impossible(cause: mscat_classify::Error) -> Recheck {
    Recheck::Impossible(cause.to_string())
}
