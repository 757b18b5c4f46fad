//! A search result as `path:line:column:text`, for an editor's list of places.
//!
//! The numbers are those of the change itself, as in every other format: a removed line is counted in
//! the file before it, and any other line in the file after it. Vim counts columns in bytes, from 1.

use std::io;

use hunkmail_parse::{File, Record};
use hunkmail_query::{LineKind, MatchedLine, Query};
use hunkmail_view::{excerpt, label};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

/// The lines that match in files, or else each picked file. A mail without files has no place to go
/// to, so its id stands for the path, and no hit is left out.
pub fn write(out: &mut Printer, record: &Record, query: &Query) -> io::Result<()> {
    let has_files = !record.files.is_empty();
    let places = query.places(record);
    let mut places = places
        .filter(|place| place.file.is_some() == has_files)
        .peekable();
    if places.peek().is_some() {
        return places.try_for_each(|place| write_place(out, record, &place));
    }
    if !has_files {
        out.push(Look::Plain, format!("{}:1:1:", record.id));
        return end_with_record(out, record);
    }
    for file in query.picked_files(record) {
        out.push(
            Look::Plain,
            format!("{}:{}:1:", relative_path(file), first_change(file)),
        );
        end_with_record(out, record)?;
    }
    Ok(())
}

fn write_place(out: &mut Printer, record: &Record, place: &MatchedLine) -> io::Result<()> {
    let path = place.file.map_or(record.id.to_string(), relative_path);
    // A hunk without a header, or at the top of an emptied file, starts at 0.
    let line = place.number.max(1);
    let column = match place.ranges.first() {
        // A heading is not the line at which its hunk starts.
        Some(first) if place.side != LineKind::Function => first.start + 1,
        _ => 1,
    };
    out.push(Look::Plain, format!("{path}:{line}:{column}:"));
    out.push_spans(Look::Plain, &excerpt(place.text, &place.ranges));
    out.push(Look::Plain, format!("  [{}] ", place.side.name()));
    end_with_record(out, record)
}

/// Many changes have the same line, and only this tells them apart.
fn end_with_record(out: &mut Printer, record: &Record) -> io::Result<()> {
    out.push(
        Look::Plain,
        format!("{} {} ", record.id, label::day(record)),
    );
    out.push_spans(Look::Plain, &excerpt(label::title(record), &[]));
    out.end_line()
}

/// The mail chooses the path, and an editor opens it. Vim would take `~/x` and `$HOME/x` for the user's
/// own files, and fetch `scp://host/x`.
fn relative_path(file: &File) -> String {
    let path = &file.path;
    if path.starts_with(['/', '\\', '~', '$']) || path.contains(':') {
        return format!("./{path}");
    }
    path.clone()
}

/// Its number in the file after the change.
fn first_change(file: &File) -> u32 {
    let Some(hunk) = file.hunks.first() else {
        return 1;
    };
    let context = hunk.lines().take_while(|line| line.marker == ' ').count();
    hunk.new_start.saturating_add(context as u32).max(1)
}
