//! The report of `status`, for people.

use std::cmp::Reverse;
use std::io;

use hunkmail_words::count;
use indicatif::HumanBytes;

use crate::render::inventory::{
    Inventory, NoticeFigures, RecordsByName, Shortfall, SourceFigures, WriterFigures,
};
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

pub fn report(out: &mut Printer, inventory: &Inventory) -> io::Result<()> {
    let records = count(inventory.records, "record");
    let size = HumanBytes(inventory.index_bytes);
    let first_line = format!("{}: {records}, an index of {size}", inventory.archive);
    out.push_line(Look::Plain, first_line)?;
    if inventory.stale > 0 {
        let stale = count(inventory.stale, "stale record");
        let advice = "`hunkmail index` reads the mail again, as far as its sources are there";
        out.push_line(
            Look::Plain,
            format!("{stale}, read by an earlier release; {advice}"),
        )?;
    }

    let mut sources = Vec::new();
    for source in &inventory.sources {
        sources.push(describe_source(source));
        if let Some(notices) = &source.notices {
            sources.extend(describe_notices(notices, source.repository.is_some()));
        }
    }
    let problems = inventory
        .problems
        .iter()
        .map(|(path, problem)| format!("{path}: {problem}"));
    if let Some(cluster) = &inventory.cluster {
        let writers = cluster.writers.iter().map(describe_writer).collect();
        push_section(out, "Cluster", vec![cluster.address.clone()])?;
        push_section(out, "Writers", writers)?;
    }
    push_section(out, "Sources", sources)?;
    push_section(out, "Kinds", largest_first(&inventory.kinds))?;
    push_section(out, "Dialects", largest_first(&inventory.dialects))?;
    push_section(out, "Warnings", largest_first(&inventory.warnings))?;
    push_section(out, "Not read", problems.collect())
}

fn push_section(out: &mut Printer, heading: &str, lines: Vec<String>) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    out.end_line()?;
    out.push_line(Look::Title, heading)?;
    for line in lines {
        out.push_line(Look::Plain, format!("  {line}"))?;
    }
    Ok(())
}

fn describe_writer(writer: &WriterFigures) -> String {
    let name = &writer.name;
    if writer.unfinished {
        format!("{name} (running, or stopped midway)")
    } else if writer.refused > 0 {
        format!("{name} ({} refused)", count(writer.refused, "record"))
    } else {
        name.clone()
    }
}

fn describe_source(source: &SourceFigures) -> String {
    if let Some(chosen) = &source.repository {
        let mut commits = match &chosen.branches[..] {
            [] => "its main branch".into(),
            branches => branches.join(", "),
        };
        if let Some(since) = &chosen.since {
            commits += &format!(" since {since}");
        }
        return format!("{} (a git repository: {commits})", source.path);
    }
    let files = count(source.files, "file");
    if source.missing {
        format!("{} ({files}, missing)", source.path)
    } else {
        format!("{} ({files})", source.path)
    }
}

fn describe_notices(notices: &NoticeFigures, is_repository: bool) -> Vec<String> {
    if notices.total == 0 {
        return Vec::new();
    }
    if is_repository {
        return vec![
            format!("  {}", count(notices.total, "commit")),
            describe_shortfall(&notices.lossy, "with lost lines"),
        ];
    }
    vec![
        format!("  {}", count(notices.total, "notice")),
        describe_shortfall(&notices.unread, "read as plain mail"),
        describe_shortfall(&notices.lossy, "with lost lines"),
    ]
}

fn describe_shortfall(shortfall: &Shortfall, how: &str) -> String {
    let Shortfall { count, query, .. } = shortfall;
    if *count == 0 {
        return format!("  none {how}");
    }
    let percent = 100.0 * shortfall.share.unwrap_or_default();
    let share = if percent < 0.1 {
        "under 0.1%".into()
    } else {
        format!("{percent:.1}%")
    };
    format!("  {count} ({share}) {how}: hunkmail search {query}")
}

fn largest_first(counts: &RecordsByName) -> Vec<String> {
    let mut names: Vec<_> = counts.keys().collect();
    names.sort_by_key(|name| Reverse(counts[*name]));
    names
        .into_iter()
        .map(|name| format!("{:>8}  {name}", counts[name]))
        .collect()
}
