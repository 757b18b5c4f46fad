//! A whole repository as a stream for `git fast-import`.
//!
//! The blobs come first, as the replay makes them. The commits follow once all is replayed, since
//! only a later change may show that a file was no longer right at some commit.

mod branches;
mod checkout;
mod commits;
mod differences;
mod messages;
mod replayed;
mod report;
mod stream;

use std::collections::{BTreeSet, HashSet};
use std::io::Write;

use hunkmail_commits::resolve_threads;
use hunkmail_engine::Records;
use hunkmail_parse::{Id, Record};
use hunkmail_query::Query;

pub use branches::SubversionLayout;
pub use replayed::ExportRequest;
pub use report::{DoubtfulPath, ExportReport, FilesAtTip, LeftOutFile};

use self::commits::CommitWriter;
use self::replayed::{LogMessage, Replayed};
use self::stream::{FastImport, ObjectMark};
use crate::error::{Error, Result};
use crate::replay::assessment::{Assessment, Strictness};
use crate::replay::change::FileState;
use crate::replay::first_pass::find_corrections;
use crate::replay::run::{ReplayListener, ReplayPlan};
use crate::search::commits::{CommitSearch, RepositoryCounts};
use crate::timeline::cause::commit_name;
use crate::timeline::commits::{Timeline, TimelineStep};
use crate::versions::history::VersionHistory;
use crate::versions::tree::{TreeEntry, VersionId};

/// One commit may always copy so many paths, and never more than so many.
const FEW_PATHS: usize = 10_000;
const MOST_PATHS: usize = 5_000_000;

/// Writes the stream, unless no commit is picked. git takes none of a stream that ends early.
pub fn export(
    archive: &Records,
    request: &ExportRequest,
    sink: &mut dyn Write,
) -> Result<Option<ExportReport>> {
    let (timeline, picked) = select(archive, request)?;
    let Some(&last_picked) = picked.last() else {
        return Ok(None);
    };
    let history = history_within_limit(&timeline, last_picked)?;
    let corrections = find_corrections(archive, &history, request.strictness)?;
    let plan = ReplayPlan::of_all(&history, corrections, request.strictness);
    let mut blobs = BlobWriter {
        stream: FastImport::begin(sink)?,
        plan: &plan,
        last_picked,
        refused: HashSet::new(),
        logs: Vec::with_capacity(timeline.commits.len()),
    };
    let replayed = Replayed {
        request,
        timeline: &timeline,
        history: &history,
        assessments: plan.run(archive, &mut blobs)?,
        refused: blobs.refused,
        logs: blobs.logs,
        picked,
        last_picked,
    };
    let heads = CommitWriter::new(&replayed, blobs.stream).write_all()?;
    Ok(Some(ExportReport::new(&replayed, &heads)))
}

/// A repository, and those of its commits that the query asks for.
fn select(
    archive: &Records,
    request: &ExportRequest,
) -> Result<(Timeline, BTreeSet<TimelineStep>)> {
    let commits = CommitSearch::new(archive, request.repository)?;
    let query = Query::from_arguments(request.filter, &["kind:commit".into()])?;
    resolve_threads(archive, &query)?;
    let mut counts = RepositoryCounts::default();
    let mut heads = Vec::new();
    commits.each_hit(&query, |head| {
        counts.add(commits.name_of(&head));
        if !counts.has_several() {
            heads.push(head);
        }
    })?;
    counts.expect_one()?;

    let ids: HashSet<Id> = heads.iter().map(|head| head.id).collect();
    if let Some(sample) = heads.first()
        && !request.filter.is_empty()
    {
        heads = commits.all_commits(sample)?;
    }
    let timeline = Timeline::new(heads);
    let mut picked = BTreeSet::new();
    for (step, commit) in timeline.commits.iter().enumerate() {
        if commit.records.iter().any(|record| ids.contains(&record.id)) {
            picked.insert(step);
        }
    }
    Ok((timeline, picked))
}

/// The history, unless a commit up to `last` copies too many paths.
///
/// A folder that is copied into itself doubles, so a few small mails could fill any disk. In a real
/// repository each change at most adds a file or copies all files, which gives their number squared.
fn history_within_limit(timeline: &Timeline, last: TimelineStep) -> Result<VersionHistory<'_>> {
    let mut changes: usize = 0;
    let mut refusal = None;
    let history = VersionHistory::new(timeline, |step, tree| {
        let commit = &timeline.commits[step];
        for file in commit.files() {
            changes += file.path.split('/').count();
        }
        let limit = changes.saturating_pow(2).clamp(FEW_PATHS, MOST_PATHS);
        let copies = commit.copies().filter_map(|copy| tree.get(&copy.path));
        let paths = copies.map(TreeEntry::paths).fold(0, usize::saturating_add);
        if step <= last && paths > limit && refusal.is_none() {
            refusal = Some(Error::TooManyPaths(commit_name(commit.record()), limit));
        }
    });
    refusal.map_or(Ok(history), Err)
}

struct BlobWriter<'p, 'h, 'w> {
    stream: FastImport<'w>,
    plan: &'p ReplayPlan<'h>,
    last_picked: TimelineStep,
    /// The versions whose content git would refuse.
    refused: HashSet<VersionId>,
    /// For each commit.
    logs: Vec<LogMessage>,
}

impl ReplayListener for BlobWriter<'_, '_, '_> {
    fn commit(&mut self, _: TimelineStep, whole: &Record) {
        self.logs.push(LogMessage {
            text: match self.plan.strictness {
                Strictness::Strict => whole.message.clone(),
                Strictness::Guess => whole.guessed_message(),
            },
            may_be_altered: whole.first_altered_prose().is_some(),
        });
    }

    fn version(&mut self, id: VersionId, state: &FileState, so_far: &Assessment) -> Result<()> {
        let bytes = &state.text.bytes;
        if !checkout::may_hold(&self.plan.history[id].file.path, so_far.mode, bytes) {
            self.refused.insert(id);
        } else if so_far.made <= self.last_picked && so_far.may_count(self.plan.strictness) {
            self.stream.blob(ObjectMark::Blob(id), bytes)?;
        }
        Ok(())
    }
}
