//! The rule that nobody can read mail in the archive who cannot read it where it came from.
//!
//! It is kept at the folders, since closing one covers all that is in it, in one step and whichever
//! release wrote it. Delivered mail has no permissions of its own, and counts as its owner's alone.
//! Only the setting `shared` opens a folder: a forgotten mail may still be in the index's files.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use hunkmail_platform::{Access, access_to, set_access};

use super::layout::ArchiveFolder;
use super::settings::{Settings, Shared};
use crate::error::{AtPath, Result};

fn invited(shared: Shared) -> Access {
    match shared {
        Shared::No => Access::NOBODY,
        Shared::Group => Access {
            group: true,
            others: false,
        },
        Shared::Everyone => Access::EVERYONE,
    }
}

/// For a delivery's file, while it is still empty.
pub fn protect_delivery(archive: &ArchiveFolder, file: &Path) -> io::Result<()> {
    // A mistake in the settings must not bounce a mail.
    let shared = Settings::load(&archive.data()).map_or(Shared::No, |settings| settings.shared);
    // The folder may be another user's, who lets this one deliver there.
    if set_access(&archive.delivered_folder(), Access::NOBODY, invited(shared)).is_err() {
        set_access(file, Access::NOBODY, invited(shared))?;
    }
    Ok(())
}

/// Closes the archive as far as these files and inboxes need it, before they are read. If that shuts
/// anyone out of the index, it returns the one that was the cause.
pub fn protect<'a>(
    archive: &ArchiveFolder,
    shared: Shared,
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<Option<&'a Path>> {
    let invited = invited(shared);
    let delivered = archive.delivered_folder();
    if delivered.exists() {
        set_access(&delivered, Access::NOBODY, invited).at(&delivered)?;
    }

    let index = archive.index_folder();
    let mut readers = SourceAccess::of(&index).at(&index)?;
    let mut allowed = access_to(&readers.index, &readers.index);
    let mut cause = None;
    for input in inputs {
        if allowed.and(invited) == allowed {
            break;
        }
        // What cannot be looked at cannot be read either, and is reported then.
        if let Ok(access) = readers.of_input(input)
            && allowed.and(access) != allowed
        {
            allowed = allowed.and(access);
            cause = Some(input);
        }
    }
    let has_closed = restrict(archive, allowed, invited)?;
    Ok(cause.filter(|_| has_closed))
}

/// For mail that a release read without asking who may, and whose source is out of reach now. Says
/// whether anyone was shut out.
pub fn protect_unchecked(archive: &ArchiveFolder) -> Result<bool> {
    let shared = Settings::load(&archive.data())?.shared;
    restrict(archive, Access::NOBODY, invited(shared))
}

/// The id log has only hashes, but they would confirm a guessed title.
fn restrict(archive: &ArchiveFolder, allowed: Access, invited: Access) -> Result<bool> {
    let (id_log, index) = (archive.id_log_folder(), archive.index_folder());
    fs::create_dir_all(&id_log).at(&id_log)?;
    set_access(&id_log, allowed, invited).at(&id_log)?;
    set_access(&index, allowed, invited).at(&index)
}

/// Works out who of those that can reach the index can also read a source.
struct SourceAccess {
    index: Metadata,
    index_path: PathBuf,
    /// Who can reach each folder that was asked about.
    folders: HashMap<PathBuf, Access>,
}

impl SourceAccess {
    fn of(index: &Path) -> io::Result<SourceAccess> {
        Ok(SourceAccess {
            index: index.metadata()?,
            index_path: index.canonicalize()?,
            folders: HashMap::new(),
        })
    }

    fn of_input(&mut self, path: &Path) -> io::Result<Access> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_symlink() {
            return self.of_input(&path.canonicalize()?);
        }
        let around = self.of_folder(path.parent().unwrap_or(path))?;
        Ok(around.and(access_to(&metadata, &self.index)))
    }

    /// A Maildir of mode 0700 hides files of mode 0644. A folder that is also around the index hides
    /// both alike, and does not count.
    fn of_folder(&mut self, folder: &Path) -> io::Result<Access> {
        if let Some(access) = self.folders.get(folder) {
            return Ok(*access);
        }
        let mut access = Access::EVERYONE;
        for above in folder.canonicalize()?.ancestors() {
            if !self.index_path.starts_with(above) {
                access = access.and(access_to(&above.metadata()?, &self.index));
            }
        }
        self.folders.insert(folder.into(), access);
        Ok(access)
    }
}
