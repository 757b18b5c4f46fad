//! A thread's mails in reading order, each with the one that it answers. A thread's own entries
//! also stand for the mails that the archive lacks, which only its tree shows.

use hunkmail_parse::{Id, Record};
use hunkmail_review::Thread;

/// One mail of a thread.
pub struct OutlineRow<'a> {
    /// The mail itself.
    pub mail: &'a Record,
    /// 0 for a root.
    pub depth: usize,
    /// The position among the rows of the mail that it answers.
    pub parent: Option<usize>,
    /// It answers a mail that the archive lacks.
    pub lacks_parent: bool,
}

/// The mails that the archive has.
pub fn outline(thread: &Thread) -> Vec<OutlineRow<'_>> {
    let mut rows = Vec::new();
    // For each depth, the row that the next entry below it answers.
    let mut ancestors: Vec<Option<usize>> = Vec::new();
    for entry in &thread.entries {
        ancestors.truncate(entry.depth);
        let Some(position) = entry.record else {
            ancestors.push(None);
            continue;
        };
        rows.push(OutlineRow {
            mail: &thread.records[position],
            depth: entry.depth,
            parent: ancestors.last().copied().flatten(),
            lacks_parent: ancestors.last() == Some(&None),
        });
        ancestors.push(Some(rows.len() - 1));
    }
    rows
}

/// The position of a mail's row, or else of the first.
pub fn row_of(id: Id, rows: &[OutlineRow]) -> usize {
    rows.iter().position(|row| row.mail.id == id).unwrap_or(0)
}
