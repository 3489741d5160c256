//! A transform settled on a collection of files.

use std::path::Path;

use mscat_euclidean::{Network, Real, Shape, ShapeBank, limits, typical_peak};
use mscat_progress::in_parallel;
use ndarray::{Array1, Array2, ArrayD};
use serde::{Deserialize, Serialize};

use super::collection::Outline;
use super::read::checked;
use super::shapes::Shapes;
use super::{Domain, Media, MediaError, MediaTransform, Member, Mismatch};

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
    /// Each channel's typical peak, which the floor of the logarithm is a share of; empty if the floor is absolute.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    units: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shapes: Option<Shapes>,
}

impl Featuriser {
    /// For files with the rate and channels of this one. Nothing else in the transform is changed.
    pub fn like(transform: MediaTransform, media: &Media) -> Self {
        Self {
            columns: media.columns.clone(),
            ..Self::of_shape(transform, media.channels(), media.size().to_vec())
        }
        .at_rate(media.rate)
    }

    /// For inputs with this many channels, each of `[samples]` or `[rows, columns]`.
    pub fn of_shape(transform: MediaTransform, channels: usize, size: Vec<usize>) -> Self {
        Self { transform, channels, columns: None, size, pads: false, units: Vec::new(), shapes: None }
    }

    fn at_rate(mut self, rate: Option<f64>) -> Self {
        if let (Domain::Series(settings), Some(rate)) = (&mut self.transform.domain, rate)
            && settings.sample_rate == 1.0
        {
            settings.sample_rate = rate;
        }
        self
    }

    /// Reads every file, and fills in what makes their rows comparable. No label is looked at.
    ///
    /// Channels are mixed if their number varies. An invariance scale that is not set becomes half the shortest
    /// length or side, at most 8,192 samples or 64 pixels. If sizes vary and no segments are set, there is one.
    /// An input shorter than the invariance scale is padded with zeros. Unequal rates are an error. The floor of a
    /// logarithm becomes a share of each channel's typical peak, so that units do not matter.
    pub fn settle(
        mut transform: MediaTransform,
        files: &[impl AsRef<Path> + Sync],
    ) -> Result<Self, MediaError> {
        let members: Vec<Member> = files.iter().map(|file| file.as_ref().into()).collect();
        transform.settle_axes(&members);
        Ok(Self::settle_on(transform, &members, || Ok::<_, MediaError>(()))?.0)
    }

    /// As [`Self::settle`], with what was seen of each member. `tick` is called once for each.
    pub(crate) fn settle_on<E: From<MediaError> + Send>(
        mut transform: MediaTransform,
        members: &[Member],
        tick: impl Fn() -> Result<(), E> + Sync,
    ) -> Result<(Self, Vec<Outline>), E> {
        let mut outlines = transform.map(members, |_, media| tick().map(|()| Outline::of(&media)))?;
        let first = outlines.first().ok_or(MediaError::NoFiles)?;
        if outlines.iter().any(|own| own.columns != first.columns)
            && outlines.iter().all(|own| own.columns.is_some())
        {
            // The first table's channels are looked for by name in the others.
            transform.columns.clone_from(&first.columns);
        } else if outlines.iter().any(|own| own.channels.len() != first.channels.len()) {
            transform.mix_channels = true;
        } else {
            return Ok((Self::of_outlines(transform, members, &outlines)?, outlines));
        }
        outlines = transform.map(members, |_, media| Ok::<_, MediaError>(Outline::of(&media)))?;
        Ok((Self::of_outlines(transform, members, &outlines)?, outlines))
    }

    fn of_outlines(
        mut transform: MediaTransform,
        members: &[Member],
        outlines: &[Outline],
    ) -> Result<Self, MediaError> {
        if outlines.iter().any(|outline| outline.size != outlines[0].size) {
            transform.features.segments.get_or_insert(1);
        }
        let narrowest = |outline: &&Outline| outline.size.iter().copied().min().expect("there are axes");
        let shortest = outlines.iter().map(|outline| narrowest(&outline)).min().expect("there are members");
        let largest = outlines.iter().max_by_key(narrowest).expect("there are members");
        let channels = largest.channels.len();
        let unit =
            |channel: usize| typical_peak(outlines.iter().map(|outline| outline.channels[channel].peak));
        let mut settled = Self {
            pads: true,
            columns: largest.columns.clone(),
            units: if transform.features.log { (0..channels).map(unit).collect() } else { Vec::new() },
            ..Self::of_shape(transform, channels, largest.size.clone())
        }
        .at_rate(largest.rate.or(outlines.iter().find_map(|outline| outline.rate)));

        let domain = &mut settled.transform.domain;
        let samples =
            (shortest / 2).clamp(SHORTEST_INVARIANCE, LONGEST_INVARIANCE[domain.own_axes().len() - 1]);
        let scale = samples as f64 / domain.sample_rate();
        if domain.scale_follows_size() {
            match domain {
                Domain::Series(settings) => settings.invariance = Some(scale),
                Domain::Image(settings) => settings.invariance = Some(scale),
            }
        }
        members
            .iter()
            .zip(outlines)
            .try_for_each(|(member, outline)| settled.check_rate(&member.place, outline.rate))?;
        settled.prepare::<f32>()?;
        Ok(settled)
    }

