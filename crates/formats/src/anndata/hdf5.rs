//! What AnnData needs of HDF5: LZF, numbers of any type, and slices.

use std::ops::Range;
use std::path::Path;

use hdf5_reader::error::Error as Hdf5Error;
use hdf5_reader::{
    ByteOrder, DEFAULT_MAX_CHUNK_BYTES, Dataset, Datatype, FilterRegistry, H5Type, Hdf5File, OpenOptions,
    SliceInfo, SliceInfoElem,
};

use crate::error::{Cause, malformed};
use crate::limits::most_unpacked;
use crate::scalar::{Kind, Scalar};

/// The most entries along one axis. HDF5 lets a tiny file claim any number, all of them unwritten.
const MAX_LENGTH: u64 = 1 << 26;

pub(super) fn open(path: &Path, held: u64) -> Result<Hdf5File, Cause> {
    const LZF: u16 = 32_000;
    let mut filters = FilterRegistry::new();
    filters.register(LZF, Box::new(|_, chunk, _| decompress_lzf(chunk)));
    let most_bytes = usize::try_from(most_unpacked(held)).unwrap_or(usize::MAX);
    let options = OpenOptions::default()
        .with_filter_registry(filters)
        .with_max_chunk_bytes(most_bytes.min(DEFAULT_MAX_CHUNK_BYTES))
        .with_max_read_bytes(most_bytes);
    let file = Hdf5File::open_with_options(path, options).map_err(unreadable)?;
    let claimed = file.superblock().eof_address;
    if claimed > held { Err(Cause::Truncated { claimed, held }) } else { Ok(file) }
}

/// LZF does not record its output's size, but can expand at most 88-fold.
fn decompress_lzf(chunk: &[u8]) -> Result<Vec<u8>, Hdf5Error> {
    let attempt = |factor: usize| lzf::decompress(chunk, factor * chunk.len());
    attempt(8).or_else(|_| attempt(88)).map_err(|error| Hdf5Error::InvalidData(format!("LZF: {error}")))
}

pub(super) fn unreadable(error: Hdf5Error) -> Cause {
    malformed(format!("the AnnData file is truncated, damaged or of a kind that cannot be read: {error}"))
}

/// The length of one axis, if it is within the limit.
pub(super) fn length(claimed: u64) -> Result<usize, Cause> {
    if claimed > MAX_LENGTH {
        return Err(Cause::TooLarge { limit: MAX_LENGTH, unit: "cells or variables" });
    }
    Ok(claimed as usize)
}

/// A range along the first axis, in row-major order.
pub(super) fn numbers(dataset: &Dataset, rows: Range<usize>) -> Result<Vec<f64>, Cause> {
    if dataset.shape().first().is_none_or(|&length| rows.end as u64 > length) {
        return Err(malformed(format!("the array {:?} is shorter than its matrix needs", dataset.name())));
    }
    let mut slice = SliceInfo::all(dataset.ndim());
    slice.selections[0] = SliceInfoElem::Slice { start: rows.start as u64, end: rows.end as u64, step: 1 };
    let (values, _) = dataset.read_slice::<Number>(&slice).map_err(unreadable)?.into_raw_vec_and_offset();
    Ok(values.into_iter().map(|number| number.0).collect())
}

/// A whole one-dimensional array of numbers.
pub(super) fn all_numbers(dataset: &Dataset) -> Result<Vec<f64>, Cause> {
    numbers(dataset, 0..vector_length(dataset)?)
}

/// A whole one-dimensional array as text. NaN, which marks a missing value, becomes empty.
pub(super) fn text(dataset: &Dataset) -> Result<Vec<String>, Cause> {
    vector_length(dataset)?;
    let Some(scalar) = scalar(dataset.dtype()) else { return dataset.read_strings().map_err(unreadable) };
    let is_boolean = matches!(dataset.dtype(), Datatype::Enum { .. });
    let spell = |value: f64| match value {
        _ if value.is_nan() => String::new(),
        _ if is_boolean => (if value == 0.0 { "False" } else { "True" }).to_owned(),
        _ if scalar.kind == Kind::Float && scalar.size == 4 => (value as f32).to_string(),
        _ => value.to_string(),
    };
    Ok(all_numbers(dataset)?.into_iter().map(spell).collect())
}

fn vector_length(dataset: &Dataset) -> Result<usize, Cause> {
    match *dataset.shape() {
        [count] => length(count),
        ref shape => {
            Err(malformed(format!("{:?} should be a vector, but has shape {shape:?}", dataset.name())))
        }
    }
}

fn scalar(datatype: &Datatype) -> Option<Scalar> {
    let (kind, size, order) = match datatype {
        Datatype::FixedPoint { size, signed: true, byte_order } => (Kind::Signed, size, byte_order),
        Datatype::FixedPoint { size, byte_order, .. } => (Kind::Unsigned, size, byte_order),
        Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
        Datatype::Enum { base, .. } => return scalar(base),
        _ => return None,
    };
    Scalar::new(kind, usize::from(*size), *order == ByteOrder::BigEndian)
}

/// Any stored number, where the library's own types each accept just one.
#[derive(Clone)]
pub(super) struct Number(pub f64);

impl H5Type for Number {
    fn hdf5_type() -> Datatype {
        f64::hdf5_type()
    }

    fn from_bytes(bytes: &[u8], datatype: &Datatype) -> Result<Self, Hdf5Error> {
        let scalar = scalar(datatype).filter(|scalar| scalar.size <= bytes.len());
        let mismatch =
            || Hdf5Error::TypeMismatch { expected: "numbers".into(), actual: format!("{datatype:?}") };
        Ok(Self(scalar.ok_or_else(mismatch)?.decode(bytes)))
    }

    fn element_size(datatype: &Datatype) -> usize {
        scalar(datatype).map_or(1, |scalar| scalar.size)
    }

    fn decode_vec(raw: &[u8], datatype: &Datatype, count: usize) -> Option<Result<Vec<Self>, Hdf5Error>> {
        let scalar = scalar(datatype).filter(|scalar| count <= raw.len() / scalar.size)?;
        let mut values = vec![0.0; count];
        scalar.decode_all(raw, &mut values);
        Some(Ok(values.into_iter().map(Self).collect()))
    }
}
