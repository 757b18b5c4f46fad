//! The one page of hits that an address asks for, and advice on its query.

use std::convert::identity;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hunkmail_engine::Search;
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{Hint, advice_on_hits, advice_on_no_hits};

use crate::failure::Failure;
use crate::request::SiteRequest;
use crate::scheduling::timed_archive::TimedArchive;

const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 200;
/// Every hit before a page has to be found again, so later pages cost more.
pub const MAX_OFFSET: usize = 10_000;
/// How long the searches that explain an empty result may take together.
const ADVICE_TIME: Duration = Duration::from_millis(600);

pub struct PageOfHits {
    pub records: Vec<Record>,
    pub offset: usize,
    pub size: usize,
    pub has_more: bool,
}

impl PageOfHits {
    pub fn find(request: &SiteRequest, query: &Query) -> Result<PageOfHits, Failure> {
        let offset = request.parameters.offset()?;
        if offset > MAX_OFFSET {
            return Err(Failure::Refused(format!(
                "only the first {MAX_OFFSET} hits can be paged through; narrow the dates"
            )));
        }
        let size = match request.parameters.number("limit")? {
            None => DEFAULT_PAGE_SIZE,
            // As on the command line, 0 asks for as many as there can be.
            Some(0) => MAX_PAGE_SIZE,
            Some(limit) => limit.min(MAX_PAGE_SIZE),
        };
        let search = Search {
            sort: request.parameters.order()?.sort(),
            // One more hit tells whether there is another page.
            limit: Some(offset + size + 1),
            ..Search::all(query)
        };
        let mut to_skip = offset;
        let mut records = Vec::new();
        request.records.search(&search, identity, |record| {
            if to_skip > 0 {
                to_skip -= 1;
            } else {
                records.push(record);
            }
            ControlFlow::Continue(())
        })?;
        let has_more = records.len() > size;
        records.truncate(size);
        Ok(PageOfHits {
            records,
            offset,
            size,
            has_more,
        })
    }
}

pub fn advice(archive: &TimedArchive, query: &Query, has_hits: bool) -> Vec<Hint> {
    if has_hits {
        return advice_on_hits(query);
    }
    let time_left = archive.end.saturating_duration_since(Instant::now());
    let deadline = Instant::now() + ADVICE_TIME.min(time_left / 2);
    advice_on_no_hits(&archive.records, query, deadline)
}
