//! What else the outcome might follow: the sheet's columns, instruments, dates, and signs of other processing.

use std::collections::BTreeSet;

use mscat_cells::{Day, SampleStats, Topic, find_name};
use mscat_formats::is_missing;
use serde::Serialize;

use super::dates::{date_column, days, file_days};
use crate::cohort::config::Config;
use crate::cohort::design::{Labelling, as_number, count_distinct, grouped_by};
use crate::cohort::error::Result;
use crate::cohort::inspect::{Inspected, Tube};
use crate::quantile::quantile;

/// With this share of negative values in a usual file, none at all is no accident.
const COMMON_SHARE: f64 = 0.02;
/// A file whose largest value is this many times off the usual one is on another scale.
const OTHER_SCALE: f64 = 30.0;
/// A column with no more different numbers than this holds codes.
const MOST_CODES: usize = 4;

/// Something about the samples other than their cells.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    /// A column of the sheet, as categories.
    Column(String),
    /// A column of the sheet, as numbers.
    NumericColumn(String),
    /// The instrument that each file names.
    Instrument,
    /// The day of acquisition, as a batch.
    Day,
    /// The month of acquisition, as a batch.
    Month,
    /// The date of acquisition, in its order.
    Period,
    /// A sign that a few files were processed otherwise, and whether those few are the ones that show it.
    Processing(Sign, bool),
}

/// A way in which a file can differ from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// It has no negative values.
    NoNegatives,
    /// It holds fractions.
    Fractions,
    /// Its values are far larger or smaller.
    OtherScale,
    /// A spillover matrix was applied to it.
    Compensated,
    /// A marker's channel has another label.
    Relabelled,
    /// A marker is on another detector.
    Moved,
}

/// A factor, with its value for each row of the design.
pub struct Suspect {
    pub factor: Factor,
    pub values: Values,
    pub standing: Standing,
}

pub enum Values {
    Categories(Vec<String>),
    Numbers(Vec<Option<f64>>),
    /// The samples that look differently processed.
    Flagged(Vec<usize>),
}

/// What is known of a factor before it is tested.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// It is a way of handling samples, so it is reported whatever the test finds.
    Batch,
    /// It was fixed before the outcome, as age is.
    Prior,
    /// It is named as outcomes are, so it may restate the outcome but cannot cause it.
    Outcome,
    Unknown,
}

/// The readings of each thing to test. The first reading that the outcome follows stands for them all.
pub fn suspects(inspected: &Inspected, labelling: &Labelling, config: &Config) -> Result<Vec<Vec<Suspect>>> {
    let (cohort, units) = (&inspected.cohort, &labelling.units[..]);
    let mut all: Vec<Vec<Suspect>> =
        processing(&inspected.tubes).into_iter().map(|sign| vec![sign]).collect();

    let columns = cohort.columns();
    let batches = config.batches.iter().map(|name| find_name(&columns, name, "batch"));
    let batches = batches.collect::<Result<Vec<_>, _>>()?;
    let dated = date_column(cohort, config);
    for &column in &columns {
        let is_among = |names: &[String]| names.iter().any(|name| name.eq_ignore_ascii_case(column));
        let standing = match Topic::of(column) {
            _ if batches.contains(&column) => Standing::Batch,
            _ if is_among(config.outcome_columns()) || labelling.group.as_deref() == Some(column) => continue,
            Some(Topic::Sample | Topic::Patient | Topic::File) => continue,
            Some(Topic::Batch | Topic::Date) => Standing::Batch,
            _ if column.to_lowercase().contains("batch") || dated == Some(column) => Standing::Batch,
            _ if is_among(&config.covariates) => continue,
            Some(Topic::Demographic) => Standing::Prior,
            Some(Topic::Outcome | Topic::Time) => Standing::Outcome,
            _ => Standing::Unknown,
        };
        let values: Vec<_> =
            cohort.column(column).into_iter().map(|value| (!is_missing(value)).then_some(value)).collect();
        let ordered = |numbers: Vec<Option<f64>>, standing| {
            let factor =
                if dated == Some(column) { Factor::Period } else { Factor::NumericColumn(column.into()) };
            Suspect { factor, values: means(units, &numbers), standing }
        };
        let categories = batch(Factor::Column(column.into()), units, &values, standing);
        let numbers: Vec<Option<f64>> = values.iter().map(|value| as_number((*value)?)).collect();
        let distinct = count_distinct(values.iter().flatten());
        let are_numbers = distinct > MOST_CODES
            && 5 * numbers.iter().flatten().count() >= 4 * values.iter().flatten().count();
        all.push(match days(cohort, column) {
            Some(days) => [Some(ordered(as_numbers(&days), standing.at_most_prior())), categories]
                .into_iter()
                .flatten()
                .collect(),
            None if are_numbers && standing == Standing::Batch => {
                [categories, Some(ordered(numbers, Standing::Prior))].into_iter().flatten().collect()
            }
            None if are_numbers => {
                // Few numbers that each repeat may be the names of slides or wards.
                let codes =
                    categories.filter(|_| 3 * distinct <= units.len() && standing == Standing::Unknown);
                [Some(ordered(numbers, standing)), codes].into_iter().flatten().collect()
            }
            None => categories.into_iter().collect(),
        });
    }

    let stats: Vec<&SampleStats> = inspected.tubes.iter().flat_map(Tube::stats).collect();
    if !stats.is_empty() {
        let instruments: Vec<_> = stats.iter().map(|stats| stats.instrument.as_deref()).collect();
        all.push(batch(Factor::Instrument, units, &instruments, Standing::Batch).into_iter().collect());
        all.push(calendar(units, &file_days(inspected), dated.is_none()));
    }
    Ok(all)
}

