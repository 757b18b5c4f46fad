//! A discussion: the mails that refer to each other, with the other versions of its series.

use hunkmail_engine::{Detail, Handle, Records};
use hunkmail_parse::{Id, Record};
use rustc_hash::FxHashSet;

use crate::evidence::{Evidence, evidence_at};
use crate::findings::Findings;
use crate::landing::posted::{Background, PostedVersion};
use crate::related::neighbourhood::Neighbourhood;
use crate::related::sketch::Sketch;
use crate::versions::name::VersionName;
use crate::versions::posting::Posting;
use hunkmail_commits::error::Result;
use hunkmail_facts::{Role, ancestor_ids};

/// The mails around one record.
pub struct Thread {
    /// Every mail, by date.
    pub records: Vec<Record>,
    /// The tree, in reading order.
    pub entries: Vec<Entry>,
    /// The versions of the series that the record is part of or replies to, oldest first.
    pub versions: Vec<Posting>,
    /// Which of the versions that is.
    pub own_version: Option<usize>,
    /// The record is a commit, and its own version is the one that landed as it.
    pub is_of_commit: bool,
    /// For a commit, all versions of its patches.
    pub(crate) posted: Vec<PostedVersion>,
    /// For each record, the nearest one above it.
    above: Vec<Option<usize>>,
    /// For each record, those that have it as the nearest above.
    next_below: Vec<Vec<usize>>,
    /// For each record, the records that are about it: those below it and above the next patch.
    replies: Vec<Vec<usize>>,
    findings: Findings,
    /// For each record, its position in the findings. They are in order.
    members: Vec<usize>,
}

/// One line of a thread, in reading order.
#[derive(Debug)]
pub struct Entry {
    /// 0 for a root.
    pub depth: usize,
    /// The position among the thread's records; `None` for a mail that the archive lacks.
    pub record: Option<usize>,
    /// The Message-ID of a mail that the archive lacks.
    pub missing_id: Option<String>,
    /// No later entry has the same parent.
    pub is_last: bool,
}

impl Thread {
    /// Gathers the thread of a record. A commit's takes in those of the patches that landed as it.
    pub fn around(archive: &Records, record: &Record) -> Result<Thread> {
        let mut thread = Thread::without_records(Background::of(archive, record)?, record.id);
        thread.fill(archive.load(&thread.handles(), Detail::Whole)?);
        Ok(thread)
    }

    /// The thread of the first of some whole records that are in no archive.
    pub fn among(records: &[Record]) -> Thread {
        let findings = Findings::new(Neighbourhood::of_records(records));
        let first = records.first().map(|record| record.id);
        let background = Background {
            findings,
            posted: Vec::new(),
        };
        let mut thread = Thread::without_records(background, first.unwrap_or_default());
        let handles = thread.handles().into_iter();
        thread.fill(handles.map(|it| records[it.0 as usize].clone()).collect());
        thread
    }

    fn without_records(Background { findings, posted }: Background, record: Id) -> Thread {
        let mut starts = Vec::from_iter(posted.iter().map(|patch| patch.position));
        starts.extend(findings.position_of(record));
        let own = starts.iter().find_map(|at| posting_at(&findings, *at));
        let versions = own.map_or(Vec::new(), |own| findings.series_of(own).to_vec());
        let members = in_threads_of(&findings, &starts, &versions);
        let mut thread = Thread {
            records: Vec::new(),
            entries: Vec::new(),
            versions: Vec::new(),
            own_version: versions.iter().position(|index| Some(*index) == own),
            is_of_commit: !posted.is_empty(),
            posted,
            above: vec![None; members.len()],
            next_below: vec![Vec::new(); members.len()],
            replies: vec![Vec::new(); members.len()],
            findings,
            members,
        };
        for index in versions {
            let mut posting = thread.findings.postings.list[index].clone();
            for part in posting.parts.values_mut() {
                *part = thread.members.partition_point(|member| member < part);
            }
            thread.versions.push(posting);
        }
        thread
    }

    fn handles(&self) -> Vec<Handle> {
        let members = self.members.iter();
        members
            .map(|at| self.findings.members[*at].handle)
            .collect()
    }

    fn fill(&mut self, records: Vec<Record>) {
        self.records = records;
        self.list_entries();
        self.list_replies();
    }

    /// The mails below a patch or cover letter, down to the next ones, by date. Those next ones are
    /// among them.
    pub(crate) fn below(&self, position: usize) -> &[usize] {
        &self.replies[position]
    }

    /// The mails that discuss a patch or cover letter, by date.
    pub fn replies_to(&self, position: usize) -> impl Iterator<Item = &Record> {
        let below = self.below(position).iter();
        let replies = below.filter(|reply| !self.is_part(**reply));
        replies.map(|reply| &self.records[*reply])
    }

