//! Niches: k-means clusters of what lies around each cell.

use std::cmp::Reverse;

use mscat_classify::KMeans;
use mscat_progress::{Watcher, in_waves, watched};
use mscat_tissue::{Signal, Spatial, Tissue};
use ndarray::{Array1, Array2, Axis, s};

use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;
use crate::cohort::input::Sample;

const NICHES: usize = 8;
/// A neighbourhood reaches this ring, and so holds about 30 cells.
const RING: usize = 1;
/// About this many cells, from all samples alike, are clustered.
const DRAWN_CELLS: usize = 20_000;

/// The kinds of neighbourhood in some tissue.
#[derive(Clone, Debug)]
pub struct Niches {
    /// What describes them: the cell types or, if there are none, the markers.
    pub signals: Vec<String>,
    /// The niches, the commonest first.
    pub each: Vec<Niche>,
    spatial: Spatial,
    /// What each signal is divided by before it is clustered.
    units: Array1<f32>,
    clusters: KMeans,
    /// Each cluster's place in `each`.
    places: Vec<usize>,
}

/// One kind of neighbourhood.
#[derive(Clone, Debug, PartialEq)]
pub struct Niche {
    /// Its share of the cells that were clustered.
    pub share: f64,
    /// The share of each type in it, or the mean of each marker.
    pub means: Vec<f64>,
}

impl Niches {
    pub(in crate::cohort) fn of_samples(
        points: &PointFeaturiser,
        spatial: &Spatial,
        samples: &[&Sample],
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let is_type = |signal: &Signal| matches!(signal, Signal::Type(_));
        let has_types = spatial.signals().iter().any(is_type);
        let named = spatial.signals().iter().copied().zip(points.spatial_signals());
        let (signals, names): (Vec<_>, Vec<_>) =
            named.filter(|(signal, _)| is_type(signal) == has_types).unzip();
        let spatial = Spatial::new(spatial.scales().up_to(RING), signals)?;
        let draw = |sample: &Sample| {
            let reading = points.panel.read(&sample.source)?;
            let all = around(&spatial, points.locate(&reading)?.tissue(), watcher)?;
            let step = (all.nrows() * samples.len()).div_ceil(DRAWN_CELLS) as isize;
            Ok::<_, Error>(all.slice(s![..;step, ..]).to_owned())
        };
        let bytes = samples.iter().map(|sample| sample.source.bytes());
        let draws =
            in_waves(bytes, |place| draw(samples[place]).map_err(|error| samples[place].blame(error)))?;
        let draws: Vec<_> = draws.iter().map(Array2::view).collect();
        let drawn = ndarray::concatenate(Axis(0), &draws).expect("every draw has one width");

        // Shares are on one scale already, and standardising them would blow up the noise of a rare type.
        let units =
            drawn.std_axis(Axis(0), 0.0).mapv(|spread| if has_types || spread == 0.0 { 1.0 } else { spread });
        let scaled = &drawn / &units;
        let clusters = KMeans::fit(scaled.view(), NICHES.min(drawn.nrows()), points.transform.seed)?;
        let shares = clusters.proportions(scaled.view())?;
        let mut order: Vec<usize> = (0..shares.len()).collect();
        order.sort_by_key(|&cluster| Reverse(shares[cluster].to_bits()));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &cluster)| places[cluster] = place);
        let niche = |&cluster: &usize| Niche {
            share: shares[cluster],
            means: (&clusters.centres().row(cluster) * &units.mapv(f64::from)).to_vec(),
        };
        Ok(Self { signals: names, each: order.iter().map(niche).collect(), spatial, units, clusters, places })
    }

    /// Each cell's place in [`Self::each`].
    pub(in crate::cohort) fn assign(&self, tissue: Tissue<'_>, watcher: Watcher<'_>) -> Result<Vec<usize>> {
        let scaled = around(&self.spatial, tissue, watcher)? / &self.units;
        Ok(self.clusters.assign(scaled.view())?.into_iter().map(|cluster| self.places[cluster]).collect())
    }
}

/// The means over all the rings, with one row per cell.
fn around(spatial: &Spatial, tissue: Tissue<'_>, watcher: Watcher<'_>) -> Result<Array2<f32>> {
    Ok(spatial
        .neighbourhoods(watched(tissue, watcher))?
        .slice(s![.., .., -1])
        .as_standard_layout()
        .into_owned())
}
