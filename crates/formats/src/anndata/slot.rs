//! The matrices that one AnnData file can hold.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Cause;

/// Which of an AnnData file's matrices to read. A 10x file has only `X`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    /// `X`.
    #[default]
    X,
    /// `raw.X`, with the names in `raw.var`.
    Raw,
    /// An entry of `layers`.
    Layer(String),
    /// An entry of `obsm`, such as `X_pca`. Its columns are called `x0`, `x1` and so on.
    Obsm(String),
}

impl Slot {
    /// Fails unless this is `X`.
    pub(super) fn expect_x(&self) -> Result<(), Cause> {
        match self {
            Self::X => Ok(()),
            _ => Err(Cause::Missing { name: self.to_string(), available: vec![Self::X.to_string()] }),
        }
    }
}

/// Its path in the file, such as `layers/counts`.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::X => f.write_str("X"),
            Self::Raw => f.write_str("raw/X"),
            Self::Layer(name) => write!(f, "layers/{name}"),
            Self::Obsm(name) => write!(f, "obsm/{name}"),
        }
    }
}
