//! The record that a command's `REF` names: by the archive's own names, or else by git's.

use hunkmail_archive::Index;
use hunkmail_commits::{Error as HistoryError, resolve, resolve_in_thread};
use hunkmail_parse::Record;
use hunkmail_recover::Error as RecoveryError;

use crate::error::{Error, Result};

/// Exactly one record.
pub fn record(index: &Index, reference: &str) -> Result<Record> {
    or_in_git(index, reference, resolve(index, reference))
}

/// A Message-ID may name several, and the first stands for their thread.
pub fn record_in_thread(index: &Index, reference: &str) -> Result<Record> {
    or_in_git(index, reference, resolve_in_thread(index, reference))
}

/// A tag, a branch or `HEAD~2` names a commit if just one indexed repository knows it.
fn or_in_git(index: &Index, name: &str, found: Result<Record, HistoryError>) -> Result<Record> {
    if !matches!(found, Err(HistoryError::NotFound(_))) {
        return Ok(found?);
    }
    let mut hashes = Vec::new();
    for repository in index.archive().repositories()? {
        hashes.extend(repository.resolve(name).map_err(RecoveryError::from)?);
    }
    hashes.dedup();
    match &hashes[..] {
        [] => Ok(found?),
        [hash] => Ok(resolve(index, hash)?),
        _ => Err(Error::InSeveralRepositories(name.into())),
    }
}
