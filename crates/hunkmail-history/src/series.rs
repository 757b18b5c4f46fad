//! Sorts numbered patches into postings: the mails that were sent as one version of a series.
//!
//! A subject such as `[PATCH v2 3/7]` does not say which seven it means. Each part therefore joins
//! the closest posting that has the same total and still lacks its number.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use hunkmail_parse::{Kind, Record, Series};

use crate::times::sent_at;

/// Parts that name no parent belong together only if they were sent this close.
pub(crate) const UNTHREADED_SECONDS: u64 = 3600;

/// The part number of a cover letter, as in `[PATCH 0/7]`.
const COVER_LETTER: u32 = 0;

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

    /// The position of the cover letter.
    pub fn cover_letter(&self) -> Option<usize> {
        self.parts.get(&COVER_LETTER).copied()
    }

    /// The positions of the patches, in order.
    pub(crate) fn patches(&self) -> impl Iterator<Item = usize> {
        self.parts
            .range(COVER_LETTER + 1..)
            .map(|(_, position)| *position)
    }

    /// The positions of the cover letter and the patches, in order.
    pub(crate) fn positions(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.parts.values().copied()
    }

    pub(crate) fn has(&self, position: usize) -> bool {
        self.positions().any(|part| part == position)
    }

    pub(crate) fn is_lone_patch(&self) -> bool {
        self.total == 1
    }
}

/// The record's place in a series, if it is a patch or a cover letter.
pub(crate) fn place(record: &Record) -> Option<Series> {
    let series = record.series?;
    if record.kind == Kind::Patch || series.number == COVER_LETTER {
        Some(series)
    } else {
        None
    }
}

/// The Message-ID of the mail that this one answers.
pub(crate) fn parent_id(record: &Record) -> Option<&str> {
    let parent = record.in_reply_to.as_ref().or(record.references.last())?;
    Some(parent)
}

/// The folder in which the mail was found.
pub(crate) fn folder(record: &Record) -> Option<&Path> {
    record.sources.first()?.path.parent()
}

/// A patch or cover letter that is to be given a posting.
struct Part<'a> {
    record: &'a Record,
    position: usize,
    series: Series,
}

/// Every patch and cover letter among the records is in exactly one of the postings.
pub(crate) fn postings(records: &[Record]) -> Vec<Posting> {
    let mut parts = Vec::new();
    for (position, record) in records.iter().enumerate() {
        if let Some(series) = place(record) {
            parts.push(Part {
                record,
                position,
                series,
            });
        }
    }
    // By number, so that a parent is placed before its replies whatever the dates say.
    parts.sort_by_key(|part| (part.series.number, sent_at(part.record), part.record.id));

    let mut sorting = Sorting::default();
    for part in &parts {
        match sorting.closest(records, part) {
            Some(posting) => {
                posting.parts.insert(part.series.number, part.position);
            }
            None => sorting.begin_posting(part),
        }
    }
    sorting.postings
}

#[derive(Default)]
struct Sorting {
    postings: Vec<Posting>,
    /// For each total, which of `postings` a further part can join.
    joinable: HashMap<u32, Vec<usize>>,
}

impl Sorting {
    /// Of equally close postings, the one that was begun first.
    fn closest(&mut self, records: &[Record], part: &Part) -> Option<&mut Posting> {
        let rivals = self.joinable.get(&part.series.total)?;
        let (_, closest) = rivals
            .iter()
            .filter_map(|&rival| Some((distance(records, &self.postings[rival], part)?, rival)))
            .min()?;
        Some(&mut self.postings[closest])
    }

    fn begin_posting(&mut self, part: &Part) {
        let series = part.series;
        // Nothing can join a lone patch.
        if series.total > 1 || series.number == COVER_LETTER {
            let rivals = self.joinable.entry(series.total).or_default();
            rivals.push(self.postings.len());
        }
        self.postings.push(Posting {
            version: series.version,
            total: series.total,
            parts: BTreeMap::from([(series.number, part.position)]),
        });
    }
}

/// Why a part may belong to a posting, from the best reason to the worst. Each has the gap to the
/// posting's last part, which decides between postings that have the same reason.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    /// It answers the cover letter or another part, as `git send-email` threads them.
    RepliesToPart { seconds: u64 },
    /// Both answer one mail: a lost cover letter, or the previous version.
    SameParent { seconds: u64 },
    /// `git format-patch --stdout` wrote it further down in the same file.
    SameFile { bytes: u64 },
    /// `git format-patch` wrote it into the same folder.
    SameFolder { seconds: u64 },
    /// It is not threaded, but one person sent both at about the same time.
    SameSender { seconds: u64 },
}

/// How far a part is from a posting; `None` if it cannot belong to it.
fn distance(records: &[Record], posting: &Posting, part: &Part) -> Option<Distance> {
    if posting.parts.contains_key(&part.series.number) || !fits_version(records, posting, part) {
        return None;
    }
    let record = part.record;
    let previous = &records[posting.positions().next_back()?];
    let seconds = sent_at(record).abs_diff(sent_at(previous));

    if posting
        .positions()
        .any(|other| replies_to(record, &records[other]))
    {
        return Some(Distance::RepliesToPart { seconds });
    }
    if parent_id(record).is_some() && parent_id(record) == parent_id(previous) {
        return Some(Distance::SameParent { seconds });
    }
    if record.message_id.is_none() && previous.message_id.is_none() {
        return distance_on_disk(record, previous, seconds);
    }
    let is_unthreaded = record.in_reply_to.is_none();
    let has_same_sender = record.sender.email == previous.sender.email;
    if is_unthreaded && has_same_sender && seconds <= UNTHREADED_SECONDS {
        return Some(Distance::SameSender { seconds });
    }
    None
}

/// Some people put the version only on the cover letter:
///
/// ```text
/// [PATCH v3 0/2] lamp: turn more slowly
/// └─ [PATCH 1/2] lamp: name the period
/// ```
fn fits_version(records: &[Record], posting: &Posting, part: &Part) -> bool {
    if part.series.version == posting.version {
        return true;
    }
    let Some(cover_letter) = posting.cover_letter() else {
        return false;
    };
    part.series.version == 1 && replies_to(part.record, &records[cover_letter])
}

fn replies_to(reply: &Record, parent: &Record) -> bool {
    parent.message_id.is_some() && parent.message_id.as_deref() == parent_id(reply)
}

/// git format-patch's output has the authors' dates and addresses, so only its place tells.
fn distance_on_disk(record: &Record, previous: &Record, seconds: u64) -> Option<Distance> {
    let source = record.sources.first()?;
    let previous_source = previous.sources.first()?;
    if source.path == previous_source.path
        && let Some(bytes) = source.offset.checked_sub(previous_source.offset)
    {
        return Some(Distance::SameFile { bytes });
    }
    if folder(record) == folder(previous) {
        return Some(Distance::SameFolder { seconds });
    }
    None
}
