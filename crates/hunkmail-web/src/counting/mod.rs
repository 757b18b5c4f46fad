//! The numbers on the site: the chart, the filters and the front page's figures.
//!
//! Each comes with a query, and is what `search --count` prints for it, so that no link promises
//! another number of hits than it gives. `terms` writes those queries.

mod cache;
mod examples;
mod facets;
mod folders;
mod overview;
mod periods;
pub mod terms;

pub use cache::CountCache;
pub use facets::{Facet, Facets, Figure};
pub use overview::Overview;
