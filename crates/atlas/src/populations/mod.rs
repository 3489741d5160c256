//! The groups of cells whose frequency follows an outcome.

mod communities;
mod describe;
mod gate;
mod growth;
mod layout;
mod map;
mod membership;
mod plot;

use mscat_classify::{ColumnAssociations, Design, Target, associate_columns};
use mscat_progress::{UNWATCHED, Watcher, poll};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::communities::Cloud;
pub use self::describe::{Draw, Marker, Population};
pub use self::gate::{Condition, Gate};
use self::growth::{Candidate, Evidence};
pub use self::map::MappedCell;
pub use self::membership::Membership;
pub use self::plot::{GateAxis, GatePlot};
use crate::error::{check_count, check_setting};
use crate::rarefaction::rarefy;
use crate::{Atlas, Counts, Result};

/// Only the most striking populations are kept.
const MOST_POPULATIONS: usize = 12;
/// Samples are cut to one size if their sizes follow the outcome with a t statistic above this.
const SIZES_FOLLOW: f64 = 2.0;

/// How neighbourhoods are tested.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// The chance of reporting any population when none follows the outcome.
    pub level: f64,
    /// How often the outcome is shuffled.
    pub permutations: usize,
    /// Seeds the shuffles.
    pub seed: u64,
}

impl Default for Search {
    fn default() -> Self {
        Self { level: 0.05, permutations: 999, seed: 0 }
    }
}

/// How a population's frequency stands in its class, at higher values of the outcome, or at a higher hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// It is more frequent there.
    Higher,
    /// It is less frequent there.
    Lower,
}

/// How one population follows the outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Association {
    /// The family-wise p-value of its best neighbourhood.
    pub p_value: f64,
    /// Whether it is more or less frequent.
    pub direction: Direction,
    /// The position of the class that `direction` is about, if the outcome is a class: of two, the second.
    pub class: Option<usize>,
    /// The correlation of its log frequency with the outcome, given the covariates and the pairing. It is optimistic,
    /// because its cells were chosen for it.
    pub effect: f64,
    /// Its share of each sample's cells.
    pub frequencies: Vec<f64>,
}

/// What [`find_populations`] found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discovery {
    /// The populations, led by those that change most and are least like the average cell. There are none if no
    /// neighbourhood passes the test.
    pub associations: Vec<Association>,
    /// The score and the population of the cells at each landmark.
    pub membership: Membership,
    /// The smallest family-wise p-value of any neighbourhood.
    pub p_value: f64,
    /// How many neighbourhoods were tested.
    pub neighbourhoods: usize,
}

/// Tests every neighbourhood of the atlas against the outcome, and gathers what passes into separate populations.
///
/// There is one of `counts` per row of the design. The error is controlled over all neighbourhoods together, by the
/// permutation distribution of the largest statistic (Westfall and Young, 1993).
pub fn find_populations(
    atlas: &Atlas,
    counts: &[Counts],
    design: &Design,
    search: &Search,
    watcher: Watcher,
) -> Result<Discovery> {
    check_setting(0.0 < search.level && search.level < 1.0, "the level", search.level, "between 0 and 1")?;
    check_count("samples, one per row of the design", design.rows(), counts.len())?;
    atlas.check_counts(counts)?;
    let rarefied = rarefied_if_sizes_follow(counts, design, search.seed)?;
    let tested = rarefied.as_deref().unwrap_or(counts);

    let graph = atlas.graph()?;
    let table = atlas.diffused(tested, graph.clone())?;
    let test = associate_columns(design, table.view(), search.permutations, search.seed, watcher)?;
    let cloud = Cloud::new(atlas, tested);
    let evidence =
        Evidence { atlas, graph: &graph, cloud, counts: tested, design, test: &test, level: search.level };
    poll(watcher)?;
    let mut candidates = evidence.populations()?;
    candidates.truncate(MOST_POPULATIONS);

    let strongest = |scores: ArrayView1<f64>| {
        scores.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    };
    let scores = evidence.surroundings().map_axis(Axis(1), strongest);
    let membership =
        Membership::new(scores.view(), candidates.iter().map(|candidate| &candidate.landmarks[..]));
    let frequencies: Vec<Vec<f64>> = counts.iter().map(|counts| membership.frequencies(counts)).collect();
    let association = |(place, candidate): (usize, &Candidate)| Association {
        p_value: candidate.p_value,
        direction: if candidate.contrast.sign > 0.0 { Direction::Higher } else { Direction::Lower },
        class: class_of(design, candidate.contrast.column),
        effect: candidate.correlation,
        frequencies: frequencies.iter().map(|sample| sample[place]).collect(),
    };
    Ok(Discovery {
        associations: candidates.iter().enumerate().map(association).collect(),
        membership,
        p_value: test.p_values.fold(1.0, |least, &p_value| p_value.min(least)),
        neighbourhoods: table.ncols(),
    })
}

/// Two classes have one contrast, which is about the second. More classes have one each.
fn class_of(design: &Design, contrast: usize) -> Option<usize> {
    let Target::Classes { names, .. } = design.target() else { return None };
    Some(if names.len() == 2 { 1 } else { contrast })
}

/// Expected abundances do not depend on a sample's size, but their spread does, and a permutation test can see that.
fn rarefied_if_sizes_follow(counts: &[Counts], design: &Design, seed: u64) -> Result<Option<Vec<Counts>>> {
    let sizes = Array2::from_shape_fn((counts.len(), 1), |(sample, _)| (counts[sample].cells() as f64).ln());
    let follow = untested(design, sizes.view())?.statistics.iter().any(|t| t.abs() > SIZES_FOLLOW);
    let depth = counts.iter().map(Counts::cells).min().unwrap_or(0);
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    Ok(follow.then(|| counts.iter().map(|counts| rarefy(counts, depth, random)).collect()))
}

/// Each column's association with the outcome, without p-values.
fn untested(design: &Design, table: ArrayView2<f64>) -> Result<ColumnAssociations> {
    Ok(associate_columns(design, table, 0, 0, UNWATCHED)?)
}
