//! A record's header: what it is, who made it and when, and what it is linked to.

use std::io;

use hunkmail_parse::{Kind, Person, Record};
use hunkmail_query::State;
use hunkmail_review::{Evidence, Link, Relationship};
use hunkmail_view::label;

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const NAME_WIDTH: usize = 12;
const ALL_DIGITS: usize = usize::MAX;

pub fn header(
    out: &mut Printer,
    record: &Record,
    links: &[Link],
    evidence: &[Evidence],
) -> io::Result<()> {
    let revision = label::revision(record, ALL_DIGITS);
    let first_line = match &revision {
        _ if record.kind != Kind::Commit => label::nature(record),
        Some(revision) => format!("commit {revision}"),
        None => "commit".into(),
    };
    out.push_line(Look::Id, first_line)?;

    field(out, "Id", Look::Plain, record.id)?;
    let in_subversion = record.svn_revision.map(|number| format!("r{number}"));
    if in_subversion != revision {
        field(
            out,
            "Subversion",
            Look::Plain,
            in_subversion.unwrap_or_default(),
        )?;
    }
    field(out, "Author", Look::Person, &record.author)?;
    for (name, value) in [
        ("Date", record.date.map(label::moment)),
        (
            "Committer",
            label::other_committer(record).map(Person::to_string),
        ),
        ("Committed", label::other_commit_date(record)),
        ("Project", record.project.clone()),
        ("Branch", record.branch.clone()),
        ("List", Some(record.lists().join(", "))),
        (
            "Message-ID",
            record.message_id.as_ref().map(|id| format!("<{id}>")),
        ),
        ("Web", record.url.clone()),
    ] {
        field(out, name, Look::Plain, value.unwrap_or_default())?;
    }
    states(out, record, evidence)?;
    for link in links {
        let is_named_above = evidence
            .iter()
            .any(|piece| piece.record.id == link.record.id);
        if link.relationship == Relationship::SameChange && is_named_above {
            continue;
        }
        // Without its last word, the label fits the column of names.
        let relationship = link.relationship.label();
        let name = relationship
            .trim_end_matches(" version")
            .trim_end_matches(" change");
        field(out, name, Look::Plain, label::reference(&link.record))?;
    }
    for warning in &record.warnings {
        field(out, "Warning", Look::Warning, warning)?;
    }
    Ok(())
}

fn states(out: &mut Printer, record: &Record, evidence: &[Evidence]) -> io::Result<()> {
    for piece in evidence {
        let name = label::evidence_name(record, piece);
        field(out, name, Look::Plain, label::evidence(piece))?;
    }
    let standing = record.standing.unwrap_or_default();
    let has_landing = evidence
        .iter()
        .any(|piece| piece.ground.state() == State::Applied);
    for (holds, name, reason) in [
        (
            standing.is_applied && !has_landing,
            "Applied",
            "marked by hand",
        ),
        (standing.is_rejected, "Rejected", "marked by hand"),
        (standing.is_deferred, "Deferred", "marked by hand"),
        (
            standing.is_withdrawn,
            "Withdrawn",
            "its author took it back in a reply",
        ),
        (
            standing.is_unanswered,
            "Unanswered",
            "nobody else replied to it or to a cover letter",
        ),
    ] {
        if holds {
            field(out, name, Look::Plain, reason)?;
        }
    }
    if hunkmail_facts::is_backport(record) {
        let text = match hunkmail_facts::original_revisions(record).as_slice() {
            [] => "it was sent for a stable release".into(),
            originals => format!("of commit {}", originals.join(", ")),
        };
        field(out, "Backport", Look::Plain, text)?;
    }
    Ok(())
}

/// One whose value is empty is left out.
fn field(out: &mut Printer, name: &str, look: Look, value: impl ToString) -> io::Result<()> {
    let value = value.to_string();
    if value.is_empty() {
        return Ok(());
    }
    let name = format!("{name}:");
    out.push(Look::Faint, format!("{name:<NAME_WIDTH$} "));
    out.push_line(look, value)
}
