//! The moments by which records are ordered, in seconds since 1970.
//!
//! A record has up to three dates and may lack any of them, so each question has its own order
//! of preference.

use hunkmail_parse::{Date, Kind, Record};

/// A record without any date sorts after all others.
pub const UNDATED: i64 = i64::MAX;

/// When the mail was sent, as far as anything tells.
pub fn sent_at(record: &Record) -> i64 {
    let date = record.sent.or(record.committed).or(record.date);
    date.map_or(UNDATED, Date::timestamp)
}

/// When the change landed, as far as anything tells.
pub fn landed_at(record: &Record) -> i64 {
    // git format-patch's output has a `Date:` but no Message-ID: it was never sent.
    let was_mailed = record.message_id.is_some() || record.kind == Kind::Commit;
    let mailed = if was_mailed { record.sent } else { None };
    let date = record.committed.or(mailed).or(record.date);
    date.map_or(UNDATED, Date::timestamp)
}
