//! `hunkmail check`: whether the index is whole, and agrees with the sources.

use anyhow::Result;
use hunkmail_archive::Mismatch;
use hunkmail_view::escape_controls;
use hunkmail_words::count;

use crate::arguments::writing::open_index;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail check || hunkmail reindex

Exit status: 0 if all agrees, 1 if the sources have changed, \
2 if the index is damaged or a source unreadable.")]
pub struct CheckArguments {}

impl CheckArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = open_index(&context.archive()?)?;
        let report = index.check()?;
        let mut out = Output::direct();
        if report.is_empty() {
            let records = count(index.engine().record_counts()?.records, "record");
            out.finish_with(format!(
                "{records}: the checksums match, and the index agrees with the sources\n"
            ))?;
            return Ok(Outcome::Success);
        }

        let mut is_all_readable = true;
        for mismatch in &report.sources {
            match mismatch {
                Mismatch::Unreadable(cause) => {
                    messages::error(cause);
                    is_all_readable = false;
                }
                Mismatch::File {
                    path,
                    missing,
                    stale,
                } => {
                    let path = path.to_string_lossy();
                    let path = escape_controls(&path);
                    let missing = count(missing, "record");
                    out.write(format!(
                        "{path}: {missing} not indexed, {stale} no longer there\n"
                    ))?;
                }
            }
        }
        let cluster = report.cluster;
        if cluster.missing + cluster.stale > 0 {
            let (missing, stale) = (count(cluster.missing, "record"), cluster.stale);
            out.write(format!(
                "the cluster: {missing} not sent, {stale} no longer here\n"
            ))?;
        }
        if cluster.wrong_states > 0 {
            let records = count(cluster.wrong_states, "record");
            out.write(format!(
                "the cluster: {records} with a wrong thread or state\n"
            ))?;
        }
        out.finish()?;

        if is_all_readable {
            messages::hint("run `hunkmail index`, or `hunkmail reindex` if a difference remains");
            Ok(Outcome::NoMatch)
        } else {
            messages::hint("bring the source back, or drop it with `hunkmail forget PATH`");
            Ok(Outcome::Failure)
        }
    }
}
