//! Bulk requests. The reply is 200 whatever became of the items, so each has its own outcome.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result, damaged};
use crate::net::client::{Client, Request};
use crate::net::fault::Fault;
use crate::stored::meta::MetaDocument;

/// A request is closed once it has this much, or half as much as one that was too large.
const REQUEST_BYTES: usize = 6 << 20;
/// OpenSearch's `http.max_content_length` is 100 MiB.
const MAX_ITEM_BYTES: usize = 90 << 20;

/// The lines of one operation.
pub struct BulkItem(Vec<u8>);

/// The state of a document when it was read.
#[derive(Clone, Copy)]
pub struct DocumentVersion {
    pub sequence: u64,
    pub primary_term: u64,
}

impl BulkItem {
    /// Writes or deletes the document, provided that it is still as it was read.
    pub fn swap(
        key: &str,
        read: Option<DocumentVersion>,
        document: Option<&Value>,
    ) -> Result<BulkItem> {
        let Some(read) = read else {
            return BulkItem::new(json!({"create": {"_id": key}}), document);
        };
        let operation = if document.is_some() {
            "index"
        } else {
            "delete"
        };
        let target = json!({
            "_id": key, "if_seq_no": read.sequence, "if_primary_term": read.primary_term,
        });
        BulkItem::new(json!({operation: target}), document)
    }

    pub fn put(meta: &MetaDocument) -> Result<BulkItem> {
        BulkItem::new(
            json!({"index": {"_id": meta.key()}}),
            Some(&meta.document()?),
        )
    }

    pub fn delete(key: &str) -> Result<BulkItem> {
        BulkItem::new(json!({"delete": {"_id": key}}), None)
    }

    fn new(action: Value, document: Option<&Value>) -> Result<BulkItem> {
        let mut lines = Vec::new();
        for value in [Some(&action), document].into_iter().flatten() {
            serde_json::to_writer(&mut lines, value).map_err(damaged)?;
            lines.push(b'\n');
        }
        Ok(BulkItem(lines))
    }
}

pub enum ItemOutcome {
    Done,
    /// Someone else changed the document first. So did this writer, if a reply was lost.
    Conflict,
    /// The cluster is busy, or the shard is moving to another node.
    Later(String),
    /// It will never be taken.
    Refused(String),
    /// Its bytes alone are more than a request may have.
    TooLarge(usize),
}

/// When searches get to see what is written.
#[derive(Clone, Copy)]
pub enum Visible {
    AfterRefresh,
    AtOnce,
}

/// The outcome of each item. `write_alias` is the alias that takes the writes: the name of an index would
/// create that index again after a rebuild had removed it.
pub fn send(
    client: &Client,
    write_alias: &str,
    items: &[&BulkItem],
    when: Visible,
) -> Result<Vec<ItemOutcome>> {
    let refresh = matches!(when, Visible::AtOnce);
    let path = format!("{write_alias}/_bulk?require_alias=true&refresh={refresh}");
    let mut outcomes = Vec::with_capacity(items.len());
    while let Some(first) = items.get(outcomes.len()) {
        if first.0.len() > MAX_ITEM_BYTES {
            outcomes.push(ItemOutcome::TooLarge(first.0.len()));
            continue;
        }
        let most_bytes = REQUEST_BYTES.min(client.refused_bytes() / 2);
        let mut body = Vec::new();
        let mut count = 0;
        for BulkItem(lines) in &items[outcomes.len()..] {
            if count > 0 && body.len() + lines.len() > most_bytes {
                break;
            }
            body.extend_from_slice(lines);
            count += 1;
        }
        let reply: BulkReply = match client.call(&Request::lines(path.clone(), body)) {
            Err(Error::TooLarge { bytes, .. }) => {
                // Several items are sent again, in smaller requests.
                if count == 1 {
                    outcomes.push(ItemOutcome::TooLarge(bytes));
                }
                continue;
            }
            reply => reply?,
        };
        if reply.items.len() != count {
            return Err(client.unwell("a bulk reply lacks items".into()));
        }
        for item in reply.items {
            outcomes.push(item.outcome(client)?);
        }
    }
    Ok(outcomes)
}

/// For items that nobody competes for, or where a conflict means that the work is done.
pub fn send_all(
    client: &Client,
    write_alias: &str,
    items: &[BulkItem],
    when: Visible,
) -> Result<()> {
    let mut left: Vec<_> = items.iter().collect();
    client.with_retries(None, || {
        let outcomes = send(client, write_alias, &left, when)?;
        let mut delay = None;
        for (item, outcome) in std::mem::take(&mut left).into_iter().zip(outcomes) {
            match outcome {
                ItemOutcome::Done | ItemOutcome::Conflict => {}
                ItemOutcome::Later(cause) => {
                    left.push(item);
                    delay = Some(cause);
                }
                ItemOutcome::TooLarge(bytes) => {
                    let cluster = client.address().to_string();
                    return Err(Error::TooLarge { cluster, bytes });
                }
                ItemOutcome::Refused(cause) => {
                    return Err(client.refusal(&Fault::new(400, &cause.into())));
                }
            }
        }
        delay.map_or(Ok(()), |cause| Err(client.unwell(cause)))
    })
}

#[derive(Deserialize)]
struct BulkReply {
    items: Vec<ItemReply>,
}

#[derive(Deserialize)]
struct ItemReply {
    #[serde(alias = "create", alias = "delete")]
    index: ItemResult,
}

#[derive(Deserialize)]
struct ItemResult {
    status: u16,
    error: Option<Value>,
}

impl ItemReply {
    fn outcome(self, client: &Client) -> Result<ItemOutcome> {
        let Some(error) = self.index.error else {
            return Ok(ItemOutcome::Done);
        };
        let fault = Fault::new(self.index.status, &error);
        match fault.status {
            409 => Ok(ItemOutcome::Conflict),
            _ if fault.has("index_not_found_exception") => Err(Error::Replaced),
            _ if fault.is_transient() || fault.status >= 500 => {
                Ok(ItemOutcome::Later(fault.describe()))
            }
            400 if !fault.has("index_closed_exception") => {
                Ok(ItemOutcome::Refused(client.printable(fault.describe())))
            }
            _ => Err(client.refusal(&fault)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_only_succeeds_on_the_document_that_was_read() {
        let read = Some(DocumentVersion {
            sequence: 3,
            primary_term: 1,
        });
        let unchanged = json!({"_id": "k", "if_seq_no": 3, "if_primary_term": 1});
        let document = json!({"text": "two\nlines"});
        for (read, document, want) in [
            (
                None,
                Some(&document),
                vec![json!({"create": {"_id": "k"}}), document.clone()],
            ),
            (
                read,
                Some(&document),
                vec![json!({"index": unchanged}), document.clone()],
            ),
            (read, None, vec![json!({"delete": unchanged})]),
        ] {
            let BulkItem(bytes) = BulkItem::swap("k", read, document).unwrap();
            let lines = str::from_utf8(&bytes).unwrap().lines();
            let got: Vec<Value> = lines
                .map(|line| serde_json::from_str(line).unwrap())
                .collect();
            assert_eq!(got, want);
        }
    }
}
