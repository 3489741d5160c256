//! Other methods, scored by `benches/peers/power_peer.py` on the same cells and folds.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use mscat::classify::Fold;
use mscat::formats::write_npy;
use mscat::graph::{Search, nearest_neighbours};
use ndarray::{Array1, Axis};

use super::trial::{Trial, is_case, stacked};
use crate::versus::workbench::{output_of, workspace};

/// With the cell itself, these are scanpy's fifteen.
const NEIGHBOURS: usize = 14;

/// Trials that wait in a scratch folder, so that Python starts and compiles only once.
pub struct Peers {
    scratch: tempfile::TempDir,
    trials: Vec<PathBuf>,
}

impl Peers {
    pub fn new() -> Result<Self> {
        Ok(Self { scratch: tempfile::tempdir()?, trials: Vec::new() })
    }

    pub fn add(&mut self, trial: &Trial, folds: &[Fold]) -> Result<()> {
        let folder = self.scratch.path().join(self.trials.len().to_string());
        fs::create_dir(&folder)?;
        let file = |name: &str| File::create(folder.join(name));
        // The peers get standardised markers, as the atlas does.
        let mut cells = stacked(&trial.samples);
        let deviations = cells.std_axis(Axis(0), 0.0).mapv(|deviation| deviation.max(f64::MIN_POSITIVE));
        cells /= &deviations;
        let owners = trial
            .samples
            .iter()
            .zip(0..)
            .flat_map(|(cells, sample)| std::iter::repeat_n(sample, cells.nrows()));
        let neighbours = nearest_neighbours(cells.view(), NEIGHBOURS, Search::Exact)?;
        write_npy(file("cells.npy")?, cells.mapv(|value| value as f32).view())?;
        write_npy(file("samples.npy")?, owners.collect::<Array1<u8>>().view())?;
        write_npy(file("neighbours.npy")?, neighbours.indices.mapv(|index| index as i64).view())?;
        write_npy(file("distances.npy")?, neighbours.distances.mapv(|distance| distance as f32).view())?;
        let labels: Vec<bool> = (0..trial.samples.len()).map(is_case).collect();
        serde_json::to_writer(
            file("design.json")?,
            &serde_json::json!({ "labels": labels, "folds": folds }),
        )?;
        self.trials.push(folder);
        Ok(())
    }

    /// For each trial, the AUC of each peer that is installed.
    pub fn score(self, python: &Path) -> Result<Vec<BTreeMap<String, Option<f64>>>> {
        let script = workspace().join("benches/peers/power_peer.py");
        Ok(serde_json::from_str(&output_of(Command::new(python).arg(script).args(&self.trials))?)?)
    }
}
