//! Phabricator's mail about a revision, in its own form and in the shorter one that LLVM gave it.
//!
//! ```text
//! Subject: [PATCH] D123: Turn more slowly     Subject: D123: Turn more slowly
//!
//! ada created this revision.                  ada created this revision.
//!
//! Ships took it for the next lighthouse.      REVISION SUMMARY
//!                                               Ships took it for the next lighthouse.
//!
//! https://example.org/D123                    REVISION DETAIL
//!                                               https://example.org/D123
//!
//! Files:                                      AFFECTED FILES
//!   src/lamp.c                                  src/lamp.c
//! ```
//!
//! Only a mail that uploads a diff lists files. A short diff follows, and a long one is attached.
//! Until 2015, LLVM's had no number in the subject and no line on who did what.

use super::event;
use crate::budget::Budget;
use crate::dialect::common::fields;
use crate::diff::{self, Style};
use crate::field::person::{Person, is_bot};
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Status, Warning};
use crate::subject::review_number;
use crate::text::{self, TextLine};

/// What a line such as `ada added reviewers: bo.` says was done.
const VERBS: [&str; 21] = [
    "abandoned",
    "accepted",
    "added",
    "changed",
    "closed",
    "commandeered",
    "created",
    "edited",
    "failed",
    "marked",
    "planned",
    "published",
    "reclaimed",
    "removed",
    "reopened",
    "requested",
    "resigned",
    "retitled",
    "set",
    "subscribed",
    "updated",
];

const FILES_HEADINGS: &[&str] = &["Files:", "AFFECTED FILES"];
/// The sections between what the person wrote and the revision's address.
const HEADINGS_ABOVE: &[&str] = &[
    "BRANCH",
    "CHANGED PRIOR TO COMMIT",
    "CHANGES SINCE LAST ACTION",
    "CHANGES SINCE LAST UPDATE",
    "Changed prior to commit:",
    "REPOSITORY",
    "REVISION DETAIL",
    "Repository:",
];
/// The other sections below the address.
const HEADINGS_BELOW: &[&str] = &[
    "ARCANIST PROJECT",
    "BRANCH",
    "CHANGE SINCE LAST DIFF",
    "COMMIT",
    "EMAIL PREFERENCES",
];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    let (number, title) = match review_number::phabricator_revision(subject.untagged()) {
        Some((number, title)) => (Some(number), title),
        None => (None, subject.title(envelope.list.as_deref())),
    };
    let (actions, rest) = lines.split_at(count_actions(lines));
    let may_be_early_form = subject.is_patch();
    if actions.is_empty() && number.is_none() && !may_be_early_form {
        return None;
    }
    let rest = footer::above_list_footer(rest);
    let link = find_link(rest, number, !actions.is_empty())?;
    let (written, _) = text::split_before(&rest[..link], |line| is_one_of(line, HEADINGS_ABOVE));
    // Outlook appends the tool's mail to a reply without any `>`.
    if actions.is_empty() && written.iter().any(|line| line.starts_with("From: ")) {
        return None;
    }

    let title = Some(title).filter(|title| !title.is_empty());
    let login = actions.iter().find_map(acting_person);
    let actor = actor(envelope, login);
    let (sections, files) =
        text::split_before(&rest[link..], |line| is_one_of(line, FILES_HEADINGS));
    let mut record = if files.is_empty() {
        event::comment(envelope, actor, &lines[..actions.len() + written.len()])
    } else {
        let mut patch = event::upload(envelope, author_of_upload(actions, actor), 1);
        patch.add_note(&text::prose(actions));
        if is_first_upload(actions, sections) && !(actions.is_empty() && subject.is_reply) {
            event::describe(&mut patch, title, &summary(written));
        } else {
            event::describe(&mut patch, title, "");
            patch.add_note(&text::prose(written));
        }
        read_files(&mut patch, &files[1..], budget);
        patch
    };
    record.title = title.map(String::from);
    record.url = Some(rest[link].trim().into());
    record.sender.login = login.map(String::from);
    Some(vec![record])
}

fn is_one_of(line: &TextLine, headings: &[&str]) -> bool {
    headings.contains(&line.trim_end())
}

/// The lines at the top that say who did what. Where mail-archive wraps one, it ends in a space.
fn count_actions(lines: &[TextLine]) -> usize {
    let mut is_wrapped = false;
    for (at, line) in lines.iter().enumerate() {
        if !is_wrapped && !is_action(line) {
            return at;
        }
        is_wrapped = line.ends_with(' ') && !line.trim_end().ends_with('.');
    }
    lines.len()
}

