//! What the commands on cohorts share: opening a study or a model, and writing findings.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mscat::Provenance;
use mscat::cohort::{Cohort, Config, Model, Note, Study};
use mscat::options::{Input, NewSampleOptions};
use mscat::progress::Watcher;
use mscat_report::cohort::{self as words, Report};
use mscat_report::forecast::cheaper_scattering;

use crate::destination::Destination;
use crate::progress::Monitor;
use crate::{note, pass_on, respell};

/// Settles a cohort's settings, and tells the user of them. The watcher is the monitor's.
pub fn open_study<'a>(
    cohort: &Cohort,
    config: &Config,
    monitor: &Monitor,
    watcher: Watcher<'a>,
) -> Result<Study<'a>> {
    let study = monitor.during(|| Study::watched(cohort, config, watcher))?;
    if let Some(way) = cheaper_scattering(study.featuriser()) {
        monitor.cheaper_scattering.get_or_init(|| way);
    }
    if cohort.provenance() == Provenance::Simulated {
        note("data: simulated");
    }
    for (name, value) in study.featurisers().flat_map(words::settings) {
        note(format_args!("{name}: {}", respell(&value)));
    }
    pass_on_notes(study.notes());
    Ok(study)
}

pub fn pass_on_notes<'a>(notes: impl IntoIterator<Item = &'a Note>) {
    notes.into_iter().for_each(|note| pass_on(&words::note(note), note.is_warning()));
}

/// Opens a model, and warns if it was trained on simulated data.
pub fn open_model(path: &Path) -> Result<Model> {
    let model = Model::load(path)?;
    if model.provenance() == Provenance::Simulated {
        pass_on("this model was trained on simulated data", true);
    }
    Ok(model)
}

/// Lists the new samples for a model, and tells the user of any conditions that they had to pass.
pub fn read_new(model: &Model, input: Input, options: &NewSampleOptions) -> Result<Cohort> {
    let (cohort, inherited) = options.read(model, input)?;
    if let Some((sentence, is_warning)) = words::filtering(&cohort, &options.filters, &inherited) {
        pass_on(&sentence, is_warning);
    }
    Ok(cohort)
}

/// Where findings go, besides standard output.
#[derive(clap::Args)]
pub struct FindingsFiles {
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write a report: one HTML page that needs no other file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

/// [`FindingsFiles`], opened before the work.
pub struct FindingsOutputs {
    json: Option<Destination>,
    page: Option<Destination>,
}

impl FindingsFiles {
    pub fn open(&self, inputs: &[&Path]) -> Result<FindingsOutputs> {
        let open =
            |path: &Path, formats: &[&str]| Destination::open(Some(path), formats, inputs.iter().copied());
        let json = self.json.as_deref().map(|path| open(path, &["json"])).transpose()?;
        let page =
            self.report.as_deref().map(|path| open(path, &["html", "htm"])?.apart_from(&json)).transpose()?;
        Ok(FindingsOutputs { json, page })
    }

    /// Whether one of them has this path.
    pub fn include(&self, path: &Path) -> bool {
        let whole = |path: &Path| std::path::absolute(path).ok();
        self.json.iter().chain(&self.report).any(|file| whole(file) == whole(path))
    }
}

impl FindingsOutputs {
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// Writes the files, and prints the findings. `first` runs once all files are drafted, and before any appears.
    pub fn write(self, report: &Report<'_>, first: impl FnOnce() -> Result<()>) -> Result<()> {
        let draft = |file: Destination, text: String| file.draft(|output| output.write_all(text.as_bytes()));
        let page = self.page.map(|file| draft(file, report.page())).transpose()?;
        let json = self.json.map(|file| draft(file, report.json())).transpose()?;
        first()?;
        page.into_iter().chain(json).try_for_each(Destination::commit)?;
        Destination::stdout().write(|output| write!(output, "{report}"))
    }
}
