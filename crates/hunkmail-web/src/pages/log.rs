//! One file's history.

use std::sync::Arc;
use std::time::Instant;

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::{FileLog, LogRequest, file_log};
use hunkmail_index::{Detail, Index};
use hunkmail_parse::Record;
use hunkmail_view::label;
use serde::Deserialize;

use super::{Frame, render};
use crate::Site;
use crate::failure::Failure;

const PAGE_SIZE: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LogParameters {
    path: String,
    offset: usize,
}

#[derive(Template)]
#[template(path = "log.html")]
struct LogPage<'a> {
    frame: &'a Frame,
    parameters: &'a LogParameters,
    log: FileLog,
}

pub async fn page(
    State(site): State<Arc<Site>>,
    Parameters(parameters): Parameters<LogParameters>,
) -> Response {
    let frame = Frame::new(&site, "");
    let own = frame.clone();
    frame.respond(
        site.run(move |snapshot, deadline| build(&own, &snapshot.index, &parameters, deadline))
            .await,
    )
}

fn build(
    frame: &Frame,
    index: &Index,
    parameters: &LogParameters,
    deadline: Instant,
) -> Result<String, Failure> {
    let log = file_log(
        index,
        &LogRequest {
            path: &parameters.path,
            follow: true,
            filter: &[],
            detail: Detail::Head,
            deadline: Some(deadline),
        },
    )?;
    if log.entries.is_empty() {
        return Err(Failure::NotFound(format!(
            "no commit changes {}",
            parameters.path
        )));
    }
    render(&LogPage {
        frame,
        parameters,
        log,
    })
}

impl LogPage<'_> {
    fn entries(&self) -> impl Iterator<Item = &Record> {
        self.log
            .entries
            .iter()
            .skip(self.parameters.offset)
            .take(PAGE_SIZE)
    }

    fn earlier_page(&self) -> Option<String> {
        (self.parameters.offset > 0)
            .then(|| self.at(self.parameters.offset.saturating_sub(PAGE_SIZE)))
    }

    fn later_page(&self) -> Option<String> {
        self.parameters
            .offset
            .checked_add(PAGE_SIZE)
            .filter(|next| *next < self.log.entries.len())
            .map(|next| self.at(next))
    }

    fn at(&self, offset: usize) -> String {
        self.frame.link(
            "/log",
            &[
                ("path", &self.parameters.path),
                ("offset", &offset.to_string()),
            ],
        )
    }
}