fn is_action(line: &TextLine) -> bool {
    let verb = line.split(' ').nth(1).unwrap_or_default();
    let is_sentence = line.ends_with(['.', ' ']);
    is_sentence && VERBS.contains(&verb)
        || text::starts_with_any(line, &["This revision ", "Closed by commit "])
}

/// Herald's rules add their own lines, and so does a change of the revision's state.
fn acting_person<'a>(action: &TextLine<'a>) -> Option<&'a str> {
    let login = fields::first_word(action.text);
    let is_person = is_action(action) && !matches!(login, "This" | "Closed") && !is_bot(login);
    is_person.then_some(login)
}

/// The line with the revision's address. A person may end a mail with such a line too, so the
/// tool must show its hand: by a section below it, or by having said who did what.
fn find_link(lines: &[TextLine], number: Option<&str>, has_actions: bool) -> Option<usize> {
    for (at, line) in lines.iter().enumerate() {
        let address = line.trim();
        if !address.starts_with("http") || address.contains(' ') {
            continue;
        }
        let Some(linked) = review_number::numbered('D', fields::last_component(address)) else {
            continue;
        };
        if number.is_some_and(|number| number != linked) {
            continue;
        }
        let is_tools = match text::skip_blank(&lines[at + 1..]).first() {
            Some(next) if next.starts_with("To:") => has_actions,
            Some(next) => is_one_of(next, FILES_HEADINGS) || is_one_of(next, HEADINGS_BELOW),
            None => has_actions,
        };
        if is_tools {
            return Some(at);
        }
    }
    None
}

/// By default, the tool sends in the name of `ada (Ada Lind)`.
fn actor(envelope: &Envelope, login: Option<&str>) -> Person {
    let mut actor = event::actor(envelope, login);
    if let Some(name) = &actor.name
        && let Some((account, full_name)) = name.split_once(" (")
        && let Some(full_name) = full_name.strip_suffix(')')
        && login.is_none_or(|login| login == account)
        && !account.contains(' ')
        && actor.email.is_none()
    {
        actor.login = Some(account.into());
        actor.name = Some(full_name.into());
    }
    actor
}

/// The diff that was committed is sent in the committer's name:
///
/// ```text
/// Closed by commit rL42: Turn more slowly (authored by ada, committed by bo).
/// ```
fn author_of_upload(actions: &[TextLine], actor: Person) -> Person {
    let actions = text::prose(actions).replace('\n', " ");
    let Some((_, credit)) = actions.rsplit_once(" (authored by ") else {
        return actor;
    };
    let credit = fields::before(credit, ").");
    let (author, committer) = credit.split_once(", committed by").unwrap_or((credit, ""));
    let author = author.trim_start_matches('@');
    let committer = committer.trim().trim_start_matches('@');
    // An author without an account is named as in the commit.
    if author.contains([' ', '<']) {
        return Person::parse(author);
    }
    let is_sent_by_author = committer.is_empty() || committer == author;
    let mut person = if is_sent_by_author {
        actor
    } else {
        Person::default()
    };
    person.login = Some(author.into());
    person
}

/// Only then is the text the revision's summary. Later it is a remark on what has changed.
fn is_first_upload(actions: &[TextLine], sections: &[TextLine]) -> bool {
    let has = |lines: &[TextLine], words: &str| lines.iter().any(|line| line.contains(words));
    if actions.is_empty() {
        return !has(sections, "CHANGE SINCE LAST DIFF");
    }
    has(actions, " created this revision")
}

fn summary(written: &[TextLine]) -> String {
    match text::skip_blank(written) {
        [heading, rest @ ..] if heading.trim_end() == "REVISION SUMMARY" => {
            text::unindent(rest, "  ")
        }
        // The early form greets the reviewers: `Hi bo, cy,`.
        [first, rest @ ..] if first.starts_with("Hi ") && first.ends_with(',') => text::prose(rest),
        _ => text::prose(written),
    }
}

/// The list of paths, and the diff below it.
fn read_files(patch: &mut Record, lines: &[TextLine], budget: &Budget) {
    let (list, rest) = text::split_before(lines, |line| {
        line.is_blank()
            || is_one_of(line, HEADINGS_BELOW)
            || text::starts_with_any(line, &["Index: ", "diff ", "CHANGE DETAILS", "To:"])
    });
    let mut listed = Vec::new();
    for line in list {
        if line.trim_end().ends_with(" more files...)") {
            patch.warn(Warning::Truncated);
        } else {
            budget.list(&mut listed, File::listed(line.trim(), Status::Modified));
        }
    }
    let (diff, _) = text::split_before(rest, |line| {
        line.starts_with("To:") || line.starts_with("EMAIL PREFERENCES")
    });
    diff::parse(diff, Style::Plain, budget).into_record_without_origins(patch, listed);
}
