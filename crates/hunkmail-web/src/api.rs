//! What programs fetch: the command line's JSON, patches and raw mail.

use std::sync::Arc;

use axum::extract::{Path, Query as Parameters, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use hunkmail_history::{evidence, first_announcement, links, resolve, resolve_threads};
use hunkmail_index::Index;
use hunkmail_query::Query;
use hunkmail_view::CappedBuffer;
use hunkmail_view::json::{self, RecordJson};

use crate::failure::Failure;
use crate::paging::SearchParameters;
use crate::site::{Site, Turn};

/// An answer is held in memory until it is sent.
const MAX_HITS_MIB: usize = 64;

type Answer = Result<Response, Failure>;

pub async fn search(
    State(site): State<Arc<Site>>,
    Parameters(parameters): Parameters<SearchParameters>,
) -> Answer {
    site.run(move |turn| hits_as_json(turn, &parameters)).await
}

pub async fn record(State(site): State<Arc<Site>>, Path(reference): Path<String>) -> Answer {
    site.run(move |turn| record_as_json(turn.index(), &reference))
        .await
}

pub async fn patch(State(site): State<Arc<Site>>, Path(reference): Path<String>) -> Answer {
    site.run(move |turn| patch_file(turn.index(), &reference))
        .await
}

/// A compressed source has to be unpacked up to the mail, which may take long.
pub async fn raw(State(site): State<Arc<Site>>, Path(reference): Path<String>) -> Answer {
    site.run_slowly(move |turn| mail_file(turn.index(), &reference))
        .await
}

fn hits_as_json(turn: &Turn, parameters: &SearchParameters) -> Answer {
    let query = Query::parse(&parameters.q)?;
    resolve_threads(turn.index(), &query)?;
    let page = parameters.page(turn.index(), &query, turn.deadline)?;
    let mut lines = CappedBuffer::new(MAX_HITS_MIB << 20);
    for record in &page.records {
        let repeat_of = first_announcement(turn.index(), record)?;
        if json::write_line(&mut lines, &RecordJson::hit(record, &query, repeat_of)).is_err() {
            return Err(Failure::Refused(format!(
                "the hits are past the limit of {MAX_HITS_MIB} MiB in one answer; \
                 ask for fewer, or for a text that fewer lines have"
            )));
        }
    }
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], lines.into_bytes()).into_response())
}

fn record_as_json(index: &Index, reference: &str) -> Answer {
    let record = resolve(index, reference)?;
    let links = links(index, &record)?;
    let evidence = evidence(index, &record)?;
    let line = json::line(&RecordJson::linked(&record, &links).with_evidence(&evidence));
    Ok(([(CONTENT_TYPE, "application/json")], line).into_response())
}

fn patch_file(index: &Index, reference: &str) -> Answer {
    let record = resolve(index, reference)?;
    let disposition = format!("attachment; filename=\"{}.patch\"", record.id);
    match record.to_patch() {
        Ok(patch) => Ok(plain_text(&disposition, patch)),
        Err(reason) => Err(Failure::Refused(format!(
            "this gives no patch that applies: {reason}"
        ))),
    }
}

fn mail_file(index: &Index, reference: &str) -> Answer {
    let record = resolve(index, reference)?;
    let disposition = format!("inline; filename=\"{}.eml\"", record.id);
    let mail = index.raw_mails(&[record]).remove(0)?;
    Ok(plain_text(&disposition, mail))
}

/// As plain text, no markup in a mail can act in the browser.
fn plain_text(disposition: &str, bytes: Vec<u8>) -> Response {
    let headers = [
        (CONTENT_TYPE, "text/plain; charset=utf-8"),
        (CONTENT_DISPOSITION, disposition),
    ];
    (headers, bytes).into_response()
}
