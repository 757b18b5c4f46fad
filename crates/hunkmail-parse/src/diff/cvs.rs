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

use super::hunk::{HunkBuilder, Marker, Range};
use super::remark;
use super::splitter::{Headers, Splitter};
use crate::allowance;
use crate::mail::footer;
use crate::record::{File, Status, Warning};
use crate::text::{self, Line};

pub fn read_whole_file(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let mut file = file_in_header(&lines[0])?;
    if file.status == Status::Deleted {
        file.incomplete = true;
        splitter.open(file, Headers::Ended);
        return Some(1);
    }

    let next_file = (1..lines.len()).find(|&at| opens_file(&lines[at - 1], &lines[at..]));
    let content = match next_file {
        Some(next_file) => without_separator(&lines[1..next_file]),
        None => text::without_trailing_empty(footer::above_list_footer(&lines[1..])),
    };
    let first_line = content.first().map_or("", |line| line.text);
    if first_line.starts_with("(This appears to be a binary file") {
        file.binary = true;
    } else {
        add_content(&mut file, content);
    }
    if file.incomplete {
        splitter.warn(Warning::Truncated);
    }
    splitter.open(file, Headers::Ended);
    Some(next_file.unwrap_or(lines.len()))
}

fn file_in_header(line: &str) -> Option<File> {
    let inside = line.strip_prefix("--- ")?.trim_end().strip_suffix(" ---")?;
    if let Some(name) = inside.strip_prefix("NEW FILE: ") {
        return Some(File::new(name, Status::Added));
    }
    let name = inside.strip_suffix(" DELETED")?;
    Some(File::new(name, Status::Deleted))
}

/// A new file may itself be a patch, so only a header of this repository ends it.
fn opens_file(above: &Line, lines: &[Line]) -> bool {
    match lines {
        [index, _rule, rcs_file, ..] if index.starts_with("Index: ") => {
            above.is_empty() && rcs_file.starts_with("RCS file: ")
        }
        _ => file_in_header(&lines[0]).is_some(),
    }
}

/// The hook puts one empty line between a file and the next header.
fn without_separator<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    match lines {
        [content @ .., last] if last.is_empty() => content,
        _ => lines,
    }
}

/// Adds a hunk for each run of lines. A gap between them makes the file incomplete.
fn add_content(file: &mut File, content: &[Line]) {
    let mut start: u32 = 1;
    let mut rest = content;
    while !rest.is_empty() && !allowance::is_spent() {
        let (shown, from_gap) = text::split_before(rest, is_gap);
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

/// `[...120 lines suppressed...]`
fn is_gap(line: &Line) -> bool {
    line.starts_with("[...") && remark::is_truncation_mark(line)
}

fn lines_in_gap(gap: &str) -> u32 {
    gap.split(|c: char| !c.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
        .unwrap_or(0)
}

fn add_lines(file: &mut File, start: u32, lines: &[Line]) {
    let new = Range {
        start,
        lines: lines.len() as u32,
    };
    let mut hunk = HunkBuilder::new(Range::ABSENT, new, "");
    for line in lines {
        hunk.push(Marker::Added, *line);
    }
    hunk.finish().add_to(file);
}

/// A new file that is shown as it is. The empty lines at its end are the hook's.
pub fn new_file(path: &str, content: &[Line]) -> File {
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
