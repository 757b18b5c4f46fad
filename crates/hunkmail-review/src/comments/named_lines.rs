//! Finds in a patch the lines that a review tool names.

use std::ops::RangeInclusive;
use std::path::Path;

use hunkmail_parse::Record;

use super::place::{PlacedLine, file_lines, message_lines};
use super::tools::{Named, ToolComment};

/// The one file of the patch that has the name.
pub(super) fn named_file(patch: &Record, name: &Named) -> Option<usize> {
    let (Named::File(path) | Named::Lines(path, _)) = name else {
        return None;
    };
    let mut files = Vec::from_iter(0..patch.files.len());
    files.retain(|file| Path::new(&patch.files[*file].path).ends_with(path));
    files.pop().filter(|_| files.is_empty())
}

/// The lines that the tool names, if the patch has them with the text that the tool shows. No tool
/// says whether its numbers are those of the old file or of the new.
pub(super) fn named_lines<'a>(patch: &'a Record, comment: &ToolComment) -> Vec<PlacedLine<'a>> {
    let is_shown = |line: &PlacedLine| {
        let own = line.text.trim();
        comment.shown.iter().any(|shown| {
            let unmarked = shown.strip_prefix(['+', '-']).unwrap_or(shown).trim();
            unmarked == own || (!shown.trim().is_empty() && own.contains(shown.trim()))
        })
    };
    if comment.subject == Named::Message {
        let mut lines = message_lines(patch);
        lines.retain(|line| !line.text.is_empty() && is_shown(line));
        return if lines.len() == 1 { lines } else { Vec::new() };
    }
    let (Named::Lines(_, numbers), Some(file)) =
        (&comment.subject, named_file(patch, &comment.subject))
    else {
        return Vec::new();
    };
    let lines = file_lines(patch, file);
    for is_new in [true, false] {
        let named = numbered(&lines, numbers, is_new);
        if named.first().is_some_and(is_shown) {
            return named;
        }
    }
    Vec::new()
}

fn numbered<'a>(
    lines: &[PlacedLine<'a>],
    numbers: &RangeInclusive<u32>,
    is_new: bool,
) -> Vec<PlacedLine<'a>> {
    let mut named = lines.to_vec();
    named.retain(|line| {
        let number = line
            .in_diff
            .and_then(|it| if is_new { it.new_number } else { it.old_number });
        number.is_some_and(|number| numbers.contains(&number))
    });
    named
}
