//! Colours that stay apart under colour blindness.

pub const INK: &str = "#14213d";
pub const SOFT: &str = "#5b6678";
pub const GREY: &str = "#8a94a3";
pub const PALE: &str = "#c9d0da";
pub const RULE: &str = "#e9edf2";
pub const SIMULATED: &str = "#5b2a86";
pub const LOW: &str = "#0072b2";
pub const HIGH: &str = "#d55e00";
/// From `LOW` through a neutral grey to `HIGH`.
pub const DIVERGING: [&str; 7] =
    ["#08519c", "#4292c6", "#9ecae1", "#d5d8dd", "#fdbe85", "#f07d2e", "#b53a02"];
/// From light to dark.
pub const SEQUENTIAL: [&str; 7] =
    ["#f7fafd", "#dbe9f6", "#b5d2e9", "#7fb3d9", "#4a8fc4", "#2269a8", "#0a4480"];

/// The colour of a class, from Okabe and Ito's set.
pub fn of_class(index: usize) -> &'static str {
    const COLOURS: [&str; 8] = [LOW, HIGH, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999933"];
    COLOURS[index % COLOURS.len()]
}

/// The colour of a population or a method, from Paul Tol's muted set, so that none is taken for a class.
pub fn of_series(index: usize) -> &'static str {
    const COLOURS: [&str; 10] = [
        "#882255", "#117733", "#332288", "#999933", "#44aa99", "#aa4499", "#cc6677", "#661100", "#6699cc",
        "#555555",
    ];
    COLOURS[index % COLOURS.len()]
}

/// The step of a scale at which a share from 0 to 1 lies.
pub fn step(scale: &[&'static str], share: f64) -> usize {
    ((share * scale.len() as f64) as usize).min(scale.len() - 1)
}
