//! Which types or markers cluster, mix or avoid each other with the outcome, and up to what distance.

use mscat_classify::associate_columns;
use mscat_progress::{Watchable, Watcher};
use mscat_tissue::{Feature, Spatial, Tissue};
use ndarray::{Array2, Axis, s};
use serde::Serialize;

use crate::cohort::config::Config;
use crate::cohort::design::Labelling;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::PointFeaturiser;

/// A difference ends where it has fallen to this share of its greatest size.
const FADED: f64 = 0.2;

/// How one signal lies with itself, or two with each other, and how that follows the outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrangement {
    /// The cell types or markers. They are the same if it is about one.
    pub signals: [String; 2],
    /// What they do more in `class`, or with a higher number or risk.
    pub relation: Relation,
    /// The class that `relation` is about, if the outcome is classes with no order.
    pub class: Option<usize>,
    /// The distance at which the difference has fallen to a fifth of its greatest size. For patches, that is about
    /// their radius.
    pub distance: f64,
    /// Whether it falls only between the last two rings, so that it may reach further than was measured.
    pub may_reach_further: bool,
    /// The size of the t statistic at the clearest distance.
    pub statistic: f64,
    /// Its p-value, allowing for all pairs and distances.
    pub p_value: f64,
    /// For each of [`Findings::samples`](crate::cohort::Findings::samples), the correlation across each ring less that
    /// across the last.
    pub profiles: Array2<f64>,
    /// The ring at which the difference is greatest.
    pub ring: usize,
    pair: [usize; 2],
}

/// What signals do, as compared with the other end of the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// One signal lies nearer to itself.
    Cluster,
    /// One signal is more evenly spread.
    Spread,
    /// Two signals lie nearer to each other.
    Mix,
    /// Two signals lie further apart.
    Avoid,
}

impl Arrangement {
    /// 1 if the correlation is higher in `class`, or with a higher number or risk; otherwise -1.
    pub(super) fn sign(&self) -> f64 {
        if matches!(self.relation, Relation::Cluster | Relation::Mix) { 1.0 } else { -1.0 }
    }

    /// Each cell's part in it, which is positive where the cell's surroundings are as in `class`.
    pub(super) fn cell_scores<'a>(
        &self,
        points: &PointFeaturiser,
        tissue: impl Watchable<Tissue<'a>>,
    ) -> Result<Vec<f64>> {
        let spatial = points.spatial.as_ref().ok_or(Error::Nothing("positions"))?;
        let products = spatial.local_products(tissue, self.pair, self.ring)?;
        Ok(products.into_iter().map(|product| self.sign() * product).collect())
    }
}

/// Tests every covariance in the spatial view's `table`, as one family. The clearest pair comes first.
pub fn test(
    points: &PointFeaturiser,
    spatial: &Spatial,
    table: &Array2<f64>,
    labelling: &Labelling,
    config: &Config,
    watcher: Watcher<'_>,
) -> Result<Vec<Arrangement>> {
    let (names, distances) = (points.spatial_signals(), spatial.scales().distances());
    let count = spatial.columns().take_while(|feature| matches!(feature, Feature::Covariance { .. })).count();
    let covariances = table.slice(s![.., ..count]);
    let design = labelling.facing_positive()?;
    let found = associate_columns(&design, covariances, config.permutations, config.transform.seed, watcher)?;
    // Proportional to each feature's slope on the outcome, so these add up to a profile as the features do.
    let slopes =
        (&found.correlations.t() * &covariances.std_axis(Axis(0), 0.0)).as_standard_layout().into_owned();

    let wavelets = distances.len() - 1;
    let arrangement = |(place, pair): (usize, [usize; 2])| {
        let own = s![place * wavelets..(place + 1) * wavelets, ..];
        let statistics = found.statistics.slice(own);
        let ((wavelet, contrast), statistic) =
            statistics.indexed_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        let difference = spatial.profile(slopes.row(contrast).as_slice()?, pair);
        let ring = (0..wavelets).max_by(|&a, &b| difference[a].abs().total_cmp(&difference[b].abs()))?;
        let fall = fading(&difference, ring);
        let profiles =
            table.outer_iter().flat_map(|row| spatial.profile(row.as_slice().expect("rows are whole"), pair));
        Some(Arrangement {
            signals: pair.map(|signal| names[signal].clone()),
            relation: match (pair[0] == pair[1], difference[ring] > 0.0) {
                (true, true) => Relation::Cluster,
                (true, false) => Relation::Spread,
                (false, true) => Relation::Mix,
                (false, false) => Relation::Avoid,
            },
            class: labelling.class_of(contrast),
            distance: distances[0] * (distances[1] / distances[0]).powf(fall),
            may_reach_further: fall > (wavelets - 1) as f64,
            statistic: statistic.abs(),
            p_value: found.p_values.slice(own)[(wavelet, contrast)],
            profiles: Array2::from_shape_vec((table.nrows(), distances.len()), profiles.collect()).ok()?,
            ring,
            pair,
        })
    };
    let mut tested: Vec<Arrangement> = spatial.pairs().enumerate().filter_map(arrangement).collect();
    tested.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.statistic.total_cmp(&a.statistic)));
    Ok(tested)
}

/// The ring, with a fraction, at which a profile that ends in zero has fallen to [`FADED`] of its value at `peak`.
fn fading(profile: &[f64], peak: usize) -> f64 {
    let shares: Vec<f64> = profile[peak..].iter().map(|value| value / profile[peak]).collect();
    let steps = shares.windows(2).enumerate().find(|(_, pair)| pair[1] < FADED);
    peak as f64 + steps.map_or(0.0, |(step, pair)| step as f64 + (pair[0] - FADED) / (pair[0] - pair[1]))
}
