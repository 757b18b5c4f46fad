//! Gerrit's mail about a change: a patch set, a comment, or the word that it was merged.
//!
//! ```text
//! Ada Lind has uploaded this change for review. ( https://example.org/c/lamp/+/319 )
//!
//! Change subject: Turn more slowly
//! ......................................................................
//!
//! Turn more slowly
//!
//! Change-Id: I1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! ---
//! M src/lamp.c
//! 1 file changed, 1 insertion(+), 1 deletion(-)
//! --
//! To view, visit https://example.org/c/lamp/+/319
//!
//! Gerrit-MessageType: newchange
//! Gerrit-PatchSet: 1
//! Gerrit-Owner: Ada Lind <ada@example.org>
//! ```
//!
//! The mail does not name the commit's author, so the change's owner stands in.

use super::event;
use crate::budget::Budget;
use crate::dialect::common::{fields, git, hook};
use crate::diff::{self, Style, stat};
use crate::field::person::{Person, is_bot};
use crate::mail::envelope::Envelope;
use crate::record::{File, Kind, Record, Series, Status};
use crate::text::{self, TextLine};

const RULE: &str = "........................................";
/// How far down a hook says that a patch set was uploaded.
const HOOK_LINES: usize = 6;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let rule = lines.iter().position(|line| line.starts_with(RULE))?;
    let (above_rule, head) = lines[..rule].split_last()?;
    let (_, title) = above_rule.split_once("Change subject:")?;
    if envelope.subject().is_reply {
        return None;
    }
    let (body, footer) = split_off_footer(&lines[rule + 1..]);

    let actor = actor(envelope, footer);
    let mut record = match (event_of(head, footer), ChangeDetail::parse(body)) {
        (GerritEvent::Upload, Some(detail)) => {
            let author = owner(head, footer, actor);
            let mut patch = event::upload(envelope, author, patch_set(head, footer).unwrap_or(1));
            detail.finish(&mut patch, budget);
            patch
        }
        (GerritEvent::Merge, Some(detail)) => {
            let mut commit = fields::commit(envelope.gerrit_commit.clone());
            commit.author = owner(head, footer, Person::default());
            commit.committer = actor;
            commit.date = envelope.sent();
            commit.committed = envelope.sent();
            detail.finish(&mut commit, budget);
            commit
        }
        _ => event::comment(envelope, actor, &[head, body].concat()),
    };
    if record.kind == Kind::Mail {
        record.title = Some(title.trim().into());
    } else {
        record.add_note(&text::prose(head));
    }
    record.project = text::field(footer, "Gerrit-Project").map(String::from);
    record.branch = text::field(footer, "Gerrit-Branch").and_then(fields::branch);
    record.url = footer.iter().chain(head).find_map(change_address);
    Some(vec![record])
}

/// The hook of coreboot and OpenOCD, which mails each patch set as `git show` prints it:
///
/// ```text
/// Ada Lind (ada@example.org) just uploaded a new patch set to Gerrit, which you can find at URL
/// ```
pub fn read_hook(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let announcement = text::first(lines, HOOK_LINES)
        .iter()
        .find(|line| line.contains(" just uploaded a new patch set") && !line.starts_with('>'))?;
    let start = (0..lines.len()).find(|&at| git::opens_log_entry(&lines[at..]))?;
    let (preamble, entry) = lines.split_at(start);
    let mut patch = git::read_log_entry(entry, budget).record;
    patch.kind = Kind::Patch;
    patch.series = Some(Series::new(1, 1, 1));
    patch.project = hook::project(envelope, preamble);
    patch.url = change_address(announcement);
    Some(vec![patch])
}

/// The footer begins at the signature's mark above `To view, visit`.
fn split_off_footer<'l, 'a>(lines: &'l [TextLine<'a>]) -> (&'l [TextLine<'a>], &'l [TextLine<'a>]) {
    let start = lines
        .iter()
        .rposition(|line| line.starts_with("To view, visit "))
        .or_else(|| lines.iter().position(is_first_footer_field));
    let (body, footer) = lines.split_at(start.unwrap_or(lines.len()));
    match body.split_last() {
        Some((mark, body)) if mark.trim_end() == "--" => (body, footer),
        _ => (body, footer),
    }
}

fn is_first_footer_field(line: &TextLine) -> bool {
    text::starts_with_any(line, &["Gerrit-MessageType:", "Gerrit-Project:"])
}

enum GerritEvent {
    Upload,
    Merge,
    Other,
}

