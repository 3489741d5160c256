//! The columns of one file that are used, by their roles and by what the user asks for.

use std::collections::HashSet;

use mscat_formats::Format;

use super::roles::Verdict;
use super::{ColumnUse, Layout, Marker, Reason, Role};
use crate::error::{Error, Result};
use crate::names::{Topic, fits_wildcard};
use crate::preparation::Preparation;

/// What is done with each column of a file.
pub(crate) struct Choice {
    pub uses: Vec<ColumnUse>,
    /// The markers' columns, in order.
    pub markers: Vec<usize>,
    pub positions: Vec<usize>,
    pub cell_type: Option<usize>,
}

impl Choice {
    /// For a sample of a cohort. `barred` gives any reason, beyond this file, for which a column is not used unasked.
    pub fn for_sample(
        layout: &Layout,
        preparation: &Preparation,
        barred: &dyn Fn(usize) -> Option<Reason>,
    ) -> Result<Self> {
        let mut roles = layout.roles();
        let recognised = layout.positions();
        for (role, column) in roles.iter_mut().zip(&layout.columns) {
            // A lone `x` or `z` is no position.
            if recognised.is_none() && column.name.len() <= 2 && role.1 == Reason::Named(Topic::Position) {
                *role = (Role::Marker, Reason::Numbers);
            }
        }
        let mut choice = Self::new(layout, preparation, roles, barred)?;
        let is_free = |column: &usize| !choice.markers.contains(column) && barred(*column).is_none();
        let is_none = |name: &String| name == "none";
        let cell_type = match &preparation.cell_type {
            Some(name) if is_none(name) => None,
            Some(name) => Some((find(layout, name, "cell_type")?, Reason::Asked)),
            None => layout.cell_type().filter(is_free).map(|column| (column, Reason::Named(Topic::CellType))),
        };
        let positions = match preparation.positions.as_deref() {
            Some([name]) if is_none(name) => None,
            Some(names @ ([_, _] | [_, _, _])) => Some((
                names.iter().map(|name| find(layout, name, "positions")).collect::<Result<_>>()?,
                Reason::Asked,
            )),
            Some(names) => {
                return Err(Error::setting("positions", names.join(","), "two or three columns, or none"));
            }
            None => recognised
                .filter(|all| all.iter().all(is_free))
                .map(|all| (all, Reason::Named(Topic::Position))),
        };
        if let Some((column, reason)) = cell_type {
            choice.assign(column, Role::CellType, reason);
            choice.cell_type = Some(column);
        }
        if let Some((columns, reason)) = positions {
            columns.iter().for_each(|&column| choice.assign(column, Role::Position, reason.clone()));
            choice.positions = columns;
        }
        for name in preparation.images.iter().flatten().filter(|name| !is_none(name)) {
            choice.assign(find(layout, name, "images")?, Role::Unused, Reason::Named(Topic::File));
        }
        if choice.markers.is_empty() && choice.cell_type.is_none() {
            choice.take_coordinates();
        }
        choice.checked(layout)
    }

    /// For a cloud on its own, which keeps every column of numbers but those that a cytometer or 10x added.
    pub fn for_cloud(
        layout: &Layout,
        preparation: &Preparation,
        barred: &dyn Fn(usize) -> Option<Reason>,
    ) -> Result<Self> {
        let mut roles = layout.roles();
        for role in &mut roles {
            let is_kept = match role.1 {
                Reason::Text | Reason::Declared(_) | Reason::RawCopy => false,
                Reason::OtherPulse => true,
                _ => layout.format != Some(Format::Fcs),
            };
            if is_kept {
                *role = (Role::Marker, Reason::Numbers);
            }
        }
        Self::new(layout, preparation, roles, barred)?.checked(layout)
    }

    /// Whether the markers are nothing but coordinates.
    pub fn is_shape(&self, layout: &Layout) -> bool {
        let is_coordinate = |&column: &usize| layout.topic(column) == Some(Topic::Position);
        layout.format == Some(Format::Shape)
            || (self.markers.len() > 1 && self.markers.iter().all(is_coordinate))
    }

    /// The same for the columns that are one marker, in any file.
    pub fn key<'a>(&'a self, layout: &'a Layout, column: usize) -> &'a str {
        layout.namings().get(column).map_or(&self.uses[column].column.name, |naming| &naming.key)
    }

    pub fn named(&self, columns: &[usize]) -> Vec<Marker> {
        columns.iter().map(|&column| self.uses[column].column.clone()).collect()
    }

    pub fn with_role(&self, role: Role) -> Vec<usize> {
        (0..self.uses.len()).filter(|&column| self.uses[column].role == role).collect()
    }

    /// The columns worth telling of: those of the file's own table that have a name, and the annotations that are used.
    pub fn shown(&self, layout: &Layout) -> Vec<usize> {
        let is_shown = |&column: &usize| match column < layout.width {
            true => !layout.columns[column].name.is_empty(),
            false => self.uses[column].role != Role::Unused,
        };
        (0..self.uses.len()).filter(is_shown).collect()
    }

    /// Changes a column's role. One that was asked for as a marker stays one.
    pub fn assign(&mut self, column: usize, role: Role, reason: Reason) {
        if self.uses[column].role == Role::Marker && self.uses[column].reason == Reason::Asked {
            return;
        }
        self.markers.retain(|&marker| marker != column);
        self.uses[column].role = role;
        self.uses[column].reason = reason;
    }

