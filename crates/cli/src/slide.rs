//! One slide of tissue, for `embed` and `features`.

use std::path::Path;

use anyhow::{Result, ensure};
use mscat::cohort::{Sample, Slide};
use mscat::options::{CellOptions, TextOptions};
use mscat_report::cohort::note as words;

use crate::progress::shown;
use crate::{note, pass_on};

/// The file as a slide, if its cells have positions beside markers or types. An option that only a cloud takes makes
/// it a cloud, unless the positions were named too.
pub fn read_slide(
    path: Option<&Path>,
    cells: &CellOptions,
    text: &TextOptions,
    asks_for_cloud: bool,
) -> Result<Option<Slide>> {
    let Some(path) = path else { return Ok(None) };
    let preparation = cells.preparation(text)?;
    let is_named = preparation.positions.as_ref().is_some_and(|names| names.len() > 1);
    ensure!(
        !(is_named && asks_for_cloud),
        "--positions measures tissue, to which the options for diffusing and scattering a cloud do not apply"
    );
    // A pipe can be opened only once, and what is wrong with a file is told when it is read as a cloud.
    let looks_so =
        || !asks_for_cloud && path.is_file() && preparation.is_tissue(&path.into()).unwrap_or(false);
    if !(is_named || looks_so()) {
        return Ok(None);
    }
    let sample = Sample::new(path.to_string_lossy(), path);
    let slide = shown(|watcher| Slide::read(sample, &preparation, watcher))?;
    slide.notes().iter().for_each(|own| pass_on(&words(own), own.is_warning()));
    if !is_named {
        let columns = slide.featuriser().panel.positions.join(", ");
        note(format_args!(
            "taken as tissue, with positions in {columns}; --positions none takes the file as a cloud"
        ));
    }
    Ok(Some(slide))
}
