//! The spillover matrix that an instrument records beside its events.

use ndarray::Array2;

use super::channel::Channel;
use super::keywords::{Keywords, Lookup};
use crate::error::{Cause, malformed};

/// How much of each dye's light reaches each detector: measured = true × `matrix`, one row an event.
#[derive(Debug, Clone, PartialEq)]
pub struct Spillover {
    /// The index in [`Fcs::channels`](super::Fcs::channels) of each row and column.
    pub channels: Vec<usize>,
    /// One row a dye, one column a detector.
    pub matrix: Array2<f64>,
}

pub(super) fn parse(keywords: &Keywords, channels: &[Channel]) -> Result<Option<Spillover>, Cause> {
    let found = ["$SPILLOVER", "SPILL", "SPILLOVER", "$SPILL"]
        .into_iter()
        .find_map(|key| Some((key, keywords.get(key)?)));
    let Some((key, value)) = found else { return Ok(None) };
    let fields: Vec<_> = value.trim_end_matches(',').split(',').map(str::trim).collect();
    let size = match fields[0].parse::<usize>() {
        // A MACSQuant without compensation lists the channels and no coefficients.
        Ok(size) if fields.len() - 1 == size => return Ok(None),
        Ok(size) if size <= channels.len() && fields.len() == 1 + size + size * size => size,
        _ => return Err(keywords.invalid(key)),
    };
    let (names, numbers) = fields[1..].split_at(size);

    // Some instruments list channel numbers in place of names.
    let find = |name: &&str| {
        let by_name = channels.iter().position(|channel| channel.name == *name);
        let by_number = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < channels.len());
        by_name
            .or_else(by_number)
            .ok_or_else(|| malformed(format!("{key} names {name:?}, which is not a channel")))
    };
    let finite =
        |text: &&str| text.parse().ok().filter(|x: &f64| x.is_finite()).ok_or_else(|| keywords.invalid(key));
    let values = numbers.iter().map(finite).collect::<Result<_, _>>()?;
    let matrix = Array2::from_shape_vec((size, size), values).expect("counted above");
    match names.iter().map(find).collect() {
        // The identity changes no channel, whichever it meant.
        Err(_) if matrix == Array2::<f64>::eye(size) => Ok(None),
        channels => Ok(Some(Spillover { channels: channels?, matrix })),
    }
}

/// The matrix that `$DFCiTOj` gives: the percentage of fluorescence channel `i` that reaches channel `j`.
pub(super) fn from_coefficients(keywords: &Keywords, channels: &[Channel]) -> Option<Spillover> {
    let numbered = |number: usize| channels.iter().position(|channel| channel.name == format!("FL{number}"));
    let channels: Vec<usize> = (1..).map_while(numbered).collect();
    let share = |(from, to): (usize, usize)| match from == to {
        true => 1.0,
        false => keywords.positive(&format!("$DFC{}TO{}", from + 1, to + 1)).unwrap_or(0.0) / 100.0,
    };
    let matrix = Array2::from_shape_fn((channels.len(), channels.len()), share);
    keywords.get("$DFC1TO2").map(|_| Spillover { channels, matrix })
}
