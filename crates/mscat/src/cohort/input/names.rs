//! What the names of columns and channels say of them.

use std::ops::RangeInclusive;

use mscat_formats::Column;

use crate::cohort::{Error, Result};

pub const SAMPLE: &[&str] = &["sample", "specimen", "biosample", "origident", "library"];
#[rustfmt::skip]
pub const PATIENT: &[&str] = &[
    "patient", "donor", "subject", "individual", "participant", "person", "pid", "ptid", "usubjid", "animal", "mouse",
    "speaker",
];
#[rustfmt::skip]
pub const BATCH: &[&str] = &[
    "batch", "run", "plate", "lane", "pool", "site", "centre", "center", "lab", "operator", "instrument",
    "cytometer", "date", "acquisitiondate", "rundate", "experiment", "study",
];
/// Columns that describe a sample, and so neither measure a cell nor name a patient.
#[rustfmt::skip]
pub const DESCRIPTIVE: &[&str] = &[
    "label", "class", "condition", "outcome", "response", "status", "diagnosis", "disease", "treatment", "therapy",
    "timepoint", "visit", "day", "week", "age", "sex", "gender", "stage", "grade", "tissue", "replicate", "cells",
    "ncells", "cellcount", "data", "file", "notes", "comment", "comments",
];
const ROW_NAMES: &[&str] = &[
    "",
    "index",
    "idx",
    "row",
    "rowname",
    "rownames",
    "cell",
    "event",
    "object",
    "group",
    "pop",
    "population",
];

/// Words that mark a channel as a record of the acquisition.
#[rustfmt::skip]
const TECHNICAL_WORDS: &[&str] = &[
    "time", "bc", "dna", "iridium", "intercalator", "live", "dead", "ld", "zombie", "dapi", "aad", "bead", "beads",
    "eq", "bckg", "hdr", "fvd", "fvs", "ghost", "sytox", "draq", "hoechst",
];
const TECHNICAL_STEMS: &[&str] =
    &["barcod", "viab", "cisplatin", "livedead", "eventlength", "celllength", "beaddist", "timestamp"];
const TECHNICAL_NAMES: &[&str] = &["length", "width", "center", "offset", "residual", "amplitude", "aqua"];
/// Antigens whose names hold a technical word: HLA-BC, H-2Ld, DNA-PKcs and the like.
const ANTIGEN_STEMS: &[&str] =
    &["hla", "h2ld", "dnapk", "dnapol", "dnalig", "dnatop", "dnameth", "dnadamage"];
/// Isotopes that carry no antibody unless a label says so: DNA, viability, beads and barcodes.
const TECHNICAL_ISOTOPES: [(&str, RangeInclusive<u32>); 5] =
    [("ir", 191..=193), ("rh", 103..=103), ("pt", 190..=198), ("ce", 140..=140), ("pd", 102..=110)];
#[rustfmt::skip]
const DERIVED_STEMS: &[&str] = &[
    "tsne", "visne", "optsne", "umap", "cluster", "flowsom", "somnode", "phenograph", "leiden", "louvain", "celltype",
    "omiq", "ncount", "nfeature",
];

/// What a column of numbers holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Marker,
    /// A record of the acquisition, such as time or a barcode.
    Technical,
    /// An index, a label, or the result of an earlier analysis.
    Other,
}

/// The name in lower case, with letters and digits only.
pub fn squashed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether the name is one of the stems, alone or as in `patient_id` and `Sample Name`.
pub fn is_one_of(stems: &[&str], name: &str) -> bool {
    let name = squashed(name);
    let endings = ["", "id", "ids", "name", "number", "num", "no", "code"];
    stems.iter().any(|stem| name.strip_prefix(stem).is_some_and(|ending| endings.contains(&ending)))
}

/// The column that matches the earliest stem.
pub fn first_of<'a>(stems: &[&str], columns: &[&'a str]) -> Option<&'a str> {
    stems.iter().find_map(|stem| columns.iter().copied().find(|column| is_one_of(&[stem], column)))
}

/// The column of this name, whatever its letter case. `option` is how the user would name another.
pub fn find<'a>(columns: &[&'a str], name: &str, option: &'static str) -> Result<&'a str> {
    let loosely = || columns.iter().find(|column| column.to_lowercase() == name.trim().to_lowercase());
    columns.iter().find(|&&column| column == name).or_else(loosely).copied().ok_or_else(|| {
        Error::MissingColumn {
            name: name.into(),
            option,
            available: columns.iter().map(|&c| c.into()).collect(),
        }
    })
}

