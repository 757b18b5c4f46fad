//! Apache's git-wip-us mailer: the message, links, a block of fields, the diffstat, the diff.
//!
//! ```text
//! Subject: [1/2] lamp git commit: Turn more slowly
//!
//! Turn more slowly
//!
//! Project: https://example.org/repos/lamp/repo
//! Commit: https://example.org/repos/lamp/commit/1f3a5c7e
//!
//! Commit: 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Author: Ada Lind <ada@example.org>
//! Authored: Mon Jun 3 09:00:00 2024 +0200
//!
//!  src/lamp.c | 2 +-
//! ```

use super::common::{body, fields, git, push};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Revision, Warning};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    if subject.is_reply {
        return None;
    }
    let (project, title) = subject.untagged().split_once("git commit:")?;
    let mut record = match lines.windows(2).position(opens_links) {
        Some(at) if !is_only_quotation(&lines[..at]) => {
            read_commit(&lines[..at], &lines[at..], budget)?
        }
        _ => read_continuation(title.trim(), lines, budget)?,
    };
    let project = project.trim();
    if !project.is_empty() {
        record.project = Some(project.into());
    }
    record.push_position = push::position_in_subject(envelope);
    Some(vec![record])
}

fn opens_links(pair: &[TextLine]) -> bool {
    pair[0].starts_with("Project: http") && pair[1].starts_with("Commit: http")
}

/// An empty message leaves up to two blank lines above the links.
fn is_only_quotation(message: &[TextLine]) -> bool {
    message.len() > 2
        && message
            .iter()
            .all(|line| line.is_blank() || line.starts_with('>'))
}

fn read_commit(
    above_links: &[TextLine],
    from_links: &[TextLine],
    budget: &Budget,
) -> Option<Record> {
    let (links, rest) = text::paragraph(from_links);
    let (header, rest) = text::paragraph(rest);
    let revision = Revision::hash(text::field(header, "Commit")?)?;
    let mut record = fields::commit(Some(revision));
    git::read_header(&mut record, header);
    record.branch = text::field(header, "Branch").and_then(fields::branch);
    record.message = text::prose(without_moved_branches(above_links));
    record.url = text::field(links, "Commit").and_then(fields::web_address);
    body::read_stat_and_diff(&mut record, rest, budget);
    Some(record)
}

/// The first mail of a push opens with the branches that moved:
///
/// ```text
/// Repository: lamp
/// Updated Branches:
///   refs/heads/main 2b4d6f8 -> 1f3a5c7
/// ```
fn without_moved_branches<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    match lines.first() {
        Some(first) if text::starts_with_any(first, &["Repository:", "Updated "]) => {
            let (_branches, message) = text::paragraph(lines);
            message
        }
        _ => lines,
    }
}

/// A large diff goes on in further mails, which name the commit only in each file's link:
///
/// ```text
/// https://example.org/repos/lamp/blob/1f3a5c7e/src/horn.c
/// ----------------------------------------------------------------------
/// diff --git a/src/horn.c b/src/horn.c
/// ```
fn read_continuation(title: &str, lines: &[TextLine], budget: &Budget) -> Option<Record> {
    let (_, hash_and_path) = lines[0].after("http")?.split_once("/blob/")?;
    let revision = Revision::hash(fields::before(hash_and_path, "/"))?;
    let mut record = fields::commit(Some(revision));
    record.message = title.into();
    body::read_stat_and_diff(&mut record, lines, budget);
    record.warn(Warning::Truncated);
    Some(record)
}
