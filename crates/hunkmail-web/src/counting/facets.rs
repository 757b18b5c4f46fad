//! What the hits add up to: their spread over time, and their commonest authors, paths and lists.

use std::cmp::Reverse;

use hunkmail_engine::Search;
use hunkmail_query::Query;
use hunkmail_review::{Counting, Grouping, Tally};

use super::periods::{NamedCount, periods};
use super::terms::Narrowing;
use super::{folders, terms};
use crate::failure::Failure;
use crate::scheduling::timed_archive::TimedArchive;

const MAX_SHARES: usize = 8;
const GROUPINGS: [Grouping; 4] = [
    Grouping::Author,
    Grouping::Path,
    Grouping::List,
    Grouping::Month,
];

#[derive(Default)]
pub struct Facets {
    pub hits: usize,
    pub bars: Vec<Facet>,
    pub authors: Vec<Facet>,
    pub paths: Vec<Facet>,
    pub lists: Vec<Facet>,
}

/// One period, author, path or list.
pub struct Facet {
    pub name: String,
    /// What narrows the query to it.
    pub term: String,
    /// The query with that term.
    pub q: String,
    pub records: u64,
    /// Of the largest share beside it.
    pub percent: u64,
}

/// A number of records, with the query that finds them.
#[derive(serde::Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub q: String,
    pub count: u64,
}

impl Figure {
    pub fn count(archive: &TimedArchive, name: &'static str, q: String) -> Result<Figure, Failure> {
        let count = archive.count(&q)?;
        Ok(Figure { name, q, count })
    }
}

impl Facets {
    /// `query` is what `text` was read as.
    pub fn count(archive: &TimedArchive, text: &str, query: &Query) -> Result<Facets, Failure> {
        // Where the hits have to be read, that one reading counts the folders too.
        let counts_folders = !archive.records.plan(query)?.is_exact && query.has_deciding_files();
        let mut groupings = GROUPINGS.to_vec();
        if counts_folders {
            groupings.push(Grouping::Folder);
        }
        let search = Search::all(query);
        let tally = Tally::of(&archive.records, &search, &groupings, Counting::Records)?;
        let Some(narrowing) = Narrowing::of(text, query) else {
            return Ok(Facets {
                hits: tally.hits,
                ..Facets::default()
            });
        };
        let periods = periods(&counts(&tally, Grouping::Month, usize::MAX));
        let paths = path_counts(archive, &narrowing, &tally, counts_folders)?;
        let authors = counts(&tally, Grouping::Author, MAX_SHARES);
        let lists = counts(&tally, Grouping::List, MAX_SHARES);
        Ok(Facets {
            hits: tally.hits,
            bars: shares(periods, &narrowing, |period| format!("date:{period}")),
            authors: shares(authors, &narrowing, terms::person),
            paths: shares(paths, &narrowing, terms::folder),
            lists: shares(lists, &narrowing, terms::list),
        })
    }
}

/// Records without such a value are left out, since no term narrows a query to them.
fn counts(tally: &Tally, grouping: Grouping, most: usize) -> Vec<NamedCount> {
    let mut counts = Vec::new();
    for row in tally.top_rows(grouping, most.saturating_add(1)) {
        if let Some(name) = row.key.filter(|name| !name.is_empty()) {
            let records = row.records;
            counts.push(NamedCount { name, records });
        }
    }
    counts.truncate(most);
    counts
}

/// The tally's paths are only suggestions. A path's term also finds renamed files, and picks the
/// files for the query's line terms. So its number is that of its folder, or of the narrowed search.
fn path_counts(
    archive: &TimedArchive,
    narrowing: &Narrowing,
    tally: &Tally,
    has_folders: bool,
) -> Result<Vec<NamedCount>, Failure> {
    let by_path = counts(tally, Grouping::Path, usize::MAX);
    let mut counts = Vec::new();
    for path in folders::busiest(&by_path, MAX_SHARES) {
        let records = match has_folders {
            true => tally.records(Grouping::Folder, path.trim_end_matches('/')),
            false => archive.count(&narrowing.with(&terms::folder(path)))?,
        };
        if records > 0 {
            let name = path.into();
            counts.push(NamedCount { name, records });
        }
    }
    counts.sort_by_key(|count| Reverse(count.records));
    Ok(counts)
}

fn shares(
    counts: Vec<NamedCount>,
    narrowing: &Narrowing,
    term_for: fn(&str) -> String,
) -> Vec<Facet> {
    let most = counts.iter().map(|count| count.records).max().unwrap_or(0);
    let mut shares = Vec::new();
    for NamedCount { name, records } in counts {
        let term = term_for(&name);
        shares.push(Facet {
            q: narrowing.with(&term),
            term,
            name,
            records,
            percent: (100 * records).div_ceil(most.max(1)),
        });
    }
    shares
}
