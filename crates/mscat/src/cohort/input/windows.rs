//! Samples that are windows of longer recordings.

use mscat_formats::Sheet;

use super::{Cohort, Sample};
use crate::cohort::design::as_number;
use crate::cohort::error::{Error, Result};
use crate::media::{MediaTransform, Member};

/// The columns that give a window's start and end, in seconds or, where there is no rate, in samples.
pub(super) const EDGES: [&str; 2] = ["window_start", "window_end"];
/// The column that names a window's recording. Windows that share one stay together in folds.
pub(in crate::cohort) const CUT_FROM: &str = "cut_from";
/// The fewest samples in a window.
const SHORTEST: f64 = 8.0;
const MOST_WINDOWS: usize = 1 << 20;

/// The name of each row of a sheet of windows, and its recording's; nothing for any other sheet.
pub(super) fn of_sheet(sheet: &Sheet, file_column: &str) -> Result<Option<Vec<(String, String)>>> {
    if EDGES.iter().all(|edge| sheet.column(edge).is_err()) {
        return Ok(None);
    }
    let (starts, _) = (sheet.filled(EDGES[0])?, sheet.filled(EDGES[1])?);
    let (names, files) = (sheet.filled(file_column)?, sheet.files_in(file_column)?);
    // One file may be spelt in several ways.
    let mut spellings = std::collections::HashMap::new();
    let row = |row: usize| {
        let first =
            *spellings.entry(files[row].canonicalize().unwrap_or(files[row].clone())).or_insert(names[row]);
        (format!("{}@{}", names[row], starts[row]), first.to_owned())
    };
    Ok(Some((0..names.len()).map(row).collect()))
}

impl Sample {
    /// The sample as a recording or an image, or a window of a recording.
    pub(in crate::cohort) fn member(&self) -> Result<Member> {
        let edge = |name: &str| {
            let (_, value) = self.annotations.iter().find(|(column, _)| column.eq_ignore_ascii_case(name))?;
            Some(
                as_number(value)
                    .ok_or_else(|| self.blame(Error::annotation(name, value, "it must be a number"))),
            )
        };
        let [start, end] = EDGES.map(edge);
        Ok(Member {
            place: self.source.path().map_or_else(|| self.source.place_of(&self.name).into(), Into::into),
            source: self.source.clone(),
            window: start.transpose()?.zip(end.transpose()?).map(Into::into),
        })
    }
}

impl Cohort {
    /// Whether the samples are windows of recordings.
    pub(in crate::cohort) fn has_windows(&self) -> bool {
        self.samples.first().is_some_and(|sample| sample.annotations.contains_key(CUT_FROM))
    }

    /// Cuts each sample into windows of this many seconds, end to end. What is left over is not used.
    pub(in crate::cohort) fn in_windows(&self, seconds: f64, transform: &MediaTransform) -> Result<Self> {
        let members = self.samples.iter().map(Sample::member).collect::<Result<Vec<_>>>()?;
        let sizes = transform.map(&members, |index, media| {
            let rate = media.rate().unwrap_or(transform.domain.sample_rate());
            let (each, length) = ((seconds * rate).round(), media.size()[0] as f64);
            let requirement =
                "from 8 samples to the whole recording; it is in seconds if there is a sample rate";
            match (SHORTEST..=length).contains(&each) {
                true => Ok((rate, each, (length / each) as usize)),
                false => Err(self.samples[index].blame(Error::setting("window", seconds, requirement))),
            }
        })?;
        Error::check_limit(
            "the number of windows",
            "window",
            sizes.iter().map(|own| own.2).sum(),
            MOST_WINDOWS,
        )?;

        let mut samples = Vec::new();
        for ((whole, member), (rate, each, count)) in self.samples.iter().zip(&members).zip(sizes) {
            let first = member.window.map_or(0.0, |[start, _]| (start * rate).round());
            let recording = whole.annotations.get(CUT_FROM).unwrap_or(&whole.name);
            for index in 0..count {
                let [start, end] =
                    [index, index + 1].map(|edge| ((first + edge as f64 * each) / rate).to_string());
                let mut window = whole.clone().with(CUT_FROM, recording);
                window.name = format!("{recording}@{start}");
                window
                    .annotations
                    .retain(|column, _| !EDGES.iter().any(|edge| column.eq_ignore_ascii_case(edge)));
                samples.push(window.with(EDGES[0], start).with(EDGES[1], end));
            }
        }
        Ok(Self { samples, listed: self.listed.clone(), ..*self })
    }
}
