//! Takes off what `git log --line-prefix` puts before every line.
//!
//! ```text
//! > commit 1f3a5c7e
//! > Author: Ada Lind <ada@example.org>
//! ```

use super::graph;
use super::opening::opens_commit;
use crate::mail::decode::colour;

const MAX_PREFIX_BYTES: usize = 64;
/// With fewer lines, any words before a hash would pass for a prefix.
const MIN_LINES: usize = 3;

/// `None` unless a commit opens behind a prefix that all lines have.
pub fn without_prefix(log: &[u8]) -> Option<Vec<u8>> {
    let lines = log.trim_ascii_end().split(|byte| *byte == b'\n');
    lines.clone().nth(MIN_LINES - 1)?;
    let first = lines.clone().next()?;
    let mut width = first.len().min(MAX_PREFIX_BYTES);
    for line in lines {
        while !has_prefix(line, &first[..width]) {
            width -= 1;
        }
        if width == 0 {
            return None;
        }
    }
    let opening = colour::strip(&first[width..]);
    if opens_commit(first) || !opens_commit(&opening) && graph::width_at_commit(&opening).is_none()
    {
        return None;
    }
    let mut plain = Vec::with_capacity(log.len());
    for line in log.split_inclusive(|byte| *byte == b'\n') {
        plain.extend(line.strip_prefix(&first[..width]).unwrap_or(b"\n"));
    }
    Some(plain)
}

/// An editor may have cut the space off a line that has only the prefix.
fn has_prefix(line: &[u8], prefix: &[u8]) -> bool {
    line.starts_with(prefix) || !line.is_empty() && line == prefix.trim_ascii_end()
}
