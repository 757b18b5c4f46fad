//! A query's hits, added up by one key or two.

use hunkmail_engine::{Records, Search};
use hunkmail_query::Query;
use hunkmail_review::{Counting, Grouping, PairRow, StatsRow, Tally, pair_rows};

use crate::error::{Error, Result};

/// The keys that a user can count by, under their names.
pub const KEYS: [(&str, Grouping); 8] = [
    ("author", Grouping::Author),
    ("reviewer", Grouping::Reviewer),
    ("month", Grouping::Month),
    ("year", Grouping::Year),
    ("path", Grouping::Path),
    ("list", Grouping::List),
    ("thread", Grouping::Thread),
    ("state", Grouping::State),
];

/// The rows, whose shape depends on the number of keys.
pub enum StatsTable {
    /// By one key.
    Rows(Vec<StatsRow>),
    /// By two.
    Pairs(Vec<PairRow>),
}

/// One of the [`KEYS`].
pub fn key_named(name: &str) -> Result<Grouping, String> {
    match KEYS.iter().find(|(own, _)| *own == name) {
        Some((_, grouping)) => Ok(*grouping),
        None => {
            let names = KEYS.map(|(name, _)| name).join(", ");
            Err(format!("{name} is no key; count by {names}"))
        }
    }
}

impl StatsTable {
    /// The first `limit` rows.
    pub fn of(records: &Records, query: &Query, by: &[Grouping], limit: usize) -> Result<Self> {
        let search = Search::all(query);
        match *by {
            [grouping] => {
                let tally = Tally::of(records, &search, by, Counting::Changes)?;
                Ok(StatsTable::Rows(tally.top_rows(grouping, limit)))
            }
            [first, second] if first != second => {
                let mut rows = pair_rows(records, &search, [first, second])?;
                rows.truncate(limit);
                Ok(StatsTable::Pairs(rows))
            }
            _ => Err(Error::StatsKeys),
        }
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        match self {
            StatsTable::Rows(rows) => rows.is_empty(),
            StatsTable::Pairs(rows) => rows.is_empty(),
        }
    }
}
