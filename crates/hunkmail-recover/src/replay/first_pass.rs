//! A first replay of a whole repository, which finds the corrections for a guess.

use std::collections::{BTreeSet, HashMap};

use hunkmail_engine::Records;
use hunkmail_parse::Record;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::assessment::Strictness;
use super::corrections::{Corrections, MissedEdit, address_between};
use super::run::{ReplayListener, ReplayPlan};
use crate::content::hunks::Observation;
use crate::error::Result;
use crate::timeline::cause::Flaw;
use crate::timeline::commits::{Continuity, Timeline, TimelineCommit, TimelineStep};
use crate::timeline::system::System;
use crate::versions::history::{FileVersion, VersionHistory};
use crate::versions::tree::VersionId;

/// A shorter line may be in any file by chance.
const SHORTEST_TELLING_LINE: usize = 24;
/// A missing mail is taken to have changed a line everywhere if it did in files of so many names.
const FEWEST_EDITED_FILES: usize = 2;

/// Even a strict export needs some, to say what a guess would give.
pub fn find_corrections(
    archive: &Records,
    history: &VersionHistory,
    strictness: Strictness,
) -> Result<Corrections> {
    let mut pass = FirstPass {
        history,
        corrections: Corrections::default(),
        last_shown: FxHashMap::default(),
        rewordings: HashMap::new(),
    };
    let lacks_revisions = |commit: &TimelineCommit| {
        matches!(
            commit.continuity,
            Continuity::Gap(Flaw::RevisionsMissing { .. })
        )
    };
    let may_be_respelled =
        |own: &FileVersion| own.file.at_mask.is_some() || own.commit.system == System::Cvs;
    let respells = strictness == Strictness::Guess && history.versions.iter().any(may_be_respelled);
    if respells {
        let addresses = archive.people()?.addresses().map(String::from);
        pass.corrections.addresses.extend(addresses);
    }
    if respells || history.timeline.commits.iter().any(lacks_revisions) {
        let plan = ReplayPlan::of_all(history, Corrections::default(), Strictness::Strict);
        plan.run(archive, &mut pass)?;
    }
    for (line, rewordings) in pass.rewordings {
        if let Some(edit) = missed_edit_behind(&rewordings, history.timeline) {
            pass.corrections.missed_edits.insert(line, edit);
        }
    }
    Ok(pass.corrections)
}

struct FirstPass<'t> {
    history: &'t VersionHistory<'t>,
    corrections: Corrections,
    /// The latest commit so far that has each line in any file, by the line's hash.
    last_shown: FxHashMap<u64, TimelineStep>,
    /// By the line as it was, in the order of the commits.
    rewordings: HashMap<Vec<u8>, Vec<Rewording<'t>>>,
}

/// A line that was changed a little between two mails, by none that is there.
struct Rewording<'t> {
    file_name: &'t str,
    /// The latest commit before that had the old line, in any file.
    seen: TimelineStep,
    found: TimelineStep,
}

impl ReplayListener for FirstPass<'_> {
    fn commit(&mut self, step: TimelineStep, whole: &Record) {
        self.note_addresses(whole);
        for hunk in whole.files.iter().flat_map(|file| &file.hunks) {
            for line in hunk.lines() {
                let text = line.text.as_bytes().trim_ascii();
                if text.len() >= SHORTEST_TELLING_LINE {
                    self.last_shown.insert(xxh3_64(text), step);
                }
            }
        }
    }

    fn observation(&mut self, version: VersionId, observation: Observation) {
        match observation {
            Observation::Unmasked { masked, clean } => {
                self.corrections.clean_lines.insert(masked, clean);
            }
            Observation::OpenEnd { first_seen } => {
                self.corrections.open_ends.insert(first_seen);
            }
            Observation::Differs {
                known,
                mailed,
                seen,
            } => self.note_difference(version, known, &mailed, seen as VersionId),
        }
    }
}

impl FirstPass<'_> {
    fn note_addresses(&mut self, whole: &Record) {
        let people = [&whole.author, &whole.committer, &whole.sender];
        let addresses = people
            .into_iter()
            .filter_map(|person| person.email.as_ref());
        let hunks = whole.files.iter().flat_map(|file| &file.hunks);
        let texts = [&whole.to, &whole.cc, &whole.message]
            .into_iter()
            .chain(addresses);
        let lines = hunks.flat_map(|hunk| hunk.lines()).map(|line| line.text);
        for text in texts.map(String::as_str).chain(lines) {
            for (at, _) in text.match_indices('@') {
                let address = address_between(&text[..at], &text[at + 1..]);
                if !address.starts_with('@') && !address.ends_with('@') {
                    self.corrections.addresses.insert(address);
                }
            }
        }
    }

    fn note_difference(
        &mut self,
        version: VersionId,
        known: Vec<u8>,
        mailed: &[u8],
        seen: VersionId,
    ) {
        if !is_reworded(&known, mailed) {
            return;
        }
        let path = &self.history[version].file.path;
        let last_shown = self.last_shown.get(&xxh3_64(known.trim_ascii())).copied();
        self.rewordings.entry(known).or_default().push(Rewording {
            file_name: path.rsplit('/').next().unwrap_or_default(),
            seen: last_shown.unwrap_or(self.history[seen].step),
            found: self.history[version].step,
        });
    }
}

/// Whether the two are mostly the same. If the hunks had only slipped, they would be any two lines.
fn is_reworded(old: &[u8], new: &[u8]) -> bool {
    let is_same = |(old, new): &(&u8, &u8)| old == new;
    let (old, new) = (old.trim_ascii(), new.trim_ascii());
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(is_same)
        .count();
    old.len() >= SHORTEST_TELLING_LINE && 4 * (start + end) >= 3 * old.len().max(new.len())
}

/// The first gap after which no mail has the old line, before one has the new line in its place.
fn missed_edit_behind(rewordings: &[Rewording], timeline: &Timeline) -> Option<MissedEdit> {
    let names: BTreeSet<&str> = rewordings.iter().map(|one| one.file_name).collect();
    if names.len() < FEWEST_EDITED_FILES {
        return None;
    }
    let first_gap = |one: &Rewording| timeline.possible_gap_between(one.seen, one.found);
    let since = rewordings.iter().find_map(first_gap)?;
    let cause = timeline.commits[since].gap()?;
    Some(MissedEdit { since, cause })
}
