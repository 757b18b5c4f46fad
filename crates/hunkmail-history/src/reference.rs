//! From what a user calls a record to the record.

use hunkmail_index::{Detail, Index, Relation, repository};
use hunkmail_parse::{Id, Record};
use hunkmail_query::{Key, Term};

use crate::{Error, Result, repeats, sent_at};

const MIN_PREFIX_DIGITS: usize = 4;

/// The record that an id, `r123`, `project:r123`, hash prefix or Message-ID names.
pub fn resolve(index: &Index, reference: &str) -> Result<Record> {
    let mut found = candidates(index, reference.trim())?;
    // Of several announcements of one commit, the fullest is the one to read.
    found.sort_by_key(|record| {
        (
            record.files.iter().all(|file| file.hunks.is_empty()),
            record.warnings.len(),
            sent_at(record),
            record.id,
        )
    });
    let groups = repeats::groups(found.iter());
    let mut distinct: Vec<_> = found
        .into_iter()
        .enumerate()
        .filter(|(at, _)| groups[*at] == *at)
        .map(|(_, record)| record)
        .collect();
    match distinct.len() {
        0 => Err(Error::NotFound(reference.into())),
        1 => Ok(distinct.remove(0)),
        _ => Err(Error::Ambiguous(reference.into(), distinct)),
    }
}

fn candidates(index: &Index, reference: &str) -> Result<Vec<Record>> {
    let lower = reference.to_lowercase();
    if let (16, Ok(id)) = (lower.len(), u64::from_str_radix(&lower, 16)) {
        let found = index.related(Relation::Id(Id(id)), Detail::Whole)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let mut found = index.related(
        Relation::MessageId(reference.trim_matches(['<', '>'])),
        Detail::Whole,
    )?;
    if !found.is_empty() {
        return Ok(found);
    }
    let (place, revision) = lower
        .rsplit_once(':')
        .map_or((None, &*lower), |(place, rest)| (Some(place), rest));
    let number = revision
        .strip_prefix('r')
        .unwrap_or(revision)
        .parse::<u64>()
        .ok();
    if let Some(number) = number {
        found = index.find(
            Term::Key(Key::Revision, format!("r{number}")),
            Detail::Whole,
        )?;
    }
    if found.is_empty()
        && revision.len() >= MIN_PREFIX_DIGITS
        && revision.bytes().all(|b| b.is_ascii_hexdigit())
    {
        found = index.find(Term::Key(Key::Revision, revision.into()), Detail::Whole)?;
    }
    found.retain(|record| place.is_none_or(|place| is_in(record, place)));
    // A patch that was exported from a commit carries its hash, and is the same change.
    if found
        .iter()
        .any(|record| record.kind == hunkmail_parse::Kind::Commit)
    {
        found.retain(|record| record.kind == hunkmail_parse::Kind::Commit);
    }
    Ok(found)
}

fn is_in(record: &Record, place: &str) -> bool {
    let repository = repository(record).to_lowercase();
    repository == place
        || repository.rsplit('/').next() == Some(place)
        || record.lists().contains(&place)
}
