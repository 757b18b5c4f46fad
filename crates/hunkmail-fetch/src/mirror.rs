//! A mirror: one folder of downloads, and a hidden file that says where they came from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use chrono::{Days, NaiveTime, Utc};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::download::{Download, Version};
use crate::http::with_retries;
use crate::site::{self, Item, Volume};
use crate::{Client, Error, Event, Month, Report, Result, git};

const STATE_FILE: &str = ".mirror.json";
/// Mail that is held for moderation joins its month late.
const SETTLING_DAYS: Days = Days::new(7);

/// A web archive and its local copy.
pub struct Mirror {
    folder: PathBuf,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    url: String,
    since: Option<Month>,
    files: BTreeMap<String, Fetched>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Fetched {
    #[serde(flatten)]
    version: Version,
    /// When the server was last asked, in seconds since 1970.
    checked: i64,
    is_empty: bool,
}

/// How many of a mirror's files ended in each way.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Summary {
    pub downloaded: usize,
    pub unchanged: usize,
    pub failed: usize,
}

impl Mirror {
    /// The mirror of this URL under `root`. Nothing is written until the site has answered.
    pub fn of(root: &Path, address: &str) -> Result<Mirror> {
        let refuse = |cause: &str| Error::BadUrl(address.into(), cause.into());
        let url = Url::parse(address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| refuse("not a URL that begins with https:// or http://"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::BadUrl(
                url.host_str().unwrap_or_default().into(),
                "a login in the URL would be stored in the clear".into(),
            ));
        }
        let identity = |url: &str| {
            url.split_once("://")
                .map_or(url, |(_, rest)| rest)
                .trim_end_matches("index.html")
                .trim_end_matches('/')
                .to_string()
        };
        let own = identity(url.as_str());
        let words: Vec<_> = own
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .filter(|word| !word.is_empty())
            .collect();
        let name: String = words
            .join("-")
            .trim_start_matches('.')
            .chars()
            .take(120)
            .collect();
        let known = Mirror::all(root)?
            .into_iter()
            .find(|mirror| identity(&mirror.state.url) == own);
        let mut mirror = known.unwrap_or_else(|| {
            let mut folders = [root.join(&name)]
                .into_iter()
                .chain((2..).map(|number| root.join(format!("{name}-{number}"))));
            Mirror {
                folder: folders
                    .find(|folder| !folder.join(STATE_FILE).exists())
                    .unwrap_or_default(),
                state: State::default(),
            }
        });
        (mirror.state.url, mirror.state.since) = (url.into(), None);
        Ok(mirror)
    }

