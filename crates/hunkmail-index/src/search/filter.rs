//! A plan's condition, ready to pick rows one chunk at a time.

use hunkmail_engine::Search;
use hunkmail_query::plan::Condition;

use super::names::NameRows;
use super::postings::{GramRows, TermRows};
use super::ranges::RangeRows;
use super::standings::StandingRows;
use crate::error::Result;
use crate::segment::document::TermQuery;
use crate::snapshot::Snapshot;
use crate::stored::rows::Mask;
use crate::stored::tables::LIVE;

pub struct Filter<'a> {
    root: Node<'a>,
    /// For each chunk.
    live: Vec<Mask>,
    search: Search<'a>,
}

impl<'a> Filter<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        condition: &'a Condition<'a>,
        search: &Search<'a>,
    ) -> Result<Filter<'a>> {
        Ok(Filter {
            root: Node::new(snapshot, condition),
            live: snapshot.tables.cursor(LIVE).all()?,
            search: *search,
        })
    }

    pub fn chunk_count(&self) -> usize {
        self.live.len()
    }

    /// The chunk's rows that meet the condition and have not been removed.
    pub fn select(&mut self, chunk: usize) -> Result<Mask> {
        self.search.check_deadline()?;
        self.root.select(chunk, self.live[chunk])
    }
}

enum Node<'a> {
    All,
    Term(TermRows<'a>),
    Grams(GramRows<'a>),
    Range(Box<RangeRows>),
    Name(Box<NameRows<'a>>),
    Standing(Box<StandingRows<'a>>),
    And(Vec<Node<'a>>),
    Or(Vec<Node<'a>>),
    Not(Box<Node<'a>>),
}

impl<'a> Node<'a> {
    fn new(snapshot: &'a Snapshot, condition: &'a Condition<'a>) -> Node<'a> {
        let term = |query| Node::Term(TermRows::new(snapshot, query));
        let each = |parts: &'a [Condition<'a>]| parts.iter().map(|part| Node::new(snapshot, part));
        match condition {
            Condition::All => Node::All,
            Condition::Contains(text, string) => {
                GramRows::new(snapshot, *text, string).map_or(Node::All, Node::Grams)
            }
            Condition::Word(word, extent) => term(TermQuery::word(word, *extent)),
            Condition::Key(key, value, extent) => term(TermQuery::key(*key, value, *extent)),
            Condition::Status(status) => term(TermQuery::status(*status)),
            Condition::Range(measure, range) => {
                Node::Range(RangeRows::new(&snapshot.tables, *measure, range.clone()).into())
            }
            Condition::Name(test) => Node::Name(NameRows::new(&snapshot.tables, *test).into()),
            Condition::Standing(test) => {
                Node::Standing(StandingRows::new(&snapshot.tables, test).into())
            }
            Condition::And(parts) => {
                let mut parts: Vec<_> = each(parts).collect();
                parts.sort_by_key(Node::reads_columns);
                Node::And(parts)
            }
            Condition::Or(parts) => Node::Or(each(parts).collect()),
            Condition::Not(inner) => Node::Not(Node::new(snapshot, inner).into()),
        }
    }

    /// Such a node costs time for each row that it sees, so it should come last.
    fn reads_columns(&self) -> bool {
        match self {
            Node::All | Node::Term(_) | Node::Grams(_) => false,
            Node::Range(_) | Node::Name(_) | Node::Standing(_) => true,
            Node::And(parts) | Node::Or(parts) => parts.iter().any(Node::reads_columns),
            Node::Not(inner) => inner.reads_columns(),
        }
    }

    fn select(&mut self, chunk: usize, among: Mask) -> Result<Mask> {
        if among.is_empty() {
            return Ok(among);
        }
        match self {
            Node::All => Ok(among),
            Node::Term(rows) => Ok(among.and(rows.mask(chunk)?)),
            Node::Grams(rows) => Ok(among.and(rows.mask(chunk)?)),
            Node::Range(rows) => rows.select(chunk, among),
            Node::Name(rows) => rows.select(chunk, among),
            Node::Standing(rows) => rows.select(chunk, among),
            Node::And(parts) => select_all(parts, chunk, among),
            Node::Or(parts) => {
                let mut selected = Mask::NONE;
                for part in parts {
                    selected = selected.or(part.select(chunk, among.without(selected))?);
                }
                Ok(selected)
            }
            Node::Not(inner) => Ok(among.without(inner.select(chunk, among)?)),
        }
    }
}

fn select_all(parts: &mut [Node], chunk: usize, mut among: Mask) -> Result<Mask> {
    // A period rules most chunks out before anything else is read for them.
    for part in parts.iter_mut() {
        if let Node::Range(rows) = part
            && !rows.may_have(chunk)?
        {
            return Ok(Mask::NONE);
        }
    }
    for part in parts {
        among = part.select(chunk, among)?;
    }
    Ok(among)
}
