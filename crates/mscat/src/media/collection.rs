//! Many recordings or images, or windows of them, of which few are in memory at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mscat_cells::Source;
use mscat_formats::{Format, array_shape};
use mscat_progress::{in_parallel, in_waves};
use ndarray::ArrayView1;

use super::{Domain, Media, MediaError, MediaTransform, axes};

/// One recording or image of a collection.
#[derive(Clone)]
pub(crate) struct Member {
    /// What errors call it.
    pub place: PathBuf,
    pub source: Source,
    /// The start and end of the part that is used, in seconds.
    pub window: Option<[f64; 2]>,
}

impl From<&Path> for Member {
    fn from(file: &Path) -> Self {
        Self { place: file.into(), source: file.into(), window: None }
    }
}

/// What one look at a member shows.
pub(crate) struct Outline {
    pub size: Vec<usize>,
    pub rate: Option<f64>,
    pub columns: Option<Vec<String>>,
    pub channels: Vec<Level>,
    pub fingerprint: u64,
}

/// The size of one channel's values.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub peak: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Outline {
    pub fn of(media: &Media) -> Self {
        let level = |values: ArrayView1<f64>| {
            let peak = values.fold(0.0, |peak: f64, value| peak.max(value.abs()));
            // Squares of the values themselves might underflow.
            let scaled = &values / peak.max(f64::MIN_POSITIVE);
            let mean = scaled.mean().unwrap_or(0.0);
            let variance = scaled.fold(0.0, |sum, value| sum + (value - mean).powi(2)) / scaled.len() as f64;
            Level { peak, mean: mean * peak, deviation: variance.sqrt() * peak }
        };
        Self {
            size: media.size().to_vec(),
            rate: media.rate,
            columns: media.columns.clone(),
            channels: media.by_channel().outer_iter().map(level).collect(),
            fingerprint: media.fingerprint(),
        }
    }
}

impl MediaTransform {
    /// What `work` makes of each member. A file is read once, however many windows are cut from it.
    pub(crate) fn map<T: Send, E: From<MediaError> + Send>(
        &self,
        members: &[Member],
        work: impl Fn(usize, Media) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let (mut wholes, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (index, member) in members.iter().enumerate() {
            let whole = *known.entry(member.source.path().ok_or(index)).or_insert(wholes.len());
            wholes.resize_with(wholes.len().max(whole + 1), Vec::new);
            wholes[whole].push(index);
        }
        let done = in_waves(wholes.iter().map(|own| members[own[0]].source.bytes()), |whole| {
            let own = &wholes[whole];
            let media = self.read_member(&members[own[0]])?;
            let rate = media.rate.unwrap_or(self.domain.sample_rate());
            match own[..] {
                [only] if members[only].window.is_none() => Ok(vec![work(only, media)?]),
                _ => in_parallel(own, |&index| work(index, media.window(members[index].window, rate)?)),
            }
        })?;
        let mut results: Vec<_> = wholes.into_iter().flatten().zip(done.into_iter().flatten()).collect();
        results.sort_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Settles which axis is time for all the arrays of a collection together, so that each is read alike.
    pub(crate) fn settle_axes(&mut self, members: &[Member]) {
        if self.axes.is_some() || !matches!(self.domain, Domain::Series(_)) {
            return;
        }
        // What is wrong with a file shows when it is read.
        let shape = |member: &Member| match member.source.path() {
            Some(file) if file.is_file() && Format::of(file).ok()? == Format::Npy => array_shape(file).ok(),
            Some(_) => None,
            None => {
                let table = member.source.rows_in_order(self.dialect, usize::MAX).ok()?;
                table.columns.is_empty().then(|| table.values.shape().to_vec())
            }
        };
        let Some(shapes) = members.iter().map(shape).collect::<Option<Vec<_>>>() else { return };
        let are_alike = shapes.iter().all(|shape| shape.len() == 2 && *shape == shapes[0]);
        let of_first =
            || axes::from_shape(shapes.first().filter(|_| are_alike)?, self.domain.own_axes(), false).ok();
        // One channel reads the same either way, and may come as an array with one axis later.
        if shapes.iter().all(|shape| !shape.contains(&1)) {
            self.axes = axes::from_lengths(&shapes).or_else(of_first);
        }
    }
}
