//! The reply to a search. OpenSearch answers 200 even where shards failed or time ran out.

use data_encoding::BASE64_NOPAD;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::fault::Fault;
use crate::error::{Result, damaged};

#[derive(Deserialize)]
pub struct SearchReply {
    timed_out: bool,
    #[serde(rename = "_shards")]
    shards: Shards,
    pub hits: Hits,
    #[serde(default)]
    pub aggregations: Value,
}

#[derive(Deserialize)]
pub struct Shards {
    pub total: u32,
    pub successful: u32,
    pub failed: u32,
    #[serde(default)]
    failures: Value,
}

#[derive(Deserialize)]
pub struct Hits {
    total: Option<Total>,
    pub hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Total {
    value: usize,
    relation: String,
}

#[derive(Deserialize)]
pub struct Hit {
    #[serde(default)]
    pub sort: Vec<Value>,
    #[serde(default)]
    pub fields: BinaryFields,
}

/// Binary fields, each a list of one value in base 64.
#[derive(Default, Deserialize)]
pub struct BinaryFields(FxHashMap<String, [String; 1]>);

impl SearchReply {
    /// What is missing, if anything is.
    pub fn shortfall(&self) -> Option<String> {
        if self.timed_out {
            return Some("a search timed out".into());
        }
        self.shards.shortfall()
    }

    /// For a search that tracked all its hits.
    pub fn count(&self) -> Result<usize> {
        match &self.hits.total {
            Some(total) if total.relation == "eq" => Ok(total.value),
            _ => Err(damaged("a count is only an estimate")),
        }
    }
}

impl Shards {
    /// A shard without a live copy may count as neither successful nor failed.
    pub fn shortfall(&self) -> Option<String> {
        let Shards {
            total, successful, ..
        } = self;
        if self.failed == 0 && successful == total && *total > 0 {
            return None;
        }
        let mut words = format!("{successful} of {total} shards answered");
        if !self.failures.is_null() {
            words += &format!(": {}", Fault::new(500, &self.failures).describe());
        }
        Some(words)
    }
}

impl BinaryFields {
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let Some([text]) = self.0.get(name) else {
            return Err(damaged(format!("a document lacks its {name}")));
        };
        // Stored fields come with padding, and doc values without.
        let unpadded = text.trim_end_matches('=');
        BASE64_NOPAD.decode(unpadded.as_bytes()).map_err(damaged)
    }
}
