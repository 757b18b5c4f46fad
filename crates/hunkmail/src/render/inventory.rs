//! The report of `status`, for people.

use std::cmp::Reverse;

use hunkmail_view::label::count;
use indicatif::HumanBytes;

use crate::inventory::{Counts, Inventory, Source};
use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};

pub fn report(theme: Theme, inventory: &Inventory) -> Text {
    let mut out = Text::new(theme);
    let records = count(inventory.records, "record");
    let size = HumanBytes(inventory.index_bytes);
    let first_line = format!("{}: {records}, an index of {size}", inventory.archive);
    out.push_line(Look::Plain, first_line);
    if inventory.stale > 0 {
        let stale = count(inventory.stale, "stale record");
        let advice = "`hunkmail index` reads the mail again, as far as its sources are there";
        out.push_line(
            Look::Plain,
            format!("{stale}, read by an earlier release; {advice}"),
        );
    }

    let sources = inventory.sources.iter().map(describe_source);
    let problems = inventory
        .problems
        .iter()
        .map(|(path, problem)| format!("{path}: {problem}"));
    push_section(&mut out, "Sources", sources.collect());
    push_section(&mut out, "Kinds", largest_first(&inventory.kinds));
    push_section(&mut out, "Dialects", largest_first(&inventory.dialects));
    push_section(&mut out, "Warnings", largest_first(&inventory.warnings));
    push_section(&mut out, "Not read", problems.collect());
    out
}

fn push_section(out: &mut Text, heading: &str, lines: Vec<String>) {
    if lines.is_empty() {
        return;
    }
    out.end_line();
    out.push_line(Look::Title, heading);
    for line in lines {
        out.push_line(Look::Plain, format!("  {line}"));
    }
}

fn describe_source(source: &Source) -> String {
    let files = count(source.files, "file");
    if source.missing {
        format!("{} ({files}, missing)", source.path)
    } else {
        format!("{} ({files})", source.path)
    }
}

fn largest_first(counts: &Counts) -> Vec<String> {
    let mut names: Vec<_> = counts.keys().collect();
    names.sort_by_key(|name| Reverse(counts[*name]));
    names
        .into_iter()
        .map(|name| format!("{:>8}  {name}", counts[name]))
        .collect()
}
