//! Sorts numbered patches into postings: the sets of mails that were sent as one version of a series.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use hunkmail_parse::{Kind, Record, Series};

use crate::sent_at;

/// Parts that name no parent belong together only if they were sent this close.
pub(crate) const UNTHREADED_SECONDS: i64 = 3600;

/// One version of a series, as it was sent once.
#[derive(Clone, Debug)]
pub struct Posting {
    /// 1 where the subjects give none.
    pub version: u32,
    /// The number of patches that the subjects announce.
    pub total: u32,
    /// Positions among the records, by part number; 0 is the cover letter.
    pub parts: BTreeMap<u32, usize>,
}

impl Posting {
    /// The announced parts that the archive lacks.
    pub fn missing(&self) -> Vec<u32> {
        (1..=self.total)
            .filter(|number| !self.parts.contains_key(number))
            .collect()
    }

    pub(crate) fn has(&self, position: usize) -> bool {
        self.parts.values().any(|part| *part == position)
    }
}

/// The record's place in a series, if it is a patch or a cover letter.
pub(crate) fn place(record: &Record) -> Option<Series> {
    record
        .series
        .filter(|series| record.kind == Kind::Patch || series.number == 0)
}

pub(crate) fn parent_id(record: &Record) -> Option<&str> {
    record
        .in_reply_to
        .as_deref()
        .or(record.references.last().map(String::as_str))
}

/// The folder in which the mail was found.
pub(crate) fn folder(record: &Record) -> Option<&Path> {
    record.sources.first()?.path.parent()
}

pub(crate) fn postings(records: &[Record]) -> Vec<Posting> {
    let mut parts: Vec<_> = records
        .iter()
        .enumerate()
        .filter_map(|(at, record)| Some((place(record)?, at)))
        .collect();
    // By number, so that a parent is placed before its replies whatever the dates say.
    parts.sort_by_key(|(series, at)| (series.number, sent_at(&records[*at]), records[*at].id));
    let mut postings: Vec<Posting> = Vec::new();
    let mut by_total: HashMap<u32, Vec<usize>> = HashMap::new();
    for (series, at) in parts {
        let rivals = by_total.entry(series.total).or_default();
        let open = rivals
            .iter()
            .filter(|posting| !postings[**posting].parts.contains_key(&series.number));
        let nearest = open
            .filter_map(|posting| {
                Some((
                    distance(records, &postings[*posting], at, series)?,
                    *posting,
                ))
            })
            .min();
        let chosen = nearest.map_or(postings.len(), |(_, posting)| posting);
        if chosen == postings.len() {
            // Nothing can join a lone patch.
            rivals.extend((series.total > 1 || series.number == 0).then_some(chosen));
            postings.push(Posting {
                version: series.version,
                total: series.total,
                parts: BTreeMap::new(),
            });
        }
        postings[chosen].parts.insert(series.number, at);
    }
    postings
}

/// How far a part is from a posting; `None` if it cannot belong to it.
fn distance(records: &[Record], posting: &Posting, at: usize, series: Series) -> Option<(u8, u64)> {
    let record = &records[at];
    let previous = &records[*posting.parts.values().next_back()?];
    let is_parent = |part: &usize| {
        parent_id(record).is_some() && records[*part].message_id.as_deref() == parent_id(record)
    };
    // Some people put the version only on the cover letter.
    let inherits_version = series.version == 1 && posting.parts.get(&0).is_some_and(is_parent);
    if series.version != posting.version && !inherits_version {
        return None;
    }
    let seconds = sent_at(record).abs_diff(sent_at(previous));
    if posting.parts.values().any(is_parent) {
        return Some((0, seconds));
    }
    if parent_id(record).is_some() && parent_id(record) == parent_id(previous) {
        return Some((1, seconds));
    }
    // git format-patch's output has the authors' dates and addresses, so only its place tells.
    if record.message_id.is_none() && previous.message_id.is_none() {
        let (own, other) = (record.sources.first()?, previous.sources.first()?);
        let bytes = if own.path == other.path {
            own.offset.checked_sub(other.offset)
        } else {
            None
        };
        return (folder(record) == folder(previous))
            .then_some(bytes.map_or((3, seconds), |bytes| (2, bytes)));
    }
    let is_unthreaded = parent_id(record).is_none() || record.in_reply_to.is_none();
    (is_unthreaded
        && record.sender.email == previous.sender.email
        && seconds <= UNTHREADED_SECONDS as u64)
        .then_some((4, seconds))
}
