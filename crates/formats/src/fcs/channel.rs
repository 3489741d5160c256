//! One channel: its names, how its values are stored, and how they are decoded.

use std::num::NonZeroUsize;

use super::keywords::{ChannelKeywords, Keywords, Lookup};
use crate::error::{Cause, malformed};
use crate::scalar::{Kind, Scalar};

/// One measured parameter of an FCS data set.
#[derive(Debug, Clone)]
pub struct Channel {
    /// `$PnN`, the detector's name.
    pub name: String,
    /// `$PnS`, usually the marker's name.
    pub label: Option<String>,
    /// `$PnTYPE`, such as `Time` or `Raw Fluorescence`.
    pub kind: Option<String>,
    /// `$PnR`, the range of stored values.
    pub range: Option<f64>,
    /// Decades of logarithmic amplification from `$PnE`; zero for a linear channel.
    pub decades: f64,
    /// `$PnG`, the gain of a linear amplifier. It does not apply to a logarithmic channel.
    pub gain: f64,
    log_zero: f64,
    /// `$TIMESTEP` for Time, and otherwise one over the gain that applies.
    factor: f64,
    mask: u64,
    scalar: Scalar,
    /// Where the value lies within an event.
    offset: usize,
}

impl Channel {
    /// Every channel that the keywords describe.
    pub(super) fn all(keywords: &Keywords) -> Result<Vec<Self>, Cause> {
        let count = keywords.required::<NonZeroUsize>("$PAR")?.get();
        let (big_endian, datatype) = (is_big_endian(keywords)?, keywords.get("$DATATYPE"));
        let time_step = keywords.positive("$TIMESTEP").unwrap_or(1.0);
        let mut channels = Vec::new();
        for own in keywords.of_channels(count) {
            // FCS 3.2 lets a channel override the file's type.
            let datatype = own.get("DATATYPE").or(datatype);
            let datatype = datatype.ok_or_else(|| malformed("the FCS keyword $DATATYPE is missing"))?;
            let scalar = scalar(&own, datatype, big_endian)?;
            channels.push(Self::new(&own, scalar, event_bytes(&channels), time_step)?);
        }
        Ok(channels)
    }

    fn new(keywords: &ChannelKeywords, scalar: Scalar, offset: usize, time_step: f64) -> Result<Self, Cause> {
        let name = keywords.get("N").map_or_else(|| format!("P{}", keywords.number), str::to_owned);
        let range = keywords.positive("R");

        // Floats are always linear, whatever a converter has left in `$PnE`.
        let is_integer = scalar.kind == Kind::Unsigned;
        let (decades, log_zero) = match keywords.get("E").filter(|_| is_integer) {
            Some(pair) => amplification(pair).ok_or_else(|| keywords.invalid("E"))?,
            None => (0.0, 1.0),
        };
        if decades > 0.0 && range.is_none() {
            return Err(keywords.invalid("R"));
        }
        let mask = range
            .filter(|_| is_integer)
            .and_then(|range| (range.ceil() as u64).checked_next_power_of_two())
            .map_or(u64::MAX, |power| power - 1);
        let kind = keywords.get("TYPE").map(str::to_owned);
        let gain = keywords.positive("G").unwrap_or(1.0);
        let factor = match kind.iter().chain([&name]).any(|word| word.eq_ignore_ascii_case("time")) {
            true => time_step,
            false if decades > 0.0 => 1.0,
            false => 1.0 / gain,
        };
        let label = keywords.get("S").map(str::to_owned);
        Ok(Self { name, label, kind, range, decades, gain, log_zero, factor, mask, scalar, offset })
    }

    /// The top of the channel's scale, in the units of its decoded values.
    pub fn full_scale(&self) -> Option<f64> {
        let mut top = self.range?;
        self.decode([&mut top].into_iter());
        Some(top)
    }

    /// Whether its values are stored as integers, as a digitiser gives them.
    pub fn is_integer(&self) -> bool {
        self.scalar.kind == Kind::Unsigned
    }

