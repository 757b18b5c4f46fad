//! All that follows from a neighbourhood: threads, postings, versions, and the state of each patch.

use hunkmail_engine::{Handle, ReviewRole};
use hunkmail_parse::{Id, Standing};
use rustc_hash::FxHashMap;

use crate::related::neighbourhood::{Member, Neighbourhood, Trace, Witness};
use crate::related::sketch::{Files, Hash};
use crate::replies::discussion::Discussion;
use crate::versions::history::Versions;
use crate::versions::resends::Postings;
use crate::versions::sorting;
use hunkmail_facts::Role;

/// A commit that was announced longer than this before a patch was not made of it.
const CLOCK_ERROR_SECONDS: i64 = 24 * 3600;
/// So many commits with one trace of a patch are tried for its files.
const TRIED_COMMITS: usize = 16;

pub(crate) struct Findings {
    pub members: Vec<Member>,
    pub discussion: Discussion,
    pub postings: Postings,
    pub versions: Versions,
    witnesses: FxHashMap<Trace, Vec<Witness>>,
    /// For each review that a commit names, the first such commit.
    merged: FxHashMap<Hash, Witness>,
    /// For each position, the last posting that has it.
    last_postings: Vec<Option<usize>>,
    /// For each position, whether someone else replied to that part.
    is_answered: Vec<bool>,
}

/// Why a patch counts as superseded or applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// Its series has a later version.
    LaterVersion,
    /// It was sent again outside its series.
    SentAgain,
    /// A commit has its patch id.
    PatchId,
    /// A commit has a `Link:` to its mail, and its author or one of its files.
    Link,
    /// A commit names the pull request, revision or change that it was uploaded to.
    Review,
    /// A later commit has its title and author, and one of its files.
    TitleAndAuthor,
}

/// The record that shows a state.
#[derive(Clone, Copy)]
pub(crate) struct Proof {
    pub ground: Ground,
    pub handle: Handle,
}

impl Findings {
    pub fn new(
        Neighbourhood {
            mut members,
            witnesses,
        }: Neighbourhood,
    ) -> Findings {
        let discussion = Discussion::new(&mut members);
        let sent = sorting::postings(&members, &discussion);
        let postings = Postings::new(&members, &discussion, sent);
        let mut last_postings = vec![None; members.len()];
        for (index, posting) in postings.list.iter().enumerate() {
            for &position in posting.parts.values() {
                last_postings[position] = Some(index);
            }
        }
        Findings {
            versions: Versions::new(&members, &discussion, &postings),
            is_answered: answered_parts(&members, &discussion, &postings),
            merged: merged_reviews(&members, &witnesses),
            last_postings,
            members,
            discussion,
            postings,
            witnesses,
        }
    }

    pub fn position_of(&self, id: Id) -> Option<usize> {
        self.members.iter().position(|member| member.id == id)
    }

    pub fn standing(&self, position: usize) -> Standing {
        let mut standing = Standing::default();
        standing.thread = self.members[self.discussion.thread[position]].id;
        standing.is_superseded = self.is_superseded(position);
        standing.is_applied = self.commit(position).is_some();
        standing.is_unanswered = self.is_unanswered(position);
        standing
    }

    pub fn review_role(&self, position: usize) -> ReviewRole {
        let handle_at = |position: usize| self.members[position].handle;
        let is_part = self.discussion.is_part[position];
        match (
            self.members[position].role,
            self.discussion.part_above[position],
        ) {
            (Role::Cover, _) => ReviewRole::Bystander,
            (Role::Commit | Role::Repeat, _) => ReviewRole::Change { cover_letter: None },
            _ if is_part => {
                let posting = self.last_postings[position].map(|at| &self.postings.list[at]);
                let cover_letter = posting.and_then(|posting| posting.cover_letter());
                ReviewRole::Change {
                    cover_letter: cover_letter.map(handle_at),
                }
            }
            (_, Some(part)) => ReviewRole::ReplyTo(handle_at(part)),
            (_, None) => ReviewRole::Bystander,
        }
    }

    /// The last posting that has this patch, or that it repeats. A cover letter has no state.
    fn posting_of_patch(&self, position: usize) -> Option<usize> {
        match self.members[position].role {
            Role::Cover => None,
            Role::Repeat => self.last_postings[self.discussion.part_above[position]?],
            _ => self.last_postings[position],
        }
    }

    fn is_superseded(&self, position: usize) -> bool {
        let Some(posting) = self.posting_of_patch(position) else {
            return false;
        };
        !self.versions.later[posting].is_empty()
            || self.versions.next_namesakes.contains_key(&position)
    }

    /// What superseded the patch: its next namesake, or else the start of the next version.
    pub fn successor(&self, position: usize) -> Option<Proof> {
        let later = &self.versions.later[self.posting_of_patch(position)?];
        let namesake = self.versions.next_namesakes.get(&position).copied();
        let (ground, successor) = match later.first() {
            Some(next) => {
                let opening = self.postings.list[next.to].opening();
                (Ground::LaterVersion, namesake.unwrap_or(opening))
            }
            None => (Ground::SentAgain, namesake?),
        };
        let handle = self.members[successor].handle;
        Some(Proof { ground, handle })
    }

