//! The documents that are not records. They lie in the same index, so that one snapshot has all.

use hunkmail_engine::Alias;
use hunkmail_parse::Id;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::claim::NameClaim;
use super::mapping::{ID, LINKS, META, TYPE, WRITERS, binary, id_value};
use super::relations::StoredDescription;
use crate::error::{Result, damaged};
use crate::net::reply::BinaryFields;

pub const ABOUT: &str = "about";
pub const WRITER: &str = "writer";
pub const ALIAS: &str = "alias";
pub const PENDING_CHECK: &str = "debt";

/// Written as JSON, so that any release can read which release made an index.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetaDocument {
    About(About),
    Writer(WriterState),
    Alias(Alias),
    #[serde(rename = "debt")]
    PendingCheck(PendingCheck),
}

/// What holds for a whole index.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub mapping: u32,
    /// The derivation version that makes all its terms, keys and sketches.
    pub derivation: u32,
    /// Random, and kept by a rebuild. It tells this archive from an earlier one of its name.
    pub lineage: u64,
}

/// How far one writer has got. Only that writer changes it, or whoever retires it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WriterState {
    /// Unique among the writers.
    pub name: String,
    /// It is changing records, or was stopped while it did.
    pub is_running: bool,
    /// Its records that the cluster refused.
    pub refused: u64,
    /// The state of its own archive that it last sent to the end.
    pub commit: u64,
    /// Random, and new whenever it begins to change records.
    pub(crate) run: u64,
    /// The checksums of its list of sent records and of its aliases.
    #[serde(rename = "receipt")]
    pub(crate) sent: u64,
    pub(crate) aliases: u64,
    /// Whose name this is. An earlier release made no claim.
    #[serde(default)]
    pub(crate) claim: Option<NameClaim>,
}

/// The records that a writer is about to change. The facts around them must be checked afterwards.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PendingCheck {
    pub writer: String,
    /// Rises with each of the writer's pending checks.
    pub number: u64,
    pub came: Vec<Id>,
    /// What the records were that go, or that will have another description.
    pub went: Vec<StoredDescription>,
}

impl MetaDocument {
    pub fn in_fields(fields: &BinaryFields) -> Result<MetaDocument> {
        serde_json::from_slice(&fields.bytes(META)?).map_err(damaged)
    }

    /// The document's `_id`.
    pub fn key(&self) -> String {
        let hash = |name: &str| xxh3_64(name.as_bytes());
        match self {
            MetaDocument::About(_) => ABOUT.into(),
            MetaDocument::Writer(state) => format!("{WRITER}-{:x}", hash(&state.name)),
            MetaDocument::Alias(Alias { old, new }) => format!("{ALIAS}-{old}-{new}"),
            MetaDocument::PendingCheck(check) => {
                format!("{PENDING_CHECK}-{:x}-{}", hash(&check.writer), check.number)
            }
        }
    }

    pub fn document(&self) -> Result<Value> {
        let hash = xxh3_64(self.key().as_bytes()) as i64;
        let mut json = match self {
            MetaDocument::About(_) => json!({TYPE: ABOUT, ID: hash}),
            MetaDocument::Writer(_) => json!({TYPE: WRITER, ID: hash}),
            MetaDocument::Alias(alias) => {
                json!({TYPE: ALIAS, ID: hash, LINKS: id_value(alias.old)})
            }
            MetaDocument::PendingCheck(check) => {
                json!({TYPE: PENDING_CHECK, ID: check.number, WRITERS: check.writer})
            }
        };
        json[META] = binary(&serde_json::to_vec(self).map_err(damaged)?);
        Ok(json)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_release_wrote_is_read_under_its_own_key() {
        for (json, key) in [
            (
                r#"{"about":{"mapping":1,"derivation":5,"lineage":9}}"#,
                "about",
            ),
            (
                r#"{"writer":{"name":"a","is_running":true,"refused":0,"commit":1,"run":2,"receipt":3,"aliases":4}}"#,
                "writer-",
            ),
            (
                r#"{"debt":{"writer":"a","number":1,"came":[],"went":[]}}"#,
                "debt-",
            ),
        ] {
            let meta: MetaDocument = serde_json::from_str(json).unwrap();
            assert!(meta.key().starts_with(key), "{json}");
            assert_eq!(meta.document().unwrap()[TYPE], key.trim_end_matches('-'));
        }
    }
}
