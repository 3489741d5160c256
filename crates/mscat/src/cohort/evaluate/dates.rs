//! When each sample was acquired.

use mscat_cells::{Day, Topic};
use mscat_formats::is_missing;

use crate::cohort::config::Config;
use crate::cohort::design::as_number;
use crate::cohort::input::Cohort;
use crate::cohort::inspect::Inspected;

/// Each sample's day by the sheet or, if that has none, by its file.
pub fn acquisition_days(inspected: &Inspected, config: &Config) -> Vec<Option<Day>> {
    let cohort = &inspected.cohort;
    date_column(cohort, config)
        .and_then(|column| days(cohort, column))
        .unwrap_or_else(|| file_days(inspected))
}

pub fn file_days(inspected: &Inspected) -> Vec<Option<Day>> {
    let mut days: Vec<_> =
        inspected.tubes.iter().flat_map(|tube| tube.stats()).map(|stats| stats.date).collect();
    days.resize(inspected.cohort.samples().len(), None);
    days
}

/// The column that dates the acquisition: one of dates that is not named for the patient's own history.
pub fn date_column<'a>(cohort: &'a Cohort, config: &Config) -> Option<&'a str> {
    const HISTORY: [&str; 8] = ["birth", "dob", "death", "diagnos", "follow", "relapse", "surgery", "onset"];
    let mut columns = cohort.columns();
    columns.retain(|column| {
        let is_outcome = config.outcome_columns().iter().any(|name| name.eq_ignore_ascii_case(column));
        !is_outcome
            && !HISTORY.iter().any(|word| column.to_lowercase().contains(word))
            && days(cohort, column).is_some()
    });
    Topic::Date.first(&columns).or(columns.first().copied())
}

/// A column's days, if it holds dates. Bare numbers, such as 20170105, count only under a name for dates.
pub fn days(cohort: &Cohort, column: &str) -> Option<Vec<Option<Day>>> {
    let values = cohort.column(column);
    let days = Day::parse_all(&values);
    let is_named = Topic::of(column) == Some(Topic::Date);
    let is_date =
        |(value, day): (&&str, &Option<Day>)| day.is_some() && (is_named || as_number(value).is_none());
    let dates = values.iter().zip(&days).filter(|&pair| is_date(pair)).count();
    (dates > 0 && 5 * dates >= 4 * values.iter().filter(|value| !is_missing(value)).count()).then_some(days)
}
