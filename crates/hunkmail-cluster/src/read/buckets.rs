//! Every distinct value of a field among some records.
//!
//! A `terms` aggregation gives only the commonest values, with counts that may be short. A
//! composite one is exact, and comes in pages.

use std::time::Instant;

use hunkmail_engine::Detail;
use serde_json::{Value, json};

use super::view::IndexView;
use crate::error::{Result, damaged};
use crate::stored::document::StoredHead;
use crate::stored::mapping::{FILE, HEAD};
use crate::stored::names::{NameField, is_hashed, keyword};

/// A reply may have 65,535 buckets, and each of these may hold two more.
const PAGE: usize = 20_000;

/// What to group, and by what.
pub struct CompositeAggregation<'a> {
    pub records: &'a Value,
    /// Groups those of the records' files that pass this, in place of the records.
    pub files: Option<&'a Value>,
    pub field: &'a str,
    /// The aggregations within each bucket.
    pub within: Value,
    pub deadline: Option<Instant>,
}

pub struct Bucket {
    /// Null for the records that lack the field.
    pub key: Value,
    pub count: u64,
    pub aggregations: Value,
}

impl<'a> CompositeAggregation<'a> {
    pub fn new(
        records: &'a Value,
        field: &'a str,
        deadline: Option<Instant>,
    ) -> CompositeAggregation<'a> {
        CompositeAggregation {
            records,
            files: None,
            field,
            within: json!({}),
            deadline,
        }
    }

    pub fn for_each(
        &self,
        view: &IndexView,
        mut each: impl FnMut(Bucket) -> Result<()>,
    ) -> Result<()> {
        let source = json!({"key": {"terms": {"field": self.field, "missing_bucket": true}}});
        let mut composite = json!({"size": PAGE, "sources": [source]});
        loop {
            let mut page = self.page(view, &composite)?;
            let Value::Array(buckets) = page["buckets"].take() else {
                return Err(damaged("an aggregation has no buckets"));
            };
            let is_last = buckets.len() < PAGE;
            for mut bucket in buckets {
                let count = bucket["doc_count"].as_u64();
                each(Bucket {
                    key: bucket["key"]["key"].take(),
                    count: count.ok_or_else(|| damaged("a bucket has no count"))?,
                    aggregations: bucket,
                })?;
            }
            if is_last {
                return Ok(());
            }
            composite["after"] = page["after_key"].take();
        }
    }

    fn page(&self, view: &IndexView, composite: &Value) -> Result<Value> {
        let mut outermost = json!({"composite": composite, "aggs": self.within});
        let mut depth = 1;
        if let Some(files) = self.files {
            outermost = json!({"filter": files, "aggs": {"in": outermost}});
            outermost = json!({"nested": {"path": FILE}, "aggs": {"in": outermost}});
            depth += 2;
        }
        let body = json!({"query": self.records, "size": 0, "aggs": {"in": outermost}});
        let mut result = view.search(body, self.deadline)?.aggregations;
        for _ in 0..depth {
            result = result.get_mut("in").map(Value::take).unwrap_or_default();
        }
        Ok(result)
    }
}

impl Bucket {
    /// The name that the key stands for.
    pub fn name(&self, view: &IndexView, field: NameField) -> Result<Option<String>> {
        let Some(key) = self.key.as_str() else {
            return Ok(None);
        };
        if !is_hashed(key) {
            return Ok(Some(key.into()));
        }
        let body =
            json!({"query": {"term": {field.name(): key}}, "size": 1, "stored_fields": [HEAD]});
        for hit in view.search(body, None)?.hits.hits {
            let head = StoredHead::in_fields(&hit.fields)?;
            let reviewers = head.info.facts.people();
            let mut record = head.record(&hit.fields, Detail::Head)?;
            record.reviewers = reviewers;
            for name in field.names_in(&record) {
                if keyword(&name) == key {
                    return Ok(Some(name));
                }
            }
        }
        Err(damaged("no record has a name that the index has"))
    }
}
