//! Loads the hunks of some versions in order, applies them, and judges how certain each result is.

use std::collections::HashMap;
use std::rc::Rc;

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Id, Record, Status};

use crate::cause::{Cause, Flaw};
use crate::choice::Finder;
use crate::clues::Clues;
use crate::content::hunks::{self, Misfit, Reading, Remark};
use crate::content::text::{Added, Origin, Text};
use crate::content::{origins, proof};
use crate::hindsight::Hindsight;
use crate::mailed::{Content, Mailed, REGULAR, SUBMODULE, SYMLINK, changed_binary, link_target};
use crate::standard::Standard;
use crate::system::System;
use crate::timeline::{Step, Timeline};
use crate::tree::VersionId;
use crate::verdict::{Refutation, Verdict, Verdicts};
use crate::versions::{Base, Version};
use hunkmail_commits::error::{Error, Result};

/// Records are loaded together until they have this many lines, or are this many.
const BATCH_LINES: u64 = 100_000;
const BATCH_RECORDS: usize = 256;

/// Whoever asked for a replay.
pub trait Observer {
    /// Whether lines must keep their origins even where that takes a comparison.
    const BLAMES: bool;

    fn commit(&mut self, _step: Step, _whole: &Record) {}

    fn remark(&mut self, _version: VersionId, _remark: Remark) {}

    fn version(&mut self, version: VersionId, content: &Content, verdict: &Verdict) -> Result<()>;
}

pub struct Replay<'t> {
    timeline: &'t Timeline,
    versions: &'t [Version],
    clues: &'t Clues,
    standard: Standard,
    masks: Vec<String>,
    /// Those of the change that is being made.
    remarks: Vec<Remark>,
    /// For each version, how many of the wanted ones are still to be made from it.
    heirs: Vec<u32>,
    contents: HashMap<VersionId, Content>,
    verdicts: Verdicts,
}

impl<'t> Replay<'t> {
    /// The verdicts, by version. Only those that the plan wants have one.
    pub fn run<O: Observer>(
        finder: &Finder,
        plan: &Plan<'t>,
        observer: &mut O,
    ) -> Result<Verdicts> {
        let mut replay = Replay::new(plan);
        let mut wanted = plan.wanted.iter().copied().peekable();
        let mut rest = plan.steps.as_slice();
        while !rest.is_empty() {
            finder.check_deadline()?;
            let batch;
            (batch, rest) = rest.split_at(batch_size(plan.timeline, rest));
            let mut loaded = load(finder.archive, plan.timeline, batch)?.into_iter();
            for &step in batch {
                let parts = plan.timeline.commits[step].records.len();
                let records: Vec<Record> = loaded.by_ref().take(parts).collect();
                let contexts: Vec<usize> = records.iter().map(hunks::context_of).collect();
                observer.commit(step, &records[0]);
                while let Some(id) = wanted.next_if(|id| plan.versions[*id].step == step) {
                    let change = plan.versions[id].change;
                    let mailed = Mailed {
                        id,
                        record: &records[change.part],
                        file: &records[change.part].files[change.file],
                        context: contexts[change.part],
                        blames: O::BLAMES,
                    };
                    replay.make(&mailed, observer)?;
                }
            }
        }
        Ok(replay.verdicts)
    }

