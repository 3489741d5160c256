//! The names that imaging tools give to a cell's coordinates.

use super::squashed;

/// The names in order of preference, squashed, with `#` for the axis. A leading `*` allows any start, as CellProfiler
/// puts an object's name there.
#[rustfmt::skip]
const CENTRES: &[&str] = &[
    "centroid#", "#centroid", "cell#position", "pos#", "#pos", "position#", "#position", "*locationcenter#",
    "center#global", "#global", "center#", "#center", "centre#", "spatial#", "#location", "#coord", "#coordinate",
    "coord#", "cell#", "#cell", "#slide", "center#local", "#local", "*areashapecenter#", "#",
];
/// HALO gives each cell's bounding box.
const BOUNDS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
/// Names for x and y that hold no axis: scikit-image's, which counts rows first, and Visium's.
#[rustfmt::skip]
const PAIRS: &[[&str; 2]] = &[
    ["centroid1", "centroid0"], ["pxlcolinfullres", "pxlrowinfullres"], ["imagecol", "imagerow"], ["arraycol", "arrayrow"],
];
/// Geometry that is not the cell's place: boxes, centres of intensity, and a surface's normals.
const OTHERS: &[&str] = &["#min", "#max", "*boundingboxminimum#", "*boundingboxmaximum#", "n#", "normal#"];
/// R turns `µm` into `.m`.
const UNITS: [&str; 10] = ["", "µm", "μm", "um", "m", "mm", "px", "pixel", "pixels", "microns"];

/// Whether a squashed name is that of a coordinate.
pub(super) fn is_position(name: &str) -> bool {
    let has_an_axis = |template: &&str| ['x', 'y', 'z'].iter().any(|&axis| fits(template, axis, name));
    let is_cellprofilers = name.contains("locationcenter") || name.contains("locationmax");
    (name.contains(['x', 'y', 'z']) && CENTRES.iter().chain(OTHERS).any(has_an_axis))
        || is_cellprofilers
        || PAIRS.as_flattened().contains(&name)
}

/// The places among `names` of x, y and perhaps z; or of the four sides of a box, with the least x and y first.
pub(crate) fn coordinates(names: &[&str]) -> Option<Vec<usize>> {
    let names: Vec<String> = names.iter().map(|name| squashed(name)).collect();
    let find = |template: &str, axis| names.iter().position(|name| fits(template, axis, name));
    let centre = |template: &&str| {
        let plane = [find(template, 'x')?, find(template, 'y')?];
        Some(plane.into_iter().chain(find(template, 'z')).collect())
    };
    let all = |wanted: &[&str]| wanted.iter().map(|name| find(name, ' ')).collect::<Option<Vec<_>>>();
    CENTRES
        .iter()
        .find_map(centre)
        .or_else(|| PAIRS.iter().find_map(|pair| all(pair)))
        .or_else(|| all(&BOUNDS))
}

fn fits(template: &str, axis: char, name: &str) -> bool {
    let (before, after) = template.split_once('#').unwrap_or((template, ""));
    let rest = match before.strip_prefix('*') {
        Some(ending) => name.rsplit_once(ending).map(|(_, rest)| rest),
        None => name.strip_prefix(before),
    };
    let unit = if template.contains('#') {
        rest.and_then(|rest| rest.strip_prefix(axis)?.strip_prefix(after))
    } else {
        rest
    };
    unit.is_some_and(|unit| UNITS.contains(&unit))
}
