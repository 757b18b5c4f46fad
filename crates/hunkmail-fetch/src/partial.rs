//! A download that is not whole yet. It outlasts a broken connection, so that the next try can go
//! on where this one stopped.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use url::Url;

use crate::error::{Error, Result};
use crate::state::Version;

const BUFFER_BYTES: usize = 64 << 10;

/// Two hidden files, which no `index` reads: the bytes so far, and the version that they are of.
pub struct Partial {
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

/// `folder/.name.ending` for `folder/name`.
pub fn hidden_beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    path.with_file_name(format!(".{}.{ending}", name.display()))
}

impl Partial {
    pub fn of(destination: &Path) -> Partial {
        Partial {
            path: hidden_beside(destination, "part"),
            validator_path: hidden_beside(destination, "part-version"),
        }
    }

    pub fn resumption(&self) -> Option<Resumption> {
        let validator = fs::read_to_string(&self.validator_path).ok()?;
        let offset = self.path.metadata().ok()?.len();
        if offset == 0 {
            return None;
        }
        Some(Resumption { offset, validator })
    }

    /// Drops any earlier bytes, and notes which version the coming ones are of.
    pub fn start_afresh(&self, version: &Version) -> Result<()> {
        self.discard();
        if let Some(validator) = version.strong_validator() {
            let path = &self.validator_path;
            fs::write(path, validator).map_err(Error::at(path))?;
        }
        Ok(())
    }

    /// Adds the whole body, and returns its length. `progress` is told how much of it has come.
    pub fn append(
        &self,
        url: &Url,
        mut body: impl Read,
        mut progress: impl FnMut(u64),
    ) -> Result<u64> {
        let on_disk = Error::at(&self.path);
        let opened = File::options().create(true).append(true).open(&self.path);
        let mut file = opened.map_err(&on_disk)?;
        let mut buffer = vec![0; BUFFER_BYTES];
        let mut received = 0;
        // `io::copy` would not tell a broken connection, which may pass, from a full disk.
        loop {
            let count = match body.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => count,
                Err(error) => return Err(Error::network(url, error)),
            };
            file.write_all(&buffer[..count]).map_err(&on_disk)?;
            received += count as u64;
            progress(received);
        }
        file.sync_all().map_err(&on_disk)?;
        Ok(received)
    }

    /// Either file may well be absent.
    pub fn discard(&self) {
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(&self.validator_path);
    }
}
