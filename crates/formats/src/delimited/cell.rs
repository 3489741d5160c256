//! The text of one cell.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Cause, excerpt, malformed};

/// What spreadsheets, R and pandas write for a missing number.
pub(super) const MISSING: [&str; 9] =
    ["NA", "N/A", "#N/A", "<NA>", "null", "None", "#DIV/0!", "#VALUE!", "#NUM!"];

/// Parses a finite number written with the file's decimal mark.
#[inline]
pub(crate) fn number(cell: &[u8], decimal_comma: bool) -> Result<f64, Cause> {
    let value = if decimal_comma { with_comma(cell) } else { with_point(cell) };
    if value.is_finite() { Ok(value) } else { unusual_number(cell, decimal_comma) }
}

/// A number with a decimal point, spelt as programs do; otherwise NaN.
#[inline(always)]
pub(super) fn with_point(cell: &[u8]) -> f64 {
    fast_float2::parse(cell.trim_ascii()).unwrap_or(f64::NAN)
}

/// The same with a decimal comma.
pub(super) fn with_comma(cell: &[u8]) -> f64 {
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

#[cold]
fn unusual_number(cell: &[u8], decimal_comma: bool) -> Result<f64, Cause> {
    let cell = String::from_utf8_lossy(cell);
    let cell = trim(&cell);
    let (used, other) = if decimal_comma { ("comma", '.') } else { ("point", ',') };
    match either_mark(cell) {
        Some(_) if cell.contains(other) => Err(Cause::Ambiguous(format!(
            "{cell:?} is ambiguous in a file read with a decimal {used}; \
             save numbers with one decimal mark and no thousands separator"
        ))),
        Some(value) if value.is_finite() => Ok(value),
        Some(value) => Err(Cause::NotFinite(value)),
        None if cell.is_empty() => Err(Cause::MissingValue),
        None => Err(Cause::NotANumber(excerpt(cell))),
    }
}

/// Parses a number with either decimal mark and either minus sign.
pub(super) fn either_mark(cell: &str) -> Option<f64> {
    let parse = |text: &str| fast_float2::parse(text).ok();
    let respelt = || cell.contains([',', '−']).then(|| cell.replace(',', ".").replace('−', "-"));
    parse(cell).or_else(|| parse(&respelt()?))
}

/// Whether a number was meant, even if it cannot be read: `1,234.5`, `12 %`, `$3`, `<0.1`.
pub(super) fn resembles_number(cell: &str) -> bool {
    let is_decoration = |c: char| c.is_whitespace() || ",.'’%$€£<>()".contains(c);
    either_mark(cell).is_some() || either_mark(&cell.replace(is_decoration, "")).is_some()
}

pub(super) fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// A cell as the user wrote it: without stray spaces, and without the guard that [`guard`] adds.
pub(crate) fn text(cell: &[u8]) -> Result<String, Cause> {
    let Ok(cell) = str::from_utf8(cell) else {
        let cell = excerpt(&String::from_utf8_lossy(cell));
        return Err(malformed(format!("{cell:?} is not UTF-8 text; save the file as \"CSV UTF-8\"")));
    };
    // After `, ` the CSV parser takes quotes for content.
    let quoted = trim(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let cell = quoted.filter(|_| cell.starts_with(' ')).unwrap_or(trim(cell));
    let cell = cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell);
    // An accent can be spelt in two ways, which must not make two labels or two patients.
    Ok(if cell.is_ascii() { cell.to_owned() } else { cell.nfc().collect() })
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