    /// The first commit that was made of the patch, on the best ground that there is.
    pub fn commit(&self, position: usize) -> Option<Proof> {
        let patch = &self.members[position];
        if !matches!(patch.role, Role::Patch | Role::Suggestion | Role::Repeat) {
            return None;
        }
        let proof = |ground, commit: &Witness| Proof {
            ground,
            handle: commit.handle,
        };
        if let Some(commit) = self
            .commits_with(patch.patch_id.map(Trace::PatchId))
            .first()
        {
            return Some(proof(Ground::PatchId, commit));
        }
        if patch.role != Role::Suggestion
            && let Some(commit) = patch.review().and_then(|review| self.merged.get(&review))
        {
            return Some(proof(Ground::Review, commit));
        }
        if let Some(commit) = self.linking_commit(patch) {
            return Some(proof(Ground::Link, commit));
        }
        if !self.discussion.is_part[position] {
            return None;
        }
        let mut bylines = patch.bylines();
        let commit = bylines.find_map(|byline| self.later_commit(patch, Trace::Byline(byline)))?;
        Some(proof(Ground::TitleAndAuthor, commit))
    }

    fn commits_with(&self, trace: Option<Trace>) -> &[Witness] {
        let commits = trace.and_then(|trace| self.witnesses.get(&trace));
        commits.map_or(&[], Vec::as_slice)
    }

    /// Someone else's change to other files only cites the mail.
    fn linking_commit(&self, patch: &Member) -> Option<&Witness> {
        let commits = self.commits_with(patch.message_id.map(Trace::Link));
        let mut tried = commits.iter().take(TRIED_COMMITS);
        tried.find(|commit| commit.author.is(patch.author) || commit.files.may_meet(patch.files))
    }

    fn later_commit(&self, patch: &Member, trace: Trace) -> Option<&Witness> {
        let commits = self.witnesses.get(&trace)?;
        let earliest = patch.sent.saturating_sub(CLOCK_ERROR_SECONDS);
        let later = &commits[commits.partition_point(|commit| commit.sent < earliest)..];
        let mut tried = later.iter().take(TRIED_COMMITS);
        tried.find(|commit| commit.files.may_meet(patch.files))
    }

    fn is_unanswered(&self, position: usize) -> bool {
        let Some(posting) = self.posting_of_patch(position) else {
            return false;
        };
        let posting = &self.postings.list[posting];
        // The comments on an upload all stand below its first part.
        let head = match self.members[position].review() {
            Some(_) => Some(posting.opening()),
            None => posting.cover_letter(),
        };
        !self.is_answered[position] && !head.is_some_and(|head| self.is_answered[head])
    }
}

/// A commit that has only a short name of the review must also change one of the review's files.
fn merged_reviews(
    members: &[Member],
    witnesses: &FxHashMap<Trace, Vec<Witness>>,
) -> FxHashMap<Hash, Witness> {
    let mut uploads: FxHashMap<Hash, Vec<&Member>> = FxHashMap::default();
    for member in members {
        if matches!(member.role, Role::Patch | Role::Repeat)
            && let Some(review) = member.review()
        {
            uploads.entry(review).or_default().push(member);
        }
    }
    let naming = |name: Hash| {
        let commits = witnesses.get(&Trace::Link(name)).into_iter().flatten();
        commits.take(TRIED_COMMITS)
    };
    let mut merged = FxHashMap::default();
    for (review, patches) in uploads {
        let mut files = Files::default();
        let mut short_names = Vec::new();
        for patch in patches {
            files = files.with(patch.files);
            short_names.extend(&patch.links);
        }
        let by_short_name = short_names.into_iter().flat_map(naming);
        let with_its_files = by_short_name.filter(|commit| commit.files.may_meet(files));
        let commits = naming(review).chain(with_its_files);
        if let Some(first) = commits.min_by_key(|commit| (commit.sent, commit.id)) {
            merged.insert(review, *first);
        }
    }
    merged
}

/// What a review's bots write has no author, and its summary is nobody's answer.
fn is_tools_own(mail: &Member) -> bool {
    mail.role == Role::Repeat || (mail.review().is_some() && !mail.author.is_known())
}

fn answered_parts(members: &[Member], discussion: &Discussion, postings: &Postings) -> Vec<bool> {
    let posting_of = |position: usize| postings.seats[position].map(|seat| seat.posting);
    let mut is_answered = vec![false; members.len()];
    for (position, reply) in members.iter().enumerate() {
        if let Some(part) = discussion.part_above[position]
            && posting_of(position) != posting_of(part)
            && !reply.is_by_same_person(&members[part])
            && !is_tools_own(reply)
        {
            is_answered[part] = true;
        }
    }
    is_answered
}