pub fn is_missing(value: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// What is left of a value without its letter case, or a whole number's `.0`.
pub fn meaning(value: &str) -> String {
    let whole =
        value.trim_end_matches('0').strip_suffix(['.', ',']).filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(value).to_lowercase()
}

/// Whether the name is that of an index or of something known about a whole sample.
pub fn is_annotation(name: &str) -> bool {
    // Id2 is a protein, so the word must end the name.
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name).to_lowercase();
    let is_index = ["id", "idx", "row", "node"].contains(&last_word.as_str()) || last_word.ends_with("index");
    is_index || [SAMPLE, PATIENT, BATCH, DESCRIPTIVE, ROW_NAMES].iter().any(|stems| is_one_of(stems, name))
}

/// Whether a detector is a mass cytometer's, as `Nd142Di` and `CD4(Nd145)Dd` are.
pub fn is_metal(detector: &str) -> bool {
    (detector.ends_with("Di") || detector.ends_with("Dd")) && detector.contains(|c: char| c.is_ascii_digit())
}

/// Whether a detector measures scattered light.
pub fn is_scatter(detector: &str) -> bool {
    words(detector).first().is_some_and(|word| ["fsc", "ssc", "fs", "ss", "vssc"].contains(&word.as_str()))
}

/// Whether a detector is a flow cytometer's, as `FL1 Log` and `FITC-A` are.
pub fn is_optical(detector: &str) -> bool {
    let words = words(detector);
    let is_pulse =
        words.len() > 1 && ["a", "h", "w", "log", "lin"].contains(&words[words.len() - 1].as_str());
    is_pulse || is_scatter(detector) || words.first().is_some_and(|word| word == "fl")
}

/// Each column's role, judged by both of its names.
pub fn roles(columns: &[Column]) -> Vec<Role> {
    let names_antibodies = columns.iter().any(|column| is_metal(&column.name) && !is_bare_metal(column));
    let role = |column: &Column| {
        let names = || std::iter::once(&column.name).chain(&column.label);
        let is_unstained =
            (names_antibodies && is_bare_metal(column)) || names().all(|name| is_technical_isotope(name));
        if names().any(|name| has_stem(DERIVED_STEMS, name)) {
            Role::Other
        } else if is_unstained || names().any(|name| is_technical(name)) {
            Role::Technical
        } else if is_annotation(&column.name) {
            Role::Other
        } else {
            Role::Marker
        }
    };
    columns.iter().map(role).collect()
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn has_stem(stems: &[&str], name: &str) -> bool {
    // Clusterin is a protein.
    let name = squashed(name);
    !name.ends_with("clusterin") && stems.iter().any(|stem| name.contains(stem))
}

fn is_technical(name: &str) -> bool {
    let words = words(name);
    let has_word = words.iter().any(|word| TECHNICAL_WORDS.contains(&word.as_str()))
        || words.windows(2).any(|pair| pair == ["l", "d"]);
    (has_word && !has_stem(ANTIGEN_STEMS, name))
        || has_stem(TECHNICAL_STEMS, name)
        || TECHNICAL_NAMES.contains(&squashed(name).as_str())
}

/// Whether the name is such an isotope and no more, as `Ir191`, `191Ir` and `Ir191Di` are.
fn is_technical_isotope(name: &str) -> bool {
    let (mass, letters): (String, String) = squashed(name).chars().partition(char::is_ascii_digit);
    TECHNICAL_ISOTOPES.iter().any(|(element, masses)| {
        matches!(letters.strip_prefix(element), Some("" | "di" | "dd"))
            && mass.parse().is_ok_and(|mass| masses.contains(&mass))
    })
}

/// Whether a channel is named for its isotope alone, as `Ba138Di` with the label `138Ba` is.
fn is_bare_metal(column: &Column) -> bool {
    let letters = |name: &str| {
        let mut letters: Vec<char> = squashed(name).chars().collect();
        letters.sort_unstable();
        letters
    };
    let says_no_more = |label: &String| {
        *label == column.name || letters(label) == letters(&column.name[..column.name.len() - 2])
    };
    is_metal(&column.name)
        && squashed(&column.name).len() <= 7
        && column.label.as_ref().is_none_or(says_no_more)
}
