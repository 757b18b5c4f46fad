//! A query with all that says how to run it.

use hunkmail_parse::Id;
use hunkmail_query::{Query, Term};
use rustc_hash::FxHashSet;

/// The order of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// By the author's date, with undated records last.
    Newest,
    /// The same from the other end, with undated records still last.
    Oldest,
    /// By BM25 of the query's words, then newest first.
    Relevance,
    /// By the mail's date, latest first.
    LatestSent,
}

/// How much of a record to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Without message, notes, recipients, references and the files' content.
    Head,
    /// Everything.
    Whole,
}

/// A query, and how to run it.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// What to find.
    pub query: &'a Query,
    /// In which order.
    pub sort: Sort,
    /// Stop after this many hits.
    pub limit: Option<usize>,
    /// The least that each hit must come with.
    pub detail: Detail,
    /// Each hit must come with its reviewers too.
    pub with_reviewers: bool,
    /// These records are no hits.
    pub except: Option<&'a FxHashSet<Id>>,
}

impl<'a> Search<'a> {
    /// Every hit, whole, newest first.
    pub fn all(query: &'a Query) -> Search<'a> {
        Search {
            query,
            sort: Sort::Newest,
            limit: None,
            detail: Detail::Whole,
            with_reviewers: false,
            except: None,
        }
    }

    pub(crate) fn needs_reviewers(&self) -> bool {
        self.with_reviewers
            || self
                .query
                .root
                .any_term(&|term| matches!(term, Term::Reviewer(_)))
    }
}

/// How much work a search was.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchCounts {
    /// Candidates that were loaded.
    pub examined: usize,
    /// Candidates that matched.
    pub hits: usize,
    /// The limit ended the search while there were candidates left.
    pub is_cut: bool,
}
