//! The diffstat.

use hunkmail_parse::{File, Record};
use hunkmail_view::{harmless, label};
use unicode_width::UnicodeWidthStr;

use crate::terminal::{Look, Theme};

pub fn diffstat(theme: &Theme, record: &Record, width: usize) -> String {
    let mut out = String::new();
    let lines = |file: &File| file.added + file.removed;
    let Some(most) = record.files.iter().map(lines).max() else {
        return out;
    };
    let path_width = record
        .files
        .iter()
        .map(|file| harmless(&file.path).width())
        .max()
        .unwrap_or(0)
        .min(width * 2 / 3);
    let count_width = most.to_string().len();
    let room = width
        .saturating_sub(path_width + count_width + 6)
        .clamp(6, 50) as u64;
    let bar = |count: u64| if most <= room { count } else { (count * (room - 2)).div_ceil(most) } as usize;
    out.push('\n');
    for file in &record.files {
        let padding = " ".repeat(path_width.saturating_sub(harmless(&file.path).width()));
        theme.push(
            &mut out,
            Look::Plain,
            format!(" {}{padding} | {:>count_width$}", file.path, lines(file)),
        );
        out.push_str(if lines(file) > 0 { " " } else { "" });
        theme.push(&mut out, Look::Added, "+".repeat(bar(file.added)));
        theme.push(&mut out, Look::Removed, "-".repeat(bar(file.removed)));
        let remarks = label::file_remarks(file);
        theme.push_line(
            &mut out,
            Look::Faint,
            if remarks.is_empty() {
                String::new()
            } else {
                format!(" ({})", remarks.join(", "))
            },
        );
    }
    theme.push_line(&mut out, Look::Plain, format!(" {}", label::totals(record)));
    out
}
