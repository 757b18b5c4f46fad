//! Decides how much of a diff goes on one page, and names its lines for the template.

use std::ops::Range;

use hunkmail_parse::{File, Hunk, Record};
use hunkmail_query::LinePosition;
use hunkmail_view::{ChangeSize, PaintedLine, Painter, excerpt};

use super::long_lines::LongLines;
use crate::links::site_url::SiteUrl;

const PAGE_LINES: usize = 3000;
const PAGE_FILES: usize = 300;
/// A longer file is folded, unless it is alone or was asked for.
const FOLD_FROM_LINES: usize = 1000;
/// A page that is opened for one line has so many above it.
const LEAD_LINES: usize = 30;

/// A place in a diff: a file, and a line counted through all its hunks.
#[derive(Clone, Copy)]
pub struct DiffCursor {
    pub file: usize,
    pub line: usize,
}

/// The file that a link from a history or a blame leads to, and the line in it.
#[derive(Clone, Copy)]
pub struct AskedPlace {
    pub file: usize,
    /// `None` if no line was asked for, or the diff does not show it.
    number: Option<u32>,
    pub position: LinePosition,
}

/// The lines of one file that are on the page, counted through all its hunks.
pub struct FileExtent {
    /// Among the record's files.
    pub position: usize,
    shown: Range<usize>,
    total: usize,
}

/// One file on the page.
pub struct Section<'a> {
    pub position: usize,
    pub file: &'a File,
    pub parts: Vec<HunkPart<'a>>,
    pub folded_above: Option<Folded>,
    pub folded_below: Option<Folded>,
}

/// The lines of one hunk that are on the page.
pub struct HunkPart<'a> {
    /// Among the file's hunks.
    pub position: usize,
    pub hunk: &'a Hunk,
    pub lines: Vec<PaintedLine<'a>>,
}

/// Lines of a file that there was no room for.
pub struct Folded {
    /// Where the page with the nearest of them begins.
    pub start: DiffCursor,
    pub lines: usize,
}

/// The file before the change, or after it.
#[derive(Clone, Copy, PartialEq)]
pub enum DiffSide {
    Old,
    New,
}

impl DiffSide {
    pub const BOTH: [DiffSide; 2] = [DiffSide::Old, DiffSide::New];

    pub fn number_of(self, painted: &PaintedLine) -> Option<u32> {
        match self {
            DiffSide::Old => painted.line.old_number,
            DiffSide::New => painted.line.new_number,
        }
    }

    /// Tab stops once at each line, also where it has two numbers.
    pub fn is_tab_stop(self, painted: &PaintedLine) -> bool {
        self == DiffSide::New || painted.line.new_number.is_none()
    }

    /// Its name in an anchor: `f2o17` is line 17 of the old side of the third file.
    pub fn letter(self) -> char {
        match self {
            DiffSide::Old => 'o',
            DiffSide::New => 'n',
        }
    }
}

impl Section<'_> {
    pub fn size(&self) -> ChangeSize {
        ChangeSize::of([self.file])
    }
}

impl AskedPlace {
    /// `number` is that of a line after the change.
    pub fn find(record: &Record, path: &str, number: Option<usize>) -> Option<AskedPlace> {
        let file = record.files.iter().position(|file| file.path == path)?;
        let mut place = AskedPlace {
            file,
            number: None,
            position: LinePosition { hunk: 0, line: 0 },
        };
        for (hunk, lines) in record.files[file].hunks.iter().enumerate() {
            for (line, own) in lines.lines().enumerate() {
                if number.is_some() && own.new_number.map(|own| own as usize) == number {
                    place.number = own.new_number;
                    place.position = LinePosition { hunk, line };
                }
            }
        }
        Some(place)
    }

    pub fn is_file(self, section: &Section) -> bool {
        self.file == section.position && self.number.is_none()
    }

    pub fn is_line(self, section: &Section, painted: &PaintedLine) -> bool {
        self.file == section.position
            && self.number.is_some()
            && self.number == painted.line.new_number
    }
}

impl DiffCursor {
    /// Where a page must begin to have a line, unless the `page` has it.
    pub fn needed_for(
        page: &[FileExtent],
        record: &Record,
        file: usize,
        position: LinePosition,
    ) -> Option<DiffCursor> {
        let hunks_above = &record.files[file].hunks[..position.hunk];
        let line = hunks_above.iter().map(line_count).sum::<usize>() + position.line;
        if let Some(extent) = page.iter().find(|extent| extent.position == file)
            && (extent.shown.contains(&line) || extent.total == 0)
        {
            return None;
        }
        let line = line.saturating_sub(LEAD_LINES);
        Some(DiffCursor { file, line })
    }

    pub fn add_to(self, address: SiteUrl) -> SiteUrl {
        let address = address.with_number("file", self.file);
        match self.line {
            0 => address,
            line => address.with_number("line", line),
        }
    }
}

/// The files of one page, which begins at `cursor` if one was asked for.
pub fn extents(record: &Record, cursor: Option<DiffCursor>) -> Vec<FileExtent> {
    let first_file = cursor.map_or(0, |cursor| cursor.file);
    let files = record.files.iter().enumerate();
    let mut room = PAGE_LINES;
    let mut extents = Vec::new();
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
        extents.push(FileExtent {
            position,
            shown,
            total,
        });
    }
    extents
}

impl FileExtent {
    pub fn section<'a>(
        &self,
        record: &'a Record,
        painter: &mut Painter<'a>,
        long_lines: &mut LongLines,
    ) -> Section<'a> {
        let Range { start, end } = self.shown;
        let folded = |line: usize, lines: usize| {
            let file = self.position;
            let start = DiffCursor { file, line };
            (lines > 0).then_some(Folded { start, lines })
        };
        let file = &record.files[self.position];
        let mut parts = paint(file, &self.shown, painter);
        for painted in parts.iter_mut().flat_map(|part| &mut part.lines) {
            if !long_lines.admit(painted.line.text) {
                shorten(painted);
            }
        }
        Section {
            position: self.position,
            file,
            parts,
            folded_above: folded(start.saturating_sub(PAGE_LINES), start),
            folded_below: folded(end, self.total - end),
        }
    }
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
            let lines = painter.part_of_hunk(file, position, start..end);
            parts.push(HunkPart {
                position,
                hunk,
                lines,
            });
        }
        lines_before += length;
    }
    parts
}

/// Keeps the surroundings of the line's first change or match.
fn shorten(painted: &mut PaintedLine) {
    let mut marked = Vec::new();
    let mut start = 0;
    for span in &painted.spans {
        if span.is_changed || span.is_match {
            marked.push(start..start + span.text.len());
        }
        start += span.text.len();
    }
    painted.spans = excerpt(painted.line.text, &marked);
}

/// The line's class in the style sheet.
pub fn class(painted: &PaintedLine) -> &'static str {
    marker_class(painted.line.marker)
}

pub fn marker_class(marker: char) -> &'static str {
    match marker {
        '+' => "added",
        '-' => "removed",
        '\\' => "remark",
        _ => "context",
    }
}
