//! Puts a download in the place of our copy. At no moment is one of our mails in neither.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::comparison::{Comparison, read_what_is_left};
use super::content::{Content, Ending};
use crate::error::{Error, Result};
use crate::files::{Likeness, put_in_place, remove_if_there};
use crate::item::Volume;
use crate::kept::{self, Draft};
use crate::options::Removals;

/// What became of the local copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Downloaded,
    Unchanged,
}

pub struct Installed {
    pub change: Change,
    /// The digests of the mails of our former copy that the download lacks, and the mirror keeps.
    pub lacking: BTreeSet<u64>,
}

pub struct Installation<'a> {
    volume: &'a Volume,
    download: &'a Path,
    content: &'a Content,
    path: PathBuf,
    twin: PathBuf,
    kept: PathBuf,
}

/// One of our files, with mail that the download lacks.
struct Loss<'a> {
    path: &'a Path,
    comparison: Comparison,
}

impl<'a> Installation<'a> {
    pub fn new(
        folder: &Path,
        volume: &'a Volume,
        download: &'a Path,
        content: &'a Content,
    ) -> Self {
        Installation {
            volume,
            download,
            content,
            path: folder.join(&volume.name),
            twin: folder.join(volume.twin_name()),
            kept: kept::path_for(folder, &volume.name),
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
        let mut losses = Vec::new();
        for path in [&self.path, &self.twin] {
            if let Some(comparison) = self.compare_with(path)? {
                has_new_mail &= comparison.has_new_mail;
                if !comparison.lacking.is_empty() {
                    losses.push(Loss { path, comparison });
                }
            }
        }
        let digests = losses.iter().flat_map(|loss| &loss.comparison.lacking);
        let lacking: BTreeSet<_> = digests.map(|digest| digest.0).collect();
        if !lacking.is_empty() && self.content.ending.is_abrupt() {
            let cause = "it stops in the middle of a mail, and lacks some that the mirror has";
            return Err(Error::incomplete(&self.volume.url, cause));
        }
        // An unchanged file keeps its date, so that `index` need not read it again.
        if !has_new_mail && (!lacking.is_empty() || !self.twin.exists()) {
            let change = Change::Unchanged;
            return Ok(Installed { change, lacking });
        }

        self.keep(&losses)?;
        let change = self.replace()?;
        self.release_what_is_back()?;
        Ok(Installed { change, lacking })
    }

    /// Whether the download stops in one of our mails, which is no removal to accept.
    fn is_cut(&self) -> Result<bool> {
        for ours in [&self.path, &self.twin] {
            if !ours.exists() {
                continue;
            }
            if self.content.ending.is_abrupt() && !Ending::of(ours)?.is_abrupt() {
                return Ok(true);
            }
            // The start of our file has a mail that we lack only if that is a stump.
            if Likeness::of(self.download, ours)? == Likeness::Shorter
                && Comparison::of(self.download, ours)?.has_new_mail
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` if the download has all that is at `ours`, and more.
    fn compare_with(&self, ours: &Path) -> Result<Option<Comparison>> {
        if !ours.exists() {
            return Ok(None);
        }
        let likeness = Likeness::of(self.download, ours)?;
        if likeness == Likeness::Same {
            return Ok(Some(Comparison::of_equals()));
        }
        // Our last mail may have been cut, and be whole now. But a download that is cut within the
        // next separator would spoil that mail.
        if likeness == Likeness::Longer
            && (!self.content.ending.is_abrupt() || Ending::of(ours)?.is_abrupt())
        {
            return Ok(None);
        }
        let mut comparison = Comparison::of(self.download, ours)?;
        if likeness == Likeness::Shorter {
            // The stump of one of our mails is no new one.
            comparison.has_new_mail = false;
        }
        Ok(Some(comparison))
    }

    fn keep(&self, losses: &[Loss]) -> Result<()> {
        if losses.is_empty() {
            return Ok(());
        }
        let mut draft = Draft::continuing(&self.kept)?;
        for Loss { path, comparison } in losses {
            draft.add(
                |mail| comparison.lacks(mail),
                |sink| read_what_is_left(path, sink),
            )?;
        }
        draft.save()
    }

    fn replace(&self) -> Result<Change> {
        let mut change = Change::Downloaded;
        if self.content.mails == 0 {
            if !self.path.exists() {
                change = Change::Unchanged;
            }
            remove_if_there(&self.path)?;
        } else if self.path.exists() && Likeness::of(self.download, &self.path)? == Likeness::Same {
            change = Change::Unchanged;
        } else {
            put_in_place(self.download, &self.path)?;
        }
        remove_if_there(&self.twin)?;
        Ok(change)
    }

    /// Mail that the server has again need not be kept twice.
    fn release_what_is_back(&self) -> Result<()> {
        if !self.kept.exists() || !self.path.exists() {
            return Ok(());
        }
        let comparison = Comparison::of(&self.path, &self.kept)?;
        if !comparison.shares_mail {
            return Ok(());
        }
        let mut draft = Draft::empty(&self.kept)?;
        draft.add(
            |mail| comparison.lacks(mail),
            |sink| read_what_is_left(&self.kept, sink),
        )?;
        draft.save()
    }
}
