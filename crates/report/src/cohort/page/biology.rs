//! Which cells differ: the populations, their map, and the user's own cell types.

use mscat::cohort::{Findings, TypeResult};
use mscat::options::Spelling;

use super::markup::{card, code, folded, gallery, long_table, paragraph, section};
use crate::Table;
use crate::chart::colour;
use crate::cohort::figures;
use crate::cohort::words::populations::{self, Abundance, gate_arguments, gate_quality, ranked_types};
use crate::cohort::words::{problems, terms};
use crate::markup::{Text, each};
use crate::prose::{counted, frequency, in_prose, p_equals, p_value};
use crate::table::row;

/// Populations after these are folded away.
const MOST_OPEN: usize = 3;
/// So are sentences on cell types after these.
const MOST_SENTENCES: usize = 6;

pub fn populations(findings: &Findings, spelling: Spelling) -> Option<String> {
    let (search, count) = (findings.search.as_ref()?, findings.populations.len());
    let tested = counted(search.neighbourhoods, "neighbourhood");
    let lead = format!(
        "The cells of all samples were laid on one map, and {tested} of every size were tested for whether their share \
         of a sample follows the outcome. The p-values allow for all those tests."
    );
    if count == 0 {
        let text = format!(
            "No population passes the test, so none is shown. The best neighbourhood has {}.",
            p_equals(search.p_value)
        );
        return Some(section("populations", "Populations", &lead, &card(false, &paragraph(&text))));
    }
    let lead = lead + " These samples chose the populations, so expect smaller differences in new ones.";
    let open = each(0..count.min(MOST_OPEN), |index| {
        format!(
            "<article><h3>{}</h3>{}</article>",
            heading(findings, index),
            population(findings, index, spelling)
        )
    });
    let others = each(MOST_OPEN..count, |index| {
        let (heading, body) = (heading(findings, index), population(findings, index, spelling));
        format!("<details class=population><summary><h3>{heading}</h3></summary>{body}</details>")
    });
    Some(section("populations", "Populations", &lead, &(caveat(findings) + &open + &others)))
}

fn caveat(findings: &Findings) -> String {
    let factors = [problems::inseparable(findings), problems::doubts(findings)].concat();
    let text =
        format!("The outcome also follows {}, which may be why these cells differ.", in_prose(&factors));
    if factors.is_empty() { String::new() } else { card(true, &paragraph(&text)) }
}

fn heading(findings: &Findings, index: usize) -> String {
    let abundance = Abundance::from(&findings.populations[index]);
    format!(
        "<span class=badge style='background:{}'>{}</span>{} <span class=direction>{} {}</span>",
        colour::of_series(index),
        index + 1,
        Text(abundance.name),
        if abundance.is_higher { "▲ more" } else { "▼ fewer" },
        Text(&populations::place(findings, abundance.class)),
    )
}

fn population(findings: &Findings, index: usize, spelling: Spelling) -> String {
    let population = &findings.populations[index];
    let words =
        format!("{} {}", Abundance::from(population).sentence(findings), gate_quality(findings, population));
    let gate = each(&population.gate, |_| code(&gate_arguments(population, spelling)));
    paragraph(&words) + &gate + &gallery(&figures::population(findings, index))
}

pub fn map(findings: &Findings) -> Option<String> {
    let maps = figures::cell_maps(findings);
    let lead = "Cells with like markers lie together. Both maps show the same cells in the same places, and the \
                distances between far groups mean little.";
    (!maps.is_empty()).then(|| section("cells", "Map of the cells", lead, &gallery(&maps)))
}

pub fn cell_types(findings: &Findings) -> Option<String> {
    findings.cell_types.first()?;
    let sentences = populations::of_types(findings);
    let (first, others) = sentences.split_at(sentences.len().min(MOST_SENTENCES));
    let paragraphs = |sentences: &[String]| each(sentences, |sentence| paragraph(sentence));
    let words = match (first, others) {
        ([], _) => card(false, &paragraph("No cell type passes the test, in its share or in any marker.")),
        (_, []) => paragraphs(first),
        _ => paragraphs(first) + &folded(&format!("{} more", others.len()), &paragraphs(others)),
    };
    let lead = "Each type's share of a sample was tested against the outcome, and so was each marker's mean within \
                it. The p-values allow for the number of tests.";
    let body =
        words + &gallery(&figures::cell_types(findings)) + &long_table("Every cell type", &shares(findings));
    Some(section("cell-types", "Cell types", lead, &body))
}

/// Each type's median share in each class, or in all samples if there are no classes.
fn shares(findings: &Findings) -> Table {
    let classes = terms::classes(findings);
    let line = |result: &TypeResult| {
        let abundance = Abundance::from(result);
        let mut line = row![abundance.name, p_value(abundance.p_value)];
        line.extend(row![abundance.median(0..abundance.shares.len()).map(frequency)]);
        line.extend(
            (0..classes.len())
                .map(|class| abundance.median_in(findings, |own| own == class).map(frequency).into()),
        );
        line
    };
    let header = ["Cell type", "p", "Median share"].map(String::from);
    let header = header.into_iter().chain(classes.iter().map(|class| format!("In {class}")));
    Table::new(header, ranked_types(findings).into_iter().map(line))
}
