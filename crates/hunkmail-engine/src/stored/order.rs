//! The order of results. Where two records have the same rank, the smaller id comes first.

use hunkmail_parse::Record;
use hunkmail_query::Measure;
use serde::{Deserialize, Serialize};

use crate::Sort;

/// Sorts by date, then by place in the series or push, then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OrderKey {
    /// From the top: 40 bits of seconds, 8 bits of the place, and the first 16 bits of the id.
    Dated(#[serde(with = "postcard::fixint::le")] i64),
    /// The first bits of the id.
    Undated(u32),
}

impl OrderKey {
    const MAX_SECONDS: i64 = 1 << 38;

    /// The head is enough.
    pub fn of(record: &Record) -> OrderKey {
        let Some(date) = record.date.or(record.committed).or(record.sent) else {
            return OrderKey::Undated((record.id.0 >> 32) as u32);
        };
        let seconds = date
            .timestamp()
            .clamp(-OrderKey::MAX_SECONDS, OrderKey::MAX_SECONDS);
        let in_series = record.series.map(|series| series.number);
        let place = record.push_position.or(in_series).unwrap_or(0).min(255);
        let id_start = (record.id.0 >> 48) as i64;
        OrderKey::Dated(seconds << 24 | i64::from(place) << 16 | id_start)
    }

    /// The key of a record that has a date.
    pub fn if_dated(self) -> Option<i64> {
        match self {
            OrderKey::Dated(key) => Some(key),
            OrderKey::Undated(_) => None,
        }
    }

    /// Its rank in any order but [`Sort::LatestSent`].
    #[inline]
    pub fn rank(self, sort: Sort) -> SortRank {
        match self {
            OrderKey::Dated(key) => SortRank::new(sort, Some(key)),
            OrderKey::Undated(id_start) => SortRank(SortRank::UNDATED.0 + i64::from(id_start)),
        }
    }
}

/// A place in the order of the results. The smallest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortRank(pub i64);

impl SortRank {
    /// Undated records come last, and have room after this to be ordered among themselves.
    pub const UNDATED: SortRank = SortRank(i64::MAX - u32::MAX as i64);

    /// `time` is the mail's date for [`Sort::LatestSent`], and else the order key.
    #[inline]
    pub fn new(sort: Sort, time: Option<i64>) -> SortRank {
        match time {
            None => SortRank::UNDATED,
            Some(time) if sort == Sort::Oldest => SortRank(time),
            Some(time) => SortRank(time.saturating_neg()),
        }
    }

    /// The head is enough.
    pub fn of(record: &Record, sort: Sort) -> SortRank {
        match sort {
            Sort::LatestSent => SortRank::new(sort, Measure::Sent.of(record)),
            Sort::Newest | Sort::Oldest | Sort::Relevance => OrderKey::of(record).rank(sort),
        }
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::{Date, Id, Series};

    use super::*;

    #[test]
    fn dates_go_before_parts_and_parts_before_ids_and_undated_records_last() {
        let mut records = Vec::new();
        for (id, date, part) in [
            (1, "", 0),
            (2, "2024-06-03 09:00:00 +0000", 2),
            (3, "2024-06-03 09:00:00 +0000", 1),
            (4, "2024-06-03 09:00:00 +0000", 1),
            (5, "2024-06-03 10:30:00 +0200", 300),
        ] {
            let mut record = Record::default();
            record.id = Id(id << 48);
            record.date = Date::parse(date);
            record.series = Some(Series::new(1, part, 300));
            records.push(record);
        }
        for (sort, want) in [
            (Sort::Oldest, [5, 3, 4, 2, 1]),
            (Sort::Newest, [2, 4, 3, 5, 1]),
        ] {
            records.sort_by_key(|record| SortRank::of(record, sort));
            let ids = Vec::from_iter(records.iter().map(|record| record.id.0 >> 48));
            assert_eq!(ids, want, "{sort:?}");
        }
    }
}
