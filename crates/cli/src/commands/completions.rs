use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

pub const ABOUT: &str = "Print a shell's completion script";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Cli::command(), "mscat", &mut script);
    crate::destination::Destination::stdout().write(|output| output.write_all(&script))
}
