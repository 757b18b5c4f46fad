//! Restores the blank lines and indents by which a notice's fields, log and lists are told apart.
//!
//! ```text
//! New Revision: 42          New Revision: 42
//! Modified:
//! trunk/lamp.c         →    Modified:
//! Log:                          trunk/lamp.c
//! ```

use std::sync::LazyLock;

use regex::Regex;

use crate::diff::{path, stat};
use crate::page::bounds::is_log_entry;
use crate::page::pattern::{self, FILE_STAMP};
use crate::text;

/// The labels in the blocks of fields that mailers write.
pub const FIELDS: &[&str] = &[
    "Author:",
    "AuthorDate:",
    "Authored:",
    "Branch:",
    "Commit:",
    "Commit-ID:",
    "CommitDate:",
    "Committed:",
    "Committer:",
    "CommitterDate:",
    "Date:",
    "Gitweb:",
    "Home:",
    "Merge:",
    "Module:",
    "New Revision:",
    "Parent:",
    "Parents:",
    "Refname:",
    "Revision:",
    "Web:",
];

/// A title and a few menus may stand above log_accum's first line.
const STAMP_LINES: usize = 4;
const INDENT: &str = "    ";
/// Deeper than the folder on any heading's line.
const BELOW_FOLDER: &str = "                         ";

static NAME_AND_STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern::compile(&format!(
        r"^(?<name>(?:---|\+\+\+|\*\*\*) \S+)(?<stamp>{FILE_STAMP}+)$"
    ))
});

/// What a page has lost throughout.
#[derive(Clone, Copy)]
pub struct LayoutLoss {
    pub blank_lines: bool,
    pub indents: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum NoticeBlock {
    Prose,
    Fields,
    /// The fields of `git log`, below which the message is indented.
    LogFields,
    LogMessage,
    /// Bazaar's message and lists.
    Bazaar,
    /// BitKeeper's message.
    ChangeSet,
    /// One path a line.
    Paths,
    /// CVS's names, several to a line and perhaps after their folder.
    Names,
    Hunk,
    /// The text of a file that CVS shows whole, without markers.
    NewFile,
}

struct LaidOutText {
    text: String,
    loss: LayoutLoss,
    block: NoticeBlock,
    /// The notice opens with log_accum's `ada 24/06/03 09:00:00`, and has not reached its log.
    lists_folders: bool,
}

pub fn restore(text: &str, loss: LayoutLoss) -> String {
    let mut layout = LaidOutText {
        text: String::with_capacity(text.len()),
        loss,
        block: NoticeBlock::Prose,
        lists_folders: text.lines().take(STAMP_LINES).any(is_cvs_stamp),
    };
    let mut above = "";
    for line in text.lines() {
        let block = layout.block_of(line, above);
        if layout.needs_blank_above(line, above, block) {
            layout.text.push('\n');
        }
        layout.write(line, block);
        layout.block = block;
        above = line;
    }
    layout.text
}

impl LaidOutText {
    fn block_of(&mut self, line: &str, above: &str) -> NoticeBlock {
        let words = line.trim();
        let is_marked = line.is_empty() || line.starts_with([' ', '+', '-', '\\', '!', '*']);
        match self.block {
            NoticeBlock::Hunk if is_marked => return NoticeBlock::Hunk,
            NoticeBlock::NewFile if !words.starts_with("Index: ") => return NoticeBlock::NewFile,
            _ => {}
        }
        if text::starts_with_any(words, &["@@ -", "***************"]) {
            return NoticeBlock::Hunk;
        }
        if words.starts_with("--- NEW FILE") {
            return NoticeBlock::NewFile;
        }
        if is_log_entry(words) {
            return NoticeBlock::LogFields;
        }
        if words == "Log:" {
            self.lists_folders = false;
        }
        match self.block {
            NoticeBlock::Fields | NoticeBlock::LogFields if continues_fields(words) => self.block,
            NoticeBlock::LogFields | NoticeBlock::LogMessage if !ends_log_message(words) => {
                NoticeBlock::LogMessage
            }
            NoticeBlock::Bazaar if !words.starts_with("=== ") && !is_rule(words) => {
                NoticeBlock::Bazaar
            }
            NoticeBlock::ChangeSet if !words.starts_with('#') && !ends_log_message(words) => {
                NoticeBlock::ChangeSet
            }
            _ if above.starts_with("ChangeSet 1.") => NoticeBlock::ChangeSet,
            _ if words == "message:" => NoticeBlock::Bazaar,
            _ if is_heading_of_names(words) => NoticeBlock::Names,
            _ if self.lists_folders && opens_with_verb(words) => NoticeBlock::Names,
            _ if is_heading_of_paths(words) => NoticeBlock::Paths,
            NoticeBlock::Names if !words.is_empty() && !words.starts_with("Log") => {
                NoticeBlock::Names
            }
            NoticeBlock::Paths if is_path_entry(words) => NoticeBlock::Paths,
            NoticeBlock::Paths if is_rule(words) && is_heading_of_paths(above.trim()) => {
                NoticeBlock::Paths
            }
            _ if text::starts_with_any(
                words,
                &["Author:", "branch: http", "Updated Branches:"],
            ) =>
            {
                NoticeBlock::Fields
            }
            _ => NoticeBlock::Prose,
        }
    }

