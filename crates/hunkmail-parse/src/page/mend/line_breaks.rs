//! Breaks a notice whose line breaks became spaces, at the marks that mailers write.
//!
//! ```text
//! Author: ada Date: Mon Jun 3 09:00:00 2024 New Revision: 42 Log: Turn more slowly Modified: …
//! ```
//!
//! A file's hunks stay on one line, since only their counts can split them: that is the work of
//! [`diff`](crate::diff). The breaks inside a log message are lost for good.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::layout::{self, FIELDS};
use crate::diff::hunk_header::HunkHeader;
use crate::diff::stat;
use crate::page::pattern::{self, FILE_STAMP};
use crate::text;

/// Lines whose start and end both show.
const WHOLE_LINES: &[&str] = &[
    // Fields
    r"(?:AuthorDate|CommitDate|CommitterDate|Authored|Committed|Date|date|timestamp): DATE",
    r"(?:New )?Revision: r?[0-9a-f]+",
    r"(?:URL|DIFF|Gitweb|Web|Home|Project|Commit|Tree|Diff|commit|branch|details): https?://\S+",
    r"(?:Commit|Commit-ID|Parent|Parents|Merge):(?: [0-9a-f]{7,})+",
    r"(?:Branch|Refname): refs/\S+",
    r"(?:Author|Commit|Committer|From|[A-Z][a-z]+(?:-[a-z]+)*-by): [^:<>]*<[^<>]*>",
    r"commit (?:\S+-g)?[0-9a-f]{40}",
    r"changeset: \S+|revno: [0-9]+|branch nick: \S+|(?:user|committer): [^:<>]*<[^<>]*>",
    r"# HG changeset patch|# User [^#<]*<[^<>]*>|# Date [0-9]+ -?[0-9]+|# (?:Node ID|Parent) \S+",
    r"git-svn-id: \S+ \S+|Differential Revision: \S+|Change-Id: I[0-9a-f]+|Compare: https?://\S+",
    r"^User: \S+",
    r"(?:commit|tree|parent):? [0-9a-f]{40}|branch: \S+|author: [^:<>]*<[^<>]*>",
    r"(?:author|committer) [^:<>]*<[^<>]*> (?:DATE|[0-9]+ [+-][0-9]{4})",
    // The sentences of hooks
    r"^ChangeSet [0-9.]+, \S+ \S+, \S+|# This patch includes the following deltas:",
    r"^(?:SVN commit [0-9]+|CVS commit) by \S+:|Committed on \S+ at \S+|Pushed by \S+ into \S+ \S+",
    r"[AMD] \+[0-9]+ -[0-9]+ \S+(?: [0-9]+(?:\.[0-9]+)+)?|https?://\S+/commit/[0-9a-f]{40}",
    r"Update of /\S+|In directory \S+:\S+|Changes in directory \S+:|\S+ updated: \S+ -> \S+",
    r"^\S+ DATE|FreeBSD \S+ repository|Module [Nn]ame: \S+|Committed By: \S+",
    r"Updated Branches:|refs/\S+ \S+ -> \S+|in repository \S+",
    r"[0-9a-f]{8} by [^:]+ at DATE|- - - - -|[0-9]+ changed files?:|Commits:|Changes:",
    r"-- >8 --|>?From [0-9a-f]{40} Mon Sep 17 00:00:00 2001|- Log -+",
    // Headings
    r"Log:|Log [Mm]essage:|message:|description:|Summary of changes:|Changed paths:",
    r"(?:Added|Modified|Removed) [Ff]iles:|(?:Added|Modified|Removed|Deleted)(?: Paths)?:",
    r"added:|modified:|removed:|Directory Properties:|Revision Changes Path|diffs \([^)]*\):",
    r"summary:|files:|Diff:|CVSWeb URLs:|Patches:|---- (?:Log message|Files affected|Diffs|CVS-web):",
    // Diffstats
    r"Diffstat(?: \(limited to '[^']*'\))?|[-l]rw[-rwx]{7}[\s|]*\S+(?:[\s|]+[0-9]+)?(?: \|)*",
    r"\S+(?: => \S+)? \| (?:[0-9]+(?: \+*-*)?|Bin(?: [0-9]+ -> [0-9]+ bytes)?)",
    r"[0-9]+ files? changed(?:, [0-9]+ (?:insertion|deletion)s?(?:\([+-]\))?)+",
    r"(?:create|delete) mode [0-9]+ \S+|CVS_ROW",
    // File headers
    r"--- \S+ #[0-9.]+:[0-9.]+",
    r"RCS file: \S+|retrieving revision \S+|--- NEW FILE: \S+ ---|=== [a-z]+ file '[^']*'",
    // Rules come last, since other lines open with one.
    r"---|-{5,}|={20,}|#{20,}|_{20,}",
];

