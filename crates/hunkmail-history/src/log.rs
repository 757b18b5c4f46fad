//! One file's history.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use hunkmail_index::{Detail, Index, Search};
use hunkmail_parse::{File, Id, Kind, Record, Status};
use hunkmail_query::{Query, quote};

use crate::order::landed_at;
use crate::{Error, Result, in_commit_order, without_repeats};

/// Which history to list.
pub struct LogRequest<'a> {
    /// A file or folder, or the end of one file's path.
    pub path: &'a str,
    /// Go on with the origin of a rename or copy.
    pub follow: bool,
    /// Query arguments that each entry must match as well.
    pub filter: &'a [String],
    /// How much of each entry to load.
    pub detail: Detail,
    /// As in a [`Search`].
    pub deadline: Option<std::time::Instant>,
}

/// A file's history.
pub struct FileLog {
    /// Newest first, each with only the files that the history is about.
    pub entries: Vec<Record>,
    /// No commit touches the path, so the entries are proposed patches.
    pub is_proposals: bool,
}

/// The path without Subversion's `trunk`, as it is named after a move to git.
fn bridged(path: &str) -> String {
    let path = path.trim_start_matches("./").trim_matches('/');
    let trunk = path
        .split('/')
        .take(3)
        .position(|part| part == "trunk")
        .filter(|_| path != "trunk");
    path.split('/')
        .enumerate()
        .filter(|(at, _)| Some(*at) != trunk)
        .map(|(_, part)| part)
        .collect::<Vec<_>>()
        .join("/")
}

/// Lists the commits that touch the path, one entry each.
pub fn file_log(index: &Index, request: &LogRequest) -> Result<FileLog> {
    let name = full_name(index, request)?;
    let mut entries = history(index, request, &name, Kind::Commit)?;
    let is_proposals = entries.is_empty();
    if is_proposals {
        entries = history(index, request, &name, Kind::Patch)?;
    }
    Ok(FileLog {
        entries,
        is_proposals,
    })
}

fn touching(
    index: &Index,
    request: &LogRequest,
    name: &str,
    detail: Detail,
) -> Result<Vec<Record>> {
    // `trunk` may stand between any two of the first parts, so each is asked for alone.
    let terms: Vec<_> = name
        .splitn(3, '/')
        .map(|part| format!("path:{}", quote(part)))
        .collect();
    let mut records = index.collect(&Search {
        detail,
        deadline: request.deadline,
        ..Search::all(&Query::from_arguments(&[], &terms)?)
    })?;
    if !request.filter.is_empty() {
        let filter = Query::from_arguments(request.filter, &terms[terms.len() - 1..])?;
        let allowed = index.collect(&Search {
            detail: Detail::Head,
            ..Search::all(&filter)
        })?;
        let allowed: BTreeSet<_> = allowed.iter().map(|record| record.id).collect();
        records.retain(|record| allowed.contains(&record.id));
    }
    Ok(records)
}

fn names(file: &File) -> impl Iterator<Item = String> {
    [&file.path]
        .into_iter()
        .chain(
            file.old_path
                .as_ref()
                .filter(|_| file.status == Status::Renamed),
        )
        .map(|path| bridged(path))
}

/// The path itself if the archive knows it, or else the one path that ends in it.
fn full_name(index: &Index, request: &LogRequest) -> Result<String> {
    let wanted = bridged(request.path);
    let records = touching(index, request, &wanted, Detail::Head)?;
    let known = || {
        records
            .iter()
            .flat_map(|record| &record.files)
            .flat_map(names)
    };
    if known().any(|name| Path::new(&name).starts_with(&wanted)) {
        return Ok(wanted);
    }
    let longer: BTreeSet<_> = known()
        .filter(|name| Path::new(name).ends_with(&wanted))
        .collect();
    match longer.len() {
        0 | 1 => Ok(longer.into_iter().next().unwrap_or(wanted)),
        _ => Err(Error::AmbiguousPath(
            request.path.into(),
            longer.into_iter().collect(),
        )),
    }
}

fn history(index: &Index, request: &LogRequest, name: &str, kind: Kind) -> Result<Vec<Record>> {
    // For each name that the file had, the last moment at which it had it.
    let mut spans = HashMap::from([(name.to_string(), i64::MAX)]);
    let mut waiting = vec![name.to_string()];
    let mut found: HashMap<Id, Record> = HashMap::new();
    let moved_folders = if request.follow {
        moved_folders(index, request.detail)?
    } else {
        Vec::new()
    };
    while let Some(name) = waiting.pop() {
        let until = spans[&name];
        for record in touching(index, request, &name, request.detail)?
            .into_iter()
            .chain(moved_folders.iter().cloned())
        {
            let is_in_span = record.kind == kind && landed_at(&record) <= until;
            if !is_in_span
                || !record
                    .files
                    .iter()
                    .any(|file| concerns(file, &name, request.follow))
            {
                continue;
            }
            for origin in record
                .files
                .iter()
                .filter_map(|file| origin(file, &name))
                .filter(|_| request.follow)
            {
                if spans
                    .get(&origin)
                    .is_none_or(|known| *known < landed_at(&record))
                {
                    spans.insert(origin.clone(), landed_at(&record));
                    waiting.push(origin);
                }
            }
            found.insert(record.id, record);
        }
    }
    let mut entries = in_commit_order(without_repeats(found.into_values().collect()));
    for entry in &mut entries {
        let landed = landed_at(entry);
        entry.files.retain(|file| {
            spans
                .iter()
                .any(|(name, until)| landed <= *until && concerns(file, name, request.follow))
        });
    }
    entries.reverse();
    Ok(entries)
}

fn concerns(file: &File, name: &str, follow: bool) -> bool {
    names(file).any(|own| Path::new(&own).starts_with(name))
        || (follow && origin(file, name).is_some())
}

/// The name before this change, if it renames or copies the file or a folder above it.
fn origin(file: &File, name: &str) -> Option<String> {
    let old = file.old_path.as_deref()?;
    let path = bridged(&file.path);
    let below = name
        .strip_prefix(&path)
        .filter(|rest| rest.is_empty() || (file.directory && rest.starts_with('/')))?;
    Some(bridged(&format!("{old}{below}"))).filter(|origin| origin.len() < 4096)
}

/// Subversion renames a folder without naming the files in it.
fn moved_folders(index: &Index, detail: Detail) -> Result<Vec<Record>> {
    let query =
        Query::parse("(status:copied OR status:renamed) (dialect:subversion OR dialect:bazaar)")?;
    let mut records = index.collect(&Search {
        detail,
        ..Search::all(&query)
    })?;
    records.retain(|record| {
        record
            .files
            .iter()
            .any(|file| file.directory && file.old_path.is_some())
    });
    Ok(records)
}
