//! The columns that a cohort's samples share, from their headers alone.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::Inspector;
use crate::columns::{Choice, ColumnUse, Layout, MOST_MARKERS, Reason, Role};
use crate::error::{Error, Result, listed};
use crate::names::Instrument;
use crate::panel::Panel;
use crate::preparation::Preparation;
use crate::values::quantile;

/// The most components of genes, unless a number is asked for.
const COMPONENTS: usize = 20;

/// A panel whose scale and compensation are still open, and the columns that it was chosen from.
pub(super) struct Plan {
    pub panel: Panel,
    /// The commonest layout with labels, or else the commonest. It gives the markers their order and spelling.
    pub layout: Arc<Layout>,
    pub choice: Choice,
    /// The columns that only other layouts have.
    pub extras: Vec<ColumnUse>,
    /// The samples that lack a marker of some other.
    pub lacking: BTreeSet<usize>,
}

/// The samples that have one layout.
struct Group {
    layout: Arc<Layout>,
    samples: Vec<usize>,
}

impl Plan {
    /// `barred` holds what the values have shown of the columns of the commonest layout.
    pub fn new(
        inspector: &Inspector<'_>,
        layouts: &[Option<Arc<Layout>>],
        barred: &HashMap<usize, Reason>,
    ) -> Result<Self> {
        let Inspector { preparation, purpose, .. } = inspector;
        let groups = groups(inspector, layouts);
        let (usual, others) = groups.split_first().ok_or(Error::Nothing("samples that hold any cell"))?;
        let (layout, blame) = (&*usual.layout, |error| inspector.blame(usual.samples[0], error));
        let reserved = |layout: &Layout, column: usize| {
            let name = &layout.columns[column].name;
            let is_reserved = purpose.reserved.iter().any(|reserved| reserved.eq_ignore_ascii_case(name));
            // A gene may have the name of a column of `obs`.
            (is_reserved
                && !(layout.has_genes && column < layout.width && layout.columns.len() > layout.width))
                .then_some(Reason::Reserved)
        };
        let choose = |unshared: &HashSet<usize>| {
            let reason = |column| {
                let is_unshared = unshared.contains(&column).then_some(Reason::NotShared);
                reserved(layout, column).or(is_unshared).or_else(|| barred.get(&column).cloned())
            };
            Choice::for_sample(layout, preparation, &reason)
        };
        let own = choose(&HashSet::new()).map_err(blame)?;

        let unasked = Preparation {
            markers: None,
            cell_type: None,
            positions: None,
            images: None,
            ..Preparation::clone(preparation)
        };
        let theirs = |group: &Group| {
            Choice::for_sample(&group.layout, &unasked, &|at| reserved(&group.layout, at)).ok()
        };
        let others: Vec<Other> = others.iter().map(|group| Other::new(group, theirs(group), &own)).collect();
        let is_shared = |column: usize| others.iter().all(|other| other.has(layout, &own, column));
        let used = own.markers.iter().chain(&own.positions).chain(&own.cell_type).copied();
        let unshared: HashSet<usize> = used.filter(|&column| !is_shared(column)).collect();
        let (extras, lacking) = differences(preparation, usual, &own, &others, &unshared);
        if preparation.markers.is_none() {
            check_enough_is_shared(inspector, usual, &own, &others, &unshared, &lacking)?;
        }

        let mut choice = choose(&unshared).map_err(blame)?;
        respell(layout, &mut choice, &others);
        let mut panel = Panel::new(preparation, layout, &choice, inspector.access.clone()).map_err(blame)?;
        let technical = choice.with_role(Role::Technical).into_iter().filter(|&column| is_shared(column));
        panel.technical = choice.named(&technical.collect::<Vec<_>>());
        let are_many = panel.markers.len() > MOST_MARKERS && !layout.is_cytometers && !purpose.are_signals;
        panel.components = preparation.components.unwrap_or(if are_many { COMPONENTS } else { 0 });
        panel.components *= usize::from(!panel.markers.is_empty());
        panel.access.is_strict |= choice.is_shape(layout);
        Ok(Self { panel, layout: usual.layout.clone(), choice, extras, lacking })
    }
}

