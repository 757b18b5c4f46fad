//! git's diffstat, which names the files when a mail leaves the diff out.

use crate::text::Line;
use crate::{File, Status};

/// Insertions and deletions in ` 2 files changed, 3 insertions(+), 1 deletion(-)`.
pub fn totals(line: &str) -> Option<(usize, usize)> {
    let line = Some(line.strip_prefix(' ').unwrap_or(line))
        .filter(|line| line.starts_with(|c: char| c.is_ascii_digit()))?;
    let (files, rest) = line.split_once(" file")?;
    files
        .parse::<u32>()
        .ok()
        .filter(|_| rest.trim_start_matches('s').starts_with(" changed"))?;
    let count = |word| {
        rest.split(", ")
            .find(|part| part.contains(word))
            .and_then(|part| part.split(' ').next()?.parse().ok())
    };
    Some((
        count("insertion").unwrap_or(0),
        count("deletion").unwrap_or(0),
    ))
}

/// The path in ` src/lamp.c | 4 ++--`, and whether it is binary.
fn row(line: &str) -> Option<(&str, bool)> {
    let (path, amount) = line.strip_prefix(' ')?.rsplit_once(" |")?;
    let (count, bar) = amount.trim().split_once(' ').unwrap_or((amount.trim(), ""));
    let is_count = count.parse::<u32>().is_ok() && bar.bytes().all(|b| b"+-! ".contains(&b));
    (!path.starts_with("  ") && (is_count || count == "Bin")).then(|| (path.trim(), count == "Bin"))
}

pub fn is_stat_line(line: &str) -> bool {
    let summaries = [
        " create mode ",
        " delete mode ",
        " rename ",
        " copy ",
        " mode change ",
        " rewrite ",
    ];
    row(line).is_some()
        || totals(line).is_some()
        || summaries.iter().any(|start| line.starts_with(start))
}

/// Where the last diffstat begins. A table in the prose can look like rows, but does not end in totals.
pub fn start(lines: &[Line]) -> Option<usize> {
    let end = lines.iter().rposition(|line| totals(line).is_some())?;
    let block = lines[..end]
        .iter()
        .rposition(|line| line.is_blank() || line.trim_end() == "---")
        .unwrap_or(0);
    (block..end).find(|at| row(&lines[*at]).is_some())
}

/// The files that the diffstat names and `shown` lacks.
pub fn listed_files(lines: &[Line], shown: &[File]) -> Vec<File> {
    let rows = lines[start(lines).unwrap_or(0)..]
        .iter()
        .filter_map(|line| row(line));
    let mut files: Vec<_> = rows
        .map(|(path, binary)| File {
            binary,
            ..named(path)
        })
        .collect();
    if files.len() <= shown.len() {
        return Vec::new();
    }
    let summaries: Vec<_> = lines.iter().filter_map(|line| summary(line)).collect();
    let whole_names = || summaries.iter().chain(shown).take(MAX_COMPARED);
    for file in files.iter_mut().take(MAX_COMPARED) {
        // A long path is shortened to `.../tail`.
        let tail = file.path.strip_prefix("...").map(String::from);
        let is_same = |other: &&File| {
            tail.as_ref()
                .map_or(other.path == file.path, |tail| other.path.ends_with(tail))
        };
        if let Some(other) = whole_names().find(is_same) {
            (file.path, file.old_path, file.status) =
                (other.path.clone(), other.old_path.clone(), other.status);
        }
    }
    files
}

/// Keeps the comparison of all names with all names bounded.
const MAX_COMPARED: usize = 5000;

fn summary(line: &str) -> Option<File> {
    let (verb, rest) = line.strip_prefix(' ')?.split_once(' ')?;
    let after_mode = || {
        rest.strip_prefix("mode ")?
            .split_once(' ')
            .map(|(_, path)| path)
    };
    match verb {
        "create" => Some(File {
            status: Status::Added,
            ..named(after_mode()?)
        }),
        "delete" => Some(File {
            status: Status::Deleted,
            ..named(after_mode()?)
        }),
        "rename" => Some(named(rest.rsplit_once(" (")?.0)),
        "copy" => Some(File {
            status: Status::Copied,
            ..named(rest.rsplit_once(" (")?.0)
        }),
        _ => None,
    }
}

/// Expands `src/{old => new}/lamp.c`.
fn named(text: &str) -> File {
    let Some((left, right)) = text.split_once(" => ") else {
        return File::listed(&super::path::unquote(text), Status::Modified);
    };
    let (prefix, old) = left.rsplit_once('{').unwrap_or(("", left));
    let (new, suffix) = right.split_once('}').unwrap_or((right, ""));
    let path = |middle| super::path::unquote(&[prefix, middle, suffix].concat().replace("//", "/"));
    File {
        old_path: Some(path(old)),
        ..File::listed(&path(new), Status::Renamed)
    }
}
