//! Whether two announcements with different hashes are one commit before and after a rebase.
//!
//! A maintainer may reword the title, reset the date or amend a line. But one author also repeats
//! a title ("Sync the headers"), a script gives a whole series one date, and a change that was
//! reverted lands again. So the changed lines decide, and in doubt the commits are two.

use std::rc::Rc;

use hunkmail_engine::{Detail, Records, RelationKey};
use hunkmail_parse::{Id, Record, Revision};
use hunkmail_query::{Key, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::keys::{changed_lines_key, fingerprint_key, name_keys};
use hunkmail_facts::fingerprint::common_count;
use hunkmail_facts::fingerprint::{
    ChangedLines, Fingerprint, authored_at, blobs, has_hash, old_blob, surroundings,
};
use hunkmail_facts::people::Identity;
use hunkmail_facts::times::sent_at;

const SHA1_DIGITS: usize = 40;
/// With a new date, a commit that comes later than this is a new one.
const MAX_REDATED_SECONDS: u64 = 183 * 24 * 3600;
/// So few changed lines may well be the same in another place.
const MAX_SMALL_LINES: usize = 10;
/// A title or date that more commits have is a habit, and no sign of a rebase.
pub(crate) const MAX_ALIKE: usize = 64;

/// What a record's head says about which commit it announces.
pub struct Announcement {
    /// The record.
    pub id: Id,
    /// In seconds since 1970.
    pub sent_at: i64,
    /// Those who share one of these are one commit. A record that is no commit has none.
    pub names: Vec<RelationKey>,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) is_from_repository: bool,
    /// Its hash, if that is abbreviated.
    short_hash: Option<Box<str>>,
}

impl Announcement {
    /// The record's head is enough.
    pub fn of(record: &Record) -> Announcement {
        Announcement {
            id: record.id,
            sent_at: sent_at(record),
            names: name_keys(record),
            fingerprint: Fingerprint::of(record),
            is_from_repository: record.is_from_repository(),
            short_hash: match &record.revision {
                Some(Revision::Hash(hash)) if has_hash(record) && hash.len() < SHA1_DIGITS => {
                    Some(hash.as_str().into())
                }
                _ => None,
            },
        }
    }

    /// Its names, and that of the one commit of a repository whose hash it abbreviates.
    pub(crate) fn full_names(&self, archive: &Records) -> Result<Vec<RelationKey>> {
        let mut names = self.names.clone();
        if let Some(hash) = &self.short_hash {
            let mut found =
                archive.find(Term::Key(Key::Revision, hash.to_string()), Detail::Head)?;
            found.retain(Record::is_from_repository);
            if let [commit] = &found[..] {
                names.extend(name_keys(commit));
            }
        }
        Ok(names)
    }

    /// Whether the others that have this one of its fingerprint's hashes are worth comparing with it.
    pub(crate) fn is_telling(&self, hash: u64, holders: usize) -> bool {
        holders > 1 && (holders <= MAX_ALIKE || self.fingerprint.unedited == Some(hash))
    }

    /// Most rebases leave the commit's files as they were, which spares loading the diffs. This is
    /// then the key of a commit that undoes the two.
    fn undoing_if_same_blobs(&self, other: &Announcement) -> Option<RelationKey> {
        let (own, its) = (self.fingerprint, other.fingerprint);
        if !agree(own.unedited, its.unedited) || own.blobs != its.blobs {
            return None;
        }
        own.undoing_blobs.map(fingerprint_key)
    }
}

/// What the whole record adds.
struct ComparedCommit {
    author: Identity,
    authored_at: Option<i64>,
    project: Option<String>,
    old_blobs: Option<String>,
    lines: ChangedLines,
    /// Only for a small change.
    surroundings: Vec<u64>,
}

impl ComparedCommit {
    fn of(record: &Record) -> ComparedCommit {
        let lines = ChangedLines::of(record);
        let is_small = lines.count() <= MAX_SMALL_LINES;
        ComparedCommit {
            author: Identity::of(&record.author),
            authored_at: authored_at(record),
            old_blobs: blobs(record, old_blob),
            surroundings: if is_small {
                surroundings(record)
            } else {
                Vec::new()
            },
            lines,
            project: record.project.clone(),
        }
    }

    /// The key of a commit that undoes it.
    fn undoing(&self) -> RelationKey {
        changed_lines_key(self.lines.undoing_digest())
    }
}

/// Compares announcements, and loads each of their diffs at most once.
pub(crate) struct CommitComparer<'a> {
    archive: &'a Records,
    /// A whole record that need not be loaded again.
    at_hand: Option<&'a Record>,
    contents: FxHashMap<Id, Option<Rc<ComparedCommit>>>,
    /// Keys of an undoing that no record has.
    never_undone: FxHashSet<RelationKey>,
}

impl<'a> CommitComparer<'a> {
    fn new(archive: &'a Records) -> CommitComparer<'a> {
        CommitComparer {
            archive,
            at_hand: None,
            contents: FxHashMap::default(),
            never_undone: FxHashSet::default(),
        }
    }

    /// For comparing one record with others. It may be whole, or only a head.
    pub fn beside(archive: &'a Records, record: &'a Record) -> CommitComparer<'a> {
        let is_whole = record.files.iter().any(|file| !file.hunks.is_empty());
        CommitComparer {
            at_hand: is_whole.then_some(record),
            ..CommitComparer::new(archive)
        }
    }

