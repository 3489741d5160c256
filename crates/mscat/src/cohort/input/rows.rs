//! Cohorts that come as one file with a whole series, or image, in each row: a `.ts` file or a wide table.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use mscat_cells::{Error as Fault, Points, Topic};
use mscat_formats::{Column, Format, Table, TableFile, extension, read_ts};
use ndarray::{Array2, ArrayView1, aview1};

use super::{Cohort, Declared, Filtering, Sample};
use crate::cohort::config::Config;
use crate::cohort::error::{Error, Result};
use crate::cohort::featurise::Kind;
use crate::media::{Order, order_of, steps_evenly, tells_time};

/// The fewest numbered columns that can be a series.
const SHORTEST: usize = 8;
/// The rows that tell whether the columns are instants.
const PROBED: usize = 64;

/// The file's rows as samples, if that is what they are.
pub(super) fn read(path: &Path, config: &Config, filtering: Filtering) -> Result<Option<Cohort>> {
    let found = match extension(path).as_str() {
        "ts" => Some(of_ts(path, config)?),
        _ if config.kind == Some(Kind::Points) || config.option_for_points().is_some() || !path.is_file() => {
            None
        }
        _ => of_table(path, config)?,
    };
    let Some((samples, declared)) = found else { return Ok(None) };
    if let Some(other) = &config.sheet {
        return Err(Error::setting("sheet", other, "left out, since each row of the cohort is a sample"));
    } else if let Some(kind) = config.kind.filter(|&kind| kind != declared.kind) {
        return Err(Error::Inapplicable {
            option: "kind",
            kind: if kind == Kind::Points { "series" } else { ".ts files" },
        });
    }
    let cohort = Cohort::new(samples)?.filtered(&config.filters, filtering)?;
    Ok(Some(Cohort { declared: Some(declared), listed: vec![path.into()], ..cohort }))
}

fn of_ts(path: &Path, config: &Config) -> Result<(Vec<Sample>, Declared)> {
    let set = read_ts(path)?;
    let mut samples: Vec<_> = set
        .series
        .into_iter()
        .enumerate()
        .map(|(row, values)| Sample::new(name(path, row), channels(values)))
        .collect();
    for (sample, label) in samples.iter_mut().zip(set.labels) {
        sample.annotations.insert(config.label.clone(), label);
    }
    Ok((samples, Declared { kind: Kind::Recordings, has_classes: set.has_classes }))
}

fn name(path: &Path, row: usize) -> String {
    format!("{}:{}", path.file_name().unwrap_or_default().display(), row + 1)
}

/// Names, though blank, say that the columns are the channels.
fn channels(values: Array2<f64>) -> Points {
    Points::named(vec![""; values.ncols()], values)
}