/// Lines of which only the start shows.
const OPENINGS: &str = concat!(
    r"LOG:|diff -[A-Za-z]|To generate a diff|Diffs of the changes:|Patches currently in",
    r"|Subject:|This was sent by the SourceForge|-- (?:To|[0-9])|^Git commit [0-9a-f]{40} by",
);

const CVS_ROW: &str = r"[0-9]+(?:\.[0-9]+)+ \+[0-9]+ -[0-9]+ \S+/\S+";

/// `Modified: trunk/lamp.c URL: … =====`, and its like. A rule tells it from a list's heading.
const FILE_HEADER: &str = concat!(
    r"(?:Modified|Added|Deleted|Removed|Copied|Index|Property changes on|Propchange):",
    r"(?: [^\s:]+){0,6}(?: URL: \S+)? (?:={20,}|_{20,}|-{70,})",
);

/// PostgreSQL's headings.
const UNDERLINED: &str = r"(?:Branch|Branches|Details|Modified Files|Changes) -{6,}";

/// What follows the last hunk of a diff.
const BELOW_DIFF: &[&str] = &[
    r"commit [0-9a-f]{40} (?:Author|Merge):|changeset: [0-9]+:|=== [a-z]+ file '|Index: \S+ diff -",
    r"--- \S+ #[0-9.]+:[0-9.]+ @@|={37} \S+ ={37}|https?://\S+ -{70} diff|--- NEW FILE: ",
    r"={64} (?:Index:|---- CVS-web:)",
    r"_{20,} \S+ mailing list|-{14} next part|-{20,} (?:To unsubscribe|Summary of changes:)",
    r"-- (?:[0-9]+\.[0-9]+\.\S+(?: _{20,}|\s*$)|To unsubscribe|To stop receiving|View it on)",
    // A signature: no word in it opens a changed line.
    r"-- [A-Z]\S*(?: [^\s+@-]\S*)*\s*$",
    r"(?:_ )?Patches currently in|_\s*$|This was sent by the SourceForge|hooks/post-receive --",
];

/// The two names above a unified or a context diff.
fn names() -> String {
    format!(r"--- \S+{FILE_STAMP}* \+\+\+ |\*\*\* \S+{FILE_STAMP}* --- ")
}

fn below_diff() -> String {
    format!("{FILE_HEADER}|{CVS_ROW}|{}", BELOW_DIFF.join("|"))
}

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let whole = WHOLE_LINES
        .join("|")
        .replace("DATE", &pattern::date())
        .replace("CVS_ROW", CVS_ROW);
    let kinds = [
        r"(?<git>diff --git )".into(),
        format!(r"(?<unified>{}|@@ -[0-9])", names()),
        format!(r"(?<header>{FILE_HEADER}|{UNDERLINED})"),
        format!(r"(?<whole>{whole})(?:\s|$)"),
        format!(r"(?<opening>{OPENINGS})"),
        format!(r"(?<field>{})", FIELDS.join("|")),
    ];
    pattern::compile(&format!(r"(?:^|\s)(?:{})", kinds.join("|")))
});

static END_OF_GIT_DIFF: LazyLock<Regex> =
    LazyLock::new(|| pattern::compile(&format!(r"\s(?:{})", below_diff())));

static END_OF_FILE: LazyLock<Regex> = LazyLock::new(|| {
    let command = r"diff (?:--git|-[A-Za-z]+) ";
    pattern::compile(&format!(r"\s(?:{}|{command}|{})", below_diff(), names()))
});

/// `None` if the text has its line breaks.
pub fn restore(text: &str) -> Option<String> {
    let mut start = first_flat_line(text)?;
    // A first paragraph of few words shows no marks, but is as flat as the rest.
    if text[..start].trim().lines().count() == 1 {
        start = 0;
    }
    // Only the top may have lost its breaks. A hunk that has kept them is left alone.
    let mut hunks = text[start..]
        .match_indices("\n@@ -")
        .map(|(at, _)| start + at);
    let end = hunks
        .find(|at| !opens_flat_hunk(&text[at + 1..]))
        .unwrap_or(text.len());
    let mut broken = Broken::default();
    broken.text.push_str(&text[..start]);
    for line in text[start..end].lines() {
        match line.trim().strip_prefix("| ") {
            // In a table that is drawn with bars, the text's own are escaped.
            Some(cell) => broken.add(&cell.replace("\\|", "|")),
            None => broken.add(line.trim()),
        }
    }
    broken.text.push_str(text[end..].trim_start_matches('\n'));
    Some(broken.text)
}

