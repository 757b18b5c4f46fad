//! What CVS hooks send in place of a diff: a new file's text, or the word that a file is gone.
//!
//! ```text
//! --- NEW FILE: horn.c ---
//! int horn;
//! [...120 lines suppressed...]
//! int valve;
//!
//! --- bell.c DELETED ---
//! ```

use super::hunk::{HunkBuilder, HunkRange, Marker};
use super::joined::JoinedLines;
use super::splitter::{DiffSplitter, HeaderState};
use super::{fold, path, remark};
use crate::budget::Budget;
use crate::mail::footer;
use crate::record::{File, Hunk, Status, Warning};
use crate::text::{self, TextLine};

const NO_NEWLINE: &str = "\\ No newline at end of file\n";

pub fn read_whole_file(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let mut file = file_in_header(&lines[0])?;
    if file.status == Status::Deleted {
        file.incomplete = true;
        splitter.open(file, HeaderState::Ended);
        return Some(1);
    }

    let next_file = (1..lines.len()).find(|&at| opens_file(splitter, &lines[at - 1], &lines[at..]));
    let content = match next_file {
        Some(next_file) => without_separator(&lines[1..next_file]),
        None => text::without_trailing_empty(footer::above_list_footer(&lines[1..])),
    };
    let first_line = content.first().map_or("", |line| line.text);
    if first_line.starts_with("(This appears to be a binary file") {
        file.binary = true;
    } else {
        add_content(&mut file, content, splitter.budget);
        // Without a final newline, the hook's own ends the last line, and no empty one follows.
        let lacks_newline = next_file.is_some_and(|next_file| !lines[next_file - 1].is_empty());
        if lacks_newline
            && !file.incomplete
            && let Some(hunk) = file.hunks.last_mut()
        {
            hunk.text += NO_NEWLINE;
            if let Some(original) = &mut hunk.original {
                original.extend(NO_NEWLINE.bytes());
            }
        }
    }
    if file.incomplete {
        splitter.warn(Warning::Truncated);
    }
    if file.reconstructed {
        splitter.warn(Warning::DamagedHunk);
    }
    splitter.open(file, HeaderState::Ended);
    Some(next_file.unwrap_or(lines.len()))
}

pub fn is_whole_file_header(line: &TextLine) -> bool {
    file_in_header(line).is_some()
}

fn file_in_header(line: &str) -> Option<File> {
    let inside = line.strip_prefix("--- ")?.trim_end().strip_suffix(" ---")?;
    if let Some(name) = inside.strip_prefix("NEW FILE: ") {
        return Some(File::new(name, Status::Added));
    }
    let name = inside.strip_suffix(" DELETED")?;
    Some(File::new(name, Status::Deleted))
}

/// A new file may itself be a patch, so only a header of this commit ends it.
fn opens_file(splitter: &DiffSplitter, above: &TextLine, lines: &[TextLine]) -> bool {
    let Some(path) = lines[0].after("Index: ") else {
        return is_whole_file_header(&lines[0]);
    };
    let names_rcs_file = lines
        .get(2)
        .is_some_and(|line| line.starts_with("RCS file: "));
    if splitter.listed_words.is_empty() {
        return above.is_empty() && names_rcs_file;
    }
    let has_command = lines.get(1).is_some_and(|line| line.starts_with("diff -"));
    let last_word = path
        .trim_end()
        .rsplit(['/', ' '])
        .next()
        .unwrap_or_default();
    (names_rcs_file || has_command) && splitter.listed_words.contains(last_word)
}

/// The `1.1` of `lamp.c:1.1<tab>date`, or of `lamp.c<tab>date<tab>1.1`.
pub fn revision_after_name(text: &str) -> Option<String> {
    let (name, remark) = text.split_once('\t')?;
    let (_, revision) = remark.rsplit_once('\t').or(name.rsplit_once(':'))?;
    path::cvs_revision(revision.trim_end())
}

/// Takes the revisions from the command above a diff. `cvs diff` and `cvs rdiff` write:
///
/// ```text
/// diff -u -d -r1.1 -r1.2
/// diff -u src/lamp.c:1.1 src/lamp.c:1.2
/// diff -u /dev/null src/lens.c:1.1
/// ```
pub fn read_revisions(file: &mut File, command: &str) {
    let revision_in = |word: &str| match word.rsplit_once(':') {
        Some((_path, revision)) => path::cvs_revision(revision),
        None => path::cvs_revision(word.strip_prefix("-r")?),
    };
    let mut revisions = command.split(' ').filter_map(revision_in);
    if !command.contains(" /dev/null ") {
        file.old_revision = revisions.next();
    }
    file.new_revision = revisions.next();
}

/// The hook puts one empty line between a file and the next header.
fn without_separator<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    match lines {
        [content @ .., last] if last.is_empty() => content,
        _ => lines,
    }
}

/// Adds a hunk for each run of lines. A gap between them makes the file incomplete.
fn add_content(file: &mut File, content: &[TextLine], budget: &Budget) {
    let mut start: u32 = 1;
    let mut rest = content;
    while !rest.is_empty() && budget.charge(size_of::<Hunk>()) {
        let (shown, from_gap) = text::split_before(rest, remark::is_gap);
        add_lines(file, start, shown);
        let Some((gap, below)) = from_gap.split_first() else {
            break;
        };
        file.incomplete = true;
        start = start
            .saturating_add(shown.len() as u32)
            .saturating_add(lines_in_gap(gap));
        rest = below;
    }
}

fn lines_in_gap(gap: &str) -> u32 {
    gap.split(|c: char| !c.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
        .unwrap_or(0)
}

fn add_lines(file: &mut File, start: u32, lines: &[TextLine]) {
    let unfolded = fold::undo_without_counts(lines);
    let joined = unfolded.as_ref().map(JoinedLines::lines);
    file.reconstructed |= joined.is_some();
    let lines = joined.as_deref().unwrap_or(lines);
    let new = HunkRange {
        start,
        lines: lines.len() as u32,
    };
    let mut hunk = HunkBuilder::new(HunkRange::ABSENT, new, "");
    for line in lines {
        hunk.push(Marker::Added, *line);
    }
    hunk.add_to(file);
}

/// A new file that is shown as it is. The empty lines at its end are the hook's.
pub fn new_file(path: &str, content: &[TextLine]) -> File {
    let mut file = File::new(path, Status::Added);
    let content = text::without_trailing_empty(content);
    if !content.is_empty() {
        add_lines(&mut file, 1, content);
    }
    file
}

/// `/cvsroot/lamp/src/Attic/old.c,v` without `Attic/` and `,v`. The dialect takes off the root.
pub fn path_in_repository(rcs_file: &str) -> Option<String> {
    Some(rcs_file.strip_suffix(",v")?.replace("/Attic/", "/"))
}
