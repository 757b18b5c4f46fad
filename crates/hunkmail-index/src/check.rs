//! `check`: verifies every checksum, then compares the index with a fresh reading of the sources.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;

use hunkmail_parse::{Id, Record, Source, read_path};
use hunkmail_query::Query;
use tantivy::HasLen;

use crate::disk::checked::CheckedFile;
use crate::error::{Result, damaged};
use crate::update::survey::Survey;
use crate::{Index, Search};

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
}

/// A web page's record may live under its text twin's id.
fn sighting(record: &Record, source: &Source) -> (Option<Id>, Source) {
    ((!source.web_page).then_some(record.id), source.clone())
}

impl Index {
    /// Fails if the index is damaged. Otherwise says where it differs from the sources.
    pub fn check(&self) -> Result<Vec<Difference>> {
        for path in self
            .files
            .iter()
            .map(|name| self.generation.join(name))
            .filter(|path| path.exists())
        {
            let file = CheckedFile::open(&path).map_err(damaged)?;
            for start in (0..=file.len()).step_by(1 << 20) {
                file.read(start..file.len().min(start + (1 << 20)))
                    .map_err(damaged)?;
            }
        }
        let everything = Query::parse("").map_err(damaged)?;
        let mut unconfirmed = HashSet::new();
        let sightings = |record: Record| {
            record
                .sources
                .iter()
                .map(|source| sighting(&record, source))
                .collect::<Vec<_>>()
        };
        self.search(&Search::all(&everything), sightings, |found| {
            unconfirmed.extend(found);
            ControlFlow::Continue(())
        })?;

        let survey = Survey::take(&self.archive)?;
        let mut differences: Vec<_> = survey
            .problems
            .iter()
            .map(|problem| Difference::Unreadable(problem.to_string()))
            .collect();
        let mut counts: BTreeMap<PathBuf, (usize, usize)> = BTreeMap::new();
        for (stored, unit) in &survey.units {
            let mut seen = HashSet::new();
            read_path(unit.path(), |record| {
                match record {
                    Ok(mut record) => {
                        record.sources[0].path = stored.clone();
                        let found = sighting(&record, &record.sources[0]);
                        if seen.insert(found.clone()) && !unconfirmed.remove(&found) {
                            counts.entry(stored.clone()).or_default().0 += 1;
                        }
                    }
                    Err(error) if matches!(error.cause(), hunkmail_parse::Error::Io(_)) => {
                        differences.push(Difference::Unreadable(error.to_string()))
                    }
                    Err(_) => {}
                }
                ControlFlow::Continue(())
            });
        }
        for (_, source) in unconfirmed
            .into_iter()
            .filter(|(_, source)| !survey.is_out_of_reach(&source.path))
        {
            counts.entry(source.path).or_default().1 += 1;
        }
        differences.extend(
            counts
                .into_iter()
                .map(|(path, (missing, stale))| Difference::File {
                    path,
                    missing,
                    stale,
                }),
        );
        Ok(differences)
    }
}
