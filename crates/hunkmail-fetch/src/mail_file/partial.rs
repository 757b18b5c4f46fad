//! A download that is not whole yet. It outlasts a broken connection, so that the next try can go
//! on where this one stopped.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::folder::files::hidden_beside;
use crate::folder::state::Validators;

/// Two hidden files: the bytes so far, and the version that they are of.
pub struct PartialFile {
    pub path: PathBuf,
    validator_path: PathBuf,
}

/// Where a download can go on.
pub struct Resumption {
    /// The bytes that are there already.
    pub offset: u64,
    /// The server's name for the version that they are of.
    pub validator: String,
}

impl PartialFile {
    pub fn of(destination: &Path) -> PartialFile {
        PartialFile {
            path: hidden_beside(destination, "part"),
            validator_path: hidden_beside(destination, "part-version"),
        }
    }

    pub fn resumption(&self) -> Option<Resumption> {
        let validator = fs::read_to_string(&self.validator_path).ok()?;
        let offset = self.path.metadata().ok()?.len();
        if offset == 0 || validator.is_empty() {
            return None;
        }
        Some(Resumption { offset, validator })
    }

    /// Drops any earlier bytes, and notes which version the coming ones are of.
    pub fn start_afresh(&self, version: &Validators) -> Result<()> {
        self.discard();
        File::create(&self.path).map_err(Error::at(&self.path))?;
        self.note(version)
    }

    /// As `start_afresh`, for a version that begins with all the bytes of a file.
    pub fn start_with(&self, file: &Path, version: &Validators) -> Result<()> {
        self.discard();
        fs::copy(file, &self.path).map_err(Error::at(&self.path))?;
        self.note(version)
    }

    fn note(&self, version: &Validators) -> Result<()> {
        let Some(validator) = version.strong_validator() else {
            return Ok(());
        };
        let path = &self.validator_path;
        fs::write(path, validator).map_err(Error::at(path))
    }

    /// Returns what adds bytes at the end.
    pub fn appender(&self) -> Result<impl FnMut(&[u8]) -> Result<()>> {
        let opened = File::options().append(true).open(&self.path);
        let mut file = opened.map_err(Error::at(&self.path))?;
        Ok(move |bytes: &[u8]| file.write_all(bytes).map_err(Error::at(&self.path)))
    }

    /// Either file may well be absent.
    pub fn discard(&self) {
        let _ = fs::remove_file(&self.validator_path);
        let _ = fs::remove_file(&self.path);
    }
}
