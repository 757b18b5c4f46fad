//! Lists the files, inboxes and repositories under some roots, and what stood in the way.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hunkmail_platform as platform;
use hunkmail_sources::{Cause, Error, GitInput, Input, inputs};

use crate::error::Result;
use crate::folder::layout::ArchiveFolder;
use crate::folder::settings::{Settings, SourceList};
use crate::stored::ledger::{SourceFile, UNKNOWN_SOURCE};

#[derive(Default)]
pub struct Survey {
    pub inputs: Vec<FoundInput>,
    pub obstacles: Vec<Obstacle>,
    /// Their stored paths.
    blocked: HashSet<PathBuf>,
    /// Something was renamed or removed while its folder was listed.
    pub has_lost_a_file: bool,
}

pub struct FoundInput {
    pub stored_path: PathBuf,
    pub input: Input,
}

/// A path that could not be looked into. What the index has from there is kept, since its disk
/// may only be unmounted.
pub struct Obstacle {
    pub stored_path: PathBuf,
    pub kind: ObstacleKind,
    pub error: Error,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObstacleKind {
    /// One of the roots themselves.
    Root,
    /// A symbolic link that leads nowhere, or in a circle.
    Link,
    Other,
}

impl Survey {
    /// `known` is the ledger of the index.
    pub fn take(
        archive: &ArchiveFolder,
        roots: &[PathBuf],
        known: &[SourceFile],
    ) -> Result<Survey> {
        let settings = Settings::load(&archive.data())?;
        let mut survey = Survey::default();
        // Sources may overlap.
        let mut seen = HashSet::new();
        for root in roots {
            if let Some(error) = not_readable_again(root) {
                survey.note(archive, root, error);
                continue;
            }
            for input in inputs(root) {
                let mut input = match input {
                    Ok(input) => input,
                    Err(error) => {
                        if !settings.exclude.is_match(&error.path) {
                            survey.note(archive, root, error);
                        }
                        continue;
                    }
                };
                let stored_path = archive.stored_path(input.path());
                if let Input::Git(GitInput::Repository(repository)) = &mut input {
                    let listed = SourceList::load(&archive.data())?.repositories;
                    if let Some(settings) = listed.get(&stored_path) {
                        repository.selection = settings.selection();
                    }
                }
                if !ArchiveFolder::is_bookkeeping(&stored_path)
                    && !settings.exclude.is_match(input.path())
                    && seen.insert(stored_path.clone().into_os_string())
                {
                    survey.inputs.push(FoundInput { stored_path, input });
                }
            }
        }
        let absent = known
            .iter()
            .filter(|file| !seen.contains(file.path.as_os_str()));
        survey.note_unmounted(archive, roots, absent);
        Ok(survey)
    }

    /// A disk that is not mounted leaves an empty folder behind, which must not pass for one whose
    /// mail was deleted.
    fn note_unmounted<'a>(
        &mut self,
        archive: &ArchiveFolder,
        roots: &[PathBuf],
        absent: impl Iterator<Item = &'a SourceFile>,
    ) {
        let roots: HashSet<_> = roots.iter().map(PathBuf::as_path).collect();
        let mut is_empty = HashMap::new();
        for file in absent {
            let path = archive.root().join(&file.path);
            let Some(folder) = path.ancestors().find(|above| above.exists()) else {
                continue;
            };
            let Some(root) = folder.ancestors().find(|above| roots.contains(above)) else {
                continue;
            };
            let is_empty = is_empty.entry(folder.to_path_buf()).or_insert_with(|| {
                folder
                    .read_dir()
                    .is_ok_and(|mut entries| entries.next().is_none())
            });
            if *is_empty
                && !self.is_out_of_reach(&file.path)
                && never_had(folder, file, folder == root)
            {
                let cause = "an empty folder is in its place, as when a disk is not mounted";
                self.note(
                    archive,
                    root,
                    Error::in_file(folder, io::Error::other(cause)),
                );
            }
        }
    }

    fn note(&mut self, archive: &ArchiveFolder, root: &Path, error: Error) {
        let kind = match error.path.symlink_metadata() {
            _ if error.path == root => ObstacleKind::Root,
            Ok(metadata) if metadata.is_symlink() && !is_forbidden(&error) => ObstacleKind::Link,
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                self.has_lost_a_file = true;
                return;
            }
            _ => ObstacleKind::Other,
        };
        let stored_path = archive.stored_path(&error.path);
        self.blocked.insert(stored_path.clone());
        self.obstacles.push(Obstacle {
            stored_path,
            kind,
            error,
        });
    }

    /// Whether a source, or a folder in one, is out of reach.
    pub fn may_hide_mail(&self) -> bool {
        let mut obstacles = self.obstacles.iter();
        obstacles.any(|obstacle| obstacle.kind != ObstacleKind::Link)
    }

    /// Whether the file may still exist behind an obstacle.
    pub fn is_out_of_reach(&self, stored_path: &Path) -> bool {
        if stored_path == Path::new(UNKNOWN_SOURCE) {
            return self.may_hide_mail();
        }
        stored_path
            .ancestors()
            .any(|above| self.blocked.contains(above))
    }
}

fn is_forbidden(error: &Error) -> bool {
    matches!(&error.cause, Cause::Io(cause) if cause.kind() == ErrorKind::PermissionDenied)
}

/// Deleting a file changes its folder, so one that has not changed since never had it. A listed
/// folder may also have been made anew, as mount points are.
fn never_had(folder: &Path, file: &SourceFile, is_listed: bool) -> bool {
    let (Ok(folder), Some(stamp)) = (folder.metadata(), file.state.stamp) else {
        return is_listed;
    };
    let is_new = platform::created(&folder).is_some_and(|created| created > stamp.changed);
    platform::changed(&folder) < stamp.changed || (is_listed && is_new)
}

/// A pipe or device, which could also block for ever.
pub fn not_readable_again(path: &Path) -> Option<Error> {
    let metadata = path.metadata().ok()?;
    if metadata.is_file() || metadata.is_dir() {
        return None;
    }
    let cause = "a pipe or device cannot be read again; send its mail to `hunkmail index -`";
    Some(Error::in_file(path, io::Error::other(cause)))
}
