//! Where each mail stands among the others: its thread, and the patch that it is about.

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::sketch::COVER_LETTER;
use crate::related::sketch::Hash;
use crate::replies::sets::Sets;
use crate::replies::tree::Tree;
use crate::replies::uploads;
use hunkmail_facts::Role;

/// Its lists go by position.
pub(crate) struct Discussion {
    pub tree: Tree,
    /// The first mail of its thread.
    pub thread: Vec<usize>,
    /// It is a patch or a cover letter.
    pub is_part: Vec<bool>,
    /// The nearest part above it.
    pub part_above: Vec<Option<usize>>,
}

impl Discussion {
    /// Plain mails that turn out to be cover letters get that role, and uploads their versions.
    pub fn new(members: &mut [Member]) -> Discussion {
        let in_reviews = uploads::arrange(members);
        let tree = Tree::new(members, in_reviews);
        find_unnumbered_covers(members, &tree);
        let mut discussion = Discussion {
            tree,
            thread: Vec::new(),
            is_part: vec![false; members.len()],
            part_above: vec![None; members.len()],
        };
        let mut is_root = vec![false; members.len()];
        for visit in discussion.tree.walk(|position| position) {
            if visit.is_missing {
                continue;
            }
            let position = visit.position;
            match visit.above {
                Some(above) => discussion.part_above[position] = discussion.part_at(above),
                None => is_root[position] = true,
            }
            discussion.is_part[position] = match members[position].role {
                Role::Cover | Role::Patch => true,
                Role::Suggestion => discussion.is_new_version(members, position),
                Role::Mail | Role::Commit | Role::Repeat => false,
            };
        }
        discussion.thread = threads(members, &is_root);
        discussion
    }

    /// The mail itself if it is a part, and else the nearest part above it.
    pub fn part_at(&self, position: usize) -> Option<usize> {
        if self.is_part[position] {
            return Some(position);
        }
        self.part_above[position]
    }

    /// The author answers with the whole patch, and raises the version but keeps the `Re:`.
    ///
    /// ```text
    /// [PATCH] lamp: turn more slowly
    /// └─ Re: [PATCH] lamp: turn more slowly
    ///    └─ Re: [PATCH v2] lamp: turn more slowly
    /// ```
    fn is_new_version(&self, members: &[Member], position: usize) -> bool {
        let (Some(parent), Some(part)) = (self.tree.parent(position), self.part_above[position])
        else {
            return false;
        };
        let reply = &members[position];
        let known_version = members[parent]
            .place
            .version
            .max(members[part].place.version);
        reply.place.version > known_version
            && reply.place.number > 0
            && reply.is_by_same_person(&members[part])
    }
}

/// ```text
/// turn the lamp more slowly v2
/// └─ [PATCH 1/2] lamp: name the period
/// ```
fn find_unnumbered_covers(members: &mut [Member], tree: &Tree) {
    for position in 0..members.len() {
        let Some(parent) = tree.parent(position) else {
            continue;
        };
        let (patch, mail) = (&members[position], &members[parent]);
        if patch.role == Role::Patch
            && patch.place.total > 1
            && mail.role == Role::Mail
            && !mail.has_reply_subject
            && mail.place.total == 1
            && mail.has_sender_of(patch)
            && mail.is_sent_with(patch)
        {
            let total = patch.place.total;
            let cover = &mut members[parent].sketch;
            cover.role = Role::Cover;
            cover.place.number = COVER_LETTER;
            cover.place.total = total;
        }
    }
}

/// Mails are in one thread if they have or name the same Message-ID. Its first mail is the earliest
/// that answers none of the others, whatever a wrong clock says.
fn threads(members: &[Member], is_root: &[bool]) -> Vec<usize> {
    let mut sets = Sets::new(members.len());
    let mut first_with_id: FxHashMap<Hash, usize> = FxHashMap::default();
    for (position, member) in members.iter().enumerate() {
        for id in member.message_id.iter().chain(&member.ancestors) {
            sets.join(position, *first_with_id.entry(*id).or_insert(position));
        }
    }
    let mut first_roots = vec![0; members.len()];
    for position in (0..members.len()).rev() {
        if is_root[position] {
            first_roots[sets.lowest(position)] = position;
        }
    }
    let positions = 0..members.len();
    positions
        .map(|position| first_roots[sets.lowest(position)])
        .collect()
}
