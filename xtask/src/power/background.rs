//! The samples into which differences are planted.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use mscat::Provenance;
use mscat::cohort::{Cohort, Config, Sample, Study};
use mscat_datasets::Simulation;
use ndarray::{Array2, s};

/// The samples of a trial.
pub const SAMPLES: usize = 40;
/// The real cohort that is used, where the data folder holds many.
const COHORT: &str = "cohorts/ball_relapse_flow";

/// Transformed samples from one source. Their own labels are ignored.
pub struct Background {
    pub origin: String,
    pub samples: Vec<Array2<f64>>,
}

impl Background {
    /// The largest batch of a cohort, with each sample cut to at most `cells`.
    pub fn read(data: &Path, cells: usize) -> Result<Self> {
        let folder = if data.join("samples.csv").exists() { data.to_owned() } else { data.join(COHORT) };
        let config = Config::default();
        let mut batches: BTreeMap<Option<String>, Vec<Sample>> = BTreeMap::new();
        for sample in Cohort::read(&folder, &config)?.samples() {
            batches.entry(sample.annotations.get("batch").cloned()).or_default().push(sample.clone());
        }
        let (batch, samples) =
            batches.into_iter().max_by_key(|(_, samples)| samples.len()).unwrap_or_default();
        let study = Study::new(&Cohort::new(samples)?, &config)?;
        let panel = study.sole_featuriser()?.points().map(|points| &points.panel);
        let samples = study.cohort().samples();
        let Some(panel) = panel.filter(|panel| panel.markers.len() >= 3) else {
            anyhow::bail!("{} must hold cells with three markers or more", folder.display());
        };
        ensure!(samples.len() >= SAMPLES, "{} has no batch of {SAMPLES} samples", folder.display());
        let read = |sample: &Sample| {
            let values = panel.points(&sample.source)?.values;
            Ok(values.slice(s![..cells.min(values.nrows()), ..]).to_owned())
        };
        let name = folder.file_name().unwrap_or_default().display();
        let data = if study.cohort().provenance() == Provenance::Real { "real" } else { "simulated" };
        let batch = batch.map_or(String::new(), |batch| format!(", batch {batch}"));
        Ok(Self {
            origin: format!("the {data} cohort {name}{batch}"),
            samples: samples.iter().map(read).collect::<Result<_>>()?,
        })
    }

    /// The larger class of a simulated cohort.
    pub fn simulated(cells: usize) -> Self {
        let simulation = Simulation::covid(0).at_most(cells);
        let samples = simulation.samples().filter(|sample| sample.label == "survived");
        Self {
            origin: "a simulated cohort (pass `--data` for real samples)".into(),
            samples: samples.map(|sample| sample.cells.mapv(f64::ln_1p)).collect(),
        }
    }
}
