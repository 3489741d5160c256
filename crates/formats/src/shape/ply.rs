//! Polygon File Format: a header that declares elements and their properties, then text or binary values.

use std::io::{self, Write};
use std::path::Path;

use ndarray::ArrayView2;

use super::polygon::{Polygons, whole};
use super::words::{Words, ends_early, expect_end, lines};
use crate::cell;
use crate::error::{Cause, InFile, Result, excerpt, malformed};
use crate::scalar::{Kind, Scalar};

#[derive(Default)]
struct Header {
    binary: bool,
    big_endian: bool,
    elements: Vec<Element>,
}

struct Element {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

struct Property {
    /// The type of a list's length.
    length: Option<Scalar>,
    scalar: Scalar,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Coordinate(usize),
    Corners,
    Ignored,
}

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Polygons> {
    let (header, mut body, header_lines) = Header::parse(bytes, path)?;
    let mut text = lines(body, header_lines + 1);
    let mut mesh = Polygons::default();
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        element.check().in_file(path)?;
        for index in 0..element.count {
            let truncated = || ends_early(&element.name, index, element.count);
            if header.binary {
                let next = |scalar: Scalar, _| {
                    let rest = body.get(scalar.size..).ok_or_else(truncated)?;
                    Ok(scalar.decode(std::mem::replace(&mut body, rest)))
                };
                element.read(next, &mut mesh).map_err(|cause| cause.in_file(path).at_row_index(index))?;
            } else {
                let (line, mut words) = text.next().ok_or_else(truncated).in_file(path)?;
                // Scanners write NaN for normals that they lack.
                let next = |_, needed| {
                    cell::number(if needed { words.word()? } else { words.word().and(Ok(b"0"))? }, false)
                };
                element.read(next, &mut mesh).map_err(|cause| cause.in_file(path).at_line(line))?;
            }
        }
    }
    if !header.binary {
        expect_end(text, path)?;
    }
    Ok(mesh)
}

impl Element {
    fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }

    fn check(&self) -> Result<(), Cause> {
        match self.name.as_str() {
            _ if self.count == 0 => Ok(()),
            "vertex" if !(0..3).all(|axis| self.has(Role::Coordinate(axis))) => {
                Err(malformed("the vertices lack one of the properties x, y and z"))
            }
            "face" if !self.has(Role::Corners) => Err(malformed("the faces lack the list vertex_indices")),
            "tristrips" => {
                Err(Cause::Unsupported("triangle strips are not supported; save plain faces".into()))
            }
            _ => Ok(()),
        }
    }

    /// Reads one entry. `next` gives the next value, and is told whether it will be used.
    fn read(
        &self,
        mut next: impl FnMut(Scalar, bool) -> Result<f64, Cause>,
        mesh: &mut Polygons,
    ) -> Result<(), Cause> {
        let mut point = [0.0; 3];
        for &Property { length, scalar, role } in &self.properties {
            for _ in 0..length.map_or(Ok(1), |length| whole(next(length, true)?))? {
                match (role, next(scalar, role != Role::Ignored)?) {
                    (Role::Coordinate(_), value) if !value.is_finite() => {
                        return Err(Cause::NotFinite(value));
                    }
                    (Role::Coordinate(axis), value) => point[axis] = value,
                    (Role::Corners, value) => mesh.corners.push(whole(value)?),
                    (Role::Ignored, _) => {}
                }
            }
        }
        match self.name.as_str() {
            "vertex" => mesh.points.push(point),
            "face" => mesh.end_face(),
            _ => {}
        }
        Ok(())
    }
}

