//! Numbers and lists as they are written for people.

/// A sentence names this many things at most, and counts the rest.
const MOST_IN_PROSE: usize = 6;

/// Three decimals, or as many more as keep the value from reading as zero.
pub fn p_value(p: f64) -> String {
    let decimals = (-1e-9 - p.log10()).ceil().clamp(3.0, 9.0) as usize;
    format!("{p:.decimals$}")
}

/// The p-value as an equation, or as a bound where it is too small to print.
pub fn p_equals(p: f64) -> String {
    if p < 1e-6 { "p < 0.000001".into() } else { format!("p = {}", p_value(p)) }
}

/// A difference with its sign, to two decimals. One that rounds to nothing is not called negative.
pub fn signed(difference: f64) -> String {
    format!("{:+.2}", if difference.abs() < 0.005 { 0.0 } else { difference })
}

/// A share as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A share of cells as a percentage, to two significant figures so that rare cells still show.
pub fn frequency(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}

/// A number to this many significant figures, though none before the point is dropped.
pub fn significant(value: f64, figures: i32) -> String {
    if value == 0.0 {
        return "0".into();
    } else if !(1e-4..1e7).contains(&value.abs()) {
        return format!("{value:.*e}", figures as usize - 1);
    }
    let decimals = (figures - 1 - value.abs().log10().floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// A count with commas between its thousands.
pub fn thousands(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// A count before a noun whose plural is regular.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub fn in_prose(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    if names.len() > MOST_IN_PROSE + 1 {
        let others = names.split_off(MOST_IN_PROSE).len();
        names.push(format!("{others} more"));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// The name of a column, in quotes.
pub fn quoted(name: impl AsRef<str>) -> String {
    format!("\"{}\"", name.as_ref())
}

/// The text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The text with no control character, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_do_not_read_as_zero() {
        assert_eq!([0.5, 0.001, 0.0004].map(p_value), ["0.500", "0.001", "0.0004"]);
        assert_eq!([0.0, 0.00052, 0.005, 0.123, 1.0].map(frequency), ["0%", "0.052%", "0.5%", "12%", "100%"]);
        assert_eq!([1234.5678, -2e-9].map(|value| significant(value, 3)), ["1235", "-2.00e-9"]);
    }

    #[test]
    fn long_lists_are_cut_and_counted() {
        let list = |count: usize| in_prose((1..=count).map(|number| number.to_string()));
        assert_eq!([0, 1, 3, 9].map(list), ["", "1", "1, 2 and 3", "1, 2, 3, 4, 5, 6 and 3 more"]);
        assert_eq!([1, 1_002_003].map(|count| counted(count, "cell")), ["1 cell", "1,002,003 cells"]);
    }
}
