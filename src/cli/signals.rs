//! Ending in good order when interrupted.

use anyhow::Result;

use crate::output::file;

const INTERRUPTED: i32 = 130;

pub fn handle() -> Result<()> {
    let hangups_were_ignored = ignore_hangups();
    ctrlc::set_handler(|| {
        let _no_more = file::discard_drafts();
        std::process::exit(INTERRUPTED);
    })?;
    // `ctrlc` takes over hang-ups too, which would undo `nohup`.
    if hangups_were_ignored {
        ignore_hangups();
    }
    Ok(())
}

/// Says whether they were ignored already.
#[cfg(unix)]
fn ignore_hangups() -> bool {
    use std::ffi::c_int;

    // These two have the same values on every Unix.
    const SIGHUP: c_int = 1;
    const SIG_IGN: usize = 1;
    unsafe extern "C" {
        fn signal(number: c_int, handler: usize) -> usize;
    }
    // SAFETY: ignoring a signal runs no code and touches no memory.
    unsafe { signal(SIGHUP, SIG_IGN) == SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
