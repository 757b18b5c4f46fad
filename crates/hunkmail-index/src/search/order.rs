//! Hands out candidates by date, and looks at a chunk only when one of its rows could be next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hunkmail_engine::stored::order::{OrderKey, SortRank};
use hunkmail_engine::{CandidateStream, Handle, Sort};

use super::fast_fields::FastFieldCursor;
use super::filter::Filter;
use crate::disk::table::TableCursor;
use crate::error::Result;
use crate::segment::schema::FastField;
use crate::snapshot::IndexSnapshot;
use crate::stored::entry::RowEntry;
use crate::stored::rows::{RowNumber, row_at};
use crate::stored::tables::{ENTRIES, ORDER, SPANS, TimeSpan, TimeSpans};

/// No row of the chunk comes before this.
fn best_rank_in(sort: Sort, spans: &TimeSpans) -> SortRank {
    let TimeSpan { least, greatest } = match sort {
        Sort::LatestSent => spans.sent,
        Sort::Newest | Sort::Oldest | Sort::Relevance => spans.order,
    };
    let best = if sort == Sort::Oldest {
        least
    } else {
        greatest
    };
    SortRank::new(sort, Some(best)).min(SortRank::UNDATED)
}

/// Reads the ranks of rows.
pub struct Ranks<'a> {
    sort: Sort,
    order: TableCursor<OrderKey>,
    sent: FastFieldCursor<'a>,
}

impl<'a> Ranks<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, sort: Sort) -> Ranks<'a> {
        Ranks {
            sort,
            order: snapshot.tables.cursor(ORDER),
            sent: FastFieldCursor::new(snapshot, FastField::Sent),
        }
    }

    pub fn of(&mut self, row: RowNumber) -> Result<SortRank> {
        if self.sort == Sort::LatestSent {
            return Ok(SortRank::new(self.sort, self.sent.get(row)?));
        }
        Ok(self.order.get(row)?.rank(self.sort))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WithRank<T> {
    rank: SortRank,
    item: T,
}

pub struct ByDate<'a> {
    filter: Filter<'a>,
    ranks: Ranks<'a>,
    /// The chunks that have not been looked at, by the best rank that each may have.
    chunks: BinaryHeap<Reverse<WithRank<usize>>>,
    found: BinaryHeap<Reverse<WithRank<RowNumber>>>,
    /// Rows of one rank that come before all of `found`. The next is the last.
    tied: Vec<RowNumber>,
    entries: TableCursor<RowEntry>,
}

impl<'a> ByDate<'a> {
    pub fn new(snapshot: &'a IndexSnapshot, filter: Filter<'a>, sort: Sort) -> Result<Self> {
        let tables = &snapshot.tables;
        let mut chunks = Vec::new();
        for (chunk, spans) in tables.cursor(SPANS).all()?.iter().enumerate() {
            chunks.push(Reverse(WithRank {
                rank: best_rank_in(sort, spans),
                item: chunk,
            }));
        }
        Ok(ByDate {
            filter,
            ranks: Ranks::new(snapshot, sort),
            chunks: chunks.into(),
            found: BinaryHeap::new(),
            tied: Vec::new(),
            entries: tables.cursor(ENTRIES),
        })
    }

    fn next(&mut self) -> Result<Option<RowNumber>> {
        if let Some(row) = self.tied.pop() {
            return Ok(Some(row));
        }
        while let Some(chunk) = self.chunk_that_may_lead() {
            for position in self.filter.select(chunk)?.positions() {
                let row = row_at(chunk, position);
                let rank = self.ranks.of(row)?;
                self.found.push(Reverse(WithRank { rank, item: row }));
            }
        }
        match self.found.pop() {
            Some(Reverse(best)) if self.is_next(best.rank) => self.break_tie(best),
            best => Ok(best.map(|Reverse(best)| best.item)),
        }
    }

    fn is_next(&self, rank: SortRank) -> bool {
        self.found.peek().is_some_and(|next| next.0.rank == rank)
    }

    /// The ids decide, since rows depend on the order of indexing and mean nothing to other engines.
    fn break_tie(&mut self, first: WithRank<RowNumber>) -> Result<Option<RowNumber>> {
        let mut tied = vec![(self.entries.get(first.item)?.id, first.item)];
        while self.is_next(first.rank)
            && let Some(Reverse(next)) = self.found.pop()
        {
            tied.push((self.entries.get(next.item)?.id, next.item));
        }
        tied.sort_unstable();
        self.tied.extend(tied.iter().rev().map(|(_, row)| row));
        Ok(self.tied.pop())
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

impl CandidateStream for ByDate<'_> {
    fn take(&mut self, count: usize) -> Result<Vec<Handle>, hunkmail_engine::Error> {
        let mut handles = Vec::new();
        while handles.len() < count
            && let Some(row) = self.next()?
        {
            handles.push(Handle(row.into()));
        }
        Ok(handles)
    }
}
