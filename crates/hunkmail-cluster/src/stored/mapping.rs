//! The fields of an index, and how values are written into them.

use data_encoding::BASE64;
use hunkmail_engine::stored::grams::GramField;
use hunkmail_engine::{RelationKey, Sort};
use hunkmail_parse::Id;
use hunkmail_query::Measure;
use serde_json::{Value, json};

use super::names::NameField;
use crate::error::{Result, damaged};

/// Raise this when a released mapping changes, or the encoding of anything in a document.
pub const MAPPING_VERSION: u32 = 1;

/// [`RECORD`], or the sort of meta document.
pub const TYPE: &str = "type";
pub const RECORD: &str = "record";
/// Unique among the documents of one type, so that pages can be cut by it.
pub const ID: &str = "id";
/// The writers that have a copy of the record, or the one whose pending check it is.
pub const WRITERS: &str = "writers";

pub const HEAD: &str = "head";
pub const BODY: &str = "body";
pub const COPIES: &str = "shares";
pub const RELATIONS: &str = "card";
pub const META: &str = "note";

pub const WORDS: &str = "words";
/// Only for relevance.
pub const TITLE_WORDS: &str = "title_words";
pub const KEYS: &str = "keys";
/// A record's relation keys, or the old id of an alias.
pub const LINKS: &str = "links";
pub const THREAD: &str = "thread";
pub const STATES: &str = "states";
pub const REPEATED: &str = "repeated";
pub const DAY: &str = "day";
pub const ADDED: &str = "added";
pub const REMOVED: &str = "removed";
/// The census of this one record, as JSON.
pub const CENSUS: &str = "census";

/// Nested, so that lines can be summed by path.
pub const FILE: &str = "file";
pub const FILE_PATH: &str = "file.path";
pub const FILE_OLD_PATH: &str = "file.old_path";
pub const FILE_ADDED: &str = "file.added";
pub const FILE_REMOVED: &str = "file.removed";

pub const DATE_SORTS: [Sort; 3] = [Sort::Newest, Sort::Oldest, Sort::LatestSent];

pub fn rank_field(sort: Sort) -> &'static str {
    match sort {
        Sort::Newest | Sort::Relevance => "rank_newest",
        Sort::Oldest => "rank_oldest",
        Sort::LatestSent => "rank_sent",
    }
}

pub fn measure_field(measure: Measure) -> &'static str {
    match measure {
        Measure::Date => "date",
        Measure::Sent => "sent",
        Measure::Committed => "committed",
        Measure::Lines => "lines",
        Measure::Files => "files",
    }
}

pub fn gram_field(field: GramField) -> String {
    format!("grams_{}", field as usize)
}

/// Shards and replicas are left to the cluster's index templates.
pub fn definition() -> Value {
    let exact = json!({"type": "keyword", "doc_values": false});
    let number = json!({"type": "long"});
    let looked_up = json!({"type": "long", "doc_values": false});
    let summed = json!({"type": "long", "index": false});
    let stored = json!({"type": "binary", "store": true});
    let words = json!({"type": "text", "analyzer": "whitespace", "index_options": "freqs"});
    let mut fields = json!({
        TYPE: exact, WRITERS: exact, KEYS: exact, STATES: exact,
        ID: number, LINKS: looked_up, THREAD: looked_up,
        DAY: summed, ADDED: summed, REMOVED: summed,
        HEAD: stored, BODY: stored, COPIES: stored, META: stored,
        RELATIONS: {"type": "binary", "doc_values": true},
        WORDS: words, TITLE_WORDS: words,
        REPEATED: {"type": "boolean"},
        CENSUS: {"type": "keyword", "index": false},
        FILE: {"type": "nested", "properties": {
            "path": {"type": "keyword"}, "old_path": exact, "added": summed, "removed": summed,
        }},
    });
    for field in NameField::ALL {
        fields[field.name()] = json!({"type": "keyword"});
    }
    for sort in DATE_SORTS {
        fields[rank_field(sort)] = number.clone();
    }
    for measure in Measure::ALL {
        fields[measure_field(measure)] = number.clone();
    }
    for field in GramField::ALL {
        fields[gram_field(field)] = json!({
            "type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": false,
        });
    }
    json!({
        // Each writer refreshes when it is done.
        "settings": {"refresh_interval": "30s", "mapping.nested_objects.limit": i32::MAX},
        // The terms are larger than the content, from which a writer can make them again.
        "mappings": {
            "_meta": {"hunkmail_mapping": MAPPING_VERSION},
            "dynamic": "strict", "_source": {"enabled": false}, "properties": fields,
        },
    })
}

/// A long that sorts as the id does.
pub fn id_value(id: Id) -> i64 {
    id.0 as i64 ^ i64::MIN
}

pub fn id_in(value: Option<&Value>) -> Result<Id> {
    match value.and_then(Value::as_i64) {
        Some(long) => Ok(Id((long ^ i64::MIN) as u64)),
        None => Err(damaged("a hit has no id")),
    }
}

/// Two keys may share a value, so whoever looks one up checks the relation info.
pub fn link_value(key: RelationKey) -> i64 {
    key.hash.wrapping_add(key.kind.into()) as i64
}

pub fn gram_term(slot: u16) -> [char; 3] {
    const DIGITS: &[u8; 64] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
    [12, 6, 0].map(|shift| char::from(DIGITS[usize::from(slot >> shift & 63)]))
}

pub fn binary(bytes: &[u8]) -> Value {
    BASE64.encode(bytes).into()
}

pub fn of_type(name: &str) -> Value {
    json!({"term": {TYPE: name}})
}

pub fn all_of(filters: &[Value]) -> Value {
    json!({"bool": {"filter": filters}})
}

pub fn any_of(filters: &[Value]) -> Value {
    // A `bool` without clauses would match everything.
    if filters.is_empty() {
        return json!({"match_none": {}});
    }
    json!({"bool": {"should": filters, "minimum_should_match": 1}})
}

pub fn not(filter: &Value) -> Value {
    json!({"bool": {"must_not": filter}})
}

/// The documents that have any of the values, however many those are.
pub fn with_any<T: serde::Serialize>(field: &str, values: &[T]) -> Value {
    /// OpenSearch's `index.max_terms_count`.
    const MAX_TERMS: usize = 65_536;
    let clause = |some: &[T]| json!({"terms": {field: some}});
    let clauses: Vec<_> = values.chunks(MAX_TERMS).map(clause).collect();
    any_of(&clauses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_their_order_as_signed_longs() {
        let ids = [0, 1, i64::MAX as u64, 1 << 63, u64::MAX].map(Id);
        assert!(ids.map(id_value).is_sorted());
        for id in ids {
            assert_eq!(id_in(Some(&id_value(id).into())).unwrap(), id);
        }
    }

    #[test]
    fn no_values_match_nothing_and_too_many_for_one_clause_get_several() {
        assert_eq!(with_any::<u32>(ID, &[]), json!({"match_none": {}}));
        let filter = with_any(ID, &Vec::from_iter(0..=65_536));
        assert_eq!(
            filter["bool"]["should"][1],
            json!({"terms": {ID: [65_536]}})
        );
    }
}
