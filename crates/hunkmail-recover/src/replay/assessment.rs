//! How far the mail vouches for a version of a file, at its own commit and at later ones.
//!
//! `cat`, `blame` and `export` all ask [`Assessment::certainty`], so they give the same files. An
//! assessment is final only when all is replayed, since a later change may show that a mail is missing.

use crate::timeline::cause::{Flaw, FlawInCommit};
use crate::timeline::commits::{Timeline, TimelineStep};
use crate::versions::history::{Base, VersionHistory};
use crate::versions::tree::VersionId;

/// Which files count as recovered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Only those that are known.
    Strict,
    /// Also those that are unproven, in their likeliest spelling.
    Guess,
}

/// How far the records vouch for a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// Every change to it was mailed whole, or later mail, a blob id or the repository proves it.
    Known,
    /// Every line is there and every hunk fits, but a missing mail or an archive may have changed it.
    Unproven(FlawInCommit),
    /// Some of it is missing.
    Unknown(FlawInCommit),
}

impl Certainty {
    /// Why the file does not count as recovered.
    pub fn shortfall(&self, strictness: Strictness) -> Option<&FlawInCommit> {
        match self {
            Certainty::Unknown(cause) => Some(cause),
            Certainty::Unproven(cause) if strictness == Strictness::Strict => Some(cause),
            Certainty::Unproven(_) | Certainty::Known => None,
        }
    }
}

/// What is kept of a version after its text is dropped.
pub struct Assessment {
    /// Its own commit.
    pub made: TimelineStep,
    pub mode: u32,
    /// Why some of it is missing.
    pub lack: Option<Box<FlawInCommit>>,
    /// Why the lines that no hunk has shown since may be wrong.
    pub doubt: Option<Box<FlawInCommit>>,
    /// Where its first masked line came from.
    pub mask: Option<Box<FlawInCommit>>,
    /// Why all its lines are in doubt, as when a later mail disagrees with it.
    pub dispute: Option<Box<FlawInCommit>>,
    pub refutations: Vec<Refutation>,
}

/// A later change shows that a mail is missing, which changed the version at some point.
pub struct Refutation {
    /// The first commit at which it may have been changed.
    pub since: TimelineStep,
    /// Where the change looked for it.
    pub path: String,
    pub cause: FlawInCommit,
}

/// A commit and a path at which a version stands. A copied folder gives it several paths.
#[derive(Clone, Copy)]
pub struct PathAtCommit<'a> {
    pub step: TimelineStep,
    pub path: &'a str,
    /// The latest commit that copied a folder above it.
    pub copied: Option<TimelineStep>,
}

impl Assessment {
    /// The certainty that the version is the file there.
    pub fn certainty(&self, timeline: &Timeline, at: PathAtCommit) -> Certainty {
        if let Some(cause) = self.lack.as_deref().or(self.refuted(at)) {
            return Certainty::Unknown(cause.clone());
        }
        let doubt = self.doubt.as_deref().cloned();
        let doubt = doubt.or_else(|| self.doubt_of_all_lines(timeline, at));
        match doubt.or_else(|| self.mask.as_deref().cloned()) {
            Some(cause) => Certainty::Unproven(cause),
            None => Certainty::Known,
        }
    }

    pub fn doubt_of_all_lines(
        &self,
        timeline: &Timeline,
        at: PathAtCommit,
    ) -> Option<FlawInCommit> {
        let of_later_mail = self.refuted(at).or(self.dispute.as_deref());
        let gap = timeline.gap_between(self.made, at.step);
        gap.or_else(|| of_later_mail.cloned())
    }

    /// Whether the version counts as recovered somewhere, unless later mail takes that back.
    pub fn may_count(&self, strictness: Strictness) -> bool {
        let is_proven = self.doubt.is_none() && self.mask.is_none() && self.dispute.is_none();
        self.lack.is_none() && (is_proven || strictness == Strictness::Guess)
    }

    /// The earliest refutation that bears on the path, at whichever commit.
    ///
    /// A tag keeps its file when a missing mail changes the original afterwards.
    pub fn refutation_for(&self, at: PathAtCommit) -> Option<&Refutation> {
        let bears_on_path = |refutation: &&Refutation| {
            let before_gap = self.made..refutation.since;
            let is_earlier_copy = at.copied.is_some_and(|step| before_gap.contains(&step));
            refutation.path == at.path || !is_earlier_copy
        };
        let bearing = self.refutations.iter().filter(bears_on_path);
        bearing.min_by_key(|refutation| refutation.since)
    }

    fn refuted(&self, at: PathAtCommit) -> Option<&FlawInCommit> {
        let refutation = self.refutation_for(at)?;
        (refutation.since <= at.step).then_some(&refutation.cause)
    }
}

/// The assessment of each version that was replayed, and the ways in which a later change revises
/// them.
pub struct Assessments<'h> {
    history: &'h VersionHistory<'h>,
    by_version: Vec<Option<Assessment>>,
}

impl<'h> Assessments<'h> {
    pub fn new(history: &'h VersionHistory<'h>) -> Assessments<'h> {
        Assessments {
            history,
            by_version: history.versions.iter().map(|_| None).collect(),
        }
    }

    pub fn get(&self, id: VersionId) -> Option<&Assessment> {
        self.by_version[id].as_ref()
    }

    pub fn set(&mut self, id: VersionId, assessment: Assessment) {
        self.by_version[id] = Some(assessment);
    }

    /// Why the change's hunks do not fit at a line that the version `seen` was the last to show.
    ///
    /// If mail is missing since then, the file is wrong at least from the latest gap on. If none is,
    /// one of the two mails is damaged.
    pub fn explain_misfit(&mut self, id: VersionId, seen: VersionId) -> FlawInCommit {
        let history = self.history;
        let mut since_gap: Vec<VersionId> = Vec::new();
        let mut later = id;
        while later > seen
            && let Base::Preceding(base) = history[later].base
        {
            if let Some(gap) = history.gap_before(later) {
                self.refute(base, later, gap.clone());
                for wrong in since_gap {
                    if let Some(assessment) = &mut self.by_version[wrong] {
                        assessment.lack.get_or_insert(Box::new(gap.clone()));
                        assessment.doubt = Some(Box::new(gap.clone()));
                    }
                }
                return gap;
            }
            since_gap.push(base);
            later = base;
        }

        let cause = history[id].commit.cause(Flaw::Misfit);
        match history[id].base {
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
    pub fn dispute_since(&mut self, id: VersionId, first: VersionId, cause: &FlawInCommit) {
        let mut later = id;
        while let Some(base) = self.history[later].base.version()
            && base >= first
        {
            self.dispute(base, cause);
            // A blob id has vouched for all before it.
            if self.history[base].file.new_blob.is_some() {
                break;
            }
            later = base;
        }
    }

    /// The change `by` shows that the version no longer stood at its path.
    pub fn refute(&mut self, id: VersionId, by: VersionId, cause: FlawInCommit) {
        let (history, file) = (self.history, self.history[by].file);
        let (made, step) = (history[id].step, history[by].step);
        let Some(since) = history.timeline.possible_gap_between(made, step) else {
            return self.dispute(id, &cause);
        };
        let path = file.old_path.as_ref().unwrap_or(&file.path).clone();
        if let Some(assessment) = &mut self.by_version[id] {
            let refutation = Refutation { since, path, cause };
            assessment.refutations.push(refutation);
        }
    }

    fn dispute(&mut self, id: VersionId, cause: &FlawInCommit) {
        if let Some(assessment) = &mut self.by_version[id] {
            assessment.dispute.get_or_insert(Box::new(cause.clone()));
        }
    }
}
