//! `hunkmail fetch`: updates mirrors of web archives, then indexes what arrived.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Result, bail};
use hunkmail_fetch::{DownloadLimits, Error, FetchEvent, FetchOptions, Mirror, Removals, Since};
use hunkmail_view::escape_controls;
use hunkmail_words::count;
use indicatif::HumanBytes;

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::errors::{hints, report};
use crate::outcome::Outcome;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail fetch https://lists.example.org/pipermail/lamp-commits/
  hunkmail fetch https://lore.kernel.org/linux-tip-commits/ --since 2024-06
  hunkmail fetch https://lore.kernel.org/all/20240603.1234-1-ada@example.org/T/
  hunkmail fetch 'https://lore.kernel.org/all/?q=dfn:drivers/leds/+rt:1.month.ago..'
  hunkmail fetch 'https://lists.apache.org/list.html?commits@subversion.apache.org' --since 2024
  hunkmail fetch")]
pub struct FetchArguments {
    /// Any page of a list in Mailman, HyperKitty or Pony Mail; a list, thread or search in
    /// public-inbox; or a link to an mbox
    #[arg(value_name = "URL", value_hint = clap::ValueHint::Url)]
    urls: Vec<String>,
    /// Leave out the months before this one, in later updates too; `all` undoes that
    #[arg(long, value_name = "MONTH")]
    since: Option<Since>,
    /// Download everything again, and drop the mail that the server no longer has
    #[arg(long)]
    accept_removals: bool,
    /// Give up on a server that is silent for this long
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 60,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    timeout: u32,
    /// Give up on one download after this long
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 3600,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    max_time: u32,
    /// Refuse one download that is larger than this, packed or unpacked
    #[arg(
        long,
        value_name = "MIB",
        default_value_t = 4096,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    max_size: u32,
    #[command(flatten)]
    options: WriteOptions,
}

impl FetchArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        let root = archive.data().join("mirrors");

        let mut outcome = Outcome::Success;
        if self.urls.is_empty() {
            let mirrors = Mirror::all(&root);
            if mirrors.is_empty() {
                let archive = archive.root().display();
                bail!("{archive} mirrors nothing yet; give the URL of a list's archive");
            }
            for mirror in mirrors {
                outcome = outcome.max(self.update(mirror));
            }
        }
        for url in &self.urls {
            outcome = outcome.max(self.update(Mirror::of(&root, url)));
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
    fn update(&self, mirror: Result<Mirror, Error>) -> Outcome {
        let mut mirror = match mirror {
            Ok(mirror) => mirror,
            Err(error) => return report_failure(error),
        };
        let spinner = self.options.spinner();
        spinner.set_message(escape_controls(&mirror.url().to_string()).into_owned());
        let hints = RefCell::new(Vec::new());
        let updated = mirror.update(self.mirror_options(), &|event| match event {
            FetchEvent::Progress {
                name,
                number,
                total,
                bytes,
            } => {
                let size = HumanBytes(bytes);
                spinner.set_message(format!("{number} of {total}: {name}, {size}"));
            }
            FetchEvent::Waiting { wait, cause } => {
                let text = format!("{cause}; trying again in {wait:.1?}");
                spinner.suspend(|| self.options.note(text));
            }
            FetchEvent::Queued => {
                let text = "waiting for another hunkmail, which is fetching the same archive";
                spinner.suspend(|| self.options.note(text.into()));
            }
            FetchEvent::StillLacking(cause) => {
                spinner.suspend(|| self.options.note(cause.to_string()))
            }
            FetchEvent::Failed(cause) => {
                spinner.suspend(|| messages::error(cause));
                let hint = hints::for_fetch(cause);
                let mut hints = hints.borrow_mut();
                if !hints.contains(&hint) {
                    hints.push(hint);
                }
            }
        });
        spinner.finish_and_clear();
        for hint in hints.take() {
            messages::hint(hint);
        }

        let summary = match updated {
            Ok(summary) => summary,
            Err(error) => return report_failure(error),
        };
        let mut figures = format!(
            "{}: {} downloaded, {} unchanged, {} failed",
            mirror.url(),
            summary.downloaded,
            summary.unchanged,
            summary.failed
        );
        if summary.attachments > 0 {
            figures += &format!(", {}", count(summary.attachments, "attachment"));
        }
        if summary.postponed > 0 {
            figures += &format!(", {} left for a later run", summary.postponed);
        }
        self.options.note(figures);
        if summary.failed > 0 {
            return Outcome::Failure;
        }
        if !mirror.has_mail() {
            let text = "the server has no mail for this yet; later runs ask again";
            self.options.note(text.into());
        }
        Outcome::Success
    }

    fn mirror_options(&self) -> FetchOptions {
        let removals = if self.accept_removals {
            Removals::Accept
        } else {
            Removals::Refuse
        };
        FetchOptions {
            since: self.since,
            removals,
            waits: !self.options.no_wait,
            limits: DownloadLimits {
                silence: Duration::from_secs(self.timeout.into()),
                duration: Duration::from_secs(self.max_time.into()),
                bytes: u64::from(self.max_size) << 20,
            },
        }
    }
}

fn report_failure(error: Error) -> Outcome {
    report::error(&error.into())
}
