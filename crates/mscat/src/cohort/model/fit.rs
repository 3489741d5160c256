//! Fitting a model to every sample.

use mscat_classify::Predictor;
use mscat_progress::Watcher;

use super::Model;
use super::cautions::Training;
use super::record::{Chart, Record, Rule, TubeRecord, hexadecimal};
use crate::cohort::config::Config;
use crate::cohort::error::Result;
use crate::cohort::evaluate::{Goal, Lineup, search};
use crate::cohort::inspect::Inspected;

pub fn fit(inspected: &Inspected, config: &Config, watcher: Watcher<'_>) -> Result<Model> {
    let labelling = inspected.labelling(config)?;
    config.folds_of(&labelling.design)?;
    let lineup = Lineup::measure(inspected, &labelling, config, Goal::Fit, watcher)?;
    let predictor =
        Predictor::fit(&labelling.design, &lineup.tables()?, &config.splitting(&labelling.design), watcher)?;
    let found = search(&inspected.tubes, &lineup.measurements, &labelling, config, watcher)?;
    let chart = |tube: usize| {
        let (search, populations) = found.as_ref()?;
        let charted = search.tubes[tube].clone()?;
        let own = &populations[charted.first..][..charted.membership.populations()];
        let populations = own.iter().map(|population| population.name.clone()).collect();
        Some(Chart { atlas: charted.atlas, membership: charted.membership, populations })
    };
    let views = || lineup.entries.iter().map(|entry| entry.view);
    let tubes =
        inspected.tubes.iter().zip(&lineup.measurements).enumerate().map(|(place, (tube, measured))| {
            TubeRecord {
                featuriser: tube.featuriser.without_technical_channels(),
                markers: tube.markers.clone(),
                views: views().filter(|view| measured.has(view)).map(|view| view.name.into()).collect(),
                fillings: measured.fillings.clone(),
                chart: chart(place),
                training: Training::of(&tube.featuriser, &measured.features),
            }
        });
    let outlines = inspected.tubes.iter().flat_map(|tube| &tube.outlines);
    Ok(Model(Record {
        data: inspected.cohort.provenance(),
        config: config.clone(),
        pooled_by: labelling.group.clone().filter(|_| labelling.pools()),
        outcome: labelling.outcome,
        covariates: labelling.covariates,
        tubes: tubes.collect(),
        views: views().map(|view| view.name.into()).collect(),
        rule: Rule::Blend(Box::new(predictor)),
        fingerprints: outlines.map(|outline| hexadecimal(outline.fingerprint)).collect(),
    }))
}
