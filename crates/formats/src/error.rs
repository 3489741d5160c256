//! The one error type: a file, a place in it, and a cause.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The result of reading a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{place}: {cause}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// Where in the file, as far as that is known.
    pub place: Box<Place>,
    /// What is wrong.
    pub cause: Cause,
}

/// A place in a file. Lines and rows count from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The line of a text file.
    pub line: Option<u64>,
    /// The row, event or vertex of a binary file.
    pub row: Option<usize>,
    /// The column's name.
    pub column: Option<String>,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not open or read it.
    #[error("{0}")]
    Io(io::Error),
    /// It holds none of what is named.
    #[error("the file is empty: it holds no {0}")]
    Empty(&'static str),
    /// A cell that needs a value has none.
    #[error("the value is empty")]
    MissingValue,
    /// Text stands where a number should.
    #[error("{0:?} is not a number")]
    NotANumber(String),
    /// A value is NaN or infinite.
    #[error("{0} is not a finite number")]
    NotFinite(f64),
    /// A row is longer or shorter than the header.
    #[error("the rows are ragged: this one has {found} fields where {expected} columns are expected")]
    Ragged {
        /// The table's width.
        expected: usize,
        /// The row's width.
        found: usize,
    },
    /// A name that must be unique is not.
    #[error("{0:?} is repeated; each must have a name of its own")]
    Repeated(String),
    /// A name that was asked for is not there.
    #[error("{name:?} is missing; the file has {}", list(available))]
    Missing {
        /// What was asked for.
        name: String,
        /// What could have been.
        available: Vec<String>,
    },
    /// A sheet lists a file that does not exist.
    #[error("the file {} does not exist", .0.display())]
    MissingFile(PathBuf),
    /// The file is shorter than its header says.
    #[error("the file is truncated: its header claims {claimed} bytes where it holds {held}")]
    Truncated {
        /// Bytes that the header calls for.
        claimed: u64,
        /// Bytes that are there.
        held: u64,
    },
    /// The file is past one of the documented limits.
    #[error("over the limit of {limit} {unit}")]
    TooLarge {
        /// The limit.
        limit: u64,
        /// What it counts.
        unit: &'static str,
    },
    /// The content can be read in two ways; the message says how to settle it.
    #[error("{0}")]
    Ambiguous(String),
    /// The file can be read in more than one way, and an option settles which.
    #[error("{question}")]
    Undecided {
        /// What is in doubt, and what to set.
        question: String,
        /// `delimiter`, `decimal`, `header`, `data_set`, or one of a [`GraphDialect`](crate::GraphDialect)'s.
        option: &'static str,
    },
    /// The content breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// The content may be valid, but is not something this crate reads.
    #[error("{0}")]
    Unsupported(String),
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        // The gzip limit has to travel through `Read` inside an `io::Error`.
        match error.downcast::<Cause>() {
            Ok(cause) => cause,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                malformed("the file is truncated: it ends before its data does")
            }
            Err(error) => Cause::Io(error),
        }
    }
}

impl Cause {
    /// Names the file in which this went wrong.
    pub fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), place: Box::default(), cause: self }
    }
}

impl Error {
    /// Whether the file holds no data: no bytes, or a header without rows.
    pub fn is_empty(&self) -> bool {
        matches!(self.cause, Cause::Empty(_))
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.place.line = Some(line);
        self
    }

    pub(crate) fn at_row_index(mut self, index: usize) -> Self {
        self.place.row = Some(index + 1);
        self
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.place.column = Some(name.to_owned());
        self
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(row) = self.row {
            write!(f, ", row {row}")?;
        }
        match &self.column {
            Some(column) => write!(f, ", column {:?}", excerpt(column)),
            None => Ok(()),
        }
    }
}

/// Adds the file's name to a failure.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Cause>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| cause.into().in_file(path))
    }
}

pub(crate) fn malformed(message: impl Into<String>) -> Cause {
    Cause::Malformed(message.into())
}

/// As much of a file's text as a message should quote.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("{:?}", excerpt(name))).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}
