//! Settling the distances at which tissue is measured, and its signals.

use std::cmp::Reverse;

use mscat_progress::{Watcher, in_waves, poll};
use mscat_tissue::{Scales, Signal, Spatial};

use super::tube::Outline;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::input::Sample;
use crate::quantile::quantile;

/// The samples that are read again to settle what all share.
const REPRESENTATIVES: usize = 15;
/// This many of the commonest types come before the markers, so that both are among the signals that are paired.
const LEADING_TYPES: usize = 32;

/// The spatial settings, if the cells have positions and something to arrange.
pub fn spatial(
    points: &PointFeaturiser,
    samples: &[Sample],
    outlines: &[Outline],
    watcher: Watcher<'_>,
) -> Result<Option<Spatial>> {
    let (panel, markers) = (&points.panel, points.names().len());
    let types = if panel.cell_types.len() > 1 { panel.cell_types.len() as u32 } else { 0 };
    if panel.positions.is_empty() || !points.are_cells || (types, markers) == (0, 0) {
        return Ok(None);
    }
    let chosen = representatives(samples, outlines);
    let look = |sample: &Sample| {
        poll(watcher)?;
        let reading = panel.read(&sample.source)?;
        let mut counts = vec![0_usize; panel.cell_types.len()];
        reading.cell_types.iter().flatten().flatten().for_each(|&own| counts[own as usize] += 1);
        let surveys = points.locate(&reading)?.tissue().survey()?;
        Ok::<_, Error>((surveys, counts))
    };
    let bytes = chosen.iter().map(|sample| sample.source.bytes());
    let seen = in_waves(bytes, |place| look(chosen[place]).map_err(|error| chosen[place].blame(error)))?;
    let (surveys, counts): (Vec<_>, Vec<_>) = seen.into_iter().unzip();

    let mut types: Vec<u32> = (0..types).collect();
    types.sort_by_cached_key(|&own| Reverse(counts.iter().map(|counts| counts[own as usize]).sum::<usize>()));
    let mut signals: Vec<Signal> = types.into_iter().map(Signal::Type).collect();
    let rare = signals.split_off(signals.len().min(LEADING_TYPES));
    signals.extend((0..markers).map(Signal::Marker).chain(rare));
    let scales = Scales::suiting(&surveys).map_err(Error::NoScales)?;
    Ok(Some(Spatial::new(scales, signals)?))
}

/// Measures the same area of every image: that of the lower quartile of their sizes.
pub fn even_out(points: &mut PointFeaturiser, samples: &[Sample], outlines: &[Outline]) -> Result<()> {
    let Some(mut spatial) = points.spatial.clone() else { return Ok(()) };
    let chosen = representatives(samples, outlines);
    let look = |sample: &Sample| {
        let reading = points.panel.read(&sample.source)?;
        Ok::<_, Error>(points.locate(&reading)?.tissue().radii()?)
    };
    let bytes = chosen.iter().map(|sample| sample.source.bytes());
    let radii = in_waves(bytes, |place| look(chosen[place]).map_err(|error| chosen[place].blame(error)))?;
    // Stray cells with an image number of their own must not shrink the window below the rings.
    spatial.set_window(quantile(radii.into_iter().flatten(), 0.25).max(spatial.scales().reach() / 2.0));
    points.spatial = Some(spatial);
    Ok(())
}

/// Some samples of every size, chosen without regard to their order.
pub fn representatives<'a>(samples: &'a [Sample], outlines: &[Outline]) -> Vec<&'a Sample> {
    let mut places: Vec<usize> = (0..samples.len()).collect();
    places.sort_by_key(|&place| (outlines[place].points, &samples[place].name));
    let count = places.len().min(REPRESENTATIVES);
    (0..count).map(|index| &samples[places[(2 * index + 1) * places.len() / (2 * count)]]).collect()
}
