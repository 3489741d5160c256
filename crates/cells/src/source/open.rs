//! Opening a source as far as its header.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mscat_formats::{AnnData, Column, Dialect, Fcs, Format, Slot, TableFile, read_shape};
use serde::{Deserialize, Serialize};

use super::{Annotation, Place, Points, Source, Store};
use crate::columns::{Layout, PanelFile};
use crate::condition::Condition;
use crate::error::{Error, Result};

/// How files are opened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Access {
    pub dialect: Dialect,
    pub data_set: Option<usize>,
    pub renaming: Option<PanelFile>,
    /// The column of cell types, if it was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell_type: Option<String>,
    /// Whether a value that is missing or not finite is an error. Otherwise its cell is left out.
    pub is_strict: bool,
    /// Whether a mesh's vertices at one place become one.
    pub welds: bool,
}

/// All that is known of a source before its values are read.
#[derive(Clone)]
pub(crate) struct Head {
    pub layout: Arc<Layout>,
    pub fcs: Option<Arc<Fcs>>,
    /// The columns that lie beside the values, by their place in the layout.
    pub annotations: Arc<BTreeMap<usize, Annotation>>,
    /// The rows of the whole file, unless only reading it would tell.
    pub file_rows: Option<usize>,
    /// The rows that are this source's, if they are not all.
    pub rows: Option<Arc<[usize]>>,
    pub triangles: Vec<[usize; 3]>,
}

/// A source whose columns are known, and whose values can be read once.
pub(crate) struct Opened {
    pub head: Head,
    pub content: Content,
    pub filters: Vec<Condition>,
}

pub(crate) enum Content {
    Stream(Box<TableFile>),
    Stored(Store),
}

impl Source {
    pub(crate) fn open(&self, matrix: &Slot, access: &Access) -> Result<Opened> {
        let mut file = match &self.place {
            Place::File(path) => Opened::file(path, matrix, access)?,
            Place::Made { make, .. } => Opened::points(make()?, None)?,
            Place::Held { names, shape, store } => Opened::held(names, *shape, store.clone(), None)?,
            Place::Part(head, store) => Opened::new(head.clone(), Content::Stored(store.clone())),
        };
        file.filters.clone_from(&self.filters);
        if self.feature_types.is_some() || self.labels.is_some() {
            let mut columns = file.head.layout.columns.clone();
            for given in self.feature_types.iter().chain(&self.labels) {
                Error::check_count(
                    "feature types or labels, one per column",
                    file.head.layout.width,
                    given.len(),
                )?;
            }
            let given = |values: &Option<Arc<[String]>>, at: usize| {
                values.as_ref()?.get(at).filter(|value| !value.is_empty()).cloned()
            };
            for (at, column) in columns.iter_mut().enumerate() {
                column.declared = given(&self.feature_types, at).or(column.declared.take());
                column.label = given(&self.labels, at).or(column.label.take());
            }
            file.head.layout = Arc::new(file.head.layout.with_columns(columns));
        }
        if !self.annotations.is_empty() {
            let cells = file
                .head
                .file_rows
                .ok_or(Error::Nothing("annotations that can be added to a table in a file"))?;
            self.annotations
                .iter()
                .try_for_each(|(name, values)| values.check(cells).map_err(|error| error.at(name)))?;
            file.head.annotate(self.annotations.iter().cloned());
        }
        if let Some(panel) = &access.renaming {
            file.head.layout = Arc::new(panel.renamed(&file.head.layout));
        }
        let layout = &file.head.layout;
        let named_types = access.cell_type.as_ref().and_then(|name| layout.find(name).ok());
        if named_types.is_some() && named_types != layout.named_types {
            let mut layout = layout.with_columns(layout.columns.clone());
            layout.named_types = named_types;
            file.head.layout = Arc::new(layout);
        }
        Ok(file)
    }
}

impl Head {
    fn new(layout: Layout, file_rows: Option<usize>) -> Self {
        let layout = Arc::new(layout);
        Self { layout, fcs: None, annotations: Arc::default(), file_rows, rows: None, triangles: Vec::new() }
    }

    fn annotate(&mut self, annotations: impl Iterator<Item = (String, Annotation)>) {
        let mut columns = self.layout.columns.clone();
        for (name, annotation) in annotations {
            Arc::make_mut(&mut self.annotations).insert(columns.len(), annotation);
            columns.push(Column::new(name, false));
        }
        self.layout = Arc::new(self.layout.with_columns(columns));
    }

