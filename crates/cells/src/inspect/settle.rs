//! From the surveys to the settled panel and its notes.

use std::collections::{BTreeMap, HashMap};

use mscat_formats::is_missing;

use super::plan::Plan;
use super::survey::Survey;
use super::transform::Evidence;
use super::unmeasured::{COMMON_SHARE, MOST_CELL_TYPES};
use super::{Inspection, Inspector};
use crate::FEWEST_CELLS;
use crate::columns::ColumnUse;
use crate::condition::{Condition, RowFilter};
use crate::day::Day;
use crate::error::{Error, Result, listed};
use crate::names::meaning;
use crate::notes::Note;
use crate::panel::{Compensation, Panel, Spill};

pub(super) fn settle(
    inspector: &Inspector<'_>,
    plan: Plan,
    mut surveys: Vec<Survey>,
    lacking: &[usize],
) -> Result<Inspection> {
    check_values_were_met(&plan.panel, &surveys)?;
    let with_cells = |fewest: usize| {
        (0..surveys.len()).filter(|&sample| surveys[sample].stats.cells >= fewest).collect::<Vec<_>>()
    };
    // A sample of a few cells says little of its scale, and has a say only if all are such.
    let judged =
        Some(with_cells(FEWEST_CELLS)).filter(|judged| !judged.is_empty()).unwrap_or_else(|| with_cells(1));
    if judged.is_empty() {
        return Err(Error::Nothing("samples with a cell that passes `where` and `gate`"));
    }
    let shown = plan.choice.shown(&plan.layout).into_iter().map(|column| plan.choice.uses[column].clone());
    let columns: Vec<ColumnUse> = shown.chain(plan.extras.iter().cloned()).collect();
    let mut notes = Note::of_columns(&columns);
    let lacking = inspector.names(plan.lacking.iter().chain(lacking).copied());
    notes.extend((!lacking.is_empty()).then_some(Note::Lacking { samples: lacking }));
    notes.extend(notes_on_samples(inspector, &surveys));

    let are_shapes = plan.choice.is_shape(&plan.layout) && !inspector.purpose.are_signals;
    let evidence = Evidence { inspector, plan: &plan, surveys: &surveys, judged: &judged };
    let mut panel = plan.panel.clone();
    evidence.settle_compensation(&mut panel, &mut notes)?;
    if inspector.preparation.scale.is_none() && !are_shapes {
        evidence.settle_scale(&mut panel, &mut notes)?;
    }
    panel.cell_types = cell_types(&panel, &surveys)?;
    panel.expected.labels_agree = surveys.iter().all(|survey| survey.stats.relabelled.is_empty());
    let contents: Vec<_> = surveys.iter().filter_map(|survey| survey.content.as_ref()).collect();
    let is_common = |&marker: &usize| {
        !contents.is_empty() && contents.iter().all(|own| own.share(marker) >= COMMON_SHARE)
    };
    panel.expected.common = (0..panel.markers.len()).filter(is_common).collect();

    let dates = Day::parse_all(
        &surveys.iter().map(|survey| survey.date.as_deref().unwrap_or("")).collect::<Vec<_>>(),
    );
    let scaler = panel.scale.on(&panel.markers, &panel.units)?;
    for (sample, (Survey { stats, .. }, date)) in surveys.iter_mut().zip(dates).enumerate() {
        stats.date = date;
        stats.pool = stats.raw_pool.clone();
        // The pool is shuffled, so only the sample itself can tell the row of a fault.
        let located =
            |error| inspector.blame(sample, panel.read(inspector.samples[sample].1).err().unwrap_or(error));
        scaler.apply(&mut stats.pool, |cell| cell).map_err(located)?;
        // A dim channel may look transformed in one file, and be seen to be raw in the others.
        for (marker, state) in stats.states.iter_mut().enumerate() {
            state.is_transformed &= inspector.preparation.scale.is_some() || !scaler.transforms(marker);
        }
    }
    let samples = surveys.into_iter().map(|survey| survey.stats).collect();
    Ok(Inspection { panel, columns, samples, are_shapes, notes })
}

