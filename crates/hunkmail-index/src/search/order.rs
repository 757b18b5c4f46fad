//! Hands out candidates by date, and looks at a chunk only when one of its rows could be next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hunkmail_query::engine::{self, Candidates, Handle, Sort};

use super::filter::Filter;
use crate::disk::table::{Cursor, Tables};
use crate::error::Result;
use crate::stored::rows::{Row, row_at};
use crate::stored::tables::{ORDER, OrderKey, SENT, SPANS, Span, Spans};

/// A place in the order of the results. The smallest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(i64);

impl Rank {
    /// Undated records come last, and have room after this to be ordered among themselves.
    const UNDATED: Rank = Rank(i64::MAX - u32::MAX as i64);

    /// `time` is the mail's date for [`Sort::LatestSent`], and else the order key.
    pub fn new(sort: Sort, time: Option<i64>) -> Rank {
        match time {
            None => Rank::UNDATED,
            Some(time) if sort == Sort::Oldest => Rank(time),
            Some(time) => Rank(time.saturating_neg()),
        }
    }

    /// No row of the chunk comes before this.
    fn best_in(sort: Sort, spans: &Spans) -> Rank {
        let Span { least, greatest } = match sort {
            Sort::LatestSent => spans.sent,
            Sort::Newest | Sort::Oldest | Sort::Relevance => spans.order,
        };
        let best = if sort == Sort::Oldest {
            least
        } else {
            greatest
        };
        Rank::new(sort, Some(best)).min(Rank::UNDATED)
    }
}

/// Reads the ranks of rows.
pub struct Ranks {
    sort: Sort,
    order: Cursor<OrderKey>,
    sent: Cursor<Option<i64>>,
}

impl Ranks {
    pub fn new(tables: &Tables, sort: Sort) -> Ranks {
        Ranks {
            sort,
            order: tables.cursor(ORDER),
            sent: tables.cursor(SENT),
        }
    }

    pub fn of(&mut self, row: Row) -> Result<Rank> {
        if self.sort == Sort::LatestSent {
            return Ok(Rank::new(self.sort, *self.sent.get(row)?));
        }
        Ok(match *self.order.get(row)? {
            OrderKey::Dated(key) => Rank::new(self.sort, Some(key)),
            OrderKey::Undated(id_start) => Rank(Rank::UNDATED.0 + i64::from(id_start)),
        })
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked<T> {
    rank: Rank,
    item: T,
}

pub struct ByDate<'a> {
    filter: Filter<'a>,
    ranks: Ranks,
    /// The chunks that have not been looked at, by the best rank that each may have.
    chunks: BinaryHeap<Reverse<Ranked<usize>>>,
    found: BinaryHeap<Reverse<Ranked<Row>>>,
}

impl<'a> ByDate<'a> {
    pub fn new(tables: &Tables, filter: Filter<'a>, sort: Sort) -> Result<ByDate<'a>> {
        let mut chunks = Vec::new();
        for (chunk, spans) in tables.cursor(SPANS).all()?.iter().enumerate() {
            chunks.push(Reverse(Ranked {
                rank: Rank::best_in(sort, spans),
                item: chunk,
            }));
        }
        Ok(ByDate {
            filter,
            ranks: Ranks::new(tables, sort),
            chunks: chunks.into(),
            found: BinaryHeap::new(),
        })
    }

    fn next(&mut self) -> Result<Option<Row>> {
        while let Some(chunk) = self.chunk_that_may_lead() {
            for position in self.filter.select(chunk)?.positions() {
                let row = row_at(chunk, position);
                let rank = self.ranks.of(row)?;
                self.found.push(Reverse(Ranked { rank, item: row }));
            }
        }
        Ok(self.found.pop().map(|Reverse(best)| best.item))
    }

    /// Takes the next chunk, unless a row that is found already comes before all of its rows.
    fn chunk_that_may_lead(&mut self) -> Option<usize> {
        let Reverse(chunk) = self.chunks.peek()?;
        if let Some(Reverse(row)) = self.found.peek()
            && row.rank < chunk.rank
        {
            return None;
        }
        self.chunks.pop().map(|Reverse(chunk)| chunk.item)
    }
}

impl Candidates for ByDate<'_> {
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, engine::Error> {
        let mut handles = Vec::new();
        while handles.len() < count
            && let Some(row) = self.next()?
        {
            handles.push(Handle(row.into()));
        }
        Ok(handles)
    }
}
