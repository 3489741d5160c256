//! The text of one cell.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Cause, excerpt};

/// What spreadsheets, R and pandas write for a missing value.
pub(crate) const MISSING: [&str; 12] =
    ["NA", "N/A", "#N/A", "<NA>", "NaN", "null", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"];

/// Whether a value is empty, or one of the words that programs write for a missing one, in any letter case:
/// `NA`, `N/A`, `<NA>`, `NaN`, `null`, and Excel's errors such as `#N/A` and `#VALUE!`.
///
/// `None` is not among them, since it can be a class. It counts as missing only where a number should stand.
pub fn is_missing(value: &str) -> bool {
    let value = value.trim();
    value.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// Parses a finite number written with the file's decimal mark.
#[inline]
pub(crate) fn number(cell: &[u8], decimal_comma: bool) -> Result<f64, Cause> {
    let value = if decimal_comma { with_comma(cell) } else { with_point(cell) };
    if value.is_finite() { Ok(value) } else { unusual_number(cell, decimal_comma) }
}

/// A number with a decimal point, spelt as programs do; otherwise NaN.
#[inline(always)]
pub(crate) fn with_point(cell: &[u8]) -> f64 {
    fast_float2::parse(cell.trim_ascii()).unwrap_or(f64::NAN)
}

/// A number with a decimal comma; otherwise NaN.
pub(crate) fn with_comma(cell: &[u8]) -> f64 {
    let mut buffer = [0; 32];
    let Some(swapped) = buffer.get_mut(..cell.len()) else { return f64::NAN };
    for (new, &old) in swapped.iter_mut().zip(cell) {
        *new = match old {
            b',' => b'.',
            b'.' => b',',
            _ => old,
        };
    }
    with_point(swapped)
}

/// Parses as [`number`] does, but gives NaN for a value that is missing or not finite.
pub(crate) fn number_or_nan(cell: &[u8], decimal_comma: bool) -> Result<f64, Cause> {
    match number(cell, decimal_comma) {
        Err(Cause::MissingValue | Cause::NotFinite(_)) => Ok(f64::NAN),
        Err(Cause::NotANumber(word)) if is_missing(&word) || word == "None" => Ok(f64::NAN),
        outcome => outcome,
    }
}

#[cold]
fn unusual_number(cell: &[u8], decimal_comma: bool) -> Result<f64, Cause> {
    let cell = decode(cell);
    let cell = trim(&cell);
    let (used, other, mark) = if decimal_comma { ("comma", "point", '.') } else { ("point", "comma", ',') };
    match either_mark(cell) {
        Some(_) if cell.contains(mark) => Err(Cause::Undecided {
            question: format!(
                "{cell:?} is ambiguous in a file read with a decimal {used}; \
                 set `decimal={other}`, or save numbers with one decimal mark and no thousands separator"
            ),
            option: "decimal",
        }),
        Some(value) if value.is_finite() => Ok(value),
        Some(value) => Err(Cause::NotFinite(value)),
        None if cell.is_empty() => Err(Cause::MissingValue),
        None => Err(Cause::NotANumber(excerpt(cell))),
    }
}

/// Parses a number with either decimal mark and either minus sign. `5%` is 0.05, as in a spreadsheet.
pub(crate) fn either_mark(cell: &str) -> Option<f64> {
    let parse = |text: &str| fast_float2::parse(text).ok();
    let respell = |text: &str| text.replace(',', ".").replace('−', "-");
    parse(cell).or_else(|| match cell.strip_suffix('%') {
        Some(percent) => parse(&(respell(percent.trim_end()) + "e-2")),
        None => cell.contains([',', '−']).then(|| parse(&respell(cell)))?,
    })
}

/// Whether a number was meant, even if it cannot be read: `1,234.5`, `1 200`, `<0.1`, `3-`.
pub(crate) fn resembles_number(cell: &str) -> bool {
    let is_decoration = |c: char| c.is_whitespace() || ",.'’<>()".contains(c);
    either_mark(cell).is_some()
        || either_mark(cell.replace(is_decoration, "").trim_end_matches('-')).is_some()
}

pub(crate) fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// UTF-8, or the Windows-1252 of Excel's plain CSV.
fn decode(cell: &[u8]) -> Cow<'_, str> {
    str::from_utf8(cell).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(cell).0, Cow::Borrowed)
}

/// A cell as the user wrote it: without stray spaces, and without the guard that [`guard`] adds.
pub(crate) fn text(cell: &[u8]) -> String {
    let cell = &decode(cell);
    // After `, ` the CSV parser takes quotes for content.
    let quoted = trim(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let cell = quoted.filter(|_| cell.starts_with(' ')).unwrap_or(trim(cell));
    let cell = cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell);
    // An accent can be spelt in two ways, which must not make two labels or two patients.
    if cell.is_ascii() { cell.to_owned() } else { cell.nfc().collect() }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Text that is already guarded counts too, so that guarding can always be undone.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'').trim_start();
    bare.starts_with(['=', '+', '-', '@']) && !bare.parse().is_ok_and(f64::is_finite)
}
