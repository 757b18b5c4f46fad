//! The few things that a mirror does with files. Each change is one step, so that a kill leaves the
//! old state or the new.
//!
//! A draft has a fixed name, and not a random one, so that the next run resumes or replaces what a
//! killed one has left.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use hunkmail_platform::{create_private, rename, sync_folder};

use crate::error::{Error, Result};

const CHUNK_BYTES: u64 = 256 << 10;

/// `folder/.name.ending` for `folder/name`. No `index` reads a hidden file.
pub fn hidden_beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    path.with_file_name(format!(".{}.{ending}", name.display()))
}

/// The folder is synced too, so that after a power cut no later change is there without this one.
pub fn put_in_place(draft: &Path, path: &Path) -> Result<()> {
    let failed = Error::at(path);
    // Windows syncs only a file that is open for writing.
    let file = File::options().write(true).open(draft).map_err(&failed)?;
    file.sync_all().map_err(&failed)?;
    rename(draft, path).map_err(&failed)?;
    path.parent().map_or(Ok(()), sync_folder).map_err(&failed)
}

/// Who may read a file, as far as the umask lets them.
#[derive(Clone, Copy)]
pub enum FileAccess {
    Anyone,
    Owner,
}

pub fn write_whole(path: &Path, bytes: &[u8], readers: FileAccess) -> Result<()> {
    let failed = Error::at(path);
    let draft = path.with_added_extension("part");
    remove_if_there(&draft)?;
    let created = match readers {
        FileAccess::Anyone => File::create_new(&draft),
        FileAccess::Owner => create_private(&draft),
    };
    created
        .map_err(&failed)?
        .write_all(bytes)
        .map_err(&failed)?;
    put_in_place(&draft, path)
}

pub fn remove_if_there(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::at(path)(cause)),
        _ => Ok(()),
    }
}

/// How a new file stands to an old one, byte for byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOverlap {
    Same,
    /// It begins with all of the old one.
    Longer,
    /// The old one begins with all of it.
    Shorter,
    Different,
}

impl ByteOverlap {
    pub fn of(new: &Path, old: &Path) -> Result<ByteOverlap> {
        let mut new_file = File::open(new).map_err(Error::at(new))?;
        let mut old_file = File::open(old).map_err(Error::at(old))?;
        loop {
            let new_chunk = next_chunk(&mut new_file).map_err(Error::at(new))?;
            let old_chunk = next_chunk(&mut old_file).map_err(Error::at(old))?;
            if new_chunk == old_chunk {
                if new_chunk.is_empty() {
                    return Ok(ByteOverlap::Same);
                }
            } else if new_chunk.starts_with(&old_chunk) {
                return Ok(ByteOverlap::Longer);
            } else if old_chunk.starts_with(&new_chunk) {
                return Ok(ByteOverlap::Shorter);
            } else {
                return Ok(ByteOverlap::Different);
            }
        }
    }
}

fn next_chunk(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
    file.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    Ok(chunk)
}