    /// Turns this channel's stored values into linear ones.
    pub(super) fn decode<'a>(&self, values: impl Iterator<Item = &'a mut f64>) {
        let factor = self.factor;
        if let Some(range) = self.range.filter(|_| self.decades > 0.0) {
            let (rate, factor) = (std::f64::consts::LN_10 * self.decades / range, self.log_zero * factor);
            values.for_each(|value| *value = (rate * *value).exp() * factor);
        } else if factor != 1.0 {
            values.for_each(|value| *value *= factor);
        }
    }
}

pub(super) fn event_bytes(channels: &[Channel]) -> usize {
    channels.last().map_or(0, |last| last.offset + last.scalar.size)
}

/// Fills one row of `values` for each event in `bytes` with the stored values of `channels`.
pub(super) fn unpack(channels: &[&Channel], bytes: &[u8], event_bytes: usize, values: &mut [f64]) {
    let scalar = channels[0].scalar;
    // Nearly every modern instrument writes only these, so they get loops with no choice inside.
    if scalar.kind == Kind::Float && scalar.size == 4 && channels.iter().all(|other| other.scalar == scalar) {
        let offsets: Vec<_> = channels.iter().map(|channel| channel.offset).collect();
        return match scalar.big_endian {
            _ if offsets.iter().copied().eq((0..event_bytes).step_by(4)) => scalar.decode_all(bytes, values),
            true => pick_singles(&offsets, bytes, event_bytes, values, f32::from_be_bytes),
            false => pick_singles(&offsets, bytes, event_bytes, values, f32::from_le_bytes),
        };
    }
    for (index, row) in values.chunks_exact_mut(channels.len()).enumerate() {
        for (value, Channel { scalar, offset, mask, .. }) in row.iter_mut().zip(channels) {
            *value = scalar.value(scalar.bits(&bytes[index * event_bytes + offset..]) & mask);
        }
    }
}

fn pick_singles(
    offsets: &[usize],
    bytes: &[u8],
    event_bytes: usize,
    values: &mut [f64],
    read: impl Fn([u8; 4]) -> f32,
) {
    for (row, event) in values.chunks_exact_mut(offsets.len()).zip(bytes.chunks_exact(event_bytes)) {
        for (value, &offset) in row.iter_mut().zip(offsets) {
            *value = read(*event[offset..].first_chunk().expect("within the event")).into();
        }
    }
}

/// `$PnE` is "decades,value at zero"; the common but invalid "4,0" means "4,1".
fn amplification(pair: &str) -> Option<(f64, f64)> {
    let parse = |text: &str| text.trim().parse().ok().filter(|&x: &f64| x >= 0.0 && x.is_finite());
    let (decades, zero) = pair.split_once(',').unwrap_or((pair, "0"));
    Some((parse(decades)?, parse(zero).map(|zero| if zero == 0.0 { 1.0 } else { zero })?))
}

fn unsupported(what: String) -> Cause {
    Cause::Unsupported(format!("FCS files with {what} are not supported"))
}

fn is_big_endian(keywords: &Keywords) -> Result<bool, Cause> {
    let order = keywords.required::<String>("$BYTEORD")?.replace([',', ' '], "");
    match order.as_bytes() {
        order if order.is_sorted() => Ok(false),
        order if order.iter().rev().is_sorted() => Ok(true),
        _ => Err(unsupported(format!("the mixed byte order {order}"))),
    }
}

fn scalar(keywords: &ChannelKeywords, datatype: &str, big_endian: bool) -> Result<Scalar, Cause> {
    let bits = || keywords.required::<usize>("B");
    let scalar = match datatype {
        "I" | "i" if bits()? % 8 != 0 => return Err(unsupported(format!("integers of {} bits", bits()?))),
        "I" | "i" => Scalar::new(Kind::Unsigned, bits()? / 8, big_endian),
        "F" | "f" if bits()? == 32 => Scalar::new(Kind::Float, 4, big_endian),
        "D" | "d" if bits()? == 64 => Scalar::new(Kind::Float, 8, big_endian),
        "F" | "f" | "D" | "d" => None,
        _ => return Err(unsupported(format!("$DATATYPE {datatype:?}"))),
    };
    scalar.ok_or_else(|| keywords.invalid("B"))
}
