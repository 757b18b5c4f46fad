//! Walks the hits of a search as the changes that statistics count.
//!
//! A commit may have been announced several times, and counts once. A patch may have had several
//! versions and become a commit, and each who reviewed any of those has reviewed one change.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use hunkmail_commits::error::Result;
use hunkmail_engine::{Detail, Handle, Records, Search};
use hunkmail_parse::Kind;
use hunkmail_query::{Key, Node, Query, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{CountedChange, merge_repeats};
use super::grouping::{Grouping, RowNames};
use crate::findings::Findings;
use crate::landing::lookup::Landings;
use crate::related::neighbourhood::Neighbourhood;

/// So many records are followed to their versions at a time, which bounds the memory.
const FOLLOWED_AT_ONCE: usize = 16 << 10;

/// What counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// A commit, however often it was announced.
    Changes,
    /// A record, as `search --count` has it.
    Records,
}

/// Loads the head of every hit, and returns their number.
pub(super) fn for_each_change(
    archive: &Records,
    search: &Search,
    groupings: &[Grouping],
    counting: Counting,
    names: &RowNames,
    mut each: impl FnMut(CountedChange),
) -> Result<usize> {
    let by_reviewer = groupings.contains(&Grouping::Reviewer);
    let to_the_end = Search {
        limit: None,
        detail: Detail::Head,
        with_reviewers: by_reviewer,
        ..*search
    };
    let mut reviewed = Vec::new();
    let mut pass_on = |change: CountedChange| {
        if !by_reviewer {
            each(change);
        } else if !change.reviewers.is_empty() {
            reviewed.push(change);
        }
    };
    let mut announcements = Vec::new();
    let by_folder = groupings.contains(&Grouping::Folder);
    let reduce = |record| match by_folder {
        true => CountedChange::with_folders(record, search.query),
        false => CountedChange::of(record, search.query),
    };
    let counts = archive.search(&to_the_end, reduce, |change| {
        if counting == Counting::Changes && change.may_be_repeated() {
            announcements.push(change);
        } else {
            pass_on(change);
        }
        ControlFlow::Continue(())
    })?;
    for change in merge_repeats(archive, announcements)? {
        pass_on(change);
    }
    keep_last_reviews(archive, &mut reviewed, names)?;
    for change in reviewed {
        each(change);
    }
    Ok(counts.hits)
}

/// Leaves each reviewer on only one record of a change: its commit, or else the latest version
/// that they reviewed.
fn keep_last_reviews(
    archive: &Records,
    reviewed: &mut [CountedChange],
    names: &RowNames,
) -> Result<()> {
    reviewed.sort_unstable_by_key(|it| (Reverse((it.is_commit, it.sent_at())), it.id()));
    let changes = last_versions(archive, reviewed)?;
    let mut counted = FxHashSet::default();
    for (record, change) in reviewed.iter_mut().zip(changes) {
        let reviewers = &mut record.reviewers;
        reviewers.retain(|person| counted.insert((change, names.of(person))));
    }
    Ok(())
}

/// For each record the one that stands for its change: the last version of its patch.
fn last_versions(archive: &Records, records: &[CountedChange]) -> Result<Vec<Handle>> {
    let handles = archive.handles_of(&Vec::from_iter(records.iter().map(CountedChange::id)))?;
    let mut commits = Vec::new();
    let mut with_versions = Vec::new();
    for (record, handle) in records.iter().zip(&handles) {
        if record.is_commit {
            commits.push(*handle);
        } else if record.standing.is_superseded {
            with_versions.push(*handle);
        }
    }

    let mut landed = FxHashMap::default();
    // Comparing commits with patches is costly, and among commits alone it would join nothing.
    if commits.len() < records.len() {
        keep_those_near_a_patch(archive, &mut commits)?;
        for some in commits.chunks(FOLLOWED_AT_ONCE) {
            for landing in Landings::new(archive).of_commits(some)? {
                landed.entry(landing.commit).or_insert(landing.patch);
            }
        }
    }
    with_versions.extend(landed.values());
    with_versions.sort_unstable();

    let mut successors = FxHashMap::default();
    for some in with_versions.chunks(FOLLOWED_AT_ONCE) {
        let findings = Findings::new(Neighbourhood::of_change(archive, some, &[])?);
        for (position, member) in findings.members.iter().enumerate() {
            if let Some(next) = findings.successor(position) {
                successors.insert(member.handle, next.handle);
            }
        }
    }
    let last_version = |handle: Handle| {
        let mut patch = landed.get(&handle).copied().unwrap_or(handle);
        while let Some(next) = successors.get(&patch) {
            patch = *next;
        }
        patch
    };
    Ok(handles.into_iter().map(last_version).collect())
}

/// A commit list has few other mails, so it is quicker to ask those which commits they may have become.
fn keep_those_near_a_patch(archive: &Records, commits: &mut Vec<Handle>) -> Result<()> {
    let is_commit = Query::from(Term::Key(Key::Kind, Kind::Commit.name().into()));
    let others = Query::from(Node::Not(is_commit.root.into()));
    let search = Search {
        detail: Detail::Head,
        ..Search::all(&others)
    };
    if archive.count(&search)?.hits < commits.len().min(FOLLOWED_AT_ONCE) / 2 {
        let ids = Vec::from_iter(archive.collect(&search)?.iter().map(|mail| mail.id));
        let near = Landings::new(archive).candidates_of(&archive.handles_of(&ids)?)?;
        commits.retain(|commit| near.binary_search(commit).is_ok());
    }
    Ok(())
}
