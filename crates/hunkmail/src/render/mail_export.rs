//! Records as mail: patches for `git am`, and the mails as their sources hold them.

use std::collections::HashSet;

use anyhow::Result;
use hunkmail_archive::Index;
use hunkmail_facts::trailers::{Trailer, Verdict};
use hunkmail_parse::{PatchOutcome, Record};
use hunkmail_sources::mbox;
use hunkmail_view::label;

use crate::errors::report;
use crate::outcome::Outcome;
use crate::terminal::messages;
use crate::terminal::output::Output;

/// Each batch passes through its sources once, and is held in memory.
const MAILS_AT_ONCE: usize = 10_000;

#[derive(clap::Args, Clone, Copy)]
pub struct PatchOptions {
    /// With --format patch, also write what may have been changed or cut. It can be wrong.
    #[arg(long)]
    guess: bool,
}

/// Writes what can be applied, and names what cannot.
pub fn patches(index: &Index, records: &[Record], options: PatchOptions) -> Result<Outcome> {
    patches_on_base(index, records, "", options)
}

/// As [`patches`], with a `base-commit:` line below the first.
pub fn patches_on_base(
    index: &Index,
    records: &[Record],
    base_line: &str,
    options: PatchOptions,
) -> Result<Outcome> {
    let mut out = Output::direct();
    let mut written = 0;
    let mut refused = 0;
    let mut could_guess = false;
    for record in records {
        let record = &*index.archive().with_binary_content(record);
        let name = format!("{} \"{}\"", record.id, label::title(record));
        let patch = match record.to_patch_among(records.len()) {
            PatchOutcome::Patch(patch) => patch,
            PatchOutcome::Skipped(reason) => {
                messages::skipped(format!("{name}: {reason}"));
                continue;
            }
            PatchOutcome::Refused(reason) => match record.to_guessed_patch() {
                Ok(guess) if options.guess => {
                    messages::warning(format!("{name} is a guess: {reason}"));
                    guess
                }
                guess => {
                    messages::error(format!("{name} gives no patch that applies: {reason}"));
                    could_guess |= guess.is_ok();
                    refused += 1;
                    continue;
                }
            },
        };
        out.write_mail(&patch)?;
        if written == 0 {
            out.write_mail(base_line.as_bytes())?;
        }
        warn_of_objections(record, &name);
        written += 1;
    }
    out.finish()?;

    if could_guess {
        messages::hint(
            "index a copy of the mail as it was delivered, \
             or add --guess for the likeliest text, which can be wrong",
        );
        return Ok(Outcome::Failure);
    }
    if refused > 0 {
        messages::hint(
            "`hunkmail show ID` displays what the mail does hold, \
             and `--format raw` gives the mail itself",
        );
        return Ok(Outcome::Failure);
    }
    if written == 0 {
        return Ok(Outcome::NoMatch);
    }
    Ok(Outcome::Success)
}

/// `git am` would apply the patch without a word.
fn warn_of_objections(patch: &Record, name: &str) {
    for trailer in patch.trailers().filter_map(Trailer::parse) {
        if trailer.verdict() == Some(Verdict::Against) {
            messages::warning(format!("{name} has {trailer}"));
        }
    }
}

/// Writes each mail once, however many of the records it holds.
pub fn mbox(index: &Index, records: &[Record]) -> Result<Outcome> {
    if records.is_empty() {
        return Ok(Outcome::NoMatch);
    }
    let mut out = Output::direct();
    let mut outcome = Outcome::Success;
    for batch in one_for_each_mail(records).chunks(MAILS_AT_ONCE) {
        for mail in index.raw_mails(batch) {
            match mail {
                Ok(mail) => out.write_mail(&mbox::entry(&mail))?,
                Err(error) => outcome = report::error(&error.into()),
            }
        }
    }
    out.finish()?;
    Ok(outcome)
}

/// Fetching a mail parses it, so a push of a thousand commits must be asked for only once.
fn one_for_each_mail(records: &[Record]) -> Vec<Record> {
    let mut seen = HashSet::new();
    let mut firsts = Vec::new();
    for record in records {
        if seen.insert(record.sources.first()) {
            firsts.push(record.clone());
        }
    }
    firsts
}
