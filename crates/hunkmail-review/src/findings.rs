//! All that follows from a neighbourhood: threads, postings, versions, and the state of each patch.

use hunkmail_engine::{Handle, ReviewRole};
use hunkmail_parse::{Id, Standing};
use rustc_hash::FxHashSet;

use crate::ground::Ground;
use crate::related::neighbourhood::{Member, Neighbourhood};
use crate::related::sketch::Sketch;
use crate::related::withdrawal::Withdrawal;
use crate::replies::discussion::Discussion;
use crate::versions::history::{self, SeriesLists};
use crate::versions::lineage::Lineage;
use crate::versions::name::VersionName;
use crate::versions::resends::Postings;
use crate::versions::sorting;
use hunkmail_facts::Role;

pub(crate) struct Findings {
    pub members: Vec<Member>,
    pub discussion: Discussion,
    pub postings: Postings,
    series: SeriesLists,
    pub lineage: Lineage,
    /// For each position, the last posting that has it.
    last_postings: Vec<Option<usize>>,
    /// For each position, whether someone else replied to that part.
    is_answered: Vec<bool>,
    /// For each position, whether its author took that patch back.
    is_withdrawn: Vec<bool>,
}

/// The record that shows a state.
#[derive(Clone, Copy)]
pub(crate) struct Proof {
    pub ground: Ground,
    pub handle: Handle,
}

impl Findings {
    pub fn new(Neighbourhood { mut members }: Neighbourhood) -> Findings {
        let discussion = Discussion::new(&mut members);
        let sent = sorting::postings(&members, &discussion);
        let mut postings = Postings::new(&members, &discussion, sent);
        let (series, lineage) = history::trace(&members, &discussion, &mut postings);
        let mut last_postings = vec![None; members.len()];
        for (index, posting) in postings.list.iter().enumerate() {
            for &position in posting.parts.values() {
                last_postings[position] = Some(index);
            }
        }
        Findings {
            series,
            lineage,
            is_answered: answered_parts(&members, &discussion, &postings),
            is_withdrawn: withdrawn_patches(&members, &discussion, &postings),
            last_postings,
            members,
            discussion,
            postings,
        }
    }

    pub fn position_of(&self, id: Id) -> Option<usize> {
        self.members.iter().position(|member| member.id == id)
    }

    /// As far as the mail tells. Landings add to it.
    pub fn standing(&self, position: usize) -> Standing {
        let mut standing = Standing::default();
        standing.thread = self.members[self.discussion.thread[position]].id;
        standing.is_superseded = self.successor(position).is_some();
        standing.is_unanswered = self.is_unanswered(position);
        standing.is_withdrawn = self.is_withdrawn[position];
        standing.is_open = self.discussion.is_part[position]
            && self.is_in_latest_version(position)
            && !standing.is_superseded
            && !standing.is_withdrawn;
        standing
    }

    /// The patch or cover letter that this mail discusses, unless it is one itself or a tool's.
    pub fn part_discussed_by(&self, position: usize) -> Option<usize> {
        if self.discussion.is_part[position] || is_tools_own(&self.members[position]) {
            return None;
        }
        self.discussion.part_above[position]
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
    pub fn posting_of_patch(&self, position: usize) -> Option<usize> {
        match self.members[position].role {
            Role::Cover => None,
            Role::Repeat => self.last_postings[self.discussion.part_above[position]?],
            _ => self.last_postings[position],
        }
    }

    /// The indexes of the postings in this one's series, oldest first.
    pub fn series_of(&self, posting: usize) -> &[usize] {
        self.series.of(posting)
    }

    /// The name of the first version that has this part.
    pub fn version_name(&self, position: usize) -> Option<VersionName> {
        Some(self.postings.list[self.postings.seats[position]?.posting].name())
    }

    /// A patch that was dropped from its series is not, although nothing superseded it.
    fn is_in_latest_version(&self, position: usize) -> bool {
        let posting = self.posting_of_patch(position);
        posting.is_some_and(|posting| self.series.last_of(posting) == posting)
    }

    /// The patch's next version. A review tool's summary has that of the upload that it repeats.
    pub fn successor(&self, position: usize) -> Option<Proof> {
        let posting = self.posting_of_patch(position)?;
        let patch = match self.members[position].role {
            Role::Repeat => self.discussion.part_above[position]?,
            _ => position,
        };
        let next = self.lineage.later(patch).next()?;
        let is_in_series =
            self.series.last_of(self.last_postings[next]?) == self.series.last_of(posting);
        let ground = if is_in_series {
            Ground::LaterVersion
        } else {
            Ground::SentAgain
        };
        let handle = self.members[next].handle;
        Some(Proof { ground, handle })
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

/// What a review's bots write has no author, and its summary is nobody's answer.
pub(crate) fn is_tools_own(mail: &Sketch) -> bool {
    mail.role == Role::Repeat || (mail.review().is_some() && !mail.author.is_known())
}

fn answered_parts(members: &[Member], discussion: &Discussion, postings: &Postings) -> Vec<bool> {
    let posting_of = |position: usize| postings.seats[position].map(|seat| seat.posting);
    let mail_of = |member: &Member| Some((member.message_id?, member.sent));
    let mut is_answered = vec![false; members.len()];
    let mut answered_mails = FxHashSet::default();
    for (position, reply) in members.iter().enumerate() {
        if let Some(part) = discussion.part_above[position]
            && posting_of(position) != posting_of(part)
            && !reply.is_by_same_person(&members[part])
            && !is_tools_own(reply)
        {
            is_answered[part] = true;
            answered_mails.extend(mail_of(&members[part]));
        }
    }
    // A reply to a mail with several attached patches stands below only one, and answers all.
    for (position, member) in members.iter().enumerate() {
        is_answered[position] |= mail_of(member).is_some_and(|mail| answered_mails.contains(&mail));
    }
    is_answered
}

fn withdrawn_patches(
    members: &[Member],
    discussion: &Discussion,
    postings: &Postings,
) -> Vec<bool> {
    let mut is_withdrawn = vec![false; members.len()];
    for (position, reply) in members.iter().enumerate() {
        let (Some(withdrawal), Some(part)) = (reply.withdrawal, discussion.part_above[position])
        else {
            continue;
        };
        let may_mean_less = match withdrawal {
            Withdrawal::Parent => discussion.tree.parent(position) != Some(part),
            Withdrawal::FromTree => true,
            Withdrawal::Patch | Withdrawal::Posting => false,
        };
        if may_mean_less || !reply.is_by_same_person(&members[part]) {
            continue;
        }
        if withdrawal != Withdrawal::Posting && members[part].role != Role::Cover {
            is_withdrawn[part] = true;
        } else if let Some(seat) = postings.seats[part] {
            for patch in postings.list[seat.posting].patches() {
                // A part that was sent again takes over the others from the version before.
                let is_its_own =
                    postings.seats[patch].is_some_and(|own| own.posting == seat.posting);
                is_withdrawn[patch] |= is_its_own;
            }
        }
    }
    is_withdrawn
}
