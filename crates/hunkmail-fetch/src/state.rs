//! The hidden file in a mirror's folder, which says where its files came from and how fresh they
//! are. The names of the fields are its format.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::month::Month;

const STATE_FILE: &str = ".mirror.json";
const DRAFT_FILE: &str = ".mirror.json.part";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub url: String,
    pub since: Option<Month>,
    /// By their names in the folder.
    pub files: BTreeMap<String, Fetched>,
}

/// What is known of one file or repository.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fetched {
    #[serde(flatten)]
    pub version: Version,
    /// When the server was last asked, in seconds since 1970.
    pub checked: i64,
    /// The server had no mail, so there is no file.
    pub is_empty: bool,
}

/// What a server calls one state of a file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub etag: Option<String>,
    pub modified: Option<String>,
}

impl State {
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(STATE_FILE).exists()
    }

    /// `None` if the folder is no mirror.
    pub fn load(folder: &Path) -> Result<Option<State>> {
        let path = folder.join(STATE_FILE);
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) => match cause.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => return Ok(None),
                _ => return Err(Error::Io { path, cause }),
            },
        };
        match serde_json::from_slice(&bytes) {
            Ok(state) => Ok(Some(state)),
            Err(error) => Err(Error::Io {
                path,
                cause: error.into(),
            }),
        }
    }

    /// Replaces the file in one step, so that a kill leaves the old state or the new.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(STATE_FILE);
        let draft = folder.join(DRAFT_FILE);
        self.write_to(&draft).map_err(Error::at(&path))?;
        fs::rename(&draft, &path).map_err(Error::at(&path))
    }

    fn write_to(&self, path: &Path) -> io::Result<()> {
        fs::write(path, serde_json::to_vec_pretty(self)?)?;
        File::open(path)?.sync_data()
    }
}

impl Fetched {
    pub fn just_now(version: Version) -> Fetched {
        Fetched {
            version,
            checked: Utc::now().timestamp(),
            is_empty: false,
        }
    }
}

impl Version {
    pub fn is_unknown(&self) -> bool {
        self.etag.is_none() && self.modified.is_none()
    }

    /// What promises the same bytes, as `If-Range` needs. A weak tag (`W/"…"`) does not.
    pub fn strong_validator(&self) -> Option<&str> {
        match &self.etag {
            Some(etag) if !etag.starts_with("W/") => Some(etag),
            _ => self.modified.as_deref(),
        }
    }
}
