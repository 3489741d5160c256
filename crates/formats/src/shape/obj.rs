//! Wavefront OBJ: `v` and `f` lines. Objects and groups are merged, and the rest is ignored.

use std::path::Path;

use super::words::{Words, lines};
use super::{Polygons, whole};
use crate::delimited::cell;
use crate::error::{Cause, Result, malformed};

pub(super) fn parse(text: &[u8], path: &Path) -> Result<Polygons> {
    let mut mesh = Polygons::default();
    let mut lines = lines(text, 1);
    while let Some((line, mut words)) = lines.next() {
        let outcome = match words.next() {
            Some(b"v") => words.point().map(|point| mesh.points.push(point)),
            Some(b"f") => face(words, lines.by_ref().map(|(_, words)| words), &mut mesh),
            _ => Ok(()),
        };
        outcome.map_err(|cause| cause.in_file(path).at_line(line))?;
    }
    Ok(mesh)
}

/// Each corner is `vertex/texture/normal`, counting from 1, or backwards from the latest vertex if negative.
fn face<'a>(
    mut corners: Words<'a>,
    mut below: impl Iterator<Item = Words<'a>>,
    mesh: &mut Polygons,
) -> Result<(), Cause> {
    while let Some(corner) = corners.next() {
        // A backslash continues the face on the next line.
        if corner == b"\\" {
            corners = below.next().unwrap_or(corners);
            continue;
        }
        let number = cell::number(corner.split(|&byte| byte == b'/').next().unwrap_or_default(), false)?;
        let index = if number < 0.0 { mesh.points.len() as f64 + number } else { number - 1.0 };
        mesh.corners.push(whole(index).map_err(|_| malformed(format!("there is no vertex {number}")))?);
    }
    mesh.end_face()
}
