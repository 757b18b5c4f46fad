//! Finds the repository that has a file, and its timeline.
//!
//! That is the whole timeline, as for an export. A change to a copy of the file on some branch, or a
//! number that was given out twice, bears on what is known of it, and no search by path finds those.

use std::sync::Arc;

use hunkmail_parse::{Kind, Record};

use crate::choice::{Census, Finder};
use crate::gather::Gatherer;
use crate::memory::TimelineMemory;
use crate::paths::{bridged, trimmed};
use crate::system::System;
use crate::timeline::{Step, Timeline};
use crate::trail::touched_paths;
use hunkmail_commits::error::Result;

pub struct Located {
    /// Empty if no repository has the path.
    pub timeline: Arc<Timeline>,
    /// What the path may be called in the repository, the likeliest first.
    spellings: Vec<String>,
    /// The path was given in full, with Subversion's `trunk`.
    names_trunk: bool,
}

impl Located {
    /// What the path may be called at the commit. In Subversion, `trunk/a.c` and `a.c` are two files.
    pub fn spellings_at(&self, step: Step) -> &[String] {
        match self.timeline.commits[step].system {
            System::Subversion if self.names_trunk => &self.spellings[..1],
            _ => &self.spellings,
        }
    }
}

/// The repository is that of the commit `at`, if there is one.
pub fn locate(
    finder: &Finder,
    given: &str,
    at: Option<&Record>,
    memory: &TimelineMemory,
) -> Result<Located> {
    let path = trimmed(given);
    let mut gatherer = Gatherer::new(finder.clone(), Kind::Commit);
    let name = gatherer.full_name(path)?;
    let touching = gatherer.touching(path, &name)?;
    let spellings = spellings(path, &name, &touching);
    let mut census = Census::default();
    for record in &touching {
        census.add(finder.name_of(record));
    }
    census.expect_one()?;
    let sample = at.or(touching.first());
    let timeline = match sample.or_else(|| sole_maker_of_folder(finder, &gatherer, path)) {
        Some(sample) => memory.recall_or(&finder.name_of(sample), || {
            Ok(Timeline::new(finder.all_commits(sample)?))
        })?,
        None => Arc::new(Timeline::new(Vec::new())),
    };
    Ok(Located {
        timeline,
        spellings,
        names_trunk: name != path && name == bridged(path),
    })
}

/// A commit that adds a folder above the path, unless those of several repositories do.
fn sole_maker_of_folder<'g>(
    finder: &Finder,
    gatherer: &'g Gatherer,
    path: &str,
) -> Option<&'g Record> {
    let makers = gatherer.adding_folder_above(path);
    let mut census = Census::default();
    for record in &makers {
        census.add(finder.name_of(record));
    }
    makers.first().copied().filter(|_| !census.has_several())
}

/// Of several announcements of a commit, the timeline may have kept another.
pub fn step_of(timeline: &Timeline, record: &Record) -> Option<Step> {
    let same_commit = || {
        let mut heads = timeline.commits.iter().map(|commit| commit.record());
        heads.position(|head| match &record.revision {
            Some(_) => head.revision == record.revision,
            None => head.date == record.date && head.title == record.title,
        })
    };
    timeline.step_of(record.id).or_else(same_commit)
}

fn spellings(path: &str, name: &str, touching: &[Record]) -> Vec<String> {
    let mut spellings = vec![path.to_string()];
    let touched = touching
        .iter()
        .flat_map(|record| &record.files)
        .flat_map(touched_paths);
    let same_name = touched.filter(|own| bridged(own) == name);
    for spelling in same_name.map(String::from).chain([format!("trunk/{name}")]) {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings
}
