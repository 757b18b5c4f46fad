//! GitLab's file header: the path between two rules.
//!
//! ```text
//! =====================================
//! src/wick.c → src/lens.c
//! =====================================
//! @@ -1,3 +1,3 @@
//! ```

use super::splitter::{Headers, Splitter};
use crate::record::{File, Status};
use crate::text::{self, Line};

const RULE: &str = "=====================================";

pub fn read_header(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let [above, name, below, next, ..] = lines else {
        return None;
    };
    if above.text != RULE || below.text != RULE {
        return None;
    }
    // People draw such rules around headings too.
    if !next.is_blank() && !text::starts_with_any(next, &["@@", "--- ", "Binary", "The diff"]) {
        return None;
    }
    let name = name.trim_end_matches(" deleted");
    let file = match name.split_once(" → ") {
        Some((old, new)) => File::new(new, Status::Renamed).with_old_path(old),
        None => File::new(name, Status::Modified),
    };
    splitter.open(file, Headers::AfterPath);
    Some(3)
}
