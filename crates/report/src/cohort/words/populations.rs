//! Which cells differ, by how much, and how to gate them.

use std::collections::BTreeMap;

use mscat::atlas::{Direction, Gate, Population};
use mscat::classify::KaplanMeier;
use mscat::cohort::{Findings, LEVEL, MarkerResult, OutcomeKind, TypeResult};
use mscat::options::Spelling;

use super::terms;
use crate::prose::{counted, frequency, in_prose, p_equals, percent, quoted, significant};

/// A gate whose precision or recall is lower than this is of no use at the bench.
const POOR_GATE: f64 = 0.3;

/// A population or a cell type, with how its frequency follows the outcome.
pub struct Abundance<'a> {
    pub name: &'a str,
    /// Its share of the cells of each of the findings' samples.
    pub shares: &'a [f64],
    pub is_higher: bool,
    /// The class in which it is higher or lower.
    pub class: Option<usize>,
    pub p_value: f64,
}

impl<'a> From<&'a Population> for Abundance<'a> {
    fn from(Population { name, association, .. }: &'a Population) -> Self {
        Self {
            name,
            shares: &association.frequencies,
            is_higher: association.direction == Direction::Higher,
            class: association.class,
            p_value: association.p_value,
        }
    }
}

impl<'a> From<&'a TypeResult> for Abundance<'a> {
    fn from(TypeResult { name, shares, statistic, class, p_value, .. }: &'a TypeResult) -> Self {
        Self { name, shares, is_higher: *statistic > 0.0, class: *class, p_value: *p_value }
    }
}

impl Abundance<'_> {
    /// Its median share in the samples at these places.
    pub fn median(&self, rows: impl IntoIterator<Item = usize>) -> Option<f64> {
        let mut shares: Vec<f64> = rows.into_iter().map(|row| self.shares[row]).collect();
        shares.sort_by(f64::total_cmp);
        let middle = shares.len().checked_sub(1)?;
        Some((shares[middle / 2] + shares[middle.div_ceil(2)]) / 2.0)
    }

    /// Its median share in the samples of the classes that are wanted.
    pub fn median_in(&self, findings: &Findings, is_wanted: impl Fn(usize) -> bool) -> Option<f64> {
        self.median((0..self.shares.len()).filter(|&row| findings.samples[row].class.is_some_and(&is_wanted)))
    }

    /// The samples with no more than its median share, and those with more.
    pub fn halves(&self) -> [Vec<usize>; 2] {
        let (rows, median) = (0..self.shares.len(), self.median(0..self.shares.len()).unwrap_or(0.0));
        rows.partition(|&row| self.shares[row] <= median).into()
    }

    /// "It is more frequent in …", with by how much.
    pub fn sentence(&self, findings: &Findings) -> String {
        let amount = match findings.outcome.kind {
            OutcomeKind::Class => self.between_classes(findings),
            OutcomeKind::Ordinal => self.along_classes(findings),
            OutcomeKind::Number => self.along_numbers(findings),
            OutcomeKind::Survival => self.along_survival(findings),
        };
        let adjusted = if findings.covariates.is_empty() { "" } else { ", given the covariates" };
        let more = if self.is_higher { "more" } else { "less" };
        let (name, place, p) = (self.name, place(findings, self.class), p_equals(self.p_value));
        format!("{name} is {more} frequent {place}{adjusted} ({p}). {amount}")
    }

    fn between_classes(&self, findings: &Findings) -> String {
        let (names, class) = (terms::classes(findings), self.class.unwrap_or(1));
        let others = if names.len() == 2 { &names[1 - class] } else { "the other classes" };
        format!(
            "It makes up a median of {} of the cells in {}, against {} in {others}.{}",
            share(self.median_in(findings, |own| own == class)),
            names[class],
            share(self.median_in(findings, |own| own != class)),
            if findings.protocol.is_paired { self.within_groups(findings, class) } else { String::new() },
        )
    }

    /// In how many groups it changes as the test says.
    fn within_groups(&self, findings: &Findings, class: usize) -> String {
        let mut groups: BTreeMap<&str, [Vec<usize>; 2]> = BTreeMap::new();
        for (row, sample) in findings.samples.iter().enumerate() {
            groups.entry(&sample.patient).or_default()[usize::from(sample.class == Some(class))].push(row);
        }
        let change = |[others, own]: [Vec<usize>; 2]| Some(self.median(own)? - self.median(others)?);
        let changes: Vec<f64> = groups.into_values().filter_map(change).collect();
        let (sign, word) = if self.is_higher { (1.0, "higher") } else { (-1.0, "lower") };
        let agreeing = changes.iter().filter(|&change| sign * change > 0.0).count();
        format!(" It is {word} in {agreeing} of {}.", counted(changes.len(), terms::group(findings)))
    }

    fn along_classes(&self, findings: &Findings) -> String {
        let names = terms::classes(findings);
        let each = names.iter().enumerate().map(|(class, name)| {
            format!("{} in {name}", share(self.median_in(findings, |own| own == class)))
        });
        format!("Its median share of the cells is {}.", in_prose(each))
    }

    fn along_numbers(&self, findings: &Findings) -> String {
        let value = |&row: &usize| findings.samples[row].value.unwrap_or(0.0);
        let mut rows: Vec<usize> = (0..self.shares.len()).collect();
        rows.sort_by(|a, b| value(a).total_cmp(&value(b)));
        let third = rows.len().div_ceil(3);
        format!(
            "It makes up a median of {} of the cells in the third of {}s with the highest values, against {} in the \
             third with the lowest.",
            share(self.median(rows.iter().rev().take(third).copied())),
            terms::unit(findings),
            share(self.median(rows.iter().take(third).copied())),
        )
    }

    fn along_survival(&self, findings: &Findings) -> String {
        let [less, more] = self.halves().map(|rows| {
            let events = rows.iter().filter(|&&row| findings.samples[row].event == Some(true)).count();
            let time = match survival(findings, &rows).and_then(|curve| curve.median()) {
                Some(time) => format!("median time {}", significant(time, 3)),
                None => "median time not reached".into(),
            };
            format!("{events} of the {} ({time})", rows.len())
        });
        match self.median(0..self.shares.len()) {
            Some(0.0) => {
                format!("The event occurred in {more} who have such cells, against {less} with none.")
            }
            median => format!(
                "The event occurred in {more} in whom it is over {} of the cells, against {less} with less.",
                share(median),
            ),
        }
    }
}

