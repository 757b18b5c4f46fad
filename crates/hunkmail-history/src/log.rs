//! One file's history: the commits that touch it, through renames and copies if asked.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use hunkmail_parse::{File, Id, Kind, Record};
use hunkmail_query::engine::{Detail, Records, Search};
use hunkmail_query::{Query, quote};

use crate::error::{Error, Result};
use crate::file_names::{TRUNK_DEPTH, bridged, origin, touched_names};
use crate::order::in_commit_order;
use crate::reference::resolve_threads;
use crate::repeats::without_repeats;
use crate::times::landed_at;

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

/// Lists the commits that touch the path, one entry each.
pub fn file_log(archive: &Records, request: &LogRequest) -> Result<FileLog> {
    let name = full_name(archive, request)?;
    let mut entries = history(archive, request, &name, Kind::Commit)?;
    let is_proposals = entries.is_empty();
    if is_proposals {
        entries = history(archive, request, &name, Kind::Patch)?;
    }
    Ok(FileLog {
        entries,
        is_proposals,
    })
}

/// The path itself if the archive knows it, or else the one path that ends in it.
fn full_name(archive: &Records, request: &LogRequest) -> Result<String> {
    let wanted = bridged(request.path);
    let mut longer = BTreeSet::new();
    for record in candidates(archive, request, &wanted, Detail::Head)? {
        for name in record.files.iter().flat_map(touched_names) {
            if Path::new(&name).starts_with(&wanted) {
                return Ok(wanted);
            }
            if Path::new(&name).ends_with(&wanted) {
                longer.insert(name);
            }
        }
    }
    if longer.len() > 1 {
        return Err(Error::AmbiguousPath(
            request.path.into(),
            longer.into_iter().collect(),
        ));
    }
    Ok(longer.pop_first().unwrap_or(wanted))
}

/// The records that pass the request's filter and may touch the name.
fn candidates(
    archive: &Records,
    request: &LogRequest,
    name: &str,
    detail: Detail,
) -> Result<Vec<Record>> {
    // `trunk` may stand between any two of the first parts, so each is asked for alone.
    let path_terms: Vec<String> = name
        .splitn(TRUNK_DEPTH, '/')
        .map(|part| format!("path:{}", quote(part)))
        .collect();
    let query = Query::from_arguments(&[], &path_terms)?;
    let mut records = archive.collect(&Search {
        detail,
        deadline: request.deadline,
        ..Search::all(&query)
    })?;
    if request.filter.is_empty() {
        return Ok(records);
    }

    // The path's last part picks the files in which the filter's line terms look.
    let last_part = &path_terms[path_terms.len() - 1..];
    let filter = Query::from_arguments(request.filter, last_part)?;
    resolve_threads(archive, &filter)?;
    let allowed = archive.collect(&Search {
        detail: Detail::Head,
        ..Search::all(&filter)
    })?;
    let allowed: HashSet<Id> = allowed.iter().map(|record| record.id).collect();
    records.retain(|record| allowed.contains(&record.id));
    Ok(records)
}

/// The records of one kind that touch the file under any of its names, newest first.
fn history(archive: &Records, request: &LogRequest, name: &str, kind: Kind) -> Result<Vec<Record>> {
    let moved_folders = if request.follow {
        moved_folders(archive, request.detail)?
    } else {
        Vec::new()
    };
    let mut names = Names::default();
    names.add(name.to_string(), Tenure::TO_THIS_DAY);
    let mut found: HashMap<Id, Record> = HashMap::new();
    while let Some(name) = names.unsearched.pop() {
        let tenure = names.tenures[&name];
        let mut records = candidates(archive, request, &name, request.detail)?;
        records.extend_from_slice(&moved_folders);
        for record in records {
            let is_entry = record.kind == kind
                && landed_at(&record) <= tenure.until
                && record
                    .files
                    .iter()
                    .any(|file| concerns(file, &name, request));
            if !is_entry {
                continue;
            }
            // A commit renames all its files at once, so with `a` to `b` and `b` to `c`, `c` was never `a`.
            if request.follow && tenure.ended_by != Some(record.id) {
                names.add_origins(&record, &name);
            }
            found.insert(record.id, record);
        }
    }

    let mut entries = in_commit_order(without_repeats(archive, found.into_values().collect())?);
    for entry in &mut entries {
        let moment = landed_at(entry);
        entry
            .files
            .retain(|file| names.concern(file, moment, request));
    }
    entries.reverse();
    Ok(entries)
}

/// The names that the file is known to have had.
#[derive(Default)]
struct Names {
    tenures: BTreeMap<String, Tenure>,
    /// The names whose records have yet to be looked up.
    unsearched: Vec<String>,
}

/// How long the file had a name.
#[derive(Clone, Copy)]
struct Tenure {
    /// Whatever has that name later is another file.
    until: i64,
    /// The record that gave it the next name.
    ended_by: Option<Id>,
}

impl Tenure {
    const TO_THIS_DAY: Tenure = Tenure {
        until: i64::MAX,
        ended_by: None,
    };
}

impl Names {
    fn add(&mut self, name: String, tenure: Tenure) {
        let known = self.tenures.get(&name);
        if known.is_none_or(|known| known.until < tenure.until) {
            self.tenures.insert(name.clone(), tenure);
            self.unsearched.push(name);
        }
    }

    /// Adds the names that the record renamed or copied to `name`.
    fn add_origins(&mut self, record: &Record, name: &str) {
        for file in &record.files {
            if let Some(origin) = origin(file, name) {
                let tenure = Tenure {
                    until: landed_at(record),
                    ended_by: Some(record.id),
                };
                self.add(origin, tenure);
            }
        }
    }

    /// Whether the change belongs in the history of any name that the file had at that moment.
    fn concern(&self, file: &File, moment: i64, request: &LogRequest) -> bool {
        let is_concerned = |(name, tenure): (&String, &Tenure)| {
            moment <= tenure.until && concerns(file, name, request)
        };
        if is_moved_folder(file) || self.tenures.len() == 1 {
            return self.tenures.iter().any(is_concerned);
        }
        // Any other change can concern only its own names and the folders above them.
        touched_names(file).iter().any(|own| {
            Path::new(own)
                .ancestors()
                .filter_map(|name| self.tenures.get_key_value(name.to_str()?))
                .any(is_concerned)
        })
    }
}

/// Whether the change to this file belongs in the history of `name`.
fn concerns(file: &File, name: &str, request: &LogRequest) -> bool {
    let touched = touched_names(file);
    touched.iter().any(|own| Path::new(own).starts_with(name))
        || (request.follow && origin(file, name).is_some())
}

/// Subversion renames a folder without naming the files in it, so no search for a file finds it:
///
/// ```text
/// Added:
///    trunk/lens/
///       - copied from r41, trunk/glass/
/// ```
fn moved_folders(archive: &Records, detail: Detail) -> Result<Vec<Record>> {
    let query =
        Query::parse("(status:copied OR status:renamed) (dialect:subversion OR dialect:bazaar)")?;
    let mut records = archive.collect(&Search {
        detail,
        ..Search::all(&query)
    })?;
    records.retain(|record| record.files.iter().any(is_moved_folder));
    Ok(records)
}

fn is_moved_folder(file: &File) -> bool {
    file.directory && file.old_path.is_some()
}
