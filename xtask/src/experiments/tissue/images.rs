//! The images that the trials alter, and cohorts made of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use mscat::cohort::{Cohort, Config, Findings, Sample, Source, Study};
use mscat_datasets::tissue::{self, Image};
use ndarray::Array2;

/// The types that a trial moves have at least this share of every image.
const LEAST_SHARE: f64 = 0.02;
const FEWEST_CELLS: usize = 1250;
const IMAGES: usize = 30;

/// One image from each of some patients.
pub struct Tissues {
    pub name: &'static str,
    pub images: Vec<Image>,
    pub types: Vec<String>,
    /// Two common types.
    pub common: [usize; 2],
    /// Two less common types.
    pub scarce: [usize; 2],
    /// The side of the square that a typical cell has to itself.
    pub spacing: f64,
}

impl Tissues {
    pub fn simulated() -> Self {
        let mut random = tissue::generator(0);
        Self {
            name: "Simulated tissue",
            images: (0..IMAGES).map(|_| Image::structured(2000, &tissue::SHARES, &mut random)).collect(),
            types: tissue::TYPES.map(String::from).into(),
            common: [0, 1],
            scarce: [3, 2],
            spacing: tissue::SPACING,
        }
    }

    /// Of each patient's cores, that which has most of the types that are moved.
    pub fn colorectal(data: &Path) -> Result<Self> {
        let config = Config::default();
        let study = Study::new(&Cohort::read(data.join("crc_codex_spatial"), &config)?, &config)?;
        let panel = &study.featuriser().points().context("the cores are not tables of cells")?.panel;
        let find = |name: &str| {
            let place = panel.cell_types.iter().position(|own| own == name);
            place.with_context(|| format!("no cell is of the type {name:?}"))
        };
        let common = [find("tumor_cells")?, find("cd68_cd163_macrophages")?];
        let scarce = [find("cd4_t_cells_cd45ro")?, find("stroma")?];
        let rarest = |image: &Image| {
            let count = |own: &usize| image.types.iter().filter(|&other| other == own).count();
            common.iter().chain(&scarce).map(count).min().unwrap_or(0) as f64 / image.types.len() as f64
        };
        let mut cores: BTreeMap<&String, Vec<Image>> = BTreeMap::new();
        for sample in study.cohort().samples() {
            let reading = panel.read(&sample.source)?;
            let types = reading.cell_types.iter().flatten().map(|own| own.map(|own| own as usize));
            let image =
                reading.positions.zip(types.collect()).map(|(positions, types)| Image { positions, types });
            let patient = sample.annotations.get("patient").context("the sheet names no patients")?;
            cores.entry(patient).or_default().push(image.context("a cell lacks a type or a position")?);
        }
        let best = |cores: Vec<Image>| {
            let fit = |image: &Image| image.types.len() >= FEWEST_CELLS && rarest(image) >= LEAST_SHARE;
            cores.into_iter().filter(fit).max_by(|a, b| rarest(a).total_cmp(&rarest(b)))
        };
        let spatial = study.featuriser().spatial().context("the cores have no positions")?;
        Ok(Self {
            name: "Colorectal cores",
            images: cores.into_values().filter_map(best).collect(),
            types: panel.cell_types.clone(),
            common,
            scarce,
            spacing: spatial.scales().distances()[0],
        })
    }

    /// Evaluates images whose classes alternate between `control` and `changed`.
    pub fn evaluate(&self, images: &[Image], config: &Config) -> Result<Findings> {
        let sample = |(place, image): (usize, &Image)| {
            let sample = Sample::new(format!("image-{place}"), source(image, &self.types));
            sample.with("label", ["control", "changed"][place % 2]).with("data", "simulated")
        };
        let study = Study::new(&Cohort::new(images.iter().enumerate().map(sample))?, config)?;
        Ok(study.evaluate_beside(&["spatial_shuffled"])?)
    }
}

/// An image as a table of types and positions.
pub fn source(image: &Image, types: &[String]) -> Source {
    let codes = image.types.iter().map(|&own| own as u32).collect();
    Source::from(Array2::zeros((image.types.len(), 0)))
        .with_text("cell_type", types.to_vec(), codes)
        .with_positions(image.positions.clone())
}

pub fn score(findings: &Findings, row: &str) -> f64 {
    findings.row(row).and_then(|row| row.score).unwrap_or(f64::NAN)
}
