use anyhow::Result;
use hunkmail_index::Difference;
use hunkmail_view::harmless;
use hunkmail_view::label::count;

use crate::Outcome;
use crate::context::Context;
use crate::terminal::{Output, complain};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail check || hunkmail reindex

Exit status: 0 if all agrees, 1 if the sources have changed, 2 if the index is damaged or a source unreadable.")]
pub struct Arguments {}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.archive()?.open()?;
        let differences = index.check()?;
        let mut out = Output::direct();
        let mut outcome = Outcome::Success;
        for difference in &differences {
            match difference {
                Difference::Unreadable(cause) => {
                    complain("error", cause);
                    outcome = Outcome::Failure;
                }
                Difference::File {
                    path,
                    missing,
                    stale,
                } => {
                    let path = path.to_string_lossy();
                    out.write(format!(
                        "{}: {} not indexed, {stale} no longer there\n",
                        harmless(&path),
                        count(missing, "record")
                    ))?;
                    outcome = if outcome == Outcome::Success {
                        Outcome::NoMatch
                    } else {
                        outcome
                    };
                }
            }
        }
        if differences.is_empty() {
            out.write(format!(
                "{}: the checksums match, and the index agrees with the sources\n",
                count(index.record_count(), "record")
            ))?;
        }
        out.finish()?;
        match outcome {
            Outcome::Success => {}
            Outcome::NoMatch => complain(
                "hint",
                "run `hunkmail index`, or `hunkmail reindex` if a difference remains",
            ),
            Outcome::Failure => complain(
                "hint",
                "bring the source back, or drop it with `hunkmail forget PATH`",
            ),
        }
        Ok(outcome)
    }
}
