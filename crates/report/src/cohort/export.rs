//! The findings as a folder of files.

use std::io::{self, Write};

use mscat::cohort::{CellScores, Findings, Study};
use mscat::formats::{CsvWriter, OutputFolder, file_names};

use super::Report;
use crate::Table;
use crate::table::row;

/// Why an export stopped.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// A sample's cells could not be scored.
    #[error(transparent)]
    Cohort(#[from] mscat::cohort::Error),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl Report<'_> {
    /// Adds the tables to a folder, and each figure with its numbers under `figures`. Given the study, it also adds
    /// each cell's score and population under `cells`. The caller commits the folder.
    pub fn export(&self, folder: &mut OutputFolder, study: Option<&Study<'_>>) -> Result<(), ExportError> {
        add_table(folder, "results.csv", &self.results())?;
        add_table(folder, "populations.csv", &self.populations())?;
        add_table(folder, "frequencies.csv", &self.frequencies())?;
        if !self.findings.cell_types.is_empty() {
            add_table(folder, "cell_types.csv", &self.cell_types())?;
        }
        if let Some(architecture) = &self.findings.architecture {
            add_table(folder, "arrangements.csv", &self.arrangements())?;
            add_table(folder, "niches.csv", &self.marked(super::niches(&architecture.niches)))?;
        }
        for figure in self.figures() {
            folder.add(&format!("figures/{}.svg", figure.name), |file| {
                file.write_all(figure.svg().as_bytes())
            })?;
            add_table(folder, &format!("figures/{}.csv", figure.name), &figure.numbers)?;
        }
        match study {
            Some(study) if self.findings.has_cell_scores() => add_cells(folder, self.findings, study),
            _ => Ok(()),
        }
    }
}

fn add_table(folder: &mut OutputFolder, name: &str, table: &Table) -> io::Result<()> {
    folder.add(name, |file| table.write_csv(file))
}

fn add_cells(folder: &mut OutputFolder, findings: &Findings, study: &Study<'_>) -> Result<(), ExportError> {
    let names: Vec<&str> = study.cohort().samples().iter().map(|sample| sample.name.as_str()).collect();
    let stems = file_names(&names);
    let files: Vec<String> = stems.iter().map(|stem| format!("cells/{stem}.csv")).collect();
    if stems != names {
        let rows = names.iter().zip(&files).map(|(&name, file)| row![name, file]);
        add_table(folder, "cell_files.csv", &Table::new(["sample", "file"], rows))?;
    }
    for (sample, name) in files.iter().enumerate() {
        let scores = study.score_cells(findings, sample)?;
        folder.add(name, |file| write_cells(file, findings, &scores))?;
    }
    Ok(())
}

/// One row per cell in its file's order, counted from 1. A cell that was gated out has no score.
fn write_cells(file: impl Write, findings: &Findings, cells: &CellScores) -> io::Result<()> {
    let width = if cells.niches.is_empty() { 3 } else { 4 };
    let mut csv = CsvWriter::new(file, &["row", "score", "population", "niche"][..width])?;
    let mut kept = cells.rows.iter().enumerate().peekable();
    cells.all_rows.iter().try_for_each(|row| {
        let cell = kept.next_if(|&(_, own)| own == row).map(|(cell, _)| cell);
        let score = cell.map(|cell| format!("{:.4}", cells.scores[cell])).unwrap_or_default();
        let population = cell.and_then(|cell| cells.populations[cell]);
        let name = population.map_or("", |population| &findings.populations[population].name);
        let niche = cell.and_then(|cell| cells.niches.get(cell)).map(|niche| (niche + 1).to_string());
        csv.text_row(&[&(row + 1).to_string(), &score, name, &niche.unwrap_or_default()][..width])
    })
}
