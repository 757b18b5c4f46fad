//! An archive in the cluster at one moment.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hunkmail_engine::Engine;
use hunkmail_engine::stored::census::Census;
use hunkmail_parse::Id;
use serde_json::Value;
use ureq::http::Method;

use super::engine::ClusterEngine;
use super::roster::Roster;
use super::view::{Renewal, View};
use crate::error::{Error, Result, damaged};
use crate::net::address::Address;
use crate::net::client::{Client, Request};
use crate::stored::notes::WriterState;

/// While a writer runs, a reader counts as current for this long.
const FRESH_FOR: Duration = Duration::from_secs(30);
const ROSTER_TIME: Duration = Duration::from_secs(2);

/// Later writes do not change what it finds.
pub struct Reader {
    engine: Arc<ClusterEngine>,
    roster: Roster,
    opened: Instant,
}

impl Reader {
    /// `derivation` is this release's version.
    pub fn open(client: &Arc<Client>, derivation: u32) -> Result<Reader> {
        let Some(roster) = Roster::read(client, client.name(), None)? else {
            return Err(Error::Missing(client.address().to_string()));
        };
        let view = View::open(client, client.name(), Renewal::IfUnchanged(roster.clone()))?;
        Ok(Reader {
            engine: ClusterEngine::new(view, roster.about.derivation == derivation).into(),
            roster,
            opened: Instant::now(),
        })
    }

    /// What runs plans on it.
    pub fn engine(&self) -> Arc<dyn Engine> {
        self.engine.clone()
    }

    /// Where it is.
    pub fn address(&self) -> &Address {
        self.client().address()
    }

    /// The way there, which a later reader may share.
    pub fn client(&self) -> &Arc<Client> {
        &self.engine.view.client
    }

    /// The archives that write to it, by name.
    pub fn writers(&self) -> &[WriterState] {
        &self.roster.writers
    }

    /// Whether a new reader would be no better. It would not while the cluster does not answer.
    pub fn is_current(&self) -> bool {
        let is_overtaken = !self.roster.is_at_rest() && self.opened.elapsed() > FRESH_FOR;
        if is_overtaken || self.engine.view.is_lost() {
            return false;
        }
        let deadline = Some(Instant::now() + ROSTER_TIME);
        match Roster::read(self.client(), self.client().name(), deadline) {
            Ok(now) => now.as_ref() == Some(&self.roster),
            Err(_) => true,
        }
    }

    /// The number of records.
    pub fn record_count(&self) -> Result<u64> {
        Ok(self.engine.record_count()? as u64)
    }

    /// How many records there are of each sort.
    pub fn census(&self) -> Result<Census> {
        self.engine.census()
    }

    /// The size of one copy of each shard.
    pub fn bytes(&self) -> Result<u64> {
        let path = format!("{}/_stats/store", self.client().name());
        let stats: Value = self.client().call(&Request::new(Method::GET, path))?;
        let bytes = stats["_all"]["primaries"]["store"]["size_in_bytes"].as_u64();
        bytes.ok_or_else(|| damaged("it has no size"))
    }

    /// The ids that took the places of these, at any remove.
    pub fn successors(&self, ids: &[Id]) -> Result<Vec<Id>> {
        self.engine.successors(ids)
    }
}
