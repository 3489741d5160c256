//! Each method's features on each fold, with whatever is learnt from cells learnt from training samples alone.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use mscat_classify::Fold;
use ndarray::{Array1, Array2, Axis, aview1};

use super::Contender::{self, *};
use super::Study;
use super::baselines::Baselines;
use crate::cohort::config::PAPER_ORDER;
use crate::cohort::features::summary;
use crate::cohort::panel::{Reduction, locate};
use crate::cohort::progress::{in_parallel, in_waves};
use crate::cohort::{Featuriser, Marker, MediaFeaturiser, PointFeaturiser, Preset, Result, stacked};

const CLUSTERS: usize = 12;
const PAPER_CLUSTERS: usize = 3;

/// For each method, one table a fold or one for all folds. Each has a row for every sample.
pub type Tables = BTreeMap<Contender, Vec<Arc<Array2<f64>>>>;

impl Study<'_> {
    /// Whether the features themselves must be learnt afresh on each fold.
    pub(in crate::cohort) fn is_learnt(&self) -> bool {
        self.featuriser.points().is_some_and(|points| points.panel.is_learnt())
    }

    /// The tables of the wanted methods that apply to this cohort, but for those whose features are learnt.
    pub(in crate::cohort) fn tables(&self, wanted: &[Contender], folds: &[Fold]) -> Result<Tables> {
        let (mut tables, control) = match &self.featuriser {
            Featuriser::Points(_) if self.is_learnt() => (Tables::new(), CellCount),
            Featuriser::Points(points) => (self.point_tables(points, wanted, folds)?, CellCount),
            Featuriser::Media(media) => (self.media_tables(media)?, Size),
        };
        if let Some(points) = self.featuriser.points().filter(|_| wanted.contains(&TechnicalChannels)) {
            tables.extend(self.technical_table(points)?.map(|table| (TechnicalChannels, vec![table.into()])));
        }
        let are_cells = self.featuriser.points().is_some_and(PointFeaturiser::is_for_cells);
        if are_cells || self.surveys.iter().any(|survey| survey.points != self.surveys[0].points) {
            let counts = self.surveys.iter().map(|survey| (survey.points as f64).ln());
            tables.insert(control, vec![Array1::from_iter(counts).insert_axis(Axis(1)).into()]);
        }
        tables.retain(|method, _| wanted.contains(method));
        Ok(tables)
    }

    fn media_tables(&self, media: &MediaFeaturiser) -> Result<Tables> {
        let (rows, orders) = (self.features()?, media.0.orders()?);
        let inputs = stacked(rows.iter().map(|row| &row.inputs[..]));
        let first: Vec<usize> = (0..orders.len()).filter(|&column| orders[column] <= 1).collect();
        let first =
            Array2::from_shape_fn((rows.len(), first.len()), |(row, place)| inputs[(row, first[place])]);
        let summary = stacked(rows.iter().map(|row| &row.summary[..]));
        let tables = [(Scattering, inputs), (FirstOrder, first), (ChannelSummary, summary)];
        Ok(tables.map(|(method, table)| (method, vec![table.into()])).into())
    }

    /// The settings that give the moments of all the wanted methods at once.
    pub(super) fn tabulating(&self, points: &PointFeaturiser, wanted: &[Contender]) -> PointFeaturiser {
        let mut points = points.clone();
        if wanted.contains(&Paper) && points.is_for_cells() && self.config.preset == Preset::Default {
            let scattering = &mut points.transform.scattering;
            scattering.order = scattering.order.max(PAPER_ORDER);
        }
        points
    }

    /// One pass over the samples serves every method and fold.
    pub(super) fn point_tables(
        &self,
        points: &PointFeaturiser,
        wanted: &[Contender],
        folds: &[Fold],
    ) -> Result<Tables> {
        let points = self.tabulating(points, wanted);
        let pools = |rows: &[usize]| rows.iter().map(|&row| &self.surveys[row].pool).collect::<Vec<_>>();
        let cells = |fold: &Fold| pools(&fold.train).iter().map(|pool| pool.rows()).sum();
        let sizes = folds.iter().filter(|_| self.is_learnt()).map(|fold| Reduction::bytes(cells(fold)));
        let reductions = in_waves(sizes, |fold| points.panel.relearnt(&pools(&folds[fold].train)))?;

        // Folds share their points, and so a table, unless each has components of its own.
        let views: Vec<(Option<&Reduction>, &[Fold])> = match self.is_learnt() {
            true => reductions.iter().map(Some).zip(folds.chunks(1)).collect(),
            false => vec![(None, folds)],
        };
        let is_wanted = |method| self.config.cloud.is_none() && wanted.contains(&method);
        let clusters = if self.config.preset == Preset::Paper { PAPER_CLUSTERS } else { CLUSTERS };
        let clusters = is_wanted(ClusterProportions).then_some(clusters);
        let baselines = in_parallel(&views, |&(reduction, folds)| {
            let pools = self.surveys.iter().map(|survey| survey.pool.points(reduction));
            let pools = pools.collect::<Result<Vec<_>>>()?;
            Baselines::fit(&pools, folds, clusters, is_wanted(KernelMeanEmbedding), points.transform.seed)
        })?;
        let mut rows =
            self.measure(&points, &reductions, |view, points| baselines[view].of(points.values.view()))?;

        let mut tables = Tables::new();
        for (view, baselines) in baselines.iter().enumerate() {
            let mut own: Vec<_> = rows.iter_mut().skip(view).step_by(views.len()).collect();
            let mut add = |method, each: Vec<_>| {
                if wanted.contains(&method) && !each.is_empty() {
                    tables.entry(method).or_default().extend(each);
                }
            };
            add(Scattering, vec![drained(own.iter_mut().map(|row| &mut row.0.inputs))]);
            add(Paper, vec![drained(own.iter_mut().map(|row| &mut row.0.moments))]);
            add(MarkerSummary, vec![drained(own.iter_mut().map(|row| &mut row.0.summary))]);
            let [shares, embeddings] = baselines.tables(&own.iter().map(|row| &row.1).collect::<Vec<_>>());
            add(ClusterProportions, shares);
            add(KernelMeanEmbedding, embeddings);
        }
        Ok(tables)
    }

    /// Summaries of the technical channels that every sample has, before any gate.
    fn technical_table(&self, points: &PointFeaturiser) -> Result<Option<Array2<f64>>> {
        let is_common =
            |channel: &&Marker| self.surveys.iter().all(|survey| survey.technical.contains(channel));
        let channels: Vec<Marker> = self.surveys[0].technical.iter().filter(is_common).cloned().collect();
        if channels.is_empty() {
            return Ok(None);
        }
        let names: Vec<String> = channels.iter().map(|channel| channel.name.clone()).collect();
        let samples = self.cohort.samples();
        let rows = in_waves(samples.iter().map(|sample| sample.source.bytes()), |index| {
            let file = samples[index].source.open(&points.panel.matrix)?;
            let columns = locate(&channels, &file)?;
            // A fault in a column that no one asked for, such as letters in a barcode, only drops this check.
            let values = file.read(&columns).ok().map(|values| points.evened(values, &names));
            Ok(values.map(|values| summary(values.mapv_into(|x| (x.abs() / 5.0).ln_1p().copysign(x)).view())))
        })?;
        let rows: Option<Vec<_>> = rows.into_iter().collect();
        Ok(rows.map(|rows| stacked(rows.iter().map(Vec::as_slice))))
    }
}

/// Rows of one length as a table. Each is freed once it is copied, since together they may be large.
fn drained<'a>(rows: impl ExactSizeIterator<Item = &'a mut Vec<f64>>) -> Arc<Array2<f64>> {
    let mut rows = rows.peekable();
    let mut table = Array2::zeros((rows.len(), rows.peek().map_or(0, |row| row.len())));
    table.outer_iter_mut().zip(rows).for_each(|(mut place, row)| place.assign(&aview1(&take(row))));
    table.into()
}
