//! Ending in good order when interrupted.

use anyhow::Result;

use crate::output::file;

/// Dies of the signal once it has tidied up: a shell stops its loop or script for nothing less.
#[cfg(unix)]
pub fn handle() -> Result<()> {
    let endings = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    let mut signals =
        signal_hook::iterator::Signals::new(endings.into_iter().filter(|&one| !is_ignored(one)))?;
    std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let _no_more = file::discard_drafts();
        // SAFETY: the default action runs none of our code.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        // The first process of a container outlives its own signals.
        std::process::exit(128 + signal);
    })?;
    Ok(())
}

/// As under `nohup`, or in the background of a script.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub fn handle() -> Result<()> {
    const INTERRUPTED: i32 = 130;
    Ok(ctrlc::set_handler(|| {
        let _no_more = file::discard_drafts();
        std::process::exit(INTERRUPTED);
    })?)
}
