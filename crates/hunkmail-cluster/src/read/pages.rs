//! All the hits of a search, a page at a time. Each page begins after the last hit of the one
//! before, so the result window sets no limit.

use std::time::Instant;

use serde_json::{Value, json};

use super::view::IndexView;
use crate::error::Result;
use crate::net::reply::Hit;
use crate::stored::mapping::{ID, META};
use crate::stored::meta::MetaDocument;

/// OpenSearch's `index.max_result_window`.
pub const LARGEST_PAGE: usize = 10_000;

pub struct Pages<'a> {
    view: &'a IndexView,
    /// Its `sort` must tell any two hits apart.
    body: Value,
    size: usize,
    is_done: bool,
    pub deadline: Option<Instant>,
}

impl<'a> Pages<'a> {
    /// The pages grow from `first_size` on.
    pub fn new(view: &'a IndexView, body: Value, first_size: usize) -> Pages<'a> {
        Pages {
            view,
            body,
            size: first_size.clamp(1, LARGEST_PAGE),
            is_done: false,
            deadline: None,
        }
    }

    /// Only ids, in their order, with these doc values.
    pub fn by_id(
        view: &'a IndexView,
        filter: Value,
        values: &[&str],
        first_size: usize,
    ) -> Pages<'a> {
        let body = json!({
            "query": filter, "sort": [ID], "stored_fields": "_none_", "docvalue_fields": values,
        });
        Pages::new(view, body, first_size)
    }

    pub fn next(&mut self) -> Result<Option<Vec<Hit>>> {
        if self.is_done {
            return Ok(None);
        }
        self.body["size"] = self.size.into();
        let hits = self
            .view
            .search(self.body.clone(), self.deadline)?
            .hits
            .hits;
        self.is_done = hits.len() < self.size;
        self.size = LARGEST_PAGE.min(4 * self.size);
        let Some(last) = hits.last() else {
            return Ok(None);
        };
        self.body["search_after"] = last.sort.clone().into();
        Ok(Some(hits))
    }

    pub fn start_over(&mut self) {
        self.is_done = false;
        if let Some(members) = self.body.as_object_mut() {
            members.remove("search_after");
        }
    }
}

pub fn meta_documents(view: &IndexView, filter: Value) -> Result<Vec<MetaDocument>> {
    let body = json!({"query": filter, "sort": [ID], "stored_fields": [META]});
    let mut pages = Pages::new(view, body, 64);
    let mut meta_documents = Vec::new();
    while let Some(hits) = pages.next()? {
        for hit in hits {
            meta_documents.push(MetaDocument::in_fields(&hit.fields)?);
        }
    }
    Ok(meta_documents)
}