    /// Whether a column holds numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.layout.columns[column].numeric
            || matches!(self.annotations.get(&column), Some(Annotation::Numbers(_)))
    }
}

impl Opened {
    fn new(head: Head, content: Content) -> Self {
        Self { head, content, filters: Vec::new() }
    }

    fn file(path: &Path, matrix: &Slot, access: &Access) -> Result<Self> {
        // A pipe can be opened only once.
        let format = if path.is_file() || path.is_dir() { Format::of(path)? } else { Format::Text };
        if format.is_anndata() {
            return Self::anndata(path, matrix, access);
        } else if *matrix != Slot::X {
            let option = if matches!(matrix, Slot::Obsm(_)) { "obsm" } else { "layer" };
            return Err(Error::setting(option, matrix, "left out, since this is not an .h5ad file"));
        } else if format == Format::Shape {
            return Self::shape(path, access);
        }
        let table = TableFile::open_with(path, &access.dialect)?;
        if let Some(fcs) = table.fcs() {
            let fcs = Arc::new(fcs.clone().data_set(access.data_set)?);
            let head = Head::new(Layout::new(fcs.columns(), true, Some(Format::Fcs)), Some(fcs.events()));
            return Ok(Self::new(Head { fcs: Some(fcs.clone()), ..head }, Content::Stored(Store::Fcs(fcs))));
        }
        let layout = Layout::new(table.columns().to_vec(), table.has_names(), Some(table.format()));
        let table = if access.is_strict { table } else { table.allow_missing() };
        Ok(Self::new(Head::new(layout, None), Content::Stream(Box::new(table))))
    }

    fn shape(path: &Path, access: &Access) -> Result<Self> {
        let shape = read_shape(path)?;
        let welded = (access.welds && !shape.triangles.is_empty()).then(|| shape.welded());
        let points = Points { triangles: shape.triangles, ..Points::named(["x", "y", "z"], shape.points) };
        let mut file = Self::points(points.into(), Some(Format::Shape))?;
        if let Some(welded) = welded {
            file.head.rows = Some(welded.kept.into());
            file.head.triangles = welded.shape.triangles;
        }
        Ok(file)
    }

    fn anndata(path: &Path, matrix: &Slot, access: &Access) -> Result<Self> {
        let data = AnnData::open(path, matrix)?;
        let data = Arc::new(if access.is_strict { data } else { data.allow_missing() });
        let layout = Layout::new(data.columns().to_vec(), data.has_names(), Some(data.format()));
        let mut head = Head::new(layout, Some(data.rows()));
        let obs = data.obs_columns().iter().map(|name| {
            (name.clone(), Annotation::Obs { data: data.clone(), name: name.clone(), read: Arc::default() })
        });
        // Most files have no positions, and a fault in them must not stop a run that does not use them.
        let positions = || {
            let spatial = AnnData::open(path, &Slot::Obsm("spatial".into())).ok()?.allow_missing();
            let axes = Vec::from_iter(0..spatial.columns().len().min(3));
            spatial
                .read(&Vec::from_iter(0..spatial.rows()), &axes)
                .ok()
                .filter(|all| all.nrows() == data.rows())
        };
        let positions = (data.format() == Format::H5ad).then(positions).flatten();
        head.annotate(obs.chain(positions.iter().flat_map(Annotation::of_positions)));
        Ok(Self::new(head, Content::Stored(Store::AnnData(data))))
    }

    fn points(points: Arc<Points>, format: Option<Format>) -> Result<Self> {
        let mut file =
            Self::held(&points.columns, points.values.dim().into(), Store::Dense(points.clone()), format)?;
        file.head.triangles.clone_from(&points.triangles);
        Ok(file)
    }

    fn held(
        names: &[String],
        [rows, width]: [usize; 2],
        store: Store,
        format: Option<Format>,
    ) -> Result<Self> {
        if !names.is_empty() {
            Error::check_count("names, one per column", width, names.len())?;
        }
        let name = |index: usize| names.get(index).cloned().unwrap_or_else(|| format!("x{index}"));
        let columns = (0..width).map(|index| Column::new(name(index), true)).collect();
        let layout = Layout::new(columns, !names.is_empty() || width == 0, format);
        Ok(Self::new(Head::new(layout, Some(rows)), Content::Stored(store)))
    }
}
