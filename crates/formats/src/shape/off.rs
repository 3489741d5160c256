//! Object File Format: counts, then one line a vertex and one line a face.

use std::path::Path;

use super::polygon::{Polygons, whole};
use super::words::{Words, ends_early, expect_end, lines};
use crate::error::{Cause, InFile, Result, malformed};

pub(super) fn parse(text: &[u8], path: &Path) -> Result<Polygons> {
    let mut lines = lines(text, 1);
    let no_counts = || malformed("the file is truncated: it ends before its counts").in_file(path);
    let (mut line, mut header) = lines.next().ok_or_else(no_counts)?;
    // Prefixes announce colours, normals or texture coordinates after each vertex. The counts may
    // share the keyword's line, and in ModelNet's files they even touch it.
    let prefix = header.0.iter().take_while(|byte| b"STCN".contains(byte)).count();
    match header.0[prefix..].strip_prefix(b"OFF") {
        Some([]) => (line, header) = lines.next().ok_or_else(no_counts)?,
        Some(counts) => header = Words(counts),
        None => {}
    }
    let mut count = || header.number().and_then(whole).map_err(|cause| cause.in_file(path).at_line(line));
    let (vertices, faces, edges) = (count()?, count()?, count().unwrap_or(0));

    let mut mesh = Polygons::default();
    for index in 0..vertices {
        let (line, mut words) =
            lines.next().ok_or_else(|| ends_early("vertex", index, vertices)).in_file(path)?;
        mesh.points.push(words.point().map_err(|cause| cause.in_file(path).at_line(line))?);
    }
    for index in 0..faces {
        let (line, words) = lines.next().ok_or_else(|| ends_early("face", index, faces)).in_file(path)?;
        face(words, &mut mesh).map_err(|cause| cause.in_file(path).at_line(line))?;
    }
    // The edges may be listed, but seldom are.
    let rest: Vec<_> = lines.collect();
    if rest.len() != edges {
        expect_end(rest.into_iter(), path)?;
    }
    Ok(mesh)
}

fn face(mut words: Words<'_>, mesh: &mut Polygons) -> Result<(), Cause> {
    for _ in 0..whole(words.number()?)? {
        mesh.corners.push(whole(words.number()?)?);
    }
    mesh.end_face();
    Ok(())
}
