//! Choosing the markers from a first file.

use std::collections::HashSet;

use mscat_formats::Format;

use super::{Index, Marker, Panel, Preparation};
use crate::cohort::input::Opened;
use crate::cohort::input::names::{self, Role};
use crate::cohort::{Config, Error, Note, Points, Result, Source, listed};

/// More markers than any cytometer has: these are genes.
const MOST_MARKERS: usize = 100;
const COMPONENTS: usize = 20;

impl Preparation {
    /// Reads one cloud on its own, and says what was done to it.
    ///
    /// Every column of numbers is used, but for an FCS file's technical channels, and no scale is applied unasked.
    pub fn read(&self, source: &Source) -> Result<(Points, Vec<Note>)> {
        self.read_whole(source).map_err(|error| match source.path() {
            Some(path) => error.at(path.display()),
            None => error,
        })
    }

    fn read_whole(&self, source: &Source) -> Result<(Points, Vec<Note>)> {
        if let Some(components) = self.components.filter(|&components| components > 0) {
            return Err(Error::setting("--components", components, "left out for a single cloud"));
        }
        let file = source.open(&self.matrix)?;
        let roles = match file.format {
            Some(Format::Fcs) => names::roles(&file.columns),
            _ => vec![Role::Marker; file.columns.len()],
        };
        let (panel, mut notes) = self.panel(&file, &roles)?;
        if panel.compensates(&file)? == Some(true) {
            notes.push(Note::choice("spillover: compensated"));
        }
        Ok((panel.read(file, &[])?.clouds.remove(0), notes))
    }

    /// The panel of a cohort whose first sample this is, with its scale and components still to be settled.
    pub(in crate::cohort) fn for_cohort(
        &self,
        source: &Source,
        config: &Config,
    ) -> Result<(Panel, Vec<Note>)> {
        let file = source.open(&self.matrix)?;
        let mut roles = cohort_roles(&file);
        for (role, column) in roles.iter_mut().zip(&file.columns) {
            if column.name.eq_ignore_ascii_case(&config.label) {
                *role = Role::Other;
            }
        }
        let (mut panel, notes) = self.panel(&file, &roles)?;
        let are_genes = panel.markers.len() > MOST_MARKERS && config.cloud.is_none();
        panel.components = self.components.unwrap_or(if are_genes { COMPONENTS } else { 0 });
        Ok((panel, notes))
    }

    fn panel(&self, file: &Opened, roles: &[Role]) -> Result<(Panel, Vec<Note>)> {
        let (columns, mut notes) = (&file.columns, Vec::new());
        let named = || (0..columns.len()).filter(|&index| !columns[index].name.is_empty());
        let mut chosen: Vec<usize> = match &self.markers {
            Some(names) => {
                let index = Index::new(columns, None);
                names.iter().map(|name| index.find(name)).collect::<Result<_>>()?
            }
            // With no column of numbers, reading the text gives an error that shows what stands there.
            None if columns.iter().all(|column| !column.numeric) => named().collect(),
            None => {
                let (numeric, text): (Vec<_>, Vec<_>) = named().partition(|&index| columns[index].numeric);
                let (markers, others): (Vec<_>, Vec<_>) =
                    numeric.iter().partition(|&&i| roles[i] == Role::Marker);
                for (what, aside) in [("text", text), ("not markers", others)] {
                    let names = listed(aside.iter().map(|&index| Marker::of(columns, index).to_string()));
                    notes.extend(
                        (!aside.is_empty()).then(|| Note::choice(format!("set aside as {what}: {names}"))),
                    );
                }
                markers
            }
        };
        let mut seen = HashSet::new();
        if let Some(&index) = chosen.iter().find(|&&index| !seen.insert(&columns[index].name)) {
            let name = columns[index].name.clone();
            if self.markers.is_some() || file.format != Some(Format::H5ad) {
                return Err(Error::Repeated { what: "marker", name });
            }
            notes.push(Note::warning(format!(
                "Of genes that share a name, such as {name}, only the first is used."
            )));
            seen.clear();
            chosen.retain(|&index| seen.insert(&columns[index].name));
        }
        if chosen.is_empty() {
            return Err(Error::Nothing("markers among the columns; name them with --markers"));
        }
        let markers: Vec<Marker> = chosen.iter().map(|&index| Marker::of(columns, index)).collect();
        let shared_label = |(marker, index): (&Marker, usize)| {
            let label = columns[index].label.clone().filter(|label| *label != marker.name)?;
            Some((marker.name.clone(), label))
        };
        let panel = Panel {
            labels: markers.iter().zip(chosen).filter_map(shared_label).collect(),
            compensated: None,
            labels_agree: false,
            matrix: self.matrix.clone(),
            markers,
            compensation: self.compensation.clone(),
            gates: self.gates.clone(),
            scale: self.scale.clone().unwrap_or_default(),
            unnamed_width: (!file.has_names).then_some(columns.len()),
            components: 0,
            reduction: None,
        };
        panel.scale.on(&panel.markers)?;
        Ok((panel, notes))
    }
}

/// The file's columns of numbers other than the `used` ones, with what each holds.
pub(in crate::cohort) fn unused(file: &Opened, used: &[usize]) -> impl Iterator<Item = (Role, Marker)> {
    let mut is_spare: Vec<bool> = file.columns.iter().map(|column| column.numeric).collect();
    used.iter().for_each(|&column| is_spare[column] = false);
    let roles = if is_spare.contains(&true) { cohort_roles(file) } else { Vec::new() };
    let spare = roles.into_iter().enumerate().filter(move |&(index, _)| is_spare[index]);
    spare.map(|(index, role)| (role, Marker::of(&file.columns, index)))
}

/// Among thousands of genes, some have names like those of technical channels, so only plain cases count.
fn cohort_roles(file: &Opened) -> Vec<Role> {
    if file.columns.len() <= MOST_MARKERS || file.format == Some(Format::Fcs) {
        return names::roles(&file.columns);
    }
    let is_other = |name: &str| file.format != Some(Format::H5ad) && names::is_annotation(name);
    file.columns
        .iter()
        .map(|column| if is_other(&column.name) { Role::Other } else { Role::Marker })
        .collect()
}
