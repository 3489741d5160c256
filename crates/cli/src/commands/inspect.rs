use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use mscat::Options;
use mscat::cohort::Study;
use mscat_report::cohort::Inventory;

use crate::destination::Destination;
use crate::progress::Monitor;

pub const ABOUT: &str =
    "Show how a cohort or one file would be read: each column's role, each file's state, and the settings";
const EXAMPLES: &str = "\
Nothing is analysed, and no label is needed. The options are those of `mscat evaluate`, so that you can see what
they would change.

Examples:
  mscat inspect samples.csv
  mscat inspect samples.csv --markers 'CD*' --gate 'Cisplatin<20'
  mscat inspect fcs/01a.fcs";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub struct Arguments {
    /// A sheet, a long table or an .h5ad file; or the file of one sample
    #[arg(value_name = "SHEET")]
    cohort: PathBuf,
    /// Also write what was found as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Arguments { cohort, json, options }: Arguments) -> Result<()> {
    let (cohort, config) = options.read_any(cohort.as_path().into())?;
    let inputs = || cohort.files().chain(options.files());
    let json = json.map(|path| Destination::open(Some(&path), &["json"], inputs())).transpose()?;
    let printed = Destination::open(None, &[], inputs())?;

    let monitor = Monitor::default();
    let watcher = monitor.watcher();
    let study = monitor.during(|| Study::watched(&cohort, &config, &watcher))?;
    let inventory = Inventory::new(&study);
    if let Some(json) = json {
        json.write(|output| output.write_all(inventory.json().as_bytes()))?;
    }
    printed.write(|output| write!(output, "{inventory}"))
}
