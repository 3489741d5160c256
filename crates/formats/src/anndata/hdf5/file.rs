//! What annotated matrices need of HDF5: LZF and zstd, numbers of any type, and slices.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use hdf5_reader::error::Error as Hdf5Error;
use hdf5_reader::group::Group;
use hdf5_reader::{
    ByteOrder, DEFAULT_MAX_CHUNK_BYTES, Dataset, Datatype, FilterRegistry, H5Type, Hdf5File, OpenOptions,
    SliceInfo, SliceInfoElem,
};
use ruzstd::decoding::StreamingDecoder;

use crate::anndata::matrix::length;
use crate::anndata::sparse::{Sparse, misshapen};
use crate::anndata::stored::Stored;
use crate::error::{Cause, malformed};
use crate::limits::{check_expansion, most_unpacked};
use crate::scalar::{Kind, Scalar};

pub(super) fn open(path: &Path, held: u64) -> Result<Hdf5File, Cause> {
    const LZF: u16 = 32_000;
    const ZSTD: u16 = 32_015;
    let most_bytes = usize::try_from(most_unpacked(held)).unwrap_or(usize::MAX);
    let most_in_chunk = most_bytes.min(DEFAULT_MAX_CHUNK_BYTES);
    let mut filters = FilterRegistry::new();
    filters.register(LZF, Box::new(|_, chunk, _| decompress_lzf(chunk)));
    filters.register(ZSTD, Box::new(move |_, chunk, _| decompress_zstd(chunk, most_in_chunk)));
    let options = OpenOptions::default()
        .with_filter_registry(filters)
        .with_max_chunk_bytes(most_in_chunk)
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

/// A chunk that is cut off at `most` bytes has the wrong length, which the library refuses.
fn decompress_zstd(chunk: &[u8], most: usize) -> Result<Vec<u8>, Hdf5Error> {
    let mut bytes = Vec::new();
    let decoder = StreamingDecoder::new(chunk).map_err(io::Error::other);
    decoder
        .and_then(|decoder| decoder.take(most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Hdf5Error::InvalidData(format!("zstd: {error}")))?;
    Ok(bytes)
}

pub(super) fn unreadable(error: Hdf5Error) -> Cause {
    malformed(format!("the HDF5 file is truncated, damaged or of a kind that cannot be read: {error}"))
}

/// HDF5 lets a tiny file hold an array of any size, compressed or never written.
pub(super) fn check_size(dataset: &Dataset, held: u64) -> Result<(), Cause> {
    check_expansion(held, dataset.raw_byte_len().map_err(unreadable)? as u64)
}

/// The sparse matrix in a group, which has this many lanes of this length.
pub(super) fn sparse(group: &Group, shape: [usize; 2], held: u64) -> Result<Sparse, Cause> {
    let dataset = |name| group.dataset(name).map_err(unreadable);
    let data = dataset("data")?;
    let indices = dataset("indices")?;
    check_size(&data, held)?;
    if data.ndim() != 1 || indices.ndim() != 1 {
        return Err(misshapen());
    }
    let starts = all_numbers(&dataset("indptr")?)?.into_iter().map(|start| start as usize).collect();
    Sparse::new(Box::new(data), Box::new(indices), starts, shape)
}

impl Stored for Dataset {
    fn read(&self, rows: Range<usize>) -> Result<Vec<f64>, Cause> {
        if self.shape().first().is_none_or(|&length| rows.end as u64 > length) {
            return Err(malformed(format!("the array {:?} is shorter than its matrix needs", self.name())));
        }
        let mut slice = SliceInfo::all(self.ndim());
        slice.selections[0] =
            SliceInfoElem::Slice { start: rows.start as u64, end: rows.end as u64, step: 1 };
        let (values, _) = self.read_slice::<Number>(&slice).map_err(unreadable)?.into_raw_vec_and_offset();
        Ok(values.into_iter().map(|number| number.0).collect())
    }
}

/// A whole one-dimensional array of numbers.
pub(super) fn all_numbers(dataset: &Dataset) -> Result<Vec<f64>, Cause> {
    dataset.read(0..vector_length(dataset)?)
}

/// A whole one-dimensional array as text. NaN, which marks a missing value, becomes empty.
pub(super) fn text(dataset: &Dataset) -> Result<Vec<String>, Cause> {
    vector_length(dataset)?;
    let Some(scalar) = scalar(dataset.dtype()) else { return dataset.read_strings().map_err(unreadable) };
    // Identifiers may be integers that `f64` would round together.
    match dataset.dtype() {
        Datatype::FixedPoint { size: 8, signed: true, .. } => return integers::<i64>(dataset),
        Datatype::FixedPoint { size: 8, signed: false, .. } => return integers::<u64>(dataset),
        _ => {}
    }
    let is_boolean = matches!(dataset.dtype(), Datatype::Enum { .. });
    let spell = |value: f64| match value {
        _ if value.is_nan() => String::new(),
        _ if is_boolean => (if value == 0.0 { "False" } else { "True" }).to_owned(),
        _ if scalar.kind == Kind::Float && scalar.size == 4 => (value as f32).to_string(),
        _ => value.to_string(),
    };
    Ok(all_numbers(dataset)?.into_iter().map(spell).collect())
}

fn integers<T: H5Type + ToString>(dataset: &Dataset) -> Result<Vec<String>, Cause> {
    Ok(dataset.read_array::<T>().map_err(unreadable)?.iter().map(T::to_string).collect())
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
