//! Records as mail: patches for `git am`, and the mails as their sources hold them.

use std::collections::HashSet;

use anyhow::Result;
use hunkmail_index::Index;
use hunkmail_parse::Record;
use hunkmail_sources::mbox;
use hunkmail_view::label;

use crate::Outcome;
use crate::terminal::{Output, complain};

/// Writes what can be applied, and names what cannot.
pub fn patches(records: &[Record]) -> Result<Outcome> {
    let mut out = Output::direct();
    let (mut written, mut refused) = (0, 0);
    for record in records {
        let name = format!("{} \"{}\"", record.id, label::title(record));
        match record.to_patch() {
            Ok(patch) => {
                out.write_mail(&patch)?;
                written += 1;
            }
            Err(reason) if records.len() > 1 && !record.has_change_for_git() => {
                complain("skipped", format_args!("{name}: {reason}"))
            }
            Err(reason) => {
                complain(
                    "error",
                    format_args!("{name} gives no patch that applies: {reason}"),
                );
                refused += 1;
            }
        }
    }
    out.finish()?;
    if refused > 0 {
        complain(
            "hint",
            "`hunkmail show ID` displays what the mail does hold, and `--format raw` gives the mail itself",
        );
    }
    Ok(match (refused, written) {
        (0, 0) => Outcome::NoMatch,
        (0, _) => Outcome::Success,
        _ => Outcome::Failure,
    })
}

/// Each mail once, however many of the records it holds.
pub fn mbox(index: &Index, records: &[Record]) -> Result<Outcome> {
    const MAILS_AT_ONCE: usize = 10_000;
    let mut out = Output::direct();
    let mut outcome = if records.is_empty() {
        Outcome::NoMatch
    } else {
        Outcome::Success
    };
    let mut seen = HashSet::new();
    for batch in records.chunks(MAILS_AT_ONCE) {
        for (record, mail) in batch.iter().zip(index.raw_mails(batch)) {
            match mail {
                Ok(mail) if seen.insert(record.sources.first()) => {
                    out.write_mail(&mbox::entry(&mail))?
                }
                Ok(_) => {}
                Err(error) => outcome = crate::failure::report(&error.into()),
            }
        }
    }
    out.finish()?;
    Ok(outcome)
}
