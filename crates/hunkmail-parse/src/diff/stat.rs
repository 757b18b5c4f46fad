//! git's diffstat, which names the files when a mail leaves the diff out: rows, totals, summary.
//!
//! ```text
//!  src/{wick.c => lens.c} |   4 ++--
//!  .../light/lens.png     | Bin 0 -> 512 bytes
//!  2 files changed, 2 insertions(+), 2 deletions(-)
//!  rename src/{wick.c => lens.c} (90%)
//!  create mode 100644 doc/light/lens.png
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::path;
use crate::budget::Budget;
use crate::record::{File, Status};
use crate::text::{self, TextLine};

const SUMMARY_OPENINGS: &[&str] = &[
    " create mode ",
    " delete mode ",
    " rename ",
    " copy ",
    " mode change ",
    " rewrite ",
];

pub fn is_stat_line(line: &str) -> bool {
    DiffstatRow::parse(line).is_some()
        || is_totals(line)
        || text::starts_with_any(line, SUMMARY_OPENINGS)
}

pub fn is_totals(line: &str) -> bool {
    DiffstatTotals::parse(line).is_some()
}

/// ` 2 files changed, 3 insertions(+), 1 deletion(-)`
#[derive(Clone, Copy)]
pub struct DiffstatTotals {
    pub files: u64,
    /// Insertions and deletions together.
    pub lines: u64,
    pub deletions: u64,
}

impl DiffstatTotals {
    pub fn parse(line: &str) -> Option<DiffstatTotals> {
        let line = line.strip_prefix(' ').unwrap_or(line);
        if !line.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let number = |word: &str| word.parse::<u32>().ok().map(u64::from);
        let (files, rest) = line.split_once(" file")?;
        let rest = rest.trim_start_matches('s').strip_prefix(" changed")?;
        // git leaves out a count of zero.
        let deletions = rest.split(", ").find(|part| part.contains("deletion"));
        Some(DiffstatTotals {
            files: number(files)?,
            lines: rest.split(' ').filter_map(number).sum(),
            deletions: deletions
                .and_then(|part| number(part.split(' ').next()?))
                .unwrap_or(0),
        })
    }
}

/// ` src/lamp.c | 4 ++--`
#[derive(Debug, PartialEq)]
struct DiffstatRow<'a> {
    name: &'a str,
    binary: bool,
}

impl<'a> DiffstatRow<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (name, amount) = line.strip_prefix(' ')?.rsplit_once(" |")?;
        // A table in the prose is indented further.
        if name.starts_with("  ") {
            return None;
        }
        let amount = amount.trim();
        let (count, bar) = amount.split_once(' ').unwrap_or((amount, ""));
        let binary = count == "Bin";
        let is_count = count.parse::<u32>().is_ok() && bar.bytes().all(|b| b"+-! ".contains(&b));
        if !binary && !is_count {
            return None;
        }
        Some(DiffstatRow {
            name: name.trim(),
            binary,
        })
    }

    fn file(&self) -> File {
        // `--compact-summary` has a remark behind the name.
        let file = match self.name.rsplit_once(" (") {
            Some((name, "new)" | "new +x)" | "new +l)")) => File {
                status: Status::Added,
                ..named_file(name)
            },
            Some((name, "gone)")) => File {
                status: Status::Deleted,
                ..named_file(name)
            },
            Some((name, "mode +x)" | "mode -x)")) => named_file(name),
            _ => named_file(self.name),
        };
        File {
            binary: self.binary,
            ..file
        }
    }
}

/// Where the last diffstat begins. A table in the prose can look like rows, but does not end in
/// totals.
pub fn start(lines: &[TextLine]) -> Option<usize> {
    let totals = lines.iter().rposition(|line| is_totals(line))?;
    let block = lines[..totals]
        .iter()
        .rposition(|line| line.is_blank() || line.trim_end() == "---")
        .unwrap_or(0);
    (block..totals).find(|&at| DiffstatRow::parse(&lines[at]).is_some())
}

