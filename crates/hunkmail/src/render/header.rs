//! A record's header: what it is, who made it and when, and what it is linked to.

use hunkmail_parse::{Kind, Record};
use hunkmail_query::State;
use hunkmail_review::{Evidence, Link};
use hunkmail_view::label;

use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};

const NAME_WIDTH: usize = 12;
const ALL_DIGITS: usize = usize::MAX;

pub fn header(theme: Theme, record: &Record, links: &[Link], evidence: &[Evidence]) -> Text {
    let mut header = Header(Text::new(theme));
    let revision = label::revision(record, ALL_DIGITS);
    let first_line = match &revision {
        _ if record.kind != Kind::Commit => label::nature(record),
        Some(revision) => format!("commit {revision}"),
        None => "commit".into(),
    };
    header.0.push_line(Look::Id, first_line);

    header.field("Id", record.id);
    if let Some(number) = record.svn_revision {
        let in_subversion = format!("r{number}");
        if revision.as_ref() != Some(&in_subversion) {
            header.field("Subversion", in_subversion);
        }
    }
    header.field_with_look("Author", Look::Person, &record.author);
    if let Some(date) = record.date {
        header.field("Date", label::moment(date));
    }
    if record.committer != record.author {
        header.field("Committer", &record.committer);
    }
    if let Some(date) = record.committed
        && record.committed != record.date
    {
        header.field("Committed", label::moment(date));
    }
    if let Some(project) = &record.project {
        header.field("Project", project);
    }
    if let Some(branch) = &record.branch {
        header.field("Branch", branch);
    }
    header.field("List", record.lists().join(", "));
    if let Some(id) = &record.message_id {
        header.field("Message-ID", format!("<{id}>"));
    }
    if let Some(url) = &record.url {
        header.field("Web", url);
    }
    header.states(record, evidence);
    for link in links {
        header.link(link);
    }
    for warning in &record.warnings {
        header.field_with_look("Warning", Look::Warning, warning);
    }
    header.0
}

/// Lines of a name and a value. One whose value is empty is left out.
struct Header(Text);

impl Header {
    fn field(&mut self, name: &str, value: impl ToString) {
        self.field_with_look(name, Look::Plain, value);
    }

    fn field_with_look(&mut self, name: &str, look: Look, value: impl ToString) {
        let value = value.to_string();
        if value.is_empty() {
            return;
        }
        let name = format!("{name}:");
        self.0.push(Look::Faint, format!("{name:<NAME_WIDTH$} "));
        self.0.push_line(look, value);
    }

    fn states(&mut self, record: &Record, evidence: &[Evidence]) {
        for piece in evidence {
            let name = match piece.ground.state() {
                State::Applied => "Applied",
                _ => "Superseded",
            };
            self.field(name, label::evidence(piece));
        }
        if record
            .standing
            .is_some_and(|standing| standing.is_unanswered)
        {
            self.field(
                "Unanswered",
                "nobody else replied to it or to a cover letter",
            );
        }
        if hunkmail_facts::is_backport(record) {
            match hunkmail_facts::original_revisions(record).as_slice() {
                [] => self.field("Backport", "it was sent for a stable release"),
                originals => self.field("Backport", format!("of commit {}", originals.join(", "))),
            }
        }
    }

    fn link(&mut self, link: &Link) {
        // Without its last word, the label fits the column of names.
        let relationship = link.relationship.label();
        let name = relationship
            .trim_end_matches(" version")
            .trim_end_matches(" change");
        self.field(name, label::reference(&link.record));
    }
}