impl Evidence<'_> {
    fn settle_compensation(&self, panel: &mut Panel, notes: &mut Vec<Note>) -> Result<()> {
        let is_done = |marker: usize| {
            self.all(|survey| survey.stats.states.get(marker).is_some_and(|own| own.spillover == Spill::Done))
        };
        notes.extend(panel.names_where(is_done).map(|markers| Note::AlreadyCompensated { markers }));
        if self.all(|survey| !survey.stats.is_compensated) {
            panel.expected.compensated = (panel.compensation == Compensation::Auto).then_some(false);
            panel.compensation = Compensation::None;
        } else if panel.compensation == Compensation::Auto {
            let lacking = self.names_where(|survey| !survey.has_matrix);
            if !lacking.is_empty() {
                let question = format!("some files have a spillover matrix, but not {}", listed(lacking));
                let advice = "`compensate=own`, `compensate=none`, or a matrix file";
                return Err(Error::Ambiguous { question, option: "compensate", advice });
            }
            panel.expected.compensated = self.all(|survey| survey.stats.is_compensated).then_some(true);
            panel.compensation = Compensation::Own;
        }
        Ok(())
    }
}

fn notes_on_samples(inspector: &Inspector<'_>, surveys: &[Survey]) -> Vec<Note> {
    let names = |holds: fn(&Survey) -> bool| {
        inspector.names((0..surveys.len()).filter(|&sample| holds(&surveys[sample])))
    };
    let relabellings = surveys.iter().flat_map(|survey| &survey.stats.relabelled);
    let relabelled =
        relabellings.min_by_key(|one| (&one.detector, &one.found)).map(|example| Note::Relabelled {
            samples: names(|survey| !survey.stats.relabelled.is_empty()),
            example: example.clone(),
        });
    let cells = surveys.iter().map(|survey| survey.stats.non_finite).sum();
    let non_finite =
        (cells > 0).then(|| Note::NonFinite { cells, samples: names(|survey| survey.stats.non_finite > 0) });
    [surveys.iter().find_map(|survey| survey.data_set.clone()), relabelled, non_finite]
        .into_iter()
        .flatten()
        .collect()
}

/// Refuses a filter or gate that names a value which no cell of any sample holds.
fn check_values_were_met(panel: &Panel, surveys: &[Survey]) -> Result<()> {
    let mut levels = BTreeMap::<String, (&Condition, Vec<&String>)>::new();
    for (condition, own) in surveys.iter().flat_map(|survey| &survey.tested_levels) {
        levels.entry(condition.to_string()).or_insert((condition, Vec::new())).1.extend(own);
    }
    levels.into_values().try_for_each(|(condition, levels)| {
        let mut filter = RowFilter::new(std::slice::from_ref(condition));
        levels.iter().for_each(|level| filter.meet(0, level));
        filter.check_values_were_met(if panel.gates.contains(condition) { "gate" } else { "where" })
    })
}

/// The types of all samples, sorted. Those that differ only in letter case are one.
fn cell_types(panel: &Panel, surveys: &[Survey]) -> Result<Vec<String>> {
    let mut spellings = HashMap::<String, &str>::new();
    for level in surveys
        .iter()
        .flat_map(|survey| &survey.cell_types)
        .map(|level| level.trim())
        .filter(|level| !is_missing(level))
    {
        let spelling = spellings.entry(meaning(level)).or_insert(level);
        *spelling = level.min(spelling);
    }
    if let Some(column) =
        panel.cell_type.as_ref().filter(|_| !(1..=MOST_CELL_TYPES).contains(&spellings.len()))
    {
        return Err(Error::setting("cell_type", column, "a column with from 1 to 256 different values"));
    }
    let mut types: Vec<String> = spellings.into_values().map(Into::into).collect();
    types.sort();
    Ok(types)
}
