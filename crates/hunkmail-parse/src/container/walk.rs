//! Finds what there is to read under a path. Maildir and MH folders are just folders of mail.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::inbox::Inbox;
use crate::Error;

/// Something that is read as a whole.
#[derive(Debug)]
pub enum Unit {
    /// A file of any kind.
    File(PathBuf),
    /// A public-inbox repository.
    Inbox(Inbox),
}

impl Unit {
    /// The file, or the repository's folder.
    pub fn path(&self) -> &Path {
        match self {
            Unit::File(path) => path,
            Unit::Inbox(inbox) => inbox.path(),
        }
    }
}

/// The units at or under `root`, in the order of their names. Links are followed; a loop is an error.
pub fn units(root: &Path) -> impl Iterator<Item = Result<Unit, Error>> + use<> {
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
                Err(error) => {
                    let path = error.path().unwrap_or(&root).to_path_buf();
                    let cause = error.into_io_error().unwrap_or_else(|| {
                        io::Error::other("a symbolic link loops back to its own folder")
                    });
                    return Some(Err(Error::from(cause).in_file(&path)));
                }
            };
            if !entry.file_type().is_dir() {
                // A pipe inside a folder could block for ever; one that was named is meant.
                if entry.file_type().is_file() || entry.depth() == 0 {
                    return Some(Ok(Unit::File(entry.into_path())));
                }
            } else if let Some(inbox) = Inbox::open(entry.path()) {
                entries.skip_current_dir();
                return Some(Ok(Unit::Inbox(inbox)));
            }
        }
    })
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_maildir = |folder: &Path| folder.join("cur").is_dir();
    if entry.depth() == 0 {
        true
    } else if entry.file_type().is_dir() {
        // Maildir++ keeps its subfolders under dotted names, and mail still being written in tmp/.
        let is_delivery_folder = name == "tmp" && entry.path().parent().is_some_and(is_maildir);
        !is_delivery_folder && (!name.starts_with('.') || is_maildir(entry.path()))
    } else {
        // MH marks a removed mail with a comma.
        !name.starts_with(['.', ',']) && !name.ends_with(".part") && !name.ends_with(".crdownload")
    }
}
