use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mscat::formats::TableFile;
use ndarray::Array2;

use crate::note;
use crate::options::{CloudFile, Destination, PreparationOptions};

#[derive(clap::Args)]
pub struct Arguments {
    /// An FCS file, or any other table. Its markers are written as mscat reads them: decoded and compensated
    file: PathBuf,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write every channel under its $PnN, with its values as stored
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    preparation: PreparationOptions,
}

pub fn run(Arguments { file, output, raw, preparation }: Arguments) -> Result<()> {
    let destination = Destination::table(output.as_deref(), preparation.files().chain([file.as_path()]))?;
    let (columns, values) = if raw {
        ensure!(
            preparation == PreparationOptions::default(),
            "--raw takes none of the options listed under Cells"
        );
        stored(&file)?
    } else {
        let points = CloudFile::read_with(&file, &preparation)?.points;
        (points.columns, points.values)
    };
    destination.write_table(&columns, values.view())
}

fn stored(path: &Path) -> Result<(Vec<String>, Array2<f64>)> {
    let file = TableFile::open(path)?;
    if let Some(fcs) = file.fcs() {
        return Ok((fcs.channels().iter().map(|channel| channel.name.clone()).collect(), fcs.stored()?));
    }
    let table = file.read_all()?;
    for column in table.text.iter().filter(|column| !column.name.is_empty()) {
        note(format_args!("left out, since it is text: {}", column.name));
    }
    Ok((table.columns, table.values))
}
