//! Whether a change touches only comments, judged from the hunks alone.
//!
//! Each hunk is read twice, as it was and as it becomes. No changed line may have code, and the
//! unchanged lines must mean the same both times.

use hunkmail_parse::{File, Hunk, Line};

use super::language::{self, BlockComment, Language};

/// Fewer lines that begin with a star may well be a product that goes on over several lines.
const MIN_STARRED_LINES: usize = 4;

pub fn changes_only_comments(file: &File) -> bool {
    let Some(language) = language::of(&file.path) else {
        return false;
    };
    file.hunks
        .iter()
        .all(|hunk| is_comment_hunk(hunk, language))
}

/// The hunk's lines as they read before the change.
pub fn old_lines(hunk: &Hunk) -> impl Iterator<Item = Line<'_>> {
    hunk.lines()
        .filter(|line| !matches!(line.marker, '+' | '\\'))
}

/// And after it.
pub fn new_lines(hunk: &Hunk) -> impl Iterator<Item = Line<'_>> {
    hunk.lines()
        .filter(|line| !matches!(line.marker, '-' | '\\'))
}

fn is_comment_hunk(hunk: &Hunk, language: &Language) -> bool {
    let new: Vec<Line> = new_lines(hunk).collect();
    let Some(after) = surroundings(&new, hunk.new_start, language) else {
        return false;
    };
    let old: Vec<Line> = old_lines(hunk).collect();
    let Some(before) = surroundings(&old, hunk.old_start, language) else {
        return false;
    };
    // A hunk may be cut short if both sides lack as much: then only context is likely gone.
    let is_balanced = hunk.old_lines as usize + new.len() == hunk.new_lines as usize + old.len();
    // Adding `/*` and `*/` around a line changes that line, though the diff does not mark it.
    is_balanced && before == after
}

/// What one side of a hunk makes of the text that the change leaves alone.
#[derive(PartialEq)]
struct Surroundings {
    /// For each unchanged line, whether it has code.
    has_code: Vec<bool>,
    /// Whatever follows the hunk is in a comment.
    ends_in_block: bool,
}

/// `None` if a changed line has code, or may be part of a string.
fn surroundings(lines: &[Line], first_number: u32, language: &Language) -> Option<Surroundings> {
    let mut scanner = Scanner {
        language,
        in_block: first_number > 1 && begins_inside_block(lines, language),
    };
    let mut may_be_in_string = false;
    let mut unchanged_has_code = Vec::new();
    for line in lines {
        let has_code = scanner.has_code(line.text);
        if line.marker != ' ' {
            if has_code || may_be_in_string {
                return None;
            }
            continue;
        }
        unchanged_has_code.push(has_code);
        if has_code && opens_or_closes_long_string(line.text, language) {
            may_be_in_string = !may_be_in_string;
        }
    }
    Some(Surroundings {
        has_code: unchanged_has_code,
        ends_in_block: scanner.in_block,
    })
}

fn opens_or_closes_long_string(line: &str, language: &Language) -> bool {
    language
        .long_strings
        .iter()
        .any(|opener| line.matches(opener).count() % 2 == 1)
}

/// A hunk begins inside a comment if one closes before any opens, or if every line has a
/// comment's star.
fn begins_inside_block(lines: &[Line], language: &Language) -> bool {
    let Some(block) = language.block else {
        return false;
    };
    for line in lines {
        if line.text.contains(block.open) || line.text.contains(block.close) {
            return only_closes_block(line.text, block, language);
        }
    }
    block.open == "/*" && lines.len() >= MIN_STARRED_LINES && lines.iter().all(is_starred)
}

/// `the last words. */`, but neither `/* all of it */` nor `glob("*/lamp")`.
fn only_closes_block(line: &str, block: BlockComment, language: &Language) -> bool {
    let Some((before, after)) = line.split_once(block.close) else {
        return false;
    };
    after.trim().is_empty()
        && !before.contains(block.open)
        && !starts_with_any(before.trim_start(), language.line)
}

/// ` * words`, but not `*pointer = 0;`.
fn is_starred(line: &Line) -> bool {
    match line.text.trim_start().strip_prefix('*') {
        Some(rest) => rest.is_empty() || rest.starts_with([' ', '\t']),
        None => false,
    }
}

/// Reads lines in order, and remembers whether a block comment is open.
struct Scanner<'a> {
    language: &'a Language,
    in_block: bool,
}

