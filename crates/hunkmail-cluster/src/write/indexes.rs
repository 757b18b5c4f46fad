//! The indexes behind an archive's name, and the aliases that say what each is for.
//!
//! | Alias | Means |
//! |---|---|
//! | `NAME` | Readers use this index. |
//! | `INDEX.write` | It takes writes. |
//! | `NEXT.pending` | On the live index, in place of its write alias: `NEXT` is being built from it. |
//! | `INDEX.retired` | It has been replaced. |
//!
//! Each step is one change of aliases that fails unless the alias it removes is there. So of a
//! rebuild that ends and a writer that calls it off, only one succeeds.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::bulk::{self, BulkItem, Visible};
use crate::error::{Error, Result};
use crate::net::client::{Client, Request};
use crate::net::reply::Shards;
use crate::read::view::{IndexView, Renewal};
use crate::stored::mapping;
use crate::stored::meta::MetaDocument;

const WRITE: &str = ".write";
const PENDING: &str = ".pending";
const RETIRED: &str = ".retired";

/// One index.
#[derive(Clone)]
pub struct ClusterIndex {
    pub client: Arc<Client>,
    pub index: String,
}

impl ClusterIndex {
    pub fn named(client: &Arc<Client>, suffix: &str) -> ClusterIndex {
        ClusterIndex {
            client: client.clone(),
            index: format!("{}.{suffix}", client.name()),
        }
    }

    pub fn write_alias(&self) -> String {
        format!("{}{WRITE}", self.index)
    }

    /// Two first writers ask for the same index, and both go on with it.
    pub fn create_first(client: &Arc<Client>) -> Result<()> {
        let taken = Request::new(Method::GET, format!("{}/_alias", client.name()));
        if let Ok(indexes) = client.ask::<BTreeMap<String, Value>>(&taken)? {
            // Another writer may just have been quicker.
            let prefix = format!("{}.", client.name());
            if !indexes.keys().all(|index| index.starts_with(&prefix)) {
                return Err(Error::Foreign(client.address().to_string()));
            }
            return Ok(());
        }
        let live = json!({client.name(): {"is_write_index": true}});
        ClusterIndex::named(client, "0").create_with(live)
    }

    pub fn create(&self) -> Result<()> {
        self.create_with(json!({}))
    }

    fn create_with(&self, mut aliases: Value) -> Result<()> {
        aliases[self.write_alias()] = json!({});
        let mut definition = mapping::definition();
        definition["aliases"] = aliases;
        let request = Request::json(Method::PUT, self.index.clone(), &definition);
        match self.client.ask::<Value>(&request)? {
            Ok(_) => Ok(()),
            Err(fault) if fault.has("resource_already_exists_exception") => Ok(()),
            Err(fault) => Err(self.client.refusal(&fault)),
        }
    }

    pub fn put(&self, meta_documents: &[MetaDocument], when: Visible) -> Result<()> {
        let items: Result<Vec<_>> = meta_documents.iter().map(BulkItem::put).collect();
        bulk::send_all(&self.client, &self.write_alias(), &items?, when)
    }

    /// A view of all that has been acknowledged.
    pub fn fresh_view(&self) -> Result<IndexView> {
        self.refresh()?;
        IndexView::open(&self.client, &self.index, Renewal::Always)
    }

    /// A refresh passes over a shard whose primary is away, and does not call that a failure.
    pub fn refresh(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct RefreshReply {
            #[serde(rename = "_shards")]
            shards: Shards,
        }
        #[derive(Deserialize)]
        struct Health {
            status: String,
            active_shards: u32,
        }
        let ClusterIndex { client, index } = self;
        let refresh = Request::new(Method::POST, format!("{index}/_refresh"));
        let health = Request::new(Method::GET, format!("_cluster/health/{index}?timeout=1s"));
        client.with_retries(None, || {
            let shards = match client.ask_once::<RefreshReply>(&refresh)? {
                Ok(refreshed) => refreshed.shards,
                Err(fault) if fault.status == 404 => return Err(Error::Replaced),
                Err(fault) => return Err(client.unwell(fault.describe())),
            };
            let health = client.ask_once::<Health>(&health)?;
            let health = health.map_err(|fault| client.refusal(&fault))?;
            let has_all = shards.failed == 0 && shards.successful >= health.active_shards;
            if health.status == "red" || !has_all {
                return Err(client.unwell("a shard could not be refreshed".into()));
            }
            Ok(())
        })
    }

