//! The hidden file in a mirror's folder, which says where its files came from and how fresh they
//! are. The names of the fields are its format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use chrono::Utc;
use hunkmail_sources::mirror::STATE_FILE;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::folder::files::{FileAccess, write_whole};
use crate::listing::MailFile;
use crate::month::Month;
use crate::redacted::has_secret_query;

/// The first release wrote no number, which is read as 0.
const FORMAT: u32 = 1;
/// A download that looks faulty is believed once the server has given nothing better for a day.
const DOUBT_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default, Serialize, Deserialize)]
pub struct MirrorState {
    #[serde(default)]
    format: u32,
    pub url: String,
    pub since: Option<Month>,
    /// By their names in the folder.
    pub files: BTreeMap<String, FetchedFile>,
    /// When each file failed, if its latest try did.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failed: BTreeMap<String, i64>,
    /// Since when each file has come without the mail that the site counts in it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub withheld: BTreeMap<String, i64>,
    /// Those that are still to be downloaded, by their paths in the folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attachments: BTreeMap<String, PendingAttachment>,
}

/// An attachment that a mail links.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PendingAttachment {
    /// Its size, if the mail gives it.
    pub bytes: Option<u64>,
    /// When the server answered that it does not have it. It is asked once more, a day later.
    pub refused: Option<i64>,
    /// When the download last failed in another way.
    pub failed: Option<i64>,
}

impl PendingAttachment {
    pub fn is_due_at(&self, now: i64) -> bool {
        self.refused.is_none_or(|then| is_believed(then, now))
    }

    pub fn last_try(&self) -> Option<i64> {
        self.refused.max(self.failed)
    }
}

/// What is known of one file or repository.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FetchedFile {
    #[serde(flatten)]
    pub version: Validators,
    /// When the server was last asked, in seconds since 1970.
    pub checked: i64,
    /// The server had no mail, so there is no file.
    pub is_empty: bool,
    /// How many mails the server said it had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub announced: Option<u64>,
    /// The digests of the file's mails that the server's copy lacked.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub lacking: BTreeSet<u64>,
    /// When the last mail in the server's copy was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_month: Option<Month>,
    /// Since when each download has looked cut, or like another file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubted_since: Option<i64>,
    /// The attachments that its mails link have been put on the list.
    #[serde(default)]
    pub has_listed_attachments: bool,
}

/// What a server calls one state of a file, so that it can be asked whether that has changed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Validators {
    pub etag: Option<String>,
    pub modified: Option<String>,
}

impl MirrorState {
    pub fn new(url: &str) -> MirrorState {
        MirrorState {
            format: FORMAT,
            url: url.into(),
            ..MirrorState::default()
        }
    }

    /// `None` if the folder is no mirror.
    pub fn load(folder: &Path) -> Result<Option<MirrorState>> {
        let path = folder.join(STATE_FILE);
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) => match cause.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => return Ok(None),
                _ => return Err(Error::Io { path, cause }),
            },
        };
        match serde_json::from_slice(&bytes) {
            Ok(state) => Ok(Some(MirrorState::upgraded(state))),
            Err(error) => Err(Error::Io {
                path,
                cause: io::Error::new(ErrorKind::InvalidData, error),
            }),
        }
    }

    fn upgraded(mut self) -> MirrorState {
        if self.format > 0 {
            return self;
        }
        self.format = FORMAT;
        // That release took an export for whole, even if it was cut or empty.
        for file in self.files.values_mut() {
            if file.version.is_unknown() || file.is_empty {
                file.doubted_since = Some(Utc::now().timestamp());
            }
        }
        // It mirrored all of a public-inbox, whatever search the address had.
        let is_of_inbox = |name: &String| {
            let month = name.strip_suffix(".mbox.gz").map(str::parse::<Month>);
            name.starts_with("inbox/") || name == "inbox.git" || matches!(month, Some(Ok(_)))
        };
        if let Some((list, query)) = self.url.split_once("/?")
            && query.contains("q=")
            && self.files.keys().any(is_of_inbox)
        {
            self.url = format!("{list}/");
        }
        self
    }

    /// What is known of the file, packed or not, unless it is gone from `folder`.
    pub fn known(&self, file: &MailFile, folder: &Path) -> Option<&FetchedFile> {
        for name in [&file.name, &file.other_name()] {
            if let Some(known) = self.files.get(name)
                && (known.is_empty || folder.join(name).exists())
            {
                return Some(known);
            }
        }
        None
    }

    /// Takes over what another run has found out while this one waited for the mirror.
    pub fn catch_up_with(&mut self, latest: MirrorState) {
        *self = MirrorState {
            url: std::mem::take(&mut self.url),
            since: self.since,
            ..latest
        };
    }

    pub fn has_mail(&self) -> bool {
        self.files.values().any(|file| !file.is_empty)
    }

    pub fn has_secret(&self) -> bool {
        self.url.parse().is_ok_and(|url| has_secret_query(&url))
    }

    /// Whether the file's mail has been withheld for so long that it must be hidden on purpose.
    pub fn is_hidden(&self, name: &str) -> bool {
        let since = self.withheld.get(name);
        since.is_some_and(|since| is_believed(*since, Utc::now().timestamp()))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(STATE_FILE);
        let readers = if self.has_secret() {
            FileAccess::Owner
        } else {
            FileAccess::Anyone
        };
        match serde_json::to_vec_pretty(self) {
            Ok(json) => write_whole(&path, &json, readers),
            Err(error) => Err(Error::at(&path)(error.into())),
        }
    }
}

impl FetchedFile {
    pub fn just_now(version: Validators) -> FetchedFile {
        FetchedFile {
            version,
            checked: Utc::now().timestamp(),
            ..FetchedFile::default()
        }
    }

    pub fn is_doubted(&self) -> bool {
        self.doubted_since
            .is_some_and(|since| !is_believed(since, self.checked))
    }
}

fn is_believed(first_answer: i64, latest_answer: i64) -> bool {
    latest_answer.saturating_sub(first_answer) >= DOUBT_SECONDS
}

impl Validators {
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
