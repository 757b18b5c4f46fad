//! One state of an index, kept by a point in time.
//!
//! A point in time lives on one copy of each shard, so it ends with that copy's node. It also
//! expires. The view then takes a new one, unless the answers would no longer fit together.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::{Value, json};
use ureq::http::Method;

use super::metadata::IndexMetadata;
use super::point::{self, KEEP_ALIVE};
use crate::error::{Error, Result};
use crate::net::client::{Client, Request};
use crate::net::reply::SearchReply;

/// When a view may go on in a later point in time.
pub enum Renewal {
    /// If no writer has run since this metadata was read.
    IfUnchanged(IndexMetadata),
    /// A writer checks again whatever it concludes, so a later state does no harm.
    Always,
}

pub struct IndexView {
    pub client: Arc<Client>,
    index: String,
    renewal: Renewal,
    point: Mutex<Point>,
}

#[derive(Clone)]
struct Point {
    id: String,
    renewals: usize,
    /// No point in time has its state any more.
    is_lost: bool,
}

impl IndexView {
    pub fn open(client: &Arc<Client>, index: &str, renewal: Renewal) -> Result<IndexView> {
        let point = Point {
            id: client.with_retries(None, || point::take(client, index, None))?,
            renewals: 0,
            is_lost: false,
        };
        Ok(IndexView {
            client: client.clone(),
            index: index.into(),
            renewal,
            point: point.into(),
        })
    }

    /// Scores may differ after a renewal, since each copy of a shard has its own statistics.
    pub fn renewals(&self) -> usize {
        self.point().renewals
    }

    /// What the index said of itself when the view was opened. A writer's view does not know.
    pub fn metadata(&self) -> Option<&IndexMetadata> {
        match &self.renewal {
            Renewal::IfUnchanged(metadata) => Some(metadata),
            Renewal::Always => None,
        }
    }

    pub fn is_lost(&self) -> bool {
        self.point().is_lost
    }

    /// The whole answer, or an error.
    pub fn search(&self, mut body: Value, deadline: Option<Instant>) -> Result<SearchReply> {
        if body.get("track_total_hits").is_none() {
            body["track_total_hits"] = false.into();
        }
        let mut has_renewed = false;
        self.client.with_retries(deadline, || {
            let point = self.point().clone();
            if point.is_lost {
                return Err(Error::Changed);
            }
            body["pit"] = json!({"id": point.id, "keep_alive": KEEP_ALIVE});
            let error = match self.client.search_once(&request(&mut body, deadline)) {
                Ok(Ok(found)) => return Ok(found),
                // A lost point in time shows in many ways, and some look like a bad request.
                Ok(Err(fault)) if !has_renewed => self.client.unwell(fault.describe()),
                Ok(Err(fault)) => return Err(self.client.refusal(&fault)),
                Err(error @ Error::Unwell { .. }) => error,
                Err(error) => return Err(error),
            };
            if !self.is_sound(&point, deadline)? {
                self.renew(&point, deadline)?;
            }
            has_renewed = true;
            Err(error)
        })
    }

    /// Tells a point in time that is lost from a search that failed for reasons of its own.
    fn is_sound(&self, point: &Point, deadline: Option<Instant>) -> Result<bool> {
        let mut body = json!({"pit": {"id": point.id}, "size": 0, "track_total_hits": false});
        let request = request(&mut body, deadline);
        match self.client.search_once(&request) {
            Ok(outcome) => Ok(outcome.is_ok()),
            Err(Error::Unwell { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn renew(&self, failed: &Point, deadline: Option<Instant>) -> Result<()> {
        let mut point = self.point();
        if point.renewals != failed.renewals {
            return Ok(());
        }
        let id = point::take(&self.client, &self.index, deadline)?;
        // The metadata comes second, so that no write can hide between the two.
        let is_same = self.has_same_records(deadline);
        if !matches!(is_same, Ok(true)) {
            point::release(&self.client, &id);
            point.is_lost = !is_same?;
            return Err(Error::Changed);
        }
        point::release(&self.client, &std::mem::replace(&mut point.id, id));
        point.renewals += 1;
        Ok(())
    }

    fn has_same_records(&self, deadline: Option<Instant>) -> Result<bool> {
        let Renewal::IfUnchanged(then) = &self.renewal else {
            return Ok(true);
        };
        let now = IndexMetadata::read(&self.client, &self.index, deadline)?;
        Ok(then.is_at_rest() && now.as_ref() == Some(then))
    }

    fn point(&self) -> MutexGuard<'_, Point> {
        self.point.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for IndexView {
    fn drop(&mut self) {
        point::release(&self.client, &self.point().id);
    }
}

fn request(body: &mut Value, deadline: Option<Instant>) -> Request {
    if let Some(deadline) = deadline {
        let left = deadline.saturating_duration_since(Instant::now());
        body["timeout"] = format!("{}ms", left.as_millis() + 1).into();
    }
    let mut request = Request::json(Method::POST, "_search".into(), body);
    request.deadline = deadline;
    request
}
