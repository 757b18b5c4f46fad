//! What an index says of itself and of its writers. It changes whenever the records do.

use std::time::Instant;

use serde_json::json;
use ureq::http::Method;

use crate::error::{Error, Result, damaged};
use crate::net::client::{Client, FROM_PRIMARIES, Request};
use crate::stored::mapping::{MAPPING_VERSION, META, TYPE};
use crate::stored::meta::{ABOUT, About, MetaDocument, WRITER, WriterState};

const MAX_WRITERS: usize = 1000;

#[derive(Clone, PartialEq)]
pub struct IndexMetadata {
    pub about: About,
    /// By name.
    pub writers: Vec<WriterState>,
}

impl IndexMetadata {
    /// `None` if there is no such index, or it does not say what it is.
    pub fn read(
        client: &Client,
        index: &str,
        deadline: Option<Instant>,
    ) -> Result<Option<IndexMetadata>> {
        let body = json!({
            "query": {"terms": {TYPE: [ABOUT, WRITER]}},
            "stored_fields": [META],
            "size": MAX_WRITERS + 2,
        });
        let path = format!("{index}/_search?{FROM_PRIMARIES}");
        let mut request = Request::json(Method::POST, path, &body);
        request.deadline = deadline;
        let hits = match client.with_retries(deadline, || client.search_once(&request))? {
            Ok(found) => found.hits.hits,
            Err(fault) if fault.has("index_not_found_exception") => return Ok(None),
            Err(fault) => return Err(client.refusal(&fault)),
        };
        if hits.len() > MAX_WRITERS + 1 {
            return Err(damaged(format!("it has more than {MAX_WRITERS} writers")));
        }
        let mut about = None;
        let mut writers = Vec::new();
        for hit in hits {
            match MetaDocument::in_fields(&hit.fields)? {
                MetaDocument::About(meta) => about = Some(meta),
                MetaDocument::Writer(state) => writers.push(state),
                MetaDocument::Alias(_) | MetaDocument::PendingCheck(_) => {}
            }
        }
        let Some(about) = about else { return Ok(None) };
        if about.mapping != MAPPING_VERSION {
            let (its, ours) = (about.mapping, MAPPING_VERSION);
            return Err(Error::OtherRelease(format!("mapping {its}, not {ours}")));
        }
        writers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Some(IndexMetadata { about, writers }))
    }

    pub fn writer(&self, name: &str) -> Option<&WriterState> {
        self.writers.iter().find(|state| state.name == name)
    }

    /// While it is, the same metadata means the same records.
    pub fn is_at_rest(&self) -> bool {
        !self.writers.iter().any(|state| state.is_running)
    }
}
