//! What a later change shows of the versions before it.

use crate::cause::{Cause, Flaw};
use crate::timeline::Timeline;
use crate::tree::VersionId;
use crate::verdict::{Refutation, Verdict};
use crate::versions::{Base, Version};

pub struct Hindsight<'a> {
    pub timeline: &'a Timeline,
    pub versions: &'a [Version],
    pub verdicts: &'a mut [Option<Verdict>],
}

impl Hindsight<'_> {
    /// Why the change's hunks do not fit at a line that the version `seen` was the last to show.
    ///
    /// If mail is missing since then, the file is wrong at least from the latest gap on. If none is,
    /// one of the two mails is damaged.
    pub fn misfit(&mut self, id: VersionId, seen: VersionId) -> Cause {
        let mut suspects = Vec::new();
        let mut heir = id;
        while heir > seen
            && let Base::Preceding(base) = self.versions[heir].base
        {
            if let Some(gap) = self.versions[heir].gap(self.timeline, self.versions) {
                self.refute(base, heir, gap.clone());
                for suspect in suspects {
                    self.condemn(suspect, &gap);
                }
                return gap;
            }
            suspects.push(base);
            heir = base;
        }

        let cause = self.timeline.commits[self.versions[id].step].cause(Flaw::Misfit);
        match self.versions[id].base {
            Base::Preceding(base) => {
                self.refute(base, id, cause.clone());
                self.dispute_since(base, seen, &cause);
            }
            // Each version since is named by the next, so no missing mail explains it.
            Base::Named(_) => self.dispute_since(id, seen, &cause),
            _ => {}
        }
        cause
    }

    /// Casts doubt on the versions that the change `id` builds on, back to the version `first`.
    pub fn dispute_since(&mut self, id: VersionId, first: VersionId, cause: &Cause) {
        let mut heir = id;
        while let Some(base) = self.versions[heir].base.version()
            && base >= first
        {
            self.dispute(base, cause);
            // A blob id has vouched for all before it.
            if self.versions[base].file(self.timeline).new_blob.is_some() {
                break;
            }
            heir = base;
        }
    }

    /// The change `by` shows that the version no longer stood at its path.
    pub fn refute(&mut self, id: VersionId, by: VersionId, cause: Cause) {
        let (made, step) = (self.versions[id].step, self.versions[by].step);
        let Some(since) = self.timeline.loose_link_between(made, step) else {
            return self.dispute(id, &cause);
        };
        let file = self.versions[by].file(self.timeline);
        let path = file.old_path.as_ref().unwrap_or(&file.path).clone();
        if let Some(verdict) = &mut self.verdicts[id] {
            verdict.refutations.push(Refutation { since, path, cause });
        }
    }

    fn condemn(&mut self, id: VersionId, cause: &Cause) {
        if let Some(verdict) = &mut self.verdicts[id] {
            verdict.lack.get_or_insert(Box::new(cause.clone()));
            verdict.doubt = Some(Box::new(cause.clone()));
        }
    }

    fn dispute(&mut self, id: VersionId, cause: &Cause) {
        if let Some(verdict) = &mut self.verdicts[id] {
            verdict.dispute.get_or_insert(Box::new(cause.clone()));
        }
    }
}
