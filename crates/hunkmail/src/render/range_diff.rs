//! Two versions of a series, in the layout of `git range-diff`.

use std::io;

use hunkmail_review::VersionComments;
use hunkmail_review::range_diff::{Numbered, Pair, PairStatus};
use hunkmail_view::comments::summary;
use hunkmail_view::label;

use crate::render::comments::followed;
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const INDENT: &str = "    ";
const NO_ID: &str = "----------------";

pub fn write(
    out: &mut Printer,
    pairs: &[Pair],
    comments: Option<&VersionComments>,
) -> io::Result<()> {
    let patches = pairs.iter().flat_map(|pair| [pair.old, pair.new]).flatten();
    let highest = patches.map(|patch| patch.number).max().unwrap_or(0);
    let width = highest.to_string().len();

    if let Some(comments) = comments {
        out.push_line(Look::Title, summary(comments))?;
        followed(out, &comments.on_cover_letter)?;
    }
    for (index, pair) in pairs.iter().enumerate() {
        push_heading(out, pair, width)?;
        if let Some(comments) = comments {
            followed(out, &comments.on_pairs[index])?;
        }
        for hunk in &pair.hunks {
            out.push_line(Look::Date, format!("{INDENT}@@ {}", hunk.heading))?;
            for line in &hunk.lines {
                let text = line.text.trim_end_matches('\r');
                out.push_line(
                    Look::of_marker(line.marker),
                    format!("{INDENT}{}{text}", line.marker),
                )?;
            }
        }
    }
    Ok(())
}

fn push_heading(out: &mut Printer, pair: &Pair, width: usize) -> io::Result<()> {
    let (sign, look) = match pair.status {
        PairStatus::Unchanged => ('=', Look::Faint),
        PairStatus::Changed => ('!', Look::Id),
        PairStatus::Dropped | PairStatus::Squashed => ('<', Look::Removed),
        PairStatus::Added => ('>', Look::Added),
    };
    let side = |patch: Option<Numbered>| match patch {
        Some(patch) => format!("{:>width$}:  {}", patch.number, patch.record.id),
        None => format!("{:>width$}:  {NO_ID}", "-"),
    };
    out.push(
        look,
        format!("{} {sign} {} ", side(pair.old), side(pair.new)),
    );
    if let Some(patch) = pair.old.or(pair.new) {
        out.push(
            Look::Title,
            patch.title.unwrap_or(label::title(patch.record)),
        );
    }
    if pair.status == PairStatus::Squashed {
        out.push(Look::Faint, " (squashed)");
    }
    out.end_line()
}
