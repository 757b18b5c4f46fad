//! Where a mailer shows a copied file whole, only a comparison tells which lines are new.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::text::{Added, FilePiece, FileText};

/// After this long, the comparison settles for a match that is not the longest.
const PATIENCE: Duration = Duration::from_secs(2);

/// Gives the lines that `copy` shares with `original` their origins. If that is not known in full,
/// none of the other lines can be called new.
pub fn inherit(copy: &mut FileText, original: &FileText) {
    if !original.is_whole() {
        for line in copy.lines_mut() {
            line.added = Added::Untraced;
        }
    }
    let old: Vec<&[u8]> = original.passages().map(|(_, bytes)| bytes).collect();
    let new: Vec<&[u8]> = copy.passages().map(|(_, bytes)| bytes).collect();
    let deadline = Some(Instant::now() + PATIENCE);
    for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let DiffOp::Equal { .. } = operation else {
            continue;
        };
        for (old, new) in operation.old_range().zip(operation.new_range()) {
            if let (FilePiece::Line(old), FilePiece::Line(new)) =
                (original.pieces[old], &mut copy.pieces[new])
            {
                new.added = old.added;
            }
        }
    }
}
