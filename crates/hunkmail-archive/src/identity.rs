//! The name under which the cluster keeps this archive's records, and the archive's claim to it.
//!
//! A copy of a folder must not inherit the name, and an archive that has moved must not silently
//! leave its records behind. The claim lies in `data/`, since `index/` may be deleted.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hunkmail_cluster::{ClaimStore, Error as ClusterError, NameClaim};
use hunkmail_index::{Error as IndexError, text_file};
use same_file::is_same_file;
use serde::{Deserialize, Serialize};

use crate::archive::Archive;
use crate::error::{Error, Result};

const IDENTITY_FILE: &str = ".writer.toml";
/// In `index/`. An earlier release kept only the name, and kept it there.
const OLD_NAME_FILE: &str = "cluster-writer";

pub struct WriterIdentity {
    path: PathBuf,
    file: WriterFile,
    is_earlier_holder: bool,
}

/// What the archive last wrote as.
#[derive(PartialEq, Serialize, Deserialize)]
struct WriterFile {
    name: String,
    /// Where this file was then.
    place: String,
    claim: NameClaim,
}

impl WriterFile {
    /// A file that makes no sense claims nothing. The cluster then says what to do.
    fn load(path: &Path) -> Result<Option<WriterFile>, IndexError> {
        match fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(io_error(path, cause)),
            Ok(bytes) => Ok(toml::from_slice(&bytes).ok()),
        }
    }

    /// Whether the file at `path` was copied from one that is still there.
    fn is_copy(&self, path: &Path) -> bool {
        let original = Path::new(&self.place);
        let Ok(Some(other)) = WriterFile::load(original) else {
            return false;
        };
        matches!(is_same_file(path, original), Ok(false)) && other.claim.is_related_to(self.claim)
    }
}

impl WriterIdentity {
    /// Fails if the name has changed without anyone choosing it.
    pub fn of(archive: &Archive) -> Result<WriterIdentity> {
        let path = archive.data().join(IDENTITY_FILE);
        let file = WriterFile::load(&path)?;
        let old_name = fs::read_to_string(archive.index_folder().join(OLD_NAME_FILE)).ok();
        let now = writer_name(archive)?;
        let is_by_place = now == name_by_place(archive);

        let then = file.as_ref().map(|file| &file.name).or(old_name.as_ref());
        if let Some(then) = then
            && *then != now
            && archive.chosen_writer_name()?.is_none()
        {
            let then = then.clone();
            return Err(Error::Renamed { then, now });
        }
        let claim = match file {
            Some(file) if !file.is_copy(&path) => file.claim,
            _ => NameClaim::fresh(),
        };
        Ok(WriterIdentity {
            is_earlier_holder: is_by_place || old_name.as_ref() == Some(&now),
            file: WriterFile {
                name: now,
                place: path.to_string_lossy().into(),
                claim,
            },
            path,
        })
    }

    pub fn save(&self) -> Result<(), IndexError> {
        if WriterFile::load(&self.path)?.as_ref() == Some(&self.file) {
            return Ok(());
        }
        match toml::to_string(&self.file) {
            Ok(text) => text_file::write(&self.path, &text),
            Err(cause) => Err(io_error(&self.path, io::Error::other(cause))),
        }
    }
}

impl ClaimStore for WriterIdentity {
    fn claim(&self) -> NameClaim {
        self.file.claim
    }

    fn renew(&mut self) -> Result<NameClaim, ClusterError> {
        self.file.claim = self.file.claim.next();
        self.save()
            .map_err(|error| ClusterError::Local(error.into()))?;
        Ok(self.file.claim)
    }

    fn is_earlier_holder(&self) -> bool {
        self.is_earlier_holder
    }
}

pub fn writer_name(archive: &Archive) -> Result<String> {
    let chosen = archive.chosen_writer_name()?;
    Ok(chosen.unwrap_or_else(|| name_by_place(archive)))
}

fn name_by_place(archive: &Archive) -> String {
    let host = hostname::get().unwrap_or_default();
    format!("{}:{}", host.display(), archive.root().display())
}

fn io_error(path: &Path, cause: io::Error) -> IndexError {
    let path = path.into();
    IndexError::Io { path, cause }
}
