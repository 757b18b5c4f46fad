//! What statistics count of one change, however many mails announced it.

use std::cmp::Reverse;
use std::collections::HashSet;

use hunkmail_parse::{Date, Id, Person, Record};
use hunkmail_query::Query;
use hunkmail_query::engine::{Count, RelationKey};

use crate::keys::change_keys;
use crate::repeats::Groups;
use crate::times::sent_at;

pub struct Change {
    id: Id,
    sent_at: i64,
    keys: Vec<RelationKey>,
    pub author: Person,
    pub date: Option<Date>,
    pub lists: Vec<String>,
    pub files: Vec<ChangedFile>,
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

impl Change {
    /// Only the files that the query picks count.
    pub fn of(record: Record, query: &Query) -> Change {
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
        Change {
            id: record.id,
            sent_at: sent_at(&record),
            keys: change_keys(&record),
            lists: record.lists().into_iter().map(String::from).collect(),
            date: record.date,
            author: record.author,
            files,
        }
    }

    pub fn may_be_repeated(&self) -> bool {
        !self.keys.is_empty()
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
    fn absorb(&mut self, other: Change) {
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
pub fn merge_repeats(mut announcements: Vec<Change>) -> Vec<Change> {
    announcements.sort_unstable_by_key(|change| (Reverse(change.sent_at), change.id));
    let mut groups = Groups::default();
    for change in &announcements {
        groups.add(&change.keys);
    }
    let mut by_position: Vec<Option<Change>> = Vec::with_capacity(announcements.len());
    for (change, leader) in announcements.into_iter().zip(groups.leaders()) {
        if let Some(Some(latest)) = by_position.get_mut(leader) {
            latest.absorb(change);
            by_position.push(None);
        } else {
            by_position.push(Some(change));
        }
    }
    by_position.into_iter().flatten().collect()
}
