//! The tool `blame`.

use anyhow::{Error, Result};
use hunkmail_answers::file::{WantedFile, keep_lines, parse_lines};
use hunkmail_recover::Strictness;
use hunkmail_view::blame::PassageJson;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Call, Tool};
use crate::paging::page::Page;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct BlameTool {
    /// From the top of the repository, never absolute. The end of a path will do if only one file has it.
    path: String,
    /// Only these lines: "10,20", "10,+5", or "10," to the end. About 100 fit one answer.
    lines: Option<String>,
    /// The commit at which the file is taken: an id, a hash, r123 or a tag. The default is the latest.
    at: Option<String>,
    /// Which repository is meant, if several have the path.
    repository: Option<String>,
    /// Of a file that is known only from mail and only in part, give the lines that are known.
    #[serde(default)]
    partial: bool,
    /// Also give lines that the mail does not prove. They can be wrong.
    #[serde(default)]
    guess: bool,
}

impl Tool for BlameTool {
    const NAME: &str = "blame";

    fn description() -> String {
        "Each line of a file, with the commit that last changed it. The file comes from an indexed repository, or \
        is put together from commit mails; no checkout is read. To just read it, give the fields line, text. Give dig a line's id or PATH:LINE for its review. \
        To find a line by its text, search for kind:commit added:\"TEXT\" path:PATH."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let wanted = WantedFile {
            path: &self.path,
            at: self.at.as_deref(),
            repository: self.repository.as_deref(),
            strictness: if self.guess {
                Strictness::Guess
            } else {
                Strictness::Strict
            },
            blames: true,
            partial: self.partial,
        };
        let mut file = wanted.recover(call.index, call.timeline)?;
        if let Some(lines) = &self.lines {
            keep_lines(&mut file, &parse_lines(lines).map_err(Error::msg)?)?;
        }
        page.notes.extend(wanted.notes(&file));
        let mailmap = call.index.mailmap()?;
        let passages = file.passages.iter();
        page.offer_all(passages.map(|passage| PassageJson::new(&file, passage, mailmap)))
    }
}
