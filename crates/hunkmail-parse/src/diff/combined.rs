//! A merge's hunks, reduced to their first column: the change against the first parent.
//!
//! ```text
//! @@@ -1,2 -1,2 +1,2 @@@
//!   int lit;
//! - int ours;
//!  -int theirs;
//! ++int both;
//! ```

use super::hunk::{HunkBuilder, Marker};
use super::hunk_header::HunkHeader;
use super::splitter::{DiffSplitter, HunkOrigin};
use crate::text::TextLine;

pub fn read_hunk(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let header = HunkHeader::parse(lines[0].text)?;
    if header.parents == 1 || splitter.files.is_empty() {
        return None;
    }
    let mut hunk = HunkBuilder::new(header.old, header.new, header.heading);
    let mut due = header.lines_due();
    let mut used = 1;
    for line in &lines[1..] {
        let columns = &line.as_bytes()[..line.len().min(header.parents)];
        if line.starts_with("\\ ") {
            hunk.push(Marker::NoNewline, line.skip(1));
        } else if !columns.iter().all(|column| b" +-".contains(column)) {
            break;
        } else if let Some(marker) = against_first_parent(columns) {
            let Some(due_below) = due.after(marker) else {
                break;
            };
            due = due_below;
            hunk.push(marker, line.skip(columns.len()));
        }
        used += 1;
    }
    splitter.add_hunk(hunk, HunkOrigin::FirstParent);
    Some(used)
}

/// `None` for a line that is neither in the first parent nor in the merge.
fn against_first_parent(columns: &[u8]) -> Option<Marker> {
    match columns.first() {
        Some(b'-') => Some(Marker::Removed),
        _ if columns.contains(&b'-') => None,
        Some(b'+') => Some(Marker::Added),
        _ => Some(Marker::Context),
    }
}
