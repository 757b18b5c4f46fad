//! How much a commit and a patch have in common.
//!
//! Changed lines are compared without white space and in any order, and each weighs as much as it
//! has letters and digits, so that `}` counts for little. Their words are compared too: a
//! maintainer who rewraps a comment or renames a file leaves no line as it was, but most words.

use hunkmail_engine::Handle;
use hunkmail_facts::Role;
use hunkmail_facts::fingerprint::authored_at;
use hunkmail_facts::links::linked_message_ids;
use hunkmail_facts::people::Identity;
use hunkmail_facts::review_tools::Mention;
use hunkmail_parse::{Date, Id, Record, Status};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::related::footprint::file_hash;
use crate::related::traces::{names_of_upload, own_title, reverted_title};

/// A commit or a patch, reduced to what is compared.
pub(super) struct ComparedChange {
    pub handle: Handle,
    pub id: Id,
    pub role: Role,
    pub author: Identity,
    pub authored: Option<i64>,
    /// When the patch was sent or the commit made. Plain `git log` does not say.
    pub time: Option<i64>,
    pub title: Option<u64>,
    pub reverted_title: Option<u64>,
    /// A patch's own, or those that a commit links to.
    pub message_ids: Vec<String>,
    /// The names of a patch's review, with the whole one last, or the reviews that a commit names.
    pub reviews: Vec<Mention>,
    pub is_backport: bool,
    pub is_revert: bool,
    pub is_merge: bool,
    pub lines: Lines,
    patch_id: Option<String>,
    words: Weights,
    title_words: Weights,
    files: FxHashSet<u64>,
    adds_a_file: bool,
}

impl ComparedChange {
    /// The record must be whole.
    pub fn of(handle: Handle, record: &Record) -> ComparedChange {
        let role = Role::of(record);
        let mut outline = ComparedChange {
            handle,
            id: record.id,
            role,
            author: Identity::of(&record.author),
            authored: authored_at(record),
            time: record.sent.or(record.date).map(Date::timestamp),
            title: own_title(record, role),
            reverted_title: reverted_title(record),
            message_ids: Vec::from_iter(record.message_id.clone()),
            reviews: names_of_upload(record),
            is_backport: hunkmail_facts::is_backport(record),
            is_revert: !hunkmail_facts::reverted_revisions(record).is_empty(),
            is_merge: record.parents.len() > 1,
            lines: Lines::default(),
            patch_id: record.patch_id(),
            words: Weights::default(),
            title_words: Weights::default(),
            files: record.files.iter().map(file_hash).collect(),
            adds_a_file: record.files.iter().any(|file| file.status == Status::Added),
        };
        outline.is_revert |= outline.reverted_title.is_some();
        if role == Role::Commit {
            outline.time = made_at(record);
            outline.message_ids = linked_message_ids(&record.message);
            outline.reviews = Mention::all_in(record);
        }
        if outline.title.is_some() {
            let title = record.bare_title().unwrap_or_default().to_lowercase();
            for word in words_in(&title) {
                outline.title_words.add(xxh3_64(word), 1);
            }
        }
        outline.read_diff(record);
        outline
    }

    fn read_diff(&mut self, record: &Record) {
        let mut squeezed = Vec::new();
        for file in &record.files {
            let seed = file_hash(file);
            for line in file.hunks.iter().flat_map(|hunk| hunk.lines()) {
                let side = match line.marker {
                    '+' => &mut self.lines.added,
                    '-' => &mut self.lines.removed,
                    _ => continue,
                };
                let text = line.text.as_bytes();
                let mut letters = 0;
                for word in words_in(line.text) {
                    letters += word.len();
                    self.words
                        .add(xxh3_64_with_seed(word, line.marker.into()), 1);
                }
                squeezed.clear();
                squeezed.extend(text.iter().filter(|byte| !byte.is_ascii_whitespace()));
                if !squeezed.is_empty() {
                    side.add(xxh3_64_with_seed(&squeezed, seed), 1 + letters);
                }
            }
        }
    }

    /// A notice that shows no files may be about any.
    pub fn may_share_a_file(&self, other: &ComparedChange) -> bool {
        self.files.is_empty() || other.files.is_empty() || !self.files.is_disjoint(&other.files)
    }
}

/// When a commit was made, if its record tells.
pub(super) fn made_at(commit: &Record) -> Option<i64> {
    commit.committed.or(commit.sent).map(Date::timestamp)
}

