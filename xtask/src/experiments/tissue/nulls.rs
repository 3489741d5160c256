//! Classes that differ in something other than arrangement.

use std::f64::consts::TAU;

use anyhow::Result;
use mscat::cohort::{Config, LEVEL};
use mscat_datasets::tissue::{Image, SHARES, generator};
use ndarray::{Axis, array};
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::images::{Tissues, score};
use super::mean;

const IMAGES: usize = 24;
/// Small images make many cohorts affordable, and are where a bias would be largest.
const CELLS: usize = 400;

#[derive(Clone, Copy)]
enum Difference {
    /// Types are drawn at random on the images' positions, with one twice as common in the second class.
    Shares,
    /// The same shares, in simulated nests and aggregates.
    SharesInNests,
    /// The second class loses half of the cells of one type.
    Depletion,
    Offset,
    Rotation,
    /// The second class's images have three times the area.
    Size,
    /// The same area, in which the first class keeps a third of the cells.
    Count,
}

/// Each difference, with the number of cohorts that test it.
const TRIALS: [(&str, Difference, usize); 7] = [
    ("shares, types at random", Difference::Shares, 400),
    ("shares, simulated nests", Difference::SharesInNests, 400),
    ("one type depleted", Difference::Depletion, 400),
    ("offset", Difference::Offset, 100),
    ("rotation", Difference::Rotation, 100),
    ("image size", Difference::Size, 100),
    ("cell count", Difference::Count, 100),
];

impl Difference {
    fn image(self, tissues: &Tissues, whole: &Image, is_changed: bool, random: &mut impl Rng) -> Image {
        let mut shares = SHARES;
        shares[2] *= if is_changed { 2.0 } else { 1.0 };
        let cells = match (self, is_changed) {
            (Self::Count, _) | (Self::Size, true) => 3 * CELLS,
            _ => CELLS,
        };
        let image = window(whole, cells, random);
        match (self, is_changed) {
            (Self::Shares, _) => image.redrawn(&shares, random),
            (Self::SharesInNests, _) => Image::structured(CELLS, &shares, random),
            (Self::Depletion, true) => {
                image.filtered(|_, own| own != tissues.common[1] || random.gen_bool(0.5))
            }
            (Self::Offset, true) => Image { positions: image.positions + 1e3 * tissues.spacing, ..image },
            (Self::Rotation, true) => {
                let (sin, cos) = (TAU / 10.0).sin_cos();
                Image { positions: image.positions.dot(&array![[cos, sin], [-sin, cos]]), ..image }
            }
            (Self::Count, false) => image.filtered(|_, _| random.gen_bool(1.0 / 3.0)),
            _ => image,
        }
    }
}

/// The cells that are nearest to a random one.
fn window(image: &Image, cells: usize, random: &mut impl Rng) -> Image {
    let centre = image.positions.row(random.gen_range(0..image.types.len()));
    let distances = (&image.positions - &centre).pow2().sum_axis(Axis(1));
    let reach = *distances.to_vec().select_nth_unstable_by(cells - 1, f64::total_cmp).1;
    let mut distances = distances.into_iter();
    image.filtered(|_, _| distances.next().is_some_and(|distance| distance <= reach))
}

pub fn run(tissues: &Tissues, quick: bool) -> Result<()> {
    let config = Config { repeats: 2, permutations: 99, ..Config::default() };
    println!("{}, with no difference in arrangement: {IMAGES} images of {CELLS} cells\n", tissues.name);
    println!(
        "| the classes differ in | cohorts | gain from position, p < 0.05 | an arrangement is named | mean `spatial` | \
         mean `cell_types` |\n|---|---|---|---|---|---|"
    );
    for (place, (name, difference, cohorts)) in TRIALS.into_iter().enumerate() {
        let trial = |draw: usize| {
            let random = &mut generator((place * 10_000 + draw) as u64);
            let mut chosen: Vec<&Image> = tissues.images.iter().collect();
            chosen.shuffle(random);
            let image = |(place, whole)| difference.image(tissues, whole, place % 2 == 1, random);
            let images: Vec<Image> = chosen.into_iter().take(IMAGES).enumerate().map(image).collect();
            let findings = tissues.evaluate(&images, &config)?;
            let gains = findings.gain_from_position.and_then(|gain| gain.p_value).is_some_and(|p| p < LEVEL);
            let names = findings.architecture.as_ref().is_some_and(|found| !found.differing().is_empty());
            Ok([gains.into(), names.into(), score(&findings, "spatial"), score(&findings, "cell_types")])
        };
        let cohorts = if quick { cohorts / 50 } else { cohorts };
        let all: Vec<[f64; 4]> = (0..cohorts).into_par_iter().map(trial).collect::<Result<_>>()?;
        let [gains, names, spatial, shares] = [0, 1, 2, 3].map(|at| mean(all.iter().map(|one| one[at])));
        let [gains, names] = [gains, names].map(|share| 100.0 * share);
        println!("| {name} | {cohorts} | {gains:.1}% | {names:.1}% | {spatial:.2} | {shares:.2} |");
    }
    println!();
    Ok(())
}
