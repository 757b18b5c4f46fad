//! Decides how much of a diff goes on one page, and names its lines for the template.

use std::ops::Range;

use hunkmail_parse::{File, Hunk, Record};
use hunkmail_view::{PaintedLine, Painter, excerpt};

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
    /// Among the record's files.
    pub position: usize,
    pub file: &'a File,
    pub parts: Vec<HunkPart<'a>>,
    pub folded: Option<Folded>,
}

/// The lines of one hunk that are on the page.
pub struct HunkPart<'a> {
    pub hunk: &'a Hunk,
    pub lines: Vec<PaintedLine<'a>>,
}

/// The end of a file that there was no room for.
pub struct Folded {
    pub start: Cursor,
    pub lines: usize,
}

/// The file before the change, or after it.
#[derive(Clone, Copy)]
pub enum Column {
    Old,
    New,
}

impl Column {
    pub const BOTH: [Column; 2] = [Column::Old, Column::New];

    pub fn number_of(self, painted: &PaintedLine) -> Option<u32> {
        match self {
            Column::Old => painted.line.old_number,
            Column::New => painted.line.new_number,
        }
    }

    /// Its name in an anchor: `f2o17` is line 17 of the old side of the third file.
    pub fn letter(self) -> char {
        match self {
            Column::Old => 'o',
            Column::New => 'n',
        }
    }
}

/// The files of one page, which begins at `cursor` if one was asked for.
pub fn sections<'a>(
    record: &'a Record,
    cursor: Option<Cursor>,
    painter: &mut Painter<'a>,
) -> Vec<Section<'a>> {
    let first_file = cursor.map_or(0, |cursor| cursor.file);
    let files = record.files.iter().enumerate();
    let mut room = PAGE_LINES;
    let mut sections = Vec::new();
    for (position, file) in files.skip(first_file).take(PAGE_FILES) {
        let total: usize = file.hunks.iter().map(line_count).sum();
        let shown = if let Some(cursor) = cursor
            && cursor.file == position
        {
            let start = cursor.line.min(total);
            start..total.min(start + room)
        } else if record.files.len() == 1 || total <= FOLD_FROM_LINES.min(room) {
            0..total.min(room)
        } else {
            0..0
        };
        room -= shown.len();

        let mut section = Section {
            position,
            file,
            parts: paint(file, &shown, painter),
            folded: None,
        };
        if shown.end < total {
            section.folded = Some(Folded {
                start: Cursor {
                    file: position,
                    line: shown.end,
                },
                lines: total - shown.end,
            });
        }
        sections.push(section);
    }
    sections
}

fn line_count(hunk: &Hunk) -> usize {
    hunk.lines().count()
}

/// `shown` counts lines through all the file's hunks.
fn paint<'a>(file: &'a File, shown: &Range<usize>, painter: &mut Painter<'a>) -> Vec<HunkPart<'a>> {
    let mut parts = Vec::new();
    let mut lines_before = 0;
    for (position, hunk) in file.hunks.iter().enumerate() {
        let length = line_count(hunk);
        let start = shown.start.saturating_sub(lines_before);
        let end = shown.end.saturating_sub(lines_before).min(length);
        if start < end {
            let painted = painter.part_of_hunk(file, position, start..end);
            let lines = painted.into_iter().map(shortened).collect();
            parts.push(HunkPart { hunk, lines });
        }
        lines_before += length;
    }
    parts
}

fn shortened(mut painted: PaintedLine) -> PaintedLine {
    if painted.line.text.len() > MAX_LINE_BYTES {
        painted.spans = excerpt(painted.line.text, &[]);
    }
    painted
}

/// The line's class in the style sheet.
pub fn class(painted: &PaintedLine) -> &'static str {
    match painted.line.marker {
        '+' => "added",
        '-' => "removed",
        '\\' => "remark",
        _ => "context",
    }
}
