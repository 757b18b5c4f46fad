//! The file headers of Bazaar, GitLab and Mercurial, each of which names its file in one line.

use super::splitter::{DiffSplitter, HeaderState};
use crate::record::{File, Status};
use crate::text::{self, TextLine};

/// Bazaar's file header.
///
/// ```text
/// === added directory 'doc'
/// === renamed file 'wick.c' => 'lens.c'
/// === modified file 'run' (properties changed: -x to +x)
/// ```
pub fn read_bazaar(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let (action, rest) = lines[0].after("=== ")?.split_once(" '")?;
    let (verb, kind) = action.split_once(' ')?;
    let (names, _) = rest.rsplit_once('\'')?;
    let mut file = match verb {
        "added" => File::new(names, Status::Added),
        "removed" => File::new(names, Status::Deleted),
        "modified" => File::new(names, Status::Modified),
        "renamed" => {
            let (old, new) = names.split_once("' => '")?;
            File::new(new, Status::Renamed).with_old_path(old)
        }
        _ => return None,
    };
    file.directory = kind == "directory";
    splitter.open(file, HeaderState::AfterPath);
    Some(1)
}

const GITLAB_RULE: &str = "=====================================";

/// GitLab's file header: the path between two rules.
///
/// ```text
/// =====================================
/// src/wick.c → src/lens.c
/// =====================================
/// @@ -1,3 +1,3 @@
/// ```
pub fn read_gitlab(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let [above, name, below, next, ..] = lines else {
        return None;
    };
    if above.text != GITLAB_RULE || below.text != GITLAB_RULE {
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
    splitter.open(file, HeaderState::AfterPath);
    Some(3)
}

const SHORT_HASH_DIGITS: usize = 12;

/// Mercurial's file header, which names one or two revisions before the path.
///
/// ```text
/// diff -r 2b4d6f8a0c1e -r 1f3a5c7e9b2d src/lamp.c
/// ```
pub fn read_mercurial(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let rest = after_revision(lines[0].after("diff ")?)?;
    let path = after_revision(rest).unwrap_or(rest);
    splitter.open(File::new(path, Status::Modified), HeaderState::AfterPath);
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
