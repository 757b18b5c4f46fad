//! What the hits add up to: their spread over time, and their commonest authors, paths and lists.

use std::collections::BTreeMap;
use std::time::Instant;

use hunkmail_history::{Grouping, Row, Tally};
use hunkmail_index::{Index, Search};
use hunkmail_query::{Query, quote};

use crate::failure::Failure;

const TOP: usize = 8;
/// Past this many months, a bar stands for a year.
const MAX_BARS: i32 = 72;

pub struct Facets {
    pub hits: usize,
    pub bars: Vec<Share>,
    pub groups: Vec<(&'static str, Vec<Share>)>,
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
        let tally = Tally::of(
            index,
            &Search {
                deadline: Some(deadline),
                ..Search::all(query)
            },
        )?;
        let top = |grouping, field| {
            shares(known(tally.rows(grouping)).take(TOP).collect(), |name| {
                format!("{field}:{}", quote(name))
            })
        };
        let mut groups = vec![
            ("Authors", top(Grouping::Author, "author")),
            ("Paths", top(Grouping::Path, "path")),
            ("Lists", top(Grouping::List, "list")),
        ];
        groups.retain(|(_, shares)| !shares.is_empty());
        Ok(Facets {
            hits: tally.hits,
            bars: shares(periods(&tally), |name| format!("date:{name}")),
            groups,
        })
    }
}

fn known(rows: Vec<Row>) -> impl Iterator<Item = (String, u64)> {
    rows.into_iter()
        .filter_map(|row| Some((row.key?, row.records)))
}

fn shares(counts: Vec<(String, u64)>, term: impl Fn(&str) -> String) -> Vec<Share> {
    let most = counts
        .iter()
        .map(|(_, records)| *records)
        .max()
        .unwrap_or(0)
        .max(1);
    counts
        .into_iter()
        .map(|(name, records)| Share {
            term: term(&name),
            name,
            records,
            percent: (100 * records).div_ceil(most),
        })
        .collect()
}

/// Every month or year from the first hit to the last, the empty ones too.
fn periods(tally: &Tally) -> Vec<(String, u64)> {
    let number = |name: &str| {
        name.split_once('-').and_then(|(year, month)| {
            Some(year.parse::<i32>().ok()? * 12 + month.parse::<i32>().ok()? - 1)
        })
    };
    let months: BTreeMap<_, _> = known(tally.rows(Grouping::Month))
        .filter_map(|(name, records)| Some((number(&name)?, records)))
        .collect();
    let (Some(first), Some(last)) = (
        months.keys().next().copied(),
        months.keys().next_back().copied(),
    ) else {
        return Vec::new();
    };
    if last - first < MAX_BARS {
        return (first..=last)
            .map(|month| {
                (
                    format!("{:04}-{:02}", month / 12, month % 12 + 1),
                    months.get(&month).copied().unwrap_or(0),
                )
            })
            .collect();
    }
    let years = (first / 12..=last / 12).map(|year| {
        (
            format!("{year:04}"),
            months
                .range(12 * year..12 * year + 12)
                .map(|(_, records)| records)
                .sum(),
        )
    });
    // One mail from a wrong clock must not squeeze the chart with empty centuries.
    years
        .filter(|(_, records)| *records > 0 || last - first < 12 * MAX_BARS)
        .collect()
}
