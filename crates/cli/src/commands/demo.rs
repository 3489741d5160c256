use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::formats::{CsvWriter, write_csv};
use mscat::options::Spelling;
use mscat_datasets::tissue::{self, Image};
use mscat_datasets::{Sample, Simulation};
use ndarray::{Axis, concatenate};

use crate::destination::Destination;
use crate::note;

pub const ABOUT: &str = "Write a small simulated cohort to try the other commands on";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Simulate images of tissue, whose classes differ only in how the cells are arranged
    #[arg(long)]
    tissue: bool,
    /// Seeds the simulation
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(Arguments { folder, tissue, seed }: Arguments) -> Result<()> {
    let is_taken = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_taken, "{} is not empty; name a new folder", folder.display());
    let data = folder.join("data");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::create_dir(&data))
        .with_context(|| format!("cannot write {}", folder.display()))?;
    // Half a cohort would be of no use, and would stand in the way of another try.
    let written = write_cohort(&folder, if tissue { write_images } else { write_samples }, seed)
        .inspect_err(|_| drop(fs::remove_dir_all(&data)))?;
    note(format_args!(
        "wrote {written} simulated {}. Try: mscat evaluate {} --report report.html",
        if tissue { "images of tissue" } else { "samples of log counts" },
        Spelling::Command.quoted(&folder.join("samples.csv").to_string_lossy()),
    ));
    Ok(())
}

/// Each sample's name, label and patient.
type Written = Vec<[String; 3]>;

/// Writes the samples and then their sheet, and says how many they are.
fn write_cohort(folder: &Path, write: fn(&Path, u64) -> Result<Written>, seed: u64) -> Result<usize> {
    let rows = write(folder, seed)?;
    create(folder, "samples.csv")?.write(|output| {
        let mut csv = CsvWriter::new(output, &["sample", "file", "label", "patient", "data"])?;
        rows.iter().try_for_each(|[name, label, patient]| {
            csv.text_row(&[name, &file_of(name), label, patient, "simulated"])
        })
    })?;
    Ok(rows.len())
}

fn write_samples(folder: &Path, seed: u64) -> Result<Written> {
    let write = |sample: Sample| {
        let cells = sample.cells.mapv(|count| count.ln_1p() as f32);
        create(folder, &file_of(&sample.name))?
            .write(|output| write_csv(output, &sample.markers, cells.view()))?;
        Ok([sample.name, sample.label, sample.patient])
    };
    Simulation::demo(seed).samples().map(write).collect()
}

fn write_images(folder: &Path, seed: u64) -> Result<Written> {
    let header = [&["cell_type", "x_um", "y_um"], &tissue::MARKERS[..]].concat();
    let mut random = tissue::generator(!seed);
    let write = |(number, (class, image)): (usize, (usize, Image))| {
        let name = format!("simulated-{number:02}");
        let values = concatenate(Axis(1), &[image.positions.view(), image.markers(&mut random).view()])?;
        create(folder, &file_of(&name))?.write(|output| {
            let mut csv = CsvWriter::new(output, &header)?;
            let rounded = |value: &f64| (1000.0 * value).round() / 1000.0;
            let mut cells = image.types.iter().zip(values.outer_iter());
            cells.try_for_each(|(&own, cell)| csv.row(&[tissue::TYPES[own]], cell.iter().map(rounded)))
        })?;
        Ok([name.clone(), tissue::LABELS[class].into(), name])
    };
    (1..).zip(tissue::demo(seed)).map(write).collect()
}

fn file_of(sample: &str) -> String {
    format!("data/{sample}.csv")
}

fn create(folder: &Path, name: &str) -> Result<Destination> {
    Destination::open(Some(&folder.join(name)), &["csv"], [])
}
