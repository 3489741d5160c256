//! A transform settled on a collection of files.

use std::path::Path;

use mscat_euclidean::{Network, Real};
use mscat_progress::in_parallel;
use ndarray::{Array1, Array2, ArrayD};
use serde::{Deserialize, Serialize};

use super::read::checked;
use super::{Domain, Media, MediaError, MediaTransform, Mismatch};

/// The longest invariance scale that is chosen for a user, in samples and in pixels. The cost grows with it.
const LONGEST_INVARIANCE: [usize; 2] = [8192, 64];
/// The shortest that a network accepts.
const SHORTEST_INVARIANCE: usize = 5;

/// Turns each file of a collection, and any like them, into a comparable row of features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Featuriser {
    transform: MediaTransform,
    channels: usize,
    columns: Option<Vec<String>>,
    /// The size whose network is built first. Those for other sizes are resized from it.
    size: Vec<usize>,
    /// Whether inputs shorter than the invariance scale are padded to it, and not refused.
    pads: bool,
}

impl Featuriser {
    /// For files with the rate and channels of this one. Nothing else in the transform is changed.
    pub fn like(mut transform: MediaTransform, media: &Media) -> Self {
        if let (Domain::Series(settings), Some(rate)) = (&mut transform.domain, media.rate)
            && settings.sample_rate == 1.0
        {
            settings.sample_rate = rate;
        }
        Self {
            columns: media.columns.clone(),
            ..Self::of_shape(transform, media.channels(), media.size().to_vec())
        }
    }

    /// For inputs with this many channels, each of `[samples]` or `[rows, columns]`.
    pub fn of_shape(transform: MediaTransform, channels: usize, size: Vec<usize>) -> Self {
        Self { transform, channels, columns: None, size, pads: false }
    }

    /// Reads every file, and fills in what makes their rows comparable. No label is looked at.
    ///
    /// Channels are mixed if their number varies. An invariance scale that is not set becomes half the shortest
    /// length or side, at most 8,192 samples or 64 pixels. If sizes vary and no segments are set, there is one.
    /// An input shorter than the invariance scale is padded with zeros. Unequal rates are an error.
    pub fn settle(
        mut transform: MediaTransform,
        files: &[impl AsRef<Path> + Sync],
    ) -> Result<Self, MediaError> {
        let outlines = in_parallel(files, |file| {
            transform.read(file.as_ref()).map(|media| (media.channels(), media.size().to_vec(), media.rate))
        })?;
        let (channels, size, _) = outlines.first().ok_or(MediaError::NoFiles)?;
        transform.mix_channels |= outlines.iter().any(|outline| outline.0 != *channels);
        if outlines.iter().any(|outline| outline.1 != *size) {
            transform.features.segments.get_or_insert(1);
        }
        let narrowest = |index: usize| outlines[index].1.iter().copied().min().expect("there are axes");
        let shortest = (0..files.len()).map(narrowest).min().expect("there are files");
        let largest = (0..files.len()).max_by_key(|&index| narrowest(index)).expect("there are files");

        let media = transform.read(files[largest].as_ref())?;
        let mut settled = Self { pads: true, ..Self::like(transform, &media) };
        let domain = &mut settled.transform.domain;
        let samples = (shortest / 2).clamp(SHORTEST_INVARIANCE, LONGEST_INVARIANCE[domain.axes() - 1]);
        let scale = samples as f64 / domain.sample_rate();
        if domain.scale_follows_size() {
            match domain {
                Domain::Series(settings) => settings.invariance = Some(scale),
                Domain::Image(settings) => settings.invariance = Some(scale),
            }
        }
        files
            .iter()
            .zip(&outlines)
            .try_for_each(|(file, outline)| settled.check_rate(file.as_ref(), outline.2))?;
        settled.prepare::<f32>()?;
        Ok(settled)
    }

    /// The transform, with all that was settled.
    pub fn transform(&self) -> &MediaTransform {
        &self.transform
    }

    /// The channels that a file must have, after any mixing.
    pub fn channels(&self) -> usize {
        self.channels
    }

    pub(crate) fn ignoring_exif(mut self) -> Self {
        self.transform.ignore_exif = true;
        self
    }

    /// The order of the path behind each feature.
    pub(crate) fn orders(&self) -> Result<Vec<usize>, MediaError> {
        let prepared = self.prepare::<f32>()?;
        let (paths, count) =
            (prepared.network.feature_paths(&self.transform.features), prepared.names()?.len());
        let cells = count / (self.channels * paths.len());
        Ok((0..count).map(|feature| paths[feature / cells % paths.len()].order()).collect())
    }

