//! Taking turns at changing which journals a folder holds.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

/// While it lives, other commands wait for theirs. It is a locked file, since a network file
/// system does not lock a folder, and it leaves nothing behind.
pub struct Turn {
    path: PathBuf,
    file: File,
}

impl Turn {
    /// `None` where the folder is read-only or has no locks, and work must go on without.
    pub fn wait_for(folder: &Path) -> Option<Self> {
        let path = folder.join(".flowsim.lock");
        loop {
            let file = File::options().append(true).create(true).open(&path).ok()?;
            let is_locked = file.lock().is_ok();
            let lengths = [file.metadata(), fs::metadata(&path)].map(|file| Some(file.ok()?.len()));
            if !is_locked || lengths[0].is_some() && lengths[0] == lengths[1] {
                return Some(Self { path, file }).filter(|_| is_locked);
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // Those who wait on the removed file see that it has grown, and begin again with a new one.
        if fs::remove_file(&self.path).is_ok() {
            let _ = self.file.write_all(b"\n");
        }
    }
}
