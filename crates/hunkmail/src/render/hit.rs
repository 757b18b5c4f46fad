//! A search result: one line about the record, then the lines or the hunks that match.

use std::collections::{BTreeSet, HashMap};

use hunkmail_parse::{File, Id, Line, Record};
use hunkmail_query::{Place, Query, Side};
use hunkmail_view::{LeadingPlaces, Span, excerpt, is_same_file, label, leading_places};

use crate::render::diff::{DiffRenderer, LayoutOptions};
use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};

/// Without `-U`, further matching lines of a record are only counted.
const MAX_LINES: usize = 8;

pub fn headline(
    theme: Theme,
    record: &Record,
    query: Option<&Query>,
    repeat_of: Option<Id>,
) -> Text {
    let mut out = Text::new(theme);
    out.push(Look::Id, record.id.to_string());
    out.push(Look::Plain, " ");
    out.push(Look::Date, label::day(record));
    out.push(Look::Plain, " ");
    out.push(Look::Person, format!("{}:", label::author(record)));
    out.push(Look::Plain, " ");

    let title = label::title(record);
    let marks = match query {
        Some(query) if theme.has_colours => query.marks_in_prose(title),
        _ => Vec::new(),
    };
    out.push_spans(Look::Title, &excerpt(title, &marks));

    let nature = label::nature(record);
    match repeat_of {
        Some(first) => out.push_line(Look::Faint, format!(" ({nature}, repeat of {first})")),
        None => out.push_line(Look::Faint, format!(" ({nature})")),
    }
    out
}

/// The lines that match, in grep's form. Where no line decided, the files that the query picks.
pub fn matching_lines(
    theme: Theme,
    record: &Record,
    query: &Query,
    context: Option<usize>,
) -> Text {
    let most = match context {
        Some(_) => usize::MAX,
        None => MAX_LINES,
    };
    let LeadingPlaces { places, others } = leading_places(query, record, most);
    if places.is_empty() {
        return file_list(theme, &query.picked_files(record));
    }

    let mut out = Text::new(theme);
    for group in places.chunk_by(is_same_hunk) {
        if let Some(file) = group[0].file
            && let Some(context) = context
        {
            push_with_context(&mut out, file, group, context);
        } else {
            for place in group {
                push_place(&mut out, place);
            }
        }
    }
    if others > 0 {
        let more = label::count(others, "more line");
        out.push_line(Look::Faint, format!("  and {more} (-U 0 shows all)"));
    }
    out
}

/// The hunks with a matching line. Where no line of a diff decided, those of the picked files.
pub fn matching_hunks(theme: Theme, record: &Record, query: &Query) -> Text {
    let mut hunks_by_path: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for place in query.places(record) {
        if let Some(file) = place.file {
            let hunks = hunks_by_path.entry(&file.path).or_default();
            hunks.insert(place.position.hunk);
        }
    }

    let mut out = Text::new(theme);
    let mut renderer = DiffRenderer::new(theme, LayoutOptions::default(), record, Some(query));
    if hunks_by_path.is_empty() {
        for file in query.picked_files(record) {
            out.append(&renderer.whole_file(file));
        }
        return out;
    }
    for file in &record.files {
        let Some(hunks) = hunks_by_path.get(file.path.as_str()) else {
            continue;
        };
        // A mail may change one path twice, with fewer hunks the other time.
        let positions: Vec<_> = hunks.range(..file.hunks.len()).copied().collect();
        if !positions.is_empty() {
            out.append(&renderer.hunks_of_file(file, positions));
        }
    }
    out
}

fn is_same_hunk(a: &Place, b: &Place) -> bool {
    is_same_file(a, b) && a.position.hunk == b.position.hunk
}

fn file_list(theme: Theme, files: &[&File]) -> Text {
    let mut out = Text::new(theme);
    for file in files.iter().take(MAX_LINES) {
        let remarks = label::file_remarks(file).join(", ");
        let details = format!(" +{} -{} {remarks}", file.added, file.removed);
        out.push(Look::Path, format!("  {}", file.path));
        out.push_line(Look::Faint, details.trim_end());
    }
    if files.len() > MAX_LINES {
        let more = label::count(files.len() - MAX_LINES, "more file");
        out.push_line(Look::Faint, format!("  and {more}"));
    }
    out
}

/// The places of one hunk, each with `context` lines around it.
fn push_with_context(out: &mut Text, file: &File, mut places: &[Place], context: usize) {
    // The hunk's heading is none of its lines, so it has no context.
    if let [heading, rest @ ..] = places
        && heading.side == Side::Function
    {
        push_place(out, heading);
        places = rest;
    }
    let Some(first) = places.first() else {
        return;
    };

    let mut last_shown = None;
    for (position, line) in file.hunks[first.position.hunk].lines().enumerate() {
        let (before, rest) = places.split_at(count_before(places, position));
        let is_near = |place: &Place| place.position.line.abs_diff(position) <= context;
        let is_wanted = before.last().is_some_and(is_near) || rest.first().is_some_and(is_near);
        if !is_wanted || line.marker == '\\' {
            continue;
        }
        let follows_gap = last_shown.is_some_and(|last| last + 1 < position);
        if follows_gap && context > 0 {
            out.push_line(Look::Faint, "  --");
        }
        match rest.first() {
            Some(place) if place.position.line == position => push_place(out, place),
            _ => push_context_line(out, file, &line),
        }
        last_shown = Some(position);
    }
}

fn count_before(places: &[Place], position: usize) -> usize {
    places.partition_point(|place| place.position.line < position)
}

/// As in grep, a colon follows the number of a matching line.
fn push_place(out: &mut Text, place: &Place) {
    let path = match place.file {
        Some(file) => &file.path,
        None => "message",
    };
    push_location(out, path, place.number, ':');
    let spans = excerpt(place.text, &place.ranges);
    push_code(out, label::marker(place.side), &spans);
}

/// As in grep, a dash follows the number of a line that is only context.
fn push_context_line(out: &mut Text, file: &File, line: &Line) {
    let number = line.new_number.or(line.old_number).unwrap_or(0);
    push_location(out, &file.path, number, '-');
    push_code(out, line.marker, &excerpt(line.text, &[]));
}

fn push_location(out: &mut Text, path: &str, number: u32, separator: char) {
    out.push(Look::Plain, "  ");
    out.push(Look::Path, path);
    out.push(Look::Faint, format!(":{number}{separator} "));
}

fn push_code(out: &mut Text, marker: char, spans: &[Span]) {
    let look = Look::of_marker(marker);
    out.push(look, marker.to_string());
    out.push_spans(look, spans);
    out.end_line();
}
