//! How much of a notice was understood, which tells a user how far to trust an empty result.
//!
//! Everything here looks only at a record's head: its kind, its warnings and its files' flags.

use hunkmail_parse::{Kind, Record, Warning};
use serde::{Deserialize, Serialize};

/// What a record is, for the count of what was understood. Archives store the variants' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoticeState {
    /// A patch, or a mail that does not look like a notice.
    NoNotice,
    /// A notice with every line of its change.
    Understood,
    /// It looks like a notice, and was read as a plain mail or a patch. `is:unread` lists these.
    Unread,
    /// A notice that lacks lines of its change. `kind:commit is:lossy` lists these.
    LostLines,
}

/// Which of the four the record is.
pub fn notice_state(record: &Record) -> NoticeState {
    match record.kind {
        Kind::Commit if has_lost_lines(record) => NoticeState::LostLines,
        Kind::Commit => NoticeState::Understood,
        _ if is_unread(record) => NoticeState::Unread,
        _ => NoticeState::NoNotice,
    }
}

pub(super) fn is_unread(record: &Record) -> bool {
    record.warnings.contains(&Warning::UnreadNotice)
}

/// Whether a line term could miss a line that the change has, be it the mailer that left the line
/// out or the parser that could not place it.
pub(super) fn has_lost_lines(record: &Record) -> bool {
    record.files.iter().any(|file| file.incomplete) || record.warnings.iter().any(tells_of_loss)
}

fn tells_of_loss(warning: &Warning) -> bool {
    matches!(
        warning,
        Warning::CutHunk
            | Warning::Truncated
            | Warning::StrayDiffLines
            | Warning::AmbiguousSplit
            | Warning::BadEncoding
            | Warning::CutPage
            | Warning::MissingObjects
            | Warning::MissingPart
            | Warning::PartPastLimit
            | Warning::ScrubbedPatch
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{commit, file};

    #[test]
    fn each_answer_has_the_query_that_lists_it() {
        use NoticeState::{LostLines, NoNotice, Understood, Unread};
        for (kind, warning, want) in [
            (Kind::Commit, None, Understood),
            (Kind::Commit, Some(Warning::DamagedHunk), Understood),
            (Kind::Commit, Some(Warning::MaskedAt), Understood),
            (Kind::Commit, Some(Warning::Truncated), LostLines),
            (Kind::Commit, Some(Warning::StrayDiffLines), LostLines),
            (Kind::Patch, Some(Warning::CutHunk), NoNotice),
            (Kind::Patch, Some(Warning::UnreadNotice), Unread),
            (Kind::Mail, Some(Warning::UnreadNotice), Unread),
            (Kind::Mail, None, NoNotice),
        ] {
            let mut record = commit("", vec![file("lamp.c", &["+lit"])]);
            record.kind = kind;
            record.warnings.extend(warning);
            assert_eq!(notice_state(&record), want, "{kind:?} {warning:?}");
            let has = |name| {
                crate::TRAITS
                    .iter()
                    .any(|it| it.name == name && (it.holds)(&record))
            };
            assert_eq!(has("unread"), want == Unread);
            assert_eq!(kind == Kind::Commit && has("lossy"), want == LostLines);
        }
    }

    #[test]
    fn a_file_that_is_only_listed_has_lost_its_lines() {
        let mut record = commit("", vec![file("lamp.c", &[])]);
        record.files[0].incomplete = true;
        assert_eq!(notice_state(&record), NoticeState::LostLines);
    }
}
