//! A discussion: the mails that refer to each other, with the other versions of its series.

use hunkmail_parse::{Id, Record};
use hunkmail_query::engine::Records;

use crate::error::Result;
use crate::gathering::Gathering;
use crate::reviews::add_reviews;
use crate::series::{self, Posting, postings};
use crate::times::sent_at;
use crate::tree::{Entry, Tree};
use crate::versions::versions_around;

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

/// A mail somewhere below a patch or cover letter.
struct Reply<'a> {
    record: &'a Record,
    /// The position of the nearest patch or cover letter above it.
    part: usize,
}

impl Thread {
    /// Gathers the thread of a record.
    pub fn around(archive: &Records, record: &Record) -> Result<Thread> {
        let mut gathering = Gathering::around(archive, record)?;
        // Each version that is found may lead to another, so this goes on until none is new.
        loop {
            let thread = Thread::arrange(gathering.records().cloned().collect(), record.id);
            for posting in &thread.versions {
                gathering.widen(posting, &thread.records)?;
            }
            if gathering.records().len() == thread.records.len() {
                return Ok(thread);
            }
        }
    }

    fn arrange(mut records: Vec<Record>, start: Id) -> Thread {
        records.sort_by_key(|record| (sent_at(record), record.id));
        let tree = Tree::new(&records);
        let postings = postings(&records);
        let entries = tree.entries(&records, &postings);
        let versions = match records.iter().position(|record| record.id == start) {
            Some(start) => versions_around(&records, &tree, postings, start),
            None => Vec::new(),
        };
        Thread {
            records,
            entries,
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

    /// The posting's patches in order, each with the trailers that replies gave to it or to the
    /// cover letter.
    pub fn reviewed_patches(&self, posting: &Posting) -> Vec<Record> {
        let replies = self.replies();
        let mut patches = Vec::new();
        for position in posting.patches() {
            let mut patch = self.records[position].clone();
            for reply in &replies {
                if reply.part == position || Some(reply.part) == posting.cover_letter() {
                    add_reviews(&mut patch, reply.record);
                }
            }
            patches.push(patch);
        }
        patches
    }

    fn replies(&self) -> Vec<Reply<'_>> {
        let mut replies = Vec::new();
        for (position, record) in self.records.iter().enumerate() {
            if !self.is_part(position)
                && let Some(part) = self
                    .tree
                    .lineage(position)
                    .find(|above| self.is_part(*above))
            {
                replies.push(Reply { record, part });
            }
        }
        replies
    }

    fn is_part(&self, position: usize) -> bool {
        series::place(&self.records[position]).is_some()
    }
}
