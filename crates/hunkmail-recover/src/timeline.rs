//! A repository's commits in order, each once, on their lines of development, with the places
//! where mail is missing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use hunkmail_facts::{MIN_HASH_DIGITS, same_hash};
use hunkmail_parse::{Date, File, Id, Record, Revision, Status, Warning};

use crate::cause::{Cause, Flaw};
use crate::system::System;
use hunkmail_commits::order::in_commit_order;
use hunkmail_commits::repeats::without_resends;
use hunkmail_facts::times::sent_at;

/// A commit's position in its timeline.
pub type Step = usize;
/// A line's position in its timeline.
pub type LineNumber = usize;

pub struct Timeline {
    pub commits: Vec<Commit>,
    pub lines: Vec<Line>,
}

pub struct Commit {
    /// The heads of its mails. A mailer may split a large commit, and the first has the log.
    pub records: Vec<Record>,
    /// Folders come before what is in them, and a deletion before what replaces it.
    pub changes: Vec<Change>,
    pub system: System,
    pub line: LineNumber,
    /// The latest commit before it that was mailed.
    pub parent: Option<Step>,
    /// A merge's other parents.
    pub merged: Vec<Step>,
    pub link: Link,
}

/// Where a changed file stands in a commit's records.
#[derive(Clone, Copy)]
pub struct Change {
    pub part: usize,
    pub file: usize,
}

/// What is known of changes between a commit and its parent, besides those that it names.
#[derive(PartialEq)]
pub enum Link {
    /// There are none.
    Direct,
    /// Nothing would tell of them: CVS numbers no commits, and most git hooks name no parent.
    Untold,
    /// There are, or may well be.
    Gap(Flaw),
}

/// Commits that follow one another. Subversion has one line, since its branches are folders.
pub struct Line {
    pub system: System,
    pub branch: String,
    pub steps: Vec<Step>,
    /// Those steps whose link is a gap.
    gaps: Vec<Step>,
    /// Those steps whose link is not direct.
    loose_links: Vec<Step>,
}

impl Commit {
    pub fn record(&self) -> &Record {
        &self.records[0]
    }

    pub fn file(&self, change: Change) -> &File {
        &self.records[change.part].files[change.file]
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.changes.iter().map(|change| self.file(*change))
    }

    /// Its number, if it is Subversion's.
    pub fn number(&self) -> Option<u64> {
        match self.system {
            System::Subversion => self.record().svn_revision,
            _ => None,
        }
    }

    pub fn cause(&self, flaw: Flaw) -> Cause {
        Cause::new(flaw, self.record())
    }
}

impl Line {
    pub fn is_main(&self) -> bool {
        matches!(self.branch.as_str(), "main" | "master" | "default")
    }
}

impl Timeline {
    /// Takes every Subversion number that the heads skip for a missing mail.
    pub fn new(heads: Vec<Record>) -> Timeline {
        let mut builder = Builder::new(&heads);
        for announced in each_commit_once(heads) {
            builder.push(announced);
        }
        let mut timeline = builder.timeline;
        timeline.list_gaps();
        timeline
    }

    fn list_gaps(&mut self) {
        for line in &mut self.lines {
            for &step in &line.steps {
                let link = &self.commits[step].link;
                if *link != Link::Direct {
                    line.loose_links.push(step);
                }
                if let Link::Gap(_) = link {
                    line.gaps.push(step);
                }
            }
        }
    }

    pub fn step_of(&self, id: Id) -> Option<Step> {
        let has_record = |commit: &Commit| commit.records.iter().any(|record| record.id == id);
        self.commits.iter().position(has_record)
    }

    /// The latest commit before `step` whose Subversion number is at most `number`.
    pub fn at_revision(&self, number: u64, step: Step) -> Option<Step> {
        let steps = &self.lines[self.commits[step].line].steps;
        let count = steps
            .partition_point(|&other| other < step && self.commits[other].number() <= Some(number));
        steps[..count].last().copied()
    }

    /// The first gap on the way from `start` to `end`.
    pub fn gap_between(&self, start: Step, end: Step) -> Option<Cause> {
        let commit = &self.commits[self.first_between(start, end, |line| &line.gaps)?];
        match &commit.link {
            Link::Gap(flaw) => Some(commit.cause(flaw.clone())),
            Link::Direct | Link::Untold => None,
        }
    }

    /// The first commit on the way from `start` to `end` before which a mail could be missing.
    pub fn loose_link_between(&self, start: Step, end: Step) -> Option<Step> {
        self.first_between(start, end, |line| &line.loose_links)
    }

