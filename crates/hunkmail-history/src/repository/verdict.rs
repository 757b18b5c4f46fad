//! How far the mail vouches for a version of a file, at its own commit and at later ones.

use super::cause::Cause;
use super::timeline::{Step, Timeline};
use super::tree::VersionId;

/// How far the mail vouches for a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// Every change to it was mailed whole, or a blob id proves it.
    Known,
    /// Every line is there and every hunk fits, but a missing mail or an archive may have changed it.
    Unproven(Cause),
    /// Some of it is missing.
    Unknown(Cause),
}

/// Which files count as recovered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standard {
    /// Only those that are known.
    Strict,
    /// Also those that are unproven.
    AsMailed,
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

    /// An earlier cause stays.
    pub(super) fn doubted(self, cause: Option<Cause>) -> Certainty {
        match (self, cause) {
            (Certainty::Known, Some(cause)) => Certainty::Unproven(cause),
            (certainty, _) => certainty,
        }
    }
}

/// What is kept of a version after its text is dropped.
pub struct Verdict {
    /// At its own commit.
    pub certainty: Certainty,
    pub mode: u32,
    pub refutation: Option<Box<Refutation>>,
}

/// A later change shows that a mail is missing, which changed the version at some point.
pub struct Refutation {
    /// The first commit at which it may have been changed.
    pub since: Step,
    /// The change that showed it.
    pub by: VersionId,
    pub cause: Cause,
}

impl Verdict {
    /// The certainty that the version, made at `made`, is still the file at `step`.
    pub fn at(&self, timeline: &Timeline, made: Step, step: Step) -> Certainty {
        if let Some(refutation) = &self.refutation
            && refutation.since <= step
            && !matches!(self.certainty, Certainty::Unknown(_))
        {
            return Certainty::Unknown(refutation.cause.clone());
        }
        self.certainty
            .clone()
            .doubted(timeline.gap_between(made, step))
    }
}
