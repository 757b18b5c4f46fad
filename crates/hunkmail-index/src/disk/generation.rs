//! Generations: whole indexes, each in a folder of its own under `index/`.
//!
//! `index/CURRENT` names the live one and its format. Replacing that file switches to another.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::files;
use crate::error::{Context, Error, Result, damaged};

/// Raise this when a released layout changes. A change in how mail is read needs only a new
/// derivation version.
pub const FORMAT: u32 = 2;
const CURRENT_FILE: &str = "CURRENT";
const FORMAT_LABEL: &str = "hunkmail index format ";
const PREFIX: &str = "generation-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generation {
    pub format: u32,
    pub folder: PathBuf,
}

/// The live generation, if there is one.
pub fn current(index: &Path) -> Result<Option<Generation>> {
    let path = index.join(CURRENT_FILE);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.at(&path)?,
    };
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    let number = lines.next().unwrap_or_default().strip_prefix(FORMAT_LABEL);
    let format = number.unwrap_or_default().parse().unwrap_or(0);
    let name = lines.next().unwrap_or_default();
    if format > FORMAT {
        return Err(Error::NewerFormat(format));
    }
    if format == 0 || !name.starts_with(PREFIX) || name.contains('/') {
        return Err(damaged(format!("{} cannot be understood", path.display())));
    }
    Ok(Some(Generation {
        format,
        folder: index.join(name),
    }))
}

/// The folder of a new, empty generation.
pub fn create(index: &Path) -> Result<PathBuf> {
    let folder = tempfile::Builder::new()
        .prefix(PREFIX)
        .permissions(Permissions::from_mode(0o777))
        .tempdir_in(index)
        .at(index)?;
    Ok(folder.keep())
}

/// Makes the generation in this folder the live one, in one step.
pub fn publish(folder: &Path) -> Result<()> {
    let path = folder.with_file_name(CURRENT_FILE);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let text = format!("{FORMAT_LABEL}{FORMAT}\n{name}\n");
    files::replace(&path, text.as_bytes()).at(&path)
}

/// Removes replaced and half-built generations. A reader that has their files open reads on.
pub fn remove_others(index: &Path) {
    let Ok(live) = current(index) else { return };
    for folder in files::entries(index, PREFIX) {
        if live.as_ref().is_none_or(|live| live.folder != folder) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