/// The files that the diffstat names, if they are more than the diff has `shown`.
pub fn listed_files(lines: &[TextLine], shown: &[File], budget: &Budget) -> Vec<File> {
    let rows = &lines[start(lines).unwrap_or(0)..];
    let mut files = budget.files(
        rows.iter()
            .filter_map(|line| Some(DiffstatRow::parse(line)?.file())),
    );
    if files.len() <= shown.len() {
        return Vec::new();
    }
    // The summary and the diff know a file's whole path, and what happened to it.
    let summary = budget.files(lines.iter().filter_map(|line| file_in_summary(line)));
    let better_known: Vec<&File> = summary.iter().chain(shown).collect();
    let mut paths = WholePaths::of(&better_known);
    // A row that shows more of its path has the first choice.
    let mut rows: Vec<&mut File> = files.iter_mut().collect();
    rows.sort_by_key(|file| (file.path.starts_with("..."), Reverse(file.path.len())));
    for file in rows {
        if budget.is_spent() {
            break;
        }
        if let Some(position) = paths.take(&file.path) {
            let known = better_known[position];
            file.path = budget.copy(&known.path);
            file.old_path = known.old_path.as_deref().map(|path| budget.copy(path));
            file.status = known.status;
        }
    }
    files
}

/// Finds the file that a row stands for. A row shortens a long path to `.../tail`.
struct WholePaths {
    /// The position of the first file with each path. The paths are spelt backwards, so that those
    /// with one tail stand together.
    positions: BTreeMap<Vec<u8>, usize>,
    /// The files that each tail may still mean, last first. Thousands of rows may have one tail.
    left_for_tail: HashMap<String, Vec<usize>>,
    taken: HashSet<usize>,
}

impl WholePaths {
    fn of(files: &[&File]) -> WholePaths {
        let mut positions = BTreeMap::new();
        for (position, file) in files.iter().enumerate() {
            positions.entry(backwards(&file.path)).or_insert(position);
        }
        WholePaths {
            positions,
            left_for_tail: HashMap::new(),
            taken: HashSet::new(),
        }
    }

    /// The first file that the row may mean and that no other row has taken.
    fn take(&mut self, path_in_row: &str) -> Option<usize> {
        let Some(tail) = path_in_row.strip_prefix("...") else {
            let position = *self.positions.get(&backwards(path_in_row))?;
            self.taken.insert(position);
            return Some(position);
        };
        if !self.left_for_tail.contains_key(tail) {
            let found = self.ending_in(tail);
            self.left_for_tail.insert(tail.into(), found);
        }
        let left = self.left_for_tail.get_mut(tail)?;
        while let Some(position) = left.pop() {
            if self.taken.insert(position) {
                return Some(position);
            }
        }
        None
    }

    fn ending_in(&self, tail: &str) -> Vec<usize> {
        let start = backwards(tail);
        let mut found: Vec<usize> = self
            .positions
            .range(start.clone()..)
            .take_while(|(path, _)| path.starts_with(&start))
            .map(|(_, position)| *position)
            .collect();
        found.sort_unstable_by_key(|position| Reverse(*position));
        found
    }
}

fn backwards(path: &str) -> Vec<u8> {
    path.bytes().rev().collect()
}

/// ` create mode 100644 lens.c`, or ` copy wick.c => lens.c (90%)`.
fn file_in_summary(line: &str) -> Option<File> {
    let (verb, rest) = line.strip_prefix(' ')?.split_once(' ')?;
    let (name, status) = match verb {
        "create" => (after_mode(rest)?, Status::Added),
        "delete" => (after_mode(rest)?, Status::Deleted),
        "copy" => (before_similarity(rest)?, Status::Copied),
        "rename" => return Some(named_file(before_similarity(rest)?)),
        _ => return None,
    };
    Some(File {
        status,
        ..named_file(name)
    })
}

fn after_mode(text: &str) -> Option<&str> {
    let (_mode, name) = text.strip_prefix("mode ")?.split_once(' ')?;
    Some(name)
}

fn before_similarity(text: &str) -> Option<&str> {
    let (name, _similarity) = text.rsplit_once(" (")?;
    Some(name)
}

