//! One row for each posting that has an open patch among a search's hits.

use hunkmail_commits::error::Result;
use hunkmail_engine::{Detail, Handle, Records, Search, Sort};
use hunkmail_facts::times::sent_at;
use hunkmail_facts::trailers::{Offer, Verdict};
use hunkmail_parse::{Date, Id, Person, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::ProjectPaths;
use super::promise::promises_more;
use crate::findings::Findings;
use crate::related::neighbourhood::Neighbourhood;
use crate::versions::posting::Posting;

/// Who must act next on a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    /// Every open patch has a review.
    Maintainer,
    /// Some patch has neither a review nor an unanswered comment.
    Reviewers,
    /// The last word on some patch is someone else's comment or nack, or the author's promise of more.
    Author,
}

impl Actor {
    /// The name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Actor::Maintainer => "maintainer",
            Actor::Reviewers => "reviewers",
            Actor::Author => "author",
        }
    }
}

/// Which rows are wanted.
pub struct QueueRequest<'a> {
    /// It must find only open patches. Its limit counts rows.
    pub search: Search<'a>,
    /// Only the series that wait for this one.
    pub actor: Option<Actor>,
    /// Only the series that are meant for this repository.
    pub project: Option<ProjectPaths>,
}

/// The open series, in the order of the search.
pub struct Queue {
    /// One for each.
    pub rows: Vec<QueueRow>,
    /// The limit has left some out.
    pub is_cut: bool,
}

/// The latest version of a series, as far as it is open.
pub struct QueueRow {
    /// The head of its cover letter, or else of its first patch.
    pub opening: Record,
    /// Its version and size.
    pub posting: Posting,
    /// The heads of its open patches.
    pub open: Vec<Record>,
    /// How many of those somebody has reviewed, acked or tested.
    pub reviewed: usize,
    /// Whose last verdict on one of them is a nack.
    pub nacked_by: Vec<Person>,
    /// The latest reply to the cover letter or an open patch.
    pub last_reply: Option<Record>,
    /// Who must act.
    pub waits_for: Actor,
}

/// Takes more and more hits, until the page is full or they have run out.
pub fn queue(archive: &Records, request: &QueueRequest) -> Result<Queue> {
    let limit = request.search.limit.unwrap_or(usize::MAX);
    let is_oldest_first = request.search.sort == Sort::Oldest;
    let mut rows: Vec<QueueRow> = Vec::new();
    // The patches of all postings so far, with or without a row.
    let mut seen = FxHashSet::default();
    loop {
        let missing = limit.saturating_add(1).saturating_sub(rows.len());
        let wanted = missing.max((seen.len() - rows.len()) / 2).max(1);
        let hits = archive.collect(&Search {
            limit: Some(wanted),
            detail: Detail::Head,
            except: Some(&seen),
            ..request.search
        })?;
        rows.extend(rows_of(archive, request, &hits, &mut seen)?);
        let mut is_full = rows.len() > limit;
        // Hits come by the author's date, which may be far before the mail's. So a later hit may
        // still have been sent earlier than the last row.
        if is_oldest_first {
            rows.sort_by_key(|row| sent_at(&row.opening));
            let reached = hits.last().and_then(|hit| hit.date).map(Date::timestamp);
            is_full = is_full && reached.is_none_or(|date| date >= sent_at(&rows[limit].opening));
        }
        if is_full || hits.len() < wanted {
            let is_cut = rows.len() > limit;
            rows.truncate(limit);
            return Ok(Queue { rows, is_cut });
        }
    }
}

fn rows_of(
    archive: &Records,
    request: &QueueRequest,
    hits: &[Record],
    seen: &mut FxHashSet<Id>,
) -> Result<Vec<QueueRow>> {
    let handles = archive.handles_of(&Vec::from_iter(hits.iter().map(|hit| hit.id)))?;
    let findings = Findings::new(Neighbourhood::of_change(archive, &handles, &[])?);
    let mut positions = FxHashMap::default();
    let mut replies = vec![Vec::new(); findings.members.len()];
    for (position, member) in findings.members.iter().enumerate() {
        positions.insert(member.id, position);
        if let Some(part) = findings.part_discussed_by(position) {
            replies[part].push(position);
        }
    }
    let reader = RowReader {
        archive,
        findings: &findings,
        replies,
    };

    let mut rows = Vec::new();
    for hit in hits {
        if !seen.insert(hit.id) {
            continue;
        }
        let Some(index) = findings.posting_of_patch(positions[&hit.id]) else {
            continue;
        };
        let posting = &findings.postings.list[index];
        seen.extend(posting.patches().map(|patch| findings.members[patch].id));
        if let Some(row) = reader.row(posting, request.project.as_ref())?
            && request.actor.is_none_or(|actor| actor == row.waits_for)
        {
            rows.push(row);
        }
    }
    Ok(rows)
}

