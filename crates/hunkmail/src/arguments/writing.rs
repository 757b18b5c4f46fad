//! What every command that writes the index shares: the lock, the progress line and the summary.

use std::fmt::Display;
use std::time::Duration;

use anyhow::Result;
use hunkmail_archive::{Archive, ArchiveWriter, Error, Index, IndexEvent, IndexSummary};
use hunkmail_words::count;
use indicatif::{HumanBytes, ProgressBar};

use crate::allocator;
use crate::outcome::Outcome;
use crate::render::inventory::SET_ASIDE;
use crate::terminal::messages;

/// More skipped files than this are only counted; `status` names them all.
const MAX_SKIPS_SHOWN: usize = 20;
const SPINNER_TICK: Duration = Duration::from_millis(120);

#[derive(Default, clap::Args)]
pub struct WriteOptions {
    /// Say nothing unless something fails
    #[arg(short, long)]
    pub quiet: bool,
    /// Fail at once if another hunkmail is writing the archive
    #[arg(long)]
    pub no_wait: bool,
}

/// Opens the index, and shows the progress of a migration if it needs one.
pub fn open_index(archive: &Archive) -> Result<Index, Error> {
    // Most commands have nothing to show, and should not pay for a spinner's thread.
    let mut progress = None;
    let opened = Index::open(archive, &mut |event| {
        let progress = progress.get_or_insert_with(|| WriteOptions::default().progress());
        progress.show(event);
    });
    if let Some(progress) = progress {
        progress.spinner.finish_and_clear();
    }
    opened
}

impl WriteOptions {
    /// Does `work` with the archive locked, and tells the user how it goes.
    pub fn run(
        &self,
        archive: &Archive,
        work: impl FnOnce(&ArchiveWriter, &mut dyn FnMut(IndexEvent)) -> Result<IndexSummary, Error>,
    ) -> Result<Outcome> {
        let writer = self.lock(archive)?;
        let summary = self.watch(archive, |listener| work(&writer, listener))?;
        if summary.failed > 0 {
            messages::hint(
                "everything else is indexed; \
                 mend what is named above, or drop a source with `hunkmail forget PATH`",
            );
            return Ok(Outcome::Failure);
        }
        Ok(Outcome::Success)
    }

    pub fn lock(&self, archive: &Archive) -> Result<ArchiveWriter, Error> {
        let mut writer = ArchiveWriter::lock(archive, |holder| self.should_wait_for(holder))?;
        writer.waits_for_cluster = !self.no_wait;
        Ok(writer)
    }

    /// Shows the progress of `work`, and then its summary.
    pub fn watch(
        &self,
        archive: &Archive,
        work: impl FnOnce(&mut dyn FnMut(IndexEvent)) -> Result<IndexSummary, Error>,
    ) -> Result<IndexSummary, Error> {
        let mut progress = self.progress();
        let result = work(&mut |event| progress.show(event));
        progress.spinner.finish_and_clear();
        let summary = result?;

        let root = archive.root().display();
        self.note(format!("{root}: {}", describe(&summary)));
        if summary.without_diff > 0 {
            self.note(format!(
                "{} with no diff, since a shallow or partial clone lacks the objects; \
                 `hunkmail search is:lossy` lists them, and `index` reads them again after a fetch",
                count(summary.without_diff, "commit")
            ));
        }
        Ok(summary)
    }

    fn progress(&self) -> ProgressLine {
        ProgressLine {
            spinner: self.spinner(),
            is_quiet: self.quiet,
            skips_to_show: if self.quiet { 0 } else { MAX_SKIPS_SHOWN },
        }
    }

    /// A line on standard error, unless `--quiet` was given.
    pub fn note(&self, text: String) {
        if !self.quiet {
            messages::note(text);
        }
    }

    /// It draws only on a terminal.
    pub fn spinner(&self) -> ProgressBar {
        if self.quiet {
            return ProgressBar::hidden();
        }
        let spinner = ProgressBar::new_spinner();
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(SPINNER_TICK);
        }
        spinner
    }

    fn should_wait_for(&self, holder: &str) -> bool {
        if self.no_wait {
            return false;
        }
        self.note(format!(
            "waiting for {holder}, which is writing the archive"
        ));
        true
    }
}

struct ProgressLine {
    spinner: ProgressBar,
    is_quiet: bool,
    skips_to_show: usize,
}

