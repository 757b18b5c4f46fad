//! Writing: `index`, `reindex` and `forget`.
//!
//! `survey` finds the source files, `run` reads those that changed, `merge` decides what each
//! parsed record means for the stored ones, and `store` writes.

mod document;
mod merge;
mod run;
mod store;
pub mod survey;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_query::Query;

use crate::archive::resolve;
use crate::disk::{self, ledger};
use crate::error::{Error, Result, damaged};
use crate::settings::SourceList;
use crate::{Index, Search, Writer};
use document::Prepared;
pub(crate) use document::Queued;
use run::Run;
use store::Store;
use survey::Survey;

/// What a run did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// New records.
    pub added: u64,
    /// Records that were read and were in the index already.
    pub known: u64,
    /// New records that carry a warning.
    pub repaired: u64,
    /// Records whose last source is gone.
    pub removed: u64,
    /// Files in folders that are not mail.
    pub skipped: u64,
    /// Web pages that only list other mails.
    pub index_pages: u64,
    /// Sources and mails that could not be read.
    pub failed: u64,
    /// Mail read so far, after unpacking.
    pub bytes_read: u64,
    /// Records in the index afterwards.
    pub total: u64,
}

/// What a run has to say as it goes.
pub enum Event<'a> {
    /// The figures so far.
    Progress(&'a Summary),
    /// A file in a folder is not mail.
    Skipped(&'a dyn std::error::Error),
    /// A source or a mail could not be read.
    Failed(&'a dyn std::error::Error),
}

/// A smaller pack is not worth copying to win back its unused space.
const COMPACT_FROM_BYTES: u64 = 1 << 20;

impl Writer {
    /// Adds the paths as sources, and indexes what has changed in all sources.
    pub fn index(&self, paths: &[PathBuf], report: &mut dyn FnMut(Event)) -> Result<Summary> {
        let current = match self.archive.open() {
            Err(Error::NoIndex(_)) => None,
            opened => Some(opened?),
        };
        let mut list = SourceList::load(&self.archive.data())?;
        let already_listed = list.paths.len();
        let mut named = Vec::new();
        let mut refused = 0;
        for path in paths {
            match self.new_source(path) {
                Ok(stored) => named.push(stored),
                // The survey reports a listed source that is missing.
                Err(_)
                    if list
                        .paths
                        .contains(&self.archive.stored_path(&resolve(path))) => {}
                Err(error) => {
                    report(Event::Failed(&error));
                    refused += 1;
                }
            }
        }
        let mut listed: std::collections::HashSet<_> = list.paths.iter().cloned().collect();
        list.paths.extend(
            named
                .iter()
                .filter(|path| !path.starts_with("data") && listed.insert((*path).clone()))
                .cloned(),
        );
        if list.paths.len() > already_listed {
            list.save(&self.archive.data())?;
        }

        let outcome = self.tidily(|| {
            Run::new(Store::open(&self.archive, current)?, &named, report)
                .complete(&Survey::take(&self.archive)?)
        })?;
        // A file that was named by mistake should not stay a source.
        if list.paths[already_listed..]
            .iter()
            .any(|path| outcome.not_mail.contains(path))
        {
            list.paths.retain(|path| !outcome.not_mail.contains(path));
            list.save(&self.archive.data())?;
        }
        let index = self.archive.open()?;
        let total = index.record_count();
        if index.state.garbage_bytes > COMPACT_FROM_BYTES.max(index.state.pack_bytes / 2) {
            self.tidily(|| self.compact(&index))?;
        }
        Ok(Summary {
            failed: outcome.summary.failed + refused,
            total,
            ..outcome.summary
        })
    }

    /// Builds a fresh index beside the live one, then switches to it.
    pub fn reindex(&self, report: &mut dyn FnMut(Event)) -> Result<Summary> {
        let survey = Survey::take(&self.archive)?;
        if let Some(problem) = survey
            .problems
            .iter()
            .find(|problem| problem.is_system_failure())
        {
            return Err(Error::SourceUnavailable(problem.to_string()));
        }
        let outcome = self.tidily(|| {
            Run::new(Store::replacement(&self.archive)?, &[], report).complete(&survey)
        })?;
        Ok(Summary {
            total: self.archive.open()?.record_count(),
            ..outcome.summary
        })
    }

    /// Takes paths off the source list, and drops the records that only they had.
    pub fn forget(&self, paths: &[PathBuf], report: &mut dyn FnMut(Event)) -> Result<Summary> {
        let mut list = SourceList::load(&self.archive.data())?;
        for path in paths {
            let stored = self.archive.stored_path(&resolve(path));
            let at = list
                .paths
                .iter()
                .position(|listed| *listed == stored || listed == path)
                .ok_or_else(|| Error::NotListed(path.clone()))?;
            list.paths.remove(at);
        }
        list.save(&self.archive.data())?;
        self.index(&[], report)
    }

    fn new_source(&self, path: &Path) -> Result<PathBuf> {
        let refuse = |cause| Error::Io {
            path: path.into(),
            cause,
        };
        let metadata = path.metadata().map_err(refuse)?;
        if !metadata.is_file() && !metadata.is_dir() {
            return Err(refuse(std::io::Error::other(
                "a pipe or device cannot be read again; send its mail to `hunkmail index -`",
            )));
        }
        let stored = self.archive.stored_path(&resolve(path));
        stored.to_str().ok_or_else(|| {
            refuse(std::io::Error::other(
                "the name is not UTF-8; rename it, or index its folder",
            ))
        })?;
        Ok(stored)
    }

    /// Copies the live records into a new generation. It needs no source.
    fn compact(&self, index: &Index) -> Result<()> {
        let mut store = Store::replacement(&self.archive)?;
        store.ledger = ledger::load(&index.ledger)?;
        let mut failure = Ok(());
        index.search(
            &Search::all(&Query::parse("").map_err(damaged)?),
            Prepared::new,
            |prepared| {
                failure = prepared.and_then(|prepared| store.add(prepared));
                if failure.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        failure?;
        store.finish()
    }

    /// Clears away what an interrupted write left, before the work and after it, however it ends.
    fn tidily<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let tidy = || {
            disk::remove_other_generations(&self.archive.index_folder());
            self.archive
                .open()
                .into_iter()
                .for_each(|index| store::remove_unused_files(&index));
        };
        tidy();
        let result = work();
        tidy();
        result
    }
}
