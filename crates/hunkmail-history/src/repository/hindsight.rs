//! What a later change shows of the versions before it.

use super::cause::{Cause, Flaw};
use super::timeline::Timeline;
use super::tree::VersionId;
use super::verdict::{Fit, Refutation, Verdict};
use super::versions::{Base, Version};

pub struct Hindsight<'a> {
    pub timeline: &'a Timeline,
    pub versions: &'a [Version],
    pub verdicts: &'a mut [Option<Verdict>],
}

impl Hindsight<'_> {
    /// The change's hunks fit its base.
    pub fn fit(&mut self, id: VersionId) {
        let version = &self.versions[id];
        let file = version.file(self.timeline);
        if let Base::Preceding(base) = version.base
            && file.old_path.is_none()
            && let Some(verdict) = &mut self.verdicts[base]
            && version.gap(self.timeline, self.versions).is_some()
        {
            verdict.fits.push(Fit {
                step: version.step,
                path: file.path.clone(),
            });
        }
    }

    /// Why the change's hunks do not fit at a line that the version `seen` was the last to show.
    ///
    /// If mail is missing since then, the file is wrong at least from the latest gap on. If none is,
    /// one of the two mails is damaged.
    pub fn misfit(&mut self, id: VersionId, seen: VersionId) -> Cause {
        let mut suspects = Vec::new();
        let mut heir = id;
        while let Base::Preceding(base) = self.versions[heir].base {
            if let Some(gap) = self.versions[heir].gap(self.timeline, self.versions) {
                self.refute(base, heir, gap.clone());
                for suspect in suspects {
                    self.condemn(suspect, &gap);
                }
                self.suspect_earlier_gaps(base, seen);
                return gap;
            }
            if base < seen {
                break;
            }
            suspects.push(base);
            heir = base;
        }

        let cause = self.timeline.commits[self.versions[id].step].cause(Flaw::Misfit);
        match self.versions[id].base {
            Base::Preceding(base) => self.refute(base, id, cause.clone()),
            Base::Named(base) => self.dispute(base, &cause),
            _ => {}
        }
        for &suspect in suspects.iter().skip(1) {
            self.dispute(suspect, &cause);
        }
        cause
    }

    /// Any gap since the line was seen may be the one that changed it.
    fn suspect_earlier_gaps(&mut self, mut id: VersionId, seen: VersionId) {
        let mut suspects = Vec::new();
        while id > seen
            && let Base::Preceding(base) = self.versions[id].base
        {
            suspects.push(id);
            if let Some(gap) = self.versions[id].gap(self.timeline, self.versions) {
                for suspect in suspects.drain(..) {
                    if let Some(verdict) = &mut self.verdicts[suspect]
                        && verdict.doubt.is_some()
                    {
                        verdict.doubt = Some(Box::new(gap.clone().untolerated()));
                    }
                }
                if let Some(verdict) = &mut self.verdicts[base] {
                    verdict.is_suspect = true;
                }
            }
            id = base;
        }
    }

    /// The change `by` shows that the version no longer stood at its path.
    pub fn refute(&mut self, id: VersionId, by: VersionId, cause: Cause) {
        let (made, step) = (self.versions[id].step, self.versions[by].step);
        let Some(since) = self.timeline.loose_link_between(made, step) else {
            return self.dispute(id, &cause);
        };
        if let Some(verdict) = &mut self.verdicts[id] {
            let refutation = Refutation { since, by, cause };
            verdict.refutation.get_or_insert(Box::new(refutation));
        }
    }

    fn condemn(&mut self, id: VersionId, cause: &Cause) {
        if let Some(verdict) = &mut self.verdicts[id] {
            verdict.lack.get_or_insert(Box::new(cause.clone()));
            verdict.doubt = Some(Box::new(cause.clone().untolerated()));
        }
    }

    fn dispute(&mut self, id: VersionId, cause: &Cause) {
        if let Some(verdict) = &mut self.verdicts[id] {
            verdict.dispute.get_or_insert(Box::new(cause.clone()));
        }
    }
}
