//! The part that a mail plays in a review, as far as it shows by itself.

use std::sync::LazyLock;

use hunkmail_parse::{Kind, Record};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::mentions::original_revisions;

/// `git send-email` asks for the Message-ID to reply to, and people take that for a yes or no.
const MISTAKEN_IDS: [&str; 4] = ["y", "yes", "n", "no"];

/// What a record is to its thread. Archives store the variants' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A mail without a change.
    Mail,
    /// Part 0 of a series.
    Cover,
    /// A change that is proposed.
    Patch,
    /// A diff in a reply, with no title of its own.
    Suggestion,
    /// A change that was committed.
    Commit,
    /// A diff that a review tool sends again, such as the summary of a pull request.
    Repeat,
}

impl Role {
    /// The record's role.
    pub fn of(record: &Record) -> Role {
        let is_untitled = record
            .title
            .as_ref()
            .is_some_and(|title| title.starts_with("Re: "));
        match record.kind {
            Kind::Commit => Role::Commit,
            _ if is_cover(record) => Role::Cover,
            Kind::Patch if record.is_from_review_tool() => match record.series {
                Some(_) => Role::Patch,
                None => Role::Repeat,
            },
            Kind::Patch if is_untitled => Role::Suggestion,
            Kind::Patch => Role::Patch,
            _ => Role::Mail,
        }
    }
}

/// The Message-IDs that the mail refers to, with that of its parent last.
pub fn ancestor_ids(record: &Record) -> Vec<&str> {
    let mut ids: Vec<&str> = record.references.iter().map(String::as_str).collect();
    if let Some(parent) = &record.in_reply_to {
        ids.retain(|id| id != parent);
        ids.push(parent);
    }
    ids.retain(|id| {
        !MISTAKEN_IDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(id))
    });
    ids
}

/// Whether the mail names any other that it answers.
pub fn has_parent(record: &Record) -> bool {
    record.in_reply_to.is_some() || !record.references.is_empty()
}

/// A patch that is threaded below its cover letter is no reply.
pub(super) fn is_reply(record: &Record) -> bool {
    let is_plain_mail = record.kind == Kind::Mail && record.series.is_none();
    record.has_reply_subject() || (has_parent(record) && is_plain_mail)
}

/// Whether it is part 0 of a series.
pub fn is_cover(record: &Record) -> bool {
    record.series.is_some_and(|series| series.number == 0)
}

/// Whether it is a copy of a commit for an older release, or the cover letter of such copies.
///
/// A release in the tag does not tell by itself: on some lists `[PATCH 6.1]` is meant for the next.
pub fn is_backport(record: &Record) -> bool {
    if record.kind == Kind::Mail && !is_cover(record) {
        return false;
    }
    if !original_revisions(record).is_empty() {
        return true;
    }
    if record.kind == Kind::Commit || record.has_reply_subject() {
        return false;
    }
    let is_in_stable_review = record.message.contains("-stable review patch.")
        || record.message.contains("start of the stable review cycle");
    let is_for_stable_team = || record.to.contains("stable@") && release_in_tag(record).is_some();
    is_in_stable_review || STABLE_TAG.is_match(tags(record)) || is_for_stable_team()
}

/// `[PATCH AUTOSEL 6.1 3/9]`, `[PATCH 6.1.y]`, `[stable PATCH]`.
static STABLE_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let source = r"(?i-u)\b(?:autosel|manualsel|stable|backport)\b|[0-9]\.[0-9]+\.y\b";
    Regex::new(source).expect("a valid pattern")
});

/// The `6.1` of `[PATCH 6.1 3/9]`, `[PATCH v6.1]` or `[PATCH for-6.1]`.
pub fn release_in_tag(record: &Record) -> Option<&str> {
    for word in tags(record).split([' ', ',', '/', '[', ']']) {
        let word = word
            .trim_start_matches("for-")
            .trim_start_matches(['v', 'V']);
        if word.contains('.') && word.split('.').all(|number| number.parse::<u16>().is_ok()) {
            return Some(word);
        }
    }
    None
}

/// What the subject has before the title.
fn tags(record: &Record) -> &str {
    let subject = record.subject.as_deref().unwrap_or_default();
    let title = record.title.as_deref().unwrap_or_default();
    subject.strip_suffix(title).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::parse_mail;

    use super::*;

    #[test]
    fn roles_come_from_the_subject_the_parent_and_the_message() {
        const DIFF: &str = "---\n--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-a\n+b\n";
        let copied = format!("commit 0123abc upstream.\n{DIFF}");
        for (headers, body, want) in [
            ("Subject: fog", "", ""),
            ("Subject: Re: [PATCH 0/2] fog", "", "reply"),
            ("Subject: fog\nIn-Reply-To: <1@a>", "", "reply"),
            ("Subject: [PATCH 0/2] fog\nIn-Reply-To: <1@a>", "", "cover"),
            ("Subject: [PATCH 1/2] fog\nIn-Reply-To: <1@a>", DIFF, ""),
            ("Subject: [PATCH 6.1 1/2] fog", &copied, "backport"),
            ("Subject: [PATCH AUTOSEL 6.1] fog", DIFF, "backport"),
            ("Subject: [PATCH 6.1.y 0/2] fog", "", "cover backport"),
            ("Subject: [PATCH 6.1] fog\nTo: stable@a", DIFF, "backport"),
            ("Subject: [PATCH 6.1] fog", DIFF, ""),
            ("Subject: [PATCH] a stable lamp", DIFF, ""),
            ("Subject: Re: [PATCH AUTOSEL 6.1] fog", "", "reply"),
        ] {
            let mail = format!("From: ada@example.org\n{headers}\n\n{body}");
            let record = &parse_mail(mail.as_bytes()).unwrap()[0];
            let mut roles = Vec::new();
            for (name, holds) in [
                ("reply", is_reply(record)),
                ("cover", is_cover(record)),
                ("backport", is_backport(record)),
            ] {
                if holds {
                    roles.push(name);
                }
            }
            assert_eq!(roles.join(" "), want, "{headers}");
        }
    }
}
