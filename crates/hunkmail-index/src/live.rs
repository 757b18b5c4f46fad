//! Which generation is the live one, even if `CURRENT` is gone or wrong, and whether a writer may
//! trust it unread.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hunkmail_platform as platform;

use crate::disk::files;
use crate::disk::generation::{self, FORMAT, Generation};
use crate::error::{AtPath, Error, Result};
use crate::old::format1;
use crate::stored::manifest::{IndexManifest, MANIFEST_FILE};

/// A failing disk changes bytes and leaves the files' times alone.
const TRUSTED_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// The generation that readers use.
pub fn find(index: &Path) -> Result<Option<Generation>> {
    if let Some(named) = generation::current(index)? {
        return Ok(Some(named));
    }
    // Any other is the start of a first index, which has nothing that its sources lack.
    let mut committed = Vec::new();
    for folder in generation::folders(index)? {
        if has_been_committed(&folder)? {
            committed.push(folder);
        }
    }
    likeliest(committed)
}

/// The generation that has the archive's records, however damaged it or `CURRENT` is.
pub fn find_despite_damage(index: &Path) -> Result<Option<Generation>> {
    match find(index) {
        Ok(None) => Ok(None),
        Ok(Some(named)) if named.folder.try_exists().at(index)? => {
            Ok(Some(in_folder(named.folder)))
        }
        Ok(Some(_)) | Err(Error::Damaged(_) | Error::Newer(_)) => {
            likeliest(generation::folders(index)?)
        }
        Err(error) => Err(error),
    }
}

fn has_been_committed(folder: &Path) -> Result<bool> {
    match files::list(folder, MANIFEST_FILE) {
        Ok(manifests) => Ok(!manifests.is_empty() || format1::is_in(folder)),
        // A writer has just cleared it away.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).at(folder),
    }
}

fn in_folder(folder: PathBuf) -> Generation {
    let format = if format1::is_in(&folder) {
        1
    } else {
        // Without a manifest only the pack can be read, which is the same in formats 2 and 3.
        IndexManifest::load(&folder).map_or(FORMAT, |manifest| manifest.format)
    };
    Generation { format, folder }
}

/// There are several only if a rebuild was killed. A finished one has all that those before it had.
/// Otherwise the oldest is the one that the others were to replace.
fn likeliest(mut folders: Vec<PathBuf>) -> Result<Option<Generation>> {
    folders.sort_by_cached_key(|folder| folder.metadata().ok().as_ref().map(platform::modified));
    let mut likeliest = folders.first();
    for folder in &folders {
        match IndexManifest::load(folder) {
            Ok(manifest) if !manifest.is_unfinished => likeliest = Some(folder),
            Ok(_) | Err(Error::Damaged(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(likeliest.cloned().map(in_folder))
}

/// `CURRENT` is written when a generation has been built, and again whenever it has been verified.
fn last_verification(generation: &Path) -> Option<Metadata> {
    generation::current_file(generation).metadata().ok()
}

/// Whether every checksum has been verified within a day, and nothing has touched it since.
pub fn is_trusted(generation: &Path) -> bool {
    let Some(Ok(time)) = last_verification(generation).map(|file| file.modified()) else {
        return false;
    };
    time.elapsed().is_ok_and(|age| age < TRUSTED_FOR) && !is_touched(generation)
}

/// Whether anything has written to its files since the last commit or verification.
pub fn is_touched(generation: &Path) -> bool {
    let commit = generation.join(MANIFEST_FILE).metadata();
    let (Some(verification), Ok(commit)) = (last_verification(generation), commit) else {
        return true;
    };
    let trusted_until = platform::modified(&verification).max(platform::modified(&commit));
    for path in files::entries(generation, "") {
        // A manifest is verified whenever it is read.
        let is_manifest = path.file_stem().is_some_and(|stem| stem == MANIFEST_FILE);
        let changed = path.metadata().map(|file| platform::changed(&file));
        if !is_manifest && !changed.is_ok_and(|changed| changed <= trusted_until) {
            return true;
        }
    }
    false
}
