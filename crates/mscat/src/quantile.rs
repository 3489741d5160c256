/// The value that this share of the others lie below. There must be one.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    mscat_cells::quantile(values, share).expect("there is a value")
}

/// The middle value, or the greater of two.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}
