//! Finds the repository that has a file, and as much of its timeline as that file needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use hunkmail_parse::{Kind, Record};

use super::choice::{Census, Finder};
use super::gather::Gatherer;
use super::memory::TimelineMemory;
use super::paths::{bridged, trimmed};
use super::revisions::Revisions;
use super::system::System;
use super::timeline::{Commit, Step, Timeline};
use super::trail::{Start, touched_paths, trail};
use crate::error::Result;

pub struct Located {
    /// Empty if no repository has the path.
    pub timeline: Arc<Timeline>,
    /// What the path may be called in the repository, the likeliest first.
    pub spellings: Vec<String>,
}

/// The timeline has the commit `at`, or else the repository's latest.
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
    let Some(sample) = at.or(touching.first().copied()) else {
        let timeline = Arc::new(Timeline::new(Vec::new()));
        return Ok(Located {
            timeline,
            spellings,
        });
    };

    let system = System::of(sample);
    let repository = finder.name_of(sample);
    let finder = finder.within(&repository);
    let all_commits = finder.commits_beside(sample)?;
    // Numbers and dates give any few commits their order. Parents order only all of them.
    let has_own_order = matches!(system, System::Subversion | System::Cvs);
    if !has_own_order || touching.iter().any(|record| System::of(record) != system) {
        let build = || whole_timeline(&finder, finder.heads(&all_commits)?);
        let timeline = memory.recall_or(&repository, build)?;
        return Ok(Located {
            timeline,
            spellings,
        });
    }

    let mut gatherer = gatherer.within(&repository);
    let view = match at {
        Some(at) => Some(at.clone()),
        None => finder.newest_that(&all_commits, |head| System::of(head) == system)?,
    };
    if let Some(view) = view {
        gatherer.add(view);
    }
    let mut timeline = gatherer.finish(|timeline| {
        let last = at.and_then(|at| step_of(timeline, at));
        let mut paths = BTreeSet::new();
        for path in &spellings {
            let start = Start {
                path,
                system: Some(system),
                last: last.unwrap_or(usize::MAX),
                follows: true,
            };
            paths.append(&mut trail(timeline, &start).paths);
        }
        paths
    })?;
    let highest = timeline.commits.iter().filter_map(Commit::number).max();
    let mut revisions = Revisions::new(&finder, &repository, highest.unwrap_or_default());
    timeline.close_gaps(|number| revisions.is_mailed(number))?;
    weigh_gaps(&finder, &mut timeline)?;
    Ok(Located {
        timeline: Arc::new(timeline),
        spellings,
    })
}

/// The timeline of all of one repository's commits.
pub fn whole_timeline(finder: &Finder, heads: Vec<Record>) -> Result<Timeline> {
    let mut timeline = Timeline::new(heads);
    weigh_gaps(finder, &mut timeline)?;
    Ok(timeline)
}

fn weigh_gaps(finder: &Finder, timeline: &mut Timeline) -> Result<()> {
    if let Some(last) = timeline.commits.last()
        && timeline.lacks_revisions()
    {
        timeline.tolerates_gaps = finder.is_from_pipermail(last.record())?;
    }
    Ok(())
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

fn spellings(path: &str, name: &str, touching: &[&Record]) -> Vec<String> {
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