    fn first_between(&self, start: Step, end: Step, list: fn(&Line) -> &[Step]) -> Option<Step> {
        let mut first = None;
        let mut top = Some(end);
        while let Some(end) = top.filter(|end| *end > start) {
            let line = &self.lines[self.commits[end].line];
            let steps = list(line);
            if let Some(&step) = steps.get(steps.partition_point(|step| *step <= start))
                && step <= end
            {
                first = Some(step);
            }
            top = self.commits[line.steps[0]].parent;
        }
        first
    }
}

/// The mails of one commit.
struct Announced {
    records: Vec<Record>,
    /// Another commit was announced under the same number, and is left out.
    has_rival: bool,
}

/// The commits, oldest first. Two that only look alike stay two: a change may be made twice, and
/// without one of them every later version of its files would be wrong.
fn each_commit_once(heads: Vec<Record>) -> Vec<Announced> {
    let mut by_number: BTreeMap<u64, Vec<Record>> = BTreeMap::new();
    let mut by_line: HashMap<_, Vec<Record>> = HashMap::new();
    for record in heads {
        match (System::of(&record), record.svn_revision) {
            (System::Subversion, Some(number)) => {
                let records = by_number.entry(number).or_default();
                records.reserve_exact(1);
                records.push(record);
            }
            // A commit that is picked to another branch changes the files there too.
            (system, _) => {
                let line = (system, record.branch.clone());
                by_line.entry(line).or_default().push(record);
            }
        }
    }

    let mut leads = Vec::new();
    let mut rests = HashMap::new();
    for records in by_number.into_values() {
        let mut announced = one_revision(records);
        let lead = announced.records.remove(0);
        if announced.has_rival || !announced.records.is_empty() {
            rests.insert(lead.id, announced);
        }
        leads.push(lead);
    }
    for ((system, _), records) in by_line {
        match system {
            System::Cvs => leads.extend(without_cvs_resends(records)),
            _ => leads.extend(without_resends(records)),
        }
    }

    let mut commits = Vec::with_capacity(leads.len());
    for lead in in_commit_order(leads) {
        let mut announced = rests.remove(&lead.id).unwrap_or(Announced {
            records: Vec::with_capacity(1),
            has_rival: false,
        });
        announced.records.insert(0, lead);
        commits.push(announced);
    }
    commits
}

/// After a repository is restored from a backup, its numbers are given out again, so the latest
/// mail counts. The later parts of a split mail have no date of the commit.
fn one_revision(mut records: Vec<Record>) -> Announced {
    records.sort_by_key(|record| {
        let is_later_part = record.committed.is_none();
        (is_later_part, Reverse(sent_at(record)), record.id)
    });
    let count = records.len();
    let (date, title) = (records[0].committed, records[0].title.clone());
    records.retain(|record| {
        record.committed.is_none() || record.committed == date || record.title == title
    });
    Announced {
        has_rival: records.len() < count,
        records,
    }
}

/// CVS gives a commit no name, so a mail that was sent twice is known by all else.
fn without_cvs_resends(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_cached_key(|record| {
        let paths: Vec<_> = record.files.iter().map(|file| file.path.clone()).collect();
        (record.date.map(Date::timestamp), paths, record.id)
    });
    records.dedup_by(|a, b| a.date == b.date && a.title == b.title && a.files == b.files);
    records
}

/// Each changed path once, from the mail that shows most of it.
fn changes_of(records: &[Record]) -> Vec<Change> {
    let mut changes = Vec::new();
    for (part, record) in records.iter().enumerate() {
        changes.extend((0..record.files.len()).map(|file| Change { part, file }));
    }
    let file_of = |change: &Change| &records[change.part].files[change.file];
    let subject_of = |change: &Change| {
        let file = file_of(change);
        let is_kept = file.status != Status::Deleted;
        (&file.path, is_kept, &file.new_revision)
    };
    changes.sort_by_key(|change| {
        let file = file_of(change);
        let lines = Reverse(file.added + file.removed);
        (
            subject_of(change),
            file.reconstructed,
            lines,
            file.incomplete,
        )
    });
    changes.dedup_by_key(|change| subject_of(change));
    changes
}

struct Builder {
    timeline: Timeline,
    /// The branch of the commits that name none.
    main_branch: &'static str,
    latest_on_branch: HashMap<(System, String), Step>,
    /// Either hash may be abbreviated, so commits are looked up by the shortest abbreviation.
    by_hash: HashMap<String, Step>,
}

