//! The body that git's tools give a change: a message, remarks and a diffstat, and the diff.
//!
//! ```text
//! Turn more slowly
//! ---
//! v2: twelve seconds, not ten
//!
//!  src/lamp.c | 2 +-
//!  1 file changed, 1 insertion(+), 1 deletion(-)
//!
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use crate::budget::Budget;
use crate::diff::{self, Diff, Style, stat};
use crate::mail::footer;
use crate::record::{Kind, Record};
use crate::text::{self, TextLine};

/// What `git log` puts before each line of a message.
pub const LOG_INDENT: &str = "    ";

/// A body, cut into its three parts.
pub struct PatchBody<'l, 'a> {
    pub message: &'l [TextLine<'a>],
    /// From `---`, or else from the diffstat, to the diff.
    pub remarks: &'l [TextLine<'a>],
    diff: Diff,
}

impl<'l, 'a> PatchBody<'l, 'a> {
    pub fn split(lines: &'l [TextLine<'a>], budget: &Budget) -> Self {
        let diff = match diff_below_diffstat(lines, budget) {
            Some(diff) => diff,
            None => diff::parse(lines, Style::Plain, budget),
        };
        let above = &lines[..diff.start];
        let cut = above.iter().position(is_cut).unwrap_or(above.len());
        let diffstat = stat::start(above).unwrap_or(above.len());
        let (message, remarks) = above.split_at(cut.min(diffstat));
        PatchBody {
            message,
            remarks,
            diff,
        }
    }

    /// Has [`PatchBody::finish`] keep what stands below a signature's mark below the diff.
    pub fn keep_signature(&mut self) {
        let mut texts = vec![self.diff.stray.as_str(), &self.diff.signature];
        texts.retain(|text| !text.is_empty());
        self.diff.stray = texts.join("\n\n");
    }

    /// Moves the remarks and the diff into the record.
    pub fn finish(self, record: &mut Record, budget: &Budget) {
        let mut remarks = self.remarks;
        if self.diff.files.is_empty() {
            remarks = footer::above_signature(remarks);
        }
        let written = remarks
            .iter()
            .filter(|line| !stat::is_stat_line(line) && !line.is_rule('-', 3));
        record.add_note(&text::join(written.map(|line| line.text)));
        // A commit's diffstat stands in for a missing diff.
        let listed = match record.kind {
            Kind::Commit => stat::listed_files(self.remarks, &self.diff.files, budget),
            Kind::Patch | Kind::Mail => Vec::new(),
        };
        self.diff.into_record(record, listed);
    }
}

fn is_cut(line: &TextLine) -> bool {
    line.trim_end() == "---"
}

/// A diff above the diffstat is an example in the message, or the change since the last version.
fn diff_below_diffstat(lines: &[TextLine], budget: &Budget) -> Option<Diff> {
    let totals = lines.iter().position(|line| stat::is_totals(line))?;
    if !lines[..totals].iter().any(is_cut) {
        return None;
    }
    let mut diff = diff::parse(&lines[totals..], Style::Plain, budget);
    if diff.files.is_empty() {
        return None;
    }
    diff.start += totals;
    Some(diff)
}

/// A message that runs down to `---`, then a diffstat and a diff.
pub fn read_message_and_diff(record: &mut Record, lines: &[TextLine], budget: &Budget) {
    let body = PatchBody::split(lines, budget);
    record.message = if body.message.iter().all(is_in_indented_log) {
        text::unindent(body.message, LOG_INDENT)
    } else {
        text::prose(body.message)
    };
    body.finish(record, budget);
}

pub fn is_in_indented_log(line: &TextLine) -> bool {
    line.is_blank() || line.starts_with(LOG_INDENT)
}

/// A diff with its diffstat above it, and no message.
pub fn read_stat_and_diff(record: &mut Record, lines: &[TextLine], budget: &Budget) {
    let diff = diff::parse(lines, Style::Plain, budget);
    let listed = stat::listed_files(&lines[..diff.start], &diff.files, budget);
    diff.into_record(record, listed);
}
