//! Loads the hunks of the wanted versions in order, and makes each from its base.
//!
//! A text is kept only while later versions are still to be made from it, so a replay needs about
//! as much memory as one checkout.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Defect, Id, Record, Status};

use super::assessment::{Assessment, Assessments, Refutation, Strictness};
use super::change::{FileState, REGULAR, ReplayedChange, SUBMODULE, SYMLINK};
use super::corrections::Corrections;
use crate::content::hunks::{self, Observation};
use crate::content::text::FileText;
use crate::error::Result;
use crate::timeline::cause::Flaw;
use crate::timeline::commits::{Timeline, TimelineStep};
use crate::timeline::system::System;
use crate::versions::history::{Base, VersionHistory};
use crate::versions::tree::VersionId;

/// Records are loaded together until they have this many lines, or are this many.
const BATCH_LINES: u64 = 100_000;
const BATCH_RECORDS: usize = 256;

/// What to replay.
pub struct ReplayPlan<'h> {
    pub history: &'h VersionHistory<'h>,
    /// In order, and with the bases of all.
    pub wanted: Vec<VersionId>,
    /// The commits to load, in order: at least those of the wanted versions.
    pub steps: Vec<TimelineStep>,
    pub corrections: Corrections,
    /// With a guess, the listener gets each text in its likeliest spelling.
    pub strictness: Strictness,
    /// Lines must keep their origins even where that takes a comparison.
    pub blames: bool,
}

/// Whoever asked for a replay.
pub trait ReplayListener {
    fn commit(&mut self, _step: TimelineStep, _whole: &Record) {}

    fn observation(&mut self, _version: VersionId, _observation: Observation) {}

    fn version(&mut self, _id: VersionId, _state: &FileState, _so_far: &Assessment) -> Result<()> {
        Ok(())
    }
}

impl<'h> ReplayPlan<'h> {
    /// Every commit, and every version that is a file.
    pub fn of_all(
        history: &'h VersionHistory,
        corrections: Corrections,
        strictness: Strictness,
    ) -> Self {
        let is_file = |id: &VersionId| history[*id].base != Base::NoFile;
        ReplayPlan {
            history,
            wanted: (0..history.versions.len()).filter(is_file).collect(),
            steps: (0..history.timeline.commits.len()).collect(),
            corrections,
            strictness,
            blames: false,
        }
    }

    pub fn run(
        &self,
        archive: &Records,
        listener: &mut dyn ReplayListener,
    ) -> Result<Assessments<'h>> {
        let (history, timeline) = (self.history, self.history.timeline);
        let all_masks = history.versions.iter().map(|own| &own.file.at_mask);
        let masks: BTreeSet<&String> = all_masks.flatten().collect();
        let masks: Vec<String> = masks.into_iter().cloned().collect();

        let mut replay = Replay::new(self);
        let mut wanted = self.wanted.iter().copied().peekable();
        let mut rest = self.steps.as_slice();
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(batch_size(timeline, rest));
            let mut loaded = load(archive, timeline, batch)?.into_iter();
            for &step in batch {
                let parts = timeline.commits[step].records.len();
                let records: Vec<Record> = loaded.by_ref().take(parts).collect();
                let contexts: Vec<usize> = records.iter().map(hunks::context_of).collect();
                listener.commit(step, &records[0]);
                while let Some(id) = wanted.next_if(|id| history[*id].step == step) {
                    let place = history[id].place;
                    let record = &records[place.part];
                    let file = &record.files[place.file];
                    let change = ReplayedChange {
                        id,
                        record,
                        file,
                        defects: record.defects(file),
                        context: contexts[place.part],
                        masks: &masks,
                        blames: self.blames,
                    };
                    replay.make(&change, listener)?;
                }
            }
        }
        Ok(replay.assessments)
    }
}

struct Replay<'p, 'h> {
    plan: &'p ReplayPlan<'h>,
    /// For each version, how many of the wanted ones are still to be made from it.
    dependants: Vec<u32>,
    states: HashMap<VersionId, FileState>,
    assessments: Assessments<'h>,
}

impl<'p, 'h> Replay<'p, 'h> {
    fn new(plan: &'p ReplayPlan<'h>) -> Self {
        let mut dependants = vec![0; plan.history.versions.len()];
        for &id in &plan.wanted {
            if let Some(base) = plan.history[id].base.version() {
                dependants[base] += 1;
            }
        }
        Replay {
            plan,
            dependants,
            states: HashMap::new(),
            assessments: Assessments::new(plan.history),
        }
    }

