//! A search as a URL states it, and the one page of hits that it asks for. The search page and the
//! API share both.

use std::convert::identity;
use std::ops::ControlFlow;
use std::time::Instant;

use hunkmail_index::Index;
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_query::engine::{Search, Sort};
use serde::Deserialize;

use crate::failure::Failure;

const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 200;
/// Every hit before a page has to be found again, so later pages cost more.
const MAX_OFFSET: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SearchParameters {
    pub q: String,
    pub sort: Order,
    limit: Option<usize>,
    pub offset: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Newest,
    Oldest,
    Relevance,
}

pub struct PageOfHits {
    pub records: Vec<Record>,
    pub has_more: bool,
}

impl Order {
    pub const ALL: [Order; 3] = [Order::Newest, Order::Oldest, Order::Relevance];

    /// As a URL and a page spell it.
    pub fn name(self) -> &'static str {
        match self {
            Order::Newest => "newest",
            Order::Oldest => "oldest",
            Order::Relevance => "relevance",
        }
    }

    fn sort(self) -> Sort {
        match self {
            Order::Newest => Sort::Newest,
            Order::Oldest => Sort::Oldest,
            Order::Relevance => Sort::Relevance,
        }
    }
}

impl SearchParameters {
    pub fn page_size(&self) -> usize {
        match self.limit {
            None => DEFAULT_PAGE_SIZE,
            // As on the command line, 0 asks for as many as there can be.
            Some(0) => MAX_PAGE_SIZE,
            Some(limit) => limit.min(MAX_PAGE_SIZE),
        }
    }

    pub fn page(
        &self,
        index: &Index,
        query: &Query,
        deadline: Instant,
    ) -> Result<PageOfHits, Failure> {
        if self.offset > MAX_OFFSET {
            return Err(Failure::Refused(format!(
                "only the first {MAX_OFFSET} hits can be paged through; narrow the dates"
            )));
        }
        let search = Search {
            sort: self.sort.sort(),
            // One more hit tells whether there is another page.
            limit: Some(self.offset + self.page_size() + 1),
            deadline: Some(deadline),
            ..Search::all(query)
        };
        let mut to_skip = self.offset;
        let mut records = Vec::new();
        index.search(&search, identity, |record| {
            if to_skip > 0 {
                to_skip -= 1;
            } else {
                records.push(record);
            }
            ControlFlow::Continue(())
        })?;
        let has_more = records.len() > self.page_size();
        records.truncate(self.page_size());
        Ok(PageOfHits { records, has_more })
    }
}
