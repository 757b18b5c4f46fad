//! Atom feeds (RFC 4287): of a query's latest mails, with each commit once, and of the queue.

use std::collections::HashSet;

use askama::Template;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use chrono::{DateTime, SecondsFormat};
use hunkmail_commits::first_announcement;
use hunkmail_engine::{Detail, Records, Search, Sort};
use hunkmail_parse::{Date, Id, Record};
use hunkmail_query::Query;
use hunkmail_review::QueueRow;
use hunkmail_view::dig::opening_words;
use hunkmail_view::{excerpt, label, leading_places};

use super::parts::markup::render;
use super::parts::words;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::lookup::queue::QueueFilter;
use crate::request::{HandlerResult, SiteRequest};
use crate::scheduling::timed_archive::TimedArchive;

const MAX_ENTRIES: usize = 50;
/// So many hits are read, and only if they give too few entries so many.
const HITS_TO_READ: [usize; 2] = [75, 1000];
const MAX_LINES: usize = 20;
const MAX_MESSAGE_BYTES: usize = 4000;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed {
    title: String,
    own_url: String,
    page_url: String,
    entries: Vec<FeedEntry>,
}

struct FeedEntry {
    /// A reader who has seen an entry of this name is not told of it again.
    name: String,
    title: String,
    author: String,
    updated: Date,
    url: String,
    text: String,
}

pub fn of_search(request: &SiteRequest) -> HandlerResult {
    let frame = &request.frame.with_origin(request.origin);
    let query = request.archive.query(&frame.q)?;
    let feed = Feed {
        title: query.to_string(),
        own_url: frame.feed(&frame.q),
        page_url: frame.search(&frame.q),
        entries: hit_entries(request.archive, frame, &query)?,
    };
    feed.respond()
}

pub fn of_queue(request: &SiteRequest) -> HandlerResult {
    let frame = &request.frame.without_query().with_origin(request.origin);
    let filter = QueueFilter::asked(request)?;
    let mut title = String::from("open series");
    if let Some(actor) = filter.actor {
        title += &format!(" for the {}", actor.name());
    }
    if let Some(name) = filter.repository {
        title += &format!(" in {name}");
    }
    if !filter.q.is_empty() {
        title += &format!(" with {}", filter.q);
    }
    let rows = filter.rows(request)?.rows;
    let feed = Feed {
        title,
        own_url: filter.address(frame, "/queue/feed").finish(),
        page_url: filter.address(frame, "/queue").finish(),
        entries: rows
            .iter()
            .filter_map(|row| series_entry(frame, row))
            .collect(),
    };
    feed.respond()
}

/// Each version is an entry of its own, which a reply brings up to date.
fn series_entry(frame: &Frame, row: &QueueRow) -> Option<FeedEntry> {
    let opening = &row.opening;
    let mut text = format!(
        "Waits for the {}. {} open, {} with a review.\n",
        row.waits_for.name(),
        words::count(row.open.len(), "patch"),
        row.reviewed
    );
    for person in &row.nacked_by {
        text += &format!("Nacked by {person}.\n");
    }
    if let Some(reply) = &row.last_reply {
        text += &format!("{}: {}\n", label::author(reply), opening_words(reply));
    }
    for patch in &row.open {
        text += &format!("\n{}", label::title(patch));
    }
    let last_word = row.last_reply.as_ref().and_then(|reply| reply.sent);
    Some(FeedEntry {
        name: format!("series:{}", opening.id),
        title: format!("{} ({})", label::title(opening), row.posting.name()),
        author: label::author(opening).into(),
        updated: last_word.or(opening.sent).or(opening.date)?,
        url: frame.series(opening, &row.posting),
        text,
    })
}

/// Each commit's latest announcement, under the id of its first.
fn hit_entries(
    archive: &TimedArchive,
    frame: &Frame,
    query: &Query,
) -> Result<Vec<FeedEntry>, Failure> {
    let mut entries = Vec::new();
    let mut seen = HashSet::new();
    let mut read = 0;
    for limit in HITS_TO_READ {
        let hits = archive.records.collect(&Search {
            sort: Sort::LatestSent,
            limit: Some(limit),
            ..Search::all(query)
        })?;
        let is_all = hits.len() < limit;
        for record in hits.into_iter().skip(read) {
            let id = earliest_id(&archive.records, &record)?;
            // An entry must have a date, and a saved page may give none.
            if let Some(date) = record.sent.or(record.date)
                && seen.insert(id)
            {
                entries.push(FeedEntry {
                    name: id.to_string(),
                    title: label::title(&record).into(),
                    author: label::author(&record).into(),
                    updated: date,
                    url: frame.record(&record),
                    text: summary(query, &record),
                });
            }
            if entries.len() == MAX_ENTRIES {
                return Ok(entries);
            }
        }
        if is_all {
            break;
        }
        read = limit;
    }
    Ok(entries)
}

/// After two rebases, a commit may be like its second announcement and no longer like its first.
fn earliest_id(records: &Records, record: &Record) -> Result<Id, Failure> {
    let mut id = record.id;
    let mut earlier = first_announcement(records, record)?;
    while let Some(earlier_id) = earlier {
        id = earlier_id;
        earlier = match records.with_id(id, Detail::Head)? {
            Some(head) => first_announcement(records, &head)?,
            None => None,
        };
    }
    Ok(id)
}

/// The start of the message, then the lines of code that match.
fn summary(query: &Query, record: &Record) -> String {
    let end = record.message.floor_char_boundary(MAX_MESSAGE_BYTES);
    let mut text = format!("{}\n", &record.message[..end]);
    for place in leading_places(query, record, MAX_LINES).places {
        let Some(file) = place.file else {
            continue;
        };
        let marker = label::marker(place.side);
        text += &format!("\n{}:{}: {marker}", file.path, place.number);
        for span in excerpt(place.text, &place.ranges) {
            text += span.text;
        }
    }
    text
}

impl Feed {
    fn respond(&self) -> HandlerResult {
        let headers = [(CONTENT_TYPE, "application/atom+xml; charset=utf-8")];
        Ok((headers, render(self)?).into_response())
    }

    /// A feed must have a date even without entries, and then gives the start of 1970.
    fn updated(&self) -> String {
        let times = self.entries.iter().map(|entry| entry.updated.timestamp());
        in_utc(times.max().unwrap_or(0))
    }
}

fn in_utc(seconds: i64) -> String {
    let moment = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
    moment.to_rfc3339_opts(SecondsFormat::Secs, true)
}
