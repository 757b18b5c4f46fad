//! Which of a thread's postings are versions of one series.

use std::collections::HashSet;

use hunkmail_parse::Record;
use hunkmail_query::engine::RelationKey;

use crate::keys::title_key;
use crate::series::Posting;
use crate::tree::Tree;

/// The versions of the series that the record at `start` is part of or replies to, oldest first.
pub(crate) fn versions_around(
    records: &[Record],
    tree: &Tree,
    mut postings: Vec<Posting>,
    start: usize,
) -> Vec<Posting> {
    let Some(own) = take_nearest(&mut postings, tree, start) else {
        return Vec::new();
    };
    let mut versions = Vec::new();
    let mut uncompared = vec![own];
    while let Some(known) = uncompared.pop() {
        let found = postings.extract_if(.., |other| are_versions(records, tree, &known, other));
        uncompared.extend(found);
        versions.push(known);
    }
    // The records are in order of date, so the lowest position is the first mail sent.
    versions.sort_by_key(|posting| (posting.version, posting.positions().min()));
    versions
}

/// Takes out the posting that has the record, or else the nearest record above it.
fn take_nearest(postings: &mut Vec<Posting>, tree: &Tree, start: usize) -> Option<Posting> {
    for ancestor in tree.lineage(start) {
        if let Some(found) = postings.iter().position(|posting| posting.has(ancestor)) {
            return Some(postings.remove(found));
        }
    }
    None
}

fn are_versions(records: &[Record], tree: &Tree, a: &Posting, b: &Posting) -> bool {
    // A lone patch is never a version of a longer series, only a new take on one of its parts.
    if a.is_lone_patch() != b.is_lone_patch() {
        return false;
    }
    let share_a_title = !titles(records, a).is_disjoint(&titles(records, b));
    share_a_title || follows(records, tree, a, b) || follows(records, tree, b, a)
}

fn titles(records: &[Record], posting: &Posting) -> HashSet<RelationKey> {
    posting
        .positions()
        .filter_map(|position| title_key(&records[position]))
        .collect()
}

/// A higher version that the same person sent below the earlier one may change every title:
///
/// ```text
/// [PATCH] lamp: turn more slowly
/// └─ Re: [PATCH] lamp: turn more slowly
///    └─ [PATCH v2] lamp: make the period a setting
/// ```
fn follows(records: &[Record], tree: &Tree, later: &Posting, earlier: &Posting) -> bool {
    let (Some(later_start), Some(earlier_start)) =
        (later.positions().next(), earlier.positions().next())
    else {
        return false;
    };
    later.version > earlier.version
        && records[later_start].sender.email == records[earlier_start].sender.email
        && tree
            .lineage(later_start)
            .any(|ancestor| earlier.has(ancestor))
}
