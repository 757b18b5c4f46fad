//! Queries that show a newcomer how to ask. They are drawn from the archive, and each has a hit.

use hunkmail_engine::Detail;
use hunkmail_parse::{File, Record};
use hunkmail_view::label;

use super::facets::Facets;
use super::terms;
use crate::failure::Failure;
use crate::scheduling::timed_archive::TimedArchive;

/// So many of the newest small changes are read for words and names.
const SAMPLES: usize = 40;
/// A shorter word or name is too common to show anything.
const MIN_TELLING_BYTES: usize = 7;
const MAX_NAME_BYTES: usize = 24;

pub struct Example {
    pub q: String,
    pub meaning: &'static str,
}

pub fn examples(archive: &TimedArchive, facets: &Facets) -> Result<Vec<Example>, Failure> {
    let samples = archive.newest("lines:1..200", SAMPLES, Detail::Whole)?;
    let newest_commit = archive.newest("kind:commit", 1, Detail::Head)?.pop();
    let ideas = [
        (
            samples.iter().find_map(word_of_title),
            "A word, in messages or code",
        ),
        (
            samples.iter().find_map(introduced_call),
            "Changes that add a use of this name",
        ),
        (
            (facets.paths.first()).map(|path| format!("{} lines:<=10", path.term)),
            "Small changes to this path",
        ),
        (
            latest_year_of_busiest_author(archive, facets)?,
            "One person's work in a year",
        ),
        (
            newest_commit.as_ref().and_then(revision),
            "A commit, by its revision",
        ),
        (
            Some(terms::AWAITS_ANSWER.into()),
            "Patches that wait for an answer",
        ),
    ];
    let mut examples = Vec::new();
    for (q, meaning) in ideas {
        if let Some(q) = q
            && !archive.newest(&q, 1, Detail::Head)?.is_empty()
        {
            examples.push(Example { q, meaning });
        }
    }
    Ok(examples)
}

fn word_of_title(record: &Record) -> Option<String> {
    let is_telling = |word: &&str| {
        word.len() >= MIN_TELLING_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let word = record.title.as_ref()?.split(' ').rfind(is_telling)?;
    Some(word.into())
}

/// A function that the record's added lines call, and its removed ones do not.
fn introduced_call(record: &Record) -> Option<String> {
    for file in &record.files {
        let mut calls = file.added_lines().filter_map(called_name);
        if let Some(name) = calls.find(|name| !is_removed_from(file, name)) {
            return Some(format!("introduced:{name}"));
        }
    }
    None
}

fn is_removed_from(file: &File, name: &str) -> bool {
    file.removed_lines().any(|line| line.contains(name))
}

fn called_name(line: &str) -> Option<&str> {
    let (before, _) = line.split_once('(')?;
    let mut words = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words
        .next()
        .filter(|name| (MIN_TELLING_BYTES..=MAX_NAME_BYTES).contains(&name.len()))
}

fn latest_year_of_busiest_author(
    archive: &TimedArchive,
    facets: &Facets,
) -> Result<Option<String>, Failure> {
    let Some(author) = facets.authors.first() else {
        return Ok(None);
    };
    let newest = archive.newest(&author.term, 1, Detail::Head)?.pop();
    let day = newest.map(|record| label::day(&record)).unwrap_or_default();
    match day.split_once('-') {
        Some((year, _)) if year.len() == "YYYY".len() => {
            Ok(Some(format!("{} date:{year}", author.term)))
        }
        _ => Ok(None),
    }
}

fn revision(commit: &Record) -> Option<String> {
    let revision = label::revision(commit, label::SHORT_HASH_DIGITS)?;
    Some(format!("rev:{}", terms::value(&revision)))
}
