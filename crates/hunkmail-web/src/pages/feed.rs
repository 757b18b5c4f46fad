//! An Atom feed (RFC 4287) of a query's latest mails.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, HOST};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, SecondsFormat};
use hunkmail_parse::{Date, Record};
use hunkmail_query::Query;
use hunkmail_query::engine::{Search, Sort};
use hunkmail_view::{excerpt, label, leading_places};

use crate::failure::Failure;
use crate::pages::frame::{Frame, render};
use crate::paging::SearchParameters;
use crate::site::{Site, Turn};

const MAX_ENTRIES: usize = 50;
const MAX_LINES: usize = 20;
const MAX_MESSAGE_BYTES: usize = 4000;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    frame: &'a Frame,
    query: &'a Query,
    records: Vec<Record>,
}

pub async fn feed(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Parameters(parameters): Parameters<SearchParameters>,
) -> Result<Response, Failure> {
    // A feed is read away from the site, so its links are whole URLs.
    let frame = Frame {
        root: origin(&site, &headers) + site.root(),
        q: parameters.q,
    };
    let feed = site.run(move |turn| build(&frame, turn)).await?;
    let headers = [(CONTENT_TYPE, "application/atom+xml; charset=utf-8")];
    Ok((headers, feed).into_response())
}

fn origin(site: &Site, headers: &HeaderMap) -> String {
    if let Some(url) = &site.public_url {
        return url.origin.clone();
    }
    if let Some(host) = headers.get(HOST)
        && let Ok(host) = host.to_str()
    {
        return format!("http://{host}");
    }
    format!("http://{}", site.address)
}

fn build(frame: &Frame, turn: &Turn) -> Result<String, Failure> {
    let query = Query::parse(&frame.q)?;
    hunkmail_history::resolve_threads(turn.index(), &query)?;
    let search = Search {
        sort: Sort::LatestSent,
        limit: Some(MAX_ENTRIES),
        deadline: Some(turn.deadline),
        ..Search::all(&query)
    };
    let mut records = turn.index().collect(&search)?;
    // An entry must have a date, and a saved page may give none.
    records.retain(|record| entry_date(record).is_some());
    render(&Feed {
        frame,
        query: &query,
        records,
    })
}

fn entry_date(record: &Record) -> Option<Date> {
    record.sent.or(record.date)
}

impl Feed<'_> {
    /// A feed must have a date even without entries, and then gives the start of 1970.
    fn updated(&self, record: Option<&Record>) -> String {
        let seconds = match record.and_then(entry_date) {
            Some(date) => date.timestamp(),
            None => 0,
        };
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
