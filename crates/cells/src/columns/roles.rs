//! Each column's role, by what the file declares and then by its names.

use mscat_formats::{Column, Format};

use super::{Layout, Reason, Role};
use crate::names::{Antibody, Detector, Instrument, Topic, coordinates, parts, squashed};

/// Of the kinds of feature that a 10x matrix may mix, only the first of these that it has is used.
const FEATURE_TYPES: [&[&str]; 2] =
    [&["geneexpression", "gex", "rna"], &["antibodycapture", "adt", "proteinexpression"]];
/// A spectral cytometer has at least this many raw detectors.
const FEWEST_SPECTRAL: usize = 16;

pub(super) type Verdict = (Role, Reason);

impl Layout {
    /// The role of each column, before any option. Annotations are unused.
    pub(super) fn roles(&self) -> Vec<Verdict> {
        let declared: Vec<Option<String>> =
            self.columns.iter().map(|column| column.declared.as_deref().map(squashed)).collect();
        let is_declared = |kind: &&str| declared.iter().any(|declared| declared.as_deref() == Some(kind));
        let features = FEATURE_TYPES.into_iter().find(|kinds| kinds.iter().any(is_declared));
        let is_unmixed = is_declared(&"unmixedfluorescence");
        let labels_metals = self
            .namings()
            .iter()
            .any(|one| one.instrument == Some(Instrument::Mass) && one.antibody.is_some());

        let role = |(place, column): (usize, &Column)| {
            let by_file = |role| (role, Reason::Declared(column.declared.clone().unwrap_or_default()));
            match (declared[place].as_deref(), features) {
                _ if !column.numeric => (Role::Unused, Reason::Text),
                _ if self.constant.contains(&place) => (Role::Unused, Reason::ConstantInSamples),
                (Some(kind), Some(kinds)) if !kinds.contains(&kind) => by_file(Role::Unused),
                (Some(kind), _) if FEATURE_TYPES[0].contains(&kind) => by_file(Role::Marker),
                (Some("time"), _) => by_file(Role::Technical),
                (Some("index" | "classification" | "other" | "multiplexingcapture"), _) => {
                    by_file(Role::Unused)
                }
                (Some("rawfluorescence"), _) if is_unmixed => (Role::Unused, Reason::RawCopy),
                (kind, _) => {
                    // What is declared to be a measurement may still be a stain, but is no index or flag.
                    let is_measured =
                        kind.is_some_and(|kind| kind.ends_with("fluorescence") || kind == "mass");
                    let topic = self.topic(place).filter(|topic| !is_measured || topic.is_stain());
                    self.role_by_name(place, topic, labels_metals)
                }
            }
        };
        let mut roles: Vec<Verdict> = self.columns.iter().enumerate().map(role).collect();
        self.set_raw_detectors_aside(&mut roles);
        roles
    }

    fn role_by_name(&self, column: usize, topic: Option<Topic>, labels_metals: bool) -> Verdict {
        match (self.namings().get(column), topic) {
            (Some(naming), _) if naming.copy.is_some() => {
                (Role::Unused, naming.copy.clone().expect("just tested"))
            }
            (_, Some(topic)) if topic.is_technical() => (Role::Technical, Reason::Named(topic)),
            (_, Some(topic)) => (Role::Unused, Reason::Named(topic)),
            (Some(naming), None) if naming.is_labelled => (Role::Marker, Reason::Antibody),
            (Some(naming), None)
                if labels_metals
                    && naming.instrument == Some(Instrument::Mass)
                    && naming.antibody.is_none() =>
            {
                (Role::Technical, Reason::Unstained)
            }
            _ => (Role::Marker, Reason::Numbers),
        }
    }

    /// The topic of a column's names. An antibody outranks the stain that its detector is named for.
    pub fn topic(&self, place: usize) -> Option<Topic> {
        let column = &self.columns[place];
        let Some(naming) = self.namings().get(place) else { return self.topic_among_genes(place) };
        let detector = Detector::of(column);
        let of_detector = Topic::of(Antibody::without_clone(detector.name))
            .or_else(|| Topic::of(detector.pulse().0).filter(|topic| topic.is_stain()))
            .or_else(|| detector.stain())
            .filter(|topic| !(naming.is_labelled && topic.is_stain()));
        let of_label = parts(column).1.and_then(|label| Topic::of(Antibody::without_clone(label)));
        let of_antigen = || Topic::of(&naming.antibody.as_ref()?.name).filter(|topic| topic.is_stain());
        match of_label.or(of_detector).or_else(of_antigen) {
            // In a mass cytometer's file this is a pulse's centre, and no hospital.
            Some(Topic::Batch) if self.format == Some(Format::Fcs) && column.name == "Center" => {
                Some(Topic::Acquisition)
            }
            topic => topic,
        }
    }

    /// Among thousands of genes, some have names like those of stains, so only plain cases count.
    fn topic_among_genes(&self, place: usize) -> Option<Topic> {
        let name = &self.columns[place].name;
        let starts =
            |start: &&str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        if ["hashtag", "hto", "cmo"].iter().any(starts) {
            Topic::of(name)
        } else if place < self.width && self.format.is_some_and(Format::is_anndata) {
            None
        } else {
            Topic::of(name).filter(|topic| !topic.is_technical())
        }
    }

    /// A spectral file may hold its raw detectors beside the dyes that were unmixed from them.
    fn set_raw_detectors_aside(&self, roles: &mut [Verdict]) {
        let markers = (0..self.namings().len()).filter(|&column| roles[column].0 == Role::Marker);
        let (spectral, dyes): (Vec<usize>, Vec<usize>) = markers
            .filter(|&column| self.instrument(column) == Some(Instrument::Fluorescence))
            .partition(|&column| Detector::of(&self.columns[column]).is_spectral());
        let raw: Vec<usize> =
            spectral.into_iter().filter(|&column| !self.namings()[column].is_labelled).collect();
        if raw.len() >= FEWEST_SPECTRAL && !dyes.is_empty() {
            raw.into_iter().for_each(|column| roles[column] = (Role::Unused, Reason::RawCopy));
        }
    }

    /// The column whose name is likeliest that of the cells' types.
    pub fn cell_type(&self) -> Option<usize> {
        let is_candidate = |&column: &usize| !self.columns[column].numeric || !self.allows_repeats();
        let candidates: Vec<usize> = (0..self.columns.len()).filter(is_candidate).collect();
        let names: Vec<&str> = candidates.iter().map(|&column| self.columns[column].name.as_str()).collect();
        let first = Topic::CellType.first(&names);
        // Older versions of QuPath call it `Class`.
        let is_class =
            |&column: &usize| !self.columns[column].numeric && self.columns[column].name == "Class";
        let is_first = |&column: &usize| {
            Some(self.columns[column].name.as_str()) == first && self.columns[column].declared.is_none()
        };
        candidates.iter().copied().find(is_first).or_else(|| candidates.iter().copied().find(is_class))
    }

    /// The columns whose names are those of the cells' coordinates.
    pub fn positions(&self) -> Option<Vec<usize>> {
        let is_candidate = |&column: &usize| {
            (self.columns[column].numeric || column >= self.width)
                && self.topic(column) == Some(Topic::Position)
        };
        let candidates: Vec<usize> = (0..self.columns.len()).filter(is_candidate).collect();
        let names: Vec<&str> = candidates.iter().map(|&column| self.columns[column].name.as_str()).collect();
        Some(coordinates(&names)?.into_iter().map(|place| candidates[place]).collect())
    }
}
