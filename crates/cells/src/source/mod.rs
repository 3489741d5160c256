//! Where a sample's cells lie, and reading some columns of them.

mod annotation;
mod in_order;
mod open;
mod points;
mod read;
mod row_names;
mod spool;
mod store;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::Array2;

pub(crate) use self::annotation::{Annotation, Coded, Coder};
pub(crate) use self::open::{Access, Content, Head, Opened};
pub use self::points::{Points, SparseMatrix};
pub(crate) use self::read::Columns;
pub(crate) use self::spool::Spool;
pub(crate) use self::store::Store;
use crate::condition::Condition;
use crate::error::Result;

/// A cell has at most a few thousand genes that are not zero.
const MOST_NONZERO: usize = 4096;

/// Where a sample's cells lie: a file, a 10x folder, [`Points`], an array, a [`SparseMatrix`], [a function](Self::lazy),
/// or some rows of a [`LongTable`](crate::LongTable). Clones share them.
#[derive(Clone)]
pub struct Source {
    place: Place,
    annotations: Vec<(String, Annotation)>,
    feature_types: Option<Arc<[String]>>,
    labels: Option<Arc<[String]>>,
    filters: Vec<Condition>,
}

#[derive(Clone)]
enum Place {
    File(PathBuf),
    Made {
        bytes: usize,
        make: Arc<dyn Fn() -> Result<Arc<Points>> + Send + Sync>,
    },
    /// Values in memory under these names, which may be none.
    Held {
        names: Arc<[String]>,
        shape: [usize; 2],
        store: Store,
    },
    /// Some rows of a source that is open already.
    Part(Head, Store),
}

impl Source {
    /// Points that are made whenever they are needed, the same each time. They hold about `values` numbers.
    pub fn lazy(values: usize, make: impl Fn() -> Result<Points> + Send + Sync + 'static) -> Self {
        Self::new(Place::Made {
            bytes: values.saturating_mul(8),
            make: Arc::new(move || make().map(Arc::new)),
        })
    }

    /// A matrix of `shape` that lies elsewhere. `read` gives every column of some rising rows. `columns` may be empty.
    pub fn by_rows(
        columns: Vec<String>,
        shape: [usize; 2],
        read: impl Fn(&[usize]) -> Array2<f64> + Send + Sync + 'static,
    ) -> Self {
        Self::new(Place::Held { names: columns.into(), shape, store: Store::ByRows(Arc::new(read)) })
    }

    /// Adds a column of text, such as cell types. Each cell's code is a place in `levels`; an empty level is missing.
    pub fn with_text(mut self, name: impl Into<String>, levels: Vec<String>, codes: Vec<u32>) -> Self {
        self.annotations.push((name.into(), Annotation::Text(Arc::new(Coded { levels, codes }))));
        self
    }

    /// Adds a column of numbers that describes the cells and is no marker.
    pub fn with_numbers(mut self, name: impl Into<String>, values: Vec<f64>) -> Self {
        self.annotations.push((name.into(), Annotation::Numbers(values.into())));
        self
    }

    /// Adds each cell's x, y and perhaps z, as the columns `spatial_x`, `spatial_y` and `spatial_z`.
    pub fn with_positions(mut self, positions: Array2<f64>) -> Self {
        self.annotations.extend(Annotation::of_positions(&positions));
        self
    }

    /// Says what each column holds, as 10x's `feature_types` does.
    pub fn with_feature_types(self, types: Vec<String>) -> Self {
        Self { feature_types: Some(types.into()), ..self }
    }

    /// Gives each column a second name, such as a gene's symbol.
    pub fn with_labels(self, labels: Vec<String>) -> Self {
        Self { labels: Some(labels.into()), ..self }
    }

    /// Keeps only the cells that pass these conditions, as they are stored.
    pub fn filtered(mut self, conditions: Vec<Condition>) -> Self {
        self.filters.extend(conditions);
        self
    }

    /// The file, if the sample has one to itself.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place { Some(path) } else { None }
    }

    /// Its rows in a long table, if it is a part of one.
    pub fn rows(&self) -> Option<&[usize]> {
        if let Place::Part(head, _) = &self.place { head.rows.as_deref() } else { None }
    }

    /// Roughly the memory that its cells take once they are read.
    pub fn bytes(&self) -> usize {
        let size = |path: &Path| path.metadata().map_or(0, |file| (file.len() as usize).saturating_mul(3));
        match &self.place {
            Place::File(path) => match path.read_dir() {
                Ok(folder) => folder.flatten().map(|entry| size(&entry.path())).sum(),
                Err(_) => size(path),
            },
            Place::Made { bytes, .. } => *bytes,
            Place::Held { shape: [rows, width], .. } => 8 * rows * width.min(&MOST_NONZERO),
            Place::Part(head, _) => {
                8 * self.rows().map_or(0, <[_]>::len) * head.layout.width.min(MOST_NONZERO)
            }
        }
    }

    /// How an error names the sample that it is the source of.
    pub fn place_of(&self, sample: &str) -> String {
        match self.path() {
            Some(path) if path == Path::new(sample) => sample.to_owned(),
            Some(path) => format!("sample {sample:?} ({})", path.display()),
            None => format!("sample {sample:?}"),
        }
    }

    pub(crate) fn part(head: Head, store: Store) -> Self {
        Self::new(Place::Part(head, store))
    }

    fn new(place: Place) -> Self {
        Self { place, annotations: Vec::new(), feature_types: None, labels: None, filters: Vec::new() }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::new(Place::File(path))
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<Points> for Source {
    fn from(points: Points) -> Self {
        let bytes = 8 * points.values.len();
        let points = Arc::new(points);
        Self::new(Place::Made { bytes, make: Arc::new(move || Ok(points.clone())) })
    }
}

impl From<Array2<f64>> for Source {
    fn from(values: Array2<f64>) -> Self {
        Points { values, ..Points::default() }.into()
    }
}

impl From<SparseMatrix> for Source {
    fn from(mut matrix: SparseMatrix) -> Self {
        let names = std::mem::take(&mut matrix.columns).into();
        Self::new(Place::Held { names, shape: matrix.shape(), store: Store::Sparse(Arc::new(matrix)) })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path()).finish_non_exhaustive()
    }
}
