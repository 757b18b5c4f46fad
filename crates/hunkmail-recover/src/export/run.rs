//! The steps of an export.
//!
//! The blobs come first, as the replay makes them. The commits follow once all is replayed, since
//! only a later change may show that a file was no longer right at some commit.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::ops::ControlFlow;

use hunkmail_engine::Records;
use hunkmail_parse::{Id, Record};
use hunkmail_query::Query;

use super::checkout;
use super::commits::CommitWriter;
use super::log::Log;
use super::replayed::Replayed;
use super::report::ExportReport;
use super::request::ExportRequest;
use super::stream::{Mark, Stream};
use crate::cause::commit_name;
use crate::choice::{Census, Finder};
use crate::mailed::Content;
use crate::replay::{Observer, Plan, Replay};
use crate::survey::survey;
use crate::timeline::{Step, Timeline};
use crate::tree::{Node, VersionId};
use crate::verdict::Verdict;
use crate::versions::{Version, versions};
use hunkmail_commits::error::{Error, Result};
use hunkmail_commits::reference::resolve_threads;

/// A few copies of a folder into itself give more paths than any disk holds.
const MAX_PATHS_IN_COMMIT: usize = 5_000_000;

/// Writes the stream, unless no commit is picked. git takes none of a stream that ends early.
pub fn export(
    archive: &Records,
    request: &ExportRequest,
    sink: &mut dyn Write,
) -> Result<Option<ExportReport>> {
    let finder = Finder::new(archive, request.choice)?;
    let Selection { timeline, picked } = select(&finder, request)?;
    let Some(&last_picked) = picked.last() else {
        return Ok(None);
    };
    let versions = versions_within_limit(&timeline, last_picked)?;
    let clues = survey(&finder, &timeline, &versions, request.standard)?;
    let plan = Plan::of_all(&timeline, &versions, &clues, request.standard);
    let mut blobs = BlobWriter {
        stream: Stream::begin(sink).map_err(Error::Write)?,
        plan: &plan,
        last_picked,
        refused: HashSet::new(),
        logs: Vec::with_capacity(timeline.commits.len()),
    };
    let verdicts = Replay::run(&finder, &plan, &mut blobs)?;

    let replayed = Replayed {
        timeline: &timeline,
        versions: &versions,
        verdicts: &verdicts,
        refused: &blobs.refused,
        logs: &blobs.logs,
        picked: &picked,
    };
    let writer = CommitWriter::new(&replayed, request, blobs.stream);
    let heads = writer.write_all().map_err(Error::Write)?;
    Ok(Some(ExportReport::new(&replayed, request, &heads)))
}

/// The versions, unless a commit up to `last` makes too many paths.
fn versions_within_limit(timeline: &Timeline, last: Step) -> Result<Vec<Version>> {
    let mut too_large = None;
    let versions = versions(timeline, |step, trees| {
        let commit = &timeline.commits[step];
        let tree = trees.of_line(commit.line);
        let copies = commit.files().filter(|file| file.old_path.is_some());
        let paths = copies.filter_map(|copy| tree.get(&copy.path).map(Node::paths));
        if step <= last && paths.fold(0, usize::saturating_add) > MAX_PATHS_IN_COMMIT {
            too_large.get_or_insert_with(|| commit_name(commit.record()));
        }
    });
    match too_large {
        Some(commit) => Err(Error::TooManyPaths(commit, MAX_PATHS_IN_COMMIT)),
        None => Ok(versions),
    }
}

/// A repository, and those of its commits that the query asks for.
struct Selection {
    timeline: Timeline,
    picked: BTreeSet<Step>,
}

fn select(finder: &Finder, request: &ExportRequest) -> Result<Selection> {
    let mut heads = hits(finder, request)?;
    let ids: HashSet<Id> = heads.iter().map(|head| head.id).collect();
    if let Some(sample) = heads.first()
        && !request.filter.is_empty()
    {
        heads = finder.all_commits(sample)?;
    }
    let timeline = Timeline::new(heads);
    let mut picked = BTreeSet::new();
    for (step, commit) in timeline.commits.iter().enumerate() {
        if commit.records.iter().any(|record| ids.contains(&record.id)) {
            picked.insert(step);
        }
    }
    Ok(Selection { timeline, picked })
}

fn hits(finder: &Finder, request: &ExportRequest) -> Result<Vec<Record>> {
    let query = Query::from_arguments(request.filter, &["kind:commit".into()])?;
    resolve_threads(finder.archive, &query)?;
    let mut census = Census::default();
    let mut heads = Vec::new();
    finder.search(&query, |head| {
        census.add(finder.name_of(&head));
        if !census.has_several() {
            heads.push(head);
        }
        ControlFlow::Continue(())
    })?;
    census.expect_one()?;
    Ok(heads)
}

struct BlobWriter<'t, 'w> {
    stream: Stream<'w>,
    plan: &'t Plan<'t>,
    last_picked: Step,
    /// The versions whose content git would refuse.
    refused: HashSet<VersionId>,
    /// For each commit.
    logs: Vec<Log>,
}

impl Observer for BlobWriter<'_, '_> {
    const BLAMES: bool = false;

    fn commit(&mut self, _: Step, whole: &Record) {
        self.logs.push(Log::of(whole, self.plan.standard));
    }

    fn version(&mut self, version: VersionId, content: &Content, verdict: &Verdict) -> Result<()> {
        let path = &self.plan.versions[version].file(self.plan.timeline).path;
        if !checkout::may_hold(path, verdict.mode, &content.text.bytes) {
            self.refused.insert(version);
        } else if verdict.made <= self.last_picked && verdict.may_meet(self.plan.standard) {
            let mark = Mark::Blob(version);
            self.stream
                .blob(mark, &content.text.bytes)
                .map_err(Error::Write)?;
        }
        Ok(())
    }
}
