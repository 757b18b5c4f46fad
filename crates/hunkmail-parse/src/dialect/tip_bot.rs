//! The bot of the kernel's tip tree.
//!
//! ```text
//! The following commit has been merged into the lamp/core branch of tip:
//!
//! Commit-ID:     1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Gitweb:        https://example.org/tip/1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Author:        Ada Lind <ada@example.org>
//! AuthorDate:    Mon, 03 Jun 2024 09:00:00 +02:00
//!
//! Turn more slowly
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::{fields, git};
use crate::budget::Budget;
use crate::field::date::Date;
use crate::mail::envelope::Envelope;
use crate::record::Record;
use crate::text::{self, TextLine};

const GREETING: &str = "The following commit has been merged";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let start = text::first(lines, 20)
        .iter()
        .position(|line| line.starts_with("Commit-ID:"))?;
    let (preface, block) = lines.split_at(start);
    let mut record = git::read_field_block(block, "Commit-ID", budget)?;
    // The bot leaves the zone blank when it is UTC.
    record.date = record.date.map(Date::or_utc);
    record.committed = record.committed.map(Date::or_utc);
    record.project = Some("tip".into());
    record.branch = branch(envelope, preface);

    let written = preface.iter().filter(|line| !line.starts_with(GREETING));
    record.add_note(&text::join(written.map(|line| line.text)));
    Some(vec![record])
}

/// From the greeting, or from `[tip:lamp/core]` in the years that had none.
fn branch(envelope: &Envelope, preface: &[TextLine]) -> Option<String> {
    let greeting = preface.iter().find_map(|line| line.after(GREETING));
    match greeting.and_then(|rest| rest.strip_prefix(" into the ")) {
        Some(from_name) => fields::branch(fields::before(from_name, " branch")),
        None => fields::branch(
            envelope
                .subject()
                .tags()
                .find_map(|tag| tag.strip_prefix("tip:"))?,
        ),
    }
}
