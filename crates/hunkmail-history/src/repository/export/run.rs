//! The steps of an export.
//!
//! The blobs come first, as the replay makes them. The commits follow once all is replayed, since
//! only a later change may show that a file was no longer right at some commit.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::ops::ControlFlow;

use hunkmail_parse::{Id, Record};
use hunkmail_query::Query;
use hunkmail_query::engine::Records;

use super::commits::CommitWriter;
use super::replayed::Replayed;
use super::report::ExportReport;
use super::request::ExportRequest;
use super::stream::{Mark, Stream};
use crate::error::{Error, Result};
use crate::reference::resolve_threads;
use crate::repository::choice::{Census, Finder};
use crate::repository::locate::whole_timeline;
use crate::repository::mailed::Content;
use crate::repository::replay::{Observer, Plan, Replay};
use crate::repository::standard::Standard;
use crate::repository::timeline::{Step, Timeline};
use crate::repository::tree::VersionId;
use crate::repository::verdict::Verdict;
use crate::repository::versions::{Base, versions};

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
    let versions = versions(&timeline, |_, _| {});
    let is_file = |id: &VersionId| versions[*id].base != Base::NoFile;
    let plan = Plan {
        timeline: &timeline,
        versions: &versions,
        wanted: (0..versions.len()).filter(is_file).collect(),
        steps: (0..timeline.commits.len()).collect(),
    };
    let mut blobs = BlobWriter {
        stream: Stream::begin(sink).map_err(Error::Write)?,
        standard: request.standard,
        last_picked,
        messages: Vec::with_capacity(timeline.commits.len()),
    };
    let verdicts = Replay::run(&finder, &plan, &mut blobs)?;

    let replayed = Replayed {
        timeline: &timeline,
        versions: &versions,
        verdicts: &verdicts,
        messages: &blobs.messages,
        picked: &picked,
    };
    let branches = CommitWriter::new(&replayed, request, blobs.stream).write_all()?;
    Ok(Some(ExportReport::new(
        &replayed,
        request.standard,
        branches,
    )))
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
        let all_commits = finder.commits_beside(sample)?;
        heads = finder.within(&finder.name_of(sample)).heads(&all_commits)?;
    }
    let timeline = whole_timeline(finder, heads)?;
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

struct BlobWriter<'w> {
    stream: Stream<'w>,
    standard: Standard,
    last_picked: Step,
    /// For each commit.
    messages: Vec<String>,
}

impl Observer for BlobWriter<'_> {
    const BLAMES: bool = false;

    fn commit(&mut self, _: Step, whole: &Record) {
        self.messages.push(whole.message.clone());
    }

    fn version(&mut self, version: VersionId, content: &Content, verdict: &Verdict) -> Result<()> {
        if verdict.made <= self.last_picked && verdict.may_meet(self.standard) {
            let mark = Mark::Blob(version);
            self.stream
                .blob(mark, &content.text.bytes)
                .map_err(Error::Write)?;
        }
        Ok(())
    }
}
