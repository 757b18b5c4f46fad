//! An Atom feed (RFC 4287) of a query's latest mails.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, SecondsFormat};
use hunkmail_index::{Search, Sort};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::{excerpt, label, leading_places};

use super::{Frame, render};
use crate::Site;
use crate::api::SearchParameters;
use crate::failure::Failure;

const ENTRIES: usize = 50;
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
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .map_or(site.address.to_string(), String::from);
    let origin = site
        .public_url
        .as_ref()
        .map_or(format!("http://{host}"), |url| url.origin.clone());
    let frame = Frame {
        root: origin + &site.root(),
        q: parameters.q,
    };
    let feed = site.run(move |snapshot, deadline| {
        let query = Query::parse(&frame.q)?;
        let search = Search {
            sort: Sort::LatestSent,
            limit: Some(ENTRIES),
            deadline: Some(deadline),
            ..Search::all(&query)
        };
        let mut records = snapshot.index.collect(&search)?;
        // An entry must have a date, and a saved page may give none.
        records.retain(|record| record.sent.or(record.date).is_some());
        render(&Feed {
            frame: &frame,
            query: &query,
            records,
        })
    });
    Ok((
        [(header::CONTENT_TYPE, "application/atom+xml; charset=utf-8")],
        feed.await?,
    )
        .into_response())
}

impl Feed<'_> {
    fn updated(&self, record: Option<&Record>) -> String {
        let seconds = record
            .and_then(|record| record.sent.or(record.date))
            .map_or(0, |date| date.timestamp());
        DateTime::from_timestamp(seconds, 0)
            .unwrap_or_default()
            .to_rfc3339_opts(SecondsFormat::Secs, true)
    }

    fn summary(&self, record: &Record) -> String {
        let mut text = format!(
            "{}\n",
            &record.message[..record.message.floor_char_boundary(MAX_MESSAGE_BYTES)]
        );
        for place in leading_places(self.query, record, MAX_LINES).places {
            let Some(file) = place.file else { continue };
            text += &format!(
                "\n{}:{}: {}",
                file.path,
                place.number,
                label::marker(place.side)
            );
            text.extend(
                excerpt(place.text, &place.ranges)
                    .iter()
                    .map(|span| span.text),
            );
        }
        text
    }
}
