//! What the hits add up to: their spread over time, and their commonest authors, paths and lists.

use std::time::Instant;

use hunkmail_history::{Counting, Grouping, Tally};
use hunkmail_index::Index;
use hunkmail_query::engine::Search;
use hunkmail_query::{Query, quote};

use crate::failure::Failure;
use crate::periods::{Count, periods};

const MAX_SHARES: usize = 8;
const GROUPINGS: [Grouping; 4] = [
    Grouping::Author,
    Grouping::Path,
    Grouping::List,
    Grouping::Month,
];

pub struct Facets {
    pub hits: usize,
    pub bars: Vec<Share>,
    pub groups: Vec<Group>,
}

/// The commonest values of one field.
pub struct Group {
    pub heading: &'static str,
    pub shares: Vec<Share>,
}

/// One period, author, path or list.
pub struct Share {
    pub name: String,
    /// The term that narrows a query to it.
    pub term: String,
    pub records: u64,
    /// Of the largest share beside it.
    pub percent: u64,
}

impl Facets {
    pub fn count(index: &Index, query: &Query, deadline: Instant) -> Result<Facets, Failure> {
        let search = Search {
            deadline: Some(deadline),
            ..Search::all(query)
        };
        let tally = Tally::of(index, &search, &GROUPINGS, Counting::Records)?;
        let mut groups = vec![
            Group::of("Authors", "person", counts(&tally, Grouping::Author)),
            Group::of("Paths", "path", counts(&tally, Grouping::Path)),
            Group::of("Lists", "list", counts(&tally, Grouping::List)),
        ];
        groups.retain(|group| !group.shares.is_empty());
        let periods = periods(&counts(&tally, Grouping::Month));
        Ok(Facets {
            hits: tally.hits,
            bars: shares(periods, |period| format!("date:{period}")),
            groups,
        })
    }
}

impl Group {
    /// The largest of the `counts` must come first.
    fn of(heading: &'static str, field: &str, mut counts: Vec<Count>) -> Group {
        counts.truncate(MAX_SHARES);
        Group {
            heading,
            shares: shares(counts, |name| format!("{field}:{}", quote(name))),
        }
    }
}

/// Records without such a value are left out, since no term narrows a query to them.
fn counts(tally: &Tally, grouping: Grouping) -> Vec<Count> {
    let rows = match grouping {
        Grouping::Month => tally.rows(grouping),
        _ => tally.top_rows(grouping, MAX_SHARES + 1),
    };
    let mut counts = Vec::new();
    for row in rows {
        if let Some(name) = row.key {
            let records = row.records;
            counts.push(Count { name, records });
        }
    }
    counts
}

fn shares(counts: Vec<Count>, term_for: impl Fn(&str) -> String) -> Vec<Share> {
    let most = counts.iter().map(|count| count.records).max().unwrap_or(0);
    counts
        .into_iter()
        .map(|Count { name, records }| Share {
            term: term_for(&name),
            name,
            records,
            percent: (100 * records).div_ceil(most.max(1)),
        })
        .collect()
}
