//! A search result: one line about the record, then the lines or the hunks that match.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::iter;

use hunkmail_parse::{File, Id, Line, Record};
use hunkmail_query::{LineKind, MatchedLine, Query};
use hunkmail_view::{
    LeadingPlaces, LineSpan, excerpt, is_same_file, label, leading_places, listed_places,
};
use hunkmail_words::count;

use crate::render::comments::Commented;
use crate::render::diff::{DiffRenderer, LayoutOptions};
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

/// Without `-U`, further matching lines of a record are only counted.
const MAX_LINES: usize = 8;

pub fn headline(
    out: &mut Printer,
    record: &Record,
    query: Option<&Query>,
    repeat_of: Option<Id>,
) -> io::Result<()> {
    out.push(Look::Id, record.id.to_string());
    out.push(Look::Plain, " ");
    out.push(Look::Date, label::day(record));
    out.push(Look::Plain, " ");
    out.push(Look::Person, format!("{}:", label::author(record)));
    out.push(Look::Plain, " ");

    let title = label::title(record);
    let marks = match query {
        Some(query) if out.theme.has_colours => query.marks_in_prose(title),
        _ => Vec::new(),
    };
    out.push_spans(Look::Title, &excerpt(title, &marks));

    let nature = label::nature(record);
    match repeat_of {
        Some(first) => out.push(Look::Faint, format!(" ({nature}, repeat of {first})")),
        None => out.push(Look::Faint, format!(" ({nature})")),
    }
    out.end_line()
}

/// The first lines that match, in grep's form. Where no line decided, the files that the query picks.
pub fn leading_lines(out: &mut Printer, record: &Record, query: &Query) -> io::Result<()> {
    let LeadingPlaces { places, others } = leading_places(query, record, MAX_LINES);
    if places.is_empty() {
        return file_list(out, &query.picked_files(record));
    }

    for place in &places {
        push_place(out, place)?;
    }
    if others > 0 {
        let more = count(others, "more line");
        out.push_line(Look::Faint, format!("  and {more} (-U 0 shows all)"))?;
    }
    Ok(())
}

/// As [`leading_lines`], but all of them, each with `context` lines around it.
pub fn write_all_lines(
    out: &mut Printer,
    record: &Record,
    query: &Query,
    context: usize,
) -> io::Result<()> {
    let mut places = listed_places(query, record).peekable();
    if places.peek().is_none() {
        return file_list(out, &query.picked_files(record));
    }

    while let Some(first) = places.next() {
        // A hunk's heading is none of its lines, so it has no context.
        if let Some(file) = first.file
            && first.side != LineKind::Function
        {
            let later = iter::from_fn(|| places.next_if(|place| is_same_hunk(&first, place)));
            push_with_context(out, file, first.clone(), later, context)?;
        } else {
            push_place(out, &first)?;
        }
    }
    Ok(())
}

/// The hunks with a matching line. Where no line of a diff decided, those of the picked files.
pub fn write_hunks(out: &mut Printer, record: &Record, query: &Query) -> io::Result<()> {
    let mut hunks_by_path: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for place in query.places(record) {
        if let Some(file) = place.file {
            let hunks = hunks_by_path.entry(&file.path).or_default();
            hunks.insert(place.position.hunk);
        }
    }

    let plain = Commented::without_comments(record);
    let mut renderer = DiffRenderer::new(out.theme, LayoutOptions::default(), plain, Some(query));
    if hunks_by_path.is_empty() {
        for file in query.picked_files(record) {
            renderer.whole_file(out, file)?;
        }
        return Ok(());
    }
    for file in &record.files {
        let Some(hunks) = hunks_by_path.get(file.path.as_str()) else {
            continue;
        };
        // A mail may change one path twice, with fewer hunks the other time.
        let positions: Vec<_> = hunks.range(..file.hunks.len()).copied().collect();
        if !positions.is_empty() {
            renderer.hunks_of_file(out, file, positions)?;
        }
    }
    Ok(())
}

fn is_same_hunk(a: &MatchedLine, b: &MatchedLine) -> bool {
    is_same_file(a, b) && a.position.hunk == b.position.hunk
}

fn file_list(out: &mut Printer, files: &[&File]) -> io::Result<()> {
    for file in files.iter().take(MAX_LINES) {
        let remarks = label::file_remarks(file).join(", ");
        let details = format!(" +{} -{} {remarks}", file.added, file.removed);
        out.push(Look::Path, format!("  {}", file.path));
        out.push_line(Look::Faint, details.trim_end())?;
    }
    if files.len() > MAX_LINES {
        let more = count(files.len() - MAX_LINES, "more file");
        out.push_line(Look::Faint, format!("  and {more}"))?;
    }
    Ok(())
}

/// The places of one hunk, each with `context` lines around it.
fn push_with_context<'a>(
    out: &mut Printer,
    file: &File,
    first: MatchedLine<'a>,
    later: impl Iterator<Item = MatchedLine<'a>>,
    context: usize,
) -> io::Result<()> {
    let hunk = &file.hunks[first.position.hunk];
    let mut places = iter::once(first).chain(later).peekable();
    let mut last_match = None;
    let mut last_shown = None;
    for (position, line) in hunk.lines().enumerate() {
        let next_match = places.peek().map(|place| place.position.line);
        let is_near = |matching: usize| matching.abs_diff(position) <= context;
        let is_wanted = last_match.is_some_and(is_near) || next_match.is_some_and(is_near);
        if !is_wanted || line.marker == '\\' {
            continue;
        }
        let follows_gap = last_shown.is_some_and(|last| last + 1 < position);
        if follows_gap && context > 0 {
            out.push_line(Look::Faint, "  --")?;
        }
        if let Some(place) = places.next_if(|place| place.position.line == position) {
            push_place(out, &place)?;
            last_match = Some(position);
        } else {
            push_context_line(out, file, &line)?;
        }
        last_shown = Some(position);
    }
    Ok(())
}

/// As in grep, a colon follows the number of a matching line.
fn push_place(out: &mut Printer, place: &MatchedLine) -> io::Result<()> {
    push_location(out, label::location(place), place.number, ':');
    let spans = excerpt(place.text, &place.ranges);
    push_code(out, label::marker(place.side), &spans)
}

/// As in grep, a dash follows the number of a line that is only context.
fn push_context_line(out: &mut Printer, file: &File, line: &Line) -> io::Result<()> {
    let number = line.new_number.or(line.old_number).unwrap_or(0);
    push_location(out, &file.path, number, '-');
    push_code(out, line.marker, &excerpt(line.text, &[]))
}

fn push_location(out: &mut Printer, path: &str, number: u32, separator: char) {
    out.push(Look::Plain, "  ");
    out.push(Look::Path, path);
    out.push(Look::Faint, format!(":{number}{separator} "));
}

fn push_code(out: &mut Printer, marker: char, spans: &[LineSpan]) -> io::Result<()> {
    let look = Look::of_marker(marker);
    out.push(look, marker.to_string());
    out.push_spans(look, spans);
    out.end_line()
}