/// The distinct layouts, those with labels first and then the commonest. Ties go by the samples' names, not their order.
fn groups(inspector: &Inspector<'_>, layouts: &[Option<Arc<Layout>>]) -> Vec<Group> {
    let mut samples: Vec<usize> = (0..layouts.len()).collect();
    samples.sort_by_key(|&sample| inspector.samples[sample].0);
    let mut groups: Vec<Group> = Vec::new();
    for sample in samples {
        let Some(layout) = &layouts[sample] else { continue };
        match groups.iter_mut().find(|group| Arc::ptr_eq(&group.layout, layout)) {
            Some(group) => group.samples.push(sample),
            None => groups.push(Group { layout: layout.clone(), samples: vec![sample] }),
        }
    }
    // Labels tell more than detectors do, so a layout that has them goes first.
    let is_labelled = |layout: &Layout| layout.namings().iter().any(|naming| naming.is_labelled);
    groups.sort_by_key(|group| Reverse((is_labelled(&group.layout), group.samples.len())));
    groups
}

/// Another layout, held against the commonest.
struct Other<'a> {
    group: &'a Group,
    /// What its columns would be with no option, unless that gives no markers.
    choice: Option<Choice>,
    /// Its column for each of the commonest layout's that is used.
    places: HashMap<usize, usize>,
}

impl<'a> Other<'a> {
    fn new(group: &'a Group, choice: Option<Choice>, usual: &Choice) -> Self {
        let mut places = HashMap::new();
        for columns in [&usual.markers, &usual.positions, &usual.with_role(Role::Technical)] {
            let found = group.layout.match_markers(&usual.named(columns), false);
            places.extend(columns.iter().zip(found).filter_map(|(&column, place)| Some((column, place?))));
        }
        Self { group, choice, places }
    }

    /// Whether it has a column of the commonest layout. What was asked for must be there, or reading will fail.
    fn has(&self, usual: &Layout, choice: &Choice, column: usize) -> bool {
        let (layout, own) = (&self.group.layout, &choice.uses[column]);
        if own.reason == Reason::Asked || !usual.has_names || !layout.has_names {
            return true;
        } else if own.role == Role::CellType {
            return layout.find_tested(&usual.columns[column].name).is_ok();
        }
        let Some(&place) = self.places.get(&column) else { return false };
        let antigen = |layout: &'_ Layout, column: usize| {
            layout
                .namings()
                .get(column)
                .filter(|one| one.is_labelled)
                .and_then(|one| Some(one.antibody.as_ref()?.antigen.clone()))
        };
        let is_another =
            antigen(usual, column).zip(antigen(layout, place)).is_some_and(|(ours, theirs)| ours != theirs);
        let is_by_name = matches!(own.reason, Reason::Numbers | Reason::Antibody | Reason::Declared(_));
        let has_role = self.choice.as_ref().is_some_and(|theirs| theirs.uses[place].role == own.role);
        !is_another && (has_role || !is_by_name)
    }
}

