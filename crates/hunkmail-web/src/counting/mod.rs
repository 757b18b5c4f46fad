//! The numbers on the site. Each comes with a query, and is what `search --count` prints for it.

mod examples;
mod facets;
mod folders;
mod memory;
mod overview;
mod periods;
pub mod terms;

pub use facets::{Facets, Figure, Share};
pub use memory::Counts;
pub use overview::Overview;
