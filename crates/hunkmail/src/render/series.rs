//! A series: its versions, and below them the patches of one with their states and reviews.

use std::io;

use hunkmail_review::{Patch, Series};
use hunkmail_view::label;
use hunkmail_view::series::{shown_trailers, title};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const INDENT: &str = "    ";

/// A star marks the version that is `shown`, and one with another title has that behind it.
pub fn overview(
    out: &mut Printer,
    series: &Series,
    shown: usize,
    patches: &[Patch],
) -> io::Result<()> {
    let versions = series.versions();
    let shown_title = title(series, &versions[shown]);
    out.push_line(Look::Title, shown_title)?;
    out.end_line()?;
    for (index, posting) in versions.iter().enumerate() {
        let opening = &series.thread.records[posting.opening()];
        out.push(Look::Id, opening.id.to_string());
        out.push(Look::Plain, if index == shown { "*" } else { " " });
        out.push(Look::Date, format!("{} ", label::day_sent(opening)));
        out.push(Look::Person, format!("{}: ", label::sender(opening)));
        let look = if posting.is_complete() {
            Look::Plain
        } else {
            Look::Warning
        };
        out.push(look, label::posting_in(series.thread, posting));
        if title(series, posting) != shown_title {
            out.push(Look::Faint, format!(" ({})", title(series, posting)));
        }
        out.end_line()?;
    }
    if !patches.is_empty() {
        out.end_line()?;
    }
    for patch in patches {
        push_patch(out, series, patch, versions[shown].total)?;
    }
    Ok(())
}

fn push_patch(out: &mut Printer, series: &Series, patch: &Patch, total: u32) -> io::Result<()> {
    let record = &patch.reviewed;
    let mut states = label::states(record);
    if hunkmail_facts::is_backport(record) {
        states.push("backport");
    }
    if states.is_empty() {
        states.push("answered");
    }
    out.push(Look::Id, record.id.to_string());
    out.push(
        Look::Plain,
        format!(" {}/{total} {}", patch.number, label::title(record)),
    );
    out.push_line(Look::Faint, format!(" ({})", states.join(", ")))?;
    for evidence in &patch.evidence {
        let state = evidence.ground.state().name();
        out.push_line(
            Look::Faint,
            format!("{INDENT}{state}: {}", label::evidence(evidence)),
        )?;
    }
    for trailer in shown_trailers(series, patch) {
        out.push_line(Look::Plain, format!("{INDENT}{trailer}"))?;
    }
    Ok(())
}
