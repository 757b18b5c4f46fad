//! Puts a download in the place of our copy. At no moment is one of our mails in neither.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::comparison::{MailComparison, read_what_is_left};
use super::content::{DownloadedMail, FileEnding};
use crate::error::{Error, Result};
use crate::folder::files::{ByteOverlap, put_in_place, remove_if_there};
use crate::folder::removed_mail::{self, RemovedMail};
use crate::listing::MailFile;
use crate::options::Removals;

/// What became of the local copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileChange {
    Downloaded,
    Unchanged,
}

pub struct Installed {
    pub change: FileChange,
    /// The digests of the mails of our former copy that the download lacks, and the mirror keeps.
    pub lacking: BTreeSet<u64>,
}

pub struct Installation<'a> {
    file: &'a MailFile,
    download: &'a Path,
    content: &'a DownloadedMail,
    path: PathBuf,
    other_packing: PathBuf,
    kept: PathBuf,
}

/// One of our files, with mail that the download lacks.
struct ReplacedFile<'a> {
    path: &'a Path,
    comparison: MailComparison,
}

impl<'a> Installation<'a> {
    pub fn new(
        folder: &Path,
        file: &'a MailFile,
        download: &'a Path,
        content: &'a DownloadedMail,
    ) -> Self {
        Installation {
            file,
            download,
            content,
            path: folder.join(&file.name),
            other_packing: folder.join(file.other_name()),
            kept: removed_mail::path_for(folder, &file.name),
        }
    }

    pub fn run(&self, removals: Removals) -> Result<Installed> {
        if removals == Removals::Accept && !self.is_cut()? {
            let change = self.replace()?;
            remove_if_there(&self.kept)?;
            let lacking = BTreeSet::new();
            return Ok(Installed { change, lacking });
        }

        let mut has_new_mail = self.content.mails > 0;
        let mut replaced_files = Vec::new();
        for path in [&self.path, &self.other_packing] {
            if let Some(comparison) = self.compare_with(path)? {
                has_new_mail &= comparison.has_new_mail;
                if !comparison.lacking.is_empty() {
                    replaced_files.push(ReplacedFile { path, comparison });
                }
            }
        }
        let digests = replaced_files
            .iter()
            .flat_map(|missing| &missing.comparison.lacking);
        let lacking: BTreeSet<_> = digests.map(|digest| digest.0).collect();
        if !lacking.is_empty() && self.content.ending.is_abrupt() {
            let cause = "it stops in the middle of a mail, and lacks some that the mirror has";
            return Err(Error::incomplete(&self.file.url, cause));
        }
        // An unchanged file keeps its date, so that `index` need not read it again.
        if !has_new_mail && (!lacking.is_empty() || !self.other_packing.exists()) {
            let change = FileChange::Unchanged;
            return Ok(Installed { change, lacking });
        }

        self.keep(&replaced_files)?;
        let change = self.replace()?;
        self.release_what_is_back()?;
        Ok(Installed { change, lacking })
    }

    /// Whether the download stops in one of our mails, which is no removal to accept.
    fn is_cut(&self) -> Result<bool> {
        for ours in [&self.path, &self.other_packing] {
            if !ours.exists() {
                continue;
            }
            if self.content.ending.is_abrupt() && !FileEnding::of(ours)?.is_abrupt() {
                return Ok(true);
            }
            // The start of our file has a mail that we lack only if that is cut.
            if ByteOverlap::of(self.download, ours)? == ByteOverlap::Shorter
                && MailComparison::of(self.download, ours)?.has_new_mail
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` if the download has all that is at `ours`, and more.
    fn compare_with(&self, ours: &Path) -> Result<Option<MailComparison>> {
        if !ours.exists() {
            return Ok(None);
        }
        let overlap = ByteOverlap::of(self.download, ours)?;
        if overlap == ByteOverlap::Same {
            return Ok(Some(MailComparison::of_equals()));
        }
        // Our last mail may have been cut, and be whole now. But a download that is cut within the
        // next separator would spoil that mail.
        if overlap == ByteOverlap::Longer
            && (!self.content.ending.is_abrupt() || FileEnding::of(ours)?.is_abrupt())
        {
            return Ok(None);
        }
        let mut comparison = MailComparison::of(self.download, ours)?;
        if overlap == ByteOverlap::Shorter {
            // The start of one of our mails is no new one.
            comparison.has_new_mail = false;
        }
        Ok(Some(comparison))
    }

    fn keep(&self, replaced_files: &[ReplacedFile]) -> Result<()> {
        if replaced_files.is_empty() {
            return Ok(());
        }
        let mut draft = RemovedMail::continuing(&self.kept)?;
        for ReplacedFile { path, comparison } in replaced_files {
            draft.add(
                |mail| comparison.lacks(mail),
                |sink| read_what_is_left(path, sink),
            )?;
        }
        draft.save()
    }

    fn replace(&self) -> Result<FileChange> {
        let mut change = FileChange::Downloaded;
        if self.content.mails == 0 {
            if !self.path.exists() {
                change = FileChange::Unchanged;
            }
            remove_if_there(&self.path)?;
        } else if self.path.exists()
            && ByteOverlap::of(self.download, &self.path)? == ByteOverlap::Same
        {
            change = FileChange::Unchanged;
        } else {
            put_in_place(self.download, &self.path)?;
        }
        remove_if_there(&self.other_packing)?;
        Ok(change)
    }

    /// Mail that the server has again need not be kept twice.
    fn release_what_is_back(&self) -> Result<()> {
        if !self.kept.exists() || !self.path.exists() {
            return Ok(());
        }
        let comparison = MailComparison::of(&self.path, &self.kept)?;
        if !comparison.shares_mail {
            return Ok(());
        }
        let mut draft = RemovedMail::empty(&self.kept)?;
        draft.add(
            |mail| comparison.lacks(mail),
            |sink| read_what_is_left(&self.kept, sink),
        )?;
        draft.save()
    }
}
