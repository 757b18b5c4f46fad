//! The lock that keeps writers apart, and the clearing away of what a killed one left.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::disk::files;
use crate::disk::generation::{self, FORMAT};
use crate::error::{AtPath, Error, Result};
use crate::live;
use crate::write::generation::undo_uncommitted;

const LOCK_FILE: &str = "lock";

/// The system takes it back if the process dies.
pub struct WriteLock {
    index: PathBuf,
    _file: File,
}

impl WriteLock {
    /// If another writer has it, `should_wait` is told who, and decides.
    pub fn take(index: &Path, should_wait: impl FnOnce(&str) -> bool) -> Result<WriteLock> {
        let path = index.join(LOCK_FILE);
        let mut options = File::options();
        let opened = options.read(true).append(true).create(true).open(&path);
        let mut file = opened.at(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(Error::Io { path, cause }),
            Err(TryLockError::WouldBlock) => {
                let holder = match fs::read_to_string(&path) {
                    Ok(holder) if !holder.is_empty() => holder,
                    _ => "another process".into(),
                };
                if !should_wait(&holder) {
                    return Err(Error::Locked(holder));
                }
                file.lock().at(&path)?;
            }
        }
        // Only a courtesy to the next writer, so a full disk need not stop anything here.
        if file.set_len(0).is_ok() {
            let _ = write!(file, "process {}", std::process::id());
        }
        files::remove_abandoned(index);
        Ok(WriteLock {
            index: index.into(),
            _file: file,
        })
    }

    /// Clears away what an interrupted write left, before the work and after it, however it ends.
    pub fn tidily<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.tidy();
        let result = work();
        self.tidy();
        result
    }

    fn tidy(&self) {
        if let Ok(live) = live::find_despite_damage(&self.index) {
            generation::remove_others(&self.index, live.as_ref());
        }
        if let Ok(Some(live)) = live::find(&self.index)
            && live.format == FORMAT
        {
            let _ = undo_uncommitted(&live.folder);
        }
    }
}
