//! The lines below a gap. syncmail keeps only the first and the last lines of a long diff:
//!
//! ```text
//! @@ -1,400 +1,400 @@
//! -int lift;
//! [...794 lines suppressed...]
//! +int slew;
//!  int lit;
//! ```
//!
//! Their hunk's header may be among the lines left out, so their place in the file is unknown.

use super::splitter::{DiffSplitter, HunkFormat};
use super::{context, cvs, remark, unified};
use crate::text::{self, TextLine};

pub fn read(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    if !remark::is_gap(&lines[0]) {
        return None;
    }
    let used = remark::read(splitter, lines)?;
    // `--- bell.c DELETED ---` is no removed line.
    let (below, _) = text::split_before(&lines[used..], |line| {
        cvs::is_whole_file_header(line) || remark::is_gap(line)
    });
    let rest_of_hunk = match splitter.format {
        HunkFormat::Unified => unified::read_rest_of_hunk(splitter, below),
        HunkFormat::Context => context::read_rest_of_hunk(splitter, below),
    };
    Some(used + rest_of_hunk)
}
