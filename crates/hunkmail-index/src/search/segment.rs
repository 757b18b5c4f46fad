//! Runs a plan on one tantivy segment.

use std::sync::OnceLock;

use tantivy::columnar::Column;
use tantivy::postings::TermInfo;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, InvertedIndexReader, SegmentReader};

use super::plan::Plan;
use crate::disk::schema::{CODE_WORDS, COLUMNS, KEYS, MESSAGE_WORDS, TITLE_WORDS};
use crate::error::{Result, damaged};
use crate::grams::{GramFile, List};

/// Decoding this many documents of a list takes as long as examining one candidate.
const DOCS_PER_CANDIDATE: usize = 2000;
/// Once this many grams in a row have ruled out next to nothing, the commoner ones will not either.
const IDLE_GRAMS: usize = 3;

pub struct Segment {
    pub reader: SegmentReader,
    grams: GramFile,
    /// A column is read and verified whole, so only when it is needed.
    columns: [OnceLock<Column<i64>>; COLUMNS.len()],
}

/// Documents in ascending order.
type Docs = Vec<DocId>;

impl Segment {
    pub fn new(reader: SegmentReader) -> Result<Segment> {
        Ok(Segment {
            grams: GramFile::open(&reader).map_err(damaged)?,
            reader,
            columns: Default::default(),
        })
    }

    pub fn column(&self, column: usize) -> Result<&Column<i64>> {
        if let Some(loaded) = self.columns[column].get() {
            return Ok(loaded);
        }
        let loaded = self
            .reader
            .fast_fields()
            .column_opt(COLUMNS[column])
            .map_err(damaged)?;
        Ok(self.columns[column].get_or_init(|| {
            loaded.unwrap_or_else(|| Column::build_empty_column(self.reader.max_doc()))
        }))
    }

    pub fn live_with_key(&self, term: &str) -> Result<Docs> {
        self.live_matches(&Plan::Key {
            term: term.into(),
            is_prefix: false,
        })
    }

    pub(super) fn live_matches(&self, plan: &Plan) -> Result<Docs> {
        let mut docs = self.run(plan, None)?;
        docs.retain(|doc| !self.reader.is_deleted(*doc));
        Ok(docs)
    }

    /// The documents that meet the plan, out of `among` or else out of all.
    fn run(&self, plan: &Plan, among: Option<&Docs>) -> Result<Docs> {
        let all = || {
            among
                .cloned()
                .unwrap_or_else(|| (0..self.reader.max_doc()).collect())
        };
        match plan {
            Plan::All => Ok(all()),
            Plan::Gram(_) => self.run_all(std::slice::from_ref(plan), among),
            Plan::Key { term, is_prefix } => {
                self.with_term(&[KEYS], term.as_bytes(), *is_prefix, among)
            }
            Plan::Word { term, is_prefix } => self.with_term(
                &[TITLE_WORDS, MESSAGE_WORDS, CODE_WORDS],
                term.as_bytes(),
                *is_prefix,
                among,
            ),
            Plan::Range(measure, range) => {
                let column = self.column(*measure as usize)?;
                Ok(all()
                    .into_iter()
                    .filter(|doc| {
                        column
                            .first(*doc)
                            .is_some_and(|value| range.contains(&value))
                    })
                    .collect())
            }
            Plan::And(plans) => self.run_all(plans, among),
            Plan::Or(plans) => Ok(union(
                plans
                    .iter()
                    .map(|plan| self.run(plan, among))
                    .collect::<Result<_>>()?,
            )),
            Plan::Not(plan) => {
                let excluded = self.run(plan, among)?;
                Ok(all()
                    .into_iter()
                    .filter(|doc| excluded.binary_search(doc).is_err())
                    .collect())
            }
        }
    }

    /// Begins with the rarest gram, so that each later step has few documents to look at.
    fn run_all(&self, plans: &[Plan], among: Option<&Docs>) -> Result<Docs> {
        let mut grams: Vec<List> = Vec::new();
        let mut others = Vec::new();
        for plan in plans {
            match plan {
                Plan::Gram(gram) => match self.grams.list(*gram).map_err(damaged)? {
                    Some(list) => grams.push(list),
                    None => return Ok(Docs::new()),
                },
                other => others.push(other),
            }
        }
        grams.sort_by_key(|list| list.count);
        others.sort_by_key(|plan| matches!(plan, Plan::Range(..) | Plan::Not(_)));
        let mut docs = among.cloned();
        let mut idle = 0;
        for list in &grams {
            let before = docs.as_ref().map_or(usize::MAX, Vec::len);
            if idle == IDLE_GRAMS || list.count / DOCS_PER_CANDIDATE > before {
                break;
            }
            let narrowed = self.grams.docs(list, docs.as_deref()).map_err(damaged)?;
            let after = docs.insert(narrowed).len();
            idle = if before - after <= before / 100 {
                idle + 1
            } else {
                0
            };
        }
        for plan in others {
            if docs.as_ref().is_none_or(|docs| !docs.is_empty()) {
                docs = Some(self.run(plan, docs.as_ref())?);
            }
        }
        Ok(docs.unwrap_or_default())
    }

    fn with_term(
        &self,
        fields: &[Field],
        term: &[u8],
        is_prefix: bool,
        among: Option<&Docs>,
    ) -> Result<Docs> {
        let mut lists = Vec::new();
        for field in fields {
            let index = self.reader.inverted_index(*field).map_err(damaged)?;
            for info in term_infos(&index, term, is_prefix)? {
                lists.push(postings(&index, &info, among)?);
            }
        }
        Ok(union(lists))
    }
}

pub fn term_infos(
    index: &InvertedIndexReader,
    term: &[u8],
    is_prefix: bool,
) -> Result<Vec<TermInfo>> {
    if !is_prefix {
        return Ok(index
            .terms()
            .get(term)
            .map_err(damaged)?
            .into_iter()
            .collect());
    }
    // No UTF-8 text has the byte 0xff.
    let mut stream = index
        .terms()
        .range()
        .ge(term)
        .lt([term, &[0xff]].concat())
        .into_stream()
        .map_err(damaged)?;
    Ok(std::iter::from_fn(|| stream.next().map(|(_, info)| info.clone())).collect())
}

fn postings(index: &InvertedIndexReader, info: &TermInfo, among: Option<&Docs>) -> Result<Docs> {
    if let Some(among) = among.filter(|among| among.len() < info.doc_freq as usize) {
        let mut postings = index
            .read_postings_from_terminfo(info, IndexRecordOption::Basic)
            .map_err(damaged)?;
        return Ok(among
            .iter()
            .copied()
            .filter(|doc| postings.doc() <= *doc && postings.seek(*doc) == *doc)
            .collect());
    }
    let mut blocks = index
        .read_block_postings_from_terminfo(info, IndexRecordOption::Basic)
        .map_err(damaged)?;
    let mut docs = Vec::with_capacity(info.doc_freq as usize);
    while !blocks.docs().is_empty() {
        docs.extend_from_slice(blocks.docs());
        blocks.advance();
    }
    docs.retain(|doc| among.is_none_or(|among| among.binary_search(doc).is_ok()));
    Ok(docs)
}

fn union(lists: Vec<Docs>) -> Docs {
    let mut docs = lists.concat();
    // The stable sort merges runs that are already in order.
    docs.sort();
    docs.dedup();
    docs
}
