//! `hunkmail series`: the versions of a series, and what has become of each patch.

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_answers::reference::record_in_thread;
use hunkmail_answers::series::{DifferenceRequest, VersionDifference};
use hunkmail_answers::thread::NamedThread;
use hunkmail_archive::{Archive, Index};
use hunkmail_review::{Series, VersionRange};
use hunkmail_view::series::SeriesJson;
use hunkmail_view::{json, label};

use crate::arguments::format;
use crate::arguments::versions::VersionOptions;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render;
use crate::render::series::overview;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail series '<20240603.1@example.org>'
  hunkmail series 8c1f0a2b3c4d5e6f --format patch | git am
  git checkout -b trial $(hunkmail series 8c1f0a2b3c4d5e6f --base)
  hunkmail series 8c1f0a2b3c4d5e6f --diff 1..3
  hunkmail series 8c1f0a2b3c4d5e6f --diff --comments
  hunkmail series 8c1f0a2b3c4d5e6f --use-version 2 --partial --format patch")]
pub struct SeriesArguments {
    /// The id or Message-ID of a patch, a cover letter or a reply; a commit; or a review: '#123', D123
    #[arg(value_name = "REF")]
    reference: String,
    /// `patch` is the latest complete version for git am, with the reviews' trailers
    #[arg(long, default_value = "text", value_parser = format::parser::<SeriesFormat>())]
    format: SeriesFormat,
    /// Show what changed between two versions, as git range-diff does [default: the last two]
    #[arg(long, value_name = "A..B", num_args = 0..=1, default_missing_value = "..", conflicts_with = "use_version")]
    diff: Option<VersionRange>,
    /// With --diff: show each comment on the older version, and whether its lines changed
    #[arg(long, requires = "diff")]
    comments: bool,
    /// Print the commit at which the patches of --format patch apply
    #[arg(long, conflicts_with_all = ["diff", "format"])]
    base: bool,
    #[command(flatten)]
    version: VersionOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SeriesFormat {
    Text,
    Json,
    Patch,
}

impl SeriesArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let record = record_in_thread(&index, &self.reference)?;
        let discussion = NamedThread::around(&index, record)?;
        let series = discussion.series()?;
        if let Some(range) = self.diff {
            return self.print_difference(context, &index, &series, range);
        }
        if self.base {
            return self.print_base(index.archive(), &series);
        }
        if self.format == SeriesFormat::Patch {
            return self.version.export(&index, &series);
        }
        let shown = series.to_show(self.version.use_version)?;
        let patches = series.patches(&index, shown)?;
        if self.format == SeriesFormat::Json {
            Output::direct().finish_with(json::line(&SeriesJson::new(&series, shown, &patches)))?;
        } else {
            let mut out = context.pages();
            overview(&mut out.printer(), &series, shown, &patches)?;
            out.finish()?;
        }
        Ok(Outcome::Success)
    }

    fn print_base(&self, archive: &Archive, series: &Series) -> Result<Outcome> {
        let chosen = self.version.to_export(series)?;
        let name = series.versions()[chosen].name();
        let Some(base) = archive.base_of(series, chosen)? else {
            bail!(
                "{name} has no base-commit line, and no indexed repository has its files; \
                 add one with `hunkmail index PATH/.git`"
            );
        };
        let verdict = label::base(&series.versions()[chosen], &base);
        match base.applies {
            Some(true) => messages::note(verdict),
            Some(false) | None => messages::warning(verdict),
        }
        Output::direct().finish_with(base.commit + "\n")?;
        Ok(Outcome::Success)
    }

    fn print_difference(
        &self,
        context: &Context,
        index: &Index,
        series: &Series,
        range: VersionRange,
    ) -> Result<Outcome> {
        if self.format == SeriesFormat::Patch {
            bail!("--diff prints text or json");
        }
        let wanted = DifferenceRequest {
            compared: series.to_compare(range)?,
            partial: self.version.partial,
            comments: self.comments,
        };
        let difference = VersionDifference::of(index, series, wanted)?;
        messages::notes(difference.notes());
        if self.format == SeriesFormat::Json {
            Output::direct().finish_with(json::line(&difference.json()))?;
        } else {
            let mut out = context.pages();
            let comments = difference.comments.as_ref();
            render::range_diff::write(&mut out.printer(), &difference.pairs, comments)?;
            out.finish()?;
        }
        Ok(Outcome::Success)
    }
}
