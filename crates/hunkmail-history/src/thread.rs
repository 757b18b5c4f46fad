//! A discussion: the mails that refer to each other, with the other versions of its series.

use std::collections::{BTreeMap, HashSet};

use hunkmail_index::{Detail, Index, Relation, title_key};
use hunkmail_parse::{Id, Kind, Record};
use hunkmail_query::{Key, Measure, Term};

use crate::links::namesakes;
use crate::series::{self, Posting, UNTHREADED_SECONDS, postings};
use crate::tree::{Entry, Tree};
use crate::{Result, sent_at};

const GATHERED_TRAILERS: [&str; 3] = ["Reviewed-by", "Acked-by", "Tested-by"];

/// The mails around one record.
pub struct Thread {
    /// Every mail, by date.
    pub records: Vec<Record>,
    /// The tree, in reading order.
    pub entries: Vec<Entry>,
    /// The versions of the series that the record is part of or replies to, oldest first.
    pub versions: Vec<Posting>,
    tree: Tree,
}

impl Thread {
    /// Gathers the thread of a record.
    pub fn around(index: &Index, record: &Record) -> Result<Thread> {
        let mut found = Gathering {
            index,
            records: BTreeMap::new(),
            asked: HashSet::new(),
        };
        found.add_connected(vec![record.clone()])?;
        let mut widened = HashSet::new();
        loop {
            let thread = Thread::arrange(found.records.values().cloned().collect(), record.id);
            for posting in &thread.versions {
                let parts: Vec<_> = posting
                    .parts
                    .values()
                    .map(|at| &thread.records[*at])
                    .collect();
                // Parts that are alike have the same namesakes.
                let likeness = |part: &Record| {
                    let paths: Vec<_> = part.files.iter().map(|file| file.path.clone()).collect();
                    (
                        title_key(part),
                        part.author.to_string(),
                        paths,
                        posting.total == 1,
                    )
                };
                for part in parts.iter().filter(|part| widened.insert(likeness(part))) {
                    found.add_other_versions(part)?;
                }
                if !posting.missing().is_empty() {
                    found.add_unthreaded_parts(parts[0])?;
                }
            }
            if found.records.len() == thread.records.len() {
                return Ok(thread);
            }
        }
    }

    fn arrange(mut records: Vec<Record>, start: Id) -> Thread {
        records.sort_by_key(|record| (sent_at(record), record.id));
        let (tree, all) = (Tree::new(&records), postings(&records));
        let start = records
            .iter()
            .position(|record| record.id == start)
            .unwrap_or_default();
        let own = tree
            .lineage(start)
            .find_map(|node| all.iter().position(|posting| posting.has(node)));
        let mut related: Vec<_> = own.into_iter().collect();
        let mut others: Vec<_> = (0..all.len()).filter(|at| Some(*at) != own).collect();
        let mut next = 0;
        while let Some(known) = related.get(next).map(|at| &all[*at]) {
            related.extend(
                others.extract_if(.., |at| are_versions(&records, &tree, known, &all[*at])),
            );
            next += 1;
        }
        let mut versions: Vec<_> = related.into_iter().map(|at| all[at].clone()).collect();
        versions.sort_by_key(|posting| (posting.version, posting.parts.values().min().copied()));
        Thread {
            entries: tree.entries(&records, &all),
            records,
            versions,
            tree,
        }
    }

    /// The latest version that has all its parts.
    pub fn latest_complete(&self) -> Option<&Posting> {
        self.versions
            .iter()
            .rfind(|posting| posting.missing().is_empty())
    }

    /// The posting's patches in order, with the trailers that replies gave to each or to the cover letter.
    pub fn reviewed_patches(&self, posting: &Posting) -> Vec<Record> {
        let is_part = |node: &usize| self.records.get(*node).and_then(series::place).is_some();
        let replies: Vec<_> = (0..self.records.len())
            .filter(|at| !is_part(at))
            .filter_map(|at| Some((self.tree.lineage(at).find(is_part)?, &self.records[at])))
            .collect();
        let reviewed = |at: &usize| {
            let mut patch = self.records[*at].clone();
            let own = replies
                .iter()
                .filter(|(part, _)| part == at || Some(part) == posting.parts.get(&0));
            own.flat_map(|(_, reply)| given_trailers(reply))
                .for_each(|trailer| add_trailer(&mut patch, &trailer));
            patch
        };
        posting
            .parts
            .range(1..)
            .map(|(_, at)| reviewed(at))
            .collect()
    }
}

