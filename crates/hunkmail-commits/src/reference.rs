//! From what a user calls a record to the record.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::{Key, Query, StandingTest, Term};

use crate::error::{Error, Result};
use crate::keys::{message_id_key, repository, review_reference_key};
use crate::repeats;
use hunkmail_facts::Role;
use hunkmail_facts::links::message_id_in;
use hunkmail_facts::review_tools::{Review, is_digits};
use hunkmail_facts::times::sent_at;

const ID_DIGITS: usize = 16;
const MIN_PREFIX_DIGITS: usize = 4;

/// The record that an id, `r123`, `project:r123`, hash prefix, Message-ID or lore address names. For
/// a review, such as `#123` or `D123`, that is the first patch of its latest upload.
pub fn resolve(archive: &Records, reference: &str) -> Result<Record> {
    let mut found = candidates(archive, reference.trim())?;
    found.sort_by_key(fullest_first);
    let first_of_commit = repeats::groups(&found);
    let mut distinct = Vec::new();
    for (position, record) in found.into_iter().enumerate() {
        if first_of_commit[position] == position {
            distinct.push(record);
        }
    }
    match distinct.len() {
        0 => Err(Error::NotFound(reference.into())),
        1 => Ok(distinct.remove(0)),
        _ => Err(Error::Ambiguous(reference.into(), distinct)),
    }
}

/// Tells each `thread:REF` of the query which thread it means. A search needs that done first.
pub fn resolve_threads(archive: &Records, query: &Query) -> Result<()> {
    for test in query.root.standing_tests() {
        if let StandingTest::Thread { reference, id } = test {
            let record = resolve_in_thread(archive, reference)?;
            id.get_or_init(|| record.standing.unwrap_or_default().thread);
        }
    }
    Ok(())
}

/// As [`resolve`], but a Message-ID may name several records, such as the patches that were attached
/// to one mail. They are in one thread, and the first stands for them.
pub fn resolve_in_thread(archive: &Records, reference: &str) -> Result<Record> {
    let message_ids = possible_message_ids(reference.trim());
    let is_named = |record: &Record| {
        let message_id = record.message_id.as_ref();
        message_id.is_some_and(|message_id| message_ids.contains(message_id))
    };
    match resolve(archive, reference) {
        Err(Error::Ambiguous(_, mut records))
            if records
                .iter()
                .all(|record| is_named(record) && record.sent == records[0].sent) =>
        {
            records.sort_by_key(|record| (record.series.map(|series| series.number), record.id));
            Ok(records.remove(0))
        }
        resolved => resolved,
    }
}

/// The reference itself, and what it holds if it is a mail's address: `https://host/list/ID/T/#u`.
fn possible_message_ids(reference: &str) -> Vec<String> {
    let mut message_ids = vec![reference.trim_matches(['<', '>']).to_string()];
    message_ids.extend(message_id_in(reference));
    message_ids
}

/// Of several notices of one commit, the fullest is the one to read.
fn fullest_first(record: &Record) -> impl Ord + use<> {
    let lacks_diff = record.files.iter().all(|file| file.hunks.is_empty());
    (
        lacks_diff,
        !record.is_from_repository(),
        record.warnings.len(),
        sent_at(record),
        record.id,
    )
}

/// The first reading of the reference that names anything wins.
fn candidates(archive: &Records, reference: &str) -> Result<Vec<Record>> {
    if reference.len() == ID_DIGITS
        && let Ok(id) = reference.parse::<Id>()
    {
        let found = Vec::from_iter(archive.with_id(id, Detail::Whole)?);
        if !found.is_empty() {
            return Ok(found);
        }
    }

    for message_id in possible_message_ids(reference) {
        let found = archive.related(message_id_key(&message_id), Detail::Whole)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }

    // `D12345` may be the start of a hash too, but nobody writes those in capitals.
    let found = in_reviews(archive, reference)?;
    if !found.is_empty() {
        return Ok(found);
    }

    let reference = reference.to_lowercase();
    let mut found = match reference.rsplit_once(':') {
        Some((project, revision)) => {
            let mut found = with_revision(archive, revision)?;
            found.retain(|record| is_in_project(record, project));
            found
        }
        None => with_revision(archive, &reference)?,
    };
    // A patch that was exported from a commit carries its hash, and is the same change.
    if found.iter().any(|record| record.kind == Kind::Commit) {
        found.retain(|record| record.kind == Kind::Commit);
    }
    Ok(found)
}

