//! The patches of two versions side by side, in the new one's order.

use std::time::Instant;

use hunkmail_parse::Record;

use super::difference::{self, DifferenceHunk};
use super::pairing;
use super::patch_text::PatchText;
use hunkmail_commits::error::Result;

/// A patch in the old version, in the new one, or in both.
#[derive(Debug)]
pub struct Pair<'a> {
    /// `None` for a patch that was added.
    pub old: Option<Numbered<'a>>,
    /// `None` for a patch that was dropped.
    pub new: Option<Numbered<'a>>,
    /// How the two differ in author, message and diff.
    pub hunks: Vec<DifferenceHunk>,
}

/// A patch in one version.
#[derive(Clone, Copy, Debug)]
pub struct Numbered<'a> {
    /// Its number in the series, or else its place in the list, from 1.
    pub number: usize,
    /// The patch.
    pub record: &'a Record,
}

/// What became of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Fate {
    Unchanged,
    Changed,
    Dropped,
    Added,
}

impl Pair<'_> {
    /// What became of the patch.
    pub fn fate(&self) -> Fate {
        match (self.old, self.new) {
            (_, None) => Fate::Dropped,
            (None, _) => Fate::Added,
            _ if self.hunks.is_empty() => Fate::Unchanged,
            _ => Fate::Changed,
        }
    }
}

/// Compares two lists of whole patches. A dropped patch comes as soon as all that stood before it
/// have come. It fails only once the deadline has passed.
pub fn range_diff<'a>(
    old: &'a [Record],
    new: &'a [Record],
    deadline: Option<Instant>,
) -> Result<Vec<Pair<'a>>> {
    let old_texts: Vec<_> = old.iter().map(PatchText::of).collect();
    let new_texts: Vec<_> = new.iter().map(PatchText::of).collect();
    let partners = pairing::partners(&old_texts, &new_texts, deadline)?;

    let mut pairs = Vec::new();
    let mut next_old = 0;
    let mut add_dropped = |pairs: &mut Vec<Pair<'a>>, shown_count: usize| {
        let (shown, to_come) = partners.split_at(shown_count);
        while next_old < old.len() && !to_come.contains(&Some(next_old)) {
            if !shown.contains(&Some(next_old)) {
                pairs.push(Pair {
                    old: Some(numbered(old, next_old)),
                    new: None,
                    hunks: Vec::new(),
                });
            }
            next_old += 1;
        }
    };
    for (in_new, &partner) in partners.iter().enumerate() {
        add_dropped(&mut pairs, in_new);
        let hunks = match partner {
            Some(in_old) => difference::hunks(&old_texts[in_old], &new_texts[in_new], deadline),
            None => Vec::new(),
        };
        pairs.push(Pair {
            old: partner.map(|in_old| numbered(old, in_old)),
            new: Some(numbered(new, in_new)),
            hunks,
        });
    }
    add_dropped(&mut pairs, partners.len());
    pairing::check(deadline)?;
    Ok(pairs)
}

fn numbered(patches: &[Record], position: usize) -> Numbered<'_> {
    let record = &patches[position];
    let number = record
        .series
        .map_or(position + 1, |series| series.number as usize);
    Numbered { number, record }
}