    /// Builds the filters, in the precision `T`, to apply to many files.
    pub fn prepare<T: Real>(&self) -> Result<PreparedFeaturiser<'_, T>, MediaError> {
        Ok(PreparedFeaturiser { featuriser: self, network: self.transform.domain.network(&self.size)? })
    }

    /// The name of each feature.
    pub fn names(&self) -> Result<Vec<String>, MediaError> {
        self.prepare::<f32>()?.names()
    }

    /// One row a file, computed in single precision. Only the files in flight are held in memory.
    pub fn rows(&self, files: &[impl AsRef<Path> + Sync]) -> Result<Array2<f64>, MediaError> {
        let prepared = self.prepare::<f32>()?;
        let rows = in_parallel(files, |file| prepared.row(file.as_ref()))?;
        let shape = (rows.len(), rows.first().map_or(0, Array1::len));
        Ok(Array2::from_shape_vec(shape, rows.into_iter().flatten().collect())
            .expect("rows are equally long"))
    }

    fn check_rate(&self, path: &Path, rate: Option<f64>) -> Result<(), MediaError> {
        let expected = self.transform.domain.sample_rate();
        match rate.filter(|&found| found != expected) {
            Some(found) => {
                Err(MediaError::Mismatch { path: path.to_owned(), cause: Mismatch::Rate { found, expected } })
            }
            None => Ok(()),
        }
    }

    /// Refuses an input whose features would not compare with those of the inputs that this was settled on.
    pub fn check_shape(&self, channels: usize, size: &[usize]) -> Result<(), Mismatch> {
        let any_size =
            self.transform.features.segments.is_some() && !self.transform.domain.scale_follows_size();
        if channels != self.channels {
            Err(Mismatch::Channels { found: channels, expected: self.channels })
        } else if size != self.size && !any_size {
            Err(Mismatch::Size { found: size.to_vec(), expected: self.size.clone() })
        } else {
            Ok(())
        }
    }

    fn check(&self, media: &Media) -> Result<(), MediaError> {
        self.check_rate(&media.path, media.rate)?;
        let mismatch = |cause| MediaError::Mismatch { path: media.path.clone(), cause };
        self.check_shape(media.channels(), media.size()).map_err(mismatch)?;
        match (&media.columns, &self.columns) {
            (Some(found), Some(expected)) if found != expected => {
                Err(mismatch(Mismatch::Columns { found: found.clone(), expected: expected.clone() }))
            }
            _ => Ok(()),
        }
    }
}

/// A [`Featuriser`] with its filters built. Share it between threads.
#[derive(Debug)]
pub struct PreparedFeaturiser<'a, T: Real> {
    featuriser: &'a Featuriser,
    network: Network<T>,
}

impl<T: Real> PreparedFeaturiser<'_, T> {
    /// The network for the size that the featuriser was settled on.
    pub fn network(&self) -> &Network<T> {
        &self.network
    }

    /// The name of each feature in a row. With several channels, each starts with its column's name, or `c0`.
    pub fn names(&self) -> Result<Vec<String>, MediaError> {
        let Featuriser { transform, channels, columns, .. } = self.featuriser;
        let names = self.network.feature_names(&transform.features)?;
        let prefixes = match (channels, columns) {
            (1, _) => return Ok(names),
            (_, Some(columns)) => columns.clone(),
            (_, None) => (0..*channels).map(|channel| format!("c{channel}")).collect(),
        };
        Ok(prefixes
            .iter()
            .flat_map(|prefix| names.iter().map(move |name| format!("{prefix}_{name}")))
            .collect())
    }

    /// The features of one file, as a row.
    pub fn row(&self, file: &Path) -> Result<Array1<f64>, MediaError> {
        Ok(self.features(self.featuriser.transform.read(file)?)?.into_iter().map(Into::into).collect())
    }

    /// The features of each file, shaped as by [`Self::features`].
    pub fn features_of_files(&self, files: &[impl AsRef<Path> + Sync]) -> Result<Vec<ArrayD<T>>, MediaError> {
        in_parallel(files, |file| self.features(self.featuriser.transform.read(file.as_ref())?))
    }

    /// The feature matrices, after the file's own axes of items and channels: see [`Network::features`].
    pub fn features(&self, media: Media) -> Result<ArrayD<T>, MediaError> {
        let Featuriser { transform, size, pads, .. } = self.featuriser;
        self.featuriser.check(&media)?;
        let least = if *pads { self.network.shortest_side() } else { 1 };
        let padded: Vec<usize> = media.size().iter().map(|&side| side.max(least)).collect();
        if padded != media.size() {
            checked(&padded, size.len())?;
        }
        let path = media.path.clone();
        let input = media.resized(&padded).to_array();
        let features =
            self.network.resized(&padded).and_then(|own| own.features(&input, &transform.features));
        features.map_err(|cause| MediaError::Scattering { path, cause })
    }
}
