//! Mail that arrives on standard input, and is kept under `data/delivered/`.
//!
//! A delivery takes the same time however many came before it, so it reads only its own mail.
//! Each leaves a note in `index/pending/` until its mail is indexed. One that finds another's note
//! looks through the whole folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::layout::ArchiveFolder;
use super::privacy;
use crate::disk::files;
use crate::error::{AtPath, Result};

/// Apart, so that clearing it does not list all the delivered mail. Surveys skip hidden folders.
const INCOMING: &str = ".incoming";
const PENDING: &str = "pending";

/// Input that has been read to its end, and is not part of the archive yet.
pub struct Incoming {
    archive: ArchiveFolder,
    file: NamedTempFile,
}

impl Incoming {
    /// Copies the input to disk. It needs no lock.
    pub fn receive(archive: &ArchiveFolder, input: &mut dyn Read) -> Result<Incoming> {
        archive.create()?;
        let folder = archive.delivered_folder();
        Ok(Incoming {
            archive: archive.clone(),
            file: copy(archive, input, &folder.join(INCOMING)).at(&folder)?,
        })
    }

    /// Makes the mail part of the archive, durably, and returns its path.
    pub fn store(self) -> Result<PathBuf> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let (seconds, nanoseconds) = (now.as_secs(), now.subsec_nanos());
        let name = format!("{seconds}.{nanoseconds:09}-{}.mail", std::process::id());
        let folder = self.archive.delivered_folder();
        let path = folder.join(&name);
        let kept = self.file.persist_noclobber(&path);
        kept.map_err(io::Error::from).at(&folder)?;
        for folder in [folder, self.archive.data()] {
            files::sync_folder(&folder).at(&folder)?;
        }
        // Without its note, the mail only waits for the next `index`.
        let pending = self.archive.index_folder().join(PENDING);
        let _ = fs::create_dir_all(&pending).and_then(|()| File::create(pending.join(name)));
        Ok(path)
    }
}

fn copy(archive: &ArchiveFolder, input: &mut dyn Read, folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let mut file = files::temporary_in(folder)?;
    privacy::protect_delivery(archive, file.path())?;
    if io::copy(input, &mut file)? == 0 {
        return Err(io::Error::other(
            "the input is empty, so nothing was stored",
        ));
    }
    file.as_file().sync_all()?;
    Ok(file)
}

pub(crate) fn remove_abandoned(archive: &ArchiveFolder) {
    files::remove_abandoned(&archive.delivered_folder().join(INCOMING));
}

/// The notes of the deliveries that are stored by now.
pub(crate) struct PendingNotes(Vec<PathBuf>);

impl PendingNotes {
    pub fn list(archive: &ArchiveFolder) -> PendingNotes {
        PendingNotes(files::entries(&archive.index_folder().join(PENDING), ""))
    }

    pub fn are_only_for(&self, mail: &Path) -> bool {
        self.0
            .iter()
            .all(|note| note.file_name() == mail.file_name())
    }

    /// For when a run that began after the listing has finished.
    pub fn clear(self) {
        for note in self.0 {
            let _ = fs::remove_file(note);
        }
    }
}
