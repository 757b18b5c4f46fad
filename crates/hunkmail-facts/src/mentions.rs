//! The revisions that a message says it fixes, reverts or is a copy of.
//!
//! Each list is sorted and has no revision twice. A hash is in lower case, and a number is `r123`.

use std::sync::LazyLock;

use hunkmail_parse::{Kind, Record};
use regex::Regex;

/// Shorter abbreviations of a hash are too likely to be something else.
pub const MIN_HASH_DIGITS: usize = 7;
/// Each claim is weighed against its whole line, which must not become quadratic.
const MAX_CLAIMS: usize = 1000;
/// A SHA-256 hash.
const MAX_HASH_DIGITS: usize = 64;
/// `Revert 12 tests` names no revision.
const MIN_BARE_NUMBER_DIGITS: usize = 3;

/// `Fix r123`, `broken by r123`, `tests after r123`.
static FIX_CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let source = concat!(
        r"(?i-u)\b(?:",
        r"fix(?:es|ed|up)?(?: for)?",
        r"|(?:broken|introduced|caused|regressed) (?:in|by|with)",
        r"|(?:build|tests?|breakage) (?:after|from)",
        r")\s+(r[0-9]+)\b",
    );
    Regex::new(source).expect("a valid pattern")
});

/// `This reverts commit 0123abc`, `Back out my change from r123, r124`.
static REVERT_CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let source = concat!(
        r"(?im-u)\b",
        // The verb.
        r"(?:revert(?:s|ed|ing)?|back(?:ed|ing)? ?out|undo(?:ing)?",
        r"|roll(?:ed|ing)? ?back|reverse-merging)",
        // Words that may stand between it and the revisions.
        r"(?:\s+(?:of|my|the|changes?|from|in|commits?|changeset|revisions?|rev\.?|svn))*:?\s+",
        // The revisions, and what joins them.
        r"((?:(?:r[0-9]{1,9}|[0-9]{2,9}|[0-9a-f]{7,64})\b(?:,|\s|and|&|/)*)+)",
    );
    Regex::new(source).expect("a valid pattern")
});

/// Whether two hashes, of any lengths, can be the same.
pub fn same_hash(wanted: &str, stored: &str) -> bool {
    stored.starts_with(wanted) || (stored.len() >= MIN_HASH_DIGITS && wanted.starts_with(stored))
}

/// From `Fixes:` trailers, and in a Subversion commit from prose such as `broken by r123`.
pub fn fixed_revisions(record: &Record) -> Vec<String> {
    let text = own_text(record);
    let mut found: Vec<String> = text
        .lines()
        .filter_map(fixes_trailer)
        .filter_map(revision_in_trailer)
        .collect();
    if record.svn_revision.is_some() {
        for claim in FIX_CLAIM.captures_iter(text) {
            found.extend(revision(&claim[1]));
        }
    }
    distinct(found)
}

/// The value of the line, if it is a `Fixes:` trailer.
fn fixes_trailer(line: &str) -> Option<&str> {
    const KEY: &str = "fixes:";
    let (key, value) = line.trim_start().split_at_checked(KEY.len())?;
    if key.eq_ignore_ascii_case(KEY) {
        Some(value)
    } else {
        None
    }
}

/// `0123abc ("title")`, `0123abc("title")` or `commit 0123abc`.
fn revision_in_trailer(value: &str) -> Option<String> {
    let mut words = value.split([' ', '\t', '(']);
    revision(words.find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("commit"))?)
}

/// From git's `This reverts commit …` and Subversion's `Revert r123, r124`.
pub fn reverted_revisions(record: &Record) -> Vec<String> {
    let text = own_text(record);
    let mut found = Vec::new();
    for claim in REVERT_CLAIM.captures_iter(text).take(MAX_CLAIMS) {
        if is_quoted(text, claim.get_match().start()) {
            continue;
        }
        for word in claim[1].split(|c: char| !c.is_ascii_alphanumeric()) {
            match bare_number(word, record) {
                Some(number) => found.push(format!("r{number}")),
                None => found.extend(revision(word)),
            }
        }
    }
    distinct(found)
}

/// A claim in quotes or after `>` is someone else's: `Revert "Revert r12"` brings r12 back.
fn is_quoted(text: &str, at: usize) -> bool {
    let line_so_far = text[..at].rsplit('\n').next().unwrap_or_default();
    line_so_far.starts_with('>') || line_so_far.matches('"').count() % 2 == 1
}

/// In a Subversion commit, `Revert 1234` names a revision if that one came earlier.
fn bare_number(word: &str, record: &Record) -> Option<u64> {
    let own = record.svn_revision?;
    let number = word.parse().ok()?;
    if word.len() >= MIN_BARE_NUMBER_DIGITS && number < own {
        Some(number)
    } else {
        None
    }
}

/// The commit of which a backport or cherry-pick is a copy.
pub fn original_revisions(record: &Record) -> Vec<String> {
    let named = own_text(record).lines().filter_map(original_in_line);
    distinct(named.filter_map(revision).collect())
}