    /// A number that grows while anyone works on the index. It is 0 if there is no such index.
    pub fn activity(&self) -> Result<u64> {
        let path = format!("{}/_stats/indexing,search", self.index);
        let stats = self.client.ask::<Value>(&Request::new(Method::GET, path))?;
        let total = &stats.unwrap_or_default()["_all"]["total"];
        let counts = [
            &total["indexing"]["index_total"],
            &total["search"]["query_total"],
        ];
        Ok(counts.into_iter().filter_map(Value::as_u64).sum())
    }

    /// Removes the write alias, so that `next` can be built from this index.
    pub fn freeze(&self, next: &ClusterIndex) -> Result<()> {
        self.change_aliases(&[
            self.remove(&self.write_alias()),
            self.add(&next.pending_alias()),
        ])
    }

    /// Calls the building of `next` off.
    pub fn thaw(&self, next: &ClusterIndex) -> Result<()> {
        self.change_aliases(&[
            self.remove(&next.pending_alias()),
            self.add(&self.write_alias()),
        ])
    }

    pub fn switch_to(&self, next: &ClusterIndex) -> Result<()> {
        let name = self.client.name();
        self.change_aliases(&[
            self.remove(&next.pending_alias()),
            self.remove(name),
            self.add(&format!("{}{RETIRED}", self.index)),
            json!({"add": {"index": next.index, "alias": name, "is_write_index": true}}),
        ])
    }

    fn pending_alias(&self) -> String {
        format!("{}{PENDING}", self.index)
    }

    fn add(&self, alias: &str) -> Value {
        json!({"add": {"index": self.index, "alias": alias}})
    }

    fn remove(&self, alias: &str) -> Value {
        json!({"remove": {"index": self.index, "alias": alias, "must_exist": true}})
    }

    fn change_aliases(&self, actions: &[Value]) -> Result<()> {
        let request = Request::json(
            Method::POST,
            "_aliases".into(),
            &json!({"actions": actions}),
        );
        match self.client.ask::<Value>(&request)? {
            Ok(_) => Ok(()),
            Err(fault) if fault.status == 404 => Err(Error::Replaced),
            Err(fault) => Err(self.client.refusal(&fault)),
        }
    }

    pub fn delete(&self) -> Result<()> {
        let request = Request::new(Method::DELETE, self.index.clone());
        match self.client.ask::<Value>(&request)? {
            Err(fault) if fault.status != 404 => Err(self.client.refusal(&fault)),
            _ => Ok(()),
        }
    }
}

/// An archive's indexes at one moment.
#[derive(Default)]
pub struct ArchiveIndexes {
    pub live: Option<ClusterIndex>,
    /// It is being built, or was when its writer died.
    pub next: Option<ClusterIndex>,
    /// These can never be live again.
    pub abandoned: Vec<ClusterIndex>,
}

impl ArchiveIndexes {
    pub fn read(client: &Arc<Client>) -> Result<ArchiveIndexes> {
        #[derive(Deserialize)]
        struct IndexAliases {
            aliases: BTreeMap<String, Value>,
        }
        let name = client.name();
        let request = Request::new(Method::GET, format!("{name}.*/_alias"));
        let indexes: BTreeMap<String, IndexAliases> = client.call(&request)?;
        let target = |index: &str| ClusterIndex {
            client: client.clone(),
            index: index.into(),
        };
        let mut layout = ArchiveIndexes::default();
        for (index, IndexAliases { aliases }) in &indexes {
            let has = |suffix: &str| aliases.contains_key(&format!("{index}{suffix}"));
            if aliases.contains_key(name) {
                let next = aliases.keys().find_map(|alias| alias.strip_suffix(PENDING));
                let is_ours = has(WRITE) || next.is_some();
                if layout.live.is_some() || !is_ours {
                    return Err(Error::Foreign(client.address().to_string()));
                }
                layout.live = Some(target(index));
                layout.next = next.map(target);
            } else if has(WRITE) || has(RETIRED) {
                layout.abandoned.push(target(index));
            }
        }
        if let Some(next) = &layout.next {
            layout.abandoned.retain(|other| other.index != next.index);
        }
        Ok(layout)
    }
}
