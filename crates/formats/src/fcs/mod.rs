//! Flow Cytometry Standard files, versions 2.0 to 3.2, in list mode.

mod channel;
mod data_sets;
mod events;
mod keywords;
mod spillover;

use std::collections::BTreeMap;
use std::path::Path;

use ndarray::Array2;

pub use self::channel::Channel;
use self::channel::event_bytes;
use self::keywords::{Keywords, Lookup};
pub use self::spillover::Spillover;
use crate::binary::Binary;
use crate::column::Column;
use crate::error::{Cause, InFile, Result, malformed};
use crate::format::Format;
use crate::input::Input;

const HEADER_BYTES: u64 = 58;

/// One data set of an FCS file. Opening it reads the keywords alone and checks them against the file's size.
#[derive(Debug, Clone)]
pub struct Fcs {
    source: Binary,
    /// Where this data set starts; its offsets count from here.
    base: u64,
    version: String,
    keywords: Keywords,
    channels: Vec<Channel>,
    events: usize,
    data_start: u64,
    /// Its number among the file's data sets, from 1.
    number: usize,
    /// Whether it is the uncompensated, full-resolution half of a Beckman Coulter file.
    is_full_resolution: bool,
}

impl Fcs {
    /// Opens the file's first data set.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_input(Input::open(path.as_ref())?.expect(Format::Fcs, "an FCS file")?)
    }

    pub(crate) fn from_input(input: Input) -> Result<Self> {
        let path = input.path.clone();
        Self::parse(Binary::new(input)?, 0).in_file(&path)
    }

    /// The standard's version, such as `3.1`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The number of events, usually cells.
    pub fn events(&self) -> usize {
        self.events
    }

    /// The channels, in the file's order.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// Every keyword that has a value, in upper case, such as `$CYT`.
    pub fn keywords(&self) -> &BTreeMap<String, String> {
        self.keywords.sorted()
    }

    /// The instrument's model, `$CYT`.
    pub fn instrument(&self) -> Option<&str> {
        self.keywords.get("$CYT")
    }

    /// The day of acquisition as the file spells it: `$DATE`, or the date in FCS 3.2's `$BEGINDATETIME`.
    pub fn date(&self) -> Option<&str> {
        self.keywords.get("$DATE").or_else(|| self.keywords.get("$BEGINDATETIME")?.split('T').next())
    }

    /// The matrix in `$SPILLOVER` or one of its older spellings. Nothing in this crate applies it.
    pub fn spillover(&self) -> Result<Option<Spillover>> {
        let matrix = spillover::parse(&self.keywords, &self.channels).in_file(&self.source.path)?;
        // The other half of the file has these coefficients too, but is compensated already.
        let coefficients = || spillover::from_coefficients(&self.keywords, &self.channels);
        Ok(matrix.or_else(|| self.is_full_resolution.then(coefficients)?))
    }

    /// Every channel's values as stored, one row an event. Integers are masked to the bits that `$PnR` needs.
    pub fn stored(&self) -> Result<Array2<f64>> {
        self.read(&self.channels.iter().collect::<Vec<_>>(), |_| {}).in_file(&self.source.path)
    }

    /// The chosen channels on a linear scale: `$PnE` undone or divided by `$PnG`, and Time in seconds.
    ///
    /// Unlike [`TableFile`](crate::TableFile), this passes on any NaN that the file holds.
    pub fn decoded(&self, channels: &[usize]) -> Result<Array2<f64>> {
        let channels: Vec<_> = channels.iter().map(|&index| &self.channels[index]).collect();
        let decode = |rows: &mut [f64]| {
            for (index, channel) in channels.iter().enumerate() {
                channel.decode(rows[index..].iter_mut().step_by(channels.len()));
            }
        };
        self.read(&channels, decode).in_file(&self.source.path)
    }

    /// The channels as the columns of a table.
    pub fn columns(&self) -> Vec<Column> {
        let column = |channel: &Channel| Column {
            label: channel.label.clone(),
            declared: channel.kind.clone(),
            ..Column::new(&channel.name, true)
        };
        self.channels.iter().map(column).collect()
    }

    /// Reads stored values, and applies `finish` to each run of rows while it is still in the cache.
    fn read(&self, channels: &[&Channel], finish: impl Fn(&mut [f64]) + Sync) -> Result<Array2<f64>, Cause> {
        let event_bytes = event_bytes(&self.channels);
        let decode = |bytes: &[u8], rows: &mut [f64]| {
            channel::unpack(channels, bytes, event_bytes, rows);
            finish(rows);
        };
        let values =
            self.source.table(self.data_start, event_bytes, [self.events, channels.len()], decode)?;
        Ok(Array2::from_shape_vec((self.events, channels.len()), values).expect("counted above"))
    }

    fn parse(source: Binary, base: u64) -> Result<Self, Cause> {
        let header = source.bytes(base, HEADER_BYTES)?;
        if !header.starts_with(b"FCS") {
            return Err(malformed(format!("no FCS data set starts at byte {base}, where $NEXTDATA points")));
        }
        let offset = |index: usize| {
            let field = String::from_utf8_lossy(header[10 + 8 * index..][..8].trim_ascii());
            let bad = |_| malformed(format!("the FCS header has {field:?} where an offset should be"));
            if field.is_empty() { Ok(0) } else { field.parse::<u64>().map_err(bad) }
        };
        let segment = |first: u64, last: u64| {
            source.bytes(base.saturating_add(first), last.saturating_add(1).saturating_sub(first))
        };
        let mut keywords = Keywords::default();
        keywords.add(&segment(offset(0)?, offset(1)?)?);
        let pair = |keywords: &Keywords, segment: &str| {
            let offset = |key: String| keywords.optional::<u64>(&key).ok().flatten().filter(|&at| at > 0);
            offset(format!("$BEGIN{segment}")).zip(offset(format!("$END{segment}")))
        };
        // Supplemental keywords are optional, and some writers leave offsets to ones that they dropped.
        if let Some(Ok(text)) = pair(&keywords, "STEXT").map(|(first, last)| segment(first, last)) {
            keywords.add(&text);
        }
        if let Some(mode) = keywords.get("$MODE").filter(|mode| !mode.eq_ignore_ascii_case("L")) {
            return Err(Cause::Unsupported(format!(
                "$MODE is {mode:?}: the file holds histograms, not events"
            )));
        }

        let channels = Channel::all(&keywords)?;
        // Offsets past 99,999,999 do not fit the header, and stand only in TEXT.
        let in_header = Some((offset(2)?, offset(3)?)).filter(|&(first, last)| first > 0 && last > 0);
        let segments = [in_header, pair(&keywords, "DATA")];
        let (data_start, events) = events::locate(
            &source,
            base,
            segments,
            keywords.optional("$TOT")?,
            event_bytes(&channels) as u64,
        )?;
        let version = String::from_utf8_lossy(&header[3..6]).into_owned();
        Ok(Self {
            source,
            base,
            version,
            keywords,
            channels,
            events,
            data_start,
            number: 1,
            is_full_resolution: false,
        })
    }
}
