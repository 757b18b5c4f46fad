//! The numbers on the site. Each comes with a query, and is what `search --count` prints for it.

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
