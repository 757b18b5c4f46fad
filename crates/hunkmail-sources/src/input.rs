//! Finds the inputs under a path: its files, inboxes and repositories.
//!
//! Maildir and MH folders are just folders of mail. What their programs keep beside the mail, and
//! files that are still being written, are left out here.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::Error;
use crate::file::read_file;
use crate::git::GitInput;
use crate::mailbox::emlx;
use crate::pipermail;
use crate::raw_mail::Sink;

/// A file, inbox or repository under a source.
#[derive(Debug)]
pub enum Input {
    /// A file of any kind.
    File(PathBuf),
    /// A public-inbox, or a project's repository.
    Git(GitInput),
}

impl Input {
    /// The file, or the repository's folder.
    pub fn path(&self) -> &Path {
        match self {
            Input::File(path) => path,
            Input::Git(git) => git.path(),
        }
    }

    /// Hands every mail of the input to `sink`.
    pub fn read(&self, sink: &mut Sink) -> Result<(), Error> {
        match self {
            Input::File(path) => {
                read_file(path, 0, sink)?;
                Ok(())
            }
            Input::Git(git) => {
                let missing = git.read(&git.changes(&[])?.added, sink)?;
                Error::missing_blobs(git.path(), &missing).map_or(Ok(()), Err)
            }
        }
    }

    /// Fails if reading could not even begin.
    pub fn probe(&self) -> Result<(), Error> {
        match self {
            Input::File(path) => match File::open(path) {
                Ok(_) => Ok(()),
                Err(cause) => Err(Error::in_file(path, cause)),
            },
            Input::Git(git) => git.probe(),
        }
    }
}

/// The inputs at or under `root`, in the order of their names.
/// Links are followed; a loop is an error.
pub fn inputs(root: &Path) -> impl Iterator<Item = Result<Input, Error>> + use<> {
    let root = root.to_path_buf();
    let mut entries = WalkDir::new(&root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    std::iter::from_fn(move || {
        loop {
            let entry = match entries.next()? {
                Ok(entry) => entry,
                Err(error) => return Some(Err(walk_error(error, &root))),
            };
            let is_folder = entry.file_type().is_dir();
            if (is_folder || is_root(&entry))
                && let Some(git) = GitInput::open(entry.path()).transpose()
            {
                if is_folder {
                    entries.skip_current_dir();
                }
                return Some(git.map(Input::Git));
            }
            // A pipe inside a folder could block for ever; one that was named is meant.
            if entry.file_type().is_file() || (is_root(&entry) && !is_folder) {
                return Some(Ok(Input::File(entry.into_path())));
            }
        }
    })
}

fn walk_error(error: walkdir::Error, root: &Path) -> Error {
    let path = error.path().unwrap_or(root).to_path_buf();
    let cause = match error.into_io_error() {
        Some(cause) => cause,
        None => io::Error::other("a symbolic link loops back to its own folder"),
    };
    Error::in_file(&path, cause)
}

fn is_root(entry: &DirEntry) -> bool {
    entry.depth() == 0
}

fn is_wanted(entry: &DirEntry) -> bool {
    if is_root(entry) {
        return true;
    }
    let name = entry.file_name().to_string_lossy();
    if entry.file_type().is_dir() {
        is_wanted_folder(&name, entry.path())
    } else {
        is_wanted_file(&name)
    }
}

fn is_wanted_folder(name: &str, path: &Path) -> bool {
    // A Maildir's tmp/ holds mail that is still being written.
    if name == "tmp" && path.parent().is_some_and(is_maildir) {
        return false;
    }
    if emlx::is_attachments_folder(path) {
        return false;
    }
    if pipermail::is_attachments_folder(path) {
        return false;
    }
    // Maildir++ keeps its subfolders under dotted names.
    !name.starts_with('.') || is_maildir(path)
}

fn is_wanted_file(name: &str) -> bool {
    let is_hidden = name.starts_with('.');
    let is_removed_by_mh = name.starts_with(',');
    let is_being_downloaded = name.ends_with(".part") || name.ends_with(".crdownload");
    !is_hidden && !is_removed_by_mh && !is_being_downloaded
}

fn is_maildir(folder: &Path) -> bool {
    folder.join("cur").is_dir()
}
