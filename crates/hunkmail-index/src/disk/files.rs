//! Replacing a file in one step, and clearing away what a killed writer left.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hunkmail_platform as platform;
use tempfile::NamedTempFile;

pub use hunkmail_platform::sync_folder;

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

/// A hidden file that is held for as long as its writer lives.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let file = platform::temporary_file()
            .prefix(TEMPORARY_PREFIX)
            .tempfile_in(folder)?;
        platform::hold(file.as_file())?;
        // Another process may have taken it for abandoned before it was held.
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
        platform::remove_unless_held(&path);
    }
}

/// Replaces a file in one step that survives a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = temporary_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    // `persist` cannot replace a file that a reader has open on Windows.
    let (_held, draft) = file.keep()?;
    if let Err(error) = platform::rename(&draft, path) {
        let _ = fs::remove_file(draft);
        return Err(error);
    }
    sync_folder(folder)
}
