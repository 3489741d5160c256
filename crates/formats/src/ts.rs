//! The `.ts` files of sktime, aeon and the UCR and UEA archives: a header, then one labelled series per line.

use std::path::Path;

use ndarray::Array2;
use rayon::prelude::*;

use crate::cell::{self, is_missing};
use crate::error::{Cause, InFile, Result, excerpt, malformed};
use crate::format::Format;
use crate::input::Input;

/// The series of a `.ts` file.
#[derive(Debug, Clone, PartialEq)]
pub struct SeriesSet {
    /// Each has one row per instant and one column per channel. Their lengths may differ.
    pub series: Vec<Array2<f64>>,
    /// One for each series, or none.
    pub labels: Vec<String>,
    /// Whether the file says that its labels are classes.
    pub has_classes: bool,
}

/// Reads a `.ts` file. Missing values at the end of a series only shorten it; elsewhere they are an error.
pub fn read_ts(path: impl AsRef<Path>) -> Result<SeriesSet> {
    let path = path.as_ref();
    let bytes = Input::open(path)?.expect(Format::Text, "a .ts file")?.whole_text()?;
    let text = String::from_utf8_lossy(&bytes);
    let ending = if text.contains('\n') { b'\n' } else { b'\r' };
    let lines = split(&text, ending).map(str::trim).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with(['#', '%']));

    let (mut has_classes, mut has_labels) = (false, false);
    for (line, number) in lines.by_ref() {
        let line = line.to_lowercase();
        let mut words = line.split_whitespace();
        let refuse = |cause: Cause| Err(cause.in_file(path).at_line(number));
        match (words.next().unwrap_or_default(), words.next() == Some("true")) {
            ("@data", _) => break,
            ("@classlabel", true) => (has_classes, has_labels) = (true, true),
            ("@targetlabel", true) => has_labels = true,
            ("@timestamps", true) => {
                let advice =
                    "series with time stamps are not read; resample them evenly and leave the stamps out";
                return refuse(Cause::Unsupported(advice.into()));
            }
            (tag, _) if tag.starts_with('@') => {}
            _ => return refuse(malformed("a .ts file needs the line @data above its series")),
        }
    }

    let lines: Vec<(&str, u64)> = lines.collect();
    let parse = |&(line, number): &(&str, u64)| {
        labelled(line, has_labels).map_err(|cause| cause.in_file(path).at_line(number))
    };
    let parsed: Vec<_> = lines.par_iter().map(parse).collect();
    let (series, labels): (Vec<_>, Vec<_>) = parsed.into_iter().collect::<Result<_>>()?;
    let channels = series.first().ok_or(Cause::Empty("series")).in_file(path)?.ncols();
    if let Some(odd) = series.iter().position(|own| own.ncols() != channels) {
        let fault = format!("this series has {} channels, but the first has {channels}", series[odd].ncols());
        return Err(malformed(fault).in_file(path).at_line(lines[odd].1));
    }
    Ok(SeriesSet { series, labels: labels.into_iter().flatten().collect(), has_classes })
}

/// As `str::split` at an ASCII character, whose search stood out in a profile of reading.
fn split(text: &str, mark: u8) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(mark, text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

fn labelled(line: &str, has_label: bool) -> Result<(Array2<f64>, Option<String>), Cause> {
    let (line, label) = match line.rsplit_once(':') {
        _ if !has_label => (line.trim_end_matches(':'), None),
        Some((values, label)) => (values, Some(cell::text(label.as_bytes()))),
        None => return Err(malformed("there is no colon before the label")),
    };
    let channels = split(line, b':').map(channel).collect::<Result<Vec<_>, _>>()?;
    let length = channels[0].len();
    if length == 0 || channels.iter().any(|own| own.len() != length) {
        return Err(malformed("the channels of a series must be equally long, and not empty"));
    }
    Ok((Array2::from_shape_fn((length, channels.len()), |(time, own)| channels[own][time]), label))
}

fn channel(text: &str) -> Result<Vec<f64>, Cause> {
    let is_gap = |word: &str| word == "?" || is_missing(word);
    let mut words: Vec<&str> = split(text, b',').map(str::trim).collect();
    words.truncate(words.iter().rposition(|word| !is_gap(word)).map_or(0, |last| last + 1));
    let number = |word: &str| match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ if is_gap(word) => Err(malformed("a value is missing inside this series; fill it in")),
        Ok(value) => Err(Cause::NotFinite(value)),
        Err(_) => Err(Cause::NotANumber(excerpt(word))),
    };
    words.into_iter().map(number).collect()
}
