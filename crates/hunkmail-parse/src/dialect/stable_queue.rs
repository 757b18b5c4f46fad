//! The note that a patch was added to the queue of a stable kernel.
//!
//! ```text
//! This is a note to let you know that I've just added the patch titled
//!
//!     Turn more slowly
//!
//! to the 6.1-stable tree.
//!
//! From: Ada Lind <ada@example.org>
//! Subject: Turn more slowly
//!
//! commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e upstream.
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```
//!
//! The patch is a mail, as here, or `git log` output.

use super::common::{fields, git, mailed_patch};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::Record;
use crate::text::TextLine;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if !lines[0].starts_with("This is a note to let you know that") {
        return None;
    }
    let start = (0..lines.len()).find(|&at| opens_patch(&lines[at..]))?;
    let patch = mailed_patch::above_queue_listing(&lines[start..]);
    let mut record = if git::opens_log_entry(patch) {
        git::read_log_entry(patch, budget).record
    } else {
        mailed_patch::read_queued(envelope, patch, budget)
    };
    record.project = Some("stable".into());
    record.branch = lines[..start].iter().find_map(branch);
    Some(vec![record])
}

fn opens_patch(lines: &[TextLine]) -> bool {
    lines[0].starts_with("From: ") || git::opens_log_entry(lines)
}

/// `to the 6.1-stable tree which can be found at:`, or `in the lamp-next branch.`
fn branch(line: &TextLine) -> Option<String> {
    let from_name = line.after("to the ").or(line.after("in the "))?;
    let (name, rest) = from_name.split_once(' ')?;
    if !rest.starts_with("tree") && !rest.starts_with("branch") {
        return None;
    }
    fields::branch(name)
}
