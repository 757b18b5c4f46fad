//! A thread's mails in reading order, each with the one that it answers.

use hunkmail_parse::{Id, Record};
use hunkmail_review::Thread;

/// Deeper mails are indented no further.
const MAX_INDENT: usize = 8;

pub struct ThreadOutline<'a> {
    pub rows: Vec<OutlineRow<'a>>,
}

pub struct OutlineRow<'a> {
    pub mail: &'a Record,
    pub indent: usize,
    /// The position among the rows.
    pub parent: Option<usize>,
    /// It answers a mail that the archive lacks.
    pub lacks_parent: bool,
}

impl<'a> ThreadOutline<'a> {
    pub fn of(thread: &'a Thread) -> ThreadOutline<'a> {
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
                indent: entry.depth.min(MAX_INDENT),
                parent: ancestors.last().copied().flatten(),
                lacks_parent: ancestors.last() == Some(&None),
            });
            ancestors.push(Some(rows.len() - 1));
        }
        ThreadOutline { rows }
    }

    pub fn position_of(&self, id: Id) -> usize {
        let position = self.rows.iter().position(|row| row.mail.id == id);
        position.unwrap_or(0)
    }
}
