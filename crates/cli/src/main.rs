//! The `mscat` command.

use std::process::ExitCode;

// The system allocator returns each block to the kernel, and faulting it in again costs more than a small transform.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let code = mscat_cli::run(std::env::args_os());
    // On a usual exit mimalloc gives its pages back one by one, with a system call for each.
    #[cfg(unix)]
    if std::io::Write::flush(&mut std::io::stdout()).is_ok() {
        // SAFETY: every file has been closed, and nothing else is left to do at exit.
        unsafe { libc::_exit(code.into()) }
    }
    ExitCode::from(code)
}
