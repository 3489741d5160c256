//! One cloud, from its file to its diffusion and signals.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mscat::cells::Points;
use mscat::formats::{Dialect, TableFile};
use mscat::options::{CellOptions, MethodOptions, Spelling, TextOptions};
use mscat::progress::{Stage, watched};
use mscat::{Cloud, Graph, Manifold, Method, Transform, Weld};
use mscat_report::cohort::cell_note;
use mscat_report::forecast::{FEWER_LINKS, forecast};
use ndarray::{CowArray, Ix2};

use crate::forecast::LONG;
use crate::progress::shown;
use crate::{note, pass_on};

/// Reads the markers that the options ask for, in the file's order, and tells the user what was done to them.
pub fn read_points(path: &Path, cells: &CellOptions, text: &TextOptions) -> Result<Points> {
    let (points, notes) = cells.preparation(text)?.read(&path.into())?;
    notes.iter().for_each(|note| pass_on(&cell_note(note), note.is_warning()));
    Ok(points)
}

/// Tells the user what was chosen for them, as the options that would repeat it.
pub fn report_estimates(asked: &MethodOptions, settled: &Method) {
    let chosen = Spelling::Command.each(&asked.estimates(settled));
    if !chosen.is_empty() {
        note(format_args!("chosen from the data: {}", chosen.join(" ")));
    }
}

/// A file's points, welded if they are a mesh.
pub struct CloudFile {
    path: PathBuf,
    dialect: Dialect,
    /// As the file has them.
    pub points: Points,
    pub weld: Weld,
}

impl CloudFile {
    pub fn read(path: &Path, cells: &CellOptions, text: &TextOptions) -> Result<Self> {
        let points = read_points(path, cells, text)?;
        if Graph::resembles(points.values.view()) {
            pass_on(
                "this looks like an adjacency matrix, but its rows are taken as points; see `graph`",
                true,
            );
        }
        Ok(Self { path: path.to_owned(), dialect: text.dialect(), weld: Weld::of(points.cloud()), points })
    }

    /// The cloud to work on.
    pub fn cloud(&self) -> Cloud<'_> {
        self.weld.cloud(self.points.cloud())
    }

    /// The cloud's diffusion. Tells the user what was estimated.
    pub fn prepare(&self, transform: &Transform, asked: &MethodOptions) -> Result<Manifold> {
        let manifold = shown(|watcher| transform.prepare_watched(self.cloud(), watcher))
            .with_context(|| self.path.display().to_string())?;
        manifold.method().inspect(|settled| report_estimates(asked, settled));
        if let Some(seconds) = manifold.rough_seconds().filter(|&seconds| seconds >= LONG) {
            pass_on(&forecast(Stage::Scattering, seconds, Some(FEWER_LINKS)), false);
        }
        if let Some(components) = manifold.components() {
            note(format_args!("connected components: {components}"));
        }
        Ok(manifold)
    }

    /// The names and values of the signals on [`Self::cloud`]: those in `file`, or else the transform's own.
    pub fn signals(
        &self,
        transform: &Transform,
        file: Option<&Path>,
    ) -> Result<(Vec<String>, CowArray<'_, f64, Ix2>)> {
        let Some(file) = file else {
            let values = shown(|watcher| transform.signals_on(watched(self.cloud(), watcher)))
                .with_context(|| self.path.display().to_string())?;
            return Ok((transform.signals.names(&self.points.columns), values));
        };
        let table = TableFile::open_with(file, &self.dialect)?.read_all()?;
        let (rows, points) = (table.values.nrows(), self.points.values.nrows());
        ensure!(
            rows == points,
            "{} has {rows} rows, but {} has {points} points",
            file.display(),
            self.path.display()
        );
        Ok((table.columns, self.weld.gather(table.values.view())?.into_owned().into()))
    }
}
