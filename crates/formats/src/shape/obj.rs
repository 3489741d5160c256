//! Wavefront OBJ: `v` and `f` lines. Objects and groups are merged, and the rest is ignored.

use std::path::Path;

use super::polygon::{Polygons, whole};
use super::words::{Words, lines};
use crate::cell;
use crate::error::{Cause, Result, malformed};

pub(super) fn parse(text: &[u8], path: &Path) -> Result<Polygons> {
    let mut mesh = Polygons::default();
    let mut lines = lines(text, 1).peekable();
    let mut joined = Vec::new();
    while let Some((line, mut words)) = lines.next() {
        let keyword = words.next();
        if !matches!(keyword, Some(b"v" | b"f")) {
            continue;
        }
        // A backslash continues a statement on the next line.
        joined.clear();
        while let Some(start) = words.0.strip_suffix(b"\\") {
            joined.extend(start.iter().chain(b" "));
            words = lines.next().map_or(Words(b""), |(_, words)| words);
        }
        let mut words = if joined.is_empty() {
            words
        } else {
            joined.extend(words.0);
            Words(&joined)
        };
        let outcome = match keyword {
            Some(b"v") => words.point().map(|point| mesh.points.push(point)),
            _ => face(words, &mut mesh, lines.peek().is_none() && !text.ends_with(b"\n")),
        };
        outcome.map_err(|cause| cause.in_file(path).at_line(line))?;
    }
    Ok(mesh)
}

/// Each corner is `vertex/texture/normal`, counting from 1, or backwards from the latest vertex if negative.
fn face(corners: Words<'_>, mesh: &mut Polygons, may_be_cut: bool) -> Result<(), Cause> {
    let start = mesh.corners.len();
    for corner in corners {
        let number = cell::number(corner.split(|&byte| byte == b'/').next().unwrap_or_default(), false)?;
        let index = if number < 0.0 { mesh.points.len() as f64 + number } else { number - 1.0 };
        mesh.corners.push(whole(index).map_err(|_| malformed(format!("there is no vertex {number}")))?);
    }
    let count = mesh.corners.len() - start;
    if count < 3 && may_be_cut {
        return Err(malformed(format!("the file is truncated: a face has {count} corners")));
    }
    mesh.end_face();
    Ok(())
}
