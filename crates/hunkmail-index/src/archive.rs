//! The archive folder: where things are, who may write, and how new mail is kept.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Context, Error, Result};
use crate::settings::{DEFAULT_SETTINGS, SETTINGS_FILE, SOURCES_FILE, SourceList};
use crate::{Index, disk};

/// A folder with `data/` and `index/`.
#[derive(Clone, Debug)]
pub struct Archive {
    root: PathBuf,
}

/// The right to write to an archive. The system takes it back if the process dies.
pub struct Writer {
    pub(crate) archive: Archive,
    _lock: File,
}

const DELIVERED: &str = "delivered";

impl Archive {
    /// The archive in this folder, which need not exist yet.
    pub fn at(root: &Path) -> Archive {
        Archive {
            root: resolve(root),
        }
    }

    /// The nearest archive at or above the folder.
    pub fn above(folder: &Path) -> Option<Archive> {
        folder.ancestors().map(Archive::at).find(Archive::exists)
    }

    /// The archive's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of the settings and of the archive's own mail.
    pub fn data(&self) -> PathBuf {
        self.root.join("data")
    }

    pub(crate) fn index_folder(&self) -> PathBuf {
        self.root.join("index")
    }

    /// Whether the archive has been created.
    pub fn exists(&self) -> bool {
        self.data().join(SETTINGS_FILE).is_file()
    }

    /// Creates whatever is missing of the archive.
    pub fn create(&self) -> Result<()> {
        for folder in [self.data(), self.index_folder()] {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        let settings = self.data().join(SETTINGS_FILE);
        if !self.exists() {
            disk::replace(&settings, DEFAULT_SETTINGS.as_bytes()).at(&settings)?;
            disk::sync_folder(&self.root).at(&self.root)?;
        }
        Ok(())
    }

    /// A snapshot of the index, which later writes do not change.
    pub fn open(&self) -> Result<Index> {
        Index::open(self)
    }

    /// The listed sources, which are read besides `data/`.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(SourceList::load(&self.data())?
            .paths
            .iter()
            .map(|path| self.root.join(path))
            .collect())
    }

    /// Takes the write lock. If another writer has it, `should_wait` is told who, and decides.
    pub fn writer(&self, should_wait: impl FnOnce(&str) -> bool) -> Result<Writer> {
        self.create()?;
        let path = self.index_folder().join(disk::LOCK_FILE);
        let mut lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .at(&path)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(Error::Io { path, cause }),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(&path)
                    .ok()
                    .filter(|holder| !holder.is_empty())
                    .unwrap_or("another process".into());
                if !should_wait(&holder) {
                    return Err(Error::Locked(holder));
                }
                lock.lock().at(&path)?;
            }
        }
        // Only a courtesy to the next writer, so a full disk need not stop anything here.
        let _ = lock
            .set_len(0)
            .and_then(|()| write!(lock, "process {}", std::process::id()));
        for folder in [
            self.data(),
            self.data().join(DELIVERED),
            self.index_folder(),
        ] {
            disk::remove_abandoned(&folder);
        }
        Ok(Writer {
            archive: self.clone(),
            _lock: lock,
        })
    }

    /// Stores the input as a new file under `data/`, synced to disk. It needs no lock.
    pub fn deliver(&self, input: &mut dyn Read) -> Result<PathBuf> {
        self.create()?;
        let folder = self.data().join(DELIVERED);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let path = folder.join(format!(
            "{}.{:09}-{}.mail",
            now.as_secs(),
            now.subsec_nanos(),
            std::process::id()
        ));
        let mut store = || {
            fs::create_dir_all(&folder)?;
            let mut file = disk::temporary_in(&folder)?;
            if io::copy(input, &mut file)? == 0 {
                return Err(io::Error::other(
                    "the input is empty, so nothing was stored",
                ));
            }
            file.as_file().sync_all()?;
            file.persist_noclobber(&path)?;
            disk::sync_folder(&folder).and_then(|()| disk::sync_folder(&self.data()))
        };
        store().at(&folder)?;
        Ok(path)
    }

    /// The form in which a source's path is stored: relative if it is inside the archive.
    pub(crate) fn stored_path(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).unwrap_or(path).into()
    }

    /// Whether the file is the archive's own bookkeeping, and so not a source.
    pub(crate) fn is_bookkeeping(stored: &Path) -> bool {
        let is_setting =
            |name: &Path| name == Path::new(SETTINGS_FILE) || name == Path::new(SOURCES_FILE);
        stored.starts_with("index") || stored.strip_prefix("data").is_ok_and(is_setting)
    }
}

/// The absolute path without links, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = absolute.ancestors().find_map(|existing| {
        let rest = absolute.strip_prefix(existing).ok()?;
        Some(
            existing
                .canonicalize()
                .ok()?
                .components()
                .chain(rest.components())
                .collect(),
        )
    });
    resolved.unwrap_or(absolute)
}
