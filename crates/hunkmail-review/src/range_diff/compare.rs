//! The patches of two versions side by side, in the new one's order.

use std::collections::BTreeMap;
use std::time::Instant;

use hunkmail_commits::error::Result;
use hunkmail_engine::Deadline;
use hunkmail_parse::Record;
use rustc_hash::{FxHashMap, FxHashSet};

use super::difference::{self, DifferenceHunk};
use super::patch_text::PatchText;
use crate::related::resemblance::Similarity;
use crate::related::sketch::COVER_LETTER;
use crate::series::choice::Compared;
use crate::series::patches::{Series, own_title};

/// A patch in the old version, in the new one, or in both.
#[derive(Debug)]
pub struct Pair<'a> {
    /// What became of the patch.
    pub status: PairStatus,
    /// `None` for a patch that was added.
    pub old: Option<Numbered<'a>>,
    /// `None` for a patch that was dropped.
    pub new: Option<Numbered<'a>>,
    /// How a changed patch differs in author, message and diff.
    pub hunks: Vec<DifferenceHunk>,
}

/// A patch in one version.
#[derive(Clone, Copy, Debug)]
pub struct Numbered<'a> {
    /// Its number in that version.
    pub number: u32,
    /// Without the `Re:` of a version that was sent as a reply.
    pub title: Option<&'a str>,
    /// The patch.
    pub record: &'a Record,
}

/// What became of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum PairStatus {
    Unchanged,
    Changed,
    /// It went into a new patch that is compared with another of the old ones.
    Squashed,
    Dropped,
    Added,
}

impl PairStatus {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            PairStatus::Unchanged => "unchanged",
            PairStatus::Changed => "changed",
            PairStatus::Squashed => "squashed",
            PairStatus::Dropped => "dropped",
            PairStatus::Added => "added",
        }
    }
}

/// An old patch that is gone comes as soon as all that stood before it have come. This fails only
/// once the deadline has passed.
pub fn range_diff<'a>(
    series: &Series<'a>,
    compared: Compared,
    deadline: &Deadline,
) -> Result<Vec<Pair<'a>>> {
    let [old, new] = [compared.old, compared.new].map(|version| numbered(series, version));
    let Partners { old_of, squashed } = Partners::of(series, compared);
    let mut waiting: FxHashSet<usize> = old_of.values().copied().collect();
    let mut gone: BTreeMap<u32, Pair> = BTreeMap::new();
    for (position, &patch) in &old {
        if !waiting.contains(position) {
            let into = squashed.get(position).map(|into| new[into]);
            let status = into.map_or(PairStatus::Dropped, |_| PairStatus::Squashed);
            gone.insert(patch.number, Pair::new(status, Some(patch), into));
        }
    }

    let mut pairs = Vec::new();
    let mut old_in_order = series.versions()[compared.old].patches().peekable();
    for position in series.versions()[compared.new].patches() {
        while let Some(passed) = old_in_order.next_if(|next| !waiting.contains(next)) {
            pairs.extend(gone.remove(&old[&passed].number));
        }
        pairs.push(match old_of.get(&position) {
            Some(partner) => {
                waiting.remove(partner);
                Pair::comparing(old[partner], new[&position], deadline.time())
            }
            None => Pair::new(PairStatus::Added, None, Some(new[&position])),
        });
        // Past its deadline a diff is no longer the shortest.
        hunkmail_engine::Error::check(deadline)?;
    }
    pairs.extend(gone.into_values());
    Ok(pairs)
}

impl<'a> Pair<'a> {
    fn new(status: PairStatus, old: Option<Numbered<'a>>, new: Option<Numbered<'a>>) -> Pair<'a> {
        Pair {
            status,
            old,
            new,
            hunks: Vec::new(),
        }
    }

    fn comparing(old: Numbered<'a>, new: Numbered<'a>, deadline: Option<Instant>) -> Pair<'a> {
        let mut pair = Pair::new(PairStatus::Unchanged, Some(old), Some(new));
        let (old, new) = (PatchText::of(old.record), PatchText::of(new.record));
        pair.hunks = difference::hunks(&old, &new, deadline);
        if !pair.hunks.is_empty() {
            pair.status = PairStatus::Changed;
        }
        pair
    }
}

/// A version's patches by position.
fn numbered<'a>(series: &Series<'a>, version: usize) -> FxHashMap<usize, Numbered<'a>> {
    let mut patches = FxHashMap::default();
    for (&number, &position) in series.versions()[version].parts.range(COVER_LETTER + 1..) {
        let record = &series.thread.records[position];
        let title = own_title(record);
        patches.insert(
            position,
            Numbered {
                number,
                title,
                record,
            },
        );
    }
    patches
}

/// Which patches of two versions belong together, by position.
#[derive(Default)]
struct Partners {
    /// For a new patch, the old one that it is compared with.
    old_of: FxHashMap<usize, usize>,
    /// For any other old patch that leads to a new one, that one.
    squashed: FxHashMap<usize, usize>,
}

impl Partners {
    fn of(series: &Series, Compared { old, new }: Compared) -> Partners {
        let mut sources: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (earlier, later) in series.continued(old.min(new), old.max(new)) {
            sources.entry(later).or_default().push(earlier);
        }
        let mut partners = Partners::default();
        for (later, mut earlier) in sources {
            let patch = series.thread.sketch(later);
            earlier.sort_by_key(|position| {
                let source = series.thread.sketch(*position);
                let similarity = Similarity::between(source, patch).overall();
                (*position == later, patch.has_title_of(source), similarity)
            });
            let closest = earlier.pop().expect("each has a source");
            if old < new {
                partners.old_of.insert(later, closest);
                partners
                    .squashed
                    .extend(earlier.iter().map(|other| (*other, later)));
            } else {
                partners.old_of.insert(closest, later);
            }
        }
        partners
    }
}
