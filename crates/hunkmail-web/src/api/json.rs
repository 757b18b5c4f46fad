//! The answers in JSON. Where a command prints the same, the two are equal byte for byte, but for
//! the paths of sources outside the archive.

use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use hunkmail_answers::dig::{Dig, DigStarts};
use hunkmail_answers::series::{DifferenceRequest, VersionDifference};
use hunkmail_answers::show::ShownRecord;
use hunkmail_commits::{first_announcement, resolve, resolve_in_thread};
use hunkmail_engine::{Detail, Search};
use hunkmail_review::{Hint, Remedy};
use hunkmail_view::CappedBuffer;
use hunkmail_view::blame::PassageJson;
use hunkmail_view::dig::StoryJson;
use hunkmail_view::json::{self, EntryJson, QueueRowJson, RecordJson};
use hunkmail_view::series::SeriesJson;
use serde::Serialize;

use crate::counting::Figure;
use crate::failure::Failure;
use crate::lookup::hits::{self, PageOfHits};
use crate::lookup::person::{Latest, Profile};
use crate::lookup::queue::QueueFilter;
use crate::lookup::{files, versions};
use crate::request::{HandlerResult, SiteRequest};

/// An answer is held in memory until it is sent.
const MAX_LINES_MIB: usize = 64;

#[derive(Serialize)]
struct PersonJson<'a> {
    name: &'a str,
    addresses: &'a [String],
    counts: &'a [Figure],
    changes: Vec<RecordJson<'a>>,
    reviews: Vec<RecordJson<'a>>,
}

#[derive(Serialize)]
struct AdviceJson {
    /// As it was read.
    query: String,
    has_hits: bool,
    hints: Vec<HintJson>,
}

#[derive(Serialize)]
struct HintJson {
    reason: String,
    q: Option<String>,
    id: Option<String>,
}

/// One value a line.
struct JsonLines(CappedBuffer);

pub fn search(request: &SiteRequest) -> HandlerResult {
    let query = request.archive.query(&request.frame.q)?;
    let mut lines = JsonLines::new();
    for record in &PageOfHits::find(request, &query)?.records {
        let repeat_of = first_announcement(request.records, record)?;
        lines.push(&RecordJson::hit(record, &query, repeat_of).without_local_paths())?;
    }
    lines.finish()
}

/// It is apart from the hits, since an empty result has no line to put it in.
pub fn advice(request: &SiteRequest) -> HandlerResult {
    let query = request.archive.query(&request.frame.q)?;
    let first_hit = request.records.collect(&Search {
        limit: Some(1),
        detail: Detail::Head,
        ..Search::all(&query)
    })?;
    let has_hits = !first_hit.is_empty();
    let hints = hits::advice(request.archive, &query, has_hits);
    one(&AdviceJson {
        query: query.to_string(),
        has_hits,
        hints: hints.into_iter().map(hint_json).collect(),
    })
}

fn hint_json(Hint { reason, remedy }: Hint) -> HintJson {
    let (q, id) = match remedy {
        Some(Remedy::Query(q)) => (Some(q), None),
        Some(Remedy::Record(id)) => (None, Some(id.to_string())),
        None => (None, None),
    };
    HintJson { reason, q, id }
}

pub fn record(request: &SiteRequest) -> HandlerResult {
    let record = resolve(request.records, request.reference)?;
    let with_comments = request.parameters.flag("comments")?;
    let shown = ShownRecord::of(request.records, &record, with_comments)?;
    one(&shown.json(shown.comments().as_ref()).without_local_paths())
}

pub fn thread(request: &SiteRequest) -> HandlerResult {
    let mut lines = JsonLines::new();
    for EntryJson { depth, record } in versions::thread(request)?.json(true) {
        let record = record.without_local_paths();
        lines.push(&EntryJson { depth, record })?;
    }
    lines.finish()
}

pub fn series(request: &SiteRequest) -> HandlerResult {
    let discussion = versions::thread(request)?;
    let series = discussion.series()?;
    let shown = versions::shown(request, &series)?;
    let patches = series.patches(request.records, shown)?;
    one(&SeriesJson::new(&series, shown, &patches).without_local_paths())
}

pub fn compare(request: &SiteRequest) -> HandlerResult {
    let discussion = versions::thread(request)?;
    let series = discussion.series()?;
    let wanted = DifferenceRequest {
        compared: versions::compared(request, &series)?,
        partial: request.parameters.flag("partial")?,
        comments: request.parameters.flag("comments")?,
    };
    one(&VersionDifference::of(request.records, &series, wanted)?.json())
}

pub fn dig(request: &SiteRequest) -> HandlerResult {
    let record = resolve_in_thread(request.records, request.reference)?;
    let mut lines = JsonLines::new();
    for start in DigStarts::of_record(request.records, record)?.starts {
        let dig = Dig::of(request.records, start)?;
        lines.push(&StoryJson::new(&dig.story, None))?;
    }
    lines.finish()
}

pub fn queue(request: &SiteRequest) -> HandlerResult {
    let mut lines = JsonLines::new();
    for row in &QueueFilter::asked(request)?.rows(request)?.rows {
        lines.push(&QueueRowJson::new(row).without_local_paths())?;
    }
    lines.finish()
}

pub fn blame(request: &SiteRequest) -> HandlerResult {
    let file = files::content_for_program(request, true)?;
    let mailmap = request.records.mailmap()?;
    let mut lines = JsonLines::new();
    for passage in &file.passages {
        lines.push(&PassageJson::new(&file, passage, mailmap))?;
    }
    lines.finish()
}

pub fn person(request: &SiteRequest) -> HandlerResult {
    let profile = Profile::find(request)?;
    one(&PersonJson {
        name: &profile.name,
        addresses: &profile.addresses,
        counts: &profile.figures,
        changes: heads(&profile.changes),
        reviews: heads(&profile.reviews),
    })
}

fn heads(latest: &Latest) -> Vec<RecordJson<'_>> {
    let heads = latest.records.iter().map(RecordJson::head);
    heads.map(RecordJson::without_local_paths).collect()
}

fn one(value: &impl Serialize) -> HandlerResult {
    Ok(([(CONTENT_TYPE, "application/json")], json::line(value)).into_response())
}

impl JsonLines {
    fn new() -> JsonLines {
        JsonLines(CappedBuffer::new(MAX_LINES_MIB << 20))
    }

    fn push(&mut self, value: &impl Serialize) -> Result<(), Failure> {
        json::write_line(&mut self.0, value).map_err(|_| {
            Failure::Refused(format!(
                "this is past the limit of {MAX_LINES_MIB} MiB in one answer; \
                 ask for less, or use the command line"
            ))
        })
    }

    fn finish(self) -> HandlerResult {
        let headers = [(CONTENT_TYPE, "application/x-ndjson")];
        Ok((headers, self.0.into_bytes()).into_response())
    }
}
