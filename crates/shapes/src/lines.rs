//! Very many lines or hunks, and very long lines.

use crate::pieces::{FILE_HEADER, adding, commit, filled, notice, numbered, patch};

pub fn empty(bytes: usize) -> String {
    notice(&format!("a{}a", filled("\n", bytes)))
}

pub fn added(bytes: usize) -> String {
    patch(&format!("{FILE_HEADER}{}", adding("a", bytes / 3)))
}

pub fn replaced(bytes: usize) -> String {
    let count = bytes / 6;
    let removed = "-a\n".repeat(count);
    let added = "+a\n".repeat(count);
    patch(&format!(
        "{FILE_HEADER}@@ -1,{count} +1,{count} @@\n{removed}{added}"
    ))
}

pub fn stray(bytes: usize) -> String {
    let below = filled("a\n", bytes);
    patch(&format!("{FILE_HEADER}{}{below}", adding("a", 1)))
}

pub fn long(bytes: usize) -> String {
    patch(&format!("{FILE_HEADER}{}", adding(&filled("a ", bytes), 1)))
}

pub fn long_title(bytes: usize) -> String {
    let top = commit(0, &filled("a ", bytes));
    notice(&format!("{top}{FILE_HEADER}{}", adding("a", 1)))
}

pub fn control_characters(bytes: usize) -> String {
    let line = filled("a\x01\t", bytes);
    patch(&format!("{FILE_HEADER}{}", adding(&line, 1)))
}

pub fn different_words(bytes: usize) -> String {
    notice(&numbered(bytes, usize::MAX, |number| {
        let gap = if number % 12 == 0 { '\n' } else { ' ' };
        format!("{number:x}{gap}")
    }))
}

/// A search prints the path again for each line.
pub fn under_long_path(bytes: usize) -> String {
    let path = format!("d/{}", "n".repeat(400));
    let hunk = adding("a", bytes / 3);
    patch(&format!("--- a/{path}\n+++ b/{path}\n{hunk}"))
}

pub fn hunks(bytes: usize) -> String {
    patch(&format!("{FILE_HEADER}{}", filled(&adding("a", 1), bytes)))
}

pub fn flattened(bytes: usize) -> String {
    let count = bytes / 6;
    let lines = " -a +a".repeat(count);
    patch(&format!(
        "diff --git a/d/a.c b/d/a.c @@ -1,{count} +1,{count} @@{lines}"
    ))
}
