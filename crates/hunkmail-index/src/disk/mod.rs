//! Files that survive kills and reveal damage. Nothing here knows what they hold.

pub mod blobs;
pub mod checked;
pub mod files;
pub mod folder;
pub mod generation;
pub mod table;
