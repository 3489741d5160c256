/// The value that this share of the others lie below. There must be one.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let place = ((share * values.len() as f64) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

/// The middle value, or the greater of two.
pub(crate) fn median(values: Vec<f64>) -> f64 {
    quantile(values, 0.5)
}
