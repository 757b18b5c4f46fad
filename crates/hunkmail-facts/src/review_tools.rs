//! Which review a record belongs to, and which reviews a commit names.
//!
//! A review is a pull request, a Phabricator revision or a Gerrit change. Its number is unique only
//! on its site, so both are taken from the address of its web page.
//!
//! An archive stores hashes of these names, so a change here needs a new derivation version.

use std::fmt;

use hunkmail_parse::{Kind, Record};

use crate::links;
use crate::roles::has_parent;

/// A pull request, revision or change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// In lower case: `example.org/harbour/lamp` for a pull request, and else the tool's host.
    pub site: String,
    /// As people write it: `#123` or `D123`.
    pub number: String,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.site, self.number)
    }
}

impl Review {
    /// The review that the record is a mail of. A person's reply to such a mail follows it by its
    /// headers, so only one without any, as on a saved page, goes by its subject.
    pub fn of(record: &Record) -> Option<Review> {
        if record.is_from_review_tool() {
            return Review::at(record.url.as_deref()?);
        }
        if has_parent(record) || record.kind == Kind::Commit {
            return None;
        }
        let number = record.review_number_in_title()?;
        let mut quoted = record.message.split_whitespace().filter_map(Review::at);
        quoted.find(|review| review.number == number)
    }

    /// The review with this web page.
    pub fn at(address: &str) -> Option<Review> {
        let (_scheme, page) = address.split_once("://")?;
        let (host, path) = page.trim_end_matches('/').split_once('/')?;
        let last = path.rsplit('/').next()?;
        let (site, mark, number) = if let Some((repository, rest)) = page.split_once("/pull/") {
            (repository, '#', leading_digits(rest)?)
        } else if let Some(number) = last.strip_prefix('D') {
            (host, 'D', leading_digits(number)?)
        } else if let Some((_project, rest)) = path.split_once("/+/") {
            (host, '#', leading_digits(rest)?)
        } else {
            (host, '#', Some(last).filter(|last| is_digits(last))?)
        };
        Some(Review {
            site: site.to_lowercase(),
            number: format!("{mark}{number}"),
        })
    }

    /// Whether `lamp`, `harbour/lamp` or the whole site means this review's.
    pub fn is_on(&self, site: &str) -> bool {
        match self.site.strip_suffix(site) {
            Some(before) => before.is_empty() || before.ends_with('/'),
            None => false,
        }
    }
}

/// The number in the subject of a mail without a change. A patch's may be that of a bug.
pub fn number_in_comment(record: &Record) -> Option<&str> {
    record
        .review_number_in_title()
        .filter(|_| record.kind == Kind::Mail)
}

/// What a mail calls its review without showing the site. One list may get the pull requests of
/// several repositories, so there the title is part of the name.
pub fn name_on_list(number: &str, record: &Record) -> String {
    let list = record.list.as_deref().unwrap_or_default();
    if number.starts_with('D') && !list.is_empty() {
        return format!("on {list} {number}");
    }
    let mut title = record.subject.as_deref().unwrap_or_default();
    while let Some(rest) = past_tag(title.trim_start()) {
        title = rest;
    }
    let title: String = title.split_whitespace().collect();
    format!("on {list} {number} {title}")
}

fn past_tag(subject: &str) -> Option<&str> {
    match subject.strip_prefix('[') {
        Some(inside) => Some(inside.split_once(']')?.1),
        None => subject.strip_prefix("Re:"),
    }
}

/// How a commit names the review that it came from.
#[derive(Debug, PartialEq, Eq)]
pub enum Mention {
    /// With its site.
    Whole(Review),
    /// The commit does not show its site, as in the output of `git log`.
    Number(String),
    /// Gerrit's. People reuse one for a related change in another project.
    ChangeId(String),
}

