//! What git's hooks write above the commits: the sign that a hook sent the mail, and the project.

use super::{fields, git};
use crate::diff::stat;
use crate::mail::envelope::Envelope;
use crate::text::{self, TextLine};

/// How hooks begin a notice.
const OPENINGS: &[&str] = &[
    "This is an automated email from",
    "The branch, ",
    "The annotated tag, ",
    "The tag, ",
    "New commits:",
    "The following commit(s) were added",
    "Repository : ",
    "The branch ",
    "- Log ---",
];

/// Without a sign of a hook, a commit further down a mail is only quoted.
pub fn sent_the_mail(envelope: &Envelope, lines: &[TextLine]) -> bool {
    let first = &lines[0];
    if envelope.repository.is_some() || text::starts_with_any(first, OPENINGS) {
        return true;
    }
    // Some hooks open with the commit's link, or with the diffstat of the push. So may a reply.
    let is_link = first.starts_with("http")
        && (first.contains("git") || git::opens_log_entry(text::skip_blank(&lines[1..])));
    (is_link || stat::is_stat_line(first)) && !envelope.subject().is_reply
}

/// The repository's web page, if the lines open as GitHub's notices do:
///
/// ```text
///   Branch: refs/heads/main
///   Home:   https://example.org/harbour/lamp
/// ```
pub fn github_home<'a>(lines: &[TextLine<'a>]) -> Option<&'a str> {
    if !fields::has_key(&lines[0], &["Branch"]) {
        return None;
    }
    text::field(text::first(lines, 3), "Home")
}

pub fn project(envelope: &Envelope, preamble: &[TextLine]) -> Option<String> {
    let repository = envelope
        .repository
        .as_deref()
        .or(repository_in_subject(envelope))
        .or(text::first(preamble, 12)
            .iter()
            .find_map(repository_in_line));
    match repository {
        Some(path) => Some(fields::last_component(path).trim_end_matches(".git").into()),
        None => fields::project_in_subject(envelope),
    }
}

/// The branch that was pushed to, from the headers or the first lines.
pub fn branch(envelope: &Envelope, preamble: &[TextLine]) -> Option<String> {
    let name = envelope
        .git_ref
        .as_deref()
        .or_else(|| text::first(preamble, 12).iter().find_map(branch_in_line))?;
    fields::branch(name)
}

/// ```text
/// The branch, main has been updated
/// The branch main has been updated by chen:
/// The branch 'main' was updated to point to:
/// chen pushed a commit to branch main
/// The following commit(s) were added to refs/heads/main by this push:
/// On branch  : main
///   Branch: refs/heads/main
/// ```
fn branch_in_line<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    const BEFORE_NAME: &[&str] = &[
        "The branch, ",
        "The branch ",
        "On branch  : ",
        "The following commit(s) were added to ",
    ];
    let from_name = match line.text.split_once(" to branch ") {
        Some((who, from_name)) if who.contains(" pushed a ") => from_name,
        _ => BEFORE_NAME
            .iter()
            .find_map(|opening| line.after(opening))
            .or(line.value("Branch"))?,
    };
    Some(fields::first_word(from_name))
}

/// `[SCM] lamp.git branch main updated`
fn repository_in_subject(envelope: &Envelope) -> Option<&str> {
    let word = fields::first_word(envelope.subject().untagged());
    word.ends_with(".git").then_some(word)
}

/// git-multimail's `in repository lamp.`, or post-receive-email's `the project "lamp".`
fn repository_in_line<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    if let Some(name) = line.after("in repository ") {
        return Some(name.trim_end_matches('.'));
    }
    line.after("the project \"")?.strip_suffix("\".")
}
