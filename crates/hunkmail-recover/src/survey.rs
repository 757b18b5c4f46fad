//! A first replay of a whole repository, which gathers the [clues](crate::clues) for a guess.

use std::collections::{BTreeSet, HashMap};

use hunkmail_parse::Record;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::cause::Flaw;
use crate::choice::Finder;
use crate::clues::{Clues, Sweep, address_between};
use crate::content::hunks::Remark;
use crate::content::text::Origin;
use crate::mailed::Content;
use crate::replay::{Observer, Plan, Replay};
use crate::standard::Standard;
use crate::system::System;
use crate::timeline::{Link, Step, Timeline};
use crate::tree::VersionId;
use crate::verdict::Verdict;
use crate::versions::Version;
use hunkmail_commits::error::Result;

/// A shorter line may be in any file by chance.
const SHORTEST_SWEPT_LINE: usize = 24;
/// A line was swept if a missing mail changed it in files of so many names.
const FEWEST_SWEPT_FILES: usize = 2;

/// The clues that bear on the standard. Even a strict export says what a guess would give.
pub fn survey(
    finder: &Finder,
    timeline: &Timeline,
    versions: &[Version],
    standard: Standard,
) -> Result<Clues> {
    let mut surveyor = Surveyor {
        timeline,
        versions,
        clues: Clues::default(),
        last_shown: FxHashMap::default(),
        rewordings: HashMap::new(),
    };
    let lacks_revisions = |link: &Link| matches!(link, Link::Gap(Flaw::RevisionsMissing { .. }));
    let has_gaps = timeline
        .commits
        .iter()
        .any(|commit| lacks_revisions(&commit.link));
    let may_be_respelled = |version: &Version| {
        version.file(timeline).at_mask.is_some()
            || timeline.commits[version.step].system == System::Cvs
    };
    let respells = standard == Standard::Guess && versions.iter().any(may_be_respelled);
    if respells {
        let addresses = finder.archive.people()?.addresses();
        surveyor.clues.addresses.extend(addresses.map(String::from));
    }
    if has_gaps || respells {
        let no_clues = Clues::default();
        let plan = Plan::of_all(timeline, versions, &no_clues, Standard::Strict);
        Replay::run(finder, &plan, &mut surveyor)?;
    }
    Ok(surveyor.finish())
}

struct Surveyor<'t> {
    timeline: &'t Timeline,
    versions: &'t [Version],
    clues: Clues,
    /// The latest commit so far that has each line in any file, by the line's hash.
    last_shown: FxHashMap<u64, Step>,
    /// By the line as it was, in the order of the commits.
    rewordings: HashMap<Vec<u8>, Vec<Rewording<'t>>>,
}

/// A line that was changed a little between two mails, by none that is there.
struct Rewording<'t> {
    file_name: &'t str,
    /// The latest commit before that had the old line, in any file.
    seen: Step,
    found: Step,
}

impl Observer for Surveyor<'_> {
    const BLAMES: bool = false;

    fn commit(&mut self, step: Step, whole: &Record) {
        self.note_addresses(whole);
        for hunk in whole.files.iter().flat_map(|file| &file.hunks) {
            for line in hunk.lines() {
                let text = line.text.as_bytes().trim_ascii();
                if text.len() >= SHORTEST_SWEPT_LINE {
                    self.last_shown.insert(xxh3_64(text), step);
                }
            }
        }
    }

    fn remark(&mut self, version: VersionId, remark: Remark) {
        match remark {
            Remark::Unmasked { masked, clean } => {
                self.clues.clean_lines.insert(masked, clean);
            }
            Remark::OpenEnd { first_seen } => {
                self.clues.open_ends.insert(first_seen);
            }
            Remark::Differs {
                known,
                mailed,
                seen,
            } => self.note_difference(version, known, &mailed, seen),
        }
    }

    fn version(&mut self, _: VersionId, _: &Content, _: &Verdict) -> Result<()> {
        Ok(())
    }
}

impl Surveyor<'_> {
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
                    self.clues.addresses.insert(address);
                }
            }
        }
    }

    fn note_difference(&mut self, version: VersionId, known: Vec<u8>, mailed: &[u8], seen: Origin) {
        if !is_reworded(&known, mailed) {
            return;
        }
        let path = &self.versions[version].file(self.timeline).path;
        let last_shown = self.last_shown.get(&xxh3_64(known.trim_ascii())).copied();
        self.rewordings.entry(known).or_default().push(Rewording {
            file_name: path.rsplit('/').next().unwrap_or_default(),
            seen: last_shown.unwrap_or(self.versions[seen as VersionId].step),
            found: self.versions[version].step,
        });
    }

    fn finish(mut self) -> Clues {
        for (line, rewordings) in self.rewordings {
            if let Some(sweep) = sweep_behind(&rewordings, self.timeline) {
                self.clues.swept_lines.insert(line, sweep);
            }
        }
        self.clues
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
    old.len() >= SHORTEST_SWEPT_LINE && 4 * (start + end) >= 3 * old.len().max(new.len())
}

/// The first gap after which no mail has the old line, before one has the new line in its place.
fn sweep_behind(rewordings: &[Rewording], timeline: &Timeline) -> Option<Sweep> {
    let names: BTreeSet<&str> = rewordings.iter().map(|one| one.file_name).collect();
    if names.len() < FEWEST_SWEPT_FILES {
        return None;
    }
    let first_gap = |one: &Rewording| timeline.loose_link_between(one.seen, one.found);
    let since = rewordings.iter().find_map(first_gap)?;
    let cause = timeline.gap_between(timeline.commits[since].parent?, since)?;
    Some(Sweep { since, cause })
}
