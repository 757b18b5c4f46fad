//! PostgreSQL's git hook: the message, then sections with underlined headings. The mail is sent in
//! the committer's name, and states no date.
//!
//! ```text
//! Subject: lamp: Turn more slowly
//!
//! Turn more slowly
//!
//! Branch
//! ------
//! main
//!
//! Details
//! -------
//! https://example.org/lamp/commitdiff/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Author: Ada Lind <ada@example.org>
//!
//! Modified Files
//! --------------
//! src/lamp.c | 2 +-
//! ```

use super::common::fields;
use crate::budget::Budget;
use crate::diff::{self, Style, stat};
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Revision};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = heading(lines, &["Branch", "Branches"])?;
    let (mut message, sections) = lines.split_at(start);
    let rows = section(sections, &["Modified Files"])?;
    if envelope.subject().is_reply {
        return None;
    }
    let details = section(sections, &["Details"]).unwrap_or_default();
    let mut record = fields::commit(None);
    record.url = details.first().and_then(|line| fields::web_address(line));
    record.revision = record.url.as_deref().and_then(hash_in_link);
    record.date = envelope.sent();
    record.committed = envelope.sent();
    record.committer = envelope.writer();
    // A hook that sends under a name of its own adds this line.
    if let [above @ .., last, _blank] = message
        && let Some(committer) = last.after("Committer: ")
    {
        record.committer = Person::parse(committer);
        message = above;
    }
    record.author = match text::field(details, "Author") {
        Some(author) => Person::parse(author),
        None => record.committer.clone(),
    };
    record.message = text::prose(message);
    record.project = project(envelope, &record.message);
    if let Some([first, ..]) = section(sections, &["Branch", "Branches"]) {
        record.branch = fields::branch(first);
    }

    let changes = heading(sections, &["Changes"]).unwrap_or(sections.len());
    let diff = diff::parse(&sections[changes..], Style::Plain, budget);
    // The hook strips the space with which git opens each row.
    let rows: Vec<String> = rows.iter().map(|row| format!(" {}", row.trim())).collect();
    let rows: Vec<TextLine> = rows.iter().map(|row| TextLine::new(row)).collect();
    let listed = stat::listed_files(&rows, &diff.files, budget);
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

fn heading(lines: &[TextLine], names: &[&str]) -> Option<usize> {
    lines
        .windows(2)
        .position(|pair| names.contains(&pair[0].text) && pair[1].is_rule('-', pair[0].len()))
}

/// The paragraph below a heading.
fn section<'l, 'a>(lines: &'l [TextLine<'a>], names: &[&str]) -> Option<&'l [TextLine<'a>]> {
    let below_underline = &lines[heading(lines, names)? + 2..];
    let (section, _) = text::split_before(below_underline, TextLine::is_blank);
    Some(section)
}

/// `…/commitdiff/HASH`, or gitweb's `…;h=HASH`.
fn hash_in_link(url: &str) -> Option<Revision> {
    Revision::hash(url.rsplit(['/', '=']).next()?)
}

/// The word that the subject has in front of the message's start.
fn project(envelope: &Envelope, message: &str) -> Option<String> {
    let (project, title) = envelope.subject().untagged().split_once(": ")?;
    if project.contains(' ') || !message.starts_with(fields::first_word(title)) {
        return None;
    }
    Some(project.into())
}
