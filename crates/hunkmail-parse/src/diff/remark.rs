//! A mailer's word in place of a file's content: it is binary, or too long.

use super::path::DiffNames;
use super::splitter::{DiffSplitter, HeaderState, Style};
use crate::record::Warning;
use crate::text::{self, TextLine};

const BINARY_OPENINGS: &[&str] = &[
    "Binary file",
    "(Binary files differ",
    "<<Binary file>>",
    "Cannot display: file marked as a binary",
];

const TRUNCATION_PHRASES: &[&str] = &[
    "truncated",
    "was trimmed",
    "lines suppressed",
    "lines stripped",
    "lines skipped",
    "lines omitted",
    "too large",
    "size exceeds",
];

/// A line this long is prose or code, whatever it says.
const TOO_LONG_FOR_MARK: usize = 120;

pub fn read(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let line = lines[0].text;
    let last_file = splitter.files.last_mut()?;
    if text::starts_with_any(line, BINARY_OPENINGS) {
        // Subversion's mailers give every file a header, which may end in `---` and `+++`.
        let is_below_names = splitter.style == Style::Subversion
            && last_file.hunks.is_empty()
            && last_file.properties.is_none();
        if splitter.headers == HeaderState::Ended && !is_below_names {
            // `diff -r` gives a binary file no header but this line.
            let mut file = binary_names(line)?.file();
            file.binary = true;
            splitter.push_file(file);
        } else {
            last_file.binary = true;
        }
    } else if is_truncation_mark(line) {
        last_file.incomplete = true;
        splitter.warn(Warning::Truncated);
    } else {
        return None;
    }
    splitter.headers = HeaderState::Ended;
    Some(1)
}

/// `Binary files old/lens.png and new/lens.png differ`
fn binary_names(line: &str) -> Option<DiffNames> {
    let names = line
        .strip_prefix("Binary files ")?
        .strip_suffix(" differ")?;
    let (old, new) = names.split_once(" and ")?;
    // The tabs say that the names are exact.
    Some(DiffNames::parse(&format!("{old}\t"), &format!("{new}\t")))
}

/// `[...120 lines suppressed...]`, below which the file goes on.
pub fn is_gap(line: &TextLine) -> bool {
    line.starts_with("[...") && is_truncation_mark(line)
}

/// Whether a mailer says here that it left lines out:
///
/// ```text
/// [... 120 lines stripped ...]
/// *** DIFF OUTPUT TRUNCATED AT 1000 LINES ***
/// @@ Diff output truncated at 100000 characters. @@
/// <<Diff was trimmed, longer than 597 lines>>
/// The diff for this file was not included because it is too large.
/// ```
pub fn is_truncation_mark(line: &str) -> bool {
    let opens_remark = line.starts_with(['[', '(', '*', '.', '<', '@'])
        || text::starts_with_any(line, &["Diff ", "diffs ", "The diff "]);
    // A hunk's heading is code: `@@ -1,2 +1,2 @@ int truncated(void)`.
    if !opens_remark || line.len() >= TOO_LONG_FOR_MARK || line.starts_with("@@ -") {
        return false;
    }
    let line = line.to_ascii_lowercase();
    TRUNCATION_PHRASES
        .iter()
        .any(|phrase| line.contains(phrase))
}