    fn needs_blank_above(&self, line: &str, above: &str, block: NoticeBlock) -> bool {
        if !self.loss.blank_lines || line.trim().is_empty() || above.trim().is_empty() {
            return false;
        }
        if ends_fields(above) || opens_section(line) || is_kde_row(line) != is_kde_row(above) {
            return self.block != NoticeBlock::Hunk && self.block != NoticeBlock::NewFile;
        }
        match self.block {
            NoticeBlock::Fields | NoticeBlock::LogFields => block != self.block,
            NoticeBlock::Paths => block != NoticeBlock::Paths,
            // Apache's hook has a block of links above its fields.
            NoticeBlock::Prose if line.starts_with("Branch: ") => above.contains(": http"),
            NoticeBlock::Prose => block == NoticeBlock::Names && self.lists_folders,
            _ => false,
        }
    }

    fn write(&mut self, line: &str, block: NoticeBlock) {
        if !self.loss.indents || line.is_empty() || line.starts_with([' ', '\t']) {
            self.text.push_str(line);
        } else if block == NoticeBlock::Prose
            && is_kde_row(line)
            && let Some((row, revision)) = line.rsplit_once(' ')
            && path::is_cvs_revision(revision)
        {
            self.text += &format!("{row}   {revision}");
        } else if block == NoticeBlock::Prose && line.starts_with("Revision Changes") {
            self.text.push_str(&line.replacen(' ', "  ", 1));
        } else if block == NoticeBlock::Prose
            && !line.contains('\t')
            && let Some(found) = name_and_stamp(line)
        {
            self.text += &format!("{}\t{}", &found["name"], found["stamp"].trim_start());
        } else {
            self.text.push_str(self.indent_of(line, block));
            self.text.push_str(line);
        }
        self.text.push('\n');
    }

    fn indent_of(&self, line: &str, block: NoticeBlock) -> &'static str {
        match block {
            NoticeBlock::LogMessage => INDENT,
            NoticeBlock::ChangeSet => "\t",
            NoticeBlock::Bazaar if !is_bazaar_heading(line) => "  ",
            NoticeBlock::Paths if !is_heading_of_paths(line.trim()) && !is_rule(line) => INDENT,
            NoticeBlock::Names if is_heading_of_names(line.trim()) || opens_with_verb(line) => "",
            NoticeBlock::Names if self.lists_folders && !opens_with_folder(line) => BELOW_FOLDER,
            NoticeBlock::Names => INDENT,
            NoticeBlock::Prose if is_git_stat_line(line) => " ",
            _ => "",
        }
    }
}

fn name_and_stamp(line: &str) -> Option<regex::Captures<'_>> {
    // The plain test spares most pages the building of the regex.
    if !text::starts_with_any(line, &["--- ", "+++ ", "*** "]) || line.split(' ').count() < 3 {
        return None;
    }
    NAME_AND_STAMP.captures(line)
}