impl Standing {
    fn at_most_prior(self) -> Self {
        if self == Self::Batch { Self::Prior } else { self }
    }
}

/// The files' dates: in their order, unless the sheet has given that, and as batches of a day or a month.
fn calendar(units: &[Vec<usize>], days: &[Option<Day>], is_ordered: bool) -> Vec<Suspect> {
    let by_month = 2 * count_distinct(days) > days.len();
    let names: Vec<_> =
        days.iter().map(|day| day.map(|day| if by_month { day.month() } else { day.to_string() })).collect();
    let names: Vec<_> = names.iter().map(Option::as_deref).collect();
    let period = Suspect {
        factor: Factor::Period,
        values: means(units, &as_numbers(days)),
        standing: Standing::Prior,
    };
    let batches = batch(if by_month { Factor::Month } else { Factor::Day }, units, &names, Standing::Batch);
    [is_ordered.then_some(period), batches].into_iter().flatten().collect()
}

fn as_numbers(days: &[Option<Day>]) -> Vec<Option<f64>> {
    days.iter().map(|day| day.map(|Day(number)| number.into())).collect()
}

fn means(units: &[Vec<usize>], numbers: &[Option<f64>]) -> Values {
    let mean = |unit: &Vec<usize>| {
        let known: Vec<f64> = unit.iter().filter_map(|&sample| numbers[sample]).collect();
        (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
    };
    Values::Numbers(units.iter().map(mean).collect())
}

/// Categories, if at least two of them are shared. A row whose samples differ is in a category of that mixture.
fn batch(
    factor: Factor,
    units: &[Vec<usize>],
    values: &[Option<&str>],
    standing: Standing,
) -> Option<Suspect> {
    let level = |unit: &Vec<usize>| {
        let own: BTreeSet<&str> =
            unit.iter().map(|&sample| values[sample].unwrap_or("not recorded")).collect();
        Vec::from_iter(own).join(" + ")
    };
    let levels: Vec<String> = units.iter().map(level).collect();
    let shared = grouped_by(&levels).iter().filter(|rows| rows.len() > 1).count();
    (shared >= 2).then_some(Suspect { factor, values: Values::Categories(levels), standing })
}

/// Whether a file shows a [`Sign`].
type Shows<'a> = &'a dyn Fn(&SampleStats) -> bool;

fn processing(tubes: &[Tube]) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for tube in tubes {
        let stats = tube.stats();
        if stats.is_empty() {
            continue;
        }
        let negatives: Vec<f64> =
            stats.iter().map(|own| own.negative_share).filter(|&share| share > 0.0).collect();
        let are_negatives_common = !negatives.is_empty() && quantile(negatives, 0.5) > COMMON_SHARE;
        let usual = quantile(stats.iter().map(|own| own.peak), 0.5);
        let signs: [(Sign, Shows); 6] = [
            (Sign::NoNegatives, &|own| are_negatives_common && own.negative_share == 0.0),
            (Sign::Fractions, &|own| own.has_fractions),
            (Sign::OtherScale, &|own| !(usual / OTHER_SCALE..=usual * OTHER_SCALE).contains(&own.peak)),
            (Sign::Compensated, &|own| own.is_compensated),
            (Sign::Relabelled, &|own| !own.relabelled.is_empty()),
            (Sign::Moved, &|own| own.has_moved),
        ];
        let mut seen = BTreeSet::new();
        for (sign, shows) in signs {
            let few_show_it = 2 * stats.iter().filter(|own| shows(own)).count() <= stats.len();
            let odd = (0..stats.len()).filter(|&sample| shows(stats[sample]) == few_show_it);
            let odd: Vec<usize> = odd.map(|sample| tube.first + sample).collect();
            // One cause often shows in several ways.
            if !odd.is_empty() && seen.insert(odd.clone()) {
                let factor = Factor::Processing(sign, few_show_it);
                suspects.push(Suspect { factor, values: Values::Flagged(odd), standing: Standing::Batch });
            }
        }
    }
    suspects
}
