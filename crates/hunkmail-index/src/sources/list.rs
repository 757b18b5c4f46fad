//! Changes to the source list, and the check that it has not lost anything by accident.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use hunkmail_sources::{GitInput, Input};

use super::survey::{Survey, not_readable_again};
use crate::error::{AtPath, Error, Result};
use crate::folder::layout::{ArchiveFolder, DATA, resolve};
use crate::folder::repositories::RepositorySettings;
use crate::folder::settings::{SOURCES_FILE, SourceList};
use crate::old::OldGeneration;
use crate::report::Reporter;
use crate::stored::ledger::UNKNOWN_SOURCE;

/// Lists the paths that can be sources, and reports the others. Returns their stored forms. One
/// of the `unlisted` that fell off the list may be listed again while it is away.
pub fn add(
    archive: &ArchiveFolder,
    list: &mut SourceList,
    unlisted: &[PathBuf],
    paths: &[PathBuf],
    reporter: &mut Reporter,
) -> Vec<PathBuf> {
    let mut listed: HashSet<_> = list.paths.iter().cloned().collect();
    let mut named = Vec::new();
    for path in paths {
        let stored = archive.stored_path(&resolve(path));
        if let Err(error) = check_new_source(path, &stored)
            && !unlisted.iter().any(|lost| lost.starts_with(&stored))
        {
            // The survey reports a listed source that is missing.
            if !listed.contains(&stored) {
                reporter.fail(&error);
            }
            continue;
        }
        if !stored.starts_with(DATA) && listed.insert(stored.clone()) {
            list.paths.push(stored.clone());
        }
        named.push(stored);
    }
    named
}

/// Changes which commits are read of the repositories among the paths. A mistake changes nothing.
pub fn choose_commits(
    archive: &ArchiveFolder,
    paths: &[PathBuf],
    chosen: &RepositorySettings,
) -> Result<()> {
    let mut list = SourceList::load(&archive.data())?;
    let mut has_repository = false;
    for path in paths {
        if let Some(GitInput::Repository(mut repository)) = GitInput::open(path)? {
            let stored = archive.stored_path(&resolve(path));
            let settings = list.repositories.entry(stored).or_default();
            settings.update(chosen);
            repository.selection = settings.selection();
            repository.tips()?;
            has_repository = true;
        }
    }
    if !has_repository {
        return Err(Error::NoRepository);
    }
    list.save(&archive.data())
}

/// Adds the repositories that a survey has found to the saved list.
pub fn note_repositories(archive: &ArchiveFolder, survey: &Survey) -> Result<()> {
    let mut list = SourceList::load(&archive.data())?;
    let known = list.repositories.len();
    for found in &survey.inputs {
        if let Input::Git(GitInput::Repository(_)) = found.input
            && found.stored_path.to_str().is_some()
        {
            list.repositories
                .entry(found.stored_path.clone())
                .or_default();
        }
    }
    if list.repositories.len() > known {
        list.save(&archive.data())?;
    }
    Ok(())
}

fn check_new_source(path: &Path, stored: &Path) -> Result<()> {
    path.metadata().at(path)?;
    if let Some(error) = not_readable_again(path) {
        return Err(io::Error::other(error.cause)).at(path);
    }
    if stored.to_str().is_none() {
        let cause = "the name is not UTF-8; rename it, or index its folder";
        return Err(io::Error::other(cause)).at(path);
    }
    Ok(())
}

/// Takes the paths off the list. Each must be on it, or among the `unlisted` that fell off it.
pub fn remove(
    archive: &ArchiveFolder,
    list: &mut SourceList,
    unlisted: &mut Vec<PathBuf>,
    paths: &[PathBuf],
) -> Result<()> {
    for path in paths {
        let stored = archive.stored_path(&resolve(path));
        let before = list.paths.len() + unlisted.len();
        list.paths
            .retain(|listed| *listed != stored && listed != path);
        list.repositories
            .retain(|inside, _| !inside.starts_with(&stored) || list.paths.contains(inside));
        unlisted.retain(|lost| !lost.starts_with(&stored) && lost != path);
        if list.paths.len() + unlisted.len() == before {
            return Err(Error::NotListed(path.clone()));
        }
    }
    Ok(())
}

/// What the index has mail from, though the list does not lead there: the sources as they were
/// listed, or else their files.
pub fn unlisted(old: &OldGeneration, list: &SourceList) -> Vec<PathBuf> {
    let mut listed: HashSet<_> = list.paths.iter().map(PathBuf::as_path).collect();
    listed.extend([DATA, UNKNOWN_SOURCE].map(Path::new));
    let once_listed: HashSet<_> = old.sources.iter().map(PathBuf::as_path).collect();
    let mut unlisted = Vec::new();
    for file in &old.files {
        // A file that was named by mistake leaves the list while it is still in the ledger.
        let was_mistake = file.state.rows.is_empty() && file.problem().is_some_and(is_not_mail);
        if !was_mistake && !file.path.ancestors().any(|above| listed.contains(above)) {
            let source = file
                .path
                .ancestors()
                .find(|above| once_listed.contains(above));
            unlisted.push(PathBuf::from(source.unwrap_or(&file.path)));
        }
    }
    unlisted.sort();
    unlisted.dedup();
    unlisted
}

/// Format 1 kept only the words.
fn is_not_mail(problem: &str) -> bool {
    problem.starts_with("not mail")
}

/// Going on would drop those sources' records, which only `forget` may do.
pub fn refuse_unlisted(archive: &ArchiveFolder, unlisted: Vec<PathBuf>) -> Result<()> {
    if unlisted.is_empty() {
        return Ok(());
    }
    Err(Error::Unlisted {
        list: archive.data().join(SOURCES_FILE),
        paths: unlisted
            .iter()
            .map(|path| archive.root().join(path))
            .collect(),
    })
}
