//! From records to a timeline: drops what was announced twice, joins the parts of a split mail, and
//! finds each commit's parent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use hunkmail_commits::CommitsByHash;
use hunkmail_commits::order::in_commit_order;
use hunkmail_commits::repeats::without_resends;
use hunkmail_facts::times::sent_at;
use hunkmail_parse::{Date, Record, Status};

use super::cause::Flaw;
use super::commits::{
    Continuity, DevelopmentLine, FileInCommit, LineId, MAIN_BRANCHES, Timeline, TimelineCommit,
    TimelineStep,
};
use super::system::System;

impl Timeline {
    /// Takes every Subversion number that the heads skip for a missing mail.
    pub fn new(heads: Vec<Arc<Record>>) -> Timeline {
        let is_named = |name: &&str| {
            heads
                .iter()
                .any(|head| head.branch.as_deref() == Some(name))
        };
        let main_branch = MAIN_BRANCHES.into_iter().find(is_named).unwrap_or("main");
        let (firsts, mut revisions) = each_commit_once(heads);
        let firsts = in_commit_order(firsts);
        let by_hash = CommitsByHash::new(&firsts);

        let mut timeline = Timeline::default();
        timeline.commits.reserve_exact(firsts.len());
        let mut latest_on_branch = HashMap::new();
        for (step, record) in firsts.iter().enumerate() {
            let system = System::of(record);
            let branch = match (system, record.branch.as_deref()) {
                (System::Subversion, _) | (_, None | Some("HEAD" | "MAIN")) => main_branch,
                (_, Some(branch)) => branch,
            };
            let find = |hash: &String| by_hash.named(hash).filter(|own| *own < step).max();
            let named_parent = record.parents.first().and_then(find);
            let latest = latest_on_branch.insert((system, branch), step);
            // A repository names every parent, so a commit without one follows no other.
            let parent = named_parent.or(latest.filter(|_| !record.is_from_repository()));

            let revision = record.svn_revision.filter(|_| system == System::Subversion);
            let mails = revision.and_then(|number| revisions.remove(&number));
            let continuity = if mails.as_ref().is_some_and(|mails| mails.is_reused) {
                Continuity::Gap(Flaw::NumberReused)
            } else if hides_files(record) {
                Continuity::Gap(Flaw::FilesUnnamed)
            } else if named_parent.is_some() {
                Continuity::Direct
            } else {
                timeline.continuity_after(parent, record)
            };
            let records = mails.map_or_else(|| vec![record.clone()], |mails| mails.parts);
            let line = timeline.line_after(parent, system, branch);
            timeline.push(TimelineCommit {
                changes: changes_of(&records),
                records,
                system,
                line,
                parent,
                merged: record.parents.iter().skip(1).filter_map(find).collect(),
                continuity,
            });
        }
        timeline
    }

    fn push(&mut self, commit: TimelineCommit) {
        let step = self.commits.len();
        for &parent in &commit.merged {
            let line = &mut self.lines[self.commits[parent].line];
            if line.steps.last() == Some(&parent) {
                line.merged_at = Some(step);
            }
        }
        let line = &mut self.lines[commit.line];
        line.steps.push(step);
        line.merged_at = None;
        if commit.continuity != Continuity::Direct {
            line.possible_gaps.push(step);
        }
        if let Continuity::Gap(_) = commit.continuity {
            line.gaps.push(step);
        }
        self.commits.push(commit);
    }

    /// For a record that names no parent which the archive has.
    fn continuity_after(&self, before: Option<TimelineStep>, record: &Record) -> Continuity {
        if let Some(parent) = record.parents.first()
            && (before.is_some() || record.is_from_repository())
        {
            return Continuity::Gap(Flaw::ParentMissing(parent.clone()));
        }
        let Some(before) = before else {
            return Continuity::Direct;
        };
        let before = &self.commits[before];
        // Where the mailer names parents, a commit without one does not follow the others.
        if before.record().parents.len() == 1 {
            return Continuity::Gap(Flaw::FilesUnnamed);
        }
        match (before.number(), record.svn_revision) {
            (Some(before), Some(own)) if own.saturating_sub(before) > 1 => {
                let (first, last) = (before + 1, own - 1);
                Continuity::Gap(Flaw::RevisionsMissing { first, last })
            }
            (Some(_), Some(_)) => Continuity::Direct,
            _ => Continuity::Untold,
        }
    }

