//! Whether a factor and the outcome decide each other.

use mscat_classify::Target;

use crate::cohort::design::{count_distinct, grouped_by};

/// Whether each category holds one class, or one stretch of the outcome's scale, so that it gives the outcome away.
pub fn nests_in_outcome(target: &Target, levels: &[usize]) -> bool {
    let groups = grouped_by(levels);
    // Categories of one row each would nest in anything.
    let shared: usize = groups.iter().map(Vec::len).filter(|&size| size > 1).sum();
    let stretches_of = |values: &[f64], keeps: &dyn Fn(usize) -> bool| {
        are_apart(
            groups.iter().map(|rows| rows.iter().filter(|&&row| keeps(row)).map(|&row| values[row])),
            true,
        )
    };
    2 * shared > levels.len()
        && match target {
            Target::Classes { labels, .. } | Target::Ordered { labels, .. } => {
                count_distinct(levels.iter().zip(labels)) == groups.len()
            }
            Target::Numbers(values) => stretches_of(values, &|_| true),
            Target::Survival { times, events } => {
                stretches_of(times, &|row| events[row]) && stretches_of(times, &|row| !events[row])
            }
        }
}

/// Whether the categories could have been worked out from the outcome alone.
pub fn follows_from_outcome(target: &Target, levels: &[usize]) -> bool {
    match target {
        Target::Classes { labels, .. } | Target::Ordered { labels, .. } => {
            count_distinct(levels.iter().zip(labels)) == count_distinct(labels)
        }
        _ => nests_in_outcome(target, levels),
    }
}

/// Whether the numbers give the outcome away: each class has a range to itself, or they rise or fall with its scale.
pub fn separates_outcome(target: &Target, numbers: &[f64]) -> bool {
    match target {
        Target::Classes { labels, .. } | Target::Ordered { labels, .. } => {
            are_apart(grouped_by(labels).iter().map(|rows| rows.iter().map(|&row| numbers[row])), false)
        }
        Target::Numbers(values) | Target::Survival { times: values, .. } => {
            [1.0, -1.0].into_iter().any(|sign| {
                let mut pairs: Vec<[f64; 2]> =
                    values.iter().zip(numbers).map(|(&value, &own)| [value, sign * own]).collect();
                pairs.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
                pairs.is_sorted_by_key(|pair| pair[1])
            })
        }
    }
}

/// Whether the ranges of some sets of values do not overlap.
fn are_apart(sets: impl Iterator<Item: Iterator<Item = f64>>, may_touch: bool) -> bool {
    let range = |set: &mut dyn Iterator<Item = f64>| {
        set.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    };
    let mut ranges: Vec<[f64; 2]> = sets.filter_map(|mut set| range(&mut set)).collect();
    ranges.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    ranges.is_sorted_by(|a, b| a[1] < b[0] || (may_touch && a[1] == b[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slides_nest_in_classes_and_a_recoded_label_follows_from_them() {
        let target = Target::classes([0, 0, 0, 0, 1, 1, 1, 1]);
        let [slides, recoded, mixed] =
            [[0, 0, 1, 1, 2, 2, 3, 3], [1, 1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 1, 1]];
        assert_eq!(
            [slides, recoded, mixed].map(|levels| nests_in_outcome(&target, &levels)),
            [true, true, false]
        );
        assert_eq!(
            [slides, recoded, mixed].map(|levels| follows_from_outcome(&target, &levels)),
            [false, true, false]
        );
        assert!(separates_outcome(&target, &[9.0, 8.0, 7.0, 6.0, 1.0, 2.0, 3.0, 5.0]));
        assert!(!separates_outcome(&target, &[9.0, 8.0, 7.0, 5.0, 1.0, 2.0, 3.0, 5.0]));
    }

    #[test]
    fn an_event_by_some_time_follows_from_survival() {
        let times = vec![1.0, 2.0, 7.0, 9.0, 3.0, 4.0, 6.0, 8.0];
        let target = Target::Survival { times, events: [[true; 4], [false; 4]].concat() };
        assert!(follows_from_outcome(&target, &[0, 0, 1, 1, 2, 2, 1, 1]));
        assert!(!follows_from_outcome(&target, &[0, 1, 0, 1, 0, 0, 1, 1]));
    }
}
