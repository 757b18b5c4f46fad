//! A thread as a tree, with the versions of its series below it.

use std::io;

use hunkmail_parse::Record;
use hunkmail_review::{Entry, Thread};
use hunkmail_view::label;

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

/// Deeper replies are drawn at this depth, with their own as a number, so that a long argument still fits.
const MAX_INDENT: usize = 24;
const ID_WIDTH: usize = 16;
const DAY_WIDTH: usize = 11;

/// A star marks the record that was `asked` for.
pub fn tree(out: &mut Printer, thread: &Thread, asked: &Record) -> io::Result<()> {
    let mut rails = Rails::default();
    for entry in &thread.entries {
        let branch = rails.branch_to(entry);
        match entry.record {
            Some(position) => push_record(out, &thread.records[position], &branch, asked)?,
            None => push_missing(out, entry, &branch)?,
        }
    }

    if !thread.versions.is_empty() {
        out.end_line()?;
    }
    for posting in &thread.versions {
        let look = if posting.is_complete() {
            Look::Plain
        } else {
            Look::Warning
        };
        out.push_line(look, label::posting_in(thread, posting))?;
    }
    Ok(())
}

fn push_record(out: &mut Printer, record: &Record, branch: &str, asked: &Record) -> io::Result<()> {
    out.push(Look::Id, record.id.to_string());
    out.push(Look::Plain, if record.id == asked.id { "*" } else { " " });
    out.push(Look::Date, format!("{:<DAY_WIDTH$}", label::day(record)));
    out.push(Look::Faint, branch);
    out.push(Look::Person, format!("{}: ", label::author(record)));
    out.push(Look::Plain, label::title(record));
    let nature = label::nature(record);
    if record.standing.is_some_and(|own| own.is_applied) {
        out.push(Look::Added, format!(" ({nature}, applied)"));
    } else if nature != "mail" {
        out.push(Look::Faint, format!(" ({nature})"));
    }
    out.end_line()
}

fn push_missing(out: &mut Printer, entry: &Entry, branch: &str) -> io::Result<()> {
    out.push(Look::Id, " ".repeat(ID_WIDTH));
    out.push(Look::Plain, " ");
    out.push(Look::Date, " ".repeat(DAY_WIDTH));
    out.push(Look::Faint, branch);
    let id = entry.missing_id.as_deref().unwrap_or_default();
    out.push_line(Look::Faint, format!("<{id}> is not in the archive"))
}

/// For each level above the next entry, the line that leads on to a later reply, or a blank.
#[derive(Default)]
struct Rails(Vec<&'static str>);

impl Rails {
    /// What is drawn left of the entry. The entries must come in reading order.
    fn branch_to(&mut self, entry: &Entry) -> String {
        let rails = &mut self.0;
        if entry.depth == 0 {
            rails.clear();
            return String::new();
        }
        rails.truncate(entry.depth - 1);
        let mut branch = rails[..rails.len().min(MAX_INDENT)].concat();
        if rails.len() > MAX_INDENT {
            branch += &format!("[{}]", entry.depth);
        }
        if entry.is_last {
            branch.push_str("└─");
            rails.push("  ");
        } else {
            branch.push_str("├─");
            rails.push("│ ");
        }
        branch
    }
}
