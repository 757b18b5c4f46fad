//! LLVM's git mailer, which keeps the look of its Subversion years.
//!
//! ```text
//! Author: Ada Lind
//! Date: 2024-06-03T09:00:00+02:00
//! New Revision: 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//!
//! URL: https://example.org/lamp/commit/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//!
//! LOG: Turn more slowly
//!
//! Added:
//!
//! Modified:
//!     src/lamp.c
//!
//! Removed:
//!
//! ################################################################################
//! diff  --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::{fields, git};
use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::mail::envelope::Envelope;
use crate::record::{File, Record, Revision, Status};
use crate::text::{self, TextLine};

/// Anything shorter may be a Subversion number.
const WHOLE_HASH_DIGITS: usize = 40;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = fields::subversion_header_start(envelope, lines)?;
    let (header, rest) = text::paragraph(&lines[start..]);
    let hash = text::field(header, "New Revision")?;
    if hash.len() < WHOLE_HASH_DIGITS {
        return None;
    }
    let mut record = fields::commit(Some(Revision::hash(hash)?));
    git::read_header(&mut record, header);
    // The text has only the author's name, but the mail may be sent in that name.
    let writer = envelope.writer();
    if record.author.email.is_none() && writer.name == record.author.name {
        record.author.email = writer.email;
    }
    record.project = fields::project_in_subject(envelope);

    let (links, rest) = text::split_before(rest, |line| line.value("LOG").is_some());
    record.url = text::field(links, "URL").and_then(fields::web_address);
    let (summary, changes) = rest.split_at(closing_rule(rest).unwrap_or(rest.len()));
    // The message may say "Added:" too, so the lists begin at the last.
    let lists_start = summary.iter().rposition(|line| line.trim_end() == "Added:");
    let (log, lists) = summary.split_at(lists_start.unwrap_or(summary.len()));
    record.message = read_log(log);

    diff::parse(changes, Style::Plain, budget)
        .into_record_without_origins(&mut record, listed_files(lists, budget));
    Some(vec![record])
}

/// The rule of `#` below the last list. A message may have such a rule too.
fn closing_rule(lines: &[TextLine]) -> Option<usize> {
    let last_list = lines
        .iter()
        .position(|line| line.trim_end() == "Removed:")?;
    (last_list..lines.len()).find(|&at| lines[at].is_rule('#', 60))
}

/// The message begins on the line of `LOG:`.
fn read_log(log: &[TextLine]) -> String {
    let first = log.first().and_then(|line| line.value("LOG"));
    let below = text::skip(log, 1).iter().map(|line| line.text);
    text::join(first.into_iter().chain(below))
}

fn listed_files(lines: &[TextLine], budget: &Budget) -> Vec<File> {
    let mut status = Status::Modified;
    let mut files = Vec::new();
    for line in lines {
        match line.trim_end() {
            "" => {}
            "Added:" => status = Status::Added,
            "Modified:" => status = Status::Modified,
            "Removed:" => status = Status::Deleted,
            path if path.starts_with(' ') => {
                budget.list(&mut files, File::listed(path.trim(), status))
            }
            _ => break,
        }
    }
    files
}
