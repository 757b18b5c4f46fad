//! Replacing a file in one step, and clearing away what a killed writer left.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::platform;

const TEMPORARY_PREFIX: &str = ".unfinished-";

/// The entries of a folder whose names begin with `prefix`.
pub fn list(folder: &Path, prefix: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            found.push(entry.path());
        }
    }
    Ok(found)
}

/// As [`list`], where a folder that cannot be read may as well have none.
pub fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    list(folder, prefix).unwrap_or_default()
}

/// A file that is not there is empty. Bytes that are not UTF-8 spoil only their own line.
pub fn text_of(path: &Path) -> io::Result<String> {
    match fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(error),
    }
}

/// A hidden file that is locked for as long as its writer lives.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .permissions(platform::for_new_file())
            .tempfile_in(folder)?;
        file.as_file().lock()?;
        // Another process may have taken it for abandoned before it was locked.
        if file.path().exists() {
            return Ok(file);
        }
    }
}

/// Fails unless this process can write to the folder, and what it writes belongs to the folder's
/// owner.
pub fn require_own(folder: &Path) -> io::Result<()> {
    // The error's own text would name the temporary file.
    let file = temporary_in(folder).map_err(|error| error.kind())?;
    let written = file.as_file().metadata()?;
    if !platform::have_same_owner(&written, &folder.metadata()?) {
        return Err(io::Error::other("it belongs to another user"));
    }
    Ok(())
}

/// Removes the temporary files of writers that were killed.
pub fn remove_abandoned(folder: &Path) {
    for path in entries(folder, TEMPORARY_PREFIX) {
        if let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(path);
        }
    }
}

/// Replaces a file in one step that survives a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = temporary_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    sync_folder(folder)
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
