//! A page that ends before its foot. Its last line may be half a number or half a path, and no
//! counts show that the text of a new CVS file is short.

use std::collections::HashSet;

use super::bounds;
use crate::budget::Budget;
use crate::diff::{self, Diff, Style, stat};
use crate::record::{File, Kind, Record, Warning};
use crate::text::TextLine;

/// Takes the last line off the text, unless it is the only one or holds a whole flattened diff.
pub fn take_last_line(text: &mut String) -> String {
    let Some(start) = text.trim_end().rfind('\n') else {
        return String::new();
    };
    if is_flat_diff(&text[start..]) || text[start..].starts_with("\n@@ -") {
        return String::new();
    }
    text.split_off(start + 1).trim_end().into()
}

pub fn is_flat_diff(line: &str) -> bool {
    line.contains(" @@ -") || line.contains(" index ")
}

pub fn flag(record: &mut Record, last_line: &str) {
    record.warn(Warning::CutPage);
    record.add_note(last_line);
    // The cut is in the last file that has lines, or before those of a later one.
    let last_shown = record.files.iter().rposition(|file| !file.hunks.is_empty());
    for file in &mut record.files[last_shown.unwrap_or(0)..] {
        file.incomplete |= !file.directory;
    }
}

/// The files in the diffstat that stands between a patch's `---` and its diff, with the paths of
/// those that are `shown`. None unless it has more than these.
fn listed_files(text: &str, shown: &[File], budget: &Budget) -> Vec<File> {
    let lines: Vec<TextLine> = text.lines().map(TextLine::new).collect();
    let start = lines
        .iter()
        .position(|line| line.trim_end() == "---" || stat::is_stat_line(line));
    let from_remarks = &lines[start.unwrap_or(lines.len())..];
    let remarks = bounds::above_change(from_remarks);
    let has_rule = remarks.first().is_some_and(|line| line.starts_with("---"));
    if !has_rule && stat::start(remarks).is_none() {
        return Vec::new();
    }
    stat::listed_files(remarks, shown, budget)
}

/// Whether the diffstat names more files than the text has headers for.
pub fn lacks_files(text: &str, budget: &Budget) -> bool {
    let headers = text
        .matches("diff --git ")
        .count()
        .max(text.matches("+++ ").count());
    text.contains(" | ") && listed_files(text, &[], budget).len() > headers
}

/// A patch that is cut above its diff is still a patch, so it gets the header of its first file.
pub fn open_diff(text: &mut String, budget: &Budget) {
    let lines: Vec<TextLine> = text.lines().map(TextLine::new).collect();
    let has_diff = !diff::parse(&lines, Style::Plain, budget).files.is_empty();
    if !has_diff && let Some(File { path, .. }) = listed_files(text, &[], budget).first() {
        *text += &format!("\ndiff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n");
    }
}

/// Adds the files that a patch's diffstat names and its page does not reach.
pub fn add_listed_files(record: &mut Record, text: &str, budget: &Budget) {
    let listed = listed_files(text, &record.files, budget);
    // A diffstat that lacks a file of the diff is about some other change.
    let paths: HashSet<&str> = listed.iter().map(|file| file.path.as_str()).collect();
    let is_own = record
        .files
        .iter()
        .all(|file| paths.contains(file.path.as_str()));
    if record.kind != Kind::Patch || listed.is_empty() || !is_own {
        return;
    }
    Diff::of_files(std::mem::take(&mut record.files)).into_record(record, listed);
    record.warn(Warning::CutPage);
}

/// Flags the last file if the page shows fewer changed lines than its only diffstat states.
pub fn check_totals(record: &mut Record, lines: &[TextLine]) {
    let mut totals = lines
        .iter()
        .filter_map(|line| stat::DiffstatTotals::parse(line));
    let (Some(totals), None) = (totals.next(), totals.next()) else {
        return;
    };
    let has_all_files = totals.files == record.files.len() as u64;
    let (added, removed) = record.line_counts();
    let is_flagged = record.files.iter().any(|file| file.incomplete)
        || record.warnings.contains(&Warning::Flattened);
    if has_all_files && !is_flagged && totals.lines > added + removed {
        flag(record, "");
    }
}

/// Whether a notice ends in its list of paths, above a heading that always follows the list.
pub fn ends_in_list(text: &str) -> bool {
    if text.contains("\nLOG:") {
        return text.contains("\nAdded:") && !text.contains("\nRemoved:");
    }
    let is_notice = text.contains("\nNew Revision:") || text.starts_with("Update of /");
    let has_list = text.contains("\nAdded") || text.contains("\nModified");
    is_notice && has_list && !text.contains("\nLog")
}

/// Whether the text ends in a new file of CVS, where only the page's foot would show the end.
pub fn ends_in_new_file(text: &str) -> bool {
    let last_file = text.rsplit_once("\n--- NEW FILE");
    last_file.is_some_and(|(_, file)| !file.contains("\nIndex: ") && !file.contains("\n______"))
}