    /// For series, also settles the levels that describe their shape.
    pub(crate) fn with_shapes(
        mut self,
        members: &[Member],
        outlines: &[Outline],
    ) -> Result<Self, MediaError> {
        if matches!(self.transform.domain, Domain::Series(_)) {
            self.shapes = Some(Shapes::settle(&self.transform, members, outlines)?);
        }
        Ok(self)
    }

    /// Whether it also describes the shape of each series, as the default model of a cohort does.
    pub fn has_shapes(&self) -> bool {
        self.shapes.is_some()
    }

    /// Each channel's typical peak, if the floor of the logarithm follows it.
    pub fn units(&self) -> &[f64] {
        &self.units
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
        let (network, bank) =
            (self.transform.domain.network(&self.size)?, self.shapes.as_ref().map(Shapes::bank));
        Ok(PreparedFeaturiser { featuriser: self, network, bank })
    }

    /// The name of each feature.
    pub fn names(&self) -> Result<Vec<String>, MediaError> {
        self.prepare::<f32>()?.names()
    }

    /// One row per file, computed in single precision. Only the files in flight are held in memory.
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
    bank: Option<ShapeBank>,
}

impl<T: Real> PreparedFeaturiser<'_, T> {
    /// The network for the size that the featuriser was settled on.
    pub fn network(&self) -> &Network<T> {
        &self.network
    }

    /// The name of each feature in a row. With several channels, each starts with its column's name, or `c0`.
    pub fn names(&self) -> Result<Vec<String>, MediaError> {
        let Featuriser { transform, channels, columns, .. } = self.featuriser;
        transform.features.validate()?;
        let cells = self
            .network
            .frame_positions()
            .into_iter()
            .map(|axis| transform.features.segments.unwrap_or(axis.len()));
        let count = cells
            .fold(channels * self.network.feature_paths(&transform.features).len(), usize::saturating_mul);
        if count > limits::NAMES {
            return Err(MediaError::TooManyColumns(count));
        }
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
        self.row_of(self.featuriser.transform.read(file)?)
    }

    pub(crate) fn row_of(&self, media: Media) -> Result<Array1<f64>, MediaError> {
        let features = self.features_in_units(media)?;
        let mut row: Array1<f64> =
            features.as_slice().expect("the layout is standard").iter().map(|&x| x.into()).collect();
        self.restore_units(row.as_slice_mut().expect("the layout is standard"));
        Ok(row)
    }

    /// The shape of a series, if the featuriser [has shapes](Featuriser::has_shapes).
    pub(crate) fn shape(&self, media: &Media) -> Result<Option<Shape>, MediaError> {
        self.featuriser.check(media)?;
        Ok(self
            .featuriser
            .shapes
            .as_ref()
            .zip(self.bank.as_ref())
            .map(|(shapes, bank)| shapes.describe(bank, media)))
    }

    /// The features of each file, shaped as by [`Self::features`].
    pub fn features_of_files(&self, files: &[impl AsRef<Path> + Sync]) -> Result<Vec<ArrayD<T>>, MediaError> {
        in_parallel(files, |file| self.features(self.featuriser.transform.read(file.as_ref())?))
    }

    /// The feature matrices, after the file's own axes of items and channels: see [`Network::features`].
    pub fn features(&self, media: Media) -> Result<ArrayD<T>, MediaError> {
        let mut features = self.features_in_units(media)?;
        self.restore_units(features.as_slice_mut().expect("the layout is standard"));
        Ok(features)
    }

    /// Adds the logarithm of its channel's unit to each feature that is no ratio, so that the rows of two collections
    /// compare.
    fn restore_units<V: Real>(&self, features: &mut [V]) {
        let Featuriser { transform, units, .. } = self.featuriser;
        let Some(each) = features.len().checked_div(units.len()) else { return };
        let paths = if transform.features.normalise {
            self.network.feature_paths(&transform.features).len()
        } else {
            1
        };
        for (channel, unit) in features.chunks_mut(each).zip(units) {
            let logarithm = V::of(unit.ln());
            channel[..each / paths].iter_mut().for_each(|feature| *feature += logarithm);
        }
    }

    fn features_in_units(&self, media: Media) -> Result<ArrayD<T>, MediaError> {
        let Featuriser { transform, size, pads, units, .. } = self.featuriser;
        self.featuriser.check(&media)?;
        let least = if *pads { self.network.shortest_side() } else { 1 };
        let padded: Vec<usize> = media.size().iter().map(|&side| side.max(least)).collect();
        if padded != media.size() {
            checked(&padded, size.len())?;
        }
        let path = media.path.clone();
        if media.items() > 1 && !units.is_empty() {
            return Err(MediaError::WrongKind { path, wanted: "single recording or image" });
        }
        let input = media.in_units(units).resized(&padded).to_array();
        let features =
            self.network.resized(&padded).and_then(|own| own.features(&input, &transform.features));
        features.map_err(|cause| MediaError::Scattering { path, cause })
    }
}
