//! One file's history, followed across renames.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::Error as HistoryError;
use hunkmail_history::repository::{Choice, FileLog, LogRequest, file_log};
use hunkmail_parse::Record;
use hunkmail_query::engine::Detail;
use hunkmail_view::label;
use serde::Deserialize;

use crate::failure::Failure;
use crate::pages::frame::{Frame, render};
use crate::site::{Site, Turn};

const PAGE_SIZE: usize = 100;
/// In a folder's history, a commit names this many of its files.
const MAX_FILES: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LogParameters {
    path: String,
    repository: String,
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
    Frame::new(&site, "")
        .respond_in_turn(&site, move |frame, turn| build(frame, turn, &parameters))
        .await
}

fn build(frame: &Frame, turn: &Turn, parameters: &LogParameters) -> Result<String, Failure> {
    let path = &parameters.path;
    let request = LogRequest {
        path,
        follow: true,
        filter: &[],
        detail: Detail::Head,
        choice: Choice {
            repository: Some(parameters.repository.as_str()).filter(|name| !name.is_empty()),
            deadline: Some(turn.deadline),
        },
    };
    let log = match file_log(turn.index(), &request) {
        Err(HistoryError::SeveralRepositories(repositories)) => {
            return Err(ask_for_repository(frame, path, repositories));
        }
        log => log?,
    };
    if log.entries.is_empty() {
        return Err(Failure::NotFound(format!("no commit changes {path}")));
    }
    render(&LogPage {
        frame,
        parameters,
        log,
    })
}

/// A repository without a project or list goes by a folder of the server, which is not shown.
fn ask_for_repository(frame: &Frame, path: &str, repositories: Vec<(String, usize)>) -> Failure {
    let mut choices = Vec::new();
    for (name, _) in repositories {
        if !name.starts_with('/') {
            let address = frame.address("/log").with("path", path);
            let address = address.with("repository", &name).finish();
            choices.push((name, address));
        }
    }
    Failure::SeveralRepositories(choices)
}

impl LogPage<'_> {
    fn entries(&self) -> impl Iterator<Item = &Record> {
        let all = self.log.entries.iter();
        all.skip(self.parameters.offset).take(PAGE_SIZE)
    }

    fn earlier_page(&self) -> Option<String> {
        match self.parameters.offset {
            0 => None,
            offset => Some(self.page_at(offset.saturating_sub(PAGE_SIZE))),
        }
    }

    fn later_page(&self) -> Option<String> {
        let next = self.parameters.offset.saturating_add(PAGE_SIZE);
        if next >= self.log.entries.len() {
            return None;
        }
        Some(self.page_at(next))
    }

    fn page_at(&self, offset: usize) -> String {
        self.frame
            .address("/log")
            .with("path", &self.parameters.path)
            .with("repository", &self.parameters.repository)
            .with_number("offset", offset)
            .finish()
    }
}
