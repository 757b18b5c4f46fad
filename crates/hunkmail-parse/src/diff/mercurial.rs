//! Mercurial's file header, which names one or two revisions before the path.
//!
//! ```text
//! diff -r 2b4d6f8a0c1e -r 1f3a5c7e9b2d src/lamp.c
//! ```

use super::splitter::{Headers, Splitter};
use crate::record::{File, Status};
use crate::text::Line;

const SHORT_HASH_DIGITS: usize = 12;

pub fn read_command(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let rest = after_revision(lines[0].after("diff ")?)?;
    let path = after_revision(rest).unwrap_or(rest);
    splitter.open(File::new(path, Status::Modified), Headers::AfterPath);
    Some(1)
}

/// What follows `-r HASH `. The hash tells it from the `-r` of `diff -r old new`.
fn after_revision(arguments: &str) -> Option<&str> {
    let (hash, rest) = arguments.strip_prefix("-r ")?.split_once(' ')?;
    if hash.len() < SHORT_HASH_DIGITS || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    Some(rest)
}
