//! cgit's list of files, which tells what is missing from a page that is cut short.
//!
//! ```text
//! -rw-r--r-- | src/lamp.c | 2
//! -rw-r--r--src/horn.c40
//! 2 files changed, 31 insertions, 11 deletions
//! ```

use crate::budget::Budget;
use crate::diff::stat::DiffstatTotals;
use crate::record::{File, Status};
use crate::text::TextLine;

const MODE_LENGTH: usize = "-rw-r--r--".len();
const BORDERS: [char; 3] = [' ', '\t', '|'];

pub struct Diffstat {
    rows: Vec<CgitRow>,
    totals: Option<DiffstatTotals>,
}

struct CgitRow {
    file: File,
    /// Added and removed together.
    lines: u64,
    /// The count follows the name without a space, so the name may have lost its own digits.
    is_glued: bool,
}

pub fn is_row(line: &str) -> bool {
    after_mode(line).is_some()
}

impl Diffstat {
    pub fn read(lines: &[TextLine], budget: &Budget) -> Diffstat {
        Diffstat {
            rows: lines
                .iter()
                .filter_map(|line| CgitRow::parse(line))
                .take_while(|row| budget.charge_file(&row.file))
                .collect(),
            totals: lines.iter().find_map(|line| DiffstatTotals::parse(line)),
        }
    }

    pub fn has_more_than(&self, shown: &[File]) -> bool {
        let shown_lines: u64 = shown.iter().map(|file| file.added + file.removed).sum();
        // The split of a flattened diff may be off by some lines, and is flagged by itself.
        let is_counted = shown.iter().all(|file| !file.reconstructed);
        match &self.totals {
            Some(totals) => {
                totals.files > shown.len() as u64 || is_counted && totals.lines > shown_lines
            }
            None => self.rows.len() > shown.len(),
        }
    }

    /// Marks the file in which the page ends, and returns those that it does not reach.
    pub fn mark_missing(self, shown: &mut [File]) -> Vec<File> {
        // The rows are in the order of the diff.
        let last_row = shown.len().checked_sub(1).and_then(|at| self.rows.get(at));
        if let Some(last) = shown.last_mut() {
            last.incomplete |= last_row.is_none_or(|row| row.lines > last.added + last.removed);
        }
        let lines: u64 = self.rows.iter().map(|row| row.lines).sum();
        let counts_agree = self.totals.is_some_and(|totals| totals.lines == lines);
        self.rows
            .into_iter()
            .skip(shown.len())
            .filter(|row| counts_agree || !row.is_glued)
            .map(|row| row.file)
            .collect()
    }
}

impl CgitRow {
    fn parse(line: &str) -> Option<CgitRow> {
        let cells = after_mode(line)?.trim_matches(BORDERS);
        let (name, lines) = match cells.rsplit_once("bin") {
            Some((name, size)) if size.ends_with(" bytes") => (name, None),
            _ => {
                let name = cells.trim_end_matches(|c: char| c.is_ascii_digit());
                (name, Some(cells[name.len()..].parse::<u32>().ok()?))
            }
        };
        let path = name.trim_matches(BORDERS);
        let mut file = if let Some((new, old)) = path.split_once(" (renamed from ") {
            File::listed(new, Status::Renamed).with_old_path(old.trim_end_matches(')'))
        } else if let Some((new, old)) = path.split_once(" (copied from ") {
            File::listed(new, Status::Copied).with_old_path(old.trim_end_matches(')'))
        } else {
            File::listed(path, Status::Modified)
        };
        file.binary = lines.is_none();
        Some(CgitRow {
            file,
            lines: lines.unwrap_or(0).into(),
            is_glued: lines.is_some() && !name.ends_with(BORDERS),
        })
    }
}

/// What follows `-rw-r--r--`, or `-rwxr-xr-x[-rw-r--r--]` where the mode changed.
fn after_mode(line: &str) -> Option<&str> {
    let (mode, rest) = line
        .trim_start_matches(BORDERS)
        .split_at_checked(MODE_LENGTH)?;
    let is_mode = mode.starts_with("-rw") || mode == "l---------" || mode == "m---------";
    if !is_mode {
        return None;
    }
    match rest.split_once(']') {
        Some((old_mode, rest)) if old_mode.starts_with("[-rw") => Some(rest),
        _ => Some(rest),
    }
}
