//! A file's columns, with their names taken apart, and finding one by any of its names.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use mscat_formats::{Column, Format};

use super::{MOST_MARKERS, Marker, Reason};
use crate::error::{Error, Result};
use crate::names::{Antibody, Detector, Instrument, Topic, parts, squashed};

/// The ways in which a name is held against the columns, in order.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Name,
    Label,
    NameInAnyCase,
    LabelInAnyCase,
    Antibody,
    Detector,
    /// The antigen, however it was measured.
    Antigen,
}

const LITERAL: [Spelling; 4] =
    [Spelling::Name, Spelling::Label, Spelling::NameInAnyCase, Spelling::LabelInAnyCase];
const CANONICAL: [Spelling; 3] = [Spelling::Antibody, Spelling::Detector, Spelling::Antigen];

/// A file's columns. What follows from their names is worked out once, when it is first needed.
pub(crate) struct Layout {
    pub columns: Vec<Column>,
    /// The columns of the file's own matrix or table. Any later ones are annotations.
    pub width: usize,
    pub has_names: bool,
    pub format: Option<Format>,
    /// Columns of a long table that were seen to have one value in each sample.
    pub constant: Vec<usize>,
    /// The column that the user has named as that of the cells' types.
    pub named_types: Option<usize>,
    /// Whether it is an FCS file, or has very many columns that are named for detectors.
    pub is_cytometers: bool,
    /// Whether it has the many columns of genes, whose names are taken as they are.
    pub has_genes: bool,
    namings: OnceLock<Vec<Naming>>,
    indexes: [OnceLock<HashMap<String, Vec<usize>>>; LITERAL.len() + CANONICAL.len()],
}

/// What one column's names say.
#[derive(Clone)]
pub(crate) struct Naming {
    pub instrument: Option<Instrument>,
    /// That of its label or, if it has none, of its name.
    pub antibody: Option<Antibody>,
    /// Whether a label, and not the column's own name, gave the antibody.
    pub is_labelled: bool,
    /// The same for the columns that are one marker, in any file.
    pub key: String,
    /// Whether the file holds the same signal in a better form, and which.
    pub copy: Option<Reason>,
}

impl Naming {
    pub fn of(column: &Column) -> Self {
        let detector = Detector::of(column);
        let instrument = detector.instrument();
        let of_label =
            parts(column).1.and_then(Antibody::parse).filter(|_| instrument != Some(Instrument::Scatter));
        let is_labelled = of_label.is_some();
        let antibody = of_label.or_else(|| Antibody::parse(detector.name));
        let key = antibody.as_ref().map_or_else(|| squashed(detector.name), |antibody| antibody.key.clone());
        Self { instrument, antibody, is_labelled, key, copy: None }
    }
}

impl Layout {
    pub fn new(columns: Vec<Column>, has_names: bool, format: Option<Format>) -> Self {
        let numeric = || columns.iter().filter(|column| column.numeric);
        let mostly = |holds: fn(&&Column) -> bool| {
            2 * numeric().take(MOST_MARKERS).filter(holds).count() > MOST_MARKERS
        };
        let is_cytometers =
            format == Some(Format::Fcs) || mostly(|column| Detector::of(column).instrument().is_some());
        // Imaging tools write many measurements too, but with spaces in their names.
        let has_genes =
            !is_cytometers && numeric().count() > MOST_MARKERS && mostly(|column| !column.name.contains(' '));
        Self {
            width: columns.len(),
            columns,
            has_names,
            format,
            constant: Vec::new(),
            named_types: None,
            is_cytometers,
            has_genes,
            namings: OnceLock::new(),
            indexes: Default::default(),
        }
    }

    /// Markers as columns, so that they can be found by any name.
    pub fn of_markers(markers: &[Marker]) -> Self {
        let column = |marker: &Marker| Column {
            label: Some(marker.name.clone()),
            ..Column::new(marker.channel(), true)
        };
        Self::new(markers.iter().map(column).collect(), true, None)
    }

    /// The same file with other names, or with more annotations.
    pub fn with_columns(&self, columns: Vec<Column>) -> Self {
        Self {
            columns,
            constant: self.constant.clone(),
            namings: OnceLock::new(),
            indexes: Default::default(),
            ..*self
        }
    }

