//! The archive as one of a cluster's writers.
//!
//! It reads its sources into its own index as ever, so the ledger, the copies, the aliases and the
//! upgrades are the same. What that index holds is then its share of the cluster.

pub mod holdings;
pub mod identity;
pub mod outlet;
