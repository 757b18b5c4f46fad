//! The tool `dig`. Unlike the command, it never looks for a path on the disk: a mail could talk a
//! model into naming any file.

use anyhow::Result;
use hunkmail_answers::coverage::outside_the_mail;
use hunkmail_answers::dig::{Dig, DigStarts, FileChoice};
use hunkmail_view::dig::StoryJson;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{ANY_NAME, Call, Tool};
use crate::paging::page::Page;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct DigTool {
    #[serde(rename = "ref")]
    #[schemars(description = format!("PATH:LINE, with the path from the top of the repository, never absolute. Or: {ANY_NAME}"))]
    reference: String,
    /// For PATH:LINE: the commit in whose file the line is counted. The default is the latest.
    at: Option<String>,
    /// For PATH:LINE: which repository is meant, if several have the path.
    repository: Option<String>,
}

impl Tool for DigTool {
    const NAME: &str = "dig";

    fn description() -> String {
        "Why is this line here, and what did the reviewers say? For a commit, or the one that wrote PATH:LINE, \
        this gives the posted patches that led to it (the one that landed first), its reviews, the first words \
        of each reply, and in links the commits that fixed or reverted it. For PATH:LINE, line has its text, the \
        path and number that it had in that commit, and the comments on it. For a mail, it does the same for each commit that the mail led to. If patches is empty, the \
        archive has no posting of the commit. Go on with show and comments for the commit's message and the whole review. A design may have been settled in an earlier thread, which only search finds.\n\n\
        Lines are counted in the archive's copy of the file, never in a checkout, so compare line.text with the \
        line that you mean. blame shows that copy."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let choice = FileChoice {
            at: self.at.as_deref(),
            repository: self.repository.as_deref(),
        };
        let named = DigStarts::named(call.index, &self.reference, choice, call.timeline)?;
        page.notes.extend(named.note);
        for start in named.starts {
            let dig = Dig::of(call.index, start)?;
            if dig.story.patches.is_empty() {
                page.notes
                    .extend(outside_the_mail(call.index, &dig.story.commit)?);
            }
            if !page.offer(&StoryJson::new(&dig.story, dig.line().as_ref()))? {
                break;
            }
        }
        Ok(())
    }
}