/// A page that is cut has no footer, and then the first lines tell.
fn event_of(head: &[TextLine], footer: &[TextLine]) -> GerritEvent {
    let says = |words: &str| head.iter().any(|line| line.contains(words));
    match text::field(footer, "Gerrit-MessageType") {
        Some("newchange" | "newpatchset") => GerritEvent::Upload,
        Some("merged") => GerritEvent::Merge,
        Some(_) => GerritEvent::Other,
        None if says(" has submitted this change") => GerritEvent::Merge,
        None if says(" has uploaded ") || says("I'd like you to ") => GerritEvent::Upload,
        None => GerritEvent::Other,
    }
}

/// The first lines have it too, as in `Ada Lind has uploaded a new patch set (#2).`
fn patch_set(head: &[TextLine], footer: &[TextLine]) -> Option<u32> {
    if let Some(number) = text::field(footer, "Gerrit-PatchSet") {
        return number.parse().ok();
    }
    let (_, rest) = head
        .iter()
        .find_map(|line| line.split_once("patch set (#"))?;
    fields::before(rest, ")").parse().ok()
}

/// The link in the line, less `?usp=email`.
fn change_address(line: &TextLine) -> Option<String> {
    let link = line.split(' ').find_map(fields::web_address)?;
    Some(fields::before(&link, "?").into())
}

/// The mail is from `Ada Lind (Code Review)`, and the footer has the addresses of all who take part.
fn actor(envelope: &Envelope, footer: &[TextLine]) -> Person {
    let writer = envelope.writer();
    let Some(name) = &writer.name else {
        return event::actor(envelope, None);
    };
    let name = fields::before(fields::before(name, " (Code Review)"), " (Gerrit)");
    for line in footer {
        if let Some(value) =
            fields::any_of(&[*line], &["Gerrit-Owner", "Gerrit-Reviewer", "Gerrit-CC"])
            && Person::parse(value).name.as_deref() == Some(name)
        {
            return account(value);
        }
    }
    account(name)
}

fn owner(head: &[TextLine], footer: &[TextLine], uploader: Person) -> Person {
    if let Some(owner) = text::field(footer, "Gerrit-Owner") {
        return account(owner);
    }
    for line in head {
        if let Some((_, rest)) = line.split_once(" originally created by ") {
            return account(fields::before(rest, ". (").trim_end_matches('.'));
        }
    }
    uploader
}

/// `Ada Lind <ada@example.org>`, less what Gerrit or an archive put in place of either.
fn account(text: &str) -> Person {
    let mut person = Person::parse(text);
    if person.name.as_deref().is_some_and(is_bot) {
        return Person::default();
    }
    let placeholders = ["Anonymous Coward", "Name of user not set"];
    person
        .name
        .take_if(|name| text::starts_with_any(name, &placeholders));
    person.email.take_if(|address| address.contains("..."));
    person
}

/// The commit's message, the list of its files, and what follows that.
struct ChangeDetail<'l, 'a> {
    message: &'l [TextLine<'a>],
    list: &'l [TextLine<'a>],
    rest: &'l [TextLine<'a>],
}

impl<'l, 'a> ChangeDetail<'l, 'a> {
    /// The message may have a `---` too, so the list is found from its totals.
    fn parse(body: &'l [TextLine<'a>]) -> Option<Self> {
        let mut cut = None;
        for (at, line) in body.iter().enumerate() {
            if line.trim_end() == "---" {
                cut = Some(at);
            } else if let Some(cut) = cut
                && stat::is_totals(line)
            {
                return Some(ChangeDetail {
                    message: &body[..cut],
                    list: &body[cut + 1..at],
                    rest: &body[at + 1..],
                });
            } else if listed_file(line).is_none() {
                cut = None;
            }
        }
        None
    }

    fn finish(&self, record: &mut Record, budget: &Budget) {
        record.message = text::prose(self.message);
        let listed = budget.files(self.list.iter().filter_map(listed_file));
        // The approvals of a merged change, or how to fetch a patch set.
        let (remarks, diff) = text::split_before(self.rest, |line| line.starts_with("diff --git "));
        record.add_note(&text::prose(remarks));
        diff::parse(text::without_trailing_empty(diff), Style::Plain, budget)
            .into_record_without_origins(record, listed);
    }
}

/// `M src/lamp.c`, or `W` for a rewritten file. A renamed or copied one has only its new path.
fn listed_file(line: &TextLine) -> Option<File> {
    let (letter, path) = line.split_once(' ')?;
    let status = Status::of_letter(if letter == "W" { "M" } else { letter })?;
    Some(File::listed(path, status))
}
