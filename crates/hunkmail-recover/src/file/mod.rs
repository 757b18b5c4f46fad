//! One file at one commit, with the origin of each line: what `cat` and `blame` show.
//!
//! A git repository that is a source has the last word while it is in reach (`from_git`). Otherwise
//! the file is replayed from the records (`from_records`).

mod from_git;
mod from_records;
mod recovered;
mod request;

use hunkmail_commits::{Error as LookupError, resolve};
use hunkmail_engine::Records;
use hunkmail_parse::{Kind, Record};

pub use recovered::{BlameOrigin, BlamedChange, Passage, RecoveredFile, RecoveredLine};
pub use request::{FileRequest, TimelineCache};

use crate::error::{Error, Result};
use crate::paths::trimmed;
use crate::search::commits::CommitSearch;
use crate::search::path::PathSearch;

/// The file, as far as the archive has it.
pub fn recover_file(archive: &Records, request: &FileRequest) -> Result<RecoveredFile> {
    let commits = CommitSearch::new(archive, request.repository)?;
    let mut search = PathSearch::new(commits, Kind::Commit, trimmed(request.path))?;
    let mut at = None;
    if let Some(reference) = request.at {
        at = commit_named(&search.commits, reference)?;
    }
    if let Some(file) = from_git::recover(&search, request, at.as_ref())? {
        return Ok(file);
    }
    match (&at, request.at) {
        (Some(at), _) => search = search.within(&search.commits.name_of(at)),
        (None, Some(reference)) => return Err(LookupError::NotFound(reference.into()).into()),
        (None, None) => {}
    }
    from_records::recover(search, request, at.as_ref())
}

/// `None` if no record has the name. It may still be a tag, or a commit that was not indexed.
fn commit_named(commits: &CommitSearch, reference: &str) -> Result<Option<Record>> {
    let mut records = match resolve(commits.archive, reference) {
        Ok(record) => vec![record],
        Err(LookupError::Ambiguous(_, records)) => records,
        Err(LookupError::NotFound(_)) => Vec::new(),
        Err(error) => return Err(error.into()),
    };
    records.retain(|record| commits.allows(record));
    match &records[..] {
        [_, _, ..] => Err(LookupError::Ambiguous(reference.into(), records).into()),
        [record] if record.kind != Kind::Commit => Err(Error::NoCommit(reference.into())),
        _ => Ok(records.pop()),
    }
}