impl Builder {
    fn new(heads: &[Record]) -> Builder {
        let is_named = |name| {
            heads
                .iter()
                .any(|head| head.branch.as_deref() == Some(name))
        };
        let named = ["main", "master", "default"]
            .into_iter()
            .find(|name| is_named(*name));
        Builder {
            timeline: Timeline {
                commits: Vec::with_capacity(heads.len()),
                lines: Vec::new(),
            },
            main_branch: named.unwrap_or("main"),
            latest_on_branch: HashMap::new(),
            by_hash: HashMap::new(),
        }
    }

    fn push(&mut self, announced: Announced) {
        let step = self.timeline.commits.len();
        let record = &announced.records[0];
        let system = System::of(record);
        let branch = match (system, record.branch.as_deref()) {
            (System::Subversion, _) | (_, None | Some("HEAD" | "MAIN")) => self.main_branch,
            (_, Some(branch)) => branch,
        };
        let latest = self.latest_on_branch.insert((system, branch.into()), step);
        let named_parent = record.parents.first().and_then(|hash| self.with_hash(hash));
        let parent = named_parent.or(latest);
        let other_parents = record.parents.iter().skip(1);
        let merged = other_parents
            .filter_map(|hash| self.with_hash(hash))
            .collect();

        let link = if announced.has_rival {
            Link::Gap(Flaw::NumberReused)
        } else if hides_files(record) {
            Link::Gap(Flaw::FilesUnnamed)
        } else if named_parent.is_some() {
            Link::Direct
        } else {
            self.link_to(parent, record)
        };
        if let Some(Revision::Hash(hash)) = &record.revision
            && let Some(start) = hash.get(..MIN_HASH_DIGITS)
        {
            self.by_hash.insert(start.into(), step);
        }
        let line = self.line_after(parent, system, branch);
        self.timeline.lines[line].steps.push(step);
        self.timeline.commits.push(Commit {
            changes: changes_of(&announced.records),
            records: announced.records,
            system,
            line,
            parent,
            merged,
            link,
        });
    }

    fn with_hash(&self, hash: &str) -> Option<Step> {
        let step = *self.by_hash.get(hash.get(..MIN_HASH_DIGITS)?)?;
        match &self.timeline.commits[step].record().revision {
            Some(Revision::Hash(own)) if same_hash(own, hash) => Some(step),
            _ => None,
        }
    }

    /// The link of a record that names no parent which was mailed.
    fn link_to(&self, before: Option<Step>, record: &Record) -> Link {
        let Some(before) = before else {
            return Link::Direct;
        };
        if let Some(parent) = record.parents.first() {
            return Link::Gap(Flaw::ParentMissing(parent.clone()));
        }
        let before = &self.timeline.commits[before];
        // Where the mailer names parents, a commit without one does not follow the others.
        if before.record().parents.len() == 1 {
            return Link::Gap(Flaw::FilesUnnamed);
        }
        match (before.number(), record.svn_revision) {
            (Some(before), Some(own)) if own.saturating_sub(before) > 1 => {
                Link::Gap(Flaw::RevisionsMissing {
                    first: before + 1,
                    last: own - 1,
                })
            }
            (Some(_), Some(_)) => Link::Direct,
            _ => Link::Untold,
        }
    }

    /// The parent's line if it ends there, and else a new one.
    fn line_after(&mut self, parent: Option<Step>, system: System, branch: &str) -> LineNumber {
        let Timeline { commits, lines, .. } = &mut self.timeline;
        if let Some(parent) = parent {
            let line = &lines[commits[parent].line];
            if line.steps.last() == Some(&parent) && line.branch == branch {
                return commits[parent].line;
            }
        }
        lines.push(Line {
            system,
            branch: branch.into(),
            steps: Vec::new(),
            gaps: Vec::new(),
            loose_links: Vec::new(),
        });
        lines.len() - 1
    }
}

/// Whether the commit may change files that its first mail does not name.
fn hides_files(record: &Record) -> bool {
    let is_cut = record.warnings.contains(&Warning::Truncated)
        || record.warnings.contains(&Warning::CutPage);
    match System::of(record) {
        // These list all files above the diff, unless this is a later part of a split mail.
        System::Subversion => is_cut && record.committed.is_none(),
        System::Cvs | System::Bazaar => false,
        // git shows of a merge only what differs from all parents.
        System::Git => {
            let is_git_merge = record.parents.len() > 1 && record.dialect != "mercurial";
            is_cut || is_git_merge || record.files.is_empty()
        }
    }
}
