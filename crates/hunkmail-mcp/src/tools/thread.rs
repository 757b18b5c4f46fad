//! The tool `thread`.

use anyhow::Result;
use hunkmail_answers::reference::record_in_thread;
use hunkmail_answers::thread::NamedThread;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{ANY_NAME, Call, Tool};
use crate::paging::page::{LISTED_RECORD_BYTES, Page};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ThreadTool {
    #[serde(rename = "ref")]
    #[schemars(description = ANY_NAME)]
    reference: String,
    /// Add each mail's text and hunks. Without this, there are only subjects, writers and dates.
    #[serde(default)]
    bodies: bool,
}

impl Tool for ThreadTool {
    const NAME: &str = "thread";

    fn description() -> String {
        "All mails of the discussion around a record, in reading order, each with its depth in the tree. \
        It spans every version of a series, and for a commit it is the discussion of its patch. \
        For the review of just one patch, show with comments is far shorter."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let record = record_in_thread(call.index, &self.reference)?;
        let discussion = NamedThread::around(call.index, record)?;
        page.result_bytes = LISTED_RECORD_BYTES;
        page.offer_all(discussion.json(self.bodies))
    }
}
