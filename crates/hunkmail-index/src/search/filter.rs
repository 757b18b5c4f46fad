//! A plan's condition, ready to pick rows one chunk at a time.

use hunkmail_engine::stored::grams::GramField;
use hunkmail_engine::{Deadline, Error};
use hunkmail_query::plan::Condition;

use super::columns::{RangeRows, StandingRows};
use super::names::NameRows;
use super::postings::PostingRows;
use crate::error::Result;
use crate::segment::lookup::Lookup;
use crate::snapshot::IndexSnapshot;
use crate::stored::rows::{RowBits, RowSet, row_at};

pub struct Filter<'a> {
    root: FilterNode<'a>,
    /// For each chunk.
    live: &'a [RowBits],
    deadline: &'a Deadline,
}

impl<'a> Filter<'a> {
    pub fn new(
        snapshot: &'a IndexSnapshot,
        condition: &'a Condition<'a>,
        deadline: &'a Deadline,
    ) -> Result<Filter<'a>> {
        Ok(Filter {
            root: FilterNode::new(snapshot, condition)?,
            live: snapshot.live_rows()?,
            deadline,
        })
    }

    pub fn chunk_count(&self) -> usize {
        self.live.len()
    }

    /// The chunk's rows that meet the condition and have not been removed.
    pub fn select(&mut self, chunk: usize) -> Result<RowBits> {
        Error::check(self.deadline)?;
        self.root.select(chunk, self.live[chunk])
    }
}

enum FilterNode<'a> {
    All,
    Postings(PostingRows<'a>),
    Range(Box<RangeRows<'a>>),
    Name(Box<NameRows<'a>>),
    Standing(Box<StandingRows<'a>>),
    Rows(RowSet),
    And(Vec<FilterNode<'a>>),
    Or(Vec<FilterNode<'a>>),
    Not(Box<FilterNode<'a>>),
}

impl<'a> FilterNode<'a> {
    fn new(snapshot: &'a IndexSnapshot, condition: &'a Condition<'a>) -> Result<FilterNode<'a>> {
        let postings = |lookup| FilterNode::Postings(PostingRows::new(snapshot, lookup));
        let each =
            |parts: &'a [Condition<'a>]| parts.iter().map(|part| FilterNode::new(snapshot, part));
        Ok(match condition {
            Condition::All => FilterNode::All,
            Condition::Contains(text, string) => {
                Lookup::substring(GramField::covering(*text), string)
                    .map_or(FilterNode::All, postings)
            }
            Condition::Word(word, extent) => postings(Lookup::word(word, *extent)),
            Condition::Key(key, value, extent) => postings(Lookup::key(*key, value, *extent)),
            Condition::Status(status) => postings(Lookup::status(*status)),
            Condition::Range(measure, range) => {
                FilterNode::Range(RangeRows::new(snapshot, *measure, range.clone()).into())
            }
            Condition::Name(test) => FilterNode::Name(NameRows::new(snapshot, *test).into()),
            Condition::Standing(test) => {
                FilterNode::Standing(StandingRows::new(&snapshot.tables, test).into())
            }
            Condition::Ids(ids) => {
                let mut rows = RowSet::within(&(0..row_at(snapshot.live_rows()?.len(), 0)));
                for &id in ids {
                    if let Some(row) = snapshot.row_of(id)? {
                        rows.insert(row);
                    }
                }
                FilterNode::Rows(rows)
            }
            Condition::And(parts) => {
                let mut parts: Vec<_> = each(parts).collect::<Result<_>>()?;
                parts.sort_by_key(FilterNode::reads_columns);
                FilterNode::And(parts)
            }
            Condition::Or(parts) => FilterNode::Or(each(parts).collect::<Result<_>>()?),
            Condition::Not(inner) => FilterNode::Not(FilterNode::new(snapshot, inner)?.into()),
        })
    }

    /// Such a node costs time for each row that it sees, so it should come last.
    fn reads_columns(&self) -> bool {
        match self {
            FilterNode::All | FilterNode::Postings(_) | FilterNode::Rows(_) => false,
            FilterNode::Range(_) | FilterNode::Name(_) | FilterNode::Standing(_) => true,
            FilterNode::And(parts) | FilterNode::Or(parts) => {
                parts.iter().any(FilterNode::reads_columns)
            }
            FilterNode::Not(inner) => inner.reads_columns(),
        }
    }

    fn select(&mut self, chunk: usize, among: RowBits) -> Result<RowBits> {
        if among.is_empty() {
            return Ok(among);
        }
        match self {
            FilterNode::All => Ok(among),
            FilterNode::Postings(rows) => Ok(among.and(rows.in_chunk(chunk)?)),
            FilterNode::Rows(rows) => Ok(among.and(rows.in_chunk(chunk))),
            FilterNode::Range(rows) => rows.select(chunk, among),
            FilterNode::Name(rows) => rows.select(chunk, among),
            FilterNode::Standing(rows) => rows.select(chunk, among),
            FilterNode::And(parts) => select_all(parts, chunk, among),
            FilterNode::Or(parts) => {
                let mut selected = RowBits::NONE;
                for part in parts {
                    selected = selected.or(part.select(chunk, among.without(selected))?);
                }
                Ok(selected)
            }
            FilterNode::Not(inner) => Ok(among.without(inner.select(chunk, among)?)),
        }
    }
}

fn select_all(parts: &mut [FilterNode], chunk: usize, mut among: RowBits) -> Result<RowBits> {
    // A period rules most chunks out before anything else is read for them.
    for part in parts.iter_mut() {
        if let FilterNode::Range(rows) = part
            && !rows.may_have(chunk)?
        {
            return Ok(RowBits::NONE);
        }
    }
    for part in parts {
        among = part.select(chunk, among)?;
    }
    Ok(among)
}