/// A path, or a rename: `wick.c => lens.c`, or `src/{old => new}/lamp.c`.
pub fn named_file(name: &str) -> File {
    let Some((left, right)) = name.split_once(" => ") else {
        return File::listed(&path::unquote(name), Status::Modified);
    };
    let (prefix, old) = left.rsplit_once('{').unwrap_or(("", left));
    let (new, suffix) = right.split_once('}').unwrap_or((right, ""));
    // One side of `src/{ => light}/lamp.c` is empty.
    let path_with = |middle| path::unquote(&format!("{prefix}{middle}{suffix}").replace("//", "/"));
    File::listed(&path_with(new), Status::Renamed).with_old_path(path_with(old))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_give_their_deletions() {
        let cases = [
            (" 2 files changed, 3 insertions(+), 1 deletion(-)", Some(1)),
            (" 1 file changed, 12 deletions(-)", Some(12)),
            (" 1 file changed, 1 insertion(+)", Some(0)),
            (" 0 files changed", Some(0)),
            ("1 files changed, 4 insertions, 5 deletions", Some(5)),
            ("  1 file changed, 1 deletion(-)", None),
            (" 2 files were changed", None),
            (" 2 of the files changed", None),
            (" some files changed", None),
            ("", None),
        ];
        for (line, expected) in cases {
            let deletions = DiffstatTotals::parse(line).map(|totals| totals.deletions);
            assert_eq!(deletions, expected, "{line}");
        }
    }

    #[test]
    fn rows_give_their_name() {
        let text = |name| {
            Some(DiffstatRow {
                name,
                binary: false,
            })
        };
        let binary = |name| Some(DiffstatRow { name, binary: true });
        let cases = [
            (" src/lamp.c | 4 ++--", text("src/lamp.c")),
            (" lamp.c     |   12 +++!!", text("lamp.c")),
            (" run | 0", text("run")),
            (" fog | horn.c | 1 +", text("fog | horn.c")),
            (" lens.png | Bin 0 -> 512 bytes", binary("lens.png")),
            (" lens.png | Bin", binary("lens.png")),
            ("lamp.c | 4 ++--", None),
            ("    lamp | 4", None),
            (" before | 12 ms", None),
            (" name | value", None),
        ];
        for (line, expected) in cases {
            assert_eq!(DiffstatRow::parse(line), expected, "{line}");
        }
    }

    #[test]
    fn renames_are_expanded() {
        let cases = [
            ("lamp.c", None, "lamp.c"),
            (r#""t\303\245rn.c""#, None, "tårn.c"),
            ("wick.c => lens.c", Some("wick.c"), "lens.c"),
            ("src/{a.c => b.c}", Some("src/a.c"), "src/b.c"),
            ("{old => new}/a.c", Some("old/a.c"), "new/a.c"),
            ("src/{ => light}/a.c", Some("src/a.c"), "src/light/a.c"),
        ];
        for (name, old_path, path) in cases {
            let file = named_file(name);
            assert_eq!(file.old_path.as_deref(), old_path, "{name}");
            assert_eq!(file.path, path, "{name}");
        }
    }

    #[test]
    fn the_summary_gives_whole_paths_and_statuses() {
        let lines = [
            " a table | 1",
            "",
            " .../light/lens.c  | 1 +",
            " bell.c            | 1 -",
            " horn.c => siren.c | 0",
            " lamp.c            | 2 +-",
            " 4 files changed, 2 insertions(+), 2 deletions(-)",
            " create mode 100644 src/light/lens.c",
            " delete mode 100644 bell.c",
            " copy horn.c => siren.c (100%)",
        ];
        let files = listed_files(&lines.map(TextLine::new), &[], &Budget::new(0).unwrap());
        let found: Vec<_> = files
            .iter()
            .map(|file| (&*file.path, file.status))
            .collect();
        let expected = [
            ("src/light/lens.c", Status::Added),
            ("bell.c", Status::Deleted),
            ("siren.c", Status::Copied),
            ("lamp.c", Status::Modified),
        ];
        assert_eq!(found, expected);
    }
}