fn words_in(text: &str) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    text.as_bytes()
        .split(is_gap)
        .filter(|word| !word.is_empty())
}

/// The changed lines, each with its file.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Lines {
    added: Weights,
    removed: Weights,
}

impl Lines {
    pub fn weight(&self) -> usize {
        self.added.total + self.removed.total
    }

    pub fn shared_with(&self, other: &Lines) -> usize {
        self.added.shared_with(&other.added) + self.removed.shared_with(&other.removed)
    }

    pub fn take_out(&mut self, other: &Lines) {
        self.added.take_out(&other.added);
        self.removed.take_out(&other.removed);
    }
}

/// Hashes, each with the weight of all its occurrences.
#[derive(Clone, Default, PartialEq)]
struct Weights {
    by_hash: FxHashMap<u64, usize>,
    total: usize,
}

impl Weights {
    fn add(&mut self, hash: u64, weight: usize) {
        *self.by_hash.entry(hash).or_default() += weight;
        self.total += weight;
    }

    fn shared_with(&self, other: &Weights) -> usize {
        if other.by_hash.len() < self.by_hash.len() {
            return other.shared_with(self);
        }
        let mut shared = 0;
        for (hash, weight) in &self.by_hash {
            shared += other.by_hash.get(hash).map_or(0, |its| *its.min(weight));
        }
        shared
    }

    fn take_out(&mut self, other: &Weights) {
        for (hash, weight) in &other.by_hash {
            if let Some(own) = self.by_hash.get_mut(hash) {
                let shared = *weight.min(own);
                *own -= shared;
                self.total -= shared;
            }
        }
    }
}

/// What a commit and a patch have in common. Each share is in percent.
pub(super) struct Comparison {
    pub has_same_patch_id: bool,
    /// Also where the lines around them differ, as after a rebase.
    pub has_same_lines: bool,
    pub has_same_title: bool,
    pub has_same_author: bool,
    pub has_same_date: bool,
    /// Both change one file, or one that was renamed: they add nearly the same text under different
    /// names, or have the same title, author and changed words.
    pub is_in_same_file: bool,
    /// The weight of the lines that both have.
    pub shared: usize,
    /// Their share in both together.
    pub lines: usize,
    pub share_of_commit: usize,
    pub share_of_patch: usize,
    /// The same among the added lines of the one that adds less. All, if that adds none.
    pub added: usize,
    pub shared_words: usize,
    /// Their share in both together.
    pub words: usize,
    /// The same for the words of the titles.
    pub title_words: usize,
}

impl Comparison {
    pub fn of(commit: &ComparedChange, patch: &ComparedChange) -> Comparison {
        let (own, its) = (&commit.lines, &patch.lines);
        let shared_added = own.added.shared_with(&its.added);
        let shared = shared_added + own.removed.shared_with(&its.removed);
        let shared_words = commit.words.shared_with(&patch.words);
        let words = percent(2 * shared_words, commit.words.total + patch.words.total);
        let has_same_patch_id = commit.patch_id.is_some() && commit.patch_id == patch.patch_id;
        let has_same_lines = has_same_patch_id || (shared > 0 && own == its);
        let has_same_title = commit.title.is_some() && commit.title == patch.title;
        let has_same_author = commit.author.is(&patch.author);
        let is_renamed = (commit.adds_a_file && patch.adds_a_file && words >= 70)
            || (has_same_title && has_same_author && words == 100);
        Comparison {
            has_same_patch_id,
            has_same_lines,
            has_same_title,
            has_same_author,
            has_same_date: commit.authored.is_some() && commit.authored == patch.authored,
            is_in_same_file: commit.may_share_a_file(patch) || is_renamed,
            shared,
            lines: percent(2 * shared, own.weight() + its.weight()),
            share_of_commit: percent(shared, own.weight()),
            share_of_patch: percent(shared, its.weight()),
            added: match own.added.total.min(its.added.total) {
                0 => 100,
                fewer => percent(shared_added, fewer),
            },
            shared_words,
            words,
            title_words: percent(
                2 * commit.title_words.shared_with(&patch.title_words),
                commit.title_words.total + patch.title_words.total,
            ),
        }
    }

    /// From 0 to 200.
    pub fn nearness(&self) -> usize {
        if self.has_same_lines {
            return 200;
        }
        self.lines + self.words
    }
}

pub(super) fn percent(part: usize, whole: usize) -> usize {
    (100 * part).checked_div(whole).unwrap_or(0)
}
