//! What the words in a column of outcomes mean.

use super::columns::{as_number, count_distinct};

#[rustfmt::skip]
const UNKNOWN: &[&str] = &[
    "", "unknown", "unk", "missing", "nd", "na", "tbd", "pending", "undetermined", "unspecified", "unlabelled",
    "unlabeled", "notavailable", "notapplicable", "notreported", "notrecorded", "notknown", "notdetermined",
    "notevaluable", "notassessed", "nodata",
];
/// Classes that others are measured against.
#[rustfmt::skip]
const REFERENCE: &[&str] = &[
    "0", "false", "no", "n", "none", "negative", "neg", "control", "controls", "ctrl", "hc", "hd", "healthy", "normal",
    "reference", "ref", "baseline", "pre", "before", "unstimulated", "unstim", "untreated", "vehicle", "placebo", "mock",
    "wt", "wildtype", "benign", "alive", "survived", "low", "nr",
];
/// Words for degrees, from lowest to highest.
const DEGREES: [&[&str]; 6] = [
    &["healthy", "control", "normal", "none", "negative", "absent"],
    &["asymptomatic", "minimal", "verylow"],
    &["mild", "low", "early", "small", "young"],
    &["moderate", "medium", "mid", "middle", "intermediate"],
    &["severe", "high", "late", "advanced", "large", "old"],
    &["critical", "veryhigh"],
];
const NUMERALS: [&str; 6] = ["i", "ii", "iii", "iv", "v", "vi"];
const EVENTS: &[&str] = &["true", "t", "yes", "y", "event", "dead", "died", "deceased", "1deceased"];
const CENSORED: &[&str] = &["false", "f", "no", "n", "censored", "alive", "living", "0living"];

fn letters(value: &str) -> String {
    value.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a label, such as `unknown` or `?`, says that the outcome is not known. A lone `+` or `-` is a result.
pub fn is_unknown(label: &str, all: &[&str]) -> bool {
    let is_sign = |label: &str| label.chars().all(|c| c == '+' || c == '-');
    UNKNOWN.contains(&letters(label).as_str())
        && !(is_sign(label) && all.iter().any(|other| other.starts_with('+')))
}

/// Whether a class, such as `healthy` or `no_relapse`, is the one that the other is measured against.
pub fn is_reference(class: &str) -> bool {
    let lower = class.to_lowercase();
    let first_word = lower.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    REFERENCE.contains(&letters(class).as_str())
        || as_number(class) == Some(0.0)
        || ["no", "not", "healthy"].contains(&first_word)
        || lower.starts_with("non")
}

/// Whether a value says that the event happened, or that follow-up ended before it.
pub fn as_event(value: &str) -> Option<bool> {
    match as_number(value) {
        Some(number) => {
            [(1.0, true), (0.0, false)].iter().find(|(code, _)| *code == number).map(|(_, event)| *event)
        }
        None if EVENTS.contains(&letters(value).as_str()) => Some(true),
        None => CENSORED.contains(&letters(value).as_str()).then_some(false),
    }
}

/// Distinct classes from lowest to highest, if their names show it: numbers, degrees, or `T2` and `stage III`.
pub fn in_order<'a>(classes: &[&'a str]) -> Option<Vec<&'a str>> {
    let degree = |class: &str| DEGREES.iter().position(|words| words.contains(&letters(class).as_str()));
    let shares_stem = count_distinct(classes.iter().map(|class| numbered(class).map(|(stem, _)| stem))) == 1;
    type Reading<'a> = &'a dyn Fn(&str) -> Option<f64>;
    let readings: [Reading; 3] = [&as_number, &|class| degree(class).map(|at| at as f64), &|class| {
        numbered(class).filter(|_| shares_stem).map(|(_, number)| number)
    }];
    readings.into_iter().find_map(|rank| {
        let mut ranked =
            classes.iter().map(|&class| Some((rank(class)?, class))).collect::<Option<Vec<_>>>()?;
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.is_sorted_by(|a, b| a.0 < b.0).then(|| ranked.into_iter().map(|(_, class)| class).collect())
    })
}

/// A name's stem, and the number or Roman numeral that ends it.
fn numbered(class: &str) -> Option<(String, f64)> {
    let lower = class.to_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    if let Ok(number) = lower[stem.len()..].parse() {
        return Some((letters(stem), number));
    }
    let (stem, last) = lower.rsplit_once([' ', '_', '-']).unwrap_or(("", &lower));
    Some((letters(stem), 1.0 + NUMERALS.iter().position(|&numeral| numeral == last)? as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_found_only_where_the_names_show_it() {
        let ordered: [&[&str]; 5] = [
            &["2", "10", "30"],
            &["Low", "intermediate", "HIGH"],
            &["healthy", "mild", "severe", "critical"],
            &["T1", "T2", "T10"],
            &["stage I", "stage II", "Stage IV"],
        ];
        for classes in ordered {
            let reversed: Vec<&str> = classes.iter().rev().copied().collect();
            assert_eq!(in_order(&reversed).as_deref(), Some(classes));
        }
        for classes in [["CR", "PR", "PD"], ["mild", "low", "high"], ["T1", "N2", "T3"]] {
            assert_eq!(in_order(&classes), None);
        }
    }

    #[test]
    fn unknown_labels_are_told_from_signs_and_classes() {
        assert!(
            ["Unknown", "?", "n.d.", "not available", "-"].iter().all(|label| is_unknown(label, &["a", "b"]))
        );
        assert!(["-", "+", "None", "NR"].iter().all(|label| !is_unknown(label, &["+", "-"])));
    }
}
