//! The discussion around a record that the user named.

use hunkmail_engine::Records;
use hunkmail_parse::{Kind, Record};
use hunkmail_review::{Series, Thread};
use hunkmail_view::json::{EntryJson, RecordJson};
use hunkmail_view::{label, outline};

use crate::error::{Error, Result};

/// A thread, and the way into it.
pub struct NamedThread {
    /// The record that was named.
    pub record: Record,
    /// The mails around it.
    pub thread: Thread,
}

impl NamedThread {
    /// For a commit, the thread is that of its patches.
    pub fn around(records: &Records, record: Record) -> Result<NamedThread> {
        let thread = Thread::around(records, &record)?;
        Ok(NamedThread { record, thread })
    }

    /// Each mail, in reading order.
    pub fn json(&self, with_bodies: bool) -> impl ExactSizeIterator<Item = EntryJson<'_>> {
        let as_json = if with_bodies {
            RecordJson::whole
        } else {
            RecordJson::head
        };
        outline(&self.thread).into_iter().map(move |row| EntryJson {
            depth: row.depth,
            record: as_json(row.mail),
        })
    }

    /// The series that the record is part of, answers, or came from.
    pub fn series(&self) -> Result<Series<'_>> {
        let record = label::reference(&self.record);
        match Series::of(&self.thread) {
            Some(series) => Ok(series),
            None if self.record.kind == Kind::Commit => Err(Error::NeverPosted(record)),
            None => Err(Error::NoPatch(record)),
        }
    }
}