/// The columns that only other layouts have, and the samples that lack any marker.
fn differences(
    preparation: &Preparation,
    usual: &Group,
    own: &Choice,
    others: &[Other<'_>],
    unshared: &HashSet<usize>,
) -> (Vec<ColumnUse>, BTreeSet<usize>) {
    let (mut extras, mut lacking) = (Vec::new(), BTreeSet::new());
    let mut seen: HashSet<&str> = (0..own.uses.len()).map(|column| own.key(&usual.layout, column)).collect();
    let mut extra_markers = Vec::new();
    for other in others {
        let Some(theirs) = &other.choice else { continue };
        let layout = &other.group.layout;
        let shared = other.places.iter().filter(|(column, _)| !unshared.contains(column));
        let shared: HashSet<usize> = shared.map(|(_, &place)| place).collect();
        for column in theirs.shown(layout).into_iter().filter(|column| !shared.contains(column)) {
            let (key, extra) = (theirs.key(layout, column), theirs.uses[column].clone());
            let reason = if preparation.markers.is_some() { Reason::NotAsked } else { Reason::NotShared };
            if !seen.insert(key) {
                continue;
            } else if matches!(extra.role, Role::Technical | Role::Unused) {
                extras.push(extra);
                continue;
            }
            extra_markers.extend((reason == Reason::NotShared).then_some(key));
            extras.push(ColumnUse { role: Role::Unused, reason, ..extra });
        }
    }
    lacking.extend(usual.samples.iter().filter(|_| !extra_markers.is_empty()));
    for other in others {
        let keys = other
            .choice
            .iter()
            .flat_map(|theirs| (0..theirs.uses.len()).map(|at| theirs.key(&other.group.layout, at)));
        let keys: HashSet<&str> = keys.collect();
        if unshared.iter().any(|&column| !other.has(&usual.layout, own, column))
            || extra_markers.iter().any(|key| !keys.contains(key))
        {
            lacking.extend(&other.group.samples);
        }
    }
    (extras, lacking)
}

/// Refuses a cohort that shares under half the markers of its usual sample, light scatter aside.
fn check_enough_is_shared(
    inspector: &Inspector<'_>,
    usual: &Group,
    own: &Choice,
    others: &[Other<'_>],
    unshared: &HashSet<usize>,
    lacking: &BTreeSet<usize>,
) -> Result<()> {
    let stained = |layout: &Layout, choice: &Choice| -> Vec<usize> {
        choice
            .markers
            .iter()
            .copied()
            .filter(|&column| layout.instrument(column) != Some(Instrument::Scatter))
            .collect()
    };
    let (lost, shared): (Vec<_>, Vec<_>) =
        stained(&usual.layout, own).into_iter().partition(|at| unshared.contains(at));
    let choices =
        others.iter().filter_map(|other| Some((other.group, other.choice.as_ref()?))).chain([(usual, own)]);
    let counts = choices
        .flat_map(|(group, choice)| vec![stained(&group.layout, choice).len() as f64; group.samples.len()]);
    let count = quantile(counts, 0.49).unwrap_or(0.0);
    if 2.0 * shared.len() as f64 >= count {
        return Ok(());
    }
    let names = |columns: &[usize]| listed(columns.iter().map(|&column| &own.uses[column].column.name));
    let odd = others
        .iter()
        .flat_map(|other| &other.group.samples)
        .copied()
        .filter(|sample| lacking.contains(sample));
    let question = format!(
        "the samples share only {} of about {count} markers, since {} are not in all of {}",
        shared.len(),
        names(&lost),
        listed(inspector.names(odd)),
    );
    Err(Error::Ambiguous {
        question,
        option: "markers",
        advice: "`markers`, or leave those samples out with `where`",
    })
}

/// Gives a marker its bare antigen's name where the samples write it in different ways.
fn respell(layout: &Layout, choice: &mut Choice, others: &[Other<'_>]) {
    for column in choice.markers.clone() {
        let Some(antibody) = layout.namings().get(column).and_then(|naming| naming.antibody.as_ref()) else {
            continue;
        };
        let differs = |other: &Other<'_>| {
            let theirs = other
                .choice
                .as_ref()
                .zip(other.places.get(&column))
                .map(|(theirs, &place)| &theirs.uses[place]);
            theirs.is_some_and(|theirs| {
                !theirs.column.name.eq_ignore_ascii_case(&choice.uses[column].column.name)
            })
        };
        let finds =
            |layout: &Layout, column: Option<&usize>| layout.find(&antibody.name).ok().as_ref() == column;
        if others.iter().any(differs)
            && finds(layout, Some(&column))
            && others.iter().all(|other| finds(&other.group.layout, other.places.get(&column)))
        {
            choice.uses[column].column.name.clone_from(&antibody.name);
        }
    }
}
