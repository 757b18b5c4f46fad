//! The revisions that a message says it fixes, reverts or is a copy of.

use std::sync::LazyLock;

use hunkmail_parse::{Kind, Record};
use regex::Regex;

use super::MIN_HASH_DIGITS;

/// Each claim is weighed against its whole line, which must not become quadratic.
const MAX_CLAIMS: usize = 1000;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A hash in lower case, or `r123`.
fn revision(word: &str) -> Option<String> {
    let word = word
        .trim_matches(|c: char| !c.is_ascii_alphanumeric())
        .to_ascii_lowercase();
    let is_hash =
        (MIN_HASH_DIGITS..=64).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_hexdigit());
    let number = word
        .strip_prefix('r')
        .and_then(|digits| digits.trim_start_matches('l').parse::<u64>().ok());
    number
        .map(|number| format!("r{number}"))
        .or(is_hash.then_some(word))
}

/// A reply that quotes or discusses a change makes no claim of its own.
fn own_text(record: &Record) -> &str {
    if record.kind == Kind::Mail {
        ""
    } else {
        &record.message
    }
}

fn fixes_trailers(record: &Record) -> impl Iterator<Item = &str> {
    own_text(record).lines().filter_map(|line| {
        let (key, value) = line.trim_start().split_at_checked(6)?;
        key.eq_ignore_ascii_case("fixes:").then_some(value)
    })
}

/// From `Fixes:` trailers, and from Subversion's `Fix r123` or `broken by r123`.
pub fn fixed_revisions(record: &Record) -> Vec<String> {
    static IN_PROSE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)\b(?:fix(?:es|ed|up)?(?: for)?|(?:broken|introduced|caused|regressed) (?:in|by|with)|(?:build|tests?|breakage) (?:after|from))\s+(r[0-9]+)\b",
        )
    });
    let named = fixes_trailers(record).filter_map(|value| {
        revision(
            value
                .split([' ', '\t', '('])
                .find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("commit"))?,
        )
    });
    let in_prose = record.svn_revision.into_iter().flat_map(|_| {
        IN_PROSE
            .captures_iter(own_text(record))
            .filter_map(|found| revision(&found[1]))
    });
    distinct(named.chain(in_prose))
}

/// From git's `This reverts commit …` and Subversion's `Revert r123, r124`.
pub fn reverted_revisions(record: &Record) -> Vec<String> {
    static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?im-u)(?:\b(?:revert(?:s|ed|ing)?|back(?:ed|ing)? ?out|undo(?:ing)?|roll(?:ed|ing)? ?back|reverse-merging)",
            r"(?:\s+(?:of|my|the|changes?|from|in|commits?|changeset|revisions?|rev\.?|svn))*:?\s+)",
            r"((?:(?:r[0-9]{1,9}|[0-9]{2,9}|[0-9a-f]{7,64})\b(?:,|\s|and|&|/)*)+)",
        ))
    });
    let text = own_text(record);
    let mut found = Vec::new();
    for claim in CLAIM.captures_iter(text).take(MAX_CLAIMS) {
        let Some(whole) = claim.get(0) else { continue };
        // `Revert "Revert r12"` brings r12 back.
        let line = &text[text[..whole.start()].rfind('\n').map_or(0, |end| end + 1)..whole.start()];
        if line.matches('"').count() % 2 == 1 || line.starts_with('>') {
            continue;
        }
        for word in claim[1].split(|c: char| !c.is_ascii_alphanumeric()) {
            let is_bare_number = record.svn_revision.is_some_and(|own| {
                word.len() > 2 && word.parse::<u64>().is_ok_and(|number| number < own)
            });
            found.extend(if is_bare_number {
                revision(&format!("r{word}"))
            } else {
                revision(word)
            });
        }
    }
    distinct(found.into_iter())
}

/// The commit of which a backport or cherry-pick is a copy.
pub fn original_revisions(record: &Record) -> Vec<String> {
    let named = own_text(record).lines().filter_map(|line| {
        let upstream = || {
            line.strip_prefix("commit ")?
                .split_once(" upstream")
                .map(|(hash, _)| hash)
        };
        revision(
            line.strip_prefix("[ Upstream commit ")
                .or(line.strip_prefix("(cherry picked from commit "))
                .or_else(upstream)?,
        )
    });
    distinct(named)
}

pub fn is_fix(record: &Record) -> bool {
    fixes_trailers(record).next().is_some() || !fixed_revisions(record).is_empty()
}

pub fn is_revert(record: &Record) -> bool {
    let first_word = own_text(record)
        .split(|c: char| !c.is_alphabetic())
        .next()
        .unwrap_or_default();
    ["revert", "reverted", "reverting"]
        .iter()
        .any(|verb| verb.eq_ignore_ascii_case(first_word))
        || !reverted_revisions(record).is_empty()
}

fn distinct(revisions: impl Iterator<Item = String>) -> Vec<String> {
    let mut revisions: Vec<_> = revisions.collect();
    revisions.sort_unstable();
    revisions.dedup();
    revisions
}
