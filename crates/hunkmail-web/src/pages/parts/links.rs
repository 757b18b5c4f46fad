//! Finds what can be a link in a line of a message: web addresses, and commits that the archive has.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use hunkmail_commits::{Error as HistoryError, repository, resolve};
use hunkmail_parse::Record;
use hunkmail_view::label;
use linkify::{LinkFinder, LinkKind};

use crate::failure::Failure;
use crate::request::SiteRequest;

const HASH_DIGITS: RangeInclusive<usize> = 7..=64;
/// A shorter run of digits without a letter is a date or a size.
const MIN_DIGITS_WITHOUT_LETTER: usize = 12;
/// A page asks the archive about no more names.
const MAX_LOOK_UPS: usize = 100;

#[derive(Clone)]
pub struct LinkTarget {
    pub href: String,
    /// That of a record. A web address has none.
    pub title: Option<String>,
}

pub struct ProseLink {
    pub range: Range<usize>,
    pub target: LinkTarget,
}

pub struct Linker<'a> {
    request: &'a SiteRequest<'a>,
    known: HashMap<String, Option<LinkTarget>>,
}

impl<'a> Linker<'a> {
    pub fn new(request: &'a SiteRequest<'a>) -> Linker<'a> {
        Linker {
            request,
            known: HashMap::new(),
        }
    }

    /// In order and apart.
    pub fn links(&mut self, line: &str, writer: &Record) -> Result<Vec<ProseLink>, Failure> {
        let mut links = web_links(line);
        // A quoted diff is full of blob ids.
        if line.starts_with('>') {
            return Ok(links);
        }
        let mut commits = Vec::new();
        for range in words(line) {
            if let Some(name) = commit_name(&line[range.clone()], writer)
                && !links.iter().any(|link| link.range.contains(&range.start))
                && let Some(target) = self.target(name)?
            {
                commits.push(ProseLink { range, target });
            }
        }
        links.extend(commits);
        links.sort_by_key(|link| link.range.start);
        Ok(links)
    }

    fn target(&mut self, name: String) -> Result<Option<LinkTarget>, Failure> {
        if let Some(target) = self.known.get(&name) {
            return Ok(target.clone());
        }
        if self.known.len() == MAX_LOOK_UPS {
            return Ok(None);
        }
        let target = match resolve(self.request.records, &name) {
            Ok(commit) => Some(LinkTarget {
                href: self.request.frame.record(&commit),
                title: Some(label::title(&commit).into()),
            }),
            Err(HistoryError::NotFound(_) | HistoryError::Ambiguous(..)) => None,
            Err(error) => return Err(error.into()),
        };
        self.known.insert(name, target.clone());
        Ok(target)
    }
}

/// Any other scheme could act in the browser, or start a program.
fn web_links(line: &str) -> Vec<ProseLink> {
    let mut links = Vec::new();
    if !line.contains("://") {
        return links;
    }
    for found in LinkFinder::new().kinds(&[LinkKind::Url]).links(line) {
        let href = found.as_str();
        if href.starts_with("https://") || href.starts_with("http://") {
            links.push(ProseLink {
                range: found.start()..found.end(),
                target: LinkTarget {
                    href: href.into(),
                    title: None,
                },
            });
        }
    }
    links
}

fn words(line: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for (end, gap) in line.match_indices(|c: char| !c.is_alphanumeric() && c != '_') {
        if start < end {
            words.push(start..end);
        }
        start = end + gap.len();
    }
    words.push(start..line.len());
    words
}

/// What the word would name. `r12` is a revision only in a Subversion commit, and in its repository.
fn commit_name(word: &str, writer: &Record) -> Option<String> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if writer.svn_revision.is_some() && word.strip_prefix('r').is_some_and(is_number) {
        return Some(format!("{}:{word}", repository(writer)));
    }
    let is_hash = HASH_DIGITS.contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (word.len() >= MIN_DIGITS_WITHOUT_LETTER || !is_number(word));
    is_hash.then(|| word.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_web_address_is_a_link_and_without_the_punctuation_around_it() {
        for (line, expected) in [
            ("See https://example.org/a.", "https://example.org/a"),
            ("(http://example.org/a_(b))", "http://example.org/a_(b)"),
            ("<https://example.org/r/1@a>", "https://example.org/r/1@a"),
            ("javascript://example.org/%0aalert(1)", ""),
            ("git://example.org/lamp.git file:///etc", ""),
        ] {
            let links = web_links(line);
            let found: String = links.iter().map(|link| &line[link.range.clone()]).collect();
            assert_eq!(found, expected);
        }
    }
}
