//! What a release publishes, for the system that this runs on: a wheel, a source distribution and a binary.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::versus::workbench::workspace;

const TOOLS: [&str; 2] = ["maturin==1.17.3", "ziglang==0.15.2"];
const IS_LINUX: bool = cfg!(target_os = "linux");

pub fn run() -> Result<()> {
    env::set_current_dir(workspace())?;
    let folder = Path::new("target/dist");
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;

    let tools = install_tools()?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([tools.clone()].into_iter().chain(env::split_paths(&inherited)))?;
    let maturin = |verb: &str| {
        let mut command = Command::new(tools.join("maturin"));
        command.args([verb, "--out"]).arg(folder).env("PATH", &path);
        command
    };
    succeed(&mut maturin("sdist"))?;
    // Zig links against the C library of 2012, whatever this system has. Its objects are kept apart from the others.
    let portable = ["--zig", "--compatibility", "manylinux2014", "--target-dir", "target/portable"];
    succeed(maturin("build").arg("--release").args(portable.iter().filter(|_| IS_LINUX)))?;
    build_binary(folder)?;

    for file in fs::read_dir(folder)? {
        println!("{}", file?.path().display());
    }
    Ok(())
}

/// Puts the packaging tools in an environment of their own, and gives its folder of programs.
fn install_tools() -> Result<PathBuf> {
    let (python, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let python = env::var_os("MSCAT_PYTHON").unwrap_or(python.into());
    let environment = std::path::absolute("target/dist-tools")?;
    succeed(Command::new(python).args(["-m", "venv"]).arg(&environment))?;
    let programs = environment.join(programs);
    succeed(Command::new(programs.join("python")).args(["-m", "pip", "install", "--quiet"]).args(TOOLS))?;
    Ok(programs)
}

/// On Linux the C library is linked in, so that the binary needs nothing of the system but its kernel.
fn build_binary(folder: &Path) -> Result<()> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args([
        "rustc",
        "--release",
        "--locked",
        "--package",
        "mscat-cli",
        "--bin",
        "mscat",
        "--target-dir",
        "target",
    ]);
    cargo.args(["--", "-Cstrip=symbols"]).args(IS_LINUX.then_some("-Ctarget-feature=+crt-static"));
    succeed(&mut cargo)?;
    let (version, suffix) = (env!("CARGO_PKG_VERSION"), consts::EXE_SUFFIX);
    let name = format!("mscat-{version}-{}-{}{suffix}", consts::OS, consts::ARCH);
    fs::copy(format!("target/release/mscat{suffix}"), folder.join(name))?;
    Ok(())
}

fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    ensure!(command.status().with_context(|| format!("cannot run {program}"))?.success(), "{program} failed");
    Ok(())
}
