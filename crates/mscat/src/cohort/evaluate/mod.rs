//! Every method on the same folds, the populations, and other explanations of the result.

mod architecture;
mod by_type;
mod confounders;
mod dates;
mod explain;
mod findings;
mod lineup;
mod nesting;
mod populations;
mod suspects;

pub use architecture::{Architecture, Arrangement, Niche, Niches, Picture, PicturedCell, Relation};
pub use by_type::{MarkerResult, TypeResult};
pub use confounders::{Confounder, Recheck};
pub(super) use explain::explain;
pub use explain::{Explanation, Importance};
pub use findings::{Findings, MethodResult, Protocol, SampleScore};
pub(super) use lineup::{COMBINED, Goal, Lineup};
use mscat_classify::{Comparison, FeatureView, Fold, Performance, Splits, ValidationPlan, compare};
use mscat_progress::Watcher;
pub(super) use populations::search;
pub use populations::{CellScores, PopulationSearch};
pub use suspects::{Factor, Sign};

use self::confounders::Inquiry;
use self::findings::{FirstView, WITHOUT_COVARIATES};
use super::config::{ClassifierKind, Config};
use super::error::Result;
use super::inspect::{Inspected, Tube};
use super::views::{Role, SCATTERING, SUMMARIES};
use crate::Row;

/// Cross-validates the model beside the views that are named or, with no list, beside all.
pub(super) fn evaluate(
    inspected: &Inspected,
    config: &Config,
    beside: Option<&[&str]>,
    watcher: Watcher<'_>,
) -> Result<Findings> {
    let Inspected { cohort, tubes, .. } = inspected;
    let labelling = inspected.labelling(config)?;
    let folds = config.folds_of(&labelling.design)?;
    let suspects = suspects::suspects(inspected, &labelling, config)?;
    let lineup =
        Lineup::measure(inspected, &labelling, config, Goal::Evaluate { folds: &folds, beside }, watcher)?;
    let tables = lineup.tables()?;
    let testing =
        |splits, permutations| ValidationPlan { splits, permutations, resampling: config.resampling() };
    let plan = testing(Splits::Dealt(config.splitting(&labelling.design)), config.permutations);
    let comparison = compare(&labelling.design, &tables, &plan, watcher)?;

    let summary = lineup.entries.iter().position(|entry| SUMMARIES.contains(&entry.view.name));
    let alone = comparison.covariates.as_ref().map_or(&comparison.headline, |adjusted| &adjusted.without);
    let methods = methods(&lineup, lineup.lone(&labelling), &comparison);
    let sizes: Vec<usize> = tubes.iter().flat_map(Tube::sizes).collect();
    let featurisers = tubes.iter().map(|tube| tube.featuriser.clone()).collect();
    let mut findings = Findings::new(cohort, &sizes, &labelling, featurisers, methods, config);
    findings.protocol.folds = folds.len() / findings.protocol.repeats;
    findings.protocol.has_copies = !inspected.copies.is_empty();
    findings.notes.clone_from(&inspected.notes);
    findings.gain_over_summary = summary.and_then(|place| alone.gain_over(&comparison.views[place]));
    findings.gain_over_covariates = comparison.covariates.as_ref().and_then(|adjusted| adjusted.gain);
    findings.gain_from_position =
        architecture::gain_from_position(&labelling.design, &lineup, &tables, alone, &plan, watcher)?;
    let (first, entry) = (&tables[0], &lineup.entries[0]);
    let is_scattering = entry.view.name == SCATTERING && entry.model() == ClassifierKind::Ridge;
    findings.first_view =
        Some(FirstView { table: first.table.clone(), learner: first.learner.clone(), is_scattering });

    // Other folds take the tables of all samples, which were made without a look at the outcome.
    let rechecked: Vec<usize> =
        (0..tables.len()).filter(|&place| tables[place].blended || Some(place) == summary).collect();
    let plain: Vec<FeatureView> =
        rechecked.iter().map(|&place| FeatureView { fold_tables: None, ..tables[place].clone() }).collect();
    let (design, name) =
        (labelling.design.clone().without_covariates(), findings.samples_alone().name.clone());
    let recheck = |folds: Vec<Fold>| {
        let again = compare(&design, &plain, &testing(Splits::Given(folds), 0), watcher)?;
        let row = |name: &str, performance| Row::of(name, performance, labelling.outcome.positive);
        let summaries = rechecked.iter().zip(&again.views).filter(|&(&place, _)| Some(place) == summary);
        let summaries =
            summaries.map(|(&place, performance)| row(lineup.entries[place].view.name, performance));
        Ok(std::iter::once(row(&name, &again.headline)).chain(summaries).collect())
    };
    let inquiry = Inquiry { labelling: &labelling, samples: cohort.samples(), config, recheck: &recheck };
    findings.confounders = inquiry.confounders(suspects, &mut findings.notes)?;

    if let Some((search, populations)) = search(tubes, &lineup.measurements, &labelling, config, watcher)? {
        findings.search = Some(search);
        findings.populations = populations;
    }
    for (tube, measurements) in tubes.iter().zip(&lineup.measurements) {
        findings.cell_types.extend(by_type::by_type(tube, measurements, &labelling, config, watcher)?);
    }
    findings.architecture = architecture::architecture(tubes, &lineup, &labelling, config, watcher)?;
    Ok(findings)
}

/// The rows of the results: the model first, then its views, then all the others.
fn methods(lineup: &Lineup, lone: Option<usize>, comparison: &Comparison) -> Vec<MethodResult> {
    let method = |name, role, reads, performance: &Performance| MethodResult {
        name,
        role,
        reads,
        model: ClassifierKind::Ridge,
        weight: None,
        performance: performance.clone(),
    };
    let of_entry = |place: usize| {
        let entry = &lineup.entries[place];
        let role =
            if entry.view.role == Role::View && !entry.is_blended { Role::Baseline } else { entry.view.role };
        let weight = (entry.is_blended && lone.is_none()).then_some(comparison.weights[place]);
        MethodResult {
            model: entry.model(),
            weight,
            ..method(entry.view.name, role, entry.view.reads, &comparison.views[place])
        }
    };
    let mut methods = match (lone, &comparison.covariates) {
        (Some(place), _) => vec![MethodResult {
            role: Role::View,
            performance: comparison.headline.clone(),
            ..of_entry(place)
        }],
        (None, None) => {
            vec![method(COMBINED, Role::Combined, "the views below, blended", &comparison.headline)]
        }
        (None, Some(adjusted)) => vec![
            method(
                COMBINED,
                Role::Combined,
                "the covariates, and the views below, blended",
                &comparison.headline,
            ),
            method("covariates", Role::Covariates, "the covariates alone", &adjusted.alone),
            method(WITHOUT_COVARIATES, Role::Combined, "the views below, blended", &adjusted.without),
        ],
    };
    methods.extend((0..lineup.entries.len()).filter(|&place| Some(place) != lone).map(of_entry));
    methods
}
