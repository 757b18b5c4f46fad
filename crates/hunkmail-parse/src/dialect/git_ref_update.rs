//! A branch or tag moved to commits that are announced elsewhere.
//!
//! ```text
//! This is an automated email from the git hooks/post-receive script.
//!
//! The tag, v1 has been created
//!         at  1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e (commit)
//! ```
//!
//! The mail has no change of its own and no author, but its diff stays searchable.

use super::common::hook;
use crate::budget::Budget;
use crate::diff::{self, Style};
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::Record;
use crate::text::{self, TextLine};

const MOVES: &[&str] = &[
    " has been updated",
    " has been created",
    " has been deleted",
    " pushed a change to ",
];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    // A notice of GitHub's comes this far only if it shows no commit.
    let is_from_github = hook::github_home(lines).is_some();
    let is_from_hook =
        hook::sent_the_mail(envelope, lines) && text::first(lines, 8).iter().any(tells_of_move);
    if !is_from_github && !is_from_hook {
        return None;
    }
    let diff = diff::parse(lines, Style::Plain, budget);
    let mut record = Record {
        title: Some(envelope.subject().title(envelope.list.as_deref()).into()),
        message: text::prose(footer::above_list_footer(&lines[..diff.start])),
        date: envelope.sent(),
        project: hook::project(envelope, lines),
        branch: hook::branch(envelope, lines),
        ..Record::default()
    };
    diff.into_record(&mut record, Vec::new());
    Some(vec![record])
}

fn tells_of_move(line: &TextLine) -> bool {
    MOVES.iter().any(|phrase| line.contains(phrase))
}
