//! The note that a patch was added to the kernel's -mm tree, or removed from it.
//!
//! ```text
//! The patch titled
//!      Subject: Turn more slowly
//! has been added to the -mm tree.
//!
//! ------------------------------------------------------
//! From: Ada Lind <ada@example.org>
//! Subject: Turn more slowly
//! ---
//! diff -puN src/lamp.c~turn src/lamp.c
//! ```

use super::common::{fields, mailed_patch};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::{Kind, Record};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if !text::starts_with_any(&lines[0], &["The patch titled", "The quilt patch titled"]) {
        return None;
    }
    let (note, from_rule) = text::split_before(lines, |line| line.is_rule('-', 40));
    let (_rule, below) = from_rule.split_first()?;
    let mut record =
        mailed_patch::read_queued(envelope, mailed_patch::above_queue_listing(below), budget);
    // A patch that was dropped is only a proposal again, unless it left because it was merged.
    if says(note, "has been removed from") && !says(note, "because it was merged") {
        record.kind = Kind::Patch;
    }
    record.project = Some("mm".into());
    record.branch = note.iter().find_map(branch);
    Some(vec![record])
}

fn says(note: &[TextLine], phrase: &str) -> bool {
    note.iter().any(|line| line.contains(phrase))
}

/// `has been added to the -mm mm-unstable branch.  Its filename is`
fn branch(line: &TextLine) -> Option<String> {
    let (name, _) = line
        .after("has been added to the -mm ")?
        .split_once(" branch")?;
    fields::branch(name)
}
