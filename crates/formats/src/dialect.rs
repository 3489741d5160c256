//! How a text table was saved, as far as the caller states it.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What is known of a text table beforehand. Whatever is `None` is decided once, from the table's first rows.
///
/// ```
/// # use mscat_formats::{Dialect, Header};
/// let dialect = Dialect { delimiter: Some("tab".parse()?), header: Some(Header::No), ..Dialect::default() };
/// # Ok::<(), mscat_formats::InvalidDialect>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dialect {
    /// What separates the columns.
    pub delimiter: Option<Delimiter>,
    /// What separates a number's whole part from its fraction.
    pub decimal: Option<Decimal>,
    /// Whether and where the columns are named.
    pub header: Option<Header>,
}

/// The character between columns. It is written as itself, or as `comma`, `semicolon`, `tab` or `space`.
/// A space stands for any run of spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Delimiter(pub(crate) u8);

/// The decimal mark. It is written as itself, or as `point` or `comma`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Decimal {
    /// As in `1.5`.
    Point,
    /// As in `1,5`.
    Comma,
}

/// Where the columns' names are. It is written `yes`, `no`, or as a line's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Header {
    /// In the first row below any title.
    Yes,
    /// Nowhere. The columns are called `x0`, `x1` and so on.
    No,
    /// On this line, counting from 1. Everything above it is skipped.
    Line(NonZeroU32),
}

/// Text that does not spell a part of a [`Dialect`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, but found {found:?}")]
pub struct InvalidDialect {
    /// The option that was given: `delimiter`, `decimal` or `header`.
    pub option: &'static str,
    expected: &'static str,
    found: String,
}

impl FromStr for Delimiter {
    type Err = InvalidDialect;

    fn from_str(text: &str) -> Result<Self, InvalidDialect> {
        match text.to_ascii_lowercase().as_bytes() {
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            b"tab" | b"\t" | b"\\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(b' ')),
            &[byte] if byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => Ok(Self(byte)),
            _ => Err(InvalidDialect {
                option: "delimiter",
                expected: "comma, semicolon, tab, space, or a punctuation mark such as |",
                found: text.into(),
            }),
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            b'\t' => f.write_str("tab"),
            b' ' => f.write_str("space"),
            byte => char::from(byte).fmt(f),
        }
    }
}

impl FromStr for Decimal {
    type Err = InvalidDialect;

    fn from_str(text: &str) -> Result<Self, InvalidDialect> {
        match text.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(InvalidDialect { option: "decimal", expected: "point or comma", found: text.into() }),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

impl FromStr for Header {
    type Err = InvalidDialect;

    fn from_str(text: &str) -> Result<Self, InvalidDialect> {
        match text.to_ascii_lowercase().as_str() {
            "yes" | "true" => Ok(Self::Yes),
            "no" | "false" => Ok(Self::No),
            line => line.parse().map(Self::Line).map_err(|_| InvalidDialect {
                option: "header",
                expected: "yes, no, or a line's number from 1",
                found: text.into(),
            }),
        }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Yes => f.write_str("yes"),
            Self::No => f.write_str("no"),
            Self::Line(line) => line.fmt(f),
        }
    }
}

/// Gives serde the spelling that the command line has.
macro_rules! spelt_as_text {
    ($($part:ty),*) => {$(
        impl TryFrom<String> for $part {
            type Error = InvalidDialect;

            fn try_from(text: String) -> Result<Self, InvalidDialect> {
                text.parse()
            }
        }

        impl From<$part> for String {
            fn from(part: $part) -> Self {
                part.to_string()
            }
        }
    )*};
}

spelt_as_text!(Delimiter, Decimal, Header);
