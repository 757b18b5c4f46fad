//! The second engine: an archive's records in OpenSearch, where any number of machines read and
//! write them.
//!
//! A [`ClusterWriter`] brings the cluster in line with the records that its own archive has read.
//! A [`ClusterEngine`] runs plans on them: OpenSearch narrows, and the matcher decides. `stored/`
//! has the documents that both use, and `net/` the requests.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

mod error;
mod net;
mod read;
mod stored;
mod write;

pub use error::Error;
pub use net::address::Address;
pub use net::client::Client;
pub use read::engine::ClusterEngine;
pub use read::point::release_all_points;
pub use stored::claim::NameClaim;
pub use stored::meta::WriterState;
pub use write::claim_store::ClaimStore;
pub use write::report::ClusterEvent;
pub use write::writer::{ClusterMismatch, ClusterWriter, WriteScope};