impl Header {
    /// The header, what follows it, and its number of lines.
    fn parse<'a>(bytes: &'a [u8], path: &Path) -> Result<(Self, &'a [u8], u64)> {
        let mut header = Self::default();
        let mut length = 0;
        for (text, line) in bytes.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            length += text.len();
            if text.trim_ascii() == b"end_header" {
                return Ok((header, &bytes[length..], line));
            }
            if length < bytes.len() {
                header.declare(text).map_err(|cause| cause.in_file(path).at_line(line))?;
            }
        }
        Err(malformed("the file is truncated or not PLY: it has no end_header").in_file(path))
    }

    fn declare(&mut self, line: &[u8]) -> Result<(), Cause> {
        let bad = || {
            malformed(format!(
                "{:?} is not a valid line of a PLY header",
                excerpt(String::from_utf8_lossy(line).trim())
            ))
        };
        let words: Vec<_> = Words(line).take(6).collect();
        match words[..] {
            [b"format", b"ascii", ..] => self.binary = false,
            [b"format", b"binary_little_endian", ..] => self.binary = true,
            [b"format", b"binary_big_endian", ..] => (self.binary, self.big_endian) = (true, true),
            [b"element", name, count] => self.elements.push(Element {
                name: excerpt(&String::from_utf8_lossy(name)),
                count: whole(cell::number(count, false)?)?,
                properties: Vec::new(),
            }),
            [b"property", ref types @ .., name] => {
                let scalar = |name| scalar(name, self.big_endian).ok_or_else(bad);
                let (length, scalar) = match *types {
                    [b"list", length, item] => (Some(scalar(length)?), scalar(item)?),
                    [item] => (None, scalar(item)?),
                    _ => return Err(bad()),
                };
                let element = self.elements.last_mut().ok_or_else(bad)?;
                let role = match (element.name.as_str(), length, name) {
                    ("vertex", None, [axis @ b'x'..=b'z']) => Role::Coordinate((axis - b'x').into()),
                    ("face", Some(_), b"vertex_indices" | b"vertex_index") => Role::Corners,
                    _ => Role::Ignored,
                };
                element.properties.push(Property { length, scalar, role });
            }
            [] | [b"ply"] | [b"comment" | b"obj_info", ..] => {}
            _ => return Err(bad()),
        }
        Ok(())
    }
}

fn scalar(name: &[u8], big_endian: bool) -> Option<Scalar> {
    let (kind, size) = match name {
        b"char" | b"int8" => (Kind::Signed, 1),
        b"uchar" | b"uint8" => (Kind::Unsigned, 1),
        b"short" | b"int16" => (Kind::Signed, 2),
        b"ushort" | b"uint16" => (Kind::Unsigned, 2),
        b"int" | b"int32" => (Kind::Signed, 4),
        b"uint" | b"uint32" => (Kind::Unsigned, 4),
        b"int64" => (Kind::Signed, 8),
        b"uint64" => (Kind::Unsigned, 8),
        b"float" | b"float32" => (Kind::Float, 4),
        b"double" | b"float64" => (Kind::Float, 8),
        _ => return None,
    };
    Scalar::new(kind, size, big_endian)
}

/// Writes a binary PLY with a red, green and blue value for each point, for a mesh viewer.
///
/// Coordinates are stored as `f32`, which every viewer reads. `triangles` may be empty.
///
/// # Panics
/// Unless each point has three coordinates and one colour.
pub fn write_ply(
    mut writer: impl Write,
    points: ArrayView2<'_, f64>,
    triangles: &[[usize; 3]],
    colours: &[[u8; 3]],
) -> io::Result<()> {
    assert_eq!(points.dim(), (colours.len(), 3), "three coordinates and one colour a point");
    let mut bytes = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\n\
         property float x\nproperty float y\nproperty float z\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        colours.len(),
        triangles.len()
    )
    .into_bytes();
    for (point, colour) in points.outer_iter().zip(colours) {
        bytes.extend(point.iter().flat_map(|&coordinate| (coordinate as f32).to_le_bytes()));
        bytes.extend(colour);
    }
    for triangle in triangles {
        bytes.push(3);
        bytes.extend(triangle.iter().flat_map(|&vertex| (vertex as i32).to_le_bytes()));
    }
    writer.write_all(&bytes)
}