struct RowReader<'a> {
    archive: &'a Records,
    findings: &'a Findings,
    /// For each part, the mails that discuss it, by date.
    replies: Vec<Vec<usize>>,
}

/// A reply with its position, which orders replies by date.
struct LoadedReply {
    position: usize,
    record: Record,
    /// Its writer's verdict on the patch.
    verdict: Option<Verdict>,
}

impl RowReader<'_> {
    fn handles(&self, positions: &[usize]) -> Vec<Handle> {
        let members = &self.findings.members;
        positions
            .iter()
            .map(|position| members[*position].handle)
            .collect()
    }

    fn replies_to(&self, part: usize) -> Result<Vec<LoadedReply>> {
        let positions = &self.replies[part];
        let records = self.archive.load(&self.handles(positions), Detail::Whole)?;
        let mut replies = Vec::new();
        for (&position, record) in positions.iter().zip(records) {
            let trailers = Offer::of(&record).valid;
            let verdict = trailers.iter().rev().find_map(|trailer| trailer.verdict());
            replies.push(LoadedReply {
                position,
                record,
                verdict,
            });
        }
        Ok(replies)
    }

    fn row(&self, posting: &Posting, project: Option<&ProjectPaths>) -> Result<Option<QueueRow>> {
        let positions: Vec<usize> = posting.patches().collect();
        let handles = self.handles(&positions);
        let patches = self.archive.load(&handles, Detail::Head)?;
        if project.is_some_and(|project| !project.may_take(&patches)) {
            return Ok(None);
        }
        let mut opening = patches[0].clone();
        let mut on_cover = Vec::new();
        if let Some(cover) = posting.cover_letter() {
            opening = self
                .archive
                .load(&self.handles(&[cover]), Detail::Head)?
                .remove(0);
            on_cover = self.replies_to(cover)?;
        }
        let mut row = QueueRow {
            opening,
            posting: posting.clone(),
            open: Vec::new(),
            reviewed: 0,
            nacked_by: Vec::new(),
            last_reply: None,
            waits_for: Actor::Maintainer,
        };

        let mut latest = None;
        let reviewers = self.archive.reviewers(&handles)?;
        for ((position, patch), reviewers) in positions.into_iter().zip(patches).zip(reviewers) {
            if !patch.standing.is_some_and(|standing| standing.is_open) {
                continue;
            }
            let on_patch = self.replies_to(position)?;
            let mut replies: Vec<&LoadedReply> = on_cover.iter().chain(&on_patch).collect();
            replies.sort_by_key(|reply| reply.position);
            self.judge(&mut row, position, &replies, reviewers.len());
            if let Some(last) = replies.last()
                && Some(last.position) > latest
            {
                latest = Some(last.position);
                row.last_reply = Some(last.record.clone());
            }
            row.open.push(patch);
        }
        Ok(Some(row))
    }

    /// Adds what one open patch means for its row. Its reviewers include those who nacked it.
    fn judge(&self, row: &mut QueueRow, patch: usize, replies: &[&LoadedReply], reviewers: usize) {
        let members = &self.findings.members;
        let mut nacks: Vec<&LoadedReply> = Vec::new();
        for reply in replies.iter().filter(|reply| reply.verdict.is_some()) {
            let writer = &members[reply.position];
            nacks.retain(|nack| !members[nack.position].is_by_same_person(writer));
            if reply.verdict == Some(Verdict::Against) {
                nacks.push(reply);
            }
        }
        for nack in &nacks {
            if !row.nacked_by.contains(&nack.record.author) {
                row.nacked_by.push(nack.record.author.clone());
            }
        }
        let is_reviewed = reviewers > nacks.len();
        row.reviewed += usize::from(is_reviewed);

        let asks_author = |last: &LoadedReply| {
            if members[last.position].is_by_same_person(&members[patch]) {
                promises_more(&last.record.message)
            } else {
                last.verdict != Some(Verdict::For)
            }
        };
        let actor = match replies.last() {
            Some(last) if asks_author(last) => Actor::Author,
            _ if is_reviewed && nacks.is_empty() => Actor::Maintainer,
            _ => Actor::Reviewers,
        };
        row.waits_for = row.waits_for.max(actor);
    }
}
