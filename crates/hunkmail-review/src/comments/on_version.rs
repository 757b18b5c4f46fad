//! The comments on one version of a series, each with what another version did to its lines.

use hunkmail_parse::{Id, Record};
use rustc_hash::FxHashMap;

use super::conversation::Conversation;
use super::follow::Follower;
use super::on_record::sort;
use super::place::PlacedLine;
use super::reading::read;
use crate::range_diff::Pair;
use crate::series::choice::Compared;
use crate::series::patches::Series;

/// A shorter line may stand in another patch by chance.
const LEAST_TELLING_BYTES: usize = 24;

/// The comments on the older of two versions.
pub struct VersionComments<'a> {
    /// Those on its cover letter.
    pub on_cover_letter: Vec<FollowedConversation<'a>>,
    /// For each pair, those on its old patch.
    pub on_pairs: Vec<Vec<FollowedConversation<'a>>>,
}

/// A conversation on the older version, and what the newer one has in the place of its lines.
pub struct FollowedConversation<'a> {
    /// Its place is in the old patch.
    pub conversation: Conversation<'a>,
    /// What became of the lines that it is about.
    pub change: LinesChange,
    /// What became of the last of them, if that is certain.
    pub later_line: Option<PlacedLine<'a>>,
}

/// What a later version did to the lines of a comment. It does not tell whether that was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinesChange {
    /// It has them as they were.
    Unchanged,
    /// It changed or removed some, or added lines right below them.
    Changed,
    /// Another of its patches has them as they were.
    Moved,
    /// It does not have the patch, and no other has one of the lines.
    Dropped,
    /// The comment has no lines, or the later mail lacks that part of the diff.
    Unknown,
}

impl LinesChange {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            LinesChange::Unchanged => "unchanged",
            LinesChange::Changed => "changed",
            LinesChange::Moved => "moved",
            LinesChange::Dropped => "dropped",
            LinesChange::Unknown => "unknown",
        }
    }
}

impl<'a> VersionComments<'a> {
    /// `pairs` compare the two versions.
    pub fn of(series: &Series<'a>, compared: Compared, pairs: &[Pair<'a>]) -> VersionComments<'a> {
        let records = &series.thread.records;
        let [old, new] = [compared.old, compared.new].map(|index| &series.versions()[index]);
        let mut by_subject: FxHashMap<Id, Vec<Conversation>> = FxHashMap::default();
        for found in read(series.thread, &Vec::from_iter(old.parts.values().copied())) {
            let conversations = by_subject.entry(records[found.subject].id).or_default();
            conversations.push(found.conversation);
        }
        let later = LaterVersion {
            patches: new.patches().map(|patch| &records[patch]).collect(),
            is_complete: new.is_complete(),
        };
        let mut follow = |old: Option<&Record>, new| {
            let conversations = old.and_then(|old| by_subject.remove(&old.id));
            later.follow(conversations.unwrap_or_default(), new)
        };

        let [old_cover, new_cover] = [old, new].map(|it| it.cover_letter().map(|at| &records[at]));
        let mut on_cover_letter = follow(old_cover, new_cover);
        if new_cover.is_none() {
            for followed in &mut on_cover_letter {
                followed.change = LinesChange::Unknown;
            }
        }
        let mut on_pairs = Vec::new();
        for pair in pairs {
            let [old, new] = [pair.old, pair.new].map(|side| side.map(|it| it.record));
            on_pairs.push(follow(old, new));
        }
        VersionComments {
            on_cover_letter,
            on_pairs,
        }
    }

    /// Those on the cover letter, and then those on each patch.
    pub fn all(&self) -> impl Iterator<Item = &FollowedConversation<'a>> {
        let on_patches = self.on_pairs.iter().flatten();
        self.on_cover_letter.iter().chain(on_patches)
    }
}

struct LaterVersion<'a> {
    patches: Vec<&'a Record>,
    is_complete: bool,
}

impl<'a> LaterVersion<'a> {
    /// The conversations are all on one record, and `partner` is this version's for it.
    fn follow(
        &self,
        mut conversations: Vec<Conversation<'a>>,
        partner: Option<&'a Record>,
    ) -> Vec<FollowedConversation<'a>> {
        sort(&mut conversations);
        let subject = conversations.first().map(|it| it.subject);
        let mut follower = subject
            .zip(partner)
            .map(|(old, new)| Follower::new(old, new));
        let is_cut = partner.is_some_and(|it| it.files.iter().any(|file| file.incomplete));
        let mut to_heirs = FxHashMap::default();
        let mut followed = Vec::new();
        for conversation in conversations {
            let (mut later_line, mut has_changed) = (None, true);
            if let (Some(follower), Some(line)) = (&mut follower, &conversation.line) {
                later_line = follower.later_line(line);
                has_changed = follower.has_changed(&conversation.about);
            }
            let is_gone = has_changed && later_line.is_none();
            let heir = is_gone.then(|| self.heir(&conversation, partner)).flatten();
            let change = if let (Some(heir), Some(line)) = (heir, &conversation.line) {
                let new = || Follower::new(conversation.subject, heir);
                let follower = to_heirs.entry(heir.id).or_insert_with(new);
                later_line = follower.later_line(line);
                if follower.has_changed(&conversation.about) {
                    LinesChange::Changed
                } else {
                    LinesChange::Moved
                }
            } else if partner.is_none() && self.is_complete {
                LinesChange::Dropped
            } else if partner.is_none() || conversation.line.is_none() || (is_gone && is_cut) {
                LinesChange::Unknown
            } else if has_changed {
                LinesChange::Changed
            } else {
                LinesChange::Unchanged
            };
            followed.push(FollowedConversation {
                conversation,
                change,
                later_line,
            });
        }
        followed
    }

    /// Another patch that has one of the conversation's longer lines in the same file, as after a
    /// split or a squash.
    fn heir(&self, conversation: &Conversation, partner: Option<&Record>) -> Option<&'a Record> {
        let path = &conversation.place.file_in(conversation.subject)?.path;
        let own = conversation.about.iter().filter(|it| it.is_patchs_own());
        let mut lines = Vec::from_iter(own.map(|line| line.with_marker() + "\n"));
        lines.retain(|line| line.len() >= LEAST_TELLING_BYTES);
        for &patch in &self.patches {
            let files = patch.files.iter().filter(|file| file.path == *path);
            let mut hunks = files.flat_map(|file| &file.hunks);
            if partner.is_none_or(|partner| partner.id != patch.id)
                && hunks.any(|hunk| lines.iter().any(|line| hunk.text.contains(line)))
            {
                return Some(patch);
            }
        }
        None
    }
}
