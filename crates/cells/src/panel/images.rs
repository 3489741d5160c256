//! Which image each cell of a file is in.

use std::collections::HashMap;

use super::Panel;
use crate::columns::{Choice, Layout};
use crate::error::Result;
use crate::names::squashed;
use crate::preparation::Preparation;
use crate::source::{Coded, Source};

/// Columns that tell one image from another, squashed. Coordinates may start again in each.
#[rustfmt::skip]
const STEMS: [&str; 14] = [
    "image", "imagelocation", "imagefile", "file", "sample", "library", "slide", "section", "core", "roi", "fov",
    "fieldofview", "acquisition", "scene",
];
const ENDINGS: [&str; 5] = ["", "id", "name", "number", "num"];

impl Panel {
    /// The columns of a file whose values together name each cell's image.
    pub(super) fn image_columns(&self, layout: &Layout) -> Result<Vec<usize>> {
        let Some(x) = self.positions.first() else { return Ok(Vec::new()) };
        let mut columns = layout.image_columns(x, self.images.as_deref())?;
        columns
            .retain(|&column| self.markers.iter().all(|marker| marker.name != layout.columns[column].name));
        Ok(columns)
    }
}

impl Layout {
    /// The columns that are `named`, or else those that tell images apart in a table whose first coordinate is `x`.
    pub(crate) fn image_columns(&self, x: &str, named: Option<&[String]>) -> Result<Vec<usize>> {
        if let Some(names) = named {
            return names.iter().filter(|name| *name != "none").map(|name| self.find_tested(name)).collect();
        }
        // MERSCOPE's fields of view are small parts of one stitched image.
        let is_stitched = squashed(x) == "centerx";
        let names_images = |&column: &usize| {
            let name = squashed(&self.columns[column].name);
            let fits = |stem: &&str| name.strip_prefix(stem).is_some_and(|ending| ENDINGS.contains(&ending));
            // QuPath's `ROI` is the kind of a cell's outline.
            let is_outline = name == "roi" && squashed(x).starts_with("centroidx");
            STEMS.iter().any(fits) && !(is_stitched && name == "fov") && !is_outline
        };
        Ok((0..self.columns.len()).filter(names_images).collect())
    }
}

/// A number for each of the `cells`, which is the same where all the columns are. With no column there are none.
pub(super) fn numbered(columns: &[&Coded], cells: &[usize]) -> Option<Vec<u32>> {
    let refine = |images: Vec<u32>, column: &&Coded| {
        let mut numbers = HashMap::new();
        let number = |(image, &cell): (u32, &usize)| {
            let next = numbers.len() as u32;
            *numbers.entry((image, column.codes[cell])).or_insert(next)
        };
        images.into_iter().zip(cells).map(number).collect()
    };
    (!columns.is_empty()).then(|| columns.iter().fold(vec![0; cells.len()], refine))
}

impl Preparation {
    /// Whether a source's header shows cells in tissue: positions, beside markers or cell types.
    pub fn is_tissue(&self, source: &Source) -> Result<bool> {
        let layout = source.open(&self.matrix, &self.access())?.head.layout;
        let choice = Choice::for_sample(&layout, self, &|_| None)?;
        Ok(!choice.positions.is_empty() && !choice.is_shape(&layout))
    }
}
