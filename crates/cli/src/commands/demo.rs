use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::formats::{CsvWriter, write_csv};
use mscat::options::Spelling;
use mscat_datasets::Simulation;

use crate::destination::Destination;
use crate::note;

#[derive(clap::Args)]
pub struct Arguments {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Seeds the simulation
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(Arguments { folder, seed }: Arguments) -> Result<()> {
    let is_taken = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_taken, "{} is not empty; name a new folder", folder.display());
    let data = folder.join("data");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::create_dir(&data))
        .with_context(|| format!("cannot write {}", folder.display()))?;
    // Half a cohort would be of no use, and would stand in the way of another try.
    let written = write_cohort(&folder, seed).inspect_err(|_| drop(fs::remove_dir_all(&data)))?;
    note(format_args!(
        "wrote {written} simulated samples of log counts. Try: mscat evaluate {} --report report.html",
        Spelling::Command.quoted(&folder.join("samples.csv").to_string_lossy()),
    ));
    Ok(())
}

/// Writes the samples and then their sheet, and says how many they are.
fn write_cohort(folder: &Path, seed: u64) -> Result<usize> {
    let create = |name: &str| Destination::open(Some(&folder.join(name)), &["csv"], []);

    let mut rows = Vec::new();
    for sample in Simulation::demo(seed).samples() {
        let (file, cells) =
            (format!("data/{}.csv", sample.name), sample.cells.mapv(|count| count.ln_1p() as f32));
        create(&file)?.write(|output| write_csv(output, &sample.markers, cells.view()))?;
        rows.push([sample.name, file, sample.label, sample.patient, "simulated".to_owned()]);
    }
    create("samples.csv")?.write(|output| {
        let mut csv = CsvWriter::new(output, &["sample", "file", "label", "patient", "data"])?;
        rows.iter().try_for_each(|row| csv.text_row(row))
    })?;
    Ok(rows.len())
}
