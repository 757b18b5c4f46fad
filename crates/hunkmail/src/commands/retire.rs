//! `hunkmail retire`: takes a writer and its records out of the cluster.

use anyhow::{Result, bail};
use hunkmail_index::{Derivation, Event, retire_writer};
use hunkmail_review::HistoryRelations;
use hunkmail_words::count;

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::outcome::Outcome;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail retire old-host:/srv/mail

A record stays if another writer has it too. A retired archive that runs `index` again joins anew.")]
pub struct RetireArguments {
    /// A writer as `status` lists it
    #[arg(value_name = "WRITER")]
    name: String,
    #[command(flatten)]
    options: WriteOptions,
}

impl RetireArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let RetireArguments { name, options } = self;
        let archive = context.archive()?;
        let derivation = Derivation::current(&HistoryRelations);
        let spinner = options.spinner();
        let mut show = |event: Event| match event {
            Event::InCluster(step) => spinner.set_message(step.to_string()),
            Event::WaitingForCluster => spinner.set_message("waiting for another machine"),
            _ => {}
        };
        let retired = retire_writer(&archive, &name, derivation, !options.no_wait, &mut show);
        spinner.finish_and_clear();
        let Some(summary) = retired? else {
            bail!("no cluster is named in $HUNKMAIL_CLUSTER or data/hunkmail.toml");
        };
        let (withdrawn, total) = (summary.sent, count(summary.total, "record"));
        options.note(format!(
            "{name} is retired: {withdrawn} withdrawn; {total} in all"
        ));
        Ok(Outcome::Success)
    }
}
