//! Compares two readings of what may be one mail, where no digest can tell.

use std::collections::HashSet;

use hunkmail_parse::{Date, Record};

/// Whether two records that were found at the same place come from the same mail. A parser fix may
/// change any one header, while another mail differs in them all.
pub fn may_be_same_mail(old: &Record, new: &Record, is_file_of_same_size: bool) -> bool {
    let seconds = |record: &Record| record.sent.map(Date::timestamp);
    let message_ids = agreement(old.message_id.as_ref(), new.message_id.as_ref());
    let dates = agreement(seconds(old), seconds(new));
    let subjects = agreement(old.subject.as_ref(), new.subject.as_ref());
    let revisions = agreement(old.revision.as_ref(), new.revision.as_ref());
    match message_ids {
        Some(true) => true,
        Some(false) => is_file_of_same_size && (dates == Some(true) || subjects == Some(true)),
        None if is_file_of_same_size => dates != Some(false) || subjects != Some(false),
        None => revisions.or(dates) == Some(true) && subjects != Some(false),
    }
}

/// `None` unless both are known.
fn agreement<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<bool> {
    Some(a? == b?)
}

/// Whether a record may hold what another once had by itself.
pub fn shares_title_or_path(old: &Record, new: &Record) -> bool {
    let old_paths: HashSet<_> = old.files.iter().map(|file| &file.path).collect();
    old.title == new.title || new.files.iter().any(|file| old_paths.contains(&file.path))
}
