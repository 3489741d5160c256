//! Ways in which an outcome could reach a model other than through the cells, and what closes each.

use std::collections::HashMap;

use mscat_classify::{Factor, associate};

use super::tube::Tube;
use crate::cohort::LEVEL;
use crate::cohort::design::Labelling;
use crate::cohort::error::Result;
use crate::cohort::featurise::{Domain, Featuriser};
use crate::cohort::note::Note;

const SHUFFLES: usize = 199;

/// Each sample that repeats an earlier one's values, after that sample.
pub fn copies(fingerprints: impl Iterator<Item = u64>) -> Vec<[usize; 2]> {
    let mut firsts = HashMap::new();
    let pairs =
        fingerprints.enumerate().map(|(row, fingerprint)| [*firsts.entry(fingerprint).or_insert(row), row]);
    pairs.filter(|[first, row]| first != row).collect()
}

/// Uses equally many points of each sample, if their number follows the outcome.
///
/// The mean of many blocks is less noisy than one, and skewed noise would tell the outcomes apart.
pub fn even_out(tube: &mut Tube, labelling: &Labelling, seed: u64) -> Result<Option<Note>> {
    let sizes = tube.sizes();
    let fewest = sizes.iter().copied().min().unwrap_or(0);
    let mean_size =
        |unit: &Vec<usize>| unit.iter().map(|&row| sizes[row] as f64).sum::<f64>() / unit.len() as f64;
    let means: Vec<f64> = tube.own(&labelling.units).iter().map(mean_size).collect();
    let Featuriser::Points(points) = &mut tube.featuriser else { return Ok(None) };
    if !matches!(points.domain, Domain::Blocks(_)) || sizes.iter().all(|&size| size == fewest) {
        return Ok(None);
    }
    let association = associate(&labelling.design, Factor::Numbers(&means), SHUFFLES, seed)?;
    // Few samples allow few shuffles, so explaining over half of the variance counts too.
    if association.p_value > LEVEL && association.effect.powi(2) <= 0.5 {
        return Ok(None);
    }
    points.most_points = Some(fewest);
    super::tissue::even_out(points, &tube.samples, &tube.outlines)?;
    Ok(Some(Note::EqualSize { points: fewest }))
}