/// How a user calls a review: `#123`, `lamp#123`, `lamp:D123`, a Change-Id, or its address.
struct ReviewReference {
    /// In lower case: the review's site or its last part, a project, or a list.
    place: Option<String>,
    number: String,
}

impl ReviewReference {
    fn parse(reference: &str) -> Option<ReviewReference> {
        const CHANGE_ID_BYTES: usize = 41;
        if let Some(Review { site, number }) = Review::at(reference) {
            let place = Some(site);
            return Some(ReviewReference { place, number });
        }
        let start = reference
            .rfind('#')
            .or(reference.rfind(':').map(|at| at + 1));
        let (place, number) = reference.split_at(start.unwrap_or(0));
        let is_change_id = number.starts_with('I') && number.len() == CHANGE_ID_BYTES;
        if !is_change_id && !number.strip_prefix(['#', 'D']).is_some_and(is_digits) {
            return None;
        }
        let place = place.trim_end_matches(':');
        Some(ReviewReference {
            place: (!place.is_empty()).then(|| place.to_lowercase()),
            number: number.into(),
        })
    }

    fn may_mean(&self, record: &Record) -> bool {
        let Some(place) = &self.place else {
            return true;
        };
        Review::of(record).is_some_and(|review| review.is_on(place)) || is_in_project(record, place)
    }
}

/// One record for each review that may be meant. Without any mail of it, the commits that name it.
fn in_reviews(archive: &Records, reference: &str) -> Result<Vec<Record>> {
    let Some(reference) = ReviewReference::parse(reference) else {
        return Ok(Vec::new());
    };
    let mut from_tools = Vec::new();
    let mut replies = Vec::new();
    let mut commits = Vec::new();
    for record in archive.related(review_reference_key(&reference.number), Detail::Head)? {
        if record.is_from_review_tool() {
            from_tools.push(record);
        } else if record.kind != Kind::Commit {
            replies.push(record);
        } else if reference.may_mean(&record) {
            commits.push(record.id);
        }
    }
    let mut ids = one_of_each_review(from_tools, &reference);
    if ids.is_empty() {
        ids = one_of_each_review(replies, &reference);
    }
    let ids = if ids.is_empty() { commits } else { ids };
    Ok(archive.with_ids(&ids, Detail::Whole)?)
}

fn one_of_each_review(mails: Vec<Record>, reference: &ReviewReference) -> Vec<Id> {
    // By thread, since a review keeps its thread when its tool moves to another host.
    let mut reviews: BTreeMap<Option<Id>, Vec<Record>> = BTreeMap::new();
    for mail in mails {
        let thread = mail.standing.map(|standing| standing.thread);
        reviews.entry(thread).or_default().push(mail);
    }
    let mut ids = Vec::new();
    for mails in reviews.into_values() {
        if mails.iter().any(|mail| reference.may_mean(mail)) {
            ids.extend(latest_upload(mails).map(|upload| upload.id));
        }
    }
    ids
}

/// Of the mails of one review, the first patch of the latest upload, or else the nearest thing.
pub fn latest_upload(mails: Vec<Record>) -> Option<Record> {
    mails.into_iter().max_by_key(|mail| {
        let is_first_patch = mail.series.is_some_and(|series| series.number == 1);
        let shows_change = (is_first_patch, Role::of(mail) != Role::Mail);
        (shows_change, sent_at(mail), Reverse(mail.id))
    })
}

/// Digits alone are a Subversion number if the archive has it, and else the start of a hash.
fn with_revision(archive: &Records, revision: &str) -> Result<Vec<Record>> {
    let digits = revision.strip_prefix('r').unwrap_or(revision);
    // Nobody pads a Subversion number: `0000000000000006` is a register's value.
    if !revision.starts_with('0')
        && let Ok(number) = digits.parse::<u64>()
    {
        let found = archive.find(
            Term::Key(Key::Revision, format!("r{number}")),
            Detail::Whole,
        )?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let is_hexadecimal = revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_hexadecimal || revision.len() < MIN_PREFIX_DIGITS {
        return Ok(Vec::new());
    }
    Ok(archive.find(Term::Key(Key::Revision, revision.into()), Detail::Whole)?)
}

/// A project goes by its repository's name, the last part of that name, or one of its lists.
fn is_in_project(record: &Record, project: &str) -> bool {
    let repository = repository(record).to_lowercase();
    repository == project
        || repository.rsplit('/').next() == Some(project)
        || record.lists().contains(&project)
}
