//! The messages of an export's commits: the mailed ones, and those that it adds before them.

use std::collections::BTreeMap;

use hunkmail_parse::Revision;
use hunkmail_words::count;

use super::differences::FileDifference;
use super::replayed::LogMessage;
use crate::timeline::cause::{Flaw, commit_name};
use crate::timeline::commits::TimelineCommit;
use crate::timeline::system::System;

/// So many files are named for each cause. The commit's diff has all.
const MAX_NAMED: usize = 10;

/// The log, and trailers that lead back to the old repository.
pub fn of_mailed(commit: &TimelineCommit, log: &LogMessage) -> String {
    let mut trailers = String::new();
    if log.may_be_altered {
        trailers += "Mail-Altered: an archive may have changed this message or its author's name\n";
    }
    if let Some(gap) = commit.gap()
        && matches!(
            gap.flaw,
            Flaw::RevisionsMissing { .. } | Flaw::ParentMissing(_)
        )
    {
        trailers += &format!("Mail-Gap: {gap}\n");
    }
    match (commit.system, &commit.record().revision) {
        (System::Subversion, Some(number)) => trailers += &format!("Svn-Revision: {number}\n"),
        (_, Some(Revision::Hash(hash))) => trailers += &format!("Original-Commit: {hash}\n"),
        _ => {}
    }
    // git finds no trailers in a message's first paragraph.
    let log = if log.text.is_empty() {
        "(no log message)"
    } else {
        &log.text
    };
    if trailers.is_empty() {
        return format!("{log}\n");
    }
    format!("{log}\n\n{trailers}")
}

/// For the commit that takes away the files which are no longer known at the mailed one.
pub fn of_dropping(next: &TimelineCommit, dropped: &[&FileDifference]) -> String {
    let mut by_cause: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for file in dropped {
        if let Some(cause) = &file.dropped_for {
            by_cause
                .entry(cause.to_string())
                .or_default()
                .push(&file.path);
        }
    }
    let name = commit_name(next.record());
    let mut message = format!(
        "Leave out {} that the mail does not give at {name}\n\n\
        No mailed commit made this change.\n",
        count(dropped.len(), "file")
    );
    for (cause, paths) in by_cause {
        message += &format!("\nBecause {cause}:\n");
        for path in paths.iter().take(MAX_NAMED) {
            message += &format!("  {path}\n");
        }
        if paths.len() > MAX_NAMED {
            message += &format!("  and {} more\n", paths.len() - MAX_NAMED);
        }
    }
    message + &format!("\nMail-Adjustment: before {name}\n")
}

/// For the commit that brings files up to date. `early` of them have the mailed one's change too.
pub fn of_catching_up(next: &TimelineCommit, behind: usize, early: usize) -> String {
    let name = commit_name(next.record());
    let mut message = format!(
        "Bring {} up to date for {name}\n\n\
        These changes are from commits that are missing, on another branch,\n\
        or not in this export, or the files were left out until now.\n",
        count(behind, "file")
    );
    if early > 0 {
        message += &format!(
            "\nThe mail gives {} only as {name} left them,\nso its change to those is in here too.\n",
            count(early, "file")
        );
    }
    message + &format!("\nMail-Adjustment: before {name}\n")
}
