//! Whether the arrangement of cells in tissue is found where it differs, and only there.

mod cohorts;
mod images;
mod nulls;
mod rearranged;

use anyhow::Result;
use mscat::{Provenance, Results};

use self::images::Tissues;
use super::Arguments;
use crate::versus::{self, Setup, Workbench};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// Classes of equal composition, with the types rearranged in one
    Rearranged,
    /// Classes that differ in anything but arrangement
    Nulls,
    /// Whole cohorts, beside shares and Squidpy
    Cohorts,
    /// Time and memory, beside SciPy and Squidpy
    Speed,
}

pub fn tissue(arguments: &Arguments) -> Result<Results> {
    let wants = |part| arguments.parts.is_empty() || arguments.parts.contains(&part);
    let bench = (!arguments.quick).then(|| Workbench::new(&Setup::default())).transpose()?;
    let (data, quick) = (arguments.data.as_deref(), arguments.quick);
    let tissues = data.map_or_else(|| Ok(Tissues::simulated()), Tissues::colorectal)?;
    let mut rows = Vec::new();
    if wants(Part::Rearranged) {
        rows.extend(rearranged::run(&tissues, quick)?);
    }
    if wants(Part::Nulls) {
        nulls::run(&tissues, quick)?;
    }
    if wants(Part::Cohorts) {
        rows.extend(cohorts::run(data, bench.as_ref(), quick)?);
    }
    if let Some(bench) = bench.as_ref().filter(|_| wants(Part::Speed)) {
        versus::contest(bench, &[versus::Contest::Tissue])?;
    }
    let description = "The first draw of each rearrangement, whose classes are always simulated, and then the cohorts \
                       with their own outcomes.";
    let data = if data.is_some() { Provenance::Real } else { Provenance::Simulated };
    Ok(Results { data, description: description.into(), rows })
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
