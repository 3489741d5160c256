//! Files to arrays of one layout.

use std::ops::Range;
use std::path::{Path, PathBuf};

use mscat_cells::{Points, find_name};
use mscat_euclidean::{Real, limits};
use mscat_formats::{Format, TableFile, read_array, read_image, read_image_as_stored, read_recording};
use ndarray::{ArrayD, Axis, CowArray, Ix2, RemoveAxis, Slice};
use xxhash_rust::xxh3::xxh3_64;

use super::ArrayAxis::{self, Channel, Column, Item, Row, Time};
use super::{Domain, MediaError, MediaTransform, Member, axes, spell_axes, table};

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
    stored_axes: Vec<ArrayAxis>,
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

    /// Samples per second, if the file says.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// What each axis was taken to be, in the order that the file has them.
    pub fn stored_axes(&self) -> &[ArrayAxis] {
        &self.stored_axes
    }

    /// The largest magnitude of any value.
    pub fn peak(&self) -> f64 {
        self.values.fold(0.0, |peak: f64, value| peak.max(value.abs()))
    }

    /// The values, after the file's own axes of items and channels. A lone channel has no axis.
    pub fn to_array<T: Real>(&self) -> ArrayD<T> {
        let mut array = ArrayD::zeros(self.values.shape());
        array.zip_mut_with(&self.values, |out, &value| *out = T::of(value));
        array
    }

    /// One row for each channel of each item.
    pub(crate) fn by_channel(&self) -> CowArray<'_, f64, Ix2> {
        let shape = (self.items() * self.channels(), self.size().iter().product::<usize>());
        self.values.to_shape(shape).expect("the size is unchanged")
    }

    /// A hash of the values. Here, unlike for cells, their order is the content.
    pub(crate) fn fingerprint(&self) -> u64 {
        let values = self.values.as_standard_layout();
        xxh3_64(bytemuck::cast_slice(values.as_slice().expect("the layout is standard")))
    }

    /// Divides each channel by its unit.
    pub(super) fn in_units(mut self, units: &[f64]) -> Self {
        if !units.is_empty() {
            let mut values = self.by_channel().into_owned();
            values
                .outer_iter_mut()
                .zip(units.iter().cycle())
                .for_each(|(mut channel, &unit)| channel /= unit);
            self.values = values.to_shape(self.values.shape()).expect("the size is unchanged").into_owned();
        }
        self
    }

    /// The part of a recording between two times, or else all of it.
    pub(super) fn window(&self, window: Option<[f64; 2]>, rate: f64) -> Result<Self, MediaError> {
        let Some(window) = window else { return Ok(self.clone()) };
        let (path, time) = (self.path.clone(), Axis(self.values.ndim() - 1));
        let ([start, end], length) =
            (window.map(|edge| (edge * rate).round()), self.values.len_of(time) as f64);
        if self.size().len() > 1 {
            return Err(MediaError::WrongKind { path, wanted: "time series to cut a window from" });
        } else if !(0.0 <= start && start < end && end <= length) {
            return Err(MediaError::Window { path, window, end: length / rate });
        }
        Ok(Self {
            path,
            values: self.values.slice_axis(time, Slice::from(start as usize..end as usize)).to_owned(),
            channel_axes: self.channel_axes.clone(),
            rate: self.rate,
            columns: self.columns.clone(),
            stored_axes: self.stored_axes.clone(),
        })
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
    /// Reads one recording (WAV, FLAC, a table with one column per channel, NPY) or one image (PNG, JPEG, NPY).
    pub fn read(&self, path: &Path) -> Result<Media, MediaError> {
        self.read_items(path, false)
    }

    /// As [`Self::read`], but an array may have an axis of items.
    pub fn read_batch(&self, path: &Path) -> Result<Media, MediaError> {
        self.read_items(path, true)
    }

    fn read_items(&self, path: &Path, is_batch: bool) -> Result<Media, MediaError> {
        match (Format::of(path)?, &self.domain) {
            (Format::Npy | Format::Idx, _) => self.of_array(path, read_array(path)?, is_batch),
            (format, Domain::Series(_)) if format.is_recording() => {
                let recording = read_recording(path)?;
                let media = self.media(path, recording.samples.into_dyn(), vec![Time, Channel], None)?;
                Ok(Media { rate: Some(recording.rate.into()), ..media })
            }
            (Format::Text | Format::Workbook, _) => self.of_table(path, self.read_columns(path)?),
            (Format::Image, Domain::Image(_)) => {
                let pixels = if self.ignore_exif { read_image_as_stored(path) } else { read_image(path) }?;
                match pixels.len_of(Axis(0)) {
                    1 => self.media(path, pixels.remove_axis(Axis(0)).into_dyn(), vec![Row, Column], None),
                    _ => self.media(path, pixels.into_dyn(), vec![Channel, Row, Column], None),
                }
            }
            _ => Err(self.wrong_kind(path)),
        }
    }

    /// All of a member, whether it is a file, some rows of a long table, or in memory.
    pub(super) fn read_member(&self, Member { place, source, .. }: &Member) -> Result<Media, MediaError> {
        if let Some(file) = source.path() {
            return self.read(file);
        }
        let fault = |cause| MediaError::Table { path: place.clone(), cause: Box::new(cause) };
        let mut stored = source.rows_in_order(self.dialect, usize::MAX).map_err(fault)?;
        if source.rows().is_some() {
            stored = table::in_time(stored);
        }
        let names: Vec<&str> = stored.columns.iter().map(String::as_str).collect();
        let is_named = names.iter().any(|name| !name.is_empty());
        let place_of = |name: &String| {
            find_name(&names, name, "columns")
                .map(|found| names.iter().take_while(|&&own| own != found).count())
        };
        let stored = match &self.columns {
            _ if !is_named || matches!(self.domain, Domain::Image(_)) => stored,
            Some(chosen) => table::select(
                &stored,
                &chosen.iter().map(place_of).collect::<Result<Vec<_>, _>>().map_err(fault)?,
            ),
            None => table::channels(stored),
        };
        if !stored.values.iter().all(|value| value.is_finite()) {
            Err(MediaError::Gap { path: place.clone() })
        } else if stored.columns.is_empty() {
            self.of_array(place, stored.values.into_dyn(), false)
        } else {
            self.of_table(place, stored)
        }
    }

    fn of_array(&self, path: &Path, array: ArrayD<f64>, is_batch: bool) -> Result<Media, MediaError> {
        let (own, shape) = (self.domain.own_axes(), array.shape().to_vec());
        let axes =
            match self.axes.clone() {
                _ if shape.len() < own.len() => return Err(self.wrong_kind(path)),
                Some(axes) if axes::fit(&axes, shape.len(), own, is_batch) => axes,
                Some(axes) => {
                    return Err(MediaError::WrongAxes {
                        path: path.into(),
                        shape,
                        axes,
                        wanted: spell_axes(own),
                    });
                }
                None => axes::from_shape(&shape, own, is_batch)
                    .map_err(|readings| MediaError::UnknownAxes { path: path.into(), shape, readings })?,
            };
        self.media(path, array, axes, None)
    }

    /// A table's rows are instants, unless it has only one, or is an image.
    fn of_table(&self, path: &Path, Points { columns, values, .. }: Points) -> Result<Media, MediaError> {
        if matches!(self.domain, Domain::Image(_)) {
            self.media(path, values.into_dyn(), vec![Row, Column], None)
        } else if values.nrows() == 1 {
            self.media(path, values.remove_axis(Axis(0)).into_dyn(), vec![Time], None)
        } else {
            let is_named = columns.len() > 1 && columns.iter().any(|name| !name.is_empty());
            self.media(path, values.into_dyn(), vec![Time, Channel], is_named.then_some(columns))
        }
    }

    fn media(
        &self,
        path: &Path,
        values: ArrayD<f64>,
        stored_axes: Vec<ArrayAxis>,
        columns: Option<Vec<String>>,
    ) -> Result<Media, MediaError> {
        if values.is_empty() {
            return Err(self.wrong_kind(path));
        }
        let (values, own) = (axes::arranged(values, &stored_axes), self.domain.own_axes().len());
        let channel_axes = usize::from(stored_axes.contains(&Item))..values.ndim() - own;
        let media = Media { path: path.to_owned(), values, channel_axes, rate: None, columns, stored_axes };
        let media = if self.mix_channels { media.mixed() } else { media };
        Ok(match &self.size {
            Some(size) => media.resized(checked(size, own)?),
            None => media,
        })
    }

    /// The columns of a table that are channels, or an image's.
    fn read_columns(&self, path: &Path) -> Result<Points, MediaError> {
        let file = TableFile::open_with(path, &self.dialect)?;
        let is_signal =
            |&index: &usize| file.columns()[index].numeric && !table::is_time(&file.columns()[index].name);
        let chosen: Vec<usize> = match &self.columns {
            Some(names) => names.iter().map(|name| file.find(name)).collect::<Result<_, _>>()?,
            None => (0..file.columns().len()).filter(is_signal).collect(),
        };
        let has_names = file.has_names();
        let read = if chosen.is_empty() { file.read_all()? } else { file.read(&chosen, &[])? };
        let read = Points::named(read.columns.into_iter().filter(|_| has_names), read.values);
        let may_hold_more =
            self.columns.is_none() && matches!(self.domain, Domain::Series(_)) && read.values.nrows() > 1;
        Ok(if may_hold_more { table::channels(read) } else { read })
    }

    fn wrong_kind(&self, path: &Path) -> MediaError {
        let wanted = match self.domain {
            Domain::Series(_) => "time series (WAV, FLAC, CSV or NPY)",
            Domain::Image(_) => "image (PNG, JPEG or NPY)",
        };
        MediaError::WrongKind { path: path.to_owned(), wanted }
    }
}

pub(super) fn checked(size: &[usize], axes: usize) -> Result<&[usize], MediaError> {
    let points = size.iter().fold(1usize, |product, &side| product.saturating_mul(side));
    match size.len() == axes && (1..=limits::WINDOW).contains(&points) {
        true => Ok(size),
        false => Err(MediaError::Size { size: size.to_vec(), axes, most: limits::WINDOW }),
    }
}
