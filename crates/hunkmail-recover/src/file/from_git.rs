//! Takes a file from a git repository that is a source.
//!
//! The records would not do: they lack what a merge took from each side, binary content, and all
//! that came before a first date. Here they only say which repository is meant, and link the lines to
//! their commits.

use std::collections::{BTreeSet, HashMap};

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Date, Kind, Record, Revision, Status};
use hunkmail_query::{Key, Term};
use hunkmail_sources::{GitRepository, LineOrigin};

use super::recovered::{BlameOrigin, BlamedChange, Passage, RecoveredFile, RecoveredLine};
use super::request::FileRequest;
use crate::error::{Error, Result};
use crate::paths::{is_within, trimmed};
use crate::replay::assessment::Certainty;
use crate::search::commits::{RepositoryCounts, SharedHead};
use crate::search::path::PathSearch;
use crate::timeline::cause::{commit_name, short_hash};

/// A commit of a repository at which the file is looked for.
struct Checkout<'g> {
    git: &'g GitRepository,
    /// As records have it.
    name: String,
    commit: String,
    paths: Vec<String>,
}

impl Checkout<'_> {
    fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|own| is_within(own, path))
    }
}

/// `None` if the question is not about a repository in reach.
pub fn recover(
    search: &PathSearch,
    request: &FileRequest,
    at: Option<&Record>,
) -> Result<Option<RecoveredFile>> {
    let checkouts = checkouts(search, request, at)?;
    let Some(first) = checkouts.first() else {
        return Ok(None);
    };
    let mut path = trimmed(request.path).to_string();
    if search.touching(&path).is_empty() && !checkouts.iter().any(|own| own.has(&path)) {
        path = only_path_ending_in(&path, &checkouts)?.unwrap_or(path);
    }
    let touching = search.touching(&path);
    let having: Vec<&Checkout> = checkouts.iter().filter(|own| own.has(&path)).collect();

    // A commit picks its repository. Without one, any list that mails the path may be meant too.
    let mut meant = RepositoryCounts::default();
    if request.at.is_none() {
        meant = search.commits.count_by_repository(&touching);
    }
    if !having.is_empty() {
        let is_in_reach = |name: &String| checkouts.iter().any(|own| own.name == *name);
        let has_file = |name: &String| having.iter().any(|own| own.name == *name);
        meant.retain(|name| has_file(name) || !is_in_reach(name));
    }
    for checkout in &having {
        meant.include(&checkout.name);
    }
    let name = meant.expect_one()?;

    if let Some(checkout) = having.first() {
        return read(search.commits.archive, checkout, path, request.blames).map(Some);
    }
    let lacking = match name {
        Some(name) => checkouts.iter().find(|own| own.name == name),
        None => request.at.and(Some(first)),
    };
    match lacking {
        Some(checkout) => Err(absence(checkout, path, &touching, request)),
        None => Ok(None),
    }
}

/// The commit that is asked for, or else the ends of the indexed branches, the main one first.
fn checkouts<'g>(
    search: &PathSearch,
    request: &FileRequest<'g>,
    at: Option<&Record>,
) -> Result<Vec<Checkout<'g>>> {
    let wanted = match at.map(|at| &at.revision) {
        Some(Some(Revision::Hash(hash))) => Some(hash.as_str()),
        Some(_) => return Ok(Vec::new()),
        None => request.at,
    };
    let mut checkouts: Vec<Checkout> = Vec::new();
    for git in request.git {
        let name = git.name().to_lowercase();
        if !search.commits.allows_name(&name) {
            continue;
        }
        let commits = match wanted {
            Some(wanted) => Vec::from_iter(git.resolve(wanted)?),
            None => git.tips()?.into_iter().map(|tip| tip.commit).collect(),
        };
        for commit in commits {
            // A clone has the same files at the same commit.
            if checkouts.iter().all(|other| other.commit != commit) {
                checkouts.push(Checkout {
                    git,
                    name: name.clone(),
                    paths: git.paths(&commit)?,
                    commit,
                });
            }
        }
    }
    Ok(checkouts)
}

