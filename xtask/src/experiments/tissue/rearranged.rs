//! Classes of equal composition, in one of which two types are rearranged.

use anyhow::Result;
use mscat::Row;
use mscat::cohort::{Arrangement, Config, Findings, Relation};
use mscat_datasets::tissue::{Image, generator};
use rand::Rng;
use rand::seq::SliceRandom;

use super::images::{Tissues, score};
use super::mean;

#[derive(Clone, Copy)]
enum Change {
    /// Two common types form patches this many cells across. In the other class they are mixed.
    Segregate(f64),
    /// One scarce type moves next to another. In the other class the tissue is untouched.
    Attract,
}

const CHANGES: [(&str, Change); 4] = [
    ("short", Change::Segregate(3.0)),
    ("middle", Change::Segregate(8.0)),
    ("long", Change::Segregate(20.0)),
    ("attracted", Change::Attract),
];

impl Change {
    fn apply(self, tissues: &Tissues, image: &mut Image, is_changed: bool, random: &mut impl Rng) {
        let (common, [moved, anchor]) = (&tissues.common, tissues.scarce);
        match (self, is_changed) {
            (Self::Segregate(cells), true) => {
                image.gather(common[0], common, cells * tissues.spacing, random)
            }
            (Self::Segregate(_), false) => image.mix(common, random),
            (Self::Attract, true) => image.attract(moved, anchor, random),
            (Self::Attract, false) => {}
        }
    }

    /// Whether an arrangement is one that this change makes.
    fn explains(self, tissues: &Tissues, found: &Arrangement) -> bool {
        let (types, relations) = match self {
            Self::Segregate(_) => (tissues.common, &[Relation::Cluster, Relation::Avoid][..]),
            Self::Attract => (tissues.scarce, &[Relation::Mix][..]),
        };
        let is_moved = |name: &String| types.iter().any(|&own| tissues.types[own] == *name);
        found.signals.iter().all(is_moved) && relations.contains(&found.relation)
    }
}

/// Prints a table, and gives the rows of each change's first draw.
pub fn run(tissues: &Tissues, quick: bool) -> Result<Vec<Row>> {
    let draws = if quick { 1 } else { 5 };
    let config = Config { positive: Some("changed".into()), permutations: 199, ..Config::default() };
    let (name, images) = (tissues.name, tissues.images.len());
    println!("{name}, rearranged: {images} images, {draws} draws, cells {:.0} apart\n", tissues.spacing);
    println!(
        "| change | patch width | least `spatial` | `combined` | `cell_types` | `spatial_shuffled` | position adds | \
         right types first | distance named |\n|---|---|---|---|---|---|---|---|---|"
    );
    let mut rows = Vec::new();
    for (place, (name, change)) in CHANGES.into_iter().enumerate() {
        let draw = |draw: usize| {
            let random = &mut generator((place * 100 + draw) as u64);
            let mut images = tissues.images.clone();
            images.shuffle(random);
            for (place, image) in images.iter_mut().enumerate() {
                change.apply(tissues, image, place % 2 == 1, random);
            }
            tissues.evaluate(&images, &config)
        };
        let all: Vec<Findings> = (0..draws).map(draw).collect::<Result<_>>()?;
        let scores = |row| all.iter().map(move |findings| score(findings, row));
        let clearest = all.iter().filter_map(|findings| findings.architecture.as_ref()?.differing().first());
        let right: Vec<_> = clearest.filter(|found| change.explains(tissues, found)).collect();
        let distances = || right.iter().map(|found| found.distance);
        let width = match change {
            Change::Segregate(cells) => format!("{:.0}", cells * tissues.spacing),
            Change::Attract => String::new(),
        };
        println!(
            "| {name} | {width} | {:.2} | {:.2} | {:.2} | {:.2} | {} | {} | {:.0} to {:.0}{} |",
            scores("spatial").fold(1.0, f64::min),
            mean(scores("combined")),
            mean(scores("cell_types")),
            mean(scores("spatial_shuffled")),
            all.iter().filter(|findings| findings.position_adds() == Some(true)).count(),
            right.len(),
            distances().fold(f64::NAN, f64::min),
            distances().fold(f64::NAN, f64::max),
            if right.iter().any(|found| found.may_reach_further) { " or more" } else { "" },
        );
        rows.extend(
            all[0].rows.iter().map(|row| Row { name: format!("{name}/{}", row.name), ..row.clone() }),
        );
    }
    println!();
    Ok(rows)
}
