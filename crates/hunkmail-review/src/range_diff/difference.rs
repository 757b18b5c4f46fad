//! The diff between the texts of two patches.

use std::time::Instant;

use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline, group_diff_ops};

use super::patch_text::PatchText;

const CONTEXT_LINES: usize = 3;

/// One region in which two patches differ.
#[derive(Debug)]
pub struct DifferenceHunk {
    /// Where in the patch it begins: `Metadata`, `Commit message`, or a file and its function.
    pub heading: String,
    /// With three lines around the changes.
    pub lines: Vec<DifferenceLine>,
}

/// A line of one patch or of both.
#[derive(Debug)]
pub struct DifferenceLine {
    /// `-` if only the old patch has it, `+` if only the new one, or a space.
    pub marker: char,
    /// A line of a hunk begins with its own marker.
    pub text: String,
}

pub(super) fn hunks(
    old: &PatchText,
    new: &PatchText,
    deadline: Option<Instant>,
) -> Vec<DifferenceHunk> {
    let mut hunks = Vec::new();
    let mut heading = "Metadata";
    let mut searched = 0;
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old.hashes, &new.hashes, deadline);
    for region in group_diff_ops(steps, CONTEXT_LINES) {
        let start = region.first().map_or(0, |step| step.old_range().start);
        let mut above = old.lines[searched..start].iter().rev();
        heading = above.find_map(|line| section(line)).unwrap_or(heading);
        searched = start;

        let mut lines = Vec::new();
        for step in region {
            for change in step.iter_changes(&old.lines, &new.lines) {
                let marker = match change.tag() {
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                    ChangeTag::Equal => ' ',
                };
                let text = change.value();
                lines.push(DifferenceLine { marker, text });
            }
        }
        let heading = heading.into();
        hunks.push(DifferenceHunk { heading, lines });
    }
    hunks
}

fn section(line: &str) -> Option<&str> {
    match line.strip_prefix(" ## ") {
        Some(rest) => rest.strip_suffix(" ##"),
        None => line.strip_prefix("@@ "),
    }
}
