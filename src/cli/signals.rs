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
    // SAFETY: ignoring a signal runs no code and touches no memory.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
