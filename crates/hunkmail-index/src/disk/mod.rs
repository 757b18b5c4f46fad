//! The files under `index/`.
//!
//! `CURRENT` names the format and the live generation. A generation is a folder with tantivy's
//! files, the pack of records and the ledger of source files. tantivy's commit is the one atomic
//! step of a write: its payload, a [`State`], says which parts of the other files count.

pub mod checked;
pub mod ledger;
pub mod pack;
pub mod schema;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::error::{Context, Error, Result, damaged};

/// Raise this with any change to what is stored or to how terms are made.
pub const FORMAT: u32 = 1;
pub const LOCK_FILE: &str = "lock";
const CURRENT_FILE: &str = "CURRENT";
const GENERATION_PREFIX: &str = "generation-";
const TEMPORARY_PREFIX: &str = ".unfinished-";

/// What a commit says about the files beside tantivy's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The pack's length. Anything past it is from a write that never committed.
    pub pack_bytes: u64,
    /// Bytes of the pack that no record uses any more.
    pub garbage_bytes: u64,
    pub ledger_number: u64,
    /// Some record came from a web page, so new mail may have a twin.
    pub has_web_pages: bool,
    /// This is a checkpoint in a run that had more to read.
    pub is_unfinished: bool,
}

/// The live generation's folder, if there is one.
pub fn current_generation(index: &Path) -> Result<Option<PathBuf>> {
    let path = index.join(CURRENT_FILE);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.at(&path)?,
    };
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    match (
        lines
            .next()
            .and_then(|line| line.strip_prefix("hunkmail index format ")?.parse().ok()),
        lines.next(),
    ) {
        (Some(FORMAT), Some(name))
            if name.starts_with(GENERATION_PREFIX) && !name.contains('/') =>
        {
            Ok(Some(index.join(name)))
        }
        (Some(format), _) if format > FORMAT => Err(Error::NewerFormat(format)),
        _ => Err(damaged(format!("{} cannot be understood", path.display()))),
    }
}

pub fn create_generation(index: &Path) -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(GENERATION_PREFIX)
        .permissions(fs::Permissions::from_mode(0o777));
    Ok(builder.tempdir_in(index).at(index)?.keep())
}

/// Makes the generation the live one, in one step.
pub fn publish(generation: &Path) -> Result<()> {
    let path = generation.with_file_name(CURRENT_FILE);
    let name = generation.file_name().unwrap_or_default().to_string_lossy();
    replace(
        &path,
        format!("hunkmail index format {FORMAT}\n{name}\n").as_bytes(),
    )
    .at(&path)
}

/// Removes replaced and half-built generations. A reader that has their files open reads on.
pub fn remove_other_generations(index: &Path) {
    let Ok(current) = current_generation(index) else {
        return;
    };
    for path in entries(index, GENERATION_PREFIX).filter(|path| Some(path) != current.as_ref()) {
        let _ = fs::remove_dir_all(path);
    }
}

/// The entries of a folder whose names begin with `prefix`.
pub fn entries(folder: &Path, prefix: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    found
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
}

/// A hidden file that is locked for as long as its writer lives.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.as_file().lock()?;
        // Another process may have taken it for abandoned before it was locked.
        if file.path().exists() {
            return Ok(file);
        }
    }
}

/// Removes the temporary files of writers that were killed.
pub fn remove_abandoned(folder: &Path) {
    for path in entries(folder, TEMPORARY_PREFIX) {
        if let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(path);
        }
    }
}

/// Replaces a file in one step that survives a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = temporary_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    sync_folder(folder)
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
