//! What a write tells its caller, as it goes and at its end.

use std::error::Error;
use std::path::Path;

/// What a run did.
#[derive(Clone, Copy, Debug, Default)]
pub struct IndexSummary {
    /// New records.
    pub added: u64,
    /// Records that were read and were in the index already.
    pub known: u64,
    /// New records that carry a warning.
    pub repaired: u64,
    /// New commits whose diff a shallow or partial clone cannot give.
    pub without_diff: u64,
    /// Records whose last source is gone.
    pub removed: u64,
    /// Records that were read again, and whose old id is an alias from now on.
    pub renamed: u64,
    /// Files in folders that are not mail, and links that lead nowhere.
    pub skipped: u64,
    /// Web pages that only list other mails.
    pub index_pages: u64,
    /// Mails that a client marked as expunged or trashed.
    pub deleted: u64,
    /// Sources and mails that could not be read.
    pub failed: u64,
    /// Those that an earlier run has reported.
    pub failed_before: u64,
    /// Mail read so far, after unpacking.
    pub bytes_read: u64,
    /// Records that another engine was then given, or had changed or dropped. The caller counts them.
    pub sent: u64,
    /// Records in the index afterwards.
    pub total: u64,
}

/// What a run has to say as it goes.
pub enum IndexEvent<'a> {
    /// An earlier release read the mail, so all of it is read again.
    Upgrading,
    /// The figures so far.
    Progress(&'a IndexSummary),
    /// An earlier release wrote the index, so its records are copied into a new one.
    Migrating,
    /// The same into a temporary folder, since this keeps the new one out of the archive.
    MigratingTemporarily(&'a dyn Error),
    /// Whom the run waits for, in words.
    Waiting(&'a str),
    /// How far a step of the work has got, in words.
    Step(&'a str),
    /// Other users can no longer read the index, since they cannot read this source.
    Closed(&'a Path),
    /// Ids that a release without an id log gave out may lead nowhere, since its index is gone or
    /// damaged.
    IdsMayBeLost,
    /// So many records of format 1 are in no source any more. That format kept no digests, so if
    /// their mail comes back and is read differently, their ids may lead nowhere.
    IdsWithoutMail(u64),
    /// A damaged index may have records that no source in reach has, and is kept in this folder.
    SetAside(&'a Path),
    /// Something in a folder is not mail, or has failed in an earlier run.
    Skipped(&'a dyn Error),
    /// A source or a mail could not be read.
    Failed(&'a dyn Error),
}

/// Keeps the figures in step with the events.
pub struct Reporter<'a> {
    pub summary: IndexSummary,
    listener: &'a mut dyn FnMut(IndexEvent),
}

impl<'a> Reporter<'a> {
    pub fn new(listener: &'a mut dyn FnMut(IndexEvent)) -> Reporter<'a> {
        Reporter {
            summary: IndexSummary::default(),
            listener,
        }
    }

    pub fn tell(&mut self, event: IndexEvent) {
        (self.listener)(event);
    }

    pub fn progress(&mut self) {
        (self.listener)(IndexEvent::Progress(&self.summary));
    }

    pub fn skip(&mut self, cause: &dyn Error) {
        self.summary.skipped += 1;
        (self.listener)(IndexEvent::Skipped(cause));
    }

    /// For a failure that an earlier run has reported.
    pub fn remind(&mut self, cause: &dyn Error) {
        self.summary.failed_before += 1;
        (self.listener)(IndexEvent::Skipped(cause));
    }

    pub fn fail(&mut self, cause: &dyn Error) {
        self.summary.failed += 1;
        (self.listener)(IndexEvent::Failed(cause));
    }
}
