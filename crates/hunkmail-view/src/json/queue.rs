//! A row of the queue as JSON.

use hunkmail_review::QueueRow;
use serde::Serialize;

use super::record::RecordJson;

/// One line of `queue --format jsonl`.
#[derive(Serialize)]
pub struct QueueRowJson<'a> {
    #[serde(flatten)]
    opening: RecordJson<'a>,
    version_name: String,
    total: u32,
    missing: Vec<u32>,
    open: Vec<String>,
    reviewed: usize,
    nacked_by: Vec<String>,
    last_reply: Option<RecordJson<'a>>,
    waits_for: &'static str,
}

impl<'a> QueueRowJson<'a> {
    /// The fields of the row's first mail, and behind them the row's own.
    pub fn new(row: &'a QueueRow) -> QueueRowJson<'a> {
        QueueRowJson {
            opening: RecordJson::head(&row.opening),
            version_name: row.posting.name().to_string(),
            total: row.posting.total,
            missing: row.posting.missing(),
            open: row.open.iter().map(|patch| patch.id.to_string()).collect(),
            reviewed: row.reviewed,
            nacked_by: row.nacked_by.iter().map(ToString::to_string).collect(),
            last_reply: row.last_reply.as_ref().map(RecordJson::head),
            waits_for: row.waits_for.name(),
        }
    }

    /// As [`RecordJson::without_local_paths`].
    pub fn without_local_paths(mut self) -> Self {
        self.opening = self.opening.without_local_paths();
        self.last_reply = self.last_reply.map(RecordJson::without_local_paths);
        self
    }
}
