//! The headers that svnlook and Subversion's mailers put above each file, and property changes.

use super::{Header, Splitter};
use crate::text::{self, Line};
use crate::{File, Status};

const EXECUTABLE: u32 = 0o100755;
const REGULAR: u32 = 0o100644;
const SYMLINK: u32 = 0o120000;

/// Whether a file's diff or properties begin here. A log message can say "Added: …" too,
/// so the rule below the header is required.
pub fn opens_file(lines: &[Line]) -> bool {
    file_header(lines).is_some() || property_header(lines).is_some()
}

fn file_header(lines: &[Line]) -> Option<(File, usize)> {
    let (verb, name) = lines[0]
        .text
        .split_once(": ")
        .filter(|_| lines[0].starts_with(|c: char| c.is_ascii_uppercase()))?;
    let status = match verb {
        "Modified" | "Replaced" => Status::Modified,
        "Added" => Status::Added,
        "Deleted" | "Removed" => Status::Deleted,
        "Copied" | "Copied and modified" => Status::Copied,
        _ => return None,
    };
    let rule = text::first(lines, 4)
        .iter()
        .position(|line| line.is_rule('=', 20));
    let rule = rule.filter(|at| *at == 1 || lines[1].starts_with("URL:"));
    let origin = name
        .strip_suffix(')')
        .and_then(|name| name.split_once(" (from r"))
        .and_then(|(new, from)| Some((new, from.split_once(", ")?.1)));
    let file = match origin {
        Some((new, old)) => File {
            old_path: Some(old.trim_matches('/').into()),
            ..File::new(new, Status::Copied)
        },
        None => File::new(name.trim_end(), rule.map(|_| status)?),
    };
    Some((file, rule.map_or(1, |at| at + 1)))
}

pub fn read_file_header(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let (mut file, used) = file_header(lines)?;
    let has_content = lines.get(used).is_some_and(|next| !next.is_blank());
    file.incomplete = file.status == Status::Deleted && !has_content;
    splitter.open(file, has_content.then_some(Header::Exact));
    Some(used)
}

fn property_header<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    let path = lines[0]
        .after("Property changes on:")
        .or(lines[0].after("Propchange:"))?
        .trim()
        .trim_matches('/');
    let below = lines.get(1)?;
    (below.is_rule('_', 20) || below.is_rule('-', 20)).then_some(if path.is_empty() {
        "."
    } else {
        path
    })
}

pub fn read_properties(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let path = property_header(lines)?;
    let ends = |at: &usize| {
        let line = &lines[*at];
        opens_file(&lines[*at..]) || line.starts_with("Index: ") || super::is_truncation_mark(line)
    };
    let used = (2..lines.len()).find(ends).unwrap_or(lines.len());
    let block = crate::mail::footer::above_signature(&lines[2..used]);
    if splitter
        .diff
        .files
        .last()
        .is_none_or(|last| last.path != path)
    {
        splitter.open(File::new(path, Status::Modified), None);
    }
    splitter.header = None;
    let file = splitter.diff.files.last_mut()?;
    file.properties
        .get_or_insert_default()
        .push_str(&(text::prose(block) + "\n"));
    for (at, line) in block.iter().enumerate() {
        let is_removed = || {
            line.starts_with("Deleted:")
                || line.contains("(removed)")
                || (line.starts_with("Name:")
                    && block
                        .get(at + 1)
                        .is_some_and(|value| value.trim_start().starts_with('-')))
        };
        let names = |property| line.split_whitespace().take(2).any(|word| word == property);
        if names("svn:special") && !is_removed() {
            // Subversion stores a link as the text "link target", which git must not take for content.
            (file.new_mode, file.reconstructed) = (Some(SYMLINK), true);
        } else if names("svn:executable") && !line.starts_with("Modified:") {
            let (old, new) = if is_removed() {
                (EXECUTABLE, REGULAR)
            } else {
                (REGULAR, EXECUTABLE)
            };
            (file.old_mode, file.new_mode) = (Some(old), Some(new));
        }
    }
    Some(used)
}
