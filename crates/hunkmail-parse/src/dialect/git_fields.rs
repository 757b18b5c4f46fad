//! A block of fields above the message, as the kernel's git-commits-head list and the hooks of
//! sourceware, Fedora and freedesktop.org write it.
//!
//! ```text
//! Gitweb:     https://example.org/git/?p=lamp.git;a=commitdiff;h=1f3a5c7e
//! Commit:     1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! Author:     Ada Lind <ada@example.org>
//! AuthorDate: Mon Jun 3 09:00:00 2024 +0200
//!
//!     Turn more slowly
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::{fields, git, hook};
use crate::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::record::Record;
use crate::text::{self, TextLine};

const OPENINGS: &[&str] = &["Gitweb:", "Web:", "Commit:", "Module:", "Repository"];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if !text::starts_with_any(&lines[0], OPENINGS) {
        return None;
    }
    let mut record = git::read_field_block(lines, "Commit", budget)?;
    record.project = text::field(text::first(lines, 3), "Module")
        .or(record.url.as_deref().and_then(project_in_gitweb_link))
        .or(envelope.repository.as_deref())
        .map(String::from);
    if record.branch.is_none() {
        record.branch = hook::branch(envelope, &[]);
    }
    Some(vec![record])
}

fn project_in_gitweb_link(url: &str) -> Option<&str> {
    let (_, query) = url.split_once("?p=")?;
    Some(fields::before(query, ".git"))
}