    /// The parent's line if it ends there, and else a new one.
    fn line_after(&mut self, parent: Option<TimelineStep>, system: System, branch: &str) -> LineId {
        if let Some(parent) = parent {
            let id = self.commits[parent].line;
            if self.lines[id].steps.last() == Some(&parent) && self.lines[id].branch == branch {
                return id;
            }
        }
        self.lines.push(DevelopmentLine {
            system,
            branch: branch.into(),
            steps: Vec::new(),
            merged_at: None,
            gaps: Vec::new(),
            possible_gaps: Vec::new(),
        });
        self.lines.len() - 1
    }
}

/// The mails of one Subversion revision.
#[derive(Default)]
struct RevisionMails {
    parts: Vec<Arc<Record>>,
    /// Another commit was announced under the same number, and is left out.
    is_reused: bool,
}

/// The first record of each commit, and all mails of each Subversion revision.
///
/// Two commits that only look alike stay two: a change may be made twice, and without one of them
/// every later version of its files would be wrong.
fn each_commit_once(heads: Vec<Arc<Record>>) -> (Vec<Arc<Record>>, BTreeMap<u64, RevisionMails>) {
    let by_hash = CommitsByHash::new(&heads);
    let mut revisions: BTreeMap<u64, RevisionMails> = BTreeMap::new();
    let mut branches: HashMap<_, Vec<Arc<Record>>> = HashMap::new();
    for record in &heads {
        let mut same = by_hash.same_as(record);
        if !record.is_from_repository() && same.any(|own| heads[own].is_from_repository()) {
            continue;
        }
        let group = match (System::of(record), record.svn_revision) {
            (System::Subversion, Some(number)) => &mut revisions.entry(number).or_default().parts,
            // A commit that is picked to another branch changes the files there too.
            (system, _) => branches.entry((system, &record.branch)).or_default(),
        };
        group.push(record.clone());
    }

    let mut firsts = Vec::with_capacity(heads.len());
    for mails in revisions.values_mut() {
        mails.keep_latest_commit();
        firsts.push(mails.parts[0].clone());
    }
    for ((system, _), records) in branches {
        match system {
            System::Cvs => firsts.extend(without_cvs_resends(records)),
            _ => firsts.extend(without_resends(records)),
        }
    }
    (firsts, revisions)
}

impl RevisionMails {
    /// After a repository is restored from a backup, its numbers are given out again, so the latest
    /// mail counts. The later parts of a split mail have no date of the commit.
    fn keep_latest_commit(&mut self) {
        self.parts.sort_by_key(|record| {
            let is_later_part = record.committed.is_none();
            (is_later_part, Reverse(sent_at(record)), record.id)
        });
        let (count, latest) = (self.parts.len(), self.parts[0].clone());
        self.parts.retain(|part| {
            part.committed.is_none()
                || part.committed == latest.committed
                || part.title == latest.title
        });
        self.is_reused = self.parts.len() < count;
    }
}

/// CVS gives a commit no name, so a mail that was sent twice is known by all else.
fn without_cvs_resends(mut records: Vec<Arc<Record>>) -> Vec<Arc<Record>> {
    records.sort_by_cached_key(|record| {
        let paths: Vec<_> = record.files.iter().map(|file| file.path.clone()).collect();
        (record.date.map(Date::timestamp), paths, record.id)
    });
    records.dedup_by(|a, b| a.date == b.date && a.title == b.title && a.files == b.files);
    records
}