/// ```text
/// [ Upstream commit 0123abc ]
/// (cherry picked from commit 0123abc)
/// commit 0123abc upstream.
/// ```
fn original_in_line(line: &str) -> Option<&str> {
    for opening in ["[ Upstream commit ", "(cherry picked from commit "] {
        if let Some(hash) = line.strip_prefix(opening) {
            return Some(hash);
        }
    }
    let (hash, _) = line.strip_prefix("commit ")?.split_once(" upstream")?;
    Some(hash)
}

/// A `Fixes:` trailer counts even if it names a bug and no revision.
pub fn is_fix(record: &Record) -> bool {
    let has_trailer = own_text(record)
        .lines()
        .any(|line| fixes_trailer(line).is_some());
    has_trailer || !fixed_revisions(record).is_empty()
}

pub fn is_revert(record: &Record) -> bool {
    let mut words = own_text(record).split(|c: char| !c.is_alphabetic());
    let first_word = words.next().unwrap_or_default();
    let begins_with_verb = ["revert", "reverted", "reverting"]
        .iter()
        .any(|verb| verb.eq_ignore_ascii_case(first_word));
    begins_with_verb || !reverted_revisions(record).is_empty()
}

/// A reply that quotes or discusses a change makes no claim of its own.
fn own_text(record: &Record) -> &str {
    match record.kind {
        Kind::Mail => "",
        _ => &record.message,
    }
}

/// The revision that a word is, whatever punctuation surrounds it.
fn revision(word: &str) -> Option<String> {
    let word = word
        .trim_matches(|c: char| !c.is_ascii_alphanumeric())
        .to_ascii_lowercase();
    // LLVM's Phabricator writes r123 as `rL123`.
    if let Some(digits) = word.strip_prefix('r')
        && let Ok(number) = digits.trim_start_matches('l').parse::<u64>()
    {
        return Some(format!("r{number}"));
    }
    let is_hash = (MIN_HASH_DIGITS..=MAX_HASH_DIGITS).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { Some(word) } else { None }
}

fn distinct(mut revisions: Vec<String>) -> Vec<String> {
    revisions.sort_unstable();
    revisions.dedup();
    revisions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::commit;

    fn in_git(message: &str) -> Record {
        commit(message, Vec::new())
    }

    fn in_subversion(message: &str) -> Record {
        let mut record = in_git(message);
        record.svn_revision = Some(5000);
        record
    }

    #[test]
    fn fixes() {
        for (record, want) in [
            (in_git("Fixes: 0123ABC (\"lamp: turn\")"), "0123abc"),
            (in_git("  fixes: commit 0123abc(\"lamp\")"), "0123abc"),
            (
                in_git("Fixes: rL42\nFixes: r42\nFixes: 0123abc"),
                "0123abc r42",
            ),
            (in_git("Fixes: 0123ab"), ""),
            (in_git("Fix r42"), ""),
            (in_subversion("Fix r42, broken by r41"), "r41 r42"),
            (in_subversion("Mend the tests after r42"), "r42"),
            (in_subversion("Prefix r42"), ""),
        ] {
            assert_eq!(
                fixed_revisions(&record).join(" "),
                want,
                "{}",
                record.message
            );
        }
    }

    #[test]
    fn reverts() {
        for (record, want) in [
            (in_git("This reverts commit 0123abc."), "0123abc"),
            (
                in_git("Back out my change from r41, r42 and r43"),
                "r41 r42 r43",
            ),
            (in_git("Revert \"Revert r12\""), ""),
            (in_git("\"\nRevert \"lamp\" and undo r12"), "r12"),
            (in_git("Reland\n> Revert r12"), ""),
            (in_git("Revert 1234"), ""),
            (in_subversion("Revert 1234"), "r1234"),
            (in_subversion("Revert 12 tests"), ""),
            (in_subversion("Revert 5000"), ""),
        ] {
            assert_eq!(
                reverted_revisions(&record).join(" "),
                want,
                "{}",
                record.message
            );
        }
    }

    #[test]
    fn originals() {
        for (message, want) in [
            ("[ Upstream commit 0123abc ]", "0123abc"),
            ("(cherry picked from commit 0123abc)", "0123abc"),
            ("commit 0123abc upstream.", "0123abc"),
            ("commit 0123abc broke it", ""),
        ] {
            assert_eq!(
                original_revisions(&in_git(message)).join(" "),
                want,
                "{message}"
            );
        }
    }

    #[test]
    fn a_fix_or_revert_need_not_name_a_revision() {
        assert!(is_fix(&in_git("Dim it\n\nFixes: https://example.org/7")));
        assert!(!is_fix(&in_git("Fix the lamp")));
        assert!(is_revert(&in_git("Reverted: too slow")));
        assert!(!is_revert(&in_git("Do not revert the lens")));
    }

    #[test]
    fn a_plain_mail_claims_nothing() {
        let mut record = in_git("Revert r12\n\nFixes: 0123abc");
        record.kind = Kind::Mail;
        assert!(!is_fix(&record) && !is_revert(&record));
    }
}
