//! A scratch folder, and clocks for our binary, our library and the peers' scripts.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mscat::formats::{NpyElement, write_npy};
use ndarray::{ArrayView, Dimension};

use super::Setup;

/// Each side runs again until it has had this many seconds.
static PATIENCE: OnceLock<f64> = OnceLock::new();
const MOST_RUNS: usize = 30;
pub const NO_DATA: &str = "a contest needs --data";

pub struct Workbench {
    pub data: Option<PathBuf>,
    pub threads: usize,
    python: PathBuf,
    binary: PathBuf,
    earlier: Option<PathBuf>,
    shrink: usize,
    folder: tempfile::TempDir,
}

pub fn workspace() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The least of the seconds that `run` reports.
fn best_of(mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut best) = (Instant::now(), run()?);
    for _ in (1..MOST_RUNS).take_while(|_| start.elapsed().as_secs_f64() < *PATIENCE.get().unwrap_or(&3.0)) {
        best = best.min(run()?);
    }
    Ok(best)
}

/// The best time of a call.
pub fn time<T, E: Into<anyhow::Error>>(mut call: impl FnMut() -> Result<T, E>) -> Result<f64> {
    best_of(|| {
        let start = Instant::now();
        std::hint::black_box(call().map_err(Into::into)?);
        Ok(start.elapsed().as_secs_f64())
    })
}

/// The path that was given, or else the one in an environment variable.
pub fn or_variable(given: &Option<PathBuf>, name: &str) -> Option<PathBuf> {
    given.clone().or_else(|| env::var_os(name).map(PathBuf::from))
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

impl Workbench {
    pub fn new(setup: &Setup) -> Result<Self> {
        if let Some(cargo) = env::var_os("CARGO") {
            output_of(
                Command::new(cargo).args(["build", "--release", "--bin", "mscat"]).current_dir(workspace()),
            )?;
        }
        let threads = setup.threads.map_or_else(std::thread::available_parallelism, Ok)?.get();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        setup.patience.map(|seconds| PATIENCE.set(seconds));
        Ok(Self {
            data: or_variable(&setup.data, "MSCAT_DATA").map(std::path::absolute).transpose()?,
            threads,
            python: or_variable(&setup.python, "MSCAT_PYTHON")
                .map_or(Ok("python3".into()), std::path::absolute)?,
            binary: env::current_exe()?.with_file_name(format!("mscat{}", env::consts::EXE_SUFFIX)),
            earlier: setup.earlier.as_ref().map(std::path::absolute).transpose()?,
            shrink: setup.shrink.map_or(1, Into::into),
            folder: tempfile::tempdir()?,
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn save<T: NpyElement, D: Dimension>(&self, name: &str, array: ArrayView<'_, T, D>) -> Result<()> {
        Ok(write_npy(File::create(self.path(name))?, array)?)
    }

    pub fn shrunk(&self, size: usize) -> usize {
        size.div_ceil(self.shrink)
    }

    /// Has benches/inputs.py write one of its inputs.
    pub fn write(&self, input: &str, sizes: &str) -> Result<()> {
        output_of(self.script("inputs.py").arg(input).args(sizes.split_whitespace())).map(drop)
    }

    /// The same, for an input that is made from real cells.
    pub fn write_from_data(&self, input: &str, sizes: &str) -> Result<()> {
        let data = self.data.as_ref().context(NO_DATA)?;
        output_of(self.script("inputs.py").arg(input).arg(data).args(sizes.split_whitespace())).map(drop)
    }

    fn script(&self, name: &str) -> Command {
        let mut command = Command::new(&self.python);
        command.arg(workspace().join("benches").join(name)).current_dir(&self.folder);
        command
    }

    /// The best time of the whole `mscat` process: starting, reading, computing and writing.
    pub fn process(&self, arguments: &str) -> Result<f64> {
        self.process_on(arguments, &[])
    }

    /// The same, with files from outside the scratch folder as the last arguments.
    pub fn process_on(&self, arguments: &str, files: &[&Path]) -> Result<f64> {
        self.time_program(&self.binary, arguments, files)
    }

    /// The best time of an earlier release's process, if one was given.
    pub fn earlier_process(&self, arguments: &str) -> Result<Option<f64>> {
        self.earlier.as_ref().map(|program| self.time_program(program, arguments, &[])).transpose()
    }

    fn time_program(&self, program: &Path, arguments: &str, files: &[&Path]) -> Result<f64> {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).args(files).arg(format!("--threads={}", self.threads));
        time(|| output_of(command.current_dir(&self.folder).stdout(Stdio::null())))
    }

    /// The best time of the `mscat` process, and its peak memory in MB.
    pub fn footprint(&self, arguments: &str) -> Result<[f64; 2]> {
        let mut command = self.script("footprint.py");
        command.arg(&self.binary);
        command.args(arguments.split_whitespace()).arg(format!("--threads={}", self.threads));
        let mut memory = 0.0;
        let seconds = best_of(|| {
            let printed = output_of(&mut command)?;
            let (seconds, peak) = printed.trim().split_once(' ').context("footprint.py printed nothing")?;
            memory = peak.parse()?;
            Ok(seconds.parse()?)
        })?;
        Ok([seconds, memory])
    }

    /// The best time that a peer's script prints. That leaves out starting Python and reading the input.
    pub fn peer(&self, script: &str, arguments: &str) -> Result<f64> {
        let mut command = self.script(&format!("peers/{script}"));
        command.args(arguments.split_whitespace());
        // These two would hold OpenBLAS to an older processor's kernels.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        command.envs(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]
                .map(|name| (name, self.threads.to_string())),
        );
        best_of(|| {
            let printed = output_of(&mut command)?;
            let seconds = printed.split_whitespace().next().and_then(|first| first.parse().ok());
            seconds.with_context(|| format!("{script} printed {printed:?}, not its seconds"))
        })
    }
}
