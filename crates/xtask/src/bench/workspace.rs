//! The folder in which the benchmark keeps its indexes, and notes on those that are finished.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

pub struct Workspace {
    pub hunkmail: PathBuf,
    pub mbox: PathBuf,
    pub folder: PathBuf,
    _temporary: Option<TempDir>,
}

impl Workspace {
    /// Without a folder to keep, it uses a temporary one.
    pub fn open(kept: Option<&Path>, hunkmail: PathBuf, mbox: PathBuf) -> Result<Workspace> {
        let mut temporary = None;
        let folder = match kept {
            Some(folder) => folder,
            None => temporary.insert(tempfile::tempdir()?).path(),
        };
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let workspace = Workspace {
            hunkmail,
            mbox,
            folder: folder.canonicalize()?,
            _temporary: temporary,
        };
        workspace.claim()?;
        Ok(workspace)
    }

    /// The benchmark deletes and reuses what is in the folder, so it must be its own, for this mbox.
    fn claim(&self) -> Result<()> {
        let corpus = format!(
            "{} ({} bytes)",
            self.mbox.display(),
            self.mbox.metadata()?.len()
        );
        let folder = self.folder.display();
        if let Some(earlier) = self.recall::<String>("corpus")? {
            ensure!(earlier == corpus, "{folder} holds the indexes of {earlier}");
            return Ok(());
        }
        let is_empty = self.folder.read_dir()?.next().is_none();
        ensure!(
            is_empty,
            "{folder} is neither empty nor from an earlier run"
        );
        self.note("corpus", &corpus)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A command that runs in the folder, and keeps its settings there.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("LANG", "C.UTF-8")
            .env("HOME", &self.folder)
            .env("XDG_RUNTIME_DIR", &self.folder);
        command
    }

    /// Removes a file or folder if it is there, and first the note on it.
    pub fn remove(&self, name: &str) -> Result<()> {
        for path in [self.note_path(name), self.path(name)] {
            if path.is_dir() {
                fs::remove_dir_all(path)?;
            } else if path.exists() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    pub fn note(&self, name: &str, value: &impl Serialize) -> Result<()> {
        Ok(fs::write(self.note_path(name), serde_json::to_vec(value)?)?)
    }

    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.note_path(name);
        if !path.exists() {
            return Ok(None);
        }
        let note = serde_json::from_slice(&fs::read(&path)?);
        note.with_context(|| format!("cannot read {}", path.display()))
    }

    fn note_path(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}.json"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_folder_serves_only_its_own_mbox() {
        let home = tempfile::tempdir().unwrap();
        let mbox = home.path().join("mbox");
        let work = home.path().join("work");
        let open = |folder: &Path| Workspace::open(Some(folder), "hunkmail".into(), mbox.clone());
        fs::write(&mbox, "mail").unwrap();

        assert!(open(home.path()).is_err(), "the folder has other files");
        open(&work).unwrap().note("count", &7).unwrap();
        assert_eq!(open(&work).unwrap().recall("count").unwrap(), Some(7));

        fs::write(&mbox, "other mail").unwrap();
        assert!(open(&work).is_err());
    }
}