/// Where only paragraphs are left, one may begin with a hunk.
fn opens_flat_hunk(text: &str) -> bool {
    let mut lines = text.lines();
    let Some(HunkHeader { heading, .. }) = lines.next().and_then(HunkHeader::parse) else {
        return false;
    };
    let ends_paragraph = !heading.is_empty() && lines.next() == Some("");
    ends_paragraph || heading.contains(" +") || heading.contains(" -")
}

/// Where the first line begins that holds several of a notice's lines.
fn first_flat_line(text: &str) -> Option<usize> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if text::starts_with_any(line, &["@@ -", "***************", "--- NEW FILE"]) {
            return None;
        }
        if is_flat(line) {
            return Some(start);
        }
        start += line.len();
    }
    None
}

fn is_flat(line: &str) -> bool {
    const INSIDE: &[&str] = &[
        " @@ -",
        " diff --git a/",
        " New Revision: ",
        " AuthorDate: ",
        " Log Message: ",
        " Log message: ",
        " In directory ",
        " Revision Changes Path",
        " Diffstat ",
        " Pushed by ",
        " Modified Files -----",
        " insertions, ",
    ];
    if line.starts_with([' ', '\t', '+']) {
        return false;
    }
    if line.starts_with('>') {
        // Only a diff of the writer's own makes it more than a quotation.
        return line
            .split_once(" diff --git a/")
            .is_some_and(|(before, diff)| !is_quoted(before) && diff.contains(" @@ -"));
    }
    let is_totals = stat::is_totals(line) && !line.contains("diff --git");
    // PLD's hook puts both on one line, and the date last.
    let has_fields =
        line.contains("Author: ") && line.contains(" Date: ") && !line.trim_end().ends_with(" GMT");
    let is_kdes = text::starts_with_any(line, &["SVN commit ", "CVS commit by "])
        && line.trim_end().contains(": ");
    has_fields || is_kdes || !is_totals && INSIDE.iter().any(|mark| line.contains(mark))
}

#[derive(Default)]
struct Broken {
    text: String,
    /// The last line that was written.
    last: String,
    /// The line above it.
    above_last: String,
    /// The last line is a diff, which the page may go on with in its next paragraph.
    ends_in_diff: bool,
    has_author: bool,
}

impl Broken {
    fn add(&mut self, line: &str) {
        let mut start = 0;
        if self.ends_in_diff && !line.is_empty() {
            start = self.continue_diff(line);
        }
        let mut at = start;
        while let Some(found) = next_mark(line, at) {
            let Some(mark) = found.iter().skip(1).flatten().next() else {
                break;
            };
            at = mark.end();
            let before = &line[start..mark.start()];
            let is_label = found.name("field").is_some();
            if is_quoted(before) || is_label && !self.is_among_fields(before) {
                continue;
            }
            self.push_text(before);
            start = mark.start();
            if found.name("git").is_some() || found.name("unified").is_some() {
                let end = match found.name("git") {
                    Some(_) => &END_OF_GIT_DIFF,
                    None => &END_OF_FILE,
                };
                at = end.find_at(line, at).map_or(line.len(), |end| end.start());
                self.push_diff(&line[start..at]);
                start = at;
            } else if found.name("header").is_some() {
                self.push_file_header(mark.as_str());
                start = at;
            } else if found.name("whole").is_some() {
                self.push(mark.as_str());
                start = at;
            }
        }
        self.push_text(&line[start..]);
    }

    /// Joins the start of the line to the diff above, and says where that part ends.
    fn continue_diff(&mut self, line: &str) -> usize {
        let end_mark = if self.last.starts_with("diff --git ") {
            &END_OF_GIT_DIFF
        } else {
            &END_OF_FILE
        };
        let spaced = format!(" {line}");
        let end = end_mark
            .find(&spaced)
            .map_or(spaced.len(), |end| end.start());
        self.text.pop();
        self.text.push_str(&spaced[..end]);
        self.text.push('\n');
        end.saturating_sub(1)
    }

