//! Whether a mail that no dialect took looks like a notice all the same.
//!
//! Three things speak for it: a subject as mailers write them, a list that is named for commits,
//! and a mailer's labels at the top of the text. People talk about commits too, so no reply counts,
//! and it takes two of the three, or a text that opens with several labels.

use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record};
use crate::text::{self, TextLine};

const SUBJECT_OPENINGS: &[&str] = &[
    "cvs commit",
    "cvs update",
    "cvs:",
    "svn commit",
    "svn:",
    "sf.net svn:",
    "git commit",
    "git push",
    "git:",
    "bk commit",
    "hg:",
    "commit:",
    "changeset ",
];

const LIST_WORDS: &[&str] = &[
    "commit",
    "commits",
    "committers",
    "checkins",
    "changes",
    "cvs",
    "cvslog",
    "svn",
    "git",
    "hg",
    "scm",
];

const LABELS: &[&str] = &[
    "added files:",
    "added:",
    "author:",
    "branch:",
    "changed paths:",
    "changes by:",
    "changeset",
    "commit ",
    "commit:",
    "committed by",
    "committer:",
    "cvsroot:",
    "log message:",
    "log:",
    "modified files:",
    "modified:",
    "module name:",
    "module:",
    "new revision:",
    "removed files:",
    "repository:",
    "revision:",
    "update of /",
];

const GREETINGS: &[&str] = &["hi ", "hi,", "hi!", "hello", "hey", "dear "];

/// How far down the text labels count.
const TOP_LINES: usize = 20;
/// So many labels need no other sign, if the text opens with one.
const TELLING_LABELS: usize = 3;

pub fn looks_like_notice(envelope: &Envelope, lines: &[TextLine], record: &Record) -> bool {
    let subject = envelope.subject();
    if subject.is_reply || subject.is_patch() {
        return false;
    }
    let top = text::first(lines, TOP_LINES);
    if top
        .iter()
        .any(|line| text::starts_with_any(line, &["> ", ">>"]))
    {
        return false;
    }
    if top.first().is_some_and(|line| opens_with(line, GREETINGS)) {
        return false;
    }
    let labels = LABELS
        .iter()
        .filter(|label| top.iter().any(|line| opens_with(line, &[label])))
        .count();
    let opens_with_labels = labels >= TELLING_LABELS && opens_with(&top[0], LABELS);
    // pipermail takes the `Re:` off, and some hooks send the commits of a push as one thread.
    if opens_with_labels || envelope.in_reply_to.is_some() || !envelope.references.is_empty() {
        return opens_with_labels;
    }
    let is_on_commit_list = envelope.list.as_deref().is_some_and(is_commit_list);
    if is_mailers_subject(subject.untagged()) {
        return is_on_commit_list || labels > 0;
    }
    is_on_commit_list && (labels > 1 || record.kind == Kind::Patch)
}

fn opens_with(text: &str, openings: &[&str]) -> bool {
    text::starts_with_any_ignoring_case(text.trim_start().as_bytes(), openings)
}

/// One of the usual openings, or a revision: `r42 - trunk/src`, `rev 42: Turn more slowly`.
fn is_mailers_subject(subject: &str) -> bool {
    // `r8169: fix a leak` names a driver.
    after_number(subject, "r").is_some_and(|rest| rest.starts_with(" -"))
        || after_number(subject, "rev ").is_some()
        || after_number(subject, "revision ").is_some()
        || opens_with(subject, SUBJECT_OPENINGS)
}

fn after_number<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let from_number = text.strip_prefix(name)?;
    let rest = from_number.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < from_number.len()).then_some(rest)
}

/// `lamp-commits` or `cvs-all`, but not git's own list.
fn is_commit_list(list: &str) -> bool {
    list.contains('-') && list.split('-').any(|word| LIST_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use crate::parse_mail;
    use crate::record::Warning;

    #[test]
    fn it_takes_two_signs_or_a_block_of_labels() {
        const LABELS: &str = "Repository: lamp\nCommitted by ada\nLog message:\nTurn";
        const DIFF: &str = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b";
        for (subject, text, want) in [
            ("Turn", LABELS, true),
            (
                "[lamp-svn] r42 - trunk",
                "An HTML attachment was scrubbed",
                true,
            ),
            ("[lamp-commits] Turn", DIFF, true),
            ("[lamp-commits] Turn", "Who: ada\nBranch: main\nLog:", true),
            ("CVS update: lamp", "By ada\nModified: lamp.c", true),
            ("Re: [lamp-svn] r42 - trunk", LABELS, false),
            ("[lamp-commits] [PATCH] Turn", DIFF, false),
            ("[lamp-dev] Turn", DIFF, false),
            ("[lamp-commits] Cheap watches", "Buy them", false),
            ("[lamp-svn] r42 - trunk", "> Log:\nWhy?", false),
            ("svn commit fails", "What now?", false),
            (
                "Turn",
                "This broke it:\ncommit 1f3a5c7\nAuthor: Ada\nLog:",
                false,
            ),
            ("Turn", "", false),
            ("[lamp-svn] r42 - trunk", "Hi,\nthis broke the horn", false),
            ("r8169: no link", "It began with\ncommit 1f3a5c7", false),
        ] {
            let mail = format!("From: ada@example.org\nSubject: {subject}\n\n{text}\n");
            let records = parse_mail(mail.as_bytes()).unwrap();
            let is_flagged = records[0].warnings.contains(&Warning::UnreadNotice);
            assert_eq!(is_flagged, want, "{subject}: {text}");
        }
    }
}
