//! One part that is sent again makes a new version of its whole series.
//!
//! ```text
//! [PATCH v5 0/2] lamp: turn more slowly
//! ├─ [PATCH v5 1/2] lamp: name the period
//! └─ [PATCH v5 2/2] lamp: double it
//!    └─ [PATCH v6 2/2] lamp: double it
//! ```

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::sketch::Hash;
use crate::replies::discussion::Discussion;
use crate::versions::posting::Posting;

/// Each such version repeats the list of all parts. Further mails stay postings of their own.
const MAX_VERSIONS_OF_A_POSTING: usize = 64;

/// The postings of a neighbourhood.
pub(crate) struct Postings {
    /// In the order in which they were sent.
    pub list: Vec<Posting>,
    /// For each posting with parts that were sent again, the one that it has its other parts from.
    pub bases: FxHashMap<usize, usize>,
    /// For each position, the first posting that has it.
    pub seats: Vec<Option<Seat>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub posting: usize,
    pub number: u32,
}

/// A posting as it was first sent, and what has become of it.
struct Original {
    latest: usize,
    versions: usize,
    numbers: FxHashMap<Hash, u32>,
}

struct Merging<'a> {
    members: &'a [Member],
    discussion: &'a Discussion,
    postings: Postings,
    /// For each of the postings, its index among `originals`, unless it is a lone patch.
    origins: Vec<Option<usize>>,
    originals: Vec<Original>,
}

/// The parts that take the place of some in an original.
struct Replacement {
    original: usize,
    parts: Vec<(u32, usize)>,
}

impl Postings {
    /// `sent` has each part once.
    pub fn new(members: &[Member], discussion: &Discussion, mut sent: Vec<Posting>) -> Postings {
        sent.sort_by_cached_key(|posting| {
            (
                time_of(members, posting),
                posting.version,
                posting.opening(),
            )
        });
        let mut merging = Merging {
            members,
            discussion,
            postings: Postings {
                list: Vec::new(),
                bases: FxHashMap::default(),
                seats: vec![None; members.len()],
            },
            origins: Vec::new(),
            originals: Vec::new(),
        };
        for posting in sent {
            match merging.replacement(&posting) {
                Some(replacement) => merging.replace(replacement, posting.version),
                None => merging.add(posting),
            }
        }
        merging.postings
    }
}

/// When its first mail was sent. Patches that were never mailed have only their authors' dates, of
/// which the last says most.
fn time_of(members: &[Member], posting: &Posting) -> Option<i64> {
    let times = posting.parts.values().map(|part| members[*part].sent);
    if posting.patches().any(|part| members[part].is_unsent) {
        return times.max();
    }
    times.min()
}

impl Merging<'_> {
    fn add(&mut self, posting: Posting) {
        let index = self.postings.list.len();
        let mut numbers = FxHashMap::default();
        for (&number, &position) in &posting.parts {
            self.postings.seats[position] = Some(Seat {
                posting: index,
                number,
            });
            if posting.total > 1
                && number > 0
                && let Some(title) = self.members[position].title
            {
                numbers.insert(title, number);
            }
        }
        if posting.total > 1 {
            self.origins.push(Some(self.originals.len()));
            self.originals.push(Original {
                latest: index,
                versions: 1,
                numbers,
            });
        } else {
            self.origins.push(None);
        }
        self.postings.list.push(posting);
    }

    /// `None` unless each of the posting's mails replaces a part of one original.
    fn replacement(&self, posting: &Posting) -> Option<Replacement> {
        let stands_alone = posting.total > 1 && posting.is_complete();
        // An upload has the whole branch, even if that was squashed into its first commit.
        let is_upload = self.members[posting.opening()].review().is_some();
        if stands_alone || is_upload || posting.cover_letter().is_some() {
            return None;
        }
        let above = self.discussion.part_above[posting.opening()]?;
        let original = self.origins[self.postings.seats[above]?.posting]?;
        if self.originals[original].versions >= MAX_VERSIONS_OF_A_POSTING {
            return None;
        }
        let mut parts = Vec::new();
        for position in posting.patches() {
            parts.push((self.replaced_number(position, original)?, position));
        }
        Some(Replacement { original, parts })
    }

    fn replaced_number(&self, position: usize, original: usize) -> Option<u32> {
        // A lost parent may be the cover letter of a whole new version.
        self.discussion.tree.parent(position)?;
        let above = self.discussion.part_above[position]?;
        let seat = self.postings.seats[above]?;
        let (patch, answered) = (&self.members[position], &self.members[above]);
        if self.origins[seat.posting] != Some(original) || patch.is_backport {
            return None;
        }
        let original = &self.originals[original];
        let latest = &self.postings.list[original.latest];
        let by_title = if seat.number > 0 && patch.title == answered.title {
            Some(seat.number)
        } else {
            original.numbers.get(&patch.title?).copied()
        };
        let number = match patch.place.total {
            1 => by_title?,
            total if total != latest.total => return None,
            _ if [Some(seat.number), by_title].contains(&Some(patch.place.number)) => {
                patch.place.number
            }
            _ => return None,
        };
        let replaced = &self.members[*latest.parts.get(&number)?];
        (patch.has_sender_of(replaced) && !patch.is_same_mail(replaced)).then_some(number)
    }

    fn replace(&mut self, replacement: Replacement, version: u32) {
        let original = &mut self.originals[replacement.original];
        let list = &mut self.postings.list;
        let latest = &list[original.latest];
        // Several parts of one new version may each answer their own predecessor.
        let is_taken = |(number, _): &(u32, usize)| latest.resent.binary_search(number).is_ok();
        let is_same_version = !latest.resent.is_empty()
            && version <= latest.version
            && !replacement.parts.iter().any(is_taken);
        if !is_same_version {
            self.postings.bases.insert(list.len(), original.latest);
            self.origins.push(Some(replacement.original));
            original.latest = list.len();
            original.versions += 1;
            list.push(Posting {
                version: version.max(latest.version),
                resent: Vec::new(),
                ..latest.clone()
            });
        }
        let posting = &mut list[original.latest];
        for (number, position) in replacement.parts {
            posting.parts.insert(number, position);
            if let Err(index) = posting.resent.binary_search(&number) {
                posting.resent.insert(index, number);
            }
            self.postings.seats[position] = Some(Seat {
                posting: original.latest,
                number,
            });
        }
    }
}