    /// Below the fields, a label is a word of the message.
    fn is_among_fields(&self, before: &str) -> bool {
        let before = before.trim();
        !self.has_author || before.is_empty() || text::starts_with_any(before, FIELDS)
    }

    fn push(&mut self, line: &str) {
        let line = line.trim();
        if line.is_empty() {
            return;
        }
        self.text.push_str(line);
        self.text.push('\n');
        self.above_last = std::mem::replace(&mut self.last, line.into());
        self.ends_in_diff = false;
        self.has_author |= line.starts_with("Author:");
    }

    fn push_diff(&mut self, diff: &str) {
        if diff.starts_with("@@") && self.last.starts_with("=====") {
            // GitLab names the file only between two rules.
            let path = self.above_last.clone();
            self.push(&format!("--- a/{path} +++ b/{path} {diff}"));
        } else {
            self.push(&diff.replacen("diff  --git", "diff --git", 1));
        }
        self.ends_in_diff = true;
    }

    fn push_file_header(&mut self, header: &str) {
        let (above, rule) = header
            .rsplit_once(char::is_whitespace)
            .unwrap_or((header, ""));
        let (name, link) = above.split_at(above.find(" URL: ").unwrap_or(above.len()));
        for line in [name, link, rule] {
            self.push(line);
        }
    }

    /// Text between two marks: prose, or the entries of the list that the last line opened.
    fn push_text(&mut self, text: &str) {
        let heading = if self.last.starts_with("-----") {
            &self.above_last
        } else {
            &self.last
        };
        let opens_entry: fn(&str, &str) -> bool = if layout::is_heading_of_names(heading) {
            |_, word| word.contains('/') || word.ends_with(':')
        } else if heading == "Changed paths:" || heading == "files:" {
            |_, word| matches!(word, "A" | "M" | "R" | "D")
        } else if layout::is_heading_of_paths(heading)
            || matches!(&**heading, "added:" | "modified:" | "removed:")
        {
            opens_path
        } else if heading.contains(" changed file") {
            |_, word| word == "-"
        } else {
            return self.push(text);
        };
        // Some CVS hooks pad the folder: `src : lamp.c`.
        let text = text.replace(" : ", ": ");
        let words: Vec<&str> = text.split_whitespace().collect();
        for entry in words.chunk_by(|before, word| !opens_entry(before, word)) {
            self.push(&entry.join(" "));
        }
    }
}

/// The search sees little text at a time. A pattern that finds no end would else read all the rest
/// of the line again for each mark.
fn next_mark(line: &str, mut at: usize) -> Option<Captures<'_>> {
    const LONGEST_MARK: usize = 1024;
    loop {
        let middle = line.floor_char_boundary(at + LONGEST_MARK);
        let end = line.floor_char_boundary(middle + LONGEST_MARK);
        match MARK.captures_at(&line[..end], at) {
            Some(found) if found.get(0)?.start() < middle => return Some(found),
            found if end == line.len() => return found,
            _ => at = middle,
        }
    }
}

/// A word with no slash or dot goes on with the path before it, as does the origin of a copy.
fn opens_path(before: &str, word: &str) -> bool {
    word == "-" || word.contains(['/', '.']) && !before.ends_with(',')
}

/// A reply's `> Author: ada > Date: …` is not the reply's own.
fn is_quoted(before: &str) -> bool {
    let last_word = before.split_whitespace().next_back();
    last_word.is_some_and(|word| word.bytes().all(|byte| byte == b'>'))
}

#[cfg(test)]
mod tests {
    use super::restore;

    #[test]
    fn a_notice_is_broken_at_its_marks() {
        for lines in [
            "Author: ada\nNew Revision: 42\nLog:\nFix the Author: field\n",
            "Author: ada\nNew Revision: 42\nAdded:\na/b c\na/d\n- copied unchanged from r41, a/e\n",
            "Update of /cvs/a\nIn directory h:/tmp\nLog Message:\nNew\n--- NEW FILE: b ---\nint lit;\n",
        ] {
            assert_eq!(restore(&lines.replace('\n', " ")).as_deref(), Some(lines));
        }
    }

    #[test]
    fn text_with_its_breaks_is_left_alone() {
        for text in [
            "Author: ada\nNew Revision: 42\n",
            "@@ -1 +1 @@\nwrite( @@ -1 +1 @@ )\n",
            "> diff --git a/b b/b > @@ -1 +1 @@\n",
        ] {
            assert_eq!(restore(text), None, "{text}");
        }
    }
}