impl Mention {
    /// Those of a commit.
    pub fn all_in(commit: &Record) -> Vec<Mention> {
        let mut mentions = Vec::from_iter(Review::of(commit).map(Mention::Whole));
        if let Some(number) = commit.merged_pull_request() {
            let number = number.to_owned();
            mentions.push(match repository_of(commit) {
                Some(site) => Mention::Whole(Review { site, number }),
                None => Mention::Number(number),
            });
        }
        for line in commit.message.lines().map(str::trim_start) {
            let keys = ["differential revision:", "pull request:", "reviewed-on:"];
            let Some(value) = keys.iter().find_map(|key| links::value_of(key, line)) else {
                continue;
            };
            if let Some(review) = Review::at(value) {
                mentions.push(Mention::Whole(review));
            } else if value.strip_prefix('D').is_some_and(is_digits) {
                mentions.push(Mention::Number(value.into()));
            }
        }
        mentions.extend(links::change_id(commit).map(|id| Mention::ChangeId(id.into())));
        mentions
    }

    /// Those by which a commit that does not show its site may name the review of this mail.
    pub fn short_ones_for(review: &Review, mail: &Record) -> Vec<Mention> {
        let mut mentions = vec![Mention::Number(review.number.clone())];
        if mail.dialect == "gerrit" {
            mentions.extend(links::change_id(mail).map(|id| Mention::ChangeId(id.into())));
        }
        mentions
    }

    /// What a user types for it.
    pub fn reference(&self) -> &str {
        match self {
            Mention::Whole(review) => &review.number,
            Mention::Number(text) | Mention::ChangeId(text) => text,
        }
    }
}

/// From `https://example.org/harbour/lamp/commit/1f3a5c7e`. cgit's `commit/?id=` may be any mirror.
fn repository_of(commit: &Record) -> Option<String> {
    let (_scheme, page) = commit.url.as_deref()?.split_once("://")?;
    let (repository, hash) = page.rsplit_once("/commit/")?;
    (!hash.starts_with('?')).then(|| repository.to_lowercase())
}

fn leading_digits(text: &str) -> Option<&str> {
    let digits = text.split(|letter: char| !letter.is_ascii_digit()).next()?;
    is_digits(digits).then_some(digits)
}

/// Whether the text is a review's number without its mark.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::{Kind, Mention, Record, Review};

    #[test]
    fn an_address_gives_the_site_and_the_number() {
        for (path, want) in [
            ("Harbour/lamp/pull/12", "example.org/harbour/lamp #12"),
            ("harbour/lamp/pull/12/files", "example.org/harbour/lamp #12"),
            ("D12", "example.org D12"),
            ("D12?id=7", "example.org D12"),
            ("c/lamp/+/12/3", "example.org #12"),
            ("#/c/12/", "example.org #12"),
            ("12", "example.org #12"),
            ("Docs", ""),
            ("r/12@example.org", ""),
        ] {
            let review = Review::at(&format!("https://example.org/{path}"));
            let name = review.map(|review| review.to_string());
            assert_eq!(name.unwrap_or_default(), want, "{path}");
        }
    }

    #[test]
    fn a_commit_names_a_review_in_its_title_or_a_trailer() {
        for (message, want) in [
            ("Turn (#12)", "#12"),
            ("Merge pull request #12 from ada/turn", "#12"),
            ("Revert \"Turn (#12)\" (#13)", "#13"),
            ("Revert \"Turn (#12)\"", ""),
            ("Turn\n\nAs in (#12)", ""),
            ("Turn\n\nDifferential revision: http://example.org/D7", "D7"),
            ("Turn\n\nDifferential Revision: D7", "D7"),
            ("Turn\n\nSee https://example.org/D7", ""),
            ("Turn\n\nChange-Id: I1f", "I1f"),
        ] {
            let mut commit = Record::default();
            commit.kind = Kind::Commit;
            commit.title = message.lines().next().map(String::from);
            commit.message = message.into();
            let mentions = Mention::all_in(&commit);
            let named: Vec<_> = mentions.iter().map(Mention::reference).collect();
            assert_eq!(named.join(" "), want, "{message}");
        }
    }
}