    /// Whether two files would be read alike.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.has_names == other.has_names
                && self.format == other.format
                && self.width == other.width
                && self.columns == other.columns)
    }

    /// Each column's naming; none for genes.
    pub fn namings(&self) -> &[Naming] {
        self.namings.get_or_init(|| {
            let mut namings: Vec<_> =
                self.columns.iter().take_while(|_| !self.has_genes).map(Naming::of).collect();
            self.mark_copies(&mut namings);
            namings
        })
    }

    pub fn instrument(&self, column: usize) -> Option<Instrument> {
        self.namings().get(column)?.instrument
    }

    fn mark_copies(&self, namings: &mut [Naming]) {
        let detectors: Vec<Detector> = self.columns[..namings.len()].iter().map(Detector::of).collect();
        let compensated: HashSet<&str> =
            detectors.iter().filter(|one| one.is_compensated).map(|one| one.name).collect();
        let areas: HashSet<_> = detectors
            .iter()
            .filter_map(|one| (one.pulse().1 == Some('A')).then_some(one.pulse().0))
            .collect();
        let is_other_pulse = |column: usize, naming: &Naming| {
            naming.instrument == Some(Instrument::Fluorescence)
                && matches!(detectors[column].pulse().1, Some('H' | 'W'))
        };
        // Older cytometers measure heights, and the area of one detector at most.
        let mut pulses =
            namings.iter().enumerate().filter(|(column, naming)| is_other_pulse(*column, naming));
        let measures_areas = pulses.all(|(column, _)| areas.contains(detectors[column].pulse().0))
            && (self.format == Some(Format::Fcs)
                || namings.iter().any(|one| one.instrument == Some(Instrument::Scatter)));
        for (column, naming) in namings.iter_mut().enumerate() {
            if !detectors[column].is_compensated && compensated.contains(detectors[column].name) {
                naming.copy = Some(Reason::RawCopy);
            } else if measures_areas && is_other_pulse(column, naming) {
                naming.copy = Some(Reason::OtherPulse);
            }
        }
    }

    /// The column that a name means, in any spelling.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.search(name, false)
    }

    /// The column that a condition tests. `cell_type` stands for the cells' types, whatever their column's name.
    pub fn find_tested(&self, name: &str) -> Result<usize> {
        let cell_type = || {
            self.named_types.or_else(|| self.cell_type()).filter(|_| Topic::of(name) == Some(Topic::CellType))
        };
        self.find(name).or_else(|error| cell_type().ok_or(error))
    }

    /// The column that a name means. A literal search takes only its name or label, in any letter case.
    pub fn search(&self, name: &str, is_literal: bool) -> Result<usize> {
        match self.candidates(name, is_literal)[..] {
            [column] => Ok(column),
            [] => Err(Error::MissingMarker { name: name.trim().into(), available: self.available() }),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|column| &self.columns[column].name);
                let question = format!("{:?} could be the column {first:?} or {second:?}", name.trim());
                Err(Error::Ambiguous {
                    question,
                    option: "markers",
                    advice: "`markers`, naming the column in full",
                })
            }
        }
    }

    /// The columns that a name fits best.
    pub fn candidates(&self, name: &str, is_literal: bool) -> Vec<usize> {
        let canonical = CANONICAL.iter().filter(|_| !is_literal && !self.has_genes);
        let fitting =
            |&spelling: &Spelling| Some((spelling, self.index(spelling).get(&spell(name, spelling)?)?));
        let Some((spelling, found)) = LITERAL.iter().chain(canonical).find_map(fitting) else {
            return Vec::new();
        };
        // Of genes that share a name, the first is used.
        if spelling == Spelling::Name && self.allows_repeats() {
            return vec![found[0]];
        }
        let is_best = |&column: &usize| {
            column < self.width && self.namings().get(column).is_none_or(|one| one.copy.is_none())
        };
        let best: Vec<usize> = found.iter().copied().filter(is_best).collect();
        if is_literal || best.is_empty() { found.clone() } else { best }
    }

    /// The compensated channels of the same detectors as these.
    pub fn compensated_copies(&self, columns: &[usize]) -> Vec<usize> {
        let detector = |column: usize| Detector::of(&self.columns[column]);
        let is_copy = |&other: &usize| {
            detector(other).is_compensated
                && columns.iter().any(|&own| own != other && detector(own).name == detector(other).name)
        };
        (0..self.namings().len()).filter(is_copy).collect()
    }

    pub fn allows_repeats(&self) -> bool {
        self.has_genes || self.format.is_some_and(Format::is_anndata)
    }

    /// The columns' names, for an error.
    pub fn available(&self) -> Vec<String> {
        Column::available(&self.columns)
    }

    fn index(&self, spelling: Spelling) -> &HashMap<String, Vec<usize>> {
        self.indexes[spelling as usize].get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::with_capacity(self.columns.len());
            for (place, column) in self.columns.iter().enumerate() {
                let key = match spelling {
                    Spelling::Name => Some(column.name.clone()),
                    Spelling::Label => column.label.clone(),
                    Spelling::NameInAnyCase => Some(column.name.to_lowercase()),
                    Spelling::LabelInAnyCase => column.label.as_ref().map(|label| label.to_lowercase()),
                    Spelling::Antibody => Some(self.namings()[place].key.clone()),
                    Spelling::Detector => Some(squashed(Detector::of(column).name)),
                    Spelling::Antigen => {
                        self.namings()[place].antibody.as_ref().map(|one| one.antigen.clone())
                    }
                };
                key.into_iter().for_each(|key| index.entry(key).or_default().push(place));
            }
            index
        })
    }
}

/// A name as an index of this spelling would hold it.
fn spell(name: &str, spelling: Spelling) -> Option<String> {
    let name = name.trim();
    match spelling {
        Spelling::Name | Spelling::Label => Some(name.to_owned()),
        Spelling::NameInAnyCase | Spelling::LabelInAnyCase => Some(name.to_lowercase()),
        Spelling::Antibody => Some(Naming::of(&Column::new(name, true)).key),
        Spelling::Detector => Some(squashed(Detector::new(name).name)),
        // A name that says how the antigen was measured must not find another measurement of it.
        Spelling::Antigen => Antibody::parse(name).filter(|bare| bare.name == name).map(|bare| bare.antigen),
    }
}
