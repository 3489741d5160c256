//! One name for an antibody, whatever metal, dye, clone or measurement is written round it.

use super::detector::isotope;
use super::squashed;

/// Dyes, and the families whose members are numbered, as `BV421` and `Opal 540` are.
#[rustfmt::skip]
const DYES: &[&str] = &[
    "fitc", "pe", "apc", "percp", "ecd", "pecy", "apccy", "percpcy", "pecf", "apch", "apcr", "cy", "bv", "buv", "bb", "rb",
    "ry", "af", "ax", "alexa", "alexafluor", "ef", "efluor", "cfluor", "cf", "sb", "superbright", "pacific", "pacificblue",
    "pacblue", "pacb", "pb", "ko", "kro", "krome", "amcyan", "qdot", "qd", "opal", "spark", "novafluor", "vio", "vioblue",
    "viogreen", "viobright", "brilliant", "starbright", "atto", "dylight", "texas",
];
/// Words that carry on the name of a dye or a detector, as in `APC-Fire 750-A`.
#[rustfmt::skip]
const DYE_WORDS: &[&str] = &[
    "a", "h", "w", "r", "fluor", "blue", "red", "green", "orange", "violet", "yellow", "fire", "dazzle", "nir", "bright",
    "texas", "tr", "yg", "uv", "v", "di", "dd", "log", "lin",
];
/// Common series of clones, which are written after an antigen without brackets too.
const CLONES: &[&str] = &["clone", "ucht", "okt", "rpa", "hib", "hit", "sk", "bc96"];
/// Where in the cell, and which statistic, QuPath, inForm and HALO measured.
#[rustfmt::skip]
const MEASUREMENTS: &[&str] = &[
    "nucleus", "nuclear", "cytoplasm", "membrane", "median", "min", "max", "sum", "std", "dev", "variance", "range",
];
/// Words that say nothing: the mean over the whole cell is what a bare name means.
const FILLERS: &[&str] = &["anti", "cell", "entire", "mean", "intensity"];
/// Other names of one antigen, and the one that stands for them.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("cd3e", "cd3"), ("cd8a", "cd8"), ("cd152", "ctla4"), ("cd183", "cxcr3"), ("cd184", "cxcr4"), ("cd185", "cxcr5"),
    ("cd194", "ccr4"), ("cd195", "ccr5"), ("cd196", "ccr6"), ("cd197", "ccr7"), ("cd223", "lag3"), ("cd274", "pdl1"),
    ("cd278", "icos"), ("cd279", "pd1"), ("cd366", "tim3"), ("mki67", "ki67"),
];
const GREEK: [(char, &str); 7] =
    [('α', "a"), ('β', "b"), ('γ', "g"), ('δ', "d"), ('ε', "e"), ('κ', "k"), ('ζ', "z")];

/// What a label measures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Antibody {
    /// The antigen as the label spells it, without what is written round it.
    pub name: String,
    /// The antigen in the one spelling by which labels are compared.
    pub antigen: String,
    /// That, and how it was measured, if it is not the mean over the cell.
    pub key: String,
}

impl Antibody {
    /// Reads a label. One that names only a metal or a dye has no antibody.
    pub fn parse(label: &str) -> Option<Self> {
        let text = without_brackets(label);
        let words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_in = |list: &[&str], word: &str| list.contains(&word.to_lowercase().as_str());
        let (measurements, mut words): (Vec<&str>, Vec<&str>) =
            words.into_iter().partition(|word| is_in(MEASUREMENTS, word));
        words.retain(|word| !is_in(FILLERS, word));

        let is_tag = |word: &str| isotope(word).is_some() || is_dye(word);
        let carries_on = |word: &str| {
            let stem = without_number(word);
            is_tag(word) || stem.is_empty() || DYE_WORDS.contains(&stem.as_str())
        };
        let leading = match words.first() {
            Some(first) if isotope(first).is_some() => 1,
            Some(first) if is_dye(first) => words.iter().take_while(|word| carries_on(word)).count(),
            _ => 0,
        };
        let (first, rest) =
            words[leading..].split_first().filter(|(first, _)| !matches!(**first, "Di" | "Dd"))?;
        let is_clone = |word: &str| is_in(CLONES, word) || is_in(CLONES, &without_number(word));
        let is_own = |word: &&&str| !is_tag(word) && !is_clone(word);
        let last = rest.iter().take_while(is_own).last().unwrap_or(first);

        let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
        let name = text[offset(first)..offset(last) + last.len()].to_owned();
        let latin = GREEK.iter().fold(squashed(&name), |name, &(greek, latin)| name.replace(greek, latin));
        let antigen = SYNONYMS.iter().find(|pair| pair.0 == latin).map_or(latin, |pair| pair.1.to_owned());
        let key =
            measurements.iter().fold(antigen.clone(), |key, word| format!("{key}:{}", word.to_lowercase()));
        Some(Self { name, antigen, key })
    }

    /// The label without a clone in brackets at its end, as in `CD25 (BC96)`.
    pub fn without_clone(label: &str) -> &str {
        let is_clone = |inside: &str| {
            inside.contains(|c: char| c.is_ascii_digit())
                && !is_site(inside)
                && Self::parse(inside).is_some_and(|clone| clone.name == inside && !inside.contains(' '))
        };
        match label.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
            Some((antigen, inside)) if is_clone(inside) => antigen,
            _ => label,
        }
    }
}

/// Brackets hold a clone, a dye, a metal or a remark. Only a site of phosphorylation tells antibodies apart.
fn without_brackets(label: &str) -> String {
    let (mut kept, mut rest) = (String::new(), label);
    while let Some((before, after)) = rest.split_once(['(', '[']) {
        let (inside, after) = after.split_once([')', ']']).unwrap_or((after, ""));
        kept.extend([before, " ", if is_site(inside) { inside } else { "" }, " "]);
        // Older mass cytometers end the name with its unit: `CD4(Nd145)Dd`.
        rest = if matches!(after, "Di" | "Dd") { "" } else { after };
    }
    kept + rest
}

/// Whether the text starts as `Y705`, `pS473` and `Ser235/236` do.
fn is_site(text: &str) -> bool {
    let text = text.strip_prefix('p').unwrap_or(text);
    let residues = ["Ser", "Thr", "Tyr", "S", "T", "Y"];
    let is_number = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
    let first = text.split('/').next().unwrap_or(text);
    isotope(first).is_none()
        && residues.iter().any(|residue| first.strip_prefix(residue).is_some_and(is_number))
}

fn is_dye(word: &str) -> bool {
    let stem = without_number(word);
    // PC1 is a principal component, and V2 may be anything.
    DYES.contains(&stem.as_str())
        || matches!(word, "PC5" | "PC7" | "V450" | "V500" | "R718" | "A700" | "A750" | "A647")
}

fn without_number(word: &str) -> String {
    word.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase()
}
