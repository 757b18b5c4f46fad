//! The archive's folder, and the files under `data/` that must outlive every index: the settings,
//! the source list, delivered mail, and what keeps old ids working.

pub mod aliases;
pub mod delivery;
pub mod id_log;
pub mod layout;
pub mod privacy;
pub mod repositories;
pub mod settings;
pub mod text_file;