impl ProgressLine {
    fn note(&self, text: impl Display) {
        if !self.is_quiet {
            self.spinner.suspend(|| messages::note(text));
        }
    }

    fn show(&mut self, event: IndexEvent) {
        match event {
            IndexEvent::Waiting(whom) => self.note(format!("waiting for {whom}")),
            IndexEvent::Step(step) => self.spinner.set_message(step.to_string()),
            IndexEvent::Upgrading => { self.note("an earlier release read this mail; reading it again"); }
            IndexEvent::Migrating => self.note(
                "an earlier release wrote this index; migrating it. \
                 Run `hunkmail index` afterwards, which reads some mail better",
            ),
            IndexEvent::MigratingTemporarily(cause) => self.note(format!(
                "an earlier release wrote this index, and it cannot be replaced ({cause}); \
                 each command migrates a temporary copy until its owner runs `hunkmail index`"
            )),
            IndexEvent::Closed(source) => self.note(format!(
                "other users cannot read {}, so the index is now closed to them too; \
                 to share it, set `shared` in data/hunkmail.toml",
                source.display()
            )),
            IndexEvent::IdsMayBeLost => self.spinner.suspend(|| {
                messages::warning(
                    "only the earlier index knew the ids that it gave out, and it is gone or damaged; \
                     those of mail that is now read differently may lead nowhere",
                );
            }),
            IndexEvent::IdsWithoutMail(records) => self.spinner.suspend(|| {
                messages::warning(format!(
                    "the sources no longer have the mail of {} of the earlier index; \
                     if it comes back and is read differently, the old ids may lead nowhere",
                    count(records, "record")
                ));
            }),
            IndexEvent::SetAside(folder) => self.spinner.suspend(|| {
                messages::warning(format!("{}: {SET_ASIDE}", folder.display()));
            }),
            IndexEvent::Progress(so_far) => {
                allocator::note_bytes_read(so_far.bytes_read);
                self.spinner.set_message(format!(
                    "{} read, {} added, {} known",
                    HumanBytes(so_far.bytes_read),
                    so_far.added,
                    so_far.known
                ));
            }
            IndexEvent::Skipped(cause) => {
                if self.skips_to_show > 0 {
                    self.skips_to_show -= 1;
                    self.spinner.suspend(|| messages::skipped(cause));
                }
            }
            IndexEvent::Failed(cause) => self.spinner.suspend(|| messages::error(cause)),
        }
    }
}

fn describe(summary: &IndexSummary) -> String {
    let mut parts = vec![
        format!("{} added", summary.added),
        format!("{} already known", summary.known),
        format!("{} repaired", summary.repaired),
        describe_skips(summary),
    ];
    if summary.removed > 0 {
        parts.push(format!("{} removed", summary.removed));
    }
    if summary.renamed > 0 {
        parts.push(format!("{} with a new id", summary.renamed));
    }
    if summary.sent > 0 {
        parts.push(format!("{} sent to the cluster", summary.sent));
    }
    if summary.failed > 0 {
        parts.push(format!("{} failed", summary.failed));
    }
    if summary.failed_before > 0 {
        parts.push(format!("{} failed before", summary.failed_before));
    }
    let total = count(summary.total, "record");
    format!("{}; {total} in all", parts.join(", "))
}

fn describe_skips(summary: &IndexSummary) -> String {
    let mut reasons = Vec::new();
    if summary.skipped > 0 {
        reasons.push(format!("{} not mail", summary.skipped));
    }
    if summary.index_pages > 0 {
        reasons.push(count(summary.index_pages, "index page"));
    }
    if summary.deleted > 0 {
        reasons.push(format!("{} marked as deleted", summary.deleted));
    }
    match summary.skipped + summary.index_pages + summary.deleted {
        0 => "0 skipped".into(),
        all => format!("{all} skipped ({})", reasons.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_names_rare_things_only_when_they_happened() {
        assert_eq!(
            describe(&IndexSummary::default()),
            "0 added, 0 already known, 0 repaired, 0 skipped; 0 records in all"
        );
        let eventful = IndexSummary {
            skipped: 2,
            index_pages: 1,
            removed: 4,
            failed: 5,
            total: 1,
            ..IndexSummary::default()
        };
        assert_eq!(
            describe(&eventful),
            "0 added, 0 already known, 0 repaired, 3 skipped (2 not mail, 1 index page), \
             4 removed, 5 failed; 1 record in all"
        );
    }
}