fn is_cvs_stamp(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let (Some(login), Some(date)) = (words.next(), words.next()) else {
        return false;
    };
    let is_date = date
        .split(['/', '-'])
        .all(|part| part.parse::<u16>().is_ok());
    is_date && !login.ends_with(':') && date.len() >= "24/06/03".len()
}

fn continues_fields(line: &str) -> bool {
    // Apache's hook lists the branches that moved, and a raw commit object has no colons.
    const BARE: &[&str] = &["refs/", "tree ", "parent ", "author ", "committer "];
    text::starts_with_any(line, FIELDS) || text::starts_with_any(line, BARE)
}

/// The last field of Subversion's, KDE's and Python's hooks, and of a raw commit object.
fn ends_fields(line: &str) -> bool {
    text::starts_with_any(line, &["New Revision:", "Pushed by "])
        || line == "summary:"
        || line.starts_with("committer ") && line.contains('>')
}

/// PostgreSQL's headings.
fn opens_section(line: &str) -> bool {
    matches!(
        line,
        "Branch" | "Branches" | "Details" | "Modified Files" | "Changes"
    )
}

/// `M +1 -1 src/lamp.c`
fn is_kde_row(line: &str) -> bool {
    let mut words = line.split_whitespace();
    matches!(words.next(), Some("A" | "M" | "D"))
        && words.next().is_some_and(|added| added.starts_with('+'))
}

fn ends_log_message(line: &str) -> bool {
    text::starts_with_any(line, &["diff -", "Diff:", "Summary of changes:", "_______"])
        || matches!(line, "--" | "---")
        || line.len() > 60 && is_rule(line)
        || is_git_stat_line(line)
}

/// cgit's rows and totals have no indent to lose.
fn is_git_stat_line(line: &str) -> bool {
    let is_cgits = line.starts_with(['-', '|']) || line.ends_with("deletions");
    let is_summary = !line.starts_with(|c: char| c.is_ascii_digit()) && !line.contains(" |");
    // Prose may open with "rename" or "copy" too.
    let is_prose = is_summary && !line.contains(" mode 1") && !line.ends_with("%)");
    let is_file_header = text::starts_with_any(line, &["new ", "old ", "deleted "]);
    !is_cgits && !is_prose && !is_file_header && stat::is_stat_line(&format!(" {line}"))
}

fn is_rule(line: &str) -> bool {
    line.len() >= 5 && line.bytes().all(|byte| byte == b'-')
}

fn is_bazaar_heading(line: &str) -> bool {
    matches!(
        line,
        "message:" | "added:" | "modified:" | "removed:" | "renamed:"
    )
}

fn is_verb(word: &str) -> bool {
    matches!(
        word,
        "Added" | "Modified" | "Removed" | "Deleted" | "Replaced"
    )
}

fn opens_with_verb(line: &str) -> bool {
    line.split_once(':').is_some_and(|(word, _)| is_verb(word))
}

/// `Added:`, or SVN::Notify's `Added Paths:`.
pub fn is_heading_of_paths(line: &str) -> bool {
    let Some(words) = line.strip_suffix(':') else {
        return false;
    };
    is_verb(words.trim_end_matches(" Paths"))
        || matches!(words, "Directory Properties" | "Property Changed")
}

/// `Added Files:`, which FreeBSD may follow with a branch.
pub fn is_heading_of_names(line: &str) -> bool {
    let Some((verb, rest)) = line.split_once(' ') else {
        return false;
    };
    is_verb(verb) && text::starts_with_any(rest, &["Files:", "files:"])
}

fn is_path_entry(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_path = first_word == line || first_word.contains('/') || line.ends_with("changed)");
    let is_other = first_word.ends_with(':') || line.starts_with(['#', '=', '_', '-']);
    is_path && !is_other || line.starts_with("- copied")
}

fn opens_with_folder(line: &str) -> bool {
    let word = line.split(' ').next().unwrap_or_default();
    word == "." || word.contains('/') || word.bytes().all(|byte| byte.is_ascii_lowercase())
}
