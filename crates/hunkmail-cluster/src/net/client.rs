//! Requests: sent to one node after another, and repeated while the cause may pass.
//!
//! A request whose reply is lost is sent again, so each must be safe to do twice.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{self, Method};
use ureq::{Agent, Timeout};

use super::address::Address;
use super::credentials::Credentials;
use super::fault::{Fault, shortened};
use super::reply::SearchReply;
use crate::error::{Error, Result};

const CONNECT_TIME: Duration = Duration::from_secs(3);
/// Until a node has answered once, so that a silent one is soon given up.
const FIRST_REPLY_TIME: Duration = Duration::from_secs(10);
const REPLY_TIME: Duration = Duration::from_secs(180);
/// Time enough to notice a dead node, elect a manager and promote replicas.
const READER_RETRY_TIME: Duration = Duration::from_secs(20);
const WRITER_RETRY_TIME: Duration = Duration::from_secs(120);
const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const IDLE_CONNECTIONS: usize = 64;

/// Every read has this parameter. Under segment replication a replica lags behind what has been
/// written and refreshed, and nothing in its answer says so.
pub(crate) const FROM_PRIMARIES: &str = "preference=_primary";

/// The way to one archive in one cluster. It uses no proxy, and follows no redirect.
pub struct Client {
    address: Address,
    credentials: Option<Credentials>,
    agent: Agent,
    retry_time: Duration,
    /// The node to ask first.
    preferred_node: AtomicUsize,
    has_had_reply: AtomicBool,
    refused_bytes: AtomicUsize,
}

pub(crate) struct Request {
    method: Method,
    /// Made of checked names and fixed words. Text from a query or a mail is only in the body.
    path: String,
    body: Vec<u8>,
    content_type: &'static str,
    pub deadline: Option<Instant>,
}

impl Request {
    pub fn new(method: Method, path: String) -> Request {
        Request {
            method,
            path,
            body: Vec::new(),
            content_type: "application/json",
            deadline: None,
        }
    }

    pub fn json(method: Method, path: String, body: &Value) -> Request {
        Request {
            body: serde_json::to_vec(body).expect("a JSON value can be written"),
            ..Request::new(method, path)
        }
    }

    pub fn lines(path: String, body: Vec<u8>) -> Request {
        Request {
            body,
            content_type: "application/x-ndjson",
            ..Request::new(Method::POST, path)
        }
    }
}

impl Client {
    /// Takes the credentials from the environment. It connects to nothing yet.
    pub fn for_reading(address: Address) -> Result<Arc<Client>> {
        Client::new(address, READER_RETRY_TIME)
    }

    /// The same, but it waits longer for a cluster that is unwell.
    pub fn for_writing(address: Address) -> Result<Arc<Client>> {
        Client::new(address, WRITER_RETRY_TIME)
    }

    fn new(address: Address, retry_time: Duration) -> Result<Arc<Client>> {
        let credentials = Credentials::from_environment()?;
        if credentials.is_some() && !address.is_private {
            let fault = format!("credentials would travel in the clear to {address}; use https");
            return Err(Error::Setting(fault));
        }
        let config = hunkmail_http::settings(address.has_tls())
            .max_idle_connections(IDLE_CONNECTIONS)
            .max_idle_connections_per_host(IDLE_CONNECTIONS)
            .timeout_connect(Some(CONNECT_TIME));
        Ok(Arc::new(Client {
            preferred_node: fastrand::usize(..address.nodes.len()).into(),
            address,
            credentials,
            agent: config.build().into(),
            retry_time,
            has_had_reply: false.into(),
            refused_bytes: usize::MAX.into(),
        }))
    }

    /// Where it leads.
    pub fn address(&self) -> &Address {
        &self.address
    }

    pub(crate) fn name(&self) -> &str {
        &self.address.name
    }

    /// The size of the smallest request that was too large.
    pub(crate) fn refused_bytes(&self) -> usize {
        self.refused_bytes.load(Relaxed)
    }