fn of_table(path: &Path, config: &Config) -> Result<Option<(Vec<Sample>, Declared)>> {
    let open = || TableFile::open_with(path, &config.preparation.dialect).map(TableFile::allow_missing);
    // What is wrong with the file shows when it is read as a long table.
    let is_table =
        Format::of(path).is_ok_and(|own| matches!(own, Format::Text | Format::Workbook | Format::Npy));
    let Some(Ok(file)) = is_table.then(open) else { return Ok(None) };
    let Some((stem, mut runs)) = numbered_runs(file.columns(), config) else { return Ok(None) };
    let used: HashSet<usize> = runs.iter().flatten().copied().collect();
    let others = (0..file.columns().len()).filter(|column| !used.contains(column));
    let others: Vec<usize> = others.filter(|&column| !file.columns()[column].name.is_empty()).collect();
    let names: Vec<String> = others.iter().map(|&column| file.columns()[column].name.clone()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let is_label = |name: &str| config.outcome_columns().iter().any(|own| own.eq_ignore_ascii_case(name));
    let may_hide_label = (!file.has_names() || stem.is_empty()) && !names.iter().any(|name| is_label(name));
    let naming = config.sample.as_deref().or(Topic::Sample.first(&names)).or(Topic::File.first(&names));
    let naming = naming.and_then(|own| names.iter().position(|name| name.eq_ignore_ascii_case(own)));
    if names.iter().any(|name| tells_time(name) && !is_label(name)) {
        return Ok(None);
    }

    let (mut probed, mut seen, mut repeats) = (Vec::new(), HashSet::new(), false);
    let inner = &runs[0][1..runs[0].len() - 1];
    let probe =
        file.for_each_row(inner, &Vec::from_iter(naming.map(|place| others[place])), |values, words| {
            probed.push(values.to_vec());
            repeats |= words.first().is_some_and(|&name| !seen.insert(name.to_owned()));
            if probed.len() < PROBED { Ok(()) } else { Err(Error::Cancelled) }
        });
    // With no column to name samples it is no long table, so a fault in its numbers is the one to tell.
    if matches!(probe, Err(Error::File(_))) && naming.is_none() && Topic::Patient.first(&names).is_none() {
        probe?;
    }
    let is_labelled =
        may_hide_label || names.iter().any(|name| is_label(name) || Topic::of(name) == Some(Topic::Outcome));
    // Columns that are named as instants or pixels need show no order, unless the table could be a long one.
    let is_pixels = stem.to_lowercase().starts_with("pixel");
    let is_named = (is_pixels || tells_time(stem.trim_matches('_')))
        && naming.is_none()
        && Topic::Patient.first(&names).is_none();
    if repeats
        || (config.kind.is_none() && !(is_labelled && (is_named || order_of(&probed) == Order::Serial)))
    {
        return Ok(None);
    }

    // With a column of patients it could be a long table of cells, whose markers' means can look like a series.
    if config.kind.is_none()
        && Topic::Patient.first(&names).is_some()
        && !stem.is_empty()
        && !tells_time(stem.trim_matches('_'))
    {
        match runs[0].len() {
            ..50 => return Ok(None),
            50..128 => {
                let question = "each row could be a series or a cell".into();
                return Err(Fault::Ambiguous {
                    question,
                    option: "kind",
                    advice: "`kind=series` or `kind=cells`",
                }
                .into());
            }
            _ => {}
        }
    }

    let (file, mut others) = (open()?, others);
    // A label of words makes a column of text.
    let ends = [runs[0][0], runs[0][runs[0].len() - 1]];
    let is_worded = |&end: &usize| may_hide_label && !file.columns()[end].numeric && has_words(&open, end);
    let worded = ends.into_iter().find(is_worded);
    runs[0].retain(|&column| Some(column) != worded);
    others.extend(worded);
    let Table { mut values, mut text, .. } = file.read(&runs.concat(), &others)?;
    if naming.is_some_and(|place| HashSet::<&String>::from_iter(&text[place].values).len() < values.nrows()) {
        return Ok(None);
    }
    let mut has_classes = worded.is_some();
    if let Some(column) = text.last_mut().filter(|_| has_classes) {
        column.name.clone_from(&config.label);
    } else if let Some(end) = if may_hide_label { end_with_labels(&values)? } else { None } {
        let labels = values.column(end).iter().map(ToString::to_string).collect();
        text.push(mscat_formats::TextColumn { name: config.label.clone(), values: labels });
        values.remove_index(ndarray::Axis(1), end);
        has_classes = true;
    }

    let is_image = config.kind.map_or(is_pixels, |kind| kind == Kind::Images);
    let sample = |(row, values): (usize, ArrayView1<f64>)| {
        let name = naming.map_or_else(|| name(path, row), |place| text[place].values[row].clone());
        let points = if is_image { square(values) } else { series(values, runs.len()) };
        let points = points.map_err(|error| error.at(format_args!("sample {name:?}")))?;
        let annotations =
            text.iter().map(|column| (column.name.clone(), column.values[row].clone())).collect();
        Ok(Sample { annotations, ..Sample::new(name, points) })
    };
    let samples = values.outer_iter().enumerate().map(sample).collect::<Result<_>>()?;
    Ok(Some((
        samples,
        Declared { kind: if is_image { Kind::Images } else { Kind::Recordings }, has_classes },
    )))
}

/// Whether a column that is not of numbers holds anything. The last instants of short series are empty.
fn has_words(open: &impl Fn() -> mscat_formats::Result<TableFile>, column: usize) -> bool {
    open().is_ok_and(|file| file.read(&[column], &[]).is_err())
}

/// The longest runs of columns whose names are one stem and evenly spaced numbers, such as `t0` to `t99`: one for each
/// channel. It also gives the first one's stem.
fn numbered_runs(columns: &[Column], config: &Config) -> Option<(String, Vec<Vec<usize>>)> {
    let mut by_stem = BTreeMap::<&str, Vec<(f64, usize)>>::new();
    for (place, Column { name, .. }) in columns.iter().enumerate() {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = name[stem.len()..].trim_start_matches('.').parse().ok();
        if let Some(number) =
            number.filter(|_| !config.design_columns().any(|own| own.eq_ignore_ascii_case(name)))
        {
            by_stem.entry(stem).or_default().push((number, place));
        }
    }
    let mut runs: Vec<_> = by_stem.into_iter().collect();
    runs.sort_by_key(|(_, run)| run[0].1);
    runs.iter_mut().for_each(|(_, run)| run.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let longest = runs.iter().map(|(_, run)| run.len()).max().filter(|&length| length >= SHORTEST)?;
    runs.retain(|(_, run)| {
        run.len() == longest && steps_evenly(aview1(&Vec::from_iter(run.iter().map(|own| own.0))))
    });
    let places = runs.iter().map(|(_, run)| run.iter().map(|own| own.1).collect()).collect();
    Some((runs.first()?.0.to_owned(), places))
}

/// The first or last column, if it holds classes: whole numbers among fractions, or else far fewer values than
/// the column beside it.
fn end_with_labels(values: &Array2<f64>) -> Result<Option<usize>> {
    let distinct =
        |column: usize| values.column(column).iter().map(|x| x.to_bits()).collect::<HashSet<_>>().len();
    let has_fractions = values.iter().any(|value| value.fract().abs() > 0.0);
    let holds_classes = |&(end, beside): &(usize, usize)| {
        let is_whole = values.column(end).iter().all(|value| value.fract() == 0.0);
        // Padding and blank margins are whole too, but the same in the next column.
        is_whole && values.column(end) != values.column(beside) && {
            let [own, next] = [end, beside].map(distinct);
            has_fractions || 2 * own <= next || 2 * next <= own
        }
    };
    let last = values.ncols() - 1;
    let mut ends: Vec<_> =
        [(0, 1), (last, last - 1)].into_iter().filter(holds_classes).map(|own| own.0).collect();
    if ends.len() == 2 && ends.iter().any(|&end| distinct(end) > 1) {
        ends.retain(|&end| distinct(end) > 1);
    }
    if ends.len() < 2 {
        return Ok(ends.pop());
    }
    let question = "the first column and the last could each be the label".into();
    Err(Fault::Ambiguous { question, option: "label", advice: "a header, or `label=x0` for the first" }
        .into())
}

/// A row's channels, without the missing values that pad their end.
fn series(row: ArrayView1<f64>, count: usize) -> Result<Points> {
    let room = row.len() / count;
    let is_filled = |&time: &usize| (0..count).any(|channel| !row[channel * room + time].is_nan());
    let length = (0..room).rfind(is_filled).map_or(0, |last| last + 1);
    let values = Array2::from_shape_fn((length, count), |(time, channel)| row[channel * room + time]);
    if length == 0 { Err(Error::Nothing("values")) } else { Ok(channels(values)) }
}

fn square(row: ArrayView1<f64>) -> Result<Points> {
    let side = row.len().isqrt();
    Error::check_count("pixels, for a square image", side * side, row.len())?;
    Ok(channels(Array2::from_shape_fn((side, side), |(line, column)| row[line * side + column])))
}

impl Cohort {
    /// Replaces each bare file that holds many series by those series. One series has `channels` columns.
    pub(crate) fn with_rows_apart(self, config: &Config, channels: usize) -> Result<Self> {
        let (mut samples, mut listed) = (Vec::new(), self.listed);
        let config = Config { filters: Vec::new(), ..config.clone() };
        for sample in self.samples {
            let is_wide = |path: &&Path| {
                let has_more =
                    |file: TableFile| file.format() != Format::Npy && file.columns().len() > channels + 2;
                let holds_series = config.kind == Some(Kind::Recordings) && path.is_file();
                extension(path) == "ts"
                    || (holds_series
                        && TableFile::open_with(path, &config.preparation.dialect).is_ok_and(has_more))
            };
            let file = sample.source.path().filter(|_| sample.annotations.is_empty()).filter(is_wide);
            match file.map(|file| read(file, &config, Filtering::Lenient)).transpose()?.flatten() {
                Some(rows) => {
                    samples.extend(rows.samples);
                    listed.extend(rows.listed);
                }
                None => samples.push(sample),
            }
        }
        Ok(Self { samples, listed, ..self })
    }
}