    /// Fetches at once what comparing these would ask for one by one, which is many times faster.
    pub fn for_pairs<'p>(
        archive: &'a Records,
        pairs: impl Iterator<Item = [&'p Announcement; 2]>,
    ) -> Result<CommitComparer<'a>> {
        let mut comparer = CommitComparer::new(archive);
        let mut undoings = FxHashSet::default();
        let mut ids = FxHashSet::default();
        for [a, b] in pairs {
            match a.undoing_if_same_blobs(b) {
                Some(undoing) => undoings.extend([undoing]),
                None => ids.extend([a.id, b.id]),
            }
        }
        let ids = Vec::from_iter(ids);
        let handles = archive.handles_of(&ids)?;
        let contents = archive.load_reduced(&handles, Detail::Whole, |record| {
            ComparedCommit::of(&record)
        })?;
        for (id, content) in ids.into_iter().zip(contents) {
            undoings.insert(content.undoing());
            comparer.contents.insert(id, Some(content.into()));
        }
        for holder in archive.holders(&Vec::from_iter(undoings.iter().copied()))? {
            undoings.remove(&holder.key);
        }
        comparer.never_undone = undoings;
        Ok(comparer)
    }

    pub fn is_same_commit(&mut self, a: &Announcement, b: &Announcement) -> Result<bool> {
        if a.names.iter().any(|name| b.names.contains(name)) {
            return Ok(true);
        }
        // A repository keeps no commit that was rebased away, so these are a pick and its original.
        if a.is_from_repository && b.is_from_repository {
            return Ok(false);
        }
        if let Some(undoing) = a.undoing_if_same_blobs(b) {
            return Ok(!self.came_between(undoing, a, b)?);
        }
        let (Some(in_a), Some(in_b)) = (self.content(a.id)?, self.content(b.id)?) else {
            return Ok(false);
        };
        let is_alike = if agree(a.fingerprint.unedited, b.fingerprint.unedited) {
            may_be_amended(&in_a, &in_b)
        } else {
            is_edited_copy(a, &in_a, b, &in_b)
        };
        if !is_alike {
            return Ok(false);
        }
        let earlier = if (a.sent_at, a.id) < (b.sent_at, b.id) {
            in_a
        } else {
            in_b
        };
        // Lines that are only moved look like their own undoing.
        if earlier.lines.added == earlier.lines.removed {
            return Ok(true);
        }
        Ok(!self.came_between(earlier.undoing(), a, b)?)
    }

    /// Whether a commit with this key was announced from the one to the other.
    fn came_between(&self, key: RelationKey, a: &Announcement, b: &Announcement) -> Result<bool> {
        if self.never_undone.contains(&key) {
            return Ok(false);
        }
        let span = a.sent_at.min(b.sent_at)..=a.sent_at.max(b.sent_at);
        for other in self.archive.related(key, Detail::Head)? {
            if span.contains(&sent_at(&other)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn content(&mut self, id: Id) -> Result<Option<Rc<ComparedCommit>>> {
        if let Some(known) = self.contents.get(&id) {
            return Ok(known.clone());
        }
        let content = match self.at_hand {
            Some(record) if record.id == id => Some(ComparedCommit::of(record)),
            _ => self
                .archive
                .with_id(id, Detail::Whole)?
                .as_ref()
                .map(ComparedCommit::of),
        };
        let content = content.map(Rc::new);
        self.contents.insert(id, content.clone());
        Ok(content)
    }
}

/// Date, title and paths are the same. Even so, two commits may each change another part of a file.
fn may_be_amended(a: &ComparedCommit, b: &ComparedCommit) -> bool {
    let lacks_diff = a.lines.count() == 0 || b.lines.count() == 0;
    lacks_diff || common_lines(a, b) > 0 || agree(a.old_blobs.as_ref(), b.old_blobs.as_ref())
}

/// The less of date and title is kept, the more of the lines must be.
fn is_edited_copy(
    a: &Announcement,
    in_a: &ComparedCommit,
    b: &Announcement,
    in_b: &ComparedCommit,
) -> bool {
    let keeps_date = agree(in_a.authored_at, in_b.authored_at);
    let keeps_title = agree(a.fingerprint.title, b.fingerprint.title);
    let is_soon = a.sent_at.abs_diff(b.sent_at) <= MAX_REDATED_SECONDS;
    let keeps_author = in_a.author == in_b.author || in_a.author.is(&in_b.author);
    if !keeps_author || in_a.project != in_b.project || !(keeps_date || is_soon) {
        return false;
    }
    // A series may take the same `#ifdef` out of one function after another.
    let (around_a, around_b) = (&in_a.surroundings, &in_b.surroundings);
    if 3 * common_count(around_a, around_b) < around_a.len().min(around_b.len()) {
        return false;
    }
    let common = common_lines(in_a, in_b);
    let most = in_a.lines.count().max(in_b.lines.count());
    match (keeps_date, keeps_title) {
        (true, true) => 2 * common > most,
        (true, false) | (false, true) => 3 * common > 2 * most,
        (false, false) => common > 0 && common == most,
    }
}

fn common_lines(a: &ComparedCommit, b: &ComparedCommit) -> usize {
    common_count(&a.lines.added, &b.lines.added) + common_count(&a.lines.removed, &b.lines.removed)
}

fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_some() && a == b
}
