//! An Atom feed (RFC 4287) of a query's latest mails, with each commit once.

use std::collections::HashSet;

use askama::Template;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use chrono::{DateTime, SecondsFormat};
use hunkmail_commits::first_announcement;
use hunkmail_engine::{Detail, Records, Search, Sort};
use hunkmail_parse::{Date, Id, Record};
use hunkmail_query::Query;
use hunkmail_view::{excerpt, label, leading_places};

use super::parts::markup::render;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::request::{HandlerResult, SiteRequest};
use crate::scheduling::timed_archive::TimedArchive;

const MAX_ENTRIES: usize = 50;
/// So many hits are read, and only if they give too few entries so many.
const HITS_TO_READ: [usize; 2] = [75, 1000];
const MAX_LINES: usize = 20;
const MAX_MESSAGE_BYTES: usize = 4000;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    frame: &'a Frame,
    query: &'a Query,
    entries: Vec<FeedEntry>,
}

/// A commit's latest announcement.
struct FeedEntry {
    /// That of its first, so that a reader who has seen that one is not told again.
    id: Id,
    date: Date,
    record: Record,
}

pub fn feed(request: &SiteRequest) -> HandlerResult {
    // A feed is read away from the site, so its links are whole URLs.
    let mut frame = request.frame.clone();
    frame.root.insert_str(0, request.origin);
    let query = request.archive.query(&frame.q)?;
    let feed = render(&Feed {
        frame: &frame,
        query: &query,
        entries: entries(request.archive, &query)?,
    })?;
    let headers = [(CONTENT_TYPE, "application/atom+xml; charset=utf-8")];
    Ok((headers, feed).into_response())
}

fn entries(archive: &TimedArchive, query: &Query) -> Result<Vec<FeedEntry>, Failure> {
    let mut entries = Vec::new();
    let mut seen = HashSet::new();
    let mut read = 0;
    for limit in HITS_TO_READ {
        let hits = archive.records.collect(&Search {
            sort: Sort::LatestSent,
            limit: Some(limit),
            ..archive.search(query)
        })?;
        let is_all = hits.len() < limit;
        for record in hits.into_iter().skip(read) {
            let id = earliest_id(&archive.records, &record)?;
            // An entry must have a date, and a saved page may give none.
            if let Some(date) = record.sent.or(record.date)
                && seen.insert(id)
            {
                entries.push(FeedEntry { id, date, record });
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

impl Feed<'_> {
    /// A feed must have a date even without entries, and then gives the start of 1970.
    fn updated(&self, entry: Option<&FeedEntry>) -> String {
        let seconds = entry.map_or(0, |entry| entry.date.timestamp());
        let moment = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
        moment.to_rfc3339_opts(SecondsFormat::Secs, true)
    }

    /// The start of the message, then the lines of code that match.
    fn summary(&self, record: &Record) -> String {
        let end = record.message.floor_char_boundary(MAX_MESSAGE_BYTES);
        let mut text = format!("{}\n", &record.message[..end]);
        for place in leading_places(self.query, record, MAX_LINES).places {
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
}
