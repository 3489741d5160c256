use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mscat::formats::TableFile;
use mscat::options::{CellOptions, TextOptions};
use ndarray::Array2;

use crate::cloud::read_points;
use crate::destination::Destination;
use crate::note;

pub const ABOUT: &str = "Turn an FCS file, or any other table, into CSV or NPY";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// An FCS file, or any other table. Its markers are written as mscat reads them: decoded and compensated
    file: PathBuf,
    /// Where to write, as CSV or, if it ends in .npy, as NPY [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write every channel under its $PnN, with its values as stored, of the first data set unless --data-set names another
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    text: TextOptions,
}

pub fn run(Arguments { file, output, raw, cells, text }: Arguments) -> Result<()> {
    let destination = Destination::table(output.as_deref(), cells.files().chain([file.as_path()]))?;
    let (columns, values) = if raw {
        let only_data_set = CellOptions { data_set: cells.data_set, ..CellOptions::default() };
        ensure!(cells == only_data_set, "--raw takes none of the options listed under Cells but --data-set");
        stored(&file, cells.data_set, &text)?
    } else {
        let points = read_points(&file, &cells, &text)?;
        (points.columns, points.values)
    };
    destination.write_table(&columns, values.view())
}

fn stored(path: &Path, data_set: Option<usize>, text: &TextOptions) -> Result<(Vec<String>, Array2<f64>)> {
    let file = TableFile::open_with(path, &text.dialect())?;
    if let Some(fcs) = file.fcs() {
        let fcs = fcs.clone().data_set(data_set.or(Some(1)))?;
        return Ok((fcs.channels().iter().map(|channel| channel.name.clone()).collect(), fcs.stored()?));
    }
    let table = file.read_all()?;
    for column in table.text.iter().filter(|column| !column.name.is_empty()) {
        note(format_args!("left out, since it is text: {}", column.name));
    }
    Ok((table.columns, table.values))
}
