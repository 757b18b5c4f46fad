//! What programs fetch: the command line's JSON, patches and raw mail.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Path, Query as Parameters, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use hunkmail_history::{first_announcement, links, resolve};
use hunkmail_index::{Index, Search, Sort};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_view::json::{self, RecordJson};
use serde::Deserialize;

use crate::Site;
use crate::failure::Failure;

pub const PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 200;
const MAX_OFFSET: usize = 10_000;

/// A search as a URL states it.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct SearchParameters {
    pub q: String,
    pub sort: Order,
    limit: Option<usize>,
    pub offset: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Newest,
    Oldest,
    Relevance,
}

impl SearchParameters {
    /// As on the command line, 0 asks for as many as there can be.
    pub fn page_size(&self) -> usize {
        self.limit.map_or(PAGE_SIZE, |limit| {
            if limit == 0 {
                MAX_PAGE_SIZE
            } else {
                limit.min(MAX_PAGE_SIZE)
            }
        })
    }

    /// The records of the page, and whether more follow.
    pub fn hits(
        &self,
        index: &Index,
        query: &Query,
        deadline: Instant,
    ) -> Result<(Vec<Record>, bool), Failure> {
        if self.offset > MAX_OFFSET {
            return Err(Failure::Refused(format!(
                "only the first {MAX_OFFSET} hits can be paged through; narrow the dates"
            )));
        }
        let sort = match self.sort {
            Order::Newest => Sort::Newest,
            Order::Oldest => Sort::Oldest,
            Order::Relevance => Sort::Relevance,
        };
        let search = Search {
            sort,
            limit: Some(self.offset + self.page_size() + 1),
            deadline: Some(deadline),
            ..Search::all(query)
        };
        let (mut records, mut positions) = (Vec::new(), 0..);
        index.search(&search, std::convert::identity, |record| {
            records.extend((positions.next() >= Some(self.offset)).then_some(record));
            ControlFlow::Continue(())
        })?;
        let has_more = records.len() > self.page_size();
        records.truncate(self.page_size());
        Ok((records, has_more))
    }
}

pub async fn search(
    State(site): State<Arc<Site>>,
    Parameters(parameters): Parameters<SearchParameters>,
) -> Result<Response, Failure> {
    let lines = site.run(move |snapshot, deadline| {
        let query = Query::parse(&parameters.q)?;
        let mut lines = Vec::new();
        for record in parameters.hits(&snapshot.index, &query, deadline)?.0 {
            lines.extend(json::line(&RecordJson::hit(
                &record,
                &query,
                first_announcement(&snapshot.index, &record)?,
            )));
        }
        Ok(lines)
    });
    Ok((
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        lines.await?,
    )
        .into_response())
}

pub async fn record(
    State(site): State<Arc<Site>>,
    Path(reference): Path<String>,
) -> Result<Response, Failure> {
    let line = site.run(move |snapshot, _| {
        let record = resolve(&snapshot.index, &reference)?;
        Ok(json::line(&RecordJson::linked(
            &record,
            &links(&snapshot.index, &record)?,
        )))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], line.await?).into_response())
}

pub async fn patch(
    State(site): State<Arc<Site>>,
    Path(reference): Path<String>,
) -> Result<Response, Failure> {
    site.run(move |snapshot, _| {
        let record = resolve(&snapshot.index, &reference)?;
        let patch = record.to_patch().map_err(|reason| {
            Failure::Refused(format!("this gives no patch that applies: {reason}"))
        })?;
        Ok(download(
            format!("attachment; filename=\"{}.patch\"", record.id),
            patch,
        ))
    })
    .await
}

/// A compressed source has to be unpacked up to the mail, which may take long.
pub async fn raw(
    State(site): State<Arc<Site>>,
    Path(reference): Path<String>,
) -> Result<Response, Failure> {
    site.run_slowly(move |snapshot, _| {
        let record = resolve(&snapshot.index, &reference)?;
        Ok(download(
            format!("inline; filename=\"{}.eml\"", record.id),
            snapshot.index.raw_mails(&[record]).remove(0)?,
        ))
    })
    .await
}

fn download(disposition: String, bytes: Vec<u8>) -> Response {
    (
        [
            (header::CONTENT_TYPE, "text/plain; charset=utf-8".into()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        bytes,
    )
        .into_response()
}
