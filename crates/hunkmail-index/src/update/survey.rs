//! Lists the files and repositories in all sources.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hunkmail_sources::{Unit, units};

use crate::Archive;
use crate::error::Result;
use crate::problem::Problem;
use crate::settings::Settings;

pub struct Survey {
    /// Each with its stored path.
    pub units: Vec<(PathBuf, Unit)>,
    pub problems: Vec<Problem>,
    /// Stored paths that could not be looked into.
    out_of_reach: Vec<PathBuf>,
    pub checkpoint_bytes: u64,
}

impl Survey {
    pub fn take(archive: &Archive) -> Result<Survey> {
        let settings = Settings::load(&archive.data())?;
        let mut survey = Survey {
            units: Vec::new(),
            problems: Vec::new(),
            out_of_reach: Vec::new(),
            checkpoint_bytes: settings.checkpoint_bytes,
        };
        // Sources may overlap.
        let mut seen = HashSet::new();
        for unit in [archive.data()]
            .into_iter()
            .chain(archive.sources()?)
            .flat_map(|root| units(&root))
        {
            match unit {
                Ok(unit) => {
                    let stored = archive.stored_path(unit.path());
                    if !Archive::is_bookkeeping(&stored)
                        && !settings.exclude.is_match(unit.path())
                        && seen.insert(stored.clone().into_os_string())
                    {
                        survey.units.push((stored, unit));
                    }
                }
                Err(problem) => {
                    survey.out_of_reach.push(archive.stored_path(&problem.path));
                    survey.problems.push(problem.into());
                }
            }
        }
        Ok(survey)
    }

    /// Whether the file may still exist, on a disk that is only unmounted.
    pub fn is_out_of_reach(&self, stored: &Path) -> bool {
        self.out_of_reach
            .iter()
            .any(|path| stored.starts_with(path))
    }
}
