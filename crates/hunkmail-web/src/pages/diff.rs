//! Decides how much of a diff goes on one page.

use hunkmail_parse::{File, Hunk, Record};
use hunkmail_view::{PaintedLine, Painter};

const PAGE_LINES: usize = 3000;
const PAGE_FILES: usize = 300;
/// A longer file is folded, unless it is alone or was asked for.
const FOLD_FROM_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 4000;

/// A place in a diff: a file, and a line counted through all its hunks.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub file: usize,
    pub line: usize,
}

/// One file on the page.
pub struct Section<'a> {
    pub position: usize,
    pub file: &'a File,
    pub hunks: Vec<(&'a Hunk, Vec<PaintedLine<'a>>)>,
    /// Where the folded lines begin, and how many they are.
    pub rest: Option<(Cursor, usize)>,
}

pub fn sections<'a>(
    record: &'a Record,
    cursor: Option<Cursor>,
    painter: &mut Painter<'a>,
) -> Vec<Section<'a>> {
    let mut room = PAGE_LINES;
    let section = |(position, file): (usize, &'a File)| {
        let lengths: Vec<_> = file.hunks.iter().map(|hunk| hunk.lines().count()).collect();
        let total: usize = lengths.iter().sum();
        let asked = cursor.filter(|cursor| cursor.file == position);
        let start = asked.map_or(0, |cursor| cursor.line.min(total));
        let is_open =
            asked.is_some() || record.files.len() == 1 || total <= FOLD_FROM_LINES.min(room);
        let end = if is_open {
            total.min(start + room)
        } else {
            start
        };
        room -= end - start;
        let (mut hunks, mut first) = (Vec::new(), 0);
        for (at, length) in lengths.into_iter().enumerate() {
            let part = start.saturating_sub(first)..end.saturating_sub(first).min(length);
            if !part.is_empty() {
                hunks.push((
                    &file.hunks[at],
                    painter
                        .part_of_hunk(file, at, part)
                        .into_iter()
                        .map(shortened)
                        .collect(),
                ));
            }
            first += length;
        }
        Section {
            position,
            file,
            hunks,
            rest: (end < total).then_some((
                Cursor {
                    file: position,
                    line: end,
                },
                total - end,
            )),
        }
    };
    record
        .files
        .iter()
        .enumerate()
        .skip(cursor.map_or(0, |cursor| cursor.file))
        .take(PAGE_FILES)
        .map(section)
        .collect()
}

fn shortened(mut painted: PaintedLine) -> PaintedLine {
    if painted.line.text.len() > MAX_LINE_BYTES {
        painted.spans = hunkmail_view::excerpt(painted.line.text, &[]);
    }
    painted
}

/// The line's number in the old file (`o`) or the new one (`n`), as its anchors name them.
pub fn number(painted: &PaintedLine, side: &char) -> Option<u32> {
    if *side == 'o' {
        painted.line.old_number
    } else {
        painted.line.new_number
    }
}

pub fn class(painted: &PaintedLine) -> &'static str {
    match painted.line.marker {
        '+' => "added",
        '-' => "removed",
        '\\' => "remark",
        _ => "context",
    }
}
