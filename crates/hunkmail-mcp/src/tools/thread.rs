//! The tool `thread`.

use anyhow::Result;
use hunkmail_answers::coverage::outside_the_mail;
use hunkmail_answers::reference::record_in_thread;
use hunkmail_answers::thread::NamedThread;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{ANY_NAME, Call, Tool};
use crate::paging::page::{PAGE_BYTES, Page};

/// One large patch must not take the room of all the replies behind it.
const MAIL_BYTES: usize = PAGE_BYTES / 2;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ThreadTool {
    #[serde(rename = "ref")]
    #[schemars(description = ANY_NAME)]
    reference: String,
    /// Add each mail's text in message, with its quotations, and its hunks.
    #[serde(default)]
    bodies: bool,
}

impl Tool for ThreadTool {
    const NAME: &str = "thread";

    fn description() -> String {
        "All mails of the discussion around a record, in reading order, each with its depth in the tree. \
        It spans every version of a series, and for a commit it is the discussion of its patch. \
        For an outline, give the fields depth, author_name, sent, subject. To read it without diffs, give \
        bodies and add the field message. For the review of one patch, show with comments is far shorter, \
        since it leaves the quotations out."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let record = record_in_thread(call.index, &self.reference)?;
        let discussion = NamedThread::around(call.index, record)?;
        if discussion.thread.records.len() == 1 {
            page.notes
                .extend(outside_the_mail(call.index, &discussion.record)?);
        }
        page.result_bytes = MAIL_BYTES;
        page.offer_all(discussion.json(self.bodies))
    }
}
