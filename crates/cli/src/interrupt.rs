//! An interrupt ends the process at once, except while an output has a temporary name.

/// Does short work, and only then acts on a Ctrl-C, a hang-up or a plain `kill` that came meanwhile.
#[cfg(unix)]
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::atomic::{AtomicI32, Ordering};
    use std::sync::{Mutex, PoisonError};

    static PENDING: AtomicI32 = AtomicI32::new(0);
    static HANDLERS: Mutex<()> = Mutex::new(());
    extern "C" fn remember(signal: libc::c_int) {
        PENDING.store(signal, Ordering::SeqCst);
    }

    let _alone = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: zeros are a valid action, and the handler only stores to an atomic.
    let usual = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].map(|signal| unsafe {
        let [mut action, mut usual]: [libc::sigaction; 2] = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (remember as *const () as usize, libc::SA_RESTART);
        libc::sigaction(signal, &action, &mut usual);
        (signal, usual)
    });
    let result = work();
    for (signal, action) in usual {
        // SAFETY: this is the action that the system gave out above.
        unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) };
    }
    if let signal @ 1.. = PENDING.swap(0, Ordering::SeqCst) {
        // SAFETY: raising a signal touches no memory.
        unsafe { libc::raise(signal) };
    }
    result
}

#[cfg(not(unix))]
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    work()
}
