//! What OpenSearch says when a request, or one item of it, fails.

use serde::Deserialize;
use serde_json::Value;

/// A page from a proxy is cut to this.
const MAX_CAUSE_CHARS: usize = 400;

/// The causes that end when a node returns or a replica takes over, whatever their status.
const TRANSIENT_CAUSES: [&str; 12] = [
    "circuit_breaking_exception",
    "cluster_manager_not_discovered_exception",
    "connect_transport_exception",
    "illegal_index_shard_state_exception",
    "no_shard_available_action_exception",
    "node_closed_exception",
    "node_disconnected_exception",
    "node_not_connected_exception",
    "rejected_execution_exception",
    "search_context_missing_exception",
    "shard_not_found_exception",
    "unavailable_shards_exception",
];

#[derive(Debug)]
pub struct Fault {
    pub status: u16,
    /// The outermost first.
    causes: Vec<FaultCause>,
}

#[derive(Debug, PartialEq)]
struct FaultCause {
    kind: String,
    reason: String,
}

impl Fault {
    /// From the body of a response that failed as a whole.
    pub fn of_response(status: u16, body: &[u8]) -> Fault {
        #[derive(Deserialize)]
        struct Body {
            error: Value,
        }
        match serde_json::from_slice::<Body>(body) {
            Ok(body) => Fault::new(status, &body.error),
            Err(_) => Fault::new(status, &String::from_utf8_lossy(body).trim().into()),
        }
    }

    pub fn new(status: u16, error: &Value) -> Fault {
        let mut causes = Vec::new();
        if let Some(reason) = error.as_str() {
            causes.push(FaultCause {
                kind: format!("status {status}"),
                reason: reason.into(),
            });
        }
        gather_causes(error, &mut causes);
        Fault { status, causes }
    }

    pub fn has(&self, kind: &str) -> bool {
        self.causes.iter().any(|cause| cause.kind == kind)
    }

    pub fn is_transient(&self) -> bool {
        hunkmail_http::is_unavailable(self.status)
            || TRANSIENT_CAUSES.iter().any(|kind| self.has(kind))
    }

    /// The outermost and the innermost cause.
    pub fn describe(&self) -> String {
        let words = |cause: &FaultCause| format!("{}: {}", cause.kind, cause.reason);
        match self.causes.as_slice() {
            [] => format!("status {}", self.status),
            [only] => words(only),
            [first, .., last] => format!("{} ({})", words(last), first.kind),
        }
    }
}

pub fn shortened(cause: &str) -> String {
    cause.chars().take(MAX_CAUSE_CHARS).collect()
}

/// Causes nest under `caused_by`, `root_cause` and `failed_shards`.
fn gather_causes(value: &Value, causes: &mut Vec<FaultCause>) {
    if let Some(kind) = value["type"].as_str() {
        let cause = FaultCause {
            kind: kind.into(),
            reason: value["reason"].as_str().unwrap_or_default().into(),
        };
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    let inner: Vec<_> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) => members.values().collect(),
        _ => return,
    };
    for value in inner {
        gather_causes(value, causes);
    }
}

#[cfg(test)]
mod tests {
    use super::Fault;

    #[test]
    fn a_cause_at_any_depth_decides_whether_to_try_again() {
        let lost = r#"{"error":{"type":"phase","reason":"all shards failed","failed_shards":
            [{"reason":{"type":"node_not_connected_exception","reason":"gone"}}]}}"#;
        for (status, body, is_transient, words) in [
            (
                500,
                lost,
                true,
                "node_not_connected_exception: gone (phase)",
            ),
            (400, r#"{"error":{"type":"a","reason":"b"}}"#, false, "a: b"),
            (429, r#"{"error":{}}"#, true, "status 429"),
            (502, "<p>down\n", true, "status 502: <p>down"),
        ] {
            let fault = Fault::of_response(status, body.as_bytes());
            assert_eq!(fault.is_transient(), is_transient, "{body}");
            assert_eq!(fault.describe(), words);
        }
    }
}
