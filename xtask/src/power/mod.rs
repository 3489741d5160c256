//! What size of difference the default model finds: spike-ins on samples with random labels, beside other methods.

mod background;
mod peers;
mod spikes;
mod tables;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use self::background::{Background, SAMPLES};
use self::peers::Peers;
use self::spikes::Kind;
use self::tables::{Method, Series, our_methods, peer_methods, print_aucs, print_populations};
use self::trial::Trial;
use crate::versus::workbench::or_variable;

/// Each kind at the strength where its best view reaches about 0.95, on 5,000 cells per sample of ball_relapse_flow.
const KINDS: [(Kind, f64); 5] = [
    (Kind::Rare, 0.0016),
    (Kind::Subset, 2.2),
    (Kind::Correlation, 1.2),
    (Kind::Global, 0.12),
    (Kind::Shape, 0.42),
];
/// Rare populations, of which the first is the project's target.
const SHARES: [(Kind, f64); 4] =
    [(Kind::Rare, 0.005), (Kind::Rare, 0.0016), (Kind::Rare, 0.001), (Kind::Scattered, 0.005)];

#[derive(clap::Args)]
pub struct Arguments {
    /// Plant only this kind of difference
    #[arg(requires = "strength")]
    kind: Option<Kind>,
    /// Its strength
    strength: Option<f64>,
    /// A cohort's folder, or one with cohorts/ball_relapse_flow [default: $MSCAT_DATA, or else simulated cells]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A Python with benches/peers/requirements.txt, and flowsom and cna if wanted [default: $MSCAT_PYTHON, or else no peers]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Cohorts to draw for each row [default: 10]
    #[arg(long, value_name = "COUNT")]
    trials: Option<NonZeroUsize>,
    /// The seed of the first cohort
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// One small cohort for each row, to see that everything runs; the figures then mean little
    #[arg(long)]
    quick: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let cells = if arguments.quick { 400 } else { 5000 };
    let background = match or_variable(&arguments.data, "MSCAT_DATA") {
        Some(data) => Background::read(&data, cells)?,
        None => Background::simulated(cells),
    };
    let chosen: Vec<(Kind, f64)> = arguments.kind.zip(arguments.strength).into_iter().collect();
    ensure!(
        chosen.iter().all(|(_, strength)| (0.0..=100.0).contains(strength)),
        "the strength must be from 0 to 100"
    );
    println!(
        "Simulated differences, planted in {SAMPLES} samples of up to {cells} cells from {}.",
        background.origin
    );
    println!(
        "Cohorts behind each figure: {}, with samples, labels and markers drawn afresh.",
        arguments.trials()
    );

    let python = or_variable(&arguments.python, "MSCAT_PYTHON");
    let mut peers = python.is_some().then(Peers::new).transpose()?;
    let kinds =
        measure(&background, if chosen.is_empty() { &KINDS } else { &chosen }, arguments, peers.as_mut())?;
    let mut methods = our_methods(&kinds);
    match peers.zip(python) {
        Some((peers, python)) => methods.extend(peer_methods(&peers.score(&python)?, arguments.trials())),
        None => methods.push(Method { name: "peers (pass `--python`)".into(), aucs: None }),
    }
    print_aucs(&kinds, &methods);
    if chosen.is_empty() {
        print_populations(&measure(&background, &SHARES, arguments, None)?);
    } else if matches!(kinds[0].kind, Kind::Rare | Kind::Scattered) {
        print_populations(&kinds);
    }
    Ok(())
}

impl Arguments {
    fn trials(&self) -> usize {
        self.trials.map_or(if self.quick { 1 } else { 10 }, NonZeroUsize::get)
    }
}

fn measure(
    background: &Background,
    differences: &[(Kind, f64)],
    arguments: &Arguments,
    mut peers: Option<&mut Peers>,
) -> Result<Vec<Series>> {
    let bar = ProgressBar::new((differences.len() * arguments.trials()) as u64);
    let mut all = Vec::new();
    for &(kind, strength) in differences {
        let mut trials = Vec::new();
        for number in 0..arguments.trials() as u64 {
            let seed = arguments.seed.wrapping_add(number).wrapping_add((kind as u64) << 32);
            let trial = Trial::draw(background, kind, strength, seed);
            let scores = trial.evaluate(if arguments.quick { 1 } else { 2 })?;
            if let Some(peers) = &mut peers {
                peers.add(&trial, &scores.folds)?;
            }
            trials.push(scores);
            bar.inc(1);
        }
        all.push(Series { kind, strength, trials });
    }
    bar.finish_and_clear();
    Ok(all)
}
