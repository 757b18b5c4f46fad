//! The part that a mail plays in a review, as far as it shows by itself.

use std::sync::LazyLock;

use hunkmail_parse::{Kind, Record};
use regex::Regex;

use super::mentions::original_revisions;

/// A patch that is threaded below its cover letter is no reply.
pub(super) fn is_reply(record: &Record) -> bool {
    let has_parent = record.in_reply_to.is_some() || !record.references.is_empty();
    let is_plain_mail = record.kind == Kind::Mail && record.series.is_none();
    record.has_reply_subject() || (has_parent && is_plain_mail)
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