    /// For each of the records at these positions, why it is superseded or applied.
    pub fn evidence(&self, archive: &Records, positions: &[usize]) -> Result<Vec<Vec<Evidence>>> {
        let members: Vec<usize> = positions.iter().map(|at| self.members[*at]).collect();
        evidence_at(archive, &self.findings, &members)
    }

    /// The later versions of the patch at this position, as far as they are among the records.
    pub(crate) fn later_versions(&self, position: usize) -> impl Iterator<Item = usize> {
        let later = self.findings.lineage.later(self.members[position]);
        later.filter_map(|member| self.record_at(member))
    }

    /// For a commit, the positions of all versions of its patches.
    pub(crate) fn posted_records(&self) -> impl Iterator<Item = usize> {
        self.posted
            .iter()
            .filter_map(|patch| self.record_at(patch.position))
    }

    pub(crate) fn findings(&self) -> &Findings {
        &self.findings
    }

    pub(crate) fn sketch(&self, position: usize) -> &Sketch {
        &self.findings.members[self.members[position]]
    }

    /// The record that this one answers, or if the archive lacks that, the nearest above.
    pub(crate) fn above(&self, position: usize) -> Option<usize> {
        self.above[position]
    }

    pub(crate) fn next_below(&self, position: usize) -> &[usize] {
        &self.next_below[position]
    }

    /// Whether it is a patch or a cover letter.
    pub(crate) fn is_part(&self, position: usize) -> bool {
        self.findings.discussion.is_part[self.members[position]]
    }

    pub(crate) fn version_name(&self, position: usize) -> Option<VersionName> {
        self.findings.version_name(self.members[position])
    }

    pub(crate) fn cover_letter_of(&self, part: usize) -> Option<usize> {
        self.record_at(self.first_posting_of(part)?.cover_letter()?)
    }

    /// The patches of this part's posting.
    pub(crate) fn patches_sent_with(&self, part: usize) -> Vec<usize> {
        let patches = self.first_posting_of(part).into_iter();
        let patches = patches.flat_map(Posting::patches);
        patches.filter_map(|patch| self.record_at(patch)).collect()
    }

    /// Its positions are those of the findings.
    fn first_posting_of(&self, part: usize) -> Option<&Posting> {
        let postings = &self.findings.postings;
        Some(&postings.list[postings.seats[self.members[part]]?.posting])
    }

    fn record_at(&self, member: usize) -> Option<usize> {
        self.members.binary_search(&member).ok()
    }

    fn list_entries(&mut self) {
        let ranks = ranks(&self.findings);
        for visit in self.findings.discussion.tree.walk(|member| ranks[member]) {
            let Some(position) = self.record_at(visit.position) else {
                continue;
            };
            let mut entry = Entry {
                depth: visit.depth,
                record: Some(position),
                missing_id: None,
                is_last: visit.is_last,
            };
            if visit.is_missing {
                entry.record = None;
                entry.missing_id = ancestor_ids(&self.records[position])
                    .pop()
                    .map(String::from);
            } else if let Some(above) = visit.above.and_then(|above| self.record_at(above)) {
                self.above[position] = Some(above);
                self.next_below[above].push(position);
            }
            self.entries.push(entry);
        }
    }

    fn list_replies(&mut self) {
        for position in 0..self.members.len() {
            let member = self.members[position];
            if self.findings.members[member].role != Role::Repeat
                && let Some(part) = self.findings.discussion.part_above[member]
                && let Some(part) = self.record_at(part)
            {
                self.replies[part].push(position);
            }
        }
    }
}

/// The posting that the mail is part of or replies to.
fn posting_at(findings: &Findings, position: usize) -> Option<usize> {
    let part = findings.discussion.part_at(position)?;
    Some(findings.postings.seats[part]?.posting)
}

/// The members that are in one thread with one of `starts` or with a part of these postings.
fn in_threads_of(findings: &Findings, starts: &[usize], postings: &[usize]) -> Vec<usize> {
    let thread_of = &findings.discussion.thread;
    let mut threads = FxHashSet::from_iter(starts.iter().map(|start| thread_of[*start]));
    for &index in postings {
        let parts = findings.postings.list[index].parts.values();
        threads.extend(parts.map(|part| thread_of[*part]));
    }
    let mut members: Vec<usize> = (0..thread_of.len()).collect();
    members.retain(|member| threads.contains(&thread_of[*member]));
    members
}

/// Siblings go by date, except that the parts of a posting stay together and in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    earliest: usize,
    part_number: u32,
}

fn ranks(findings: &Findings) -> Vec<Rank> {
    let by_date = |earliest| Rank {
        earliest,
        part_number: 0,
    };
    let mut ranks: Vec<Rank> = (0..findings.members.len()).map(by_date).collect();
    for posting in &findings.postings.list {
        if posting.resent.is_empty()
            && let Some(&earliest) = posting.parts.values().min()
        {
            for (&part_number, &position) in &posting.parts {
                ranks[position] = Rank {
                    earliest,
                    part_number,
                };
            }
        }
    }
    ranks
}
