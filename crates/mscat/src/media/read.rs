//! Files to arrays of one layout.

use std::ops::Range;
use std::path::{Path, PathBuf};

use mscat_euclidean::{Real, limits};
use mscat_formats::{Format, TableFile, read_array, read_image, read_image_as_stored, read_recording};
use ndarray::{ArrayD, Axis, RemoveAxis, Slice};

use super::{Domain, MediaError, MediaTransform};

/// A last axis this short holds channels, since no wavelet would fit along it.
const MOST_TRAILING_CHANNELS: usize = 4;
const TIME_COLUMNS: [&str; 3] = ["t", "time", "timestamp"];

/// The contents of one file: a recording or an image, or a batch of them.
#[derive(Clone, Debug)]
pub struct Media {
    pub(super) path: PathBuf,
    /// Any axis of items, any axes of channels, then time or rows and columns; in the order the file stored them.
    values: ArrayD<f64>,
    channel_axes: Range<usize>,
    pub(super) rate: Option<f64>,
    /// The channels' names, if they are a table's columns.
    pub(super) columns: Option<Vec<String>>,
}

impl Media {
    /// The number of recordings or images.
    pub fn items(&self) -> usize {
        self.values.shape()[..self.channel_axes.start].iter().product()
    }

    /// The number of channels in each.
    pub fn channels(&self) -> usize {
        self.values.shape()[self.channel_axes.clone()].iter().product()
    }

    /// `[samples]` or `[rows, columns]`.
    pub fn size(&self) -> &[usize] {
        &self.values.shape()[self.channel_axes.end..]
    }

    /// The values, after the file's own axes of items and channels. A lone channel has no axis.
    pub fn to_array<T: Real>(&self) -> ArrayD<T> {
        let mut array = ArrayD::zeros(self.values.shape());
        array.zip_mut_with(&self.values, |out, &value| *out = T::of(value));
        array
    }

    /// Averages the channels.
    fn mixed(mut self) -> Self {
        let first = self.channel_axes.start;
        for _ in self.channel_axes {
            let channels = self.values.axis_iter(Axis(first));
            let (count, zeros) =
                (channels.len(), ArrayD::zeros(self.values.raw_dim().remove_axis(Axis(first))));
            self.values = channels.fold(zeros, |sum, channel| sum + channel) / count as f64;
        }
        Self { channel_axes: first..first, columns: None, ..self }
    }

    /// Crops, or pads with zeros, about the centre.
    pub(super) fn resized(mut self, size: &[usize]) -> Self {
        if size != self.size() {
            let mut resized = ArrayD::zeros([&self.values.shape()[..self.channel_axes.end], size].concat());
            let common: Vec<_> =
                resized.shape().iter().zip(self.values.shape()).map(|(a, b)| *a.min(b)).collect();
            let middle = |axis: ndarray::AxisDescription| {
                let kept = common[axis.axis.index()];
                Slice::from((axis.len - kept) / 2..(axis.len + kept) / 2)
            };
            resized.slice_each_axis_mut(middle).assign(&self.values.slice_each_axis(middle));
            self.values = resized;
        }
        self
    }
}

impl MediaTransform {
    /// Reads one recording (WAV, a table with one column a channel, NPY) or one image (PNG, JPEG, NPY).
    ///
    /// An array's channels come first, or last if there are at most four.
    pub fn read(&self, path: &Path) -> Result<Media, MediaError> {
        self.read_items(path, false)
    }

    /// As [`Self::read`], but the first axis of an array counts items, if it has an axis to spare.
    pub fn read_batch(&self, path: &Path) -> Result<Media, MediaError> {
        self.read_items(path, true)
    }

    fn read_items(&self, path: &Path, batch: bool) -> Result<Media, MediaError> {
        let axes = self.domain.axes();
        let wanted =
            if axes == 1 { "time series (WAV, FLAC, CSV or NPY)" } else { "image (PNG, JPEG or NPY)" };
        let wrong_kind = || MediaError::WrongKind { path: path.to_owned(), wanted };
        let (mut rate, mut columns, mut has_items) = (None, None, false);
        let values = match (Format::of(path)?, &self.domain) {
            (Format::Npy | Format::Idx, _) => {
                let array = read_array(path)?;
                let trailing =
                    array.ndim() > axes && array.shape()[array.ndim() - 1] <= MOST_TRAILING_CHANNELS;
                has_items = batch && array.ndim() > axes + usize::from(trailing);
                if trailing { channels_forward(array, axes) } else { array }
            }
            (format, Domain::Series(_)) if format.is_recording() => {
                let recording = read_recording(path)?;
                rate = Some(f64::from(recording.rate));
                channels_forward(recording.samples.into_dyn(), axes)
            }
            (Format::Text, Domain::Series(_)) => {
                let values;
                (values, columns) = self.read_columns(path)?;
                values
            }
            (Format::Image, Domain::Image(_)) => {
                let pixels = if self.ignore_exif { read_image_as_stored(path) } else { read_image(path) };
                without_lone(pixels?.into_dyn(), Axis(0))
            }
            _ => return Err(wrong_kind()),
        };
        if values.ndim() < axes || values.is_empty() {
            return Err(wrong_kind());
        }

        let channel_axes = usize::from(has_items)..values.ndim() - axes;
        let media = Media { path: path.to_owned(), values, channel_axes, rate, columns };
        let media = if self.mix_channels { media.mixed() } else { media };
        Ok(match &self.size {
            Some(size) => media.resized(checked(size, axes)?),
            None => media,
        })
    }

    /// A table's channels, and their names if it has several and names them.
    fn read_columns(&self, path: &Path) -> Result<(ArrayD<f64>, Option<Vec<String>>), MediaError> {
        let file = TableFile::open_with(path, &self.dialect)?;
        let is_signal = |&index: &usize| {
            let column = &file.columns()[index];
            column.numeric && !TIME_COLUMNS.iter().any(|time| column.name.eq_ignore_ascii_case(time))
        };
        let chosen: Vec<usize> = match &self.columns {
            Some(names) => names.iter().map(|name| file.find(name)).collect::<Result<_, _>>()?,
            None => (0..file.columns().len()).filter(is_signal).collect(),
        };
        let named = file.has_names() && chosen.len() > 1;
        let table = if chosen.is_empty() { file.read_all()? } else { file.read(&chosen, &[])? };
        Ok(match table.values.nrows() {
            1 => (table.values.remove_axis(Axis(0)).into_dyn(), None),
            _ => (channels_forward(table.values.into_dyn(), 1), named.then_some(table.columns)),
        })
    }
}

/// Moves the last axis to before the `axes` axes that precede it.
fn channels_forward(array: ArrayD<f64>, axes: usize) -> ArrayD<f64> {
    let mut order: Vec<usize> = (0..array.ndim()).collect();
    let place = array.ndim() - 1 - axes;
    order[place..].rotate_right(1);
    without_lone(array.permuted_axes(order), Axis(place))
}

fn without_lone(array: ArrayD<f64>, axis: Axis) -> ArrayD<f64> {
    if array.len_of(axis) == 1 { array.remove_axis(axis) } else { array }
}

pub(super) fn checked(size: &[usize], axes: usize) -> Result<&[usize], MediaError> {
    let points = size.iter().fold(1usize, |product, &side| product.saturating_mul(side));
    match size.len() == axes && (1..=limits::WINDOW).contains(&points) {
        true => Ok(size),
        false => Err(MediaError::Size { size: size.to_vec(), axes, most: limits::WINDOW }),
    }
}
