//! Experiments and side-by-side timings, as thin users of the public API.

mod calibrate;
mod cohorts;
mod dist;
mod experiments;
mod power;
mod versus;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the wheel, the source distribution and the binary of a release, into target/dist
    Dist,
    /// Run one of the papers' experiments
    Experiment(experiments::Arguments),
    /// Check p-values, intervals and verdicts on simulated cohorts
    Calibrate(calibrate::Arguments),
    /// Download a public data set and check it; the only command that uses the network
    Fetch {
        /// melanoma or mnist
        name: String,
        /// Where to put it [default: data/NAME]
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
    },
    /// Plant differences in samples with random labels, and see which methods find them
    Power(power::Arguments),
    /// Score the default model beside marker summaries on public cohorts
    Cohorts(cohorts::Arguments),
    /// Time mscat beside its peers
    Versus(versus::Arguments),
    /// Measure time and memory at ten times the usual size
    Growth(versus::Setup),
}

fn fetch(name: &str, folder: Option<PathBuf>) -> Result<()> {
    let folder = folder.unwrap_or_else(|| ["data", name].iter().collect());
    mscat_datasets::fetch(name, &folder, |address| eprintln!("downloading {address}"))?;
    println!("The files are whole. Pass `--data {}` to the experiment.", folder.display());
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Dist => dist::run(),
        Task::Experiment(arguments) => experiments::run(&arguments),
        Task::Calibrate(arguments) => calibrate::run(&arguments),
        Task::Fetch { name, data } => fetch(&name, data),
        Task::Power(arguments) => power::run(&arguments),
        Task::Cohorts(arguments) => cohorts::run(&arguments),
        Task::Versus(arguments) => versus::run(&arguments),
        Task::Growth(setup) => versus::growth::run(&setup),
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
