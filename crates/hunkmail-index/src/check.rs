//! `check`: verifies every checksum, then compares the index with a fresh reading of the sources.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_engine::stored::lead::Fidelity;
use hunkmail_parse::{Id, Source, parse_mail_at};
use hunkmail_sources::RawMail;
use xxhash_rust::xxh3::Xxh3Builder;

use crate::derivation::source_of;
use crate::embedded::Embedded;
use crate::error::Result;
use crate::problem::Problem;
use crate::update::survey::{Found, ObstacleKind, Survey};

/// A way in which the index and the sources disagree.
#[derive(Debug)]
pub enum Difference {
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
    /// The cluster does not have the archive's records as its own index does.
    Cluster {
        /// Records that it lacks, or has in another state.
        missing: usize,
        /// Records that only it still has.
        stale: usize,
    },
}

/// One copy of a record, small enough to keep millions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sighting {
    /// A hash of its place in its file, and of its list.
    place: u64,
    /// `None` for an archive's copy, whose record may live under the id of the delivered mail.
    id: Option<Id>,
}

type Sightings = HashSet<Sighting>;

fn place_hash(source: &Source) -> u64 {
    Xxh3Builder::new().hash_one((&source.member, source.offset, &source.list))
}

impl Embedded {
    /// Fails if the index is damaged. Otherwise says where it differs from the sources.
    pub fn check(&self) -> Result<Vec<Difference>> {
        self.verify()?;
        self.archive().aliases().all()?;
        let mut indexed: HashMap<PathBuf, Sightings> = HashMap::new();
        self.for_each_head(&mut |record| {
            for source in record.sources {
                let (place, id) = (place_hash(&source), Some(record.id));
                let sightings = indexed.entry(source.path).or_default();
                sightings.insert(Sighting { place, id });
            }
            Ok(())
        })?;

        let roots = self.archive().sources()?;
        let survey = Survey::take(self.archive(), &roots, &self.source_files()?)?;
        let mut differences = Vec::new();
        for obstacle in &survey.obstacles {
            let hides_mail = indexed
                .keys()
                .any(|path| path.starts_with(&obstacle.stored_path));
            if obstacle.kind != ObstacleKind::Link || hides_mail {
                differences.push(Difference::Unreadable(obstacle.error.to_string()));
            }
        }
        let mut by_path = BTreeMap::new();
        for found in &survey.units {
            let in_index = indexed.remove(&found.stored_path).unwrap_or_default();
            let in_file = read_sightings(found, !in_index.is_empty(), &mut differences);
            by_path.extend(compare(&found.stored_path, &in_file, &in_index));
        }
        for (path, in_index) in indexed {
            if !survey.is_out_of_reach(&path) {
                by_path.extend(compare(&path, &Sightings::new(), &in_index));
            }
        }
        differences.extend(by_path.into_values());
        Ok(differences)
    }
}

fn read_sightings(found: &Found, had_mail: bool, differences: &mut Vec<Difference>) -> Sightings {
    let mut sightings = Sightings::new();
    let mut problems = Vec::new();
    let read = found.unit.read(&mut |mail| {
        match mail {
            Ok(mail) if mail.is_deleted() => {}
            Ok(mail) => sightings.extend(sightings_in(&mail)),
            Err(error) => problems.push(Problem::from(error)),
        }
        ControlFlow::Continue(())
    });
    problems.extend(read.err().map(Problem::from));
    for problem in problems {
        let has_turned_binary = had_mail && problem.is_not_mail() && problem.is_whole_file();
        if problem.io_error().is_some() || has_turned_binary {
            differences.push(Difference::Unreadable(problem.to_string()));
        }
    }
    sightings
}

/// A mail that the parser refuses has none, here as in the index.
fn sightings_in(mail: &RawMail) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for record in parse_mail_at(&mail.bytes, &source_of(mail)).unwrap_or_default() {
        for source in &record.sources {
            let is_as_mailed = Fidelity::of(&record, source.web_page) == Fidelity::Mailed;
            sightings.push(Sighting {
                place: place_hash(source),
                id: is_as_mailed.then_some(record.id),
            });
        }
    }
    sightings
}

fn compare(
    path: &Path,
    in_file: &Sightings,
    in_index: &Sightings,
) -> Option<(PathBuf, Difference)> {
    let mut found = Sightings::new();
    let mut stale = 0;
    for &sighting in in_index {
        let any_id = Sighting {
            id: None,
            ..sighting
        };
        match in_file.get(&sighting).or(in_file.get(&any_id)) {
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
    let difference = Difference::File {
        path: path.into(),
        missing,
        stale,
    };
    Some((path.into(), difference))
}
