//! How far the mail vouches for a version of a file, at its own commit and at later ones.

use super::cause::Cause;
use super::standard::Standard;
use super::timeline::{Step, Timeline};
use super::tree::VersionId;

/// How far the mail vouches for a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// Every change to it was mailed whole, or later mail or a blob id proves it.
    Known,
    /// Every line is there and every hunk fits, but a missing mail or an archive may have changed it.
    Unproven(Cause),
    /// Some of it is missing.
    Unknown(Cause),
}

impl Certainty {
    /// Why the file does not meet the standard.
    pub fn shortfall(&self, standard: Standard) -> Option<&Cause> {
        match self {
            Certainty::Unknown(cause) => Some(cause),
            Certainty::Unproven(cause) if cause.admitted_by > standard => Some(cause),
            Certainty::Unproven(_) | Certainty::Known => None,
        }
    }
}

/// What is kept of a version after its text is dropped.
pub struct Verdict {
    /// Its own commit.
    pub made: Step,
    pub mode: u32,
    /// Why some of it is missing.
    pub lack: Option<Box<Cause>>,
    /// Why the lines that no hunk has shown since may be wrong.
    pub doubt: Option<Box<Cause>>,
    /// Where its first masked line came from.
    pub mask: Option<Box<Cause>>,
    /// Why all its lines are in doubt, as when a later mail disagrees with it.
    pub dispute: Option<Box<Cause>>,
    pub refutation: Option<Box<Refutation>>,
    /// The later changes that fitted it in spite of a gap.
    pub fits: Vec<Fit>,
    /// Hunks did not fit some later version, and a gap after this one may be why.
    pub is_suspect: bool,
}

/// A later change shows that a mail is missing, which changed the version at some point.
pub struct Refutation {
    /// The first commit at which it may have been changed.
    pub since: Step,
    /// The change that showed it.
    pub by: VersionId,
    pub cause: Cause,
}

/// A commit and a path at which a version stands. A copied folder gives it several paths.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub step: Step,
    pub path: &'a str,
    /// The commit that copied it there, with its folder.
    pub copied: Option<Step>,
}

/// A change whose hunks fitted the version.
pub struct Fit {
    pub step: Step,
    pub path: String,
}

/// The reasons to doubt a version in some view, by the lines that they bear on.
pub struct Doubts {
    pub of_old_lines: Option<Cause>,
    pub of_masked_lines: Option<Cause>,
    pub of_all_lines: Option<Cause>,
}

impl Verdict {
    /// The certainty that the version is the file in the view.
    pub fn at(&self, timeline: &Timeline, view: View) -> Certainty {
        if let Some(cause) = self.lack.as_deref().or(self.refuted_at(view.step)) {
            return Certainty::Unknown(cause.clone());
        }
        let doubts = self.doubts(timeline, view);
        let of_gaps = Cause::graver(doubts.of_old_lines, doubts.of_all_lines);
        match Cause::graver(of_gaps, doubts.of_masked_lines) {
            Some(cause) => Certainty::Unproven(cause),
            None => Certainty::Known,
        }
    }

    pub fn doubts(&self, timeline: &Timeline, view: View) -> Doubts {
        let mut gap = timeline.gap_between(self.made, view.step);
        if gap.is_some() && !self.is_bridged(timeline, view) {
            gap = gap.map(Cause::untolerated);
        }
        let of_later_mail = self.refuted_at(view.step).or(self.dispute.as_deref());
        Doubts {
            of_old_lines: self.doubt.as_deref().cloned(),
            of_masked_lines: self.mask.as_deref().cloned(),
            of_all_lines: Cause::graver(gap, of_later_mail.cloned().map(Cause::untolerated)),
        }
    }

    /// Whether the version meets the standard in some view, if later mail is kind to it.
    pub fn may_meet(&self, standard: Standard) -> bool {
        let mut doubts = [&self.doubt, &self.mask].into_iter().flatten();
        self.lack.is_none() && doubts.all(|cause| cause.admitted_by <= standard)
    }

    /// Whether some commit after the view's last gap takes the version for the file.
    fn is_bridged(&self, timeline: &Timeline, view: View) -> bool {
        let is_ahead = |fit: &Fit| fit.step > view.step && fit.path == view.path;
        let is_after_gaps = |copied| timeline.gap_between(copied, view.step).is_none();
        !self.is_suspect
            && (self.fits.iter().any(is_ahead) || view.copied.is_some_and(is_after_gaps))
    }

    fn refuted_at(&self, step: Step) -> Option<&Cause> {
        let refutation = self.refutation.as_ref()?;
        (refutation.since <= step).then_some(&refutation.cause)
    }
}
