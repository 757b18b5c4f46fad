//! The archive folder: where things are in it.

use std::fs;
use std::path::{Path, PathBuf};

use hunkmail_platform::{real_path, with_slashes};
use hunkmail_sources::GitRepository;
use serde::de::DeserializeOwned;

use super::aliases::{ALIASES_FILE, Aliases};
use super::id_log::IdLog;
use super::settings::{DEFAULT_SETTINGS, SETTINGS_FILE, SOURCES_FILE, SourceList, read_toml};
use crate::disk::{files, generation};
use crate::error::{AtPath, Error, Result};

pub const DATA: &str = "data";
const INDEX: &str = "index";
const DELIVERED: &str = "delivered";
const MARKS_FILE: &str = "marks.txt";
// Surveys skip hidden folders.
const ID_LOG: &str = ".ids";
const SEEN: &str = ".seen";

/// A folder with `data/` and `index/`.
#[derive(Clone, Debug)]
pub struct ArchiveFolder {
    root: PathBuf,
    /// Where `data/` really is, since it may be a link to another disk.
    real_data: PathBuf,
}

impl ArchiveFolder {
    /// The archive in this folder, which need not exist yet.
    pub fn at(root: &Path) -> ArchiveFolder {
        let root = resolve(root);
        ArchiveFolder {
            real_data: resolve(&root.join(DATA)),
            root,
        }
    }

    /// The nearest archive at or above the folder. One that has lost its settings still counts, or
    /// another would answer in its place.
    pub fn above(folder: &Path) -> Option<ArchiveFolder> {
        for archive in folder.ancestors().map(ArchiveFolder::at) {
            let current = generation::current(&archive.index_folder());
            if archive.exists() || matches!(current, Ok(Some(_))) {
                return Some(archive);
            }
        }
        None
    }

    /// The archive's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of the settings and of the archive's own mail.
    pub fn data(&self) -> PathBuf {
        self.root.join(DATA)
    }

    /// `data/hunkmail.toml`.
    pub fn settings_file(&self) -> PathBuf {
        self.data().join(SETTINGS_FILE)
    }

    /// The settings that `T` has fields for.
    pub fn settings<T: DeserializeOwned + Default>(&self) -> Result<T> {
        read_toml(&self.settings_file())
    }

    /// The folder of all that can be made again from the sources.
    pub fn index_folder(&self) -> PathBuf {
        self.root.join(INDEX)
    }

    pub(crate) fn delivered_folder(&self) -> PathBuf {
        self.data().join(DELIVERED)
    }

    /// The folder of what named searches have shown.
    pub fn seen_folder(&self) -> PathBuf {
        self.data().join(SEEN)
    }

    pub(crate) fn id_log_folder(&self) -> PathBuf {
        self.data().join(ID_LOG)
    }

    pub(crate) fn id_log(&self) -> IdLog {
        IdLog::in_folder(&self.id_log_folder())
    }

    /// The damaged indexes that `reindex` has kept, since they may have records that no source has.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        generation::set_aside(&self.index_folder())
    }

    pub(crate) fn aliases(&self) -> Aliases {
        Aliases::in_folder(&self.data())
    }

    /// Whether the archive has been created.
    pub fn exists(&self) -> bool {
        self.settings_file().is_file()
    }

    /// Creates whatever is missing of the archive.
    pub fn create(&self) -> Result<()> {
        // Its disk may only be unmounted, and a write would drop all records from there.
        let has_index = !generation::folders(&self.index_folder())?.is_empty();
        if has_index && !self.exists() && files::entries(&self.data(), "").is_empty() {
            return Err(Error::NoData(self.data()));
        }
        if !has_index && !self.has_been_written() {
            self.id_log().mark_complete()?;
        }
        for folder in [self.data(), self.index_folder()] {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        if !self.exists() {
            let settings = self.settings_file();
            files::replace(&settings, DEFAULT_SETTINGS.as_bytes()).at(&settings)?;
            files::sync_folder(&self.root).at(&self.root)?;
        }
        Ok(())
    }

    /// Whether `data/` has anything that only hunkmail puts there.
    fn has_been_written(&self) -> bool {
        let heading = DEFAULT_SETTINGS.lines().next().unwrap_or_default();
        let settings = files::text_of(&self.settings_file()).unwrap_or_default();
        let own_files = [SOURCES_FILE, ALIASES_FILE, DELIVERED, SEEN];
        settings.contains(heading) || own_files.iter().any(|name| self.data().join(name).exists())
    }

    /// The states that the user has set by hand.
    pub fn marks_file(&self) -> PathBuf {
        self.data().join(MARKS_FILE)
    }

    /// `data/`, and then the listed sources.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(self.roots(&SourceList::load(&self.data())?))
    }

    /// The git repositories among the sources that are in reach, each with its chosen commits.
    pub fn repositories(&self) -> Result<Vec<GitRepository>> {
        let mut repositories = Vec::new();
        for (path, settings) in SourceList::load(&self.data())?.repositories {
            if let Some(mut repository) = GitRepository::open(&self.root.join(path)) {
                repository.selection = settings.selection();
                repositories.push(repository);
            }
        }
        Ok(repositories)
    }

    pub(crate) fn roots(&self, list: &SourceList) -> Vec<PathBuf> {
        let mut roots = vec![self.data()];
        roots.extend(list.paths.iter().map(|path| self.root.join(path)));
        roots
    }

    /// The form in which a source's path is stored: relative if it is inside the archive, and alike
    /// on every system.
    pub(crate) fn stored_path(&self, path: &Path) -> PathBuf {
        with_slashes(match path.strip_prefix(&self.real_data) {
            Ok(inside) => Path::new(DATA)
                .components()
                .chain(inside.components())
                .collect(),
            Err(_) => path.strip_prefix(&self.root).unwrap_or(path).into(),
        })
    }

    /// Whether the file is the archive's own bookkeeping, and so not a source.
    pub(crate) fn is_bookkeeping(stored: &Path) -> bool {
        match stored.strip_prefix(DATA) {
            Ok(name) => [SETTINGS_FILE, SOURCES_FILE, ALIASES_FILE, MARKS_FILE]
                .map(Path::new)
                .contains(&name),
            Err(_) => stored.starts_with(INDEX),
        }
    }
}

/// The absolute path without links, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for ancestor in absolute.ancestors() {
        if let (Ok(real), Ok(rest)) = (real_path(ancestor), absolute.strip_prefix(ancestor)) {
            return real.components().chain(rest.components()).collect();
        }
    }
    absolute
}
