//! Finding a cohort's markers again in another file.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use mscat_formats::{Cause, Column, Format};

use super::Marker;
use crate::cohort::input::Opened;
use crate::cohort::{Error, Result};

pub(in crate::cohort) fn find_column(columns: &[Column], name: &str) -> Result<usize> {
    Column::find(columns, name).map_err(|cause| match cause {
        Cause::Missing { name, available } => Error::MissingMarker { name, available },
        other => Error::Ambiguous { question: other.to_string(), option: "--markers" },
    })
}

/// [`Column::find`] for many names: searching 20,000 genes for each of 20,000 would be slow.
pub(in crate::cohort) struct Index<'a> {
    columns: &'a [Column],
    /// `None` for a name that several columns have.
    exact: HashMap<&'a str, Option<usize>>,
    /// The columns that have each name or label, in lower case.
    alike: OnceCell<HashMap<String, Vec<usize>>>,
}

impl<'a> Index<'a> {
    pub fn new(columns: &'a [Column], format: Option<Format>) -> Self {
        let mut exact = HashMap::with_capacity(columns.len());
        for (index, column) in columns.iter().enumerate() {
            // Of genes that share a name, the first is used.
            let repeated =
                |first: &mut Option<usize>| *first = first.filter(|_| format == Some(Format::H5ad));
            exact.entry(column.name.as_str()).and_modify(repeated).or_insert(Some(index));
        }
        Self { columns, exact, alike: OnceCell::new() }
    }

    /// The column, or why there is none.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.get(name).map_or_else(|| find_column(self.columns, name), Ok)
    }

    fn get(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().unwrap_or_else(|| {
            let alike = self.alike(name)?;
            let columns: Vec<Column> = alike.iter().map(|&index| self.columns[index].clone()).collect();
            Some(alike[Column::find(&columns, name).ok()?])
        })
    }

    fn alike(&self, name: &str) -> Option<&Vec<usize>> {
        let alike = self.alike.get_or_init(|| {
            let mut alike = HashMap::<_, Vec<_>>::new();
            for (index, Column { name, label, .. }) in self.columns.iter().enumerate() {
                let name = name.to_lowercase();
                let label = label.as_ref().map(|label| label.to_lowercase()).filter(|label| *label != name);
                label.into_iter().chain([name]).for_each(|key| alike.entry(key).or_default().push(index));
            }
            alike
        });
        alike.get(&name.trim().to_lowercase())
    }
}

/// Each marker's column in a file: by its name if possible, since an antibody may move to another detector.
pub(in crate::cohort) fn locate(markers: &[Marker], file: &Opened) -> Result<Vec<usize>> {
    let index = Index::new(&file.columns, file.format);
    let by_name: Vec<Option<usize>> = markers.iter().map(|marker| index.get(&marker.name)).collect();
    let mut owners = vec![None; file.columns.len()];
    for (marker, &column) in markers.iter().zip(&by_name) {
        if let Some(other) = column.and_then(|column| owners[column].replace(marker)) {
            let question = format!("the markers {other} and {marker} are one and the same column here");
            return Err(Error::Ambiguous { question, option: "--markers" });
        }
    }
    let mut taken = HashSet::new();
    let mut by_detector = |marker: &Marker| {
        index
            .get(marker.detector.as_ref()?)
            .filter(|&column| owners[column].is_none() && taken.insert(column))
    };
    let found: Vec<_> =
        markers.iter().zip(by_name).map(|(marker, column)| column.or_else(|| by_detector(marker))).collect();

    let unfound =
        || markers.iter().zip(&found).filter(|(_, column)| column.is_none()).map(|(own, _)| &own.name);
    let missing: Vec<String> = unfound().filter(|name| index.alike(name).is_none()).cloned().collect();
    match unfound().next().map(|name| index.find(name)) {
        Some(Err(Error::MissingMarker { available, .. })) if missing.len() > 1 => {
            Err(Error::MissingMarkers { names: missing, available })
        }
        Some(Err(error)) => Err(error),
        _ => Ok(found.into_iter().flatten().collect()),
    }
}
