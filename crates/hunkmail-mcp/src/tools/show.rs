//! The tool `show`.

use anyhow::Result;
use hunkmail_answers::coverage::outside_the_mail;
use hunkmail_answers::reference;
use hunkmail_answers::show::ShownRecord;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{ANY_NAME, Call, Tool};
use crate::paging::page::Page;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ShowTool {
    #[serde(rename = "ref")]
    #[schemars(description = ANY_NAME)]
    reference: String,
    /// Add what reviewers wrote, without its quotations. A commit has the comments on every version of its patch.
    #[serde(default)]
    comments: bool,
}

impl Tool for ShowTool {
    const NAME: &str = "show";

    fn description() -> String {
        "One commit, patch or mail in full: its message, its files with their hunks, its links to fixes, \
        reverts and other versions, and the evidence for its states, such as the commit that a patch became. \
        With comments, this is the shortest way to read a review: each comment has its writer, its text, the \
        version, path and line that it is about, and below it the answers, by depth. \
        To leave the diff out, give fields such as title, message, comments."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let record = reference::record(call.index, &self.reference)?;
        let shown = ShownRecord::of(call.index, &record, self.comments)?;
        if self.comments && shown.evidence.is_empty() {
            page.notes.extend(outside_the_mail(call.index, &record)?);
        }
        page.offer(&shown.json(shown.comments().as_ref()))?;
        Ok(())
    }
}
