use std::time::Duration;

use anyhow::{Result, bail};
use hunkmail_fetch::{Client, Event, Mirror, Month, Summary};
use hunkmail_view::harmless;
use indicatif::HumanBytes;

use crate::context::Context;
use crate::progress::{WriteOptions, survive_file_size_limit};
use crate::terminal::{complain, note};
use crate::{Outcome, failure};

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
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        let root = archive.data().join("mirrors");
        if self.urls.is_empty() && Mirror::all(&root)?.is_empty() {
            bail!(
                "{} mirrors nothing yet; give the URL of a list's archive",
                archive.root().display()
            );
        }
        survive_file_size_limit()?;
        let client = Client::new(Duration::from_secs(self.timeout.into()));
        let known = if self.urls.is_empty() {
            Mirror::all(&root)?
        } else {
            Vec::new()
        };
        let mirrors = known
            .into_iter()
            .map(Ok)
            .chain(self.urls.iter().map(|url| Mirror::of(&root, url)));
        let mut is_complete = true;
        for mirror in mirrors {
            let updated = mirror.and_then(|mirror| self.update(mirror, &client));
            is_complete &= updated
                .map_err(|error| failure::report(&error.into()))
                .is_ok_and(|summary| summary.failed == 0);
        }
        // What did arrive is indexed, whatever else failed.
        let indexed = if root.exists() {
            self.options
                .run(&archive, |writer, report| writer.index(&[], report))?
        } else {
            Outcome::Failure
        };
        Ok(if is_complete {
            indexed
        } else {
            Outcome::Failure
        })
    }

    fn update(
        &self,
        mut mirror: Mirror,
        client: &Client,
    ) -> Result<Summary, hunkmail_fetch::Error> {
        self.since
            .into_iter()
            .for_each(|since| mirror.limit_to(since));
        let spinner = self.options.spinner();
        spinner.set_message(harmless(mirror.url()).into_owned());
        let mut hint = None;
        let summary = mirror.update(client, &mut |event| match event {
            Event::Progress {
                name,
                number,
                total,
                bytes,
            } => spinner.set_message(format!(
                "{number} of {total}: {name}, {}",
                HumanBytes(bytes)
            )),
            Event::Waiting { .. } if self.options.quiet => {}
            Event::Waiting { wait, cause } => {
                spinner.suspend(|| note(format_args!("{cause}; trying again in {wait:.1?}")))
            }
            Event::Failed(cause) => {
                spinner.suspend(|| complain("error", cause));
                hint = Some(failure::fetch_hint(cause));
            }
        });
        spinner.finish_and_clear();
        hint.into_iter().for_each(|hint| complain("hint", hint));
        let Summary {
            downloaded,
            unchanged,
            failed,
        } = *summary.as_ref().unwrap_or(&Summary::default());
        if !self.options.quiet && summary.is_ok() {
            note(format_args!(
                "{}: {downloaded} downloaded, {unchanged} unchanged, {failed} failed",
                mirror.url()
            ));
        }
        summary
    }
}
