//! Reads documents by their keys, as they are this instant, refreshed or not.

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::bulk::DocumentVersion;
use crate::error::{Error, Result, damaged};
use crate::net::client::{Client, FROM_PRIMARIES, Request};
use crate::net::fault::Fault;
use crate::net::reply::BinaryFields;

pub struct FetchedDocument {
    pub version: DocumentVersion,
    pub fields: BinaryFields,
}

/// In the order of `keys`, each with these stored fields.
pub fn documents(
    client: &Client,
    index: &str,
    keys: &[String],
    fields: &[&str],
) -> Result<Vec<Option<FetchedDocument>>> {
    #[derive(Deserialize)]
    struct MultiGetReply {
        docs: Vec<Got>,
    }
    let fields = fields.join(",");
    let path = format!("{index}/_mget?{FROM_PRIMARIES}&stored_fields={fields}");
    let request = Request::json(Method::POST, path, &json!({"ids": keys}));
    client.with_retries(None, || {
        let reply = client.ask_once::<MultiGetReply>(&request)?;
        let docs = reply.map_err(|fault| client.refusal(&fault))?.docs;
        if docs.len() != keys.len() {
            return Err(client.unwell("a reply lacks documents".into()));
        }
        docs.into_iter().map(|got| got.stored(client)).collect()
    })
}

#[derive(Deserialize)]
struct Got {
    found: Option<bool>,
    error: Option<Value>,
    #[serde(rename = "_seq_no")]
    sequence: Option<u64>,
    #[serde(rename = "_primary_term")]
    primary_term: Option<u64>,
    #[serde(default)]
    fields: BinaryFields,
}

impl Got {
    /// A document whose shard is away has an error, and must not be taken for absent.
    fn stored(self, client: &Client) -> Result<Option<FetchedDocument>> {
        if let Some(error) = &self.error {
            let fault = Fault::new(500, error);
            if fault.has("index_not_found_exception") {
                return Err(Error::Replaced);
            }
            return Err(client.unwell(fault.describe()));
        }
        match (self.found, self.sequence, self.primary_term) {
            (Some(false), ..) => Ok(None),
            (Some(true), Some(sequence), Some(primary_term)) => Ok(Some(FetchedDocument {
                version: DocumentVersion {
                    sequence,
                    primary_term,
                },
                fields: self.fields,
            })),
            _ => Err(damaged("a document has no version")),
        }
    }
}