    /// Repeats `attempt` while the cluster is unwell, with growing pauses.
    pub(crate) fn with_retries<T>(
        &self,
        deadline: Option<Instant>,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut first_failure = None;
        let mut pause = FIRST_PAUSE;
        loop {
            let error = match attempt() {
                Err(error @ Error::Unwell { .. }) => error,
                outcome => return outcome,
            };
            if deadline.is_some_and(|deadline| Instant::now() + pause > deadline) {
                return Err(Error::TimedOut);
            }
            if first_failure.get_or_insert_with(Instant::now).elapsed() > self.retry_time {
                return Err(error);
            }
            // Writers that collided should not come back together.
            thread::sleep(pause.mul_f32(0.5 + fastrand::f32() / 2.0));
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    /// The reply to a request that must succeed.
    pub(crate) fn call<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.ask(request)?.map_err(|fault| self.refusal(&fault))
    }

    /// The reply, or a fault that will not pass.
    pub(crate) fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<Result<T, Fault>> {
        self.with_retries(request.deadline, || self.ask_once(request))
    }

    /// One attempt at a search, which fails unless every shard did all its work.
    pub(crate) fn search_once(&self, request: &Request) -> Result<Result<SearchReply, Fault>> {
        let reply = self.ask_once::<SearchReply>(request)?;
        match reply.as_ref().ok().and_then(SearchReply::shortfall) {
            Some(shortfall) => Err(self.unwell(shortfall)),
            None => Ok(reply),
        }
    }

    pub(crate) fn ask_once<T: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> Result<Result<T, Fault>> {
        let (status, body) = self.exchange_with_any_node(request)?;
        if (200..300).contains(&status) {
            return match serde_json::from_slice(&body) {
                Ok(reply) => Ok(Ok(reply)),
                Err(cause) => {
                    Err(self.unreachable(format!("its reply is not OpenSearch's: {cause}")))
                }
            };
        }
        let fault = Fault::of_response(status, &body);
        if fault.is_transient() {
            self.preferred_node.fetch_add(1, Relaxed);
            return Err(self.unwell(fault.describe()));
        }
        match status {
            401 | 403 => Err(self.refusal(&fault)),
            413 => {
                let bytes = request.body.len();
                self.refused_bytes.fetch_min(bytes, Relaxed);
                let cluster = self.address.to_string();
                Err(Error::TooLarge { cluster, bytes })
            }
            _ => Ok(Err(fault)),
        }
    }

    fn exchange_with_any_node(&self, request: &Request) -> Result<(u16, Vec<u8>)> {
        let nodes = &self.address.nodes;
        let first = self.preferred_node.load(Relaxed);
        let mut causes = BTreeSet::new();
        let mut is_any_listening = false;
        for number in first..first + nodes.len() {
            match self.exchange(&nodes[number % nodes.len()], request) {
                Ok(response) => {
                    self.preferred_node.store(number, Relaxed);
                    self.has_had_reply.store(true, Relaxed);
                    return Ok(response);
                }
                Err(_) if request.deadline.is_some_and(|end| Instant::now() >= end) => {
                    // If the node is silent, the next request should not wait for it too.
                    self.preferred_node.store(number + 1, Relaxed);
                    return Err(Error::TimedOut);
                }
                Err(error) => {
                    is_any_listening |= has_broken_off(&error);
                    causes.insert(error.to_string());
                }
            }
        }
        let cause = Vec::from_iter(causes).join("; ");
        if is_any_listening && self.has_had_reply.load(Relaxed) {
            return Err(self.unwell(cause));
        }
        Err(self.unreachable(cause))
    }

    fn exchange(&self, node: &str, request: &Request) -> Result<(u16, Vec<u8>), ureq::Error> {
        let mut builder = http::Request::builder()
            .method(&request.method)
            .uri(format!("{node}/{}", request.path))
            .header(CONTENT_TYPE, request.content_type);
        if let Some(credentials) = &self.credentials {
            builder = builder.header(AUTHORIZATION, &credentials.authorization);
        }
        let time = match request.deadline {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None if self.has_had_reply.load(Relaxed) => REPLY_TIME,
            None => FIRST_REPLY_TIME,
        };
        let unconfigured = builder.body(request.body.as_slice())?;
        let config = self.agent.configure_request(unconfigured);
        let mut response = self.agent.run(config.timeout_global(Some(time)).build())?;
        let body = response.body_mut().with_config().read_to_vec()?;
        Ok((response.status().as_u16(), body))
    }

    pub(crate) fn unwell(&self, cause: String) -> Error {
        Error::Unwell {
            cluster: self.address.to_string(),
            cause: self.printable(cause),
        }
    }

    pub(crate) fn refusal(&self, fault: &Fault) -> Error {
        let cluster = self.address.to_string();
        let cause = self.printable(fault.describe());
        match fault.status {
            401 => Error::Denied { cluster, cause },
            403 => Error::Forbidden { cluster, cause },
            _ => Error::Refused { cluster, cause },
        }
    }

    fn unreachable(&self, cause: String) -> Error {
        Error::Unreachable {
            cluster: self.address.to_string(),
            cause: self.printable(cause),
        }
    }

    pub(crate) fn printable(&self, cause: String) -> String {
        match &self.credentials {
            Some(credentials) => shortened(&credentials.blank_out(cause)),
            None => shortened(&cause),
        }
    }
}

/// Does the work for all items, or for each half of them if that makes too large a request.
pub(crate) fn in_halves<'a, T>(
    items: &'a [T],
    work: &mut dyn FnMut(&'a [T]) -> Result<()>,
) -> Result<()> {
    match work(items) {
        Err(Error::TooLarge { .. }) if items.len() > 1 => {
            let (first, second) = items.split_at(items.len() / 2);
            in_halves(first, work)?;
            in_halves(second, work)
        }
        outcome => outcome,
    }
}

/// Whether the node took the connection, as opposed to not being there.
fn has_broken_off(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Timeout(phase) => !matches!(phase, Timeout::Connect | Timeout::Resolve),
        ureq::Error::Io(cause) => matches!(
            cause.kind(),
            ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe
                | ErrorKind::UnexpectedEof
        ),
        ureq::Error::Protocol(_) => true,
        _ => false,
    }
}
