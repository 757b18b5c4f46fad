//! What every command that writes the index shares: the lock, the progress line and the summary.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use hunkmail_index::{Archive, Error, Event, Summary, Writer};
use hunkmail_view::label::count;
use indicatif::{HumanBytes, ProgressBar};

use crate::Outcome;
use crate::terminal::{complain, note};

/// More skipped files than this are only counted; `status` names them all.
const MAX_SKIPS_SHOWN: usize = 20;

#[derive(Default, clap::Args)]
pub struct WriteOptions {
    /// Say nothing unless something fails
    #[arg(short, long)]
    pub quiet: bool,
    /// Fail at once if another hunkmail is writing the archive
    #[arg(long)]
    no_wait: bool,
}

/// Makes a write past `ulimit -f` an error like any other full disk, and not a deadly signal.
pub fn survive_file_size_limit() -> std::io::Result<()> {
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).map(drop)
}

impl WriteOptions {
    pub fn without_waiting(self) -> WriteOptions {
        WriteOptions {
            no_wait: true,
            ..self
        }
    }

    /// It draws only on a terminal.
    pub fn spinner(&self) -> ProgressBar {
        let spinner = if self.quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::new_spinner()
        };
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
        spinner
    }

    pub fn run(
        &self,
        archive: &Archive,
        work: impl FnOnce(&Writer, &mut dyn FnMut(Event)) -> Result<Summary, Error>,
    ) -> Result<Outcome> {
        survive_file_size_limit()?;
        let writer = archive.writer(|holder| {
            if !self.no_wait && !self.quiet {
                note(format_args!(
                    "waiting for {holder}, which is writing the archive"
                ));
            }
            !self.no_wait
        })?;
        let spinner = self.spinner();
        let mut skips = 0..;
        let summary = work(&writer, &mut |event| match event {
            Event::Progress(so_far) => spinner.set_message(format!(
                "{} read, {} added, {} known",
                HumanBytes(so_far.bytes_read),
                so_far.added,
                so_far.known
            )),
            Event::Skipped(cause) if !self.quiet && skips.next() < Some(MAX_SKIPS_SHOWN) => {
                spinner.suspend(|| complain("skipped", cause))
            }
            Event::Skipped(_) => {}
            Event::Failed(cause) => spinner.suspend(|| complain("error", cause)),
        });
        spinner.finish_and_clear();
        let summary = summary?;
        if !self.quiet {
            note(format_args!(
                "{}: {}",
                archive.root().display(),
                describe(&summary)
            ));
        }
        if summary.failed > 0 {
            complain(
                "hint",
                "everything else is indexed; mend what is named above, or drop a source with `hunkmail forget PATH`",
            );
        }
        Ok(if summary.failed > 0 {
            Outcome::Failure
        } else {
            Outcome::Success
        })
    }
}

fn describe(summary: &Summary) -> String {
    let Summary {
        added,
        known,
        repaired,
        removed,
        skipped,
        index_pages,
        failed,
        total,
        ..
    } = *summary;
    let mut text = format!(
        "{added} added, {known} already known, {repaired} repaired, {} skipped",
        skipped + index_pages
    );
    let reasons = [
        (skipped > 0).then(|| format!("{skipped} not mail")),
        (index_pages > 0).then(|| count(index_pages, "index page")),
    ];
    let reasons: Vec<_> = reasons.into_iter().flatten().collect();
    text.extend((!reasons.is_empty()).then(|| format!(" ({})", reasons.join(", "))));
    text.extend((removed > 0).then(|| format!(", {removed} removed")));
    text.extend((failed > 0).then(|| format!(", {failed} failed")));
    format!("{text}; {} in all", count(total, "record"))
}
