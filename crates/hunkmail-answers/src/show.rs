//! One record, with what the rest of the archive says of it.

use hunkmail_engine::Records;
use hunkmail_parse::Record;
use hunkmail_review::{Comments, Evidence, Link, Surroundings, Thread};
use hunkmail_view::json::RecordJson;

use crate::error::Result;

/// All that `show` tells of a record.
pub struct ShownRecord<'a> {
    record: &'a Record,
    /// Its fixes, reverts, copies and versions.
    pub links: Vec<Link>,
    /// The reasons for its states.
    pub evidence: Vec<Evidence>,
    /// Only if comments were asked for.
    thread: Option<Thread>,
}

impl<'a> ShownRecord<'a> {
    /// The record must be whole.
    pub fn of(records: &Records, record: &'a Record, with_comments: bool) -> Result<Self> {
        let mut thread = None;
        if with_comments {
            thread = Some(Thread::around(records, record)?);
        }
        let surroundings = Surroundings::of(records, record, thread.as_ref());
        let (links, evidence) = (surroundings.links()?, surroundings.evidence()?);
        Ok(ShownRecord {
            record,
            links,
            evidence,
            thread,
        })
    }

    /// `None` unless they were asked for.
    pub fn comments(&self) -> Option<Comments<'_>> {
        Some(Comments::on(self.thread.as_ref()?, self.record.id))
    }

    /// The JSON borrows from the [`ShownRecord::comments`], so the caller holds them.
    pub fn json<'b>(&'b self, comments: Option<&'b Comments<'b>>) -> RecordJson<'b> {
        let json = RecordJson::linked(self.record, &self.links).with_evidence(&self.evidence);
        match comments {
            Some(comments) => json.with_comments(self.record, comments),
            None => json,
        }
    }
}
