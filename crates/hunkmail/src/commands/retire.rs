//! `hunkmail retire`: takes a writer and its records out of the cluster.

use anyhow::{Result, bail};
use hunkmail_archive::{IndexEvent, retire_writer};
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
        let spinner = options.spinner();
        let mut show = |event: IndexEvent| match event {
            IndexEvent::Step(step) => spinner.set_message(step.to_string()),
            IndexEvent::Waiting(whom) => spinner.set_message(format!("waiting for {whom}")),
            _ => {}
        };
        let retired = retire_writer(&archive, &name, !options.no_wait, &mut show);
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
