//! One file's history: the commits that touch it, through renames and copies if asked.

use std::collections::{BTreeSet, HashMap, HashSet};

use hunkmail_commits::{resolve_threads, without_repeats};
use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::Query;

use crate::error::Result;
use crate::paths::{is_within, trimmed, without_trunk};
use crate::search::commits::{CommitSearch, RepositoryCounts};
use crate::search::path::{PathSearch, in_few_queries, path_term};
use crate::timeline::commits::Timeline;
use crate::timeline::follow::{PathHistory, follow};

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
    /// Which repository is meant, if several have the path.
    pub repository: Option<&'a str>,
    /// List the proposed patches even if commits change such a path.
    pub only_proposals: bool,
}

/// A file's history.
pub struct FileLog {
    /// Newest first, each with only the files that the history is about.
    pub entries: Vec<Record>,
    /// The entries are proposed patches, as when no commit touches the path.
    pub is_proposals: bool,
}

/// A record's head, and the positions of those of its files that the history is about.
struct LogEntry {
    head: Record,
    files: HashSet<usize>,
}

/// Lists the commits that touch the path, one entry each.
pub fn file_log(archive: &Records, request: &LogRequest) -> Result<FileLog> {
    // A bad query is refused even where the path has no history.
    Query::from_arguments(request.filter, &[])?;
    let commits = CommitSearch::new(archive, request.repository)?;
    let mut entries = Vec::new();
    if !request.only_proposals {
        let search = PathSearch::new(commits.clone(), Kind::Commit, request.path)?;
        entries = commit_entries(search, request)?;
    }
    let is_proposals = entries.is_empty();
    if is_proposals {
        // One repository's patches go to many lists, so they are not told apart.
        let mut search = PathSearch::new(commits, Kind::Patch, request.path)?;
        let path = start_path(&mut search, request.path)?;
        entries = entries_of(search, request, &path)?;
    }
    Ok(FileLog {
        entries: narrowed(archive, entries, request.detail)?,
        is_proposals,
    })
}

fn commit_entries(mut search: PathSearch, request: &LogRequest) -> Result<Vec<LogEntry>> {
    let path = start_path(&mut search, request.path)?;
    let touching = search.touching_or_copying(&path, &without_trunk(&path))?;
    let commits = &search.commits;
    let repositories: BTreeSet<String> = touching.iter().map(|own| commits.name_of(own)).collect();

    let mut entries = Vec::new();
    for name in &repositories {
        entries.extend(entries_of(search.within(name), request, &path)?);
    }
    // A commit may be announced on two lists, or by Subversion and by its mirror in git.
    let heads = entries.iter().map(|entry| entry.head.clone()).collect();
    let mut counts = RepositoryCounts::default();
    let mut kept = HashSet::new();
    for head in without_repeats(commits.archive, heads)? {
        counts.add(commits.name_of(&head));
        kept.insert(head.id);
    }
    counts.expect_one()?;
    entries.retain(|entry| kept.contains(&entry.head.id));
    Ok(entries)
}

/// The path as it was given, unless that is only the end of one.
fn start_path(search: &mut PathSearch, given: &str) -> Result<String> {
    let name = search.full_name(given)?;
    if name == without_trunk(given) {
        return Ok(trimmed(given).into());
    }
    Ok(name)
}

/// The entries of one repository, newest first.
fn entries_of(search: PathSearch, request: &LogRequest, path: &str) -> Result<Vec<LogEntry>> {
    let commits = search.commits.clone();
    let timeline = search.timeline_of(path, request.follow)?;
    let history = follow(&timeline, path, request.follow);
    let allowed = hits_of_filter(&commits, request, &timeline, &history)?;

    let mut entries = Vec::new();
    for touched in &history.commits {
        for (part, head) in timeline.commits[touched.step].records.iter().enumerate() {
            let own = touched.changes.iter().filter(|change| change.part == part);
            let files: HashSet<usize> = own.map(|change| change.file).collect();
            if !files.is_empty() && allowed.as_ref().is_none_or(|ids| ids.contains(&head.id)) {
                let head = Record::clone(head);
                entries.push(LogEntry { head, files });
            }
        }
    }
    Ok(entries)
}

/// `None` if there is no filter. The history's paths pick the files in which its line terms look.
fn hits_of_filter(
    commits: &CommitSearch,
    request: &LogRequest,
    timeline: &Timeline,
    history: &PathHistory,
) -> Result<Option<HashSet<Id>>> {
    if request.filter.is_empty() {
        return Ok(None);
    }
    let mut names = BTreeSet::new();
    for touched in &history.commits {
        let last_part = touched.path.rsplit('/').next().unwrap_or_default();
        for &change in &touched.changes {
            let path = &timeline.commits[touched.step].file(change).path;
            let is_moved_folder = is_within(&touched.path, path) && *path != touched.path;
            names.insert(if is_moved_folder { path } else { last_part });
        }
    }
    let mut hits = HashSet::new();
    for any_path in in_few_queries(names.into_iter().map(path_term).collect()) {
        let query = Query::from_arguments(request.filter, &[any_path])?;
        resolve_threads(commits.archive, &query)?;
        let heads = commits.heads(&query)?;
        hits.extend(heads.iter().map(|head| head.id));
    }
    Ok(Some(hits))
}

/// The entries' records, without their other files. The order is settled by then, so it does not
/// depend on the detail.
fn narrowed(archive: &Records, entries: Vec<LogEntry>, detail: Detail) -> Result<Vec<Record>> {
    let mut wholes = HashMap::new();
    if detail == Detail::Whole {
        let ids: Vec<Id> = entries.iter().map(|entry| entry.head.id).collect();
        for record in archive.with_ids(&ids, detail)? {
            wholes.insert(record.id, record);
        }
    }
    let mut records = Vec::with_capacity(entries.len());
    for LogEntry { head, files } in entries {
        let mut record = wholes.remove(&head.id).unwrap_or(head);
        let numbered = std::mem::take(&mut record.files).into_iter().enumerate();
        let own = numbered.filter(|(position, _)| files.contains(position));
        record.files = own.map(|(_, file)| file).collect();
        records.push(record);
    }
    Ok(records)
}