    /// Every mirror under `root`.
    pub fn all(root: &Path) -> Result<Vec<Mirror>> {
        let mut mirrors = Vec::new();
        for folder in fs::read_dir(root)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            let path = folder.join(STATE_FILE);
            match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(state) => mirrors.push(Mirror { folder, state }),
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => return Err(Error::Io(path, error)),
            }
        }
        mirrors.sort_by(|a, b| a.folder.cmp(&b.folder));
        Ok(mirrors)
    }

    /// The address that the user gave.
    pub fn url(&self) -> &str {
        &self.state.url
    }

    /// Leaves out earlier months, now and in later updates.
    pub fn limit_to(&mut self, since: Month) {
        self.state.since = Some(since);
    }

    /// Downloads what is new or has changed.
    pub fn update(&mut self, client: &Client, report: &mut Report) -> Result<Summary> {
        let url = Url::parse(&self.state.url)
            .map_err(|error| Error::BadUrl(self.state.url.clone(), error.to_string()))?;
        let items = match site::direct_volume(&url) {
            volume if self.state.files.contains_key(&volume.name) => vec![Item::Volume(volume)],
            _ => site::items(client, &url, self.state.since, report)?,
        };
        // Two fetches of one mirror would write the same hidden files.
        let _lock = fs::create_dir_all(&self.folder)
            .and_then(|()| File::open(&self.folder))
            .and_then(|folder| folder.lock().map(|()| folder))
            .map_err(Error::at(&self.folder))?;
        self.save()?;
        let mut summary = Summary::default();
        for (at, item) in items.iter().enumerate() {
            let progress = |report: &mut Report, name: &str, bytes| {
                report(Event::Progress(name, at + 1, items.len(), bytes))
            };
            let changed = match item {
                Item::Volume(volume) => self.update_volume(client, volume, report, &progress),
                Item::Repository {
                    name,
                    url,
                    fingerprint,
                } => {
                    progress(report, name, 0);
                    self.update_repository(client, name, url, fingerprint)
                }
            };
            match changed {
                Ok(true) => summary.downloaded += 1,
                Ok(false) => summary.unchanged += 1,
                // A full disk, or a server that asks for a pause, ends the whole fetch.
                Err(error @ (Error::Io(..) | Error::Status(_, _, Some(_)))) => return Err(error),
                Err(error) if summary.failed >= 2 && error.is_passing() => return Err(error),
                Err(error) => {
                    report(Event::Failed(&error));
                    summary.failed += 1;
                }
            }
        }
        Ok(summary)
    }

    fn update_volume(
        &mut self,
        client: &Client,
        volume: &Volume,
        report: &mut Report,
        progress: &dyn Fn(&mut Report, &str, u64),
    ) -> Result<bool> {
        let path = self.folder.join(&volume.name);
        let known = self
            .state
            .files
            .get(&volume.name)
            .filter(|known| known.is_empty || path.exists())
            .cloned()
            .unwrap_or_default();
        // An export has no version to ask about, so a month is final once it was fetched well after its end.
        let settled = volume.last_month.map(|month| {
            (month.next().first_day() + SETTLING_DAYS)
                .and_time(NaiveTime::MIN)
                .and_utc()
                .timestamp()
        });
        if known.version == Version::default()
            && settled.is_some_and(|settled| known.checked > settled)
        {
            return Ok(false);
        }
        let download = Download {
            client,
            volume,
            path,
            known: known.version,
        };
        let (version, has_changed) = with_retries(report, |report| {
            download.run(&mut |bytes| progress(report, &volume.name, bytes))
        })?;
        let is_empty = !download.path.exists();
        // pipermail links a month as text while it runs, and packed afterwards.
        if let Some(unpacked) = volume
            .name
            .strip_suffix(".gz")
            .filter(|name| !is_empty && self.state.files.remove(*name).is_some())
        {
            let _ = fs::remove_file(self.folder.join(unpacked));
        }
        self.state.files.insert(
            volume.name.clone(),
            Fetched {
                version,
                checked: Utc::now().timestamp(),
                is_empty,
            },
        );
        self.save().map(|()| has_changed)
    }

    fn update_repository(
        &mut self,
        client: &Client,
        name: &str,
        url: &Url,
        fingerprint: &Option<String>,
    ) -> Result<bool> {
        let (path, version) = (
            self.folder.join(name),
            Version {
                etag: fingerprint.clone(),
                modified: None,
            },
        );
        if path.exists()
            && fingerprint.is_some()
            && self
                .state
                .files
                .get(name)
                .is_some_and(|known| known.version == version)
        {
            return Ok(false);
        }
        git::update(client, url, &path)?;
        self.state.files.insert(
            name.into(),
            Fetched {
                version,
                checked: Utc::now().timestamp(),
                is_empty: false,
            },
        );
        self.save().map(|()| true)
    }

    fn save(&self) -> Result<()> {
        let (path, draft) = (
            self.folder.join(STATE_FILE),
            self.folder.join(format!("{STATE_FILE}.part")),
        );
        let write = || -> io::Result<()> {
            fs::write(&draft, serde_json::to_vec_pretty(&self.state)?)?;
            File::open(&draft)?.sync_data()?;
            fs::rename(&draft, &path)
        };
        write().map_err(Error::at(&path))
    }
}
