//! One result of a search, with links to the lines that match.

use std::ptr;

use hunkmail_commits::first_announcement;
use hunkmail_parse::{Id, Record};
use hunkmail_query::{LineKind, MatchedLine, Query};
use hunkmail_view::{LineSpan, excerpt, is_same_file, label, leading_places};

use super::diff::{self, DiffCursor, DiffSide, FileExtent};
use super::prose;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::request::SiteRequest;

const MAX_LINES: usize = 6;

pub struct HitView<'a> {
    pub record: &'a Record,
    pub title: Vec<LineSpan<'a>>,
    pub repeat_of: Option<Id>,
    pub groups: Vec<FileMatches<'a>>,
    pub more_lines: usize,
}

/// The matching lines of one file, or of the message.
pub struct FileMatches<'a> {
    pub heading: &'a str,
    pub lines: Vec<HitLine<'a>>,
}

pub struct HitLine<'a> {
    pub href: String,
    pub side: LineKind,
    pub number: u32,
    pub spans: Vec<LineSpan<'a>>,
}

impl<'a> HitView<'a> {
    pub fn of(
        request: &SiteRequest,
        query: &'a Query,
        record: &'a Record,
    ) -> Result<HitView<'a>, Failure> {
        let leading = leading_places(query, record, MAX_LINES);
        let first_page = diff::extents(record, None);
        let mut groups = Vec::new();
        for places in leading.places.chunk_by(is_same_file) {
            let line = |place: &MatchedLine<'a>| HitLine {
                href: line_link(request.frame, record, &first_page, place),
                side: place.side,
                number: place.number,
                spans: excerpt(place.text, &place.ranges),
            };
            groups.push(FileMatches {
                heading: label::location(&places[0]),
                lines: places.iter().map(line).collect(),
            });
        }
        let title = label::title(record);
        Ok(HitView {
            record,
            title: excerpt(title, &query.marks_in_prose(title)),
            repeat_of: first_announcement(request.records, record)?,
            groups,
            more_lines: leading.others,
        })
    }
}

/// A page of the record that has the line unfolded, at that line.
fn line_link(
    frame: &Frame,
    record: &Record,
    first_page: &[FileExtent],
    place: &MatchedLine,
) -> String {
    let mut address = frame.about("/r/", record);
    let Some(file) = file_position(record, place) else {
        if !prose::has_line(record, place.number as usize) {
            return address.finish();
        }
        return format!("{}#m{}", address.finish(), place.number);
    };
    if let Some(cursor) = DiffCursor::needed_for(first_page, record, file, place.position) {
        address = cursor.add_to(address);
    }
    let anchor = match place.side {
        // A line has no number where its hunk's header was not mailed.
        _ if place.side == LineKind::Function || place.number == 0 => {
            format!("h{}", place.position.hunk)
        }
        LineKind::Removed => format!("{}{}", DiffSide::Old.letter(), place.number),
        _ => format!("{}{}", DiffSide::New.letter(), place.number),
    };
    format!("{}#f{file}{anchor}", address.finish())
}

/// A mail may change one path twice, so the path does not tell.
fn file_position(record: &Record, place: &MatchedLine) -> Option<usize> {
    let own = place.file?;
    record.files.iter().position(|file| ptr::eq(file, own))
}
