//! One file's history: the commits that touch it, through renames and copies if asked.

use std::collections::{BTreeSet, HashMap, HashSet};

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::Query;

use crate::choice::{Census, Choice, Finder};
use crate::gather::{Gatherer, in_few_queries, path_term};
use crate::paths::{bridged, is_within, trimmed};
use crate::timeline::Timeline;
use crate::trail::{Trail, trail};
use hunkmail_commits::error::Result;
use hunkmail_commits::reference::resolve_threads;
use hunkmail_commits::repeats::without_repeats;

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
    pub choice: Choice<'a>,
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
struct Entry {
    head: Record,
    files: HashSet<usize>,
}

/// Lists the commits that touch the path, one entry each.
pub fn file_log(archive: &Records, request: &LogRequest) -> Result<FileLog> {
    // A bad query is refused even where the path has no history.
    Query::from_arguments(request.filter, &[])?;
    let finder = Finder::new(archive, request.choice)?;
    let mut entries = Vec::new();
    if !request.only_proposals {
        entries = commits(&finder, request)?;
    }
    let is_proposals = entries.is_empty();
    if is_proposals {
        // One repository's patches go to many lists, so they are not told apart.
        let mut gatherer = Gatherer::new(finder.clone(), Kind::Patch);
        let path = start_path(&mut gatherer, request.path)?;
        entries = history(&finder, request, gatherer, &path)?;
    }
    Ok(FileLog {
        entries: narrowed(archive, entries, request.detail)?,
        is_proposals,
    })
}

fn commits(finder: &Finder, request: &LogRequest) -> Result<Vec<Entry>> {
    let mut gatherer = Gatherer::new(finder.clone(), Kind::Commit);
    let path = start_path(&mut gatherer, request.path)?;
    let touching = gatherer.touching(&path, &bridged(&path))?;
    let repositories: BTreeSet<String> = touching.iter().map(|head| finder.name_of(head)).collect();

    let mut entries = Vec::new();
    for name in &repositories {
        entries.extend(history(finder, request, gatherer.within(name), &path)?);
    }
    // A commit may be announced on two lists, or by Subversion and by its mirror in git.
    let heads = entries.iter().map(|entry| entry.head.clone()).collect();
    let mut census = Census::default();
    let mut kept = HashSet::new();
    for head in without_repeats(finder.archive, heads)? {
        census.add(finder.name_of(&head));
        kept.insert(head.id);
    }
    census.expect_one()?;
    entries.retain(|entry| kept.contains(&entry.head.id));
    Ok(entries)
}

/// The path as it was given, unless that is only the end of one.
fn start_path(gatherer: &mut Gatherer, given: &str) -> Result<String> {
    let name = gatherer.full_name(given)?;
    if name == bridged(given) {
        return Ok(trimmed(given).into());
    }
    Ok(name)
}

/// The entries of one repository, newest first.
fn history(
    finder: &Finder,
    request: &LogRequest,
    gatherer: Gatherer,
    path: &str,
) -> Result<Vec<Entry>> {
    let timeline = gatherer.timeline_of(path, request.follow)?;
    let trail = trail(&timeline, path, request.follow);
    let allowed = hits_of_filter(finder, request, &timeline, &trail)?;

    let mut entries = Vec::new();
    for stop in &trail.stops {
        for (part, head) in timeline.commits[stop.step].records.iter().enumerate() {
            let own = stop.changes.iter().filter(|change| change.part == part);
            let files: HashSet<usize> = own.map(|change| change.file).collect();
            if !files.is_empty() && allowed.as_ref().is_none_or(|ids| ids.contains(&head.id)) {
                let head = head.clone();
                entries.push(Entry { head, files });
            }
        }
    }
    Ok(entries)
}

/// `None` if there is no filter. The trail's paths pick the files in which its line terms look.
fn hits_of_filter(
    finder: &Finder,
    request: &LogRequest,
    timeline: &Timeline,
    trail: &Trail,
) -> Result<Option<HashSet<Id>>> {
    if request.filter.is_empty() {
        return Ok(None);
    }
    let mut names = BTreeSet::new();
    for stop in &trail.stops {
        let last_part = stop.path.rsplit('/').next().unwrap_or_default();
        for &change in &stop.changes {
            let path = &timeline.commits[stop.step].file(change).path;
            let is_moved_folder = is_within(&stop.path, path) && *path != stop.path;
            names.insert(if is_moved_folder { path } else { last_part });
        }
    }
    let mut hits = HashSet::new();
    for any_path in in_few_queries(names.into_iter().map(path_term).collect()) {
        let query = Query::from_arguments(request.filter, &[any_path])?;
        resolve_threads(finder.archive, &query)?;
        let heads = finder.heads(&query)?;
        hits.extend(heads.iter().map(|head| head.id));
    }
    Ok(Some(hits))
}

/// The entries' records, without their other files. The order is settled by then, so it does not
/// depend on the detail.
fn narrowed(archive: &Records, entries: Vec<Entry>, detail: Detail) -> Result<Vec<Record>> {
    let mut wholes = HashMap::new();
    if detail == Detail::Whole {
        let ids: Vec<Id> = entries.iter().map(|entry| entry.head.id).collect();
        for record in archive.with_ids(&ids, detail)? {
            wholes.insert(record.id, record);
        }
    }
    let mut records = Vec::with_capacity(entries.len());
    for Entry { head, files } in entries {
        let mut record = wholes.remove(&head.id).unwrap_or(head);
        let numbered = std::mem::take(&mut record.files).into_iter().enumerate();
        let own = numbered.filter(|(position, _)| files.contains(position));
        record.files = own.map(|(_, file)| file).collect();
        records.push(record);
    }
    Ok(records)
}
