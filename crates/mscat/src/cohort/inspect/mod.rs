//! One look at every sample, which settles what the configuration leaves open.
//!
//! The outcome decides only which samples are one patient's tubes, and whether equally many points of each are used.

mod leaks;
mod points;
mod shapes;
mod tissue;
mod tube;
mod tubes;

use mscat_progress::Watcher;
pub(super) use points::{COMPONENT_CELLS, component_cells};
pub(super) use tissue::representatives;
pub(super) use tube::Tube;
pub(super) use tubes::similarity;

use super::config::Config;
use super::design::{Labelling, Structure};
use super::error::Result;
use super::featurise::Kind;
use super::input::Cohort;
use super::note::Note;

/// A cohort whose samples have each been looked at.
pub(super) struct Inspected {
    /// The samples that can be used, one tube after another.
    pub cohort: Cohort,
    /// Nearly always one.
    pub tubes: Vec<Tube>,
    /// Pairs of samples that hold the same values.
    pub copies: Vec<[usize; 2]>,
    pub notes: Vec<Note>,
}

pub(super) fn inspect(cohort: &Cohort, config: &Config, watcher: Watcher<'_>) -> Result<Inspected> {
    config.validate()?;
    let (kind, note) = cohort.kind_and_note(config)?;
    kind.check_suits(config)?;
    let mut notes = Vec::from_iter(note);
    let mut tubes = Vec::new();
    if kind == Kind::Points {
        for (markers, part) in tubes::split(cohort, config)? {
            tubes.push(Tube { markers, ..points::inspect(&part, config, watcher, &mut notes)? });
        }
    } else {
        tubes.push(Tube::of_media(cohort, kind, config, watcher)?);
    }
    if tubes.len() > 1 {
        notes.push(Note::Tubes(tubes.iter().map(|tube| tube.featuriser.columns()).collect()));
        notes.extend(tubes::keep_complete(&mut tubes, cohort, config)?);
    }
    let mut first = 0;
    for tube in &mut tubes {
        tube.first = first;
        first += tube.samples.len();
    }

    let cohort = Cohort::new(tubes.iter().flat_map(|tube| tube.samples.iter().cloned()))?;
    let copies =
        leaks::copies(tubes.iter().flat_map(|tube| &tube.outlines).map(|outline| outline.fingerprint));
    if !copies.is_empty() {
        notes.push(Note::Copies(
            copies.iter().map(|pair| pair.map(|row| cohort.samples()[row].name.clone())).collect(),
        ));
    }
    let mut inspected = Inspected { cohort, tubes, copies, notes };
    // Features need no outcome, so what is wrong with it is told only to those who ask for more.
    if let Ok(labelling) = inspected.labelling(config) {
        for tube in &mut inspected.tubes {
            inspected.notes.extend(leaks::even_out(tube, &labelling, config.transform.seed)?);
        }
        inspected.notes.extend(labelling.notes);
    }
    Ok(inspected)
}

impl Inspected {
    pub fn labelling(&self, config: &Config) -> Result<Labelling> {
        let structure = Structure {
            copies: &self.copies,
            has_tubes: self.tubes.len() > 1,
            may_pair: self.tubes[0].featuriser.holds_cells(),
            outcome: None,
        };
        Labelling::new(&self.cohort, config, structure)
    }

    /// The tube that a sample of the cohort is in.
    pub fn tube_of(&self, sample: usize) -> usize {
        self.tubes.partition_point(|tube| tube.first <= sample) - 1
    }
}