    fn make(&mut self, change: &ReplayedChange, listener: &mut dyn ReplayListener) -> Result<()> {
        let ReplayedChange { id, file, .. } = *change;
        let version = &self.plan.history[id];
        if let Some(displaced) = version.displaced {
            let named = file.old_revision.as_ref().or(file.old_blob.as_ref());
            let flaw = Flaw::BaseNotMailed(named.cloned().unwrap_or_default());
            self.assessments.refute(displaced, id, change.cause(flaw));
        }
        let before = version.base.version().or(version.displaced);
        let before = before.and_then(|before| self.assessments.get(before));
        let mode_before = before.map_or(REGULAR, |before| before.mode);
        let mode = file.new_mode.unwrap_or(mode_before);

        let start = self.start_of(change);
        let mut observations = Vec::new();
        let state = match mode {
            SUBMODULE => change.unknown(Flaw::Submodule),
            _ => change.apply(start, &mut self.assessments, &mut observations),
        };
        for observation in observations {
            if let Observation::OpenEnd { first_seen } = observation {
                let (first, cause) = (first_seen as VersionId, change.cause(Flaw::LastLineOpen));
                self.assessments.dispute_since(id, first, &cause);
            }
            listener.observation(id, observation);
        }
        if file.status == Status::Deleted {
            return Ok(());
        }

        let assessment = self.assess(&state, mode, change);
        let corrections = &self.plan.corrections;
        let mut given = state.clone();
        if self.plan.strictness == Strictness::Guess
            && (assessment.mask.is_some() || !corrections.open_ends.is_empty())
        {
            given.text = Rc::new(corrections.respell(&state.text, self.plan.history));
        }
        if mode == SYMLINK
            && version.commit.system == System::Subversion
            && let Some(target) = given.text.link_target()
        {
            given.text = Rc::new(target);
        }
        listener.version(id, &given, &assessment)?;
        self.assessments.set(id, assessment);
        if self.dependants[id] > 0 {
            self.states.insert(id, state);
        }
        Ok(())
    }

    /// The file right before the change.
    fn start_of(&mut self, change: &ReplayedChange) -> FileState {
        let version = &self.plan.history[change.id];
        let (base, doubt) = match &version.base {
            Base::Empty | Base::NoFile => return FileState::known(FileText::default()),
            Base::Unknown(flaw) => {
                return FileState {
                    hides_older_lines: version.is_first_mail,
                    ..change.unknown(flaw.clone())
                };
            }
            Base::Named(base) => (*base, None),
            Base::Presumed(base, flaw) => (*base, Some(change.cause(flaw.clone()))),
            Base::Preceding(base) => (*base, self.plan.history.gap_before(change.id)),
        };
        self.dependants[base] -= 1;
        let state = match self.dependants[base] {
            0 => self.states.remove(&base),
            _ => self.states.get(&base).cloned(),
        };
        match (state, doubt) {
            (Some(state), Some(cause)) => state.doubted(cause, change.id),
            (Some(state), None) => state,
            (None, _) => change.unknown(Flaw::StartNotMailed),
        }
    }

    /// What the mail up to the change says of its result.
    fn assess(&self, state: &FileState, mode: u32, change: &ReplayedChange) -> Assessment {
        let history = self.plan.history;
        let version = &history[change.id];
        // mailer.py shows no properties, so nothing tells a link from a file with its text.
        let may_be_link = mode != SYMLINK
            && version.commit.system == System::Subversion
            && state.text.link_target().is_some();
        let dispute = if may_be_link {
            Some(change.cause(Flaw::MayBeLink))
        } else if change.defects.contains(&Defect::AlteredPath) {
            Some(change.cause(Flaw::Masked))
        } else {
            state.lost_line_ends.clone()
        };
        let masked_in = state.text.first_masked().map(|line| line.first_seen);
        let mask = masked_in.map(|id| history[id as VersionId].commit.cause(Flaw::Masked));

        let mut refutations = Vec::new();
        // A file without doubt is a copy from before the gap.
        if let Some(edit) = self.plan.corrections.missed_edit_of(&state.text, history)
            && (edit.since > version.step || state.doubt.is_some())
        {
            refutations.push(Refutation {
                since: edit.since,
                path: change.file.path.clone(),
                cause: edit.cause.clone(),
            });
        }
        Assessment {
            made: version.step,
            mode,
            lack: state.lack.clone().map(Box::new),
            doubt: state.doubt.clone().map(|doubt| Box::new(doubt.cause)),
            mask: mask.map(Box::new),
            dispute: dispute.map(Box::new),
            refutations,
        }
    }
}

fn batch_size(timeline: &Timeline, steps: &[TimelineStep]) -> usize {
    let mut lines = 0;
    for (count, &step) in (1..).zip(steps) {
        for record in &timeline.commits[step].records {
            let (added, removed) = record.line_counts();
            lines += added + removed;
        }
        if lines >= BATCH_LINES || count == BATCH_RECORDS {
            return count;
        }
    }
    steps.len()
}

/// The whole records of the commits, in order.
fn load(archive: &Records, timeline: &Timeline, steps: &[TimelineStep]) -> Result<Vec<Record>> {
    let heads = steps
        .iter()
        .flat_map(|&step| &timeline.commits[step].records);
    let ids: Vec<Id> = heads.map(|head| head.id).collect();
    let records = archive.with_ids(&ids, Detail::Whole)?;
    // Only an engine whose records change while it is open can lose one.
    for (position, id) in ids.iter().enumerate() {
        if records.get(position).is_none_or(|record| record.id != *id) {
            return Err(hunkmail_commits::Error::NotFound(id.to_string()).into());
        }
    }
    Ok(records)
}
