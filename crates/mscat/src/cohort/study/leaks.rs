//! Ways in which a label could reach a model other than through the cells, and what closes each.

use std::collections::HashMap;

use mscat_classify::Design;
use mscat_formats::Format;

use super::content::Pattern;
use super::findings::LEVEL;
use super::survey::Survey;
use super::{Note, Study};
use crate::cohort::input::Labelling;
use crate::cohort::{Domain, Featuriser, Marker, Panel, Result, listed};

const SHUFFLES: usize = 199;

/// Takes out of the panel, and returns, the columns that number the rows or hold one value for each sample.
pub fn drop_unmeasured(panel: &mut Panel, surveys: &[Survey]) -> Vec<Marker> {
    let judged = surveys.iter().filter(|survey| survey.format != Some(Format::Shape));
    let judged: Vec<_> = judged.filter_map(|survey| survey.patterns.as_ref()).collect();
    let is_unmeasured = |&column: &usize| {
        let patterns: Vec<Pattern> = judged.iter().map(|patterns| patterns.of_column(column)).collect();
        let counters = patterns.iter().filter(|&&pattern| pattern == Pattern::Counter).count();
        let are_constant = patterns.iter().all(|pattern| matches!(pattern, Pattern::Constant(_)));
        2 * counters > patterns.len() || (are_constant && patterns.iter().any(|&other| other != patterns[0]))
    };
    let (dropped, kept): (Vec<_>, Vec<_>) = (0..panel.markers.len()).partition(is_unmeasured);
    if kept.is_empty() {
        return Vec::new();
    }
    let [dropped, kept] =
        [dropped, kept].map(|columns| columns.iter().map(|&at| panel.markers[at].clone()).collect());
    panel.markers = kept;
    dropped
}

impl Study<'_> {
    /// Names any copies, and uses equally many points of each sample if their number follows the label.
    pub(super) fn close_leaks(&mut self) {
        let name = |row: usize| &self.cohort.samples()[row].name;
        let pairs: Vec<_> =
            self.copies().map(|(first, copy)| format!("{} and {}", name(first), name(copy))).collect();
        if !pairs.is_empty() {
            let text = format!("These hold the same values, so no fold parts them: {}.", listed(pairs));
            self.notes.push(Note::warning(text));
        }

        // The mean of many blocks is less noisy than one, and skewed noise would tell the classes apart.
        let sizes: Vec<usize> = self.surveys.iter().map(|survey| survey.points).collect();
        let labelling = self.labelling();
        if let Featuriser::Points(points) = &mut self.featuriser
            && let (Domain::Blocks(_), Some(&fewest)) = (&points.domain, sizes.iter().min())
            && sizes.iter().any(|&size| size > fewest)
            && labelling
                .is_ok_and(|labelling| follows_label(&sizes, &labelling.design, self.config.transform.seed))
        {
            points.most_points = Some(fewest);
            self.notes.push(Note::warning(format!(
                "The number of points follows the label, by chance or not, so only {fewest} random points of each sample \
                 are used. That is the smallest sample's size; --cells leaves out smaller samples."
            )));
        }
    }

    /// The cohort's design, in which patients who share a sample's values count as one.
    pub(super) fn labelling(&self) -> Result<Labelling> {
        let labelling = self.cohort.labelling(&self.config)?;
        let design = &labelling.design;
        let mut patients = design.patients().to_vec();
        for (first, copy) in self.copies() {
            let (kept, merged) = (patients[first], patients[copy]);
            patients.iter_mut().filter(|patient| **patient == merged).for_each(|patient| *patient = kept);
        }
        let design = Design::new(
            design.labels().iter().map(|&class| &design.classes()[class]),
            patients.iter().map(|&patient| &design.patient_names()[patient]),
        )?;
        Ok(Labelling { design, ..labelling })
    }

    /// Each row that repeats an earlier one's values, after that row.
    pub(super) fn copies(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut firsts = HashMap::new();
        let rows = self.surveys.iter().enumerate();
        rows.map(move |(row, survey)| (*firsts.entry(survey.fingerprint).or_insert(row), row))
            .filter(|(first, row)| first != row)
    }
}

/// Whether the classes explain more of the sizes' logarithms than shuffled ones do or, as few samples allow few
/// shuffles, over half of their variance.
fn follows_label(sizes: &[usize], design: &Design, seed: u64) -> bool {
    let logs = ndarray::Array1::from_iter(sizes.iter().map(|&size| (size as f64).ln()));
    let logs = &logs - logs.mean().unwrap_or(0.0);
    let explained = |labels: &[usize]| {
        let mut classes = vec![(0.0, 0.0); design.classes().len()];
        for (&label, log) in labels.iter().zip(&logs) {
            classes[label] = (classes[label].0 + log, classes[label].1 + 1.0);
        }
        classes.iter().map(|&(sum, count)| sum * sum / f64::max(count, 1.0)).sum::<f64>() / logs.dot(&logs)
    };
    let observed = explained(design.labels());
    let as_far =
        (0..SHUFFLES).filter(|&draw| explained(&design.permuted_labels(seed, draw)) >= observed - 1e-12);
    observed > 0.5 || (1 + as_far.count()) as f64 <= LEVEL * (1 + SHUFFLES) as f64
}