fn share(median: Option<f64>) -> String {
    median.map_or("none".into(), frequency)
}

/// The survival of the samples at these places, if there are any.
pub fn survival(findings: &Findings, rows: &[usize]) -> Option<KaplanMeier> {
    let outcome = |&row: &usize| findings.samples[row].value.zip(findings.samples[row].event);
    let (times, events): (Vec<_>, Vec<_>) = rows.iter().filter_map(outcome).unzip();
    KaplanMeier::new(&times, &events).ok().filter(|_| !rows.is_empty())
}

/// Where a positive association means more: `in case`, or `with higher "age"`.
pub fn place(findings: &Findings, class: Option<usize>) -> String {
    let names = terms::classes(findings);
    match (findings.outcome.kind, class.or(findings.outcome.positive)) {
        (OutcomeKind::Class, Some(class)) => format!("in {}", names[class]),
        (OutcomeKind::Class, None) => "in one class".into(),
        (OutcomeKind::Ordinal, _) => format!("towards {}", names[names.len() - 1]),
        (OutcomeKind::Number, _) => format!("with higher {}", quoted(terms::label(findings))),
        (OutcomeKind::Survival, _) => "with higher risk".into(),
    }
}

/// The conditions of a gate, as the option `gate` takes them.
pub fn conditions(population: &Population) -> Vec<String> {
    population.gate.iter().flat_map(|gate| &gate.conditions).map(ToString::to_string).collect()
}

/// The gate, ready to paste into a shell or a call.
pub fn gate_arguments(population: &Population, spelling: Spelling) -> String {
    spelling.each(&BTreeMap::from([("gate", conditions(population))])).concat()
}

/// How well the gate picks the population out.
pub fn gate_quality(findings: &Findings, population: &Population) -> String {
    let Some(Gate { precision, recall, .. }) = &population.gate else {
        return "It has too few cells to fit a gate to.".into();
    };
    let after = if findings.config.preparation.gates.is_empty() { "" } else { ", added to those in use," };
    let is_poor = precision.min(*recall) < POOR_GATE;
    let lead = if is_poor { "No short gate picks it out well. The best" } else { "This gate" };
    format!(
        "{lead}{after} catches {} of its cells (recall), and {} of what it catches belongs to it (precision):",
        percent(*recall),
        percent(*precision),
    )
}

/// The cell types whose share passes the test, the clearest first.
pub fn differing_types(findings: &Findings) -> Vec<&TypeResult> {
    ranked_types(findings).into_iter().filter(|result| result.p_value < LEVEL).collect()
}

/// Every cell type, the one whose share differs most clearly first.
pub fn ranked_types(findings: &Findings) -> Vec<&TypeResult> {
    let mut types: Vec<_> = findings.cell_types.iter().collect();
    types.sort_by(|a, b| b.statistic.abs().total_cmp(&a.statistic.abs()));
    types
}

/// The markers whose mean within a cell type follows the outcome: `CD38 is higher in case (p = 0.004)`.
pub fn markers_within(findings: &Findings, result: &TypeResult) -> Option<String> {
    let clause = |MarkerResult { name, statistic, class, p_value }: &MarkerResult| {
        let way = if *statistic > 0.0 { "higher" } else { "lower" };
        format!("{name} is {way} {} ({})", place(findings, *class), p_equals(*p_value))
    };
    let clauses = in_prose(result.markers.iter().map(clause));
    (!clauses.is_empty()).then(|| format!("Within {}, {clauses}.", result.name))
}

/// What passes the tests on cell types: first their shares, and then the markers within them.
pub fn of_types(findings: &Findings) -> Vec<String> {
    let shares =
        differing_types(findings).into_iter().map(|result| Abundance::from(result).sentence(findings));
    shares
        .chain(ranked_types(findings).into_iter().filter_map(|result| markers_within(findings, result)))
        .collect()
}