/// A lone patch is never a version of a longer series, only a new take on one of its parts.
fn are_versions(records: &[Record], tree: &Tree, a: &Posting, b: &Posting) -> bool {
    let titles = |posting: &Posting| {
        posting
            .parts
            .values()
            .filter_map(|at| title_key(&records[*at]))
            .collect::<HashSet<_>>()
    };
    let follows = |later: &Posting, earlier: &Posting| {
        let (first, other) = (later.parts.values().next(), earlier.parts.values().next());
        later.version > earlier.version
            && first.zip(other).is_some_and(|(first, other)| {
                records[*first].sender.email == records[*other].sender.email
                    && tree.lineage(*first).any(|node| earlier.has(node))
            })
    };
    (a.total == 1) == (b.total == 1)
        && (!titles(a).is_disjoint(&titles(b)) || follows(a, b) || follows(b, a))
}

/// A patch pasted into a reply carries its own trailers, which are not a review.
fn given_trailers(reply: &Record) -> impl Iterator<Item = String> {
    reply
        .message
        .lines()
        .filter(|_| reply.kind == Kind::Mail)
        .filter_map(|line| {
            let (key, value) = line.split_once(':')?;
            let key = GATHERED_TRAILERS
                .iter()
                .find(|known| known.eq_ignore_ascii_case(key.trim_start()))?;
            value
                .contains('@')
                .then(|| format!("{key}: {}", value.trim()))
        })
}

fn add_trailer(patch: &mut Record, trailer: &str) {
    if !patch
        .trailers()
        .any(|known| known.eq_ignore_ascii_case(trailer))
    {
        let joins_block = patch
            .trailers()
            .last()
            .is_some_and(|last| patch.message.ends_with(last));
        patch
            .message
            .extend([if joins_block { "\n" } else { "\n\n" }, trailer]);
    }
}

struct Gathering<'a> {
    index: &'a Index,
    records: BTreeMap<Id, Record>,
    /// The Message-IDs that have been looked up.
    asked: HashSet<String>,
}

impl Gathering<'_> {
    fn add_connected(&mut self, mut waiting: Vec<Record>) -> Result<()> {
        while let Some(record) = waiting.pop() {
            for id in record
                .message_id
                .iter()
                .chain(&record.in_reply_to)
                .chain(&record.references)
            {
                if self.asked.insert(id.clone()) {
                    waiting.extend(self.index.related(Relation::MessageId(id), Detail::Whole)?);
                    waiting.extend(self.index.related(Relation::RefersTo(id), Detail::Whole)?);
                }
            }
            self.records.insert(record.id, record);
        }
        Ok(())
    }

    fn add_by_id(&mut self, id: Id) -> Result<()> {
        if self.records.contains_key(&id) {
            Ok(())
        } else {
            self.add_connected(self.index.related(Relation::Id(id), Detail::Whole)?)
        }
    }

    fn add_other_versions(&mut self, part: &Record) -> Result<()> {
        let is_lone = |record: &Record| series::place(record).map(|series| series.total == 1);
        let others = namesakes(self.index, part)?;
        others
            .iter()
            .filter(|other| is_lone(other) == is_lone(part))
            .try_for_each(|other| self.add_by_id(other.id))
    }

    fn add_unthreaded_parts(&mut self, part: &Record) -> Result<()> {
        let nearby = match part.message_id {
            Some(_) => Term::Range(
                Measure::Sent,
                sent_at(part).saturating_sub(4 * UNTHREADED_SECONDS)
                    ..=sent_at(part).saturating_add(4 * UNTHREADED_SECONDS),
            ),
            None => Term::Key(Key::Kind, Kind::Patch.name().into()),
        };
        let mut candidates = self.index.find(nearby, Detail::Head)?;
        let total = |record: &Record| series::place(record).map(|series| series.total);
        candidates.retain(|other| other.id != part.id && total(other) == total(part));
        candidates.push(part.clone());
        let own = postings(&candidates)
            .into_iter()
            .find(|posting| posting.has(candidates.len() - 1));
        own.iter()
            .flat_map(|posting| posting.parts.values())
            .try_for_each(|at| self.add_by_id(candidates[*at].id))
    }
}
