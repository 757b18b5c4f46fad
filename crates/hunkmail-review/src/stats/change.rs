//! What statistics count of one change, however many mails announced it.

use std::cmp::Reverse;
use std::collections::HashSet;

use hunkmail_commits::error::Result;
use hunkmail_commits::repeats::leaders;
use hunkmail_commits::sameness::Announcement;
use hunkmail_engine::{Count, Records};
use hunkmail_parse::{Id, Kind, Person, Record, Standing};
use hunkmail_query::Query;

const SECONDS_A_DAY: i64 = 24 * 3600;

pub struct CountedChange {
    announcement: Announcement,
    pub author: Person,
    pub reviewers: Vec<Person>,
    /// Since 1970 in UTC, by the author's date.
    pub day: Option<i64>,
    pub lists: Vec<String>,
    pub files: Vec<ChangedFile>,
    /// Empty unless the change is counted by them.
    pub folders: Vec<String>,
    pub is_commit: bool,
    pub standing: Standing,
}

pub struct ChangedFile {
    pub path: String,
    pub count: Count,
}

impl ChangedFile {
    fn shows_lines(&self) -> bool {
        self.count.added + self.count.removed > 0
    }
}

impl CountedChange {
    /// Only the files that the query picks count.
    pub fn of(record: Record, query: &Query) -> CountedChange {
        let mut files = Vec::new();
        for file in query.picked_files(&record) {
            files.push(ChangedFile {
                path: file.path.clone(),
                count: Count {
                    records: 1,
                    added: file.added,
                    removed: file.removed,
                },
            });
        }
        CountedChange {
            announcement: Announcement::of(&record),
            lists: record.lists().into_iter().map(String::from).collect(),
            day: record
                .date
                .map(|date| date.timestamp().div_euclid(SECONDS_A_DAY)),
            is_commit: record.kind == Kind::Commit,
            standing: record.standing.unwrap_or_default(),
            author: record.author,
            reviewers: record.reviewers,
            files,
            folders: Vec::new(),
        }
    }

    /// The same with its folders. The record must have all that the query looks at.
    pub fn with_folders(record: Record, query: &Query) -> CountedChange {
        let mut folders = HashSet::new();
        for file in query.deciding_files(&record) {
            for path in [&file.path].into_iter().chain(&file.old_path) {
                folders.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
                folders.insert(path.as_str());
            }
        }
        CountedChange {
            folders: folders.into_iter().map(String::from).collect(),
            ..CountedChange::of(record, query)
        }
    }

    pub fn may_be_repeated(&self) -> bool {
        !self.announcement.names.is_empty()
    }

    pub fn id(&self) -> Id {
        self.announcement.id
    }

    pub fn sent_at(&self) -> i64 {
        self.announcement.sent_at
    }

    pub fn count(&self) -> Count {
        let mut lines = Count::default();
        for file in &self.files {
            lines += file.count;
        }
        Count {
            records: 1,
            ..lines
        }
    }

    /// Takes from another mail about the same commit what this one does not show.
    fn absorb(&mut self, other: CountedChange) {
        let mut shown_there = HashSet::new();
        for file in &other.files {
            if file.shows_lines() {
                shown_there.insert(&file.path);
            }
        }
        self.files
            .retain(|file| file.shows_lines() || !shown_there.contains(&file.path));
        let known: HashSet<_> = self.files.iter().map(|file| file.path.clone()).collect();
        for file in other.files {
            if !known.contains(&file.path) {
                self.files.push(file);
            }
        }
        self.lists.extend(other.lists);
        self.lists.sort_unstable();
        self.lists.dedup();
    }
}

/// One change for each commit. Its latest announcement speaks for it.
pub fn merge_repeats(
    archive: &Records,
    mut announcements: Vec<CountedChange>,
) -> Result<Vec<CountedChange>> {
    announcements.sort_unstable_by_key(|change| {
        (Reverse(change.announcement.sent_at), change.announcement.id)
    });
    let leaders = leaders(
        archive,
        announcements.iter().map(|change| &change.announcement),
    )?;
    let mut by_position: Vec<Option<CountedChange>> = Vec::with_capacity(announcements.len());
    for (change, leader) in announcements.into_iter().zip(leaders) {
        if let Some(Some(latest)) = by_position.get_mut(leader) {
            latest.absorb(change);
            by_position.push(None);
        } else {
            by_position.push(Some(change));
        }
    }
    Ok(by_position.into_iter().flatten().collect())
}
