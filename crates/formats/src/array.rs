//! NPY and IDX: a short header, then packed numbers.

use std::path::Path;

use ndarray::{ArrayD, Dimension, IxDyn, ShapeBuilder};

use crate::binary::Binary;
use crate::error::{Cause, InFile, Result, excerpt, malformed};
use crate::format::Format;
use crate::input::Input;
use crate::limits::count_values;
use crate::scalar::{Kind, Scalar};
use crate::simd::first_not_finite;

/// Reads an NPY or IDX array of any shape and number type, in row-major order. Every value must be finite.
pub fn read_array(path: impl AsRef<Path>) -> Result<ArrayD<f64>> {
    let path = path.as_ref();
    let array = ArrayFile::open(Input::open(path)?)?.read()?;
    if first_not_finite(array.as_slice().expect("in row-major order")).is_none() {
        return Ok(array);
    }
    let (index, &value) = array.indexed_iter().find(|(_, value)| !value.is_finite()).expect("one was seen");
    let error = Cause::NotFinite(value).in_file(path).at_row_index(index[0]);
    let within: Vec<_> = index.slice()[1..].iter().map(|index| (index + 1).to_string()).collect();
    Err(if within.is_empty() { error } else { error.in_column(&within.join(", ")) })
}

/// The shape of an NPY or IDX array, from its header.
pub fn array_shape(path: impl AsRef<Path>) -> Result<Vec<usize>> {
    Ok(ArrayFile::open(Input::open(path.as_ref())?)?.header.shape)
}

/// An array whose header has been read.
pub(crate) struct ArrayFile {
    file: Binary,
    pub header: Header,
}

pub(crate) struct Header {
    pub shape: Vec<usize>,
    scalar: Scalar,
    column_major: bool,
    bytes: u64,
}

impl ArrayFile {
    pub fn open(input: Input) -> Result<Self> {
        let parse = match input.format {
            Format::Npy => npy_header,
            Format::Idx => idx_header,
            _ => return Err(malformed("this is neither an NPY nor an IDX array").in_file(&input.path)),
        };
        let file = Binary::new(input)?;
        let header = parse(&file).and_then(|header| header.checked(&file)).in_file(&file.path)?;
        Ok(Self { file, header })
    }

    pub fn read(self) -> Result<ArrayD<f64>> {
        let Header { shape, scalar, column_major, bytes } = self.header;
        let decode = |bytes: &[u8], values: &mut [f64]| scalar.decode_all(bytes, values);
        let values = self
            .file
            .table(bytes, scalar.size, [shape.iter().product(), 1], decode)
            .in_file(&self.file.path)?;
        let array = ArrayD::from_shape_vec(IxDyn(&shape).set_f(column_major), values).expect("counted above");
        Ok(if column_major { array.as_standard_layout().into_owned() } else { array })
    }
}

impl Header {
    fn checked(self, file: &Binary) -> Result<Self, Cause> {
        if self.shape.is_empty() || self.shape.contains(&0) {
            return Err(Cause::Empty("rows of values"));
        }
        let data = self.shape.iter().fold(self.scalar.size as u64, |size, &n| size.saturating_mul(n as u64));
        file.check(self.bytes, data)?;
        count_values(&self.shape)?;
        Ok(self)
    }
}

fn word<const N: usize>(file: &Binary, start: u64) -> Result<[u8; N], Cause> {
    Ok(file.bytes(start, N as u64)?.try_into().expect("as many as were asked for"))
}

fn npy_header(file: &Binary) -> Result<Header, Cause> {
    let (length, preamble) = match word(file, 6)? {
        [1] => (u16::from_le_bytes(word(file, 8)?).into(), 10),
        [2 | 3] => (u32::from_le_bytes(word(file, 8)?).into(), 12),
        [version] => return Err(Cause::Unsupported(format!("NPY version {version} is not supported"))),
    };
    let text = file.bytes(preamble, length)?;
    let text = String::from_utf8_lossy(&text).replace('"', "'").replace(' ', "");
    let bad = || malformed(format!("the NPY header {:?} cannot be understood", excerpt(text.trim())));
    let entry = |key: &str| text.split_once(&format!("'{key}':")).map(|(_, rest)| rest).ok_or_else(bad);

    let descr =
        entry("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("structured");
    let scalar = npy_scalar(descr).ok_or_else(|| {
        let descr = excerpt(descr);
        Cause::Unsupported(format!("the array's type is {descr:?}; save it as plain floats or integers"))
    })?;
    let (lengths, _) =
        entry("shape")?.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or_else(bad)?;
    let shape = lengths
        .split_terminator(',')
        .map(|length| length.trim_end_matches('L').parse().map_err(|_| bad()))
        .collect::<Result<_, _>>()?;
    let column_major = entry("fortran_order")?.starts_with("True");
    Ok(Header { shape, scalar, column_major, bytes: preamble + length })
}

fn npy_scalar(descr: &str) -> Option<Scalar> {
    let code = descr.trim_start_matches(['<', '>', '|', '=']);
    let kind = match code.get(..1)? {
        "u" | "b" => Kind::Unsigned,
        "i" => Kind::Signed,
        "f" => Kind::Float,
        _ => return None,
    };
    Scalar::new(kind, code[1..].parse().ok()?, descr.starts_with('>'))
}

fn idx_header(file: &Binary) -> Result<Header, Cause> {
    let [code, axes] = word(file, 2)?;
    let scalar = match code {
        0x08 => Scalar::new(Kind::Unsigned, 1, true),
        0x09 => Scalar::new(Kind::Signed, 1, true),
        0x0b => Scalar::new(Kind::Signed, 2, true),
        0x0c => Scalar::new(Kind::Signed, 4, true),
        0x0d => Scalar::new(Kind::Float, 4, true),
        0x0e => Scalar::new(Kind::Float, 8, true),
        _ => None,
    };
    let scalar = scalar.ok_or_else(|| malformed(format!("{code:#04x} is not an IDX number type")))?;
    let shape = (1..=axes.into())
        .map(|axis: u64| Ok(u32::from_be_bytes(word(file, 4 * axis)?) as usize))
        .collect::<Result<_, Cause>>()?;
    Ok(Header { shape, scalar, column_major: false, bytes: 4 + 4 * u64::from(axes) })
}
