//! Where the cells lie.

use mscat::cohort::Findings;

use super::markup::{card, gallery, long_table, paragraph, section};
use crate::Table;
use crate::cohort::figures;
use crate::cohort::words::tissue;
use crate::markup::each;
use crate::prose::{counted, in_prose, p_equals, percent};
use crate::table::row;

/// A niche is described by this many of its types or markers.
const MOST_NAMED: usize = 3;

pub fn arrangement(findings: &Findings) -> Option<String> {
    let architecture = findings.architecture.as_ref()?;
    let lead = format!(
        "Cell types and markers were tested for whether they cluster, mix or avoid each other in a way that follows the \
         outcome: {} in all, at each distance. The p-values allow for all those tests.",
        counted(architecture.tested.len(), "pair"),
    );
    let words = match &tissue::arrangements(findings)[..] {
        [] => {
            let best = &architecture.tested[0];
            let text = format!(
                "No arrangement passes the test. The images are scored by the best, that of {} ({}), and any \
                 difference between them may be chance.",
                tissue::subject(best),
                p_equals(best.p_value),
            );
            card(false, &paragraph(&text))
        }
        sentences => each(sentences, |sentence| paragraph(sentence)),
    };
    let niches = &architecture.niches;
    let usual: Vec<f64> = (0..niches.signals.len())
        .map(|signal| niches.each.iter().map(|niche| niche.share * niche.means[signal]).sum())
        .collect();
    let are_types = findings.featurisers[0].points().is_some_and(|points| points.panel.cell_types.len() > 1);
    let rows = niches.each.iter().enumerate().map(|(place, niche)| {
        let excess = |signal: usize| niche.means[signal] - usual[signal];
        let mut rich: Vec<usize> = (0..usual.len()).filter(|&signal| excess(signal) > 0.0).collect();
        rich.sort_by(|&a, &b| excess(b).total_cmp(&excess(a)));
        let named = |&signal: &usize| match are_types {
            true => format!("{} ({})", niches.signals[signal], percent(niche.means[signal])),
            false => niches.signals[signal].clone(),
        };
        row![place + 1, percent(niche.share), in_prose(rich.iter().take(MOST_NAMED).map(named))]
    });
    let (images, profiles): (Vec<_>, Vec<_>) =
        figures::of_tissue(findings).into_iter().partition(|figure| figure.name.starts_with("tissue-"));
    let body = [
        each(tissue::gain(findings), |sentence| paragraph(&sentence)),
        words,
        format!("<div class=images>{}</div>", gallery(&images)),
        gallery(&profiles),
        paragraph(
            "Cells with like surroundings form a niche. The niches were found without a look at the outcome.",
        ),
        long_table("The niches", &Table::new(["Niche", "Share of cells", "Rich in"], rows)),
    ];
    Some(section("tissue", "Arrangement in the tissue", &lead, &body.concat()))
}
