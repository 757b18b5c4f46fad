//! `check`: verifies every checksum, then compares the index with a fresh reading of the sources.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_engine::stored::primary::Fidelity;
use hunkmail_parse::{Id, Source, parse_mail_at};
use hunkmail_sources::RawMail;
use xxhash_rust::xxh3::Xxh3Builder;

use super::problem::InputProblem;
use super::survey::{FoundInput, ObstacleKind, Survey};
use crate::derivation::source_of;
use crate::embedded::EmbeddedIndex;
use crate::error::Result;

/// A way in which the index and the sources disagree.
#[derive(Debug)]
pub enum Mismatch {
    /// A source could not be read, so it could not be compared.
    Unreadable(String),
    /// A file has records that the index lacks, or the index has some that the file no longer does.
    File {
        /// Relative to the archive, if it is inside it.
        path: PathBuf,
        /// Records only in the file.
        missing: usize,
        /// Records only in the index.
        stale: usize,
    },
}

/// One copy of a record, small enough to keep millions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CopyKey {
    /// A hash of its place in its file, and of its list.
    place: u64,
    /// `None` for an archive's copy, whose record may live under the id of the delivered mail.
    id: Option<Id>,
}

type CopyKeys = HashSet<CopyKey>;

fn place_hash(source: &Source) -> u64 {
    Xxh3Builder::new().hash_one((&source.member, source.offset, &source.list))
}

impl EmbeddedIndex {
    /// Fails if the index is damaged. Otherwise says where it differs from the sources.
    pub fn check(&self) -> Result<Vec<Mismatch>> {
        self.snapshot.verify()?;
        self.archive.aliases().all()?;
        let mut indexed: HashMap<PathBuf, CopyKeys> = HashMap::new();
        let mut loader = self.snapshot.loader();
        for row in 0..self.snapshot.manifest.rows() {
            let entry = loader.entry(row)?.clone();
            for copy in &entry.copies {
                let source = loader.source(copy)?;
                let (place, id) = (place_hash(&source), Some(entry.id));
                let in_file = indexed.entry(source.path).or_default();
                in_file.insert(CopyKey { place, id });
            }
        }

        let roots = self.archive.sources()?;
        let survey = Survey::take(&self.archive, &roots, &self.source_files()?)?;
        let mut mismatches = Vec::new();
        for obstacle in &survey.obstacles {
            let hides_mail = indexed
                .keys()
                .any(|path| path.starts_with(&obstacle.stored_path));
            if obstacle.kind != ObstacleKind::Link || hides_mail {
                mismatches.push(Mismatch::Unreadable(obstacle.error.to_string()));
            }
        }
        let mut by_path = BTreeMap::new();
        for found in &survey.inputs {
            let in_index = indexed.remove(&found.stored_path).unwrap_or_default();
            let in_file = read_copies(found, !in_index.is_empty(), &mut mismatches);
            by_path.extend(compare(&found.stored_path, &in_file, &in_index));
        }
        for (path, in_index) in indexed {
            if !survey.is_out_of_reach(&path) {
                by_path.extend(compare(&path, &CopyKeys::new(), &in_index));
            }
        }
        mismatches.extend(by_path.into_values());
        Ok(mismatches)
    }
}

fn read_copies(found: &FoundInput, had_mail: bool, mismatches: &mut Vec<Mismatch>) -> CopyKeys {
    let mut copies = CopyKeys::new();
    let mut problems = Vec::new();
    let read = found.input.read(&mut |mail| {
        match mail {
            Ok(mail) if mail.is_deleted() => {}
            Ok(mail) => copies.extend(copies_in(&mail)),
            Err(error) => problems.push(InputProblem::from(error)),
        }
        ControlFlow::Continue(())
    });
    problems.extend(read.err().map(InputProblem::from));
    for problem in problems {
        let has_turned_binary = had_mail && problem.is_not_mail() && problem.is_whole_file();
        if problem.io_error().is_some() || has_turned_binary {
            mismatches.push(Mismatch::Unreadable(problem.to_string()));
        }
    }
    copies
}

/// A mail that the parser refuses has none, here as in the index.
fn copies_in(mail: &RawMail) -> Vec<CopyKey> {
    let mut copies = Vec::new();
    for record in parse_mail_at(&mail.bytes, &source_of(mail)).unwrap_or_default() {
        for source in &record.sources {
            let is_as_mailed = Fidelity::of(&record, source.web_page) == Fidelity::Mailed;
            copies.push(CopyKey {
                place: place_hash(source),
                id: is_as_mailed.then_some(record.id),
            });
        }
    }
    copies
}

fn compare(path: &Path, in_file: &CopyKeys, in_index: &CopyKeys) -> Option<(PathBuf, Mismatch)> {
    let mut found = CopyKeys::new();
    let mut stale = 0;
    for &copy in in_index {
        let any_id = CopyKey { id: None, ..copy };
        match in_file.get(&copy).or(in_file.get(&any_id)) {
            Some(&in_both) => {
                found.insert(in_both);
            }
            None => stale += 1,
        }
    }
    let missing = in_file.len() - found.len();
    if missing == 0 && stale == 0 {
        return None;
    }
    let mismatch = Mismatch::File {
        path: path.into(),
        missing,
        stale,
    };
    Some((path.into(), mismatch))
}
