//! The part that a record plays in a thread, and the mails that it answers.

use hunkmail_parse::{Kind, Record};
use serde::{Deserialize, Serialize};

/// `git send-email` asks for the Message-ID to reply to, and people take that for a yes or no.
const MISTAKEN_IDS: [&str; 4] = ["y", "yes", "n", "no"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Mail,
    Cover,
    Patch,
    /// A diff in a reply, with no title of its own.
    Suggestion,
    Commit,
    /// A diff that a review tool sends again, such as the summary of a pull request.
    Repeat,
}

impl Role {
    pub fn of(record: &Record) -> Role {
        let is_untitled = record
            .title
            .as_ref()
            .is_some_and(|title| title.starts_with("Re: "));
        match record.kind {
            Kind::Commit => Role::Commit,
            _ if hunkmail_facts::is_cover(record) => Role::Cover,
            Kind::Patch if record.is_from_review_tool() => match record.series {
                Some(_) => Role::Patch,
                None => Role::Repeat,
            },
            Kind::Patch if is_untitled => Role::Suggestion,
            Kind::Patch => Role::Patch,
            _ => Role::Mail,
        }
    }
}

/// The Message-IDs that the mail refers to, with that of its parent last.
pub fn ancestor_ids(record: &Record) -> Vec<&str> {
    let mut ids: Vec<&str> = record.references.iter().map(String::as_str).collect();
    if let Some(parent) = &record.in_reply_to {
        ids.retain(|id| id != parent);
        ids.push(parent);
    }
    ids.retain(|id| {
        !MISTAKEN_IDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(id))
    });
    ids
}
