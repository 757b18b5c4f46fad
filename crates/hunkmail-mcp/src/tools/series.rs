//! The tool `series`.

use anyhow::{Result, bail};
use hunkmail_answers::reference::record_in_thread;
use hunkmail_answers::series::{DifferenceRequest, VersionDifference};
use hunkmail_answers::thread::NamedThread;
use hunkmail_view::series::SeriesJson;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{ANY_NAME, Call, Tool};
use crate::paging::page::Page;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct SeriesTool {
    #[serde(rename = "ref")]
    #[schemars(description = ANY_NAME)]
    reference: String,
    /// Give the patches of this version, such as "v2". The default is the latest, and for a commit the one that landed.
    use_version: Option<String>,
    /// Compare two versions instead: "1..3", or ".." for the last two.
    diff: Option<String>,
    /// With diff: add each comment on the older version, and whether its lines changed.
    #[serde(default)]
    comments: bool,
    /// With diff: compare even if the archive lacks some patches of a version.
    #[serde(default)]
    partial: bool,
}

impl Tool for SeriesTool {
    const NAME: &str = "series";

    fn description() -> String {
        "The patch series that a patch, cover letter, reply or commit belongs to: all its versions, and for \
        one version each patch with its states, its reviews and in evidence the commit that it became. v2.1 and v2.2 \
        are two postings that both call themselves v2. \
        With diff, what changed between two versions, patch by patch, as git range-diff shows it: a line \
        begins with - if only the old patch has it and + if only the new one does, and goes on with a line of the patch."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let record = record_in_thread(call.index, &self.reference)?;
        let discussion = NamedThread::around(call.index, record)?;
        let series = discussion.series()?;
        match (self.diff, self.use_version) {
            (Some(_), Some(_)) => bail!("diff names both its versions; leave use_version out"),
            (None, _) if self.comments => {
                bail!("comments needs diff; show has the comments on one patch")
            }
            (None, name) => {
                let shown = series.to_show(name.as_deref().map(str::parse).transpose()?)?;
                let patches = series.patches(call.index, shown)?;
                page.offer(&SeriesJson::new(&series, shown, &patches))?;
            }
            (Some(range), None) => {
                let wanted = DifferenceRequest {
                    compared: series.to_compare(range.parse()?)?,
                    partial: self.partial,
                    comments: self.comments,
                };
                let difference = VersionDifference::of(call.index, &series, wanted)?;
                page.notes.extend(difference.notes());
                page.offer(&difference.json())?;
            }
        }
        Ok(())
    }
}
