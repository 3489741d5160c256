//! The `mscat` command as a library: arguments, progress and messages.
//!
//! ```
//! assert_eq!(mscat_cli::run(["mscat", "features", "no-such-file.csv"]), 1);
//! ```

mod cloud;
mod commands;
mod destination;
mod forecast;
mod graph;
mod interrupt;
mod progress;
mod slide;
mod study;
mod subject;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::Parser;
use mscat::options::Spelling;

/// Training-free wavelet features for point clouds, and whether they predict an outcome.
#[derive(Parser)]
#[command(name = "mscat", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// How many threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Runs a command line, program name first, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let outcome = match Cli::try_parse_from(arguments) {
        Ok(cli) => execute(cli),
        Err(usage) if usage.use_stderr() => {
            // Nothing is left to tell if even this cannot be written.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
        Err(help) => unless_closed_pipe(help.print()).context("cannot write standard output"),
    };
    let tell =
        |error: &anyhow::Error| note(format_args!("error: {}", Spelling::Command.error(error.as_ref())));
    outcome.inspect_err(tell).map_or(1, |()| 0)
}

fn execute(cli: Cli) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build()?;
    if pool.current_num_threads() > 1 {
        // Before its first product faer asks the system about every core's caches, which can go on while files are read.
        pool.spawn(|| {
            drop(std::hint::black_box(faer::Mat::<f64>::zeros(32, 32) * faer::Mat::<f64>::zeros(32, 32)))
        });
    }
    pool.install(|| cli.command.run())
}

/// A reader such as `head` has all that it wants, so that is no failure.
fn unless_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes a library's sentence to standard error, with its options as flags.
fn pass_on(sentence: &str, is_warning: bool) {
    note(format_args!("{}: {}", if is_warning { "warning" } else { "note" }, respell(sentence)));
}

fn respell(text: &str) -> String {
    Spelling::Command.respell(text)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use clap::CommandFactory;

    #[test]
    fn a_commands_help_opens_with_its_line_in_the_list() {
        let (listed, mut built) = (super::Cli::command(), super::Cli::command());
        built.build();
        for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
            assert!(listed.get_about().is_some() && listed.get_about() == built.get_about(), "{listed}");
            assert_eq!(built.get_long_about(), None);
        }
    }

    /// clap checks this only in a debug build, and otherwise takes one argument for the other.
    #[test]
    fn no_two_arguments_of_a_command_share_a_name() {
        let mut all = super::Cli::command();
        all.build();
        for command in all.get_subcommands() {
            let mut names = HashSet::new();
            for argument in command.get_arguments() {
                assert!(names.insert(argument.get_id()), "{}: {}", command.get_name(), argument.get_id());
            }
        }
    }
}
