//! How far the mail vouches for a version of a file, at its own commit and at later ones.
//!
//! `cat`, `blame` and `export` all ask [`Verdict::at`], so they give the same files.

use crate::cause::Cause;
use crate::standard::Standard;
use crate::timeline::{Step, Timeline};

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
            Certainty::Unproven(cause) if standard == Standard::Strict => Some(cause),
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
    pub refutations: Vec<Refutation>,
}

/// A later change shows that a mail is missing, which changed the version at some point.
pub struct Refutation {
    /// The first commit at which it may have been changed.
    pub since: Step,
    /// Where the change looked for it.
    pub path: String,
    pub cause: Cause,
}

/// A commit and a path at which a version stands. A copied folder gives it several paths.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub step: Step,
    pub path: &'a str,
    /// The latest commit that copied a folder above it.
    pub copied: Option<Step>,
}

/// The verdicts by version. Only a file that was replayed has one.
pub type Verdicts = Vec<Option<Verdict>>;

impl Verdict {
    /// The certainty that the version is the file in the view.
    pub fn at(&self, timeline: &Timeline, view: View) -> Certainty {
        if let Some(cause) = self.lack.as_deref().or(self.refuted_in(view)) {
            return Certainty::Unknown(cause.clone());
        }
        let doubt = self.doubt.as_deref().cloned();
        let doubt = doubt.or_else(|| self.doubt_of_all_lines(timeline, view));
        match doubt.or_else(|| self.mask.as_deref().cloned()) {
            Some(cause) => Certainty::Unproven(cause),
            None => Certainty::Known,
        }
    }

    pub fn doubt_of_all_lines(&self, timeline: &Timeline, view: View) -> Option<Cause> {
        let of_later_mail = self.refuted_in(view).or(self.dispute.as_deref());
        let gap = timeline.gap_between(self.made, view.step);
        gap.or_else(|| of_later_mail.cloned())
    }

    /// Whether the version meets the standard in some view, if later mail is kind to it.
    pub fn may_meet(&self, standard: Standard) -> bool {
        let is_proven = self.doubt.is_none() && self.mask.is_none() && self.dispute.is_none();
        self.lack.is_none() && (is_proven || standard == Standard::Guess)
    }

    /// The earliest refutation that bears on the view's path, at whichever commit.
    ///
    /// A tag keeps its file when a missing mail changes the original afterwards.
    pub fn refutation_for(&self, view: View) -> Option<&Refutation> {
        let bears_on_view = |refutation: &&Refutation| {
            let before_gap = self.made..refutation.since;
            let is_earlier_copy = view.copied.is_some_and(|step| before_gap.contains(&step));
            refutation.path == view.path || !is_earlier_copy
        };
        let bearing = self.refutations.iter().filter(bears_on_view);
        bearing.min_by_key(|refutation| refutation.since)
    }

    fn refuted_in(&self, view: View) -> Option<&Cause> {
        let refutation = self.refutation_for(view)?;
        (refutation.since <= view.step).then_some(&refutation.cause)
    }
}
