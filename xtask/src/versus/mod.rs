//! mscat beside its peers: the same input and threads, in the same run, each side at its best.

mod cells;
pub mod growth;
mod learning;
mod million;
mod peak;
mod reading;
mod sizes;
mod study;
mod surfaces;
mod tissue;
pub mod workbench;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
pub use workbench::Workbench;

#[derive(Clone, Copy, ValueEnum)]
pub enum Contest {
    /// `mscat evaluate` on 100 large FCS files, against FlowSOM and any earlier release
    Study,
    /// The same, against averaging every block
    Blocks,
    /// `mscat features --cohort` on genes, against `mscat evaluate`
    Genes,
    /// One block of 1,000 cells, against tuned NumPy
    Block,
    /// The approximate search, against the exact one and pynndescent
    Approximate,
    /// The time and memory of a million cells
    Million,
    /// `mscat features --order 3` on cells, against tuned NumPy
    Markov,
    /// The same on clouds where diffusion is slow or precision is hard
    Hard,
    /// The library on few and many points, dimensions and signals, against tuned NumPy
    Sizes,
    /// The exact search, against pykdtree and scikit-learn
    Neighbours,
    /// The headline kernels, against the machine's peak
    Peak,
    /// The spectral method, against tuned NumPy
    Spectral,
    /// The lowest eigenpairs, against SciPy's eigsh
    Eigen,
    /// A nearest-neighbour graph of 100,000 cells, against a SciPy pipeline
    Sparse,
    /// `mscat features --cohort`, against tuned NumPy on blocks of the same size
    Cohort,
    /// Diffusion condensation, against multiscale-phate
    Condense,
    /// Ridge, PCA and the tree, against scikit-learn
    Models,
    /// The RBF SVM, against scikit-learn
    Svm,
    /// Time series and images, against Kymatio on NumPy
    Kymatio,
    /// The same, against Kymatio on PyTorch
    KymatioTorch,
    /// Images of sizes that are not powers of two, against Kymatio on NumPy
    Images,
    /// Reading FCS, CSV and AnnData files and writing CSV, against the Python libraries for each
    Reading,
    /// The spatial features of a slide, against SciPy and Squidpy
    Tissue,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Which to run [default: all]
    contests: Vec<Contest>,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Default, clap::Args)]
pub struct Setup {
    /// A folder with cohorts/bcrxl_bodenmiller, cohorts/gbm_cytof_survival and faust [default: $MSCAT_DATA, or else simulated data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A Python with benches/peers/requirements.txt installed [default: $MSCAT_PYTHON, or else python3]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Threads for both sides [default: every core]
    #[arg(long, value_name = "COUNT")]
    threads: Option<std::num::NonZeroUsize>,
    /// Divide the size of the largest inputs by this
    #[arg(long, value_name = "FACTOR")]
    shrink: Option<std::num::NonZeroUsize>,
    /// Run each side again until it has had this many seconds [default: 3]
    #[arg(long, value_name = "SECONDS")]
    patience: Option<f64>,
    /// The `mscat` program of an earlier release, as one more peer
    #[arg(long, value_name = "PROGRAM")]
    earlier: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let bench = Workbench::new(&arguments.setup)?;
    let contests =
        if arguments.contests.is_empty() { Contest::value_variants() } else { &arguments.contests };
    contest(&bench, contests)
}

pub fn contest(bench: &Workbench, contests: &[Contest]) -> Result<()> {
    println!(
        "| job, on {} threads | mscat | peer | peer's time | ratio |\n|---|---|---|---|---|",
        bench.threads
    );
    for contest in contests {
        let outcome = match contest {
            Contest::Study => study::study(bench),
            Contest::Blocks => study::blocks(bench),
            Contest::Genes => study::genes(bench),
            Contest::Block => cells::block(bench),
            Contest::Approximate => million::approximate(bench),
            Contest::Million => million::memory(bench),
            Contest::Markov => cells::markov(bench),
            Contest::Hard => cells::hard(bench),
            Contest::Sizes => sizes::walks(bench).and_then(|()| sizes::spectra(bench)),
            Contest::Neighbours => sizes::neighbours(bench),
            Contest::Peak => peak::kernels(bench),
            Contest::Spectral => surfaces::spectral(bench),
            Contest::Eigen => surfaces::eigen(bench),
            Contest::Sparse => cells::sparse(bench),
            Contest::Cohort => cells::cohort(bench),
            Contest::Condense => cells::condense(bench),
            Contest::Models => learning::models(bench),
            Contest::Svm => learning::svm(bench),
            Contest::Kymatio => learning::kymatio(bench, "numpy", learning::USUAL_BATCHES),
            Contest::Images => learning::kymatio(bench, "numpy", learning::AWKWARD_IMAGES),
            Contest::KymatioTorch => learning::kymatio(bench, "torch", learning::USUAL_BATCHES),
            Contest::Reading => reading::reading(bench),
            Contest::Tissue => tissue::tissue(bench),
        };
        unless_missing(outcome)?;
    }
    Ok(())
}

/// Nothing, with a word to the user, if the work failed for lack of a peer or of real data.
pub fn unless_missing<T>(outcome: Result<T>) -> Result<Option<T>> {
    let message = outcome.as_ref().err().map(ToString::to_string).unwrap_or_default();
    let is_lack = |line: &&str| line.starts_with("ModuleNotFoundError") || *line == workbench::NO_DATA;
    let Some(missing) = message.lines().find(is_lack) else {
        return outcome.map(Some);
    };
    eprintln!("skipped: {missing}");
    Ok(None)
}

fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.0} µs", 1e6 * seconds),
        ..1.0 => format!("{:.1} ms", 1e3 * seconds),
        _ => format!("{seconds:.2} s"),
    }
}

fn print_row(job: &str, ours: f64, peer: &str, theirs: f64) {
    let (ratio, digits) = (theirs / ours, if theirs < ours { 2 } else { 1 });
    println!("| {job} | {} | {peer} | {} | {ratio:.digits$}x |", seconds(ours), seconds(theirs));
}
