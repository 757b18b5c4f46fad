//! A search result: one line about the record, then the lines that match.

use hunkmail_parse::{Id, Record};
use hunkmail_query::{Place, Query, Side};
use hunkmail_view::{LeadingPlaces, excerpt, is_same_file, label, leading_places};

use crate::terminal::{Look, Theme};

/// Without `-U`, further matching lines of a record are only counted.
const MAX_LINES: usize = 8;

pub fn headline(
    theme: &Theme,
    record: &Record,
    query: Option<&Query>,
    repeat_of: Option<Id>,
) -> String {
    let mut out = String::new();
    for (look, text) in [
        (Look::Id, record.id.to_string()),
        (Look::Date, label::day(record)),
        (Look::Person, format!("{}:", label::author(record))),
    ] {
        theme.push(&mut out, look, text);
        out.push(' ');
    }
    let title = label::title(record);
    let marks = query
        .filter(|_| theme.has_colours)
        .map(|query| query.marks_in_prose(title))
        .unwrap_or_default();
    theme.push_spans(&mut out, Look::Title, &excerpt(title, &marks));
    let repeat = repeat_of
        .map(|first| format!(", repeat of {first}"))
        .unwrap_or_default();
    theme.push_line(
        &mut out,
        Look::Faint,
        format!(" ({}{repeat})", label::nature(record)),
    );
    out
}

pub fn matching_lines(
    theme: &Theme,
    record: &Record,
    query: &Query,
    context: Option<usize>,
) -> String {
    let mut out = String::new();
    let LeadingPlaces { places, others } = leading_places(
        query,
        record,
        if context.is_some() {
            usize::MAX
        } else {
            MAX_LINES
        },
    );
    if places.is_empty() {
        return touched_files(theme, record, query);
    }
    let is_same_hunk =
        |a: &Place, b: &Place| is_same_file(a, b) && a.position.hunk == b.position.hunk;
    for group in places.chunk_by(is_same_hunk) {
        match (group[0].file, context) {
            (Some(_), Some(context)) => push_with_context(&mut out, theme, group, context),
            _ => group
                .iter()
                .for_each(|place| push_place(&mut out, theme, place)),
        }
    }
    if others > 0 {
        theme.push_line(
            &mut out,
            Look::Faint,
            format!(
                "  and {} (-U 0 shows all)",
                label::count(others, "more line")
            ),
        );
    }
    out
}

fn touched_files(theme: &Theme, record: &Record, query: &Query) -> String {
    let mut out = String::new();
    let files = query.picked_files(record);
    for file in files.iter().take(MAX_LINES) {
        theme.push(&mut out, Look::Path, format!("  {}", file.path));
        theme.push_line(
            &mut out,
            Look::Faint,
            format!(
                " +{} -{} {}",
                file.added,
                file.removed,
                label::file_remarks(file).join(", ")
            )
            .trim_end(),
        );
    }
    if files.len() > MAX_LINES {
        theme.push_line(
            &mut out,
            Look::Faint,
            format!(
                "  and {}",
                label::count(files.len() - MAX_LINES, "more file")
            ),
        );
    }
    out
}

fn push_with_context(out: &mut String, theme: &Theme, places: &[Place], context: usize) {
    let Some(file) = places[0].file else { return };
    let (headings, places) = places.split_at(usize::from(places[0].side == Side::Function));
    headings
        .iter()
        .for_each(|heading| push_place(out, theme, heading));
    let Some(first) = places.first() else { return };
    let mut last_shown = None;
    for (at, line) in file.hunks[first.position.hunk]
        .lines()
        .enumerate()
        .filter(|(_, line)| line.marker != '\\')
    {
        let next = places.partition_point(|place| place.position.line < at);
        let is_near = |place: &Place| place.position.line.abs_diff(at) <= context;
        if !places[next.saturating_sub(1)..].iter().take(2).any(is_near) {
            continue;
        }
        if context > 0 && last_shown.replace(at).is_some_and(|last| last + 1 < at) {
            theme.push_line(out, Look::Faint, "  --");
        }
        match places.get(next).filter(|place| place.position.line == at) {
            Some(place) => push_place(out, theme, place),
            None => {
                push_location(
                    out,
                    theme,
                    &file.path,
                    line.new_number.or(line.old_number).unwrap_or(0),
                    '-',
                );
                theme.push(out, look(line.marker), line.marker.to_string());
                theme.push_spans(out, look(line.marker), &excerpt(line.text, &[]));
                out.push('\n');
            }
        }
    }
}

fn push_place(out: &mut String, theme: &Theme, place: &Place) {
    let marker = label::marker(place.side);
    push_location(
        out,
        theme,
        place.file.map_or("message", |file| &file.path),
        place.number,
        ':',
    );
    theme.push(out, look(marker), marker.to_string());
    theme.push_spans(out, look(marker), &excerpt(place.text, &place.ranges));
    out.push('\n');
}

/// As in grep, a colon follows a matching line's number and a dash a context line's.
fn push_location(out: &mut String, theme: &Theme, path: &str, number: u32, separator: char) {
    out.push_str("  ");
    theme.push(out, Look::Path, path);
    theme.push(out, Look::Faint, format!(":{number}{separator} "));
}

fn look(marker: char) -> Look {
    match marker {
        '+' => Look::Added,
        '-' => Look::Removed,
        _ => Look::Plain,
    }
}
