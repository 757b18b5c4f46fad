//! The name under which the cluster keeps this archive's share.
//!
//! Two archives of one name would withdraw each other's records. So a copy of a folder must not
//! inherit the name, and an archive that has moved must not silently leave its share behind.

use std::fs;

use crate::archive::Archive;
use crate::disk::files;
use crate::error::{Context, Error, Result};
use crate::settings::ClusterSettings;

const LAST_NAME_FILE: &str = "cluster-writer";
const HOST_NAME_FILE: &str = "/proc/sys/kernel/hostname";

pub fn writer_name(archive: &Archive) -> Result<String> {
    let chosen = ClusterSettings::load(&archive.data())?.writer;
    Ok(chosen.unwrap_or_else(|| name_by_place(archive)))
}

fn name_by_place(archive: &Archive) -> String {
    let host = fs::read_to_string(HOST_NAME_FILE).unwrap_or_default();
    format!("{}:{}", host.trim(), archive.root().display())
}

/// The same for a write. It fails if the name has changed without anyone choosing it.
pub fn claim_writer_name(archive: &Archive) -> Result<String> {
    let path = archive.index_folder().join(LAST_NAME_FILE);
    let then = fs::read_to_string(&path).ok();
    let now = writer_name(archive)?;
    match then {
        Some(then) if then == now => {}
        Some(then) if ClusterSettings::load(&archive.data())?.writer.is_none() => {
            return Err(Error::Renamed { then, now });
        }
        _ => files::replace(&path, now.as_bytes()).at(&path)?,
    }
    Ok(now)
}
