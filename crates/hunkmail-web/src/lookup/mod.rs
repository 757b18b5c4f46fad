//! From an address to what it names. A page and its twin in the API share each of these.

pub mod files;
pub mod hits;
pub mod person;
pub mod queue;
pub mod versions;