    fn new(plan: &Plan<'t>) -> Replay<'t> {
        let mut heirs = vec![0; plan.versions.len()];
        for &id in &plan.wanted {
            if let Some(base) = plan.versions[id].base.version() {
                heirs[base] += 1;
            }
        }
        let mut masks = Vec::new();
        for version in plan.versions {
            if let Some(mask) = &version.file(plan.timeline).at_mask
                && !masks.contains(mask)
            {
                masks.push(mask.clone());
            }
        }
        Replay {
            timeline: plan.timeline,
            versions: plan.versions,
            clues: plan.clues,
            standard: plan.standard,
            masks,
            remarks: Vec::new(),
            heirs,
            contents: HashMap::new(),
            verdicts: plan.versions.iter().map(|_| None).collect(),
        }
    }

    fn make(&mut self, mailed: &Mailed, observer: &mut impl Observer) -> Result<()> {
        let Mailed { id, file, .. } = *mailed;
        let version = &self.versions[id];
        if let Some(displaced) = version.displaced {
            let named = file.old_revision.as_ref().or(file.old_blob.as_ref());
            let flaw = Flaw::BaseNotMailed(named.cloned().unwrap_or_default());
            self.hindsight().refute(displaced, id, mailed.cause(flaw));
        }
        let mode_before = version
            .base
            .version()
            .or(version.displaced)
            .and_then(|before| {
                let verdict = self.verdicts[before].as_ref()?;
                Some(verdict.mode)
            });
        let mode = file.new_mode.or(mode_before).unwrap_or(REGULAR);

        let start = self.start_of(mailed);
        let content = match mode {
            SUBMODULE => mailed.unknown(Flaw::Submodule),
            _ => self.changed(start, mailed),
        };
        for remark in std::mem::take(&mut self.remarks) {
            if let Remark::OpenEnd { first_seen } = remark {
                let cause = mailed.cause(Flaw::LastLineOpen);
                self.hindsight()
                    .dispute_since(id, first_seen as VersionId, &cause);
            }
            observer.remark(id, remark);
        }
        if file.status == Status::Deleted {
            return Ok(());
        }
        let verdict = self.verdict_on(&content, mode, mailed);
        let mut given = content.clone();
        if self.standard == Standard::Guess
            && (verdict.mask.is_some() || !self.clues.open_ends.is_empty())
        {
            let mask_of = |id: Origin| {
                self.versions[id as VersionId]
                    .file(self.timeline)
                    .at_mask
                    .as_deref()
            };
            given.text = Rc::new(self.clues.respell(&content.text, mask_of));
        }
        if mode == SYMLINK
            && System::of(mailed.record) == System::Subversion
            && let Some(target) = link_target(&given.text)
        {
            given.text = Rc::new(target);
        }
        observer.version(id, &given, &verdict)?;
        self.verdicts[id] = Some(verdict);
        if self.heirs[id] > 0 {
            self.contents.insert(id, content);
        }
        Ok(())
    }

    /// What the mail up to the change says of its result.
    fn verdict_on(&self, content: &Content, mode: u32, mailed: &Mailed) -> Verdict {
        // mailer.py shows no properties, so nothing tells a link from a file with its text.
        let may_be_link = mode != SYMLINK
            && System::of(mailed.record) == System::Subversion
            && link_target(&content.text).is_some();
        let dispute = if may_be_link {
            Some(mailed.cause(Flaw::MayBeLink))
        } else if mailed.file.path_may_be_altered() {
            Some(mailed.cause(Flaw::Masked))
        } else {
            content.lost_line_ends.clone()
        };
        let doubt = content.doubt.as_ref();
        let mut verdict = Verdict {
            made: self.versions[mailed.id].step,
            mode,
            lack: content.lack.clone().map(Box::new),
            doubt: doubt.map(|doubt| Box::new(doubt.cause.clone())),
            mask: self.mask_in(&content.text).map(Box::new),
            dispute: dispute.map(Box::new),
            refutations: Vec::new(),
        };
        let step_of = |id: Origin| self.versions[id as VersionId].step;
        // A file without doubt is a copy from before the gap.
        if let Some(sweep) = self.clues.sweep_of(&content.text, step_of)
            && (sweep.since > verdict.made || doubt.is_some())
        {
            verdict.refutations.push(Refutation {
                since: sweep.since,
                path: mailed.file.path.clone(),
                cause: sweep.cause.clone(),
            });
        }
        verdict
    }

    /// The file right before the change.
    fn start_of(&mut self, mailed: &Mailed) -> Content {
        let version = &self.versions[mailed.id];
        let (base, doubt) = match &version.base {
            Base::Empty | Base::NoFile => return Content::known(Text::default()),
            Base::Unknown(flaw) => {
                return Content {
                    hides_older_lines: version.is_first_mail,
                    ..mailed.unknown(flaw.clone())
                };
            }
            Base::Named(base) => (*base, None),
            Base::Presumed(base, flaw) => (*base, Some(mailed.cause(flaw.clone()))),
            Base::Preceding(base) => (*base, version.gap(self.timeline, self.versions)),
        };
        self.heirs[base] -= 1;
        let content = match self.heirs[base] {
            0 => self.contents.remove(&base),
            _ => self.contents.get(&base).cloned(),
        };
        match (content, doubt) {
            (Some(content), Some(cause)) => content.doubted(cause, mailed.id),
            (Some(content), None) => content,
            (None, _) => mailed.unknown(Flaw::StartNotMailed),
        }
    }

    fn changed(&mut self, start: Content, mailed: &Mailed) -> Content {
        let file = mailed.file;
        let lost_line_ends = self.lost_line_ends(&start, mailed);
        let mut content = if let Some(flaw) = mailed.lack() {
            mailed.unknown(flaw)
        } else if let Some(patch) = &file.binary_patch {
            changed_binary(start, patch, mailed)
        } else if file.hunks.is_empty() {
            start
        } else {
            self.patched(start, mailed)
        };
        content.lost_line_ends = lost_line_ends;

        if let Some(id) = mailed.blob_id()
            && content.text.is_whole()
        {
            return match proof::proven(Rc::unwrap_or_clone(content.text), id, &self.masks) {
                Some(text) => Content::known(text),
                None => mailed.unknown(Flaw::WrongBlob),
            };
        }
        if mailed.is_reconstructed() {
            return mailed.unknown(Flaw::Reconstructed);
        }
        if mailed.may_be_damaged() {
            return content.doubted(mailed.cause(Flaw::Reconstructed), mailed.id + 1);
        }
        content
    }

    /// Why the result has other line ends than the mail shows. Most mail servers take carriage
    /// returns away, which only a change of line ends gives away.
    fn lost_line_ends(&mut self, start: &Content, mailed: &Mailed) -> Option<Cause> {
        let mut hunks = mailed.file.hunks.iter();
        if hunks.any(|hunk| hunk.text.contains('\r')) || mailed.blob_id().is_some() {
            return None;
        }
        let cause = || mailed.cause(Flaw::LineEndsLost);
        let is_converted = hunks::replaces_lines_with_themselves(mailed.file);
        if is_converted {
            self.hindsight().dispute_since(mailed.id, 0, &cause());
        }
        match mailed.eol_style() {
            Some("native" | "LF") => None,
            Some(_) if !mailed.file.hunks.is_empty() => Some(cause()),
            // Nothing tells which side had them.
            _ if is_converted => Some(cause()),
            _ => start.lost_line_ends.clone(),
        }
    }

    fn patched(&mut self, start: Content, mailed: &Mailed) -> Content {
        let file = mailed.file;
        let reading = Reading {
            origin: mailed.id as Origin,
            context: mailed.context,
            known_masks: &self.masks,
            is_cvs: System::of(mailed.record) == System::Cvs,
            revealed: match start.hides_older_lines {
                true => Added::BeforeMail,
                false => Added::Untraced,
            },
        };
        if mailed.shows_file_as_new() {
            let Ok(mut text) = hunks::apply(&Text::default(), file, &reading, &mut Vec::new())
            else {
                return mailed.unknown(Flaw::DiffIncomplete);
            };
            if mailed.blames && file.old_path.is_some() {
                origins::inherit(&mut text, &start.text);
            }
            if mailed.may_lack_last_lines() {
                text.end_seen = None;
                return Content::known(text).doubted(mailed.cause(Flaw::Masked), mailed.id);
            }
            return Content::known(text);
        }

        let seen = match hunks::apply(&start.text, file, &reading, &mut self.remarks) {
            Ok(text) => return start.patched_to(text),
            Err(Misfit { seen }) => seen as VersionId,
        };
        let reading = Reading {
            revealed: Added::Untraced,
            ..reading
        };
        let Ok(alone) = hunks::apply(&Text::unseen(), file, &reading, &mut Vec::new()) else {
            return mailed.unknown(Flaw::DiffIncomplete);
        };
        let cause = self.hindsight().misfit(mailed.id, seen);
        Content {
            lack: (!alone.is_whole()).then_some(cause),
            text: Rc::new(alone),
            doubt: None,
            lost_line_ends: None,
            hides_older_lines: false,
        }
    }

    fn hindsight(&mut self) -> Hindsight<'_> {
        Hindsight {
            timeline: self.timeline,
            versions: self.versions,
            verdicts: &mut self.verdicts,
        }
    }

