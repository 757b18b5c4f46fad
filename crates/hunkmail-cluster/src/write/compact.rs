//! Has OpenSearch merge an index after a large write, which leaves a third of its size.
//!
//! Even without `_source`, OpenSearch keeps each document as it was sent, to replay it to a replica
//! that falls behind. That copy is twice as large as all the rest. It goes only in a merge, and only
//! once no replica's *retention lease* asks for it. Left alone, the latest gigabytes are never merged.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use ureq::http::Method;

use super::indexes::ClusterIndex;
use crate::error::Result;
use crate::net::client::Request;

/// Fewer records waste less than 200 MB, which is not worth the wait.
const FEWEST_RECORDS: u64 = 20_000;
/// OpenSearch moves the leases on every 30 seconds, and no setting changes that.
const LONGEST_WAIT: Duration = Duration::from_secs(35);
const WAITING_STEP: Duration = Duration::from_secs(1);
/// OpenSearch's own merges make no larger segment.
const SEGMENT_BYTES: u64 = 5 << 30;

#[derive(Deserialize)]
struct StatsReply {
    indices: BTreeMap<String, IndexStats>,
}

#[derive(Deserialize)]
struct IndexStats {
    /// For each shard, its primary and its replicas.
    shards: BTreeMap<String, Vec<ShardStats>>,
}

#[derive(Deserialize)]
struct ShardStats {
    store: StoreStats,
    seq_no: SequenceStats,
    retention_leases: Leases,
}

#[derive(Deserialize)]
struct StoreStats {
    size_in_bytes: u64,
}

#[derive(Deserialize)]
struct SequenceStats {
    max_seq_no: i64,
}

#[derive(Deserialize)]
struct Leases {
    leases: Vec<Lease>,
}

#[derive(Deserialize)]
struct Lease {
    retaining_seq_no: i64,
}

impl ShardStats {
    fn retains_writes(&self) -> bool {
        let mut leases = self.retention_leases.leases.iter();
        leases.any(|lease| lease.retaining_seq_no <= self.seq_no.max_seq_no)
    }
}

/// Whether a write was large enough. A merge costs as much as sending half of the index again.
pub fn is_due(written: u64, count_records: impl FnOnce() -> Result<u64>) -> bool {
    written >= FEWEST_RECORDS && count_records().is_ok_and(|records| 2 * written >= records)
}

/// Returns once the merge has begun. Readers and writers go on during it.
pub fn start(target: &ClusterIndex) -> Result<()> {
    let ClusterIndex { client, index } = target;
    let give_up = Instant::now() + LONGEST_WAIT;
    let mut shards = shard_stats(target)?;
    while shards.iter().any(ShardStats::retains_writes) && Instant::now() < give_up {
        thread::sleep(WAITING_STEP);
        shards = shard_stats(target)?;
    }
    let largest = shards.iter().map(|shard| shard.store.size_in_bytes).max();
    let segments = 1 + largest.unwrap_or(0) / SEGMENT_BYTES;
    let merge = format!("_forcemerge?max_num_segments={segments}&wait_for_completion=false");
    // What came after the last flush is kept for replay too.
    for action in ["_flush", &merge] {
        client.call::<Value>(&Request::new(Method::POST, format!("{index}/{action}")))?;
    }
    Ok(())
}

fn shard_stats(target: &ClusterIndex) -> Result<Vec<ShardStats>> {
    let path = format!("{}/_stats/store?level=shards", target.index);
    let reply: StatsReply = target.client.call(&Request::new(Method::GET, path))?;
    let indices = reply.indices.into_values();
    let shards = indices.flat_map(|index| index.shards.into_values());
    Ok(shards.flatten().collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_write_of_much_of_a_large_index_is_worth_a_merge() {
        for (written, records, want) in [
            (19_999, 19_999, false),
            (20_000, 20_000, true),
            (20_000, 40_000, true),
            (20_000, 40_001, false),
        ] {
            assert_eq!(is_due(written, || Ok(records)), want, "{records}");
        }
    }

    #[test]
    fn a_shard_retains_writes_until_every_lease_is_past_the_last() {
        for (leases, want) in [([8, 8], false), ([8, 7], true), ([0, 8], true)] {
            let shard = json!({
                "store": {"size_in_bytes": 1},
                "seq_no": {"max_seq_no": 7},
                "retention_leases": {"leases": leases.map(|at| json!({"retaining_seq_no": at}))},
            });
            let shard: ShardStats = serde_json::from_value(shard).unwrap();
            assert_eq!(shard.retains_writes(), want, "{leases:?}");
        }
    }
}
