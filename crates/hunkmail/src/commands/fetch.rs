//! `hunkmail fetch`: updates mirrors of web archives, then indexes what arrived.

use std::time::Duration;

use anyhow::{Result, bail};
use hunkmail_fetch::{Client, Error, Event, Mirror, Month};
use hunkmail_view::harmless;
use indicatif::HumanBytes;

use crate::context::Context;
use crate::outcome::Outcome;
use crate::terminal::messages;
use crate::writing::{WriteOptions, survive_file_size_limit};
use crate::{failure, hints};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail fetch https://lists.example.org/pipermail/lamp-commits/
  hunkmail fetch https://lore.kernel.org/linux-tip-commits/ --since 2024-06
  hunkmail fetch 'https://lists.apache.org/list.html?commits@subversion.apache.org' --since 2024
  hunkmail fetch")]
pub struct Arguments {
    /// A list's page in pipermail, public-inbox, HyperKitty or Pony Mail, or a link to an mbox
    #[arg(value_name = "URL", value_hint = clap::ValueHint::Url)]
    urls: Vec<String>,
    /// Leave out the months before this one, in later updates too
    #[arg(long, value_name = "MONTH")]
    since: Option<Month>,
    /// Give up on a server that is silent for this long
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 60,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    timeout: u32,
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        let root = archive.data().join("mirrors");
        survive_file_size_limit()?;
        let client = Client::new(Duration::from_secs(self.timeout.into()));

        let mut outcome = Outcome::Success;
        if self.urls.is_empty() {
            let mirrors = Mirror::all(&root)?;
            if mirrors.is_empty() {
                let archive = archive.root().display();
                bail!("{archive} mirrors nothing yet; give the URL of a list's archive");
            }
            for mirror in mirrors {
                outcome = outcome.max(self.update(mirror, &client));
            }
        }
        for url in &self.urls {
            let fetched = match Mirror::of(&root, url) {
                Ok(mirror) => self.update(mirror, &client),
                Err(error) => report_failure(error),
            };
            outcome = outcome.max(fetched);
        }

        // What did arrive is indexed, whatever else failed.
        if !root.exists() {
            return Ok(Outcome::Failure);
        }
        let indexed = self
            .options
            .run(&archive, |writer, report| writer.index(&[], report))?;
        Ok(outcome.max(indexed))
    }

    /// Reports a failure itself, so that the other mirrors are still updated.
    fn update(&self, mut mirror: Mirror, client: &Client) -> Outcome {
        if let Some(since) = self.since {
            mirror.limit_to(since);
        }
        let spinner = self.options.spinner();
        spinner.set_message(harmless(mirror.url()).into_owned());
        let mut last_hint = None;
        let updated = mirror.update(client, &mut |event| match event {
            Event::Progress {
                name,
                number,
                total,
                bytes,
            } => {
                let size = HumanBytes(bytes);
                spinner.set_message(format!("{number} of {total}: {name}, {size}"));
            }
            Event::Waiting { wait, cause } => {
                let text = format!("{cause}; trying again in {wait:.1?}");
                spinner.suspend(|| self.options.note(text));
            }
            Event::Failed(cause) => {
                spinner.suspend(|| messages::error(cause));
                last_hint = Some(hints::for_fetch(cause));
            }
        });
        spinner.finish_and_clear();
        if let Some(hint) = last_hint {
            messages::hint(hint);
        }

        let summary = match updated {
            Ok(summary) => summary,
            Err(error) => return report_failure(error),
        };
        self.options.note(format!(
            "{}: {} downloaded, {} unchanged, {} failed",
            mirror.url(),
            summary.downloaded,
            summary.unchanged,
            summary.failed
        ));
        if summary.failed > 0 {
            return Outcome::Failure;
        }
        Outcome::Success
    }
}

fn report_failure(error: Error) -> Outcome {
    failure::report(&error.into())
}
