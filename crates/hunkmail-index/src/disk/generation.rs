//! Generations: whole indexes, each in a folder of its own under `index/`.
//!
//! `index/CURRENT` names the live one and its format. Replacing that file switches to another.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::files;
use crate::error::{AtPath, Error, Result, damaged};

/// Raise this when a released layout changes. A change in how mail is read needs only a new
/// derivation version.
pub const FORMAT: u32 = 3;
const CURRENT_FILE: &str = "CURRENT";
const FORMAT_LABEL: &str = "hunkmail index format ";
const PREFIX: &str = "generation-";
const SET_ASIDE_PREFIX: &str = "damaged-";
/// A generation that has this file is set aside when it is replaced, and not removed.
const KEEP_FILE: &str = "keep";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generation {
    pub format: u32,
    pub folder: PathBuf,
}

/// The generation that `CURRENT` names, if that file is there.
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
        return Err(Error::Newer(format!("format {format}")));
    }
    if format == 0 || !name.starts_with(PREFIX) || name.contains(['/', '\\']) {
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
        .tempdir_in(index)
        .at(index)?;
    Ok(folder.keep())
}

/// Of the index that this generation is in.
pub fn current_file(folder: &Path) -> PathBuf {
    folder.with_file_name(CURRENT_FILE)
}

/// Makes the generation in this folder the live one, in one step.
pub fn publish(folder: &Path) -> Result<()> {
    let path = current_file(folder);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let text = format!("{FORMAT_LABEL}{FORMAT}\n{name}\n");
    files::replace(&path, text.as_bytes()).at(&path)
}

/// The folders of the live generation, and of replaced and half-built ones.
pub fn folders(index: &Path) -> Result<Vec<PathBuf>> {
    match files::list(index, PREFIX) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        folders => folders.at(index),
    }
}

/// Spares a generation that is about to be replaced. Returns where it will be from then on.
pub fn keep(folder: &Path) -> Result<PathBuf> {
    File::create(folder.join(KEEP_FILE)).at(folder)?;
    files::sync_folder(folder).at(folder)?;
    Ok(place_aside(folder))
}

fn place_aside(folder: &Path) -> PathBuf {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    folder.with_file_name(name.replacen(PREFIX, SET_ASIDE_PREFIX, 1))
}

/// The folders of those that were spared.
pub fn set_aside(index: &Path) -> Vec<PathBuf> {
    files::entries(index, SET_ASIDE_PREFIX)
}

/// Removes replaced and half-built generations. A reader that has their files open reads on.
pub fn remove_others(index: &Path, live: Option<&Generation>) {
    for folder in files::entries(index, PREFIX) {
        if live.is_some_and(|live| live.folder == folder) {
            continue;
        }
        let _ = match folder.join(KEEP_FILE).try_exists() {
            Ok(false) => fs::remove_dir_all(&folder),
            _ => fs::rename(&folder, place_aside(&folder)),
        };
    }
}
