//! The settings and the source list, which lie in `data/` beside the mail.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::repositories::RepositorySettings;
use crate::disk::files;
use crate::error::{AtPath, Error, Result};

pub const SETTINGS_FILE: &str = "hunkmail.toml";
pub const SOURCES_FILE: &str = "sources.toml";

pub const DEFAULT_SETTINGS: &str = "\
# hunkmail's settings. This file also marks the folder above it as an archive.

# Files to leave out, as globs on the whole path.
# exclude = [\"*.pdf\", \"*/attachments/*\"]

# A long `index` saves its progress each time it has read this much mail.
# checkpoint_kib = 262144

# The index is closed to users who cannot read all its mail, and delivered mail is yours alone.
# This opens both, as for a web server's account: to their \"group\", or to \"everyone\".
# shared = \"group\"

# Search in OpenSearch, and send the records there. Several nodes may be named, with commas between.
# cluster = \"http://localhost:9200/mail\"

# This archive's name among the cluster's writers. Without it, the name is HOST:FOLDER.
# writer = \"kernel-lists\"
";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    exclude: Vec<String>,
    checkpoint_kib: u64,
    shared: Shared,
    // Whoever chooses the engine reads these two.
    #[serde(rename = "cluster")]
    _cluster: IgnoredAny,
    #[serde(rename = "writer")]
    _writer: IgnoredAny,
}

impl Default for SettingsFile {
    fn default() -> Self {
        SettingsFile {
            exclude: Vec::new(),
            checkpoint_kib: 256 << 10,
            shared: Shared::No,
            _cluster: IgnoredAny,
            _writer: IgnoredAny,
        }
    }
}

/// Who is meant to read the archive, whoever may read its sources.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shared {
    No,
    Group,
    Everyone,
}

pub struct Settings {
    pub shared: Shared,
    pub exclude: GlobSet,
    pub checkpoint_bytes: u64,
}

impl Settings {
    pub fn load(data: &Path) -> Result<Settings> {
        let path = data.join(SETTINGS_FILE);
        let file: SettingsFile = read_toml(&path)?;
        let exclude = glob_set(&file.exclude).map_err(|error| Error::Settings {
            path,
            cause: error.to_string(),
        })?;
        Ok(Settings {
            shared: file.shared,
            exclude,
            checkpoint_bytes: file.checkpoint_kib.saturating_mul(1024).max(1),
        })
    }
}

fn glob_set(globs: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(Glob::new(glob)?);
    }
    set.build()
}

/// The paths that were given to `index`. One inside the archive is relative, so that the archive
/// can move.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceList {
    pub paths: Vec<PathBuf>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub repositories: BTreeMap<PathBuf, RepositorySettings>,
}

impl SourceList {
    pub fn load(data: &Path) -> Result<SourceList> {
        read_toml(&data.join(SOURCES_FILE))
    }

    pub fn save(&self, data: &Path) -> Result<()> {
        let path = data.join(SOURCES_FILE);
        let text = toml::to_string_pretty(self).map_err(|error| Error::Settings {
            path: path.clone(),
            cause: error.to_string(),
        })?;
        files::replace(&path, text.as_bytes()).at(&path)
    }
}

pub fn read_toml<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let text = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            return Err(Error::Settings {
                path: path.into(),
                cause: "it is not UTF-8 text".into(),
            });
        }
        text => text.at(path)?,
    };
    toml::from_str(&text).map_err(|error| Error::Settings {
        path: path.into(),
        cause: without_its_line(&error, &text),
    })
}

/// The error would quote the line, and an address there may hold a password.
fn without_its_line(error: &toml::de::Error, text: &str) -> String {
    let Some(span) = error.span() else {
        return error.message().into();
    };
    let before = text.bytes().take(span.start);
    let line = 1 + before.filter(|byte| *byte == b'\n').count();
    format!("line {line}: {}", error.message())
}
