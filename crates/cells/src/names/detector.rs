//! What a detector's name says of the instrument and of what was done to the channel.

use std::ops::RangeInclusive;

use mscat_formats::Column;

use super::{Topic, squashed};

/// The elements whose isotopes mass cytometers read.
#[rustfmt::skip]
const ELEMENTS: &[&str] = &[
    "Y", "Sr", "Mo", "Ru", "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Te", "I", "Xe", "Cs", "Ba", "La", "Ce", "Pr", "Nd", "Pm",
    "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "Os", "Ir", "Pt", "Au", "Pb", "Bi",
];
const MASSES: RangeInclusive<u32> = 88..=209;
/// Isotopes that carry no antibody unless a label says so.
const STAINS: [(&str, RangeInclusive<u32>, Topic); 5] = [
    ("Ir", 191..=193, Topic::Dna),
    ("Rh", 103..=103, Topic::Viability),
    ("Pt", 190..=198, Topic::Viability),
    ("Ce", 140..=140, Topic::Beads),
    ("Pd", 102..=110, Topic::Barcode),
];
/// How FlowJo and other software mark a compensated channel. R turns the hyphen into a dot.
const COMPENSATED: [&str; 7] = ["Comp-", "FJComp-", "Comp.", "FJComp.", "Comp_", "FJComp_", "<"];
/// The lasers after which spectral cytometers number their detectors, as in `UV7-A`.
const LASERS: [&str; 7] = ["uv", "v", "b", "yg", "r", "y", "ir"];

/// The kind of signal that a detector measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Instrument {
    Mass,
    Fluorescence,
    Scatter,
}

/// A detector's name, taken apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detector<'a> {
    /// The name without any mark of compensation.
    pub name: &'a str,
    pub is_compensated: bool,
}

impl<'a> Detector<'a> {
    pub fn new(name: &'a str) -> Self {
        match COMPENSATED.iter().find_map(|mark| name.strip_prefix(mark)) {
            Some(rest) => Self { name: rest.trim_end_matches('>'), is_compensated: true },
            None => Self { name, is_compensated: false },
        }
    }

    pub fn of(column: &'a Column) -> Self {
        Self::new(parts(column).0)
    }

    /// The name without its `-A`, `-H` or `-W`, and that letter.
    pub fn pulse(self) -> (&'a str, Option<char>) {
        match self.name.rsplit_once(['-', '.', '_']) {
            Some((stem, letter @ ("A" | "H" | "W"))) => (stem, letter.chars().next()),
            _ => (self.name, None),
        }
    }

    /// Whether it is one of a spectral cytometer's raw detectors, as `V7-A`, `B2 (515)-A` and `405CH7-A` are.
    pub fn is_spectral(self) -> bool {
        let word = squashed(self.pulse().0.split(' ').next().unwrap_or_default());
        let (laser, number) = word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        // Other cytometers put a wavelength there, as in `V450-A`.
        matches!(number.len(), 1 | 2) && (laser.ends_with("ch") || LASERS.contains(&laser))
    }

    /// The stain that its isotope is used for.
    pub fn stain(self) -> Option<Topic> {
        let (element, mass) = isotope(self.name)?;
        STAINS.iter().find(|stain| stain.0 == element && stain.1.contains(&mass)).map(|stain| stain.2)
    }

    pub fn instrument(self) -> Option<Instrument> {
        let lower = self.name.to_lowercase();
        let words: Vec<&str> =
            lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let has_unit = self.name.ends_with("Di") || self.name.ends_with("Dd");
        // Mice's genes are spelt as cadmium is, so `Cd109` alone is no metal.
        let is_metal = |word: &str| isotope(word).is_some() && (word != self.name || !word.starts_with("Cd"));
        if (has_unit && self.name.contains(|c: char| c.is_ascii_digit()))
            || self.name.split(|c: char| !c.is_alphanumeric()).any(is_metal)
        {
            Some(Instrument::Mass)
        } else if matches!(words[..], ["fsc" | "ssc" | "fs" | "ss" | "vssc", ..]) {
            Some(Instrument::Scatter)
        } else if self.is_compensated
            || (self.pulse().1.is_some() && words.first() != Some(&"hla"))
            || matches!(words[..], ["fl", ..] | [_, .., "log" | "lin"])
        {
            Some(Instrument::Fluorescence)
        } else {
            None
        }
    }
}

/// A column's detector and label. A table's header may hold both: FlowJo writes `FITC-A :: CD3`, which R turns into
/// `FITC.A....CD3`, and OMIQ writes `CD3___FITC-A`.
pub(crate) fn parts(column: &Column) -> (&str, Option<&str>) {
    let name = column.name.as_str();
    let says_something = |label: &str| label.contains(char::is_alphanumeric);
    let joined = || {
        let reversed = || name.split_once("___").map(|(label, detector)| (detector, label));
        name.split_once("::").or_else(|| name.split_once("....")).or_else(reversed)
    };
    match (column.label.as_deref().filter(|&label| label != name && says_something(label)), joined()) {
        (Some(label), _) => (name, Some(label)),
        (None, Some((detector, label))) => {
            (detector.trim(), Some(label.trim()).filter(|label| says_something(label)))
        }
        (None, None) => (name, None),
    }
}

/// The element and mass of a word such as `Nd142`, `142Nd` or `Nd142Di`. Letter case tells cadmium from CD antigens.
pub(super) fn isotope(word: &str) -> Option<(&'static str, u32)> {
    let word = ["Di", "Dd"].iter().find_map(|unit| word.strip_suffix(unit)).unwrap_or(word);
    let letters = word.trim_matches(|c: char| c.is_ascii_digit());
    let mass = word.strip_prefix(letters).or_else(|| word.strip_suffix(letters))?.parse().ok()?;
    let element = ELEMENTS.iter().find(|&&element| element == letters)?;
    // Y105 is a tyrosine.
    (MASSES.contains(&mass) && (letters != "Y" || mass == 89)).then_some((element, mass))
}
