//! STL: a list of triangles, each with three corners of its own, as text or in binary.

use std::path::Path;

use super::polygon::Polygons;
use super::words::lines;
use crate::error::{Cause, Result, malformed};

const HEADER_BYTES: usize = 84;
/// A normal and three corners in `f32`, then two spare bytes.
const FACET_BYTES: usize = 50;

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Polygons> {
    // Binary files may start with "solid" too, but their count has a zero byte below 16 million facets.
    let header = &bytes[..bytes.len().min(HEADER_BYTES)];
    if starts_with_keyword(header, b"solid") && !header.contains(&0) {
        text(bytes, path)
    } else {
        binary(bytes, path)
    }
}

fn binary(bytes: &[u8], path: &Path) -> Result<Polygons> {
    let held = bytes.len() as u64;
    let truncated = |claimed| Cause::Truncated { claimed, held }.in_file(path);
    let (&[.., a, b, c, d], body) =
        bytes.split_first_chunk::<HEADER_BYTES>().ok_or_else(|| truncated(HEADER_BYTES as u64))?;
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    let (facets, _) = body.as_chunks::<FACET_BYTES>();
    if facets.len() < count {
        return Err(truncated(HEADER_BYTES as u64 + FACET_BYTES as u64 * count as u64));
    }
    if facets.len() > count {
        return Err(malformed("there are more facets than the header counts").in_file(path));
    }
    let mut mesh = Polygons::default();
    for (index, facet) in facets.iter().enumerate() {
        let (numbers, _) = facet.as_chunks();
        for corner in numbers[3..].as_chunks::<3>().0 {
            let point = corner.map(|number| f64::from(f32::from_le_bytes(number)));
            if let Some(&value) = point.iter().find(|value| !value.is_finite()) {
                return Err(Cause::NotFinite(value).in_file(path).at_row_index(index));
            }
            add_corner(&mut mesh, point);
        }
        mesh.end_face();
    }
    Ok(mesh)
}

fn text(bytes: &[u8], path: &Path) -> Result<Polygons> {
    let last_line = bytes.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    if !starts_with_keyword(last_line, b"endsolid") {
        return Err(malformed("the file is truncated: it has no endsolid").in_file(path));
    }
    let mut mesh = Polygons::default();
    for (line, mut words) in lines(bytes, 1) {
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case(b"vertex") {
            add_corner(&mut mesh, words.point().map_err(|cause| cause.in_file(path).at_line(line))?);
        } else if keyword.eq_ignore_ascii_case(b"endloop") {
            mesh.end_face();
        }
    }
    Ok(mesh)
}

fn starts_with_keyword(text: &[u8], keyword: &[u8]) -> bool {
    text.trim_ascii_start().get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
}

fn add_corner(mesh: &mut Polygons, point: [f64; 3]) {
    mesh.corners.push(mesh.points.len());
    mesh.points.push(point);
}
