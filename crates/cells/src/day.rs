//! Dates as instruments and spreadsheets spell them.

use std::fmt;

use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
];
/// A year of two digits from this one on is in the twentieth century.
const CENTURY_PIVOT: i32 = 70;
/// The days from 1 March of year 0 to 1 January 1970.
const EPOCH: i32 = 719_468;

/// A date, as the days since 1 January 1970. It is written `2010-12-21`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Day(pub i32);

impl Day {
    /// Reads `2010-12-21`, `20101221`, `21-Dec-2010`, `21DEC10`, `Dec 21, 2010`, `21.12.2010`, `12/21/2010` and the
    /// like. A weekday or a time of day is passed over. Where both orders give a date, the day comes before the month.
    pub fn parse(text: &str) -> Option<Self> {
        let [day_first, month_first] = readings(text);
        day_first.or(month_first)
    }

    /// Reads a column. Day and month come in the order that gives the most dates, and then those closest together.
    pub fn parse_all(texts: &[&str]) -> Vec<Option<Self>> {
        let readings: Vec<_> = texts.iter().map(|text| readings(text)).collect();
        let misfit = |&order: &usize| {
            let days = || readings.iter().filter_map(|reading| reading[order]);
            (
                texts.len() - days().count(),
                days().max().zip(days().min()).map(|(last, first)| last.0 - first.0),
            )
        };
        let order = (0..2).min_by_key(misfit).unwrap_or(0);
        readings.iter().map(|reading| reading[order].or(reading[1 - order])).collect()
    }

    /// Its year and month, as `2010-12`.
    pub fn month(self) -> String {
        let (year, month, _) = self.civil();
        format!("{year:04}-{month:02}")
    }

    /// Hinnant's `days_from_civil`, with years that start in March.
    fn new(year: i32, month: i32, day: i32) -> Option<Self> {
        let year = year
            + if year >= 100 {
                0
            } else if year < CENTURY_PIVOT {
                2000
            } else {
                1900
            };
        if !(1900..2200).contains(&year) || !(1..=12).contains(&month) || !(1..=31).contains(&day) {
            return None;
        }
        let (years, months) = (year - i32::from(month < 3), (month + 9) % 12);
        let date = Self(
            365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1 - EPOCH,
        );
        (date.civil() == (year, month, day)).then_some(date)
    }

    /// The year, month and day: Hinnant's `civil_from_days`.
    fn civil(self) -> (i32, i32, i32) {
        let days = self.0.saturating_add(EPOCH);
        let (era, of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
        let years = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
        let of_year = of_era - (365 * years + years / 4 - years / 100);
        let months = (5 * of_year + 2) / 153;
        let month = (months + 2) % 12 + 1;
        (400 * era + years + i32::from(month < 3), month, of_year - (153 * months + 2) / 5 + 1)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}", self.month(), self.civil().2)
    }
}

/// The date with the day before the month, and with the month before the day. Most spellings give one date twice.
fn readings(text: &str) -> [Option<Day>; 2] {
    let text = text.to_lowercase();
    let (mut numbers, mut month) = (Vec::new(), None);
    // A time of day starts after a `T` or a space, and holds a colon.
    let words = text.split_whitespace().filter_map(|word| match word.contains(':') {
        true => word.rsplit_once('t').map(|(date, _)| date).filter(|date| !date.contains(':')),
        false => Some(word),
    });
    for word in words {
        for run in word.as_bytes().chunk_by(|a, b| {
            (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic())
        }) {
            let Ok(run) = std::str::from_utf8(run) else { continue };
            let is_month = |name: &&str| run.len() >= 3 && name.starts_with(run);
            numbers.extend(
                run.bytes().all(|byte| byte.is_ascii_digit()).then(|| run.parse().unwrap_or(i32::MAX)),
            );
            month = month.or(MONTHS.iter().position(is_month).map(|index| index as i32 + 1));
        }
    }
    match (month, &numbers[..]) {
        (Some(month), &[year @ (32..), day]) | (Some(month), &[day, year]) => [Day::new(year, month, day); 2],
        (None, &[packed @ (19_000_000..)]) => {
            [Day::new(packed / 10_000, packed / 100 % 100, packed % 100); 2]
        }
        (None, &[year @ (32..), month, day]) => [Day::new(year, month, day); 2],
        (None, &[first, second, year]) => [Day::new(year, second, first), Day::new(year, first, second)],
        _ => [None; 2],
    }
}