fn only_path_ending_in(end: &str, checkouts: &[Checkout]) -> Result<Option<String>> {
    let ending = format!("/{end}");
    let paths = checkouts.iter().flat_map(|checkout| &checkout.paths);
    let longer: BTreeSet<&String> = paths.filter(|path| path.ends_with(&ending)).collect();
    let mut longer: Vec<String> = longer.into_iter().cloned().collect();
    if longer.len() > 1 {
        return Err(Error::AmbiguousPath(end.into(), longer));
    }
    Ok(longer.pop())
}

fn absence(
    checkout: &Checkout,
    path: String,
    touching: &[SharedHead],
    request: &FileRequest,
) -> Error {
    let mut reason = format!(
        "{} does not have it at {}",
        checkout.name,
        short_hash(&checkout.commit)
    );
    if let (None, Some(latest)) = (request.at, touching.first()) {
        let name = commit_name(latest);
        for file in &latest.files {
            if file.status == Status::Deleted && file.path == path {
                reason = format!("{name} deleted {path}");
            } else if file.status == Status::Renamed && file.old_path.as_ref() == Some(&path) {
                reason = format!("{name} renamed {path} to {}", file.path);
            }
        }
    }
    Error::NoFile { path, reason }
}

fn read(archive: &Records, at: &Checkout, path: String, blames: bool) -> Result<RecoveredFile> {
    let Some(bytes) = at.git.file(&at.commit, &path)? else {
        return Err(Error::Folder(path));
    };
    let mut origins = Vec::new();
    if blames {
        origins = at.git.blame(&at.commit, &path)?;
    }
    let mut changes = Vec::new();
    let mut positions = HashMap::new();
    let mut passages = Vec::new();
    let mut start = 0;
    for (index, line) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate() {
        let origin = match origins.get(index) {
            None => BlameOrigin::Untraced,
            Some(origin) if origin.is_boundary => BlameOrigin::OlderThanMail,
            Some(origin) => {
                let position = positions.entry((&origin.commit, &origin.path));
                let position = *position.or_insert(changes.len());
                if position == changes.len() {
                    changes.push(blamed_change(archive, origin)?);
                }
                BlameOrigin::Commit(position)
            }
        };
        passages.push(Passage::Line(RecoveredLine {
            number: index as u64 + 1,
            bytes: start..start + line.len(),
            origin,
            first_number: origins.get(index).map(|origin| origin.line),
            is_masked: false,
            is_proven: true,
        }));
        start += line.len();
    }
    Ok(RecoveredFile {
        path,
        commit: short_hash(&at.commit),
        certainty: Certainty::Known,
        is_from_git: true,
        bytes,
        passages,
        changes,
        withheld_lines: 0,
    })
}

/// A commit from before the first date, or since the last `index`, has no record. git's own words
/// stand in for it.
fn blamed_change(archive: &Records, origin: &LineOrigin) -> Result<BlamedChange> {
    let hash = Term::Key(Key::Revision, origin.commit.clone());
    let mut found = archive.find(hash, Detail::Head)?.into_iter();
    if let Some(record) = found.find(Record::is_from_repository) {
        return Ok(BlamedChange::new(record, &origin.path));
    }
    let summary = &origin.summary;
    let mut record = Record::default();
    record.kind = Kind::Commit;
    record.revision = Some(Revision::Hash(origin.commit.clone()));
    record.author.name = Some(summary.author_name.clone());
    record.author.email = Some(summary.author_email.clone());
    if let Some(time) = summary.author_time {
        record.date = Date::new(time, summary.author_zone, true);
    }
    record.title = Some(summary.title.clone());
    Ok(BlamedChange {
        is_indexed: false,
        ..BlamedChange::new(record, &origin.path)
    })
}