impl Scanner<'_> {
    fn has_code(&mut self, line: &str) -> bool {
        let mut rest = line.trim_start();
        if !self.in_block && starts_with_any(rest, self.language.directives) {
            return true;
        }
        if line.starts_with(self.language.first_column) {
            return false;
        }
        // On most lines, the start decides.
        let block = self.language.block;
        if !self.in_block && !block.is_some_and(|block| rest.contains(block.open)) {
            return !rest.is_empty() && !self.opens_line_comment(rest);
        }
        let mut has_code = false;
        while let Some(first) = rest.chars().next() {
            if let Some(after) = self.skip_block(rest) {
                rest = after;
            } else if self.opens_line_comment(rest) {
                break;
            } else {
                has_code |= !first.is_whitespace();
                rest = skip_code(rest, first);
            }
        }
        has_code
    }

    /// The text behind the next step through a block comment; `None` if none is open or opens here.
    fn skip_block<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        let block = self.language.block?;
        if !self.in_block {
            let after = text.strip_prefix(block.open)?;
            self.in_block = true;
            return Some(after);
        }
        let Some((_, after)) = text.split_once(block.close) else {
            return Some("");
        };
        self.in_block = false;
        Some(after)
    }

    /// An opener such as `# ` needs no space at the end of a line.
    fn opens_line_comment(&self, text: &str) -> bool {
        let mut openers = self.language.line.iter();
        openers.any(|opener| text.starts_with(opener) || text == opener.trim_end())
    }
}

/// The text behind its first character, or behind the literal that this opens.
fn skip_code(text: &str, first: char) -> &str {
    let rest = &text[first.len_utf8()..];
    match first {
        '"' => after_string(rest),
        // The character `'"'` opens no string.
        '\'' => rest.strip_prefix("\"'").unwrap_or(rest),
        _ => rest,
    }
}

fn after_string(inside: &str) -> &str {
    let mut chars = inside.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => break,
            '\\' => {
                chars.next();
            }
            _ => {}
        }
    }
    chars.as_str()
}

fn starts_with_any(text: &str, openers: &[&str]) -> bool {
    openers.iter().any(|opener| text.starts_with(opener))
}

#[cfg(test)]
mod tests {
    use super::changes_only_comments;
    use crate::samples::file;

    #[test]
    fn these_change_only_comments() {
        for (path, hunk) in [
            ("lamp.c", " turn();\n-// slow\n+/* fast */\n+"),
            ("lamp.c", " /*\n-old\n+new\n */"),
            ("lamp.c", "-old\n+new\n  */\n turn();"),
            ("lamp.c", "  * a\n  * b\n+ * c\n  *\n  * d"),
            ("lamp.c", " c = '\"'; /*\n+words\n */"),
            ("lamp.py", " \"\"\"Turn.\"\"\"\n+# slow"),
            ("src/Makefile.am", "+# slow"),
            ("lamp.c", " int a;\n+/* why\n+ * and how */\n+"),
            ("lamp.rs", "+/// Docs."),
            ("CMakeLists.txt", "+# slow"),
            ("lamp.el", "+;; slow"),
            ("lamp.sql", "+-- slow"),
            ("lamp.f90", "+! slow"),
            ("lamp.ll", "+; slow"),
            ("lamp.F", "+C     slow"),
            ("lamp.S", "+#"),
            ("lamp.xml", "+<!-- slow -->"),
        ] {
            assert!(
                changes_only_comments(&file(path, &[hunk])),
                "{path}: {hunk}"
            );
        }
    }

    #[test]
    fn these_may_change_code() {
        for (path, hunk) in [
            ("notes.txt", "+// slow"),
            ("lamp.c", "-turn(); // slow\n+turn(); // fast"),
            ("lamp.c", "-turn();\n+// turn();"),
            ("lamp.c", "+/*\n turn();\n+*/"),
            ("lamp.c", " turn();\n+/* never closed"),
            ("lamp.c", "  * a\n+ * b"),
            ("lamp.c", " puts(\"\\\" /*\");\n+turn();\n /* */"),
            ("lamp.c", "+turn();\n glob(\"*/lamp\");"),
            ("lamp.py", " text = \"\"\"\n+# inside"),
            ("lamp.c", " f();\n+\t*ptr = 0;\n g();"),
            ("lamp.c", "+#include <a.h>"),
            ("lamp.c", "+/* why */ f();"),
            ("lamp.sh", "+#!/bin/sh"),
            ("lamp.go", "+//go:build linux"),
            ("lamp.ll", "+; CHECK: ret"),
        ] {
            assert!(
                !changes_only_comments(&file(path, &[hunk])),
                "{path}: {hunk}"
            );
        }
    }

    #[test]
    fn a_cut_hunk_counts_only_if_both_sides_lack_as_much() {
        let mut lamp = file("lamp.c", &["+// slow"]);
        lamp.hunks[0].new_lines += 1;
        assert!(!changes_only_comments(&lamp));
        lamp.hunks[0].old_lines += 1;
        assert!(changes_only_comments(&lamp));
    }
}