/// Each changed path once, from the mail that shows most of it.
fn changes_of(records: &[Arc<Record>]) -> Vec<FileInCommit> {
    let mut changes = Vec::new();
    for (part, record) in records.iter().enumerate() {
        changes.extend((0..record.files.len()).map(|file| FileInCommit { part, file }));
    }
    let file_of = |change: &FileInCommit| &records[change.part].files[change.file];
    let subject_of = |change: &FileInCommit| {
        let file = file_of(change);
        let is_kept = file.status != Status::Deleted;
        (&file.path, is_kept, &file.new_revision)
    };
    changes.sort_by_key(|change| {
        let file = file_of(change);
        let lines = Reverse(file.added + file.removed);
        let shortness = (file.reconstructed, lines, file.incomplete);
        (subject_of(change), shortness)
    });
    changes.dedup_by_key(|change| subject_of(change));
    changes
}

/// Whether the commit may change files that its first mail does not name.
fn hides_files(record: &Record) -> bool {
    match System::of(record) {
        // These list all files above the diff, unless this is a later part of a split mail.
        System::Subversion => record.may_lack_files() && record.committed.is_none(),
        System::Cvs | System::Bazaar => false,
        System::Git => {
            // git shows of a merge only what differs from all parents.
            let is_git_merge = record.parents.len() > 1 && record.dialect != "mercurial";
            let may_lack_diff = record.files.is_empty() && !record.is_from_repository();
            record.may_lack_files() || is_git_merge || may_lack_diff
        }
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::{File, Kind, Revision, Warning};

    use super::*;

    /// `c<ab` is the commit `c` with the parents `a` and `b`, and `4` is Subversion's r4. A `!` at
    /// the end is a warning that files may be missing.
    fn commit(minute: usize, text: &str, dialect: &str) -> Arc<Record> {
        let mut record = Record::default();
        record
            .warnings
            .extend(text.ends_with('!').then_some(Warning::MissingPart));
        let text = text.trim_end_matches('!');
        let (name, parents) = text.split_once('<').unwrap_or((text, ""));
        // All hashes begin alike, as two do in any large repository.
        let hash = |name: &str| format!("1234567{name}");
        record.id = hunkmail_parse::Id(minute as u64);
        record.kind = Kind::Commit;
        record.dialect = dialect.into();
        record.title = Some(format!("At {minute}"));
        record.committed = Date::parse(&format!("2024-06-03 09:{minute:02}:00 +0000"));
        record.svn_revision = name.parse().ok();
        record.revision = Some(match record.svn_revision {
            Some(number) => Revision::Number(number),
            None => Revision::Hash(hash(name)),
        });
        record.parents = parents.matches(char::is_alphabetic).map(hash).collect();
        record.files = vec![File::default()];
        Arc::new(record)
    }

    #[test]
    fn each_commit_finds_its_parent_or_a_gap() {
        for (dialect, commits, want) in [
            ("subversion", "1 2 4", "- 0 1:gap"),
            ("subversion", "2 1 2 3!", "- 0:gap 1"),
            ("git-log", "a b c!", "- 0:untold 1:gap"),
            ("git-log", "b<a c<b e<d", "- 0 1:gap"),
            ("git-log", "a b<a c<a d<bc", "- 0 0 1:gap"),
            ("repository", "b<a c<b e<d", "-:gap 0 -:gap"),
            ("repository", "a b c<ab", "- - 0:gap"),
        ] {
            let texts = commits.split(' ').enumerate();
            let heads = texts.map(|(minute, text)| commit(minute, text, dialect));
            let mut got = Vec::new();
            for commit in Timeline::new(heads.collect()).commits {
                let parent = commit.parent.map_or("-".into(), |step| step.to_string());
                got.push(match commit.continuity {
                    Continuity::Direct => parent,
                    Continuity::Untold => parent + ":untold",
                    Continuity::Gap(_) => parent + ":gap",
                });
            }
            assert_eq!(got.join(" "), want, "{dialect} {commits}");
        }
    }
}
