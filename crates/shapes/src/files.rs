//! Very many files in one commit, and very long paths.

use crate::pieces::{
    MOST_ITEMS, commit, filled, long_name, notice, numbered, patch, rename, small_diff,
};

fn subversion_notice(paths: &str) -> String {
    notice(&format!(
        "Author: ada\nDate: 2024-06-03 09:00:00 +0200\nNew Revision: 42\n\n\
        Log:\na\n\nAdded:\n{paths}"
    ))
}

fn cvs_notice(folder: &str, names: &str) -> String {
    notice(&format!(
        "Update of /cvsroot/lamp/{folder}\n\nModified Files:\n\t{names}\nLog Message:\na"
    ))
}

fn git_notice(below_message: &str) -> String {
    notice(&(commit(0, "a") + below_message))
}

pub fn shown(bytes: usize) -> String {
    git_notice(&numbered(bytes, MOST_ITEMS, small_diff))
}

pub fn listed(bytes: usize) -> String {
    subversion_notice(&numbered(bytes, MOST_ITEMS, |number| {
        format!("  d/{number:x}\n")
    }))
}

pub fn names_on_one_line(bytes: usize) -> String {
    cvs_notice("d", &filled("a ", bytes))
}

/// The folder is named once, and is part of every path.
pub fn in_long_folder(bytes: usize) -> String {
    let names = numbered(bytes, MOST_ITEMS, |number| format!("{number:x} "));
    cvs_notice(&format!("d/{}", long_name()), &names)
}

pub fn deep(bytes: usize) -> String {
    let folders = "a/".repeat(1000);
    subversion_notice(&numbered(bytes, MOST_ITEMS, |number| {
        format!("  d/{number:x}/{folders}a\n")
    }))
}

/// Each file takes the name that the one above it had.
pub fn chained_renames(bytes: usize) -> String {
    git_notice(&numbered(bytes, MOST_ITEMS, rename))
}

pub fn shortened_rows(bytes: usize) -> String {
    let count = (bytes / 45).min(MOST_ITEMS);
    let rows = numbered(bytes, count, |number| format!(" .../{number:x} | 1 +\n"));
    let summary = numbered(bytes, count, |number| {
        format!(" create mode 100644 d/{number:x}\n")
    });
    git_notice(&format!("{rows} {count} files changed\n{summary}"))
}

pub fn rows_for_long_path(bytes: usize) -> String {
    let rows = filled(" .../a | 1 +\n", bytes / 2);
    let folder = filled("n", bytes / 2);
    git_notice(&format!(
        "{rows} 1 file changed\n create mode 100644 d/{folder}/a"
    ))
}

pub fn flattened(bytes: usize) -> String {
    let line = numbered(bytes, MOST_ITEMS, |number| {
        format!("diff --git a/d/{number:x} b/d/{number:x} @@ -1 +1 @@ -a +a ")
    });
    patch(&format!(" 1 file changed, 1 deletion(-)\n{line}"))
}
