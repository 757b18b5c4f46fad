//! Restores the table above a commit of cgit or gitweb, however its cells were run together:
//!
//! ```text
//! authorAda Lind <ada@example.org>2024-06-03 09:00:00 +0200
//! | commit | 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e (patch) | |
//! ```
//!
//! Each row becomes one line, with tabs between its cells.

use std::sync::LazyLock;

use regex::Regex;

use crate::page::{bounds, pattern};
use crate::record::Revision;

/// What a converter draws between two cells or rows.
const BORDER: &str = r"(?:[\s|]|-{3,}\|)*";
const NO_NEWLINE: &str = "\\ No newline at end of file";
/// The table stands below the page's menus, which are short.
const TOP_BYTES: usize = 8 << 10;

static FIRST_ROW: LazyLock<Regex> = LazyLock::new(|| {
    let date = pattern::date();
    pattern::compile(&format!(
        r"author{BORDER}[^\n|]+?{BORDER}{date}{BORDER}committer"
    ))
});

static ROW: LazyLock<Regex> = LazyLock::new(|| {
    let date = pattern::date();
    let person =
        format!(r"(?<role>author|committer){BORDER}(?<who>[^\n|]+?){BORDER}(?<when>{date})");
    let links = r"(?:\s*\((?:patch|diff)\)| /\S*|[\s|]*(?:tree|commit) \\?\| (?:snapshot|diff))?";
    let object = format!(
        r"(?<kind>commit|tree|parent){BORDER}(?<hash>[0-9a-f]{{64}}|[0-9a-f]{{40}}){links}"
    );
    let download = format!(r"download(?:{BORDER}\S+\.(?:tar|gz|bz2|xz|lz|zst|zip))+");
    pattern::compile(&format!("^{BORDER}(?:{person}|{object}|{download})"))
});

/// `None` if the text has no such table.
pub fn restore(text: &str) -> Option<String> {
    let top = text.get(..text.floor_char_boundary(TOP_BYTES))?;
    let above_diff = top
        .split_inclusive('\n')
        .take_while(|line| !bounds::opens_diff(line));
    let top = &top[..above_diff.map(str::len).sum()];
    // The plain search spares other pages the building of the regex.
    if !top.contains("author") || !top.contains("committer") {
        return None;
    }
    let start = FIRST_ROW.find(top)?.start();
    // A raw commit object has such rows too, but below those of its tree and parents.
    let word_above = top[..start]
        .split_whitespace()
        .next_back()
        .unwrap_or_default();
    if word_above.len() == 40 && Revision::hash(word_above).is_some() {
        return None;
    }
    let mut restored = String::from(text[..start].trim_end_matches([' ', '|']));
    if !restored.is_empty() && !restored.ends_with('\n') {
        restored.push('\n');
    }
    let mut end = start;
    while let Some(row) = ROW.captures(&top[end..]) {
        if let Some(role) = row.name("role") {
            restored += &format!("{}\t{}\t{}\n", role.as_str(), &row["who"], &row["when"]);
        } else if let Some(kind) = row.name("kind") {
            restored += &format!("{}\t{}\n", kind.as_str(), &row["hash"]);
        }
        end += row[0].len();
    }
    let rest = text[end..].trim_start_matches([' ', '\t', '|']);
    restored += rest.strip_prefix('\n').unwrap_or(rest);
    Some(restored)
}

/// Puts back what the text of these pages lacks in the diff below the table.
pub fn restore_diff(text: &str) -> String {
    let has_names = text.contains("diff --git ");
    let mut paths = text.lines().filter_map(gitweb_path);
    let mut restored = String::with_capacity(text.len());
    for line in text.lines() {
        // An extractor may take gitweb's file headers for menus, since they are mostly links.
        if !has_names
            && line.starts_with("index ")
            && line.contains("..")
            && let Some(path) = paths.next()
        {
            restored += &format!("diff --git a/{path} b/{path}\n");
        }
        // cgit has this remark in one element with the line above it.
        match line.strip_suffix(NO_NEWLINE) {
            Some(above) if above.starts_with(['+', '-', ' ']) => {
                let above = above.strip_suffix(' ').unwrap_or(above);
                restored += &format!("{above}\n{NO_NEWLINE}");
            }
            _ => restored.push_str(line),
        }
        restored.push('\n');
    }
    restored
}

/// The path in a row of gitweb's list of files: `src/lamp.c    patch | blob | history`.
fn gitweb_path(line: &str) -> Option<&str> {
    let (path, links) = line.split_once('\t')?;
    links.contains("patch | blob").then_some(path)
}
