//! The folder that tantivy sees: checked files, without locks or commits of its own.
//!
//! The archive's lock keeps writers apart and its manifest is the commit, so the lists of files
//! that tantivy writes are kept in memory only.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, DirectoryLock, FileHandle, Lock, WatchCallback, WatchHandle, WritePtr,
};

use super::checked::{CheckedFile, CheckedWriter};
use crate::error::{AtPath, Result};

#[derive(Clone, Debug)]
pub struct CheckedFolder {
    root: PathBuf,
    state: Arc<Mutex<FolderFiles>>,
}

#[derive(Debug, Default)]
struct FolderFiles {
    held_open: HashMap<PathBuf, Arc<CheckedFile>>,
    in_memory: HashMap<PathBuf, Vec<u8>>,
}

impl CheckedFolder {
    pub fn new(root: &Path) -> CheckedFolder {
        CheckedFolder {
            root: root.into(),
            state: Arc::default(),
        }
    }

    /// Opens a file now, so that it can be read later even if a writer has removed it by then.
    pub fn hold(&self, name: &Path) -> Result<Arc<CheckedFile>> {
        let path = self.root.join(name);
        let file = Arc::new(CheckedFile::open(&path).in_index(&path)?);
        self.state().held_open.insert(name.into(), file.clone());
        Ok(file)
    }

    /// The size of the files that are held.
    pub fn stored_bytes(&self) -> u64 {
        let state = self.state();
        let files = state.held_open.values();
        files.map(|file| file.stored_bytes()).sum()
    }

    /// Verifies every page of the files that are held.
    pub fn verify(&self) -> Result<()> {
        for (name, file) in &self.state().held_open {
            file.verify().in_index(&self.root.join(name))?;
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, FolderFiles> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Directory for CheckedFolder {
    fn get_file_handle(&self, name: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        if let Some(file) = self.state().held_open.get(name) {
            return Ok(file.clone());
        }
        // While it writes a segment, tantivy reads back the lengths of the fields.
        let path = self.root.join(name);
        match CheckedFile::open(&path) {
            Ok(file) => Ok(Arc::new(file)),
            Err(error) => Err(OpenReadError::wrap_io_error(error, path)),
        }
    }

    fn delete(&self, name: &Path) -> Result<(), DeleteError> {
        fs::remove_file(self.root.join(name)).map_err(|error| DeleteError::IoError {
            io_error: Arc::new(error),
            filepath: name.into(),
        })
    }

    fn exists(&self, name: &Path) -> Result<bool, OpenReadError> {
        let state = self.state();
        Ok(state.held_open.contains_key(name) || state.in_memory.contains_key(name))
    }

    fn open_write(&self, name: &Path) -> Result<WritePtr, OpenWriteError> {
        match CheckedWriter::create(&self.root.join(name)) {
            Ok(writer) => Ok(BufWriter::new(Box::new(writer))),
            Err(error) => Err(OpenWriteError::wrap_io_error(error, name.into())),
        }
    }

    fn atomic_read(&self, name: &Path) -> Result<Vec<u8>, OpenReadError> {
        let bytes = self.state().in_memory.get(name).cloned();
        bytes.ok_or_else(|| OpenReadError::FileDoesNotExist(name.into()))
    }

    fn atomic_write(&self, name: &Path, bytes: &[u8]) -> io::Result<()> {
        self.state().in_memory.insert(name.into(), bytes.into());
        Ok(())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
