//! The mailer that Python has had since it moved to GitHub. It keeps the look of Mercurial's.
//!
//! ```text
//! https://example.org/harbour/lamp/commit/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! commit: 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! branch: main
//! author: Ada Lind <ada@example.org>
//! committer: chen <chen@example.org>
//! date: 2024-06-03T09:00:00+02:00
//! summary:
//!
//! Turn more slowly
//!
//! files:
//! M src/lamp.c
//!
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::{fields, git};
use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let revision = Revision::hash(lines.get(1)?.after("commit: ")?.trim())?;
    let url = fields::web_address(&lines[0])?;
    let (header, rest) = text::paragraph(lines);
    if text::field(header, "summary") != Some("") || envelope.subject().is_reply {
        return None;
    }
    let mut record = fields::commit(Some(revision));
    git::read_header(&mut record, header);
    record.branch = text::field(header, "branch").and_then(fields::branch);
    if let Some((repository, _)) = url.split_once("/commit/") {
        record.project = Some(fields::last_component(repository).into());
    }
    record.url = Some(url);

    // The message may say "files:" too. No line of a diff does.
    let list_start = rest.iter().rposition(|line| line.trim_end() == "files:");
    let (message, changes) = rest.split_at(list_start.unwrap_or(rest.len()));
    record.message = text::prose(message);
    let listed = budget.files(text::skip(changes, 1).iter().map_while(listed_file));
    diff::parse(changes, Style::Plain, budget).into_record_without_origins(&mut record, listed);
    Some(vec![record])
}

fn listed_file(line: &TextLine) -> Option<File> {
    let (letter, path) = line.trim_end().split_once(' ')?;
    Some(File::listed(path, Status::of_letter(letter)?))
}