    fn new(
        layout: &Layout,
        preparation: &Preparation,
        mut roles: Vec<Verdict>,
        barred: &dyn Fn(usize) -> Option<Reason>,
    ) -> Result<Self> {
        if let Some(panel) = &preparation.panel {
            let by_name = std::mem::take(&mut roles);
            roles.extend(by_name.iter().map(|role| unchosen(role, Reason::PanelFile)));
            for channel in &panel.channels {
                for column in
                    channel.columns(layout).into_iter().filter(|&column| by_name[column].1 != Reason::RawCopy)
                {
                    match channel.is_used {
                        Some(true) => roles[column] = (Role::Marker, Reason::PanelFile),
                        None => roles[column] = by_name[column].clone(),
                        Some(false) => {}
                    }
                }
            }
        }
        let mut markers: Vec<usize> =
            (0..roles.len()).filter(|&column| roles[column].0 == Role::Marker).collect();
        if let Some(names) = &preparation.markers {
            let by_name = std::mem::take(&mut roles);
            roles.extend(by_name.iter().map(|role| unchosen(role, Reason::NotAsked)));
            markers = ask(layout, names, &by_name, &mut roles)?;
        }

        let named = layout.markers(|column| roles[column].0 == Role::Marker);
        let each =
            named.into_iter().zip(roles).map(|(column, (role, reason))| ColumnUse { column, role, reason });
        let mut uses: Vec<ColumnUse> = each.collect();
        let mut seen = HashSet::new();
        for (place, (own, column)) in uses.iter_mut().zip(&layout.columns).enumerate() {
            let is_repeated =
                own.role == Role::Marker && layout.allows_repeats() && !seen.insert(&column.name);
            let reason = barred(place).or(is_repeated.then_some(Reason::Repeated));
            if let Some(reason) = reason.filter(|_| !matches!(own.reason, Reason::Asked | Reason::NotAsked)) {
                own.role = Role::Unused;
                own.reason = reason;
            }
        }
        markers.retain(|&column| uses[column].role == Role::Marker);
        Ok(Self { uses, markers, positions: Vec::new(), cell_type: None })
    }

    fn take_coordinates(&mut self) {
        let is_coordinate =
            |own: &ColumnUse| own.role == Role::Position || own.reason == Reason::Named(Topic::Position);
        if !std::mem::take(&mut self.positions).is_empty() {
            let columns: Vec<usize> =
                (0..self.uses.len()).filter(|&column| is_coordinate(&self.uses[column])).collect();
            columns.iter().for_each(|&column| self.assign(column, Role::Marker, Reason::Coordinates));
            self.markers = columns;
        }
    }

    fn checked(mut self, layout: &Layout) -> Result<Self> {
        if self.markers.is_empty() && self.cell_type.is_none() {
            if layout.columns.iter().any(|column| column.numeric) || layout.width == 0 {
                return Err(Error::Nothing("markers among the columns; name them with `markers`"));
            }
            if layout.cell_type().is_some() {
                return Err(Error::Nothing("markers, nor two cell types in any sample"));
            }
            // With no column of numbers, reading the text gives an error that shows what stands there.
            self.markers = self.shown(layout);
        }
        let mut seen = HashSet::new();
        match self.markers.iter().map(|&column| &layout.columns[column].name).find(|&name| !seen.insert(name))
        {
            Some(name) => Err(Error::Repeated { what: "marker", name: name.clone() }),
            None => Ok(self),
        }
    }
}

/// A column's role once others are chosen: a marker is no longer one.
fn unchosen(verdict: &Verdict, reason: Reason) -> Verdict {
    if verdict.0 == Role::Marker { (Role::Unused, reason) } else { verdict.clone() }
}

/// The columns that `markers` names, in its order. A wildcard takes those that would be markers, if it fits any.
fn ask(layout: &Layout, names: &[String], by_name: &[Verdict], roles: &mut [Verdict]) -> Result<Vec<usize>> {
    let mut markers = Vec::new();
    for name in names {
        if !name.contains(['*', '?']) || !layout.candidates(name, true).is_empty() {
            let column = layout.find(name)?;
            if roles[column].0 != Role::Marker || roles[column].1 == Reason::Asked {
                markers.push(column);
            }
            roles[column] = (Role::Marker, Reason::Asked);
            continue;
        }
        let fits = |&place: &usize| {
            let column = &layout.columns[place];
            let antibody = layout.namings().get(place).and_then(|naming| naming.antibody.as_ref());
            let mut names = [Some(&column.name), column.label.as_ref(), antibody.map(|one| &one.name)]
                .into_iter()
                .flatten();
            column.numeric && names.any(|own| fits_wildcard(name.trim(), own))
        };
        let (usual, others): (Vec<_>, Vec<_>) =
            (0..layout.width).filter(fits).partition(|&column| by_name[column].0 == Role::Marker);
        if usual.is_empty() && others.is_empty() {
            return Err(Error::MissingMarker { name: name.clone(), available: layout.available() });
        }
        for column in if usual.is_empty() { others } else { usual } {
            if roles[column].0 != Role::Marker {
                markers.push(column);
                roles[column] = (Role::Marker, Reason::Wildcard);
            }
        }
    }
    Ok(markers)
}

fn find(layout: &Layout, name: &str, option: &'static str) -> Result<usize> {
    layout.find_tested(name).map_err(|error| match error {
        Error::MissingMarker { name, .. } => {
            let shown = layout.available().into_iter().skip(if layout.has_genes { layout.width } else { 0 });
            Error::MissingColumn { name, option, available: shown.collect() }
        }
        other => other,
    })
}
