//! Finds in a patch the lines that a review tool names.

use std::ops::RangeInclusive;
use std::path::Path;

use hunkmail_parse::Record;

use super::anchor::{Anchor, MOST_LINES, passage};
use super::place::{CommentPlace, PlacedLine, file_lines, message_lines};
use super::reply_text::{Marking, ReplyLine};
use super::subject_text::{QuotableTexts, Target};
use super::tools::{Named, ToolComment};
use crate::thread::Thread;

/// In the upload that the tool names, or else in the latest one by then that has the code shown.
pub(super) fn find_named<'a>(
    comment: &ToolComment<'a>,
    thread: &'a Thread,
    texts: &mut QuotableTexts<'a>,
    latest: usize,
) -> Anchor<'a> {
    let mut uploads: Vec<Vec<usize>> = Vec::new();
    for posting in &thread.versions {
        if comment.version.is_none_or(|it| it == posting.version) {
            uploads.push(posting.patches().collect());
        }
        if comment.version.is_none() && posting.opening() == latest {
            break;
        }
    }
    let records = &thread.records;
    let mut file = None;
    for patches in uploads.iter().rev() {
        if let Named::EndOfHunk(shown) = &comment.subject {
            let lines = Vec::from_iter(shown.iter().map(|text| ReplyLine {
                text,
                content: text,
                marking: Marking::Quoted,
            }));
            let quoted = texts.of(patches.clone()).quoted_in(&lines);
            let quotation = Vec::from_iter(quoted.into_iter().flatten());
            if let Some(&Target::Line { subject, .. }) = quotation.last() {
                return Anchor::below(subject, passage(&quotation));
            }
        }
        for &patch in patches {
            let about = named_lines(&records[patch], comment);
            if !about.is_empty() {
                return Anchor::below(patch, about);
            }
            file = file.or(named_file(&records[patch], &comment.subject).zip(Some(patch)));
        }
    }
    let shown = &comment.shown[comment.shown.len().saturating_sub(MOST_LINES)..];
    let quoted = match comment.subject {
        Named::Nothing => Vec::new(),
        // Gerrit's heading has the code too.
        _ if comment.version.is_some() => Vec::from_iter(comment.heading),
        _ => Vec::from_iter(comment.heading.into_iter().chain(shown.iter().copied())),
    };
    match (file, uploads.last().and_then(|patches| patches.first())) {
        (Some((file, patch)), _) => Anchor::at(patch, CommentPlace::at_file(file), quoted),
        (None, upload) => Anchor::at(*upload.unwrap_or(&latest), CommentPlace::Whole, quoted),
    }
}

/// The one file of the patch that has the name.
fn named_file(patch: &Record, name: &Named) -> Option<usize> {
    let (Named::File(path) | Named::Lines(path, _)) = name else {
        return None;
    };
    let mut files = Vec::from_iter(0..patch.files.len());
    files.retain(|file| Path::new(&patch.files[*file].path).ends_with(path));
    files.pop().filter(|_| files.is_empty())
}

/// The lines that the tool names, if the patch has them with the text that the tool shows. No tool
/// says whether its numbers are those of the old file or of the new.
fn named_lines<'a>(patch: &'a Record, comment: &ToolComment) -> Vec<PlacedLine<'a>> {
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