    fn mask_in(&self, text: &Text) -> Option<Cause> {
        let line = text.first_masked()?;
        let version = &self.versions[line.first_seen as VersionId];
        Some(self.timeline.commits[version.step].cause(Flaw::Masked))
    }
}

/// What to replay.
pub struct Plan<'t> {
    pub timeline: &'t Timeline,
    pub versions: &'t [Version],
    /// In order, and with the bases of all.
    pub wanted: Vec<VersionId>,
    /// The commits to load, in order: at least those of the wanted versions.
    pub steps: Vec<Step>,
    pub clues: &'t Clues,
    /// With a guess, the observer gets each text in its likeliest spelling.
    pub standard: Standard,
}

impl<'t> Plan<'t> {
    /// Every commit, and every version that is a file.
    pub fn of_all(
        timeline: &'t Timeline,
        versions: &'t [Version],
        clues: &'t Clues,
        standard: Standard,
    ) -> Plan<'t> {
        let is_file = |id: &VersionId| versions[*id].base != Base::NoFile;
        Plan {
            timeline,
            versions,
            wanted: (0..versions.len()).filter(is_file).collect(),
            steps: (0..timeline.commits.len()).collect(),
            clues,
            standard,
        }
    }
}

fn batch_size(timeline: &Timeline, steps: &[Step]) -> usize {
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
fn load(archive: &Records, timeline: &Timeline, steps: &[Step]) -> Result<Vec<Record>> {
    let heads = steps
        .iter()
        .flat_map(|&step| &timeline.commits[step].records);
    let ids: Vec<Id> = heads.map(|head| head.id).collect();
    let records = archive.with_ids(&ids, Detail::Whole)?;
    // Only an engine whose records change while it is open can lose one.
    match ids
        .iter()
        .zip(&records)
        .find(|(id, record)| **id != record.id)
    {
        None if records.len() == ids.len() => Ok(records),
        None => Err(Error::NotFound(ids[records.len()].to_string())),
        Some((id, _)) => Err(Error::NotFound(id.to_string())),
    }
}
