//! Turns a panic in another library into a missing answer, without printing it.

use std::cell::Cell;
use std::panic::{UnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// The result of `work`, unless it panics. It must stay on this thread.
///
/// The panic hook belongs to the whole process, so ours hands every other panic to the hook that it replaces.
pub(crate) fn unless_panicking<R>(work: impl FnOnce() -> R + UnwindSafe) -> Option<R> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = take_hook();
        set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                previous(panic);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = catch_unwind(work);
    IS_QUIET.set(false);
    result.ok()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn only_the_panics_of_the_work_are_silent() {
        const CHILD: &str = "MSCAT_QUIET_CHILD";
        if std::env::var_os(CHILD).is_some() {
            assert_eq!(unless_panicking(|| -> u8 { panic!("inside") }), None);
            panic!("outside");
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["quiet::", "--nocapture"]).env(CHILD, "1").output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(printed.contains("outside") && !printed.contains("inside"), "{printed}");
    }
}
