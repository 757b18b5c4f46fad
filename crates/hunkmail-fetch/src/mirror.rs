//! A mirror: one folder of downloads from one web archive. It decides which of the archive's files
//! to ask for, and which failures end a fetch.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use chrono::{Days, NaiveTime};
use url::Url;

use crate::download::{Change, Download};
use crate::error::{Error, Result};
use crate::event::{Event, Report};
use crate::http::Client;
use crate::item::{Item, Repository, Volume};
use crate::month::Month;
use crate::retry::with_retries;
use crate::state::{Fetched, State, Version};
use crate::{address, git, site};

/// Mail that is held for moderation joins its month late.
const SETTLING_DAYS: Days = Days::new(7);
/// After this many failed files, one more failure of the connection ends the fetch.
const TOLERATED_FAILURES: usize = 2;

/// A web archive and its local copy.
pub struct Mirror {
    folder: PathBuf,
    state: State,
}

/// How many of a mirror's files ended in each way.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Summary {
    pub downloaded: usize,
    pub unchanged: usize,
    pub failed: usize,
}

/// Which of the mirror's files is being fetched.
#[derive(Clone, Copy)]
struct Step {
    number: usize,
    total: usize,
}

impl Step {
    fn progress(self, name: &str, bytes: u64) -> Event<'_> {
        Event::Progress {
            name,
            number: self.number,
            total: self.total,
            bytes,
        }
    }
}

impl Mirror {
    /// The mirror of this URL under `root`. Nothing is written until the site has answered.
    pub fn of(root: &Path, address: &str) -> Result<Mirror> {
        let url = address::parse(address)?;
        let identity = address::identity(url.as_str());
        let known = Mirror::all(root)?
            .into_iter()
            .find(|mirror| address::identity(mirror.url()) == identity);
        let mut mirror = match known {
            Some(mirror) => mirror,
            None => Mirror {
                folder: unused_folder(root, &address::folder_name(url.as_str())),
                state: State::default(),
            },
        };
        // The latest command decides the URL's spelling and the first month.
        mirror.state.url = url.into();
        mirror.state.since = None;
        Ok(mirror)
    }

    /// Every mirror under `root`.
    pub fn all(root: &Path) -> Result<Vec<Mirror>> {
        let Ok(entries) = fs::read_dir(root) else {
            return Ok(Vec::new());
        };
        let mut mirrors = Vec::new();
        for entry in entries.flatten() {
            let folder = entry.path();
            if let Some(state) = State::load(&folder)? {
                mirrors.push(Mirror { folder, state });
            }
        }
        mirrors.sort_by(|a, b| a.folder.cmp(&b.folder));
        Ok(mirrors)
    }

    /// The address that the user gave.
    pub fn url(&self) -> &str {
        &self.state.url
    }

    /// Leaves out earlier months, in this update and in later ones.
    pub fn limit_to(&mut self, since: Month) {
        self.state.since = Some(since);
    }

    /// Downloads what is new or has changed.
    pub fn update(&mut self, client: &Client, report: &mut Report) -> Result<Summary> {
        let items = self.items(client, report)?;
        let _lock = self.lock().map_err(Error::at(&self.folder))?;
        self.state.save(&self.folder)?;

        let mut summary = Summary::default();
        for (position, item) in items.iter().enumerate() {
            let step = Step {
                number: position + 1,
                total: items.len(),
            };
            let updated = match item {
                Item::Volume(volume) => self.update_volume(client, volume, step, report),
                Item::Repository(repository) => {
                    report(step.progress(&repository.name, 0));
                    self.update_repository(client, repository)
                }
            };
            match updated {
                Ok(Change::Downloaded) => summary.downloaded += 1,
                Ok(Change::Unchanged) => summary.unchanged += 1,
                Err(error) if ends_the_fetch(&error, &summary) => return Err(error),
                Err(error) => {
                    report(Event::Failed(&error));
                    summary.failed += 1;
                }
            }
        }
        Ok(summary)
    }

    fn items(&self, client: &Client, report: &mut Report) -> Result<Vec<Item>> {
        let url = Url::parse(self.url()).map_err(|error| Error::bad_url(self.url(), error))?;
        // A URL that is known to be one file needs no request to find that out.
        let direct = Volume::direct(&url);
        if self.state.files.contains_key(&direct.name) {
            return Ok(vec![Item::Volume(direct)]);
        }
        site::items(client, &url, self.state.since, report)
    }

    /// Two fetches of one mirror would write the same hidden files.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let folder = File::open(&self.folder)?;
        folder.lock()?;
        Ok(folder)
    }

    fn update_volume(
        &mut self,
        client: &Client,
        volume: &Volume,
        step: Step,
        report: &mut Report,
    ) -> Result<Change> {
        let path = self.folder.join(&volume.name);
        let known = match self.state.files.get(&volume.name) {
            Some(known) if known.is_empty || path.exists() => known.clone(),
            _ => Fetched::default(),
        };
        if is_final(volume, &known) {
            return Ok(Change::Unchanged);
        }

        let download = Download {
            client,
            volume,
            path: &path,
            known: &known.version,
        };
        let finished = with_retries(report, |report| {
            download.run(&mut |bytes| report(step.progress(&volume.name, bytes)))
        })?;

        let mut fetched = Fetched::just_now(finished.version);
        if path.exists() {
            self.remove_unpacked_twin(&volume.name);
        } else {
            fetched.is_empty = true;
        }
        self.remember(&volume.name, fetched)?;
        Ok(finished.change)
    }

    /// pipermail links `2024-June.txt` while the month runs, and `2024-June.txt.gz` afterwards.
    fn remove_unpacked_twin(&mut self, name: &str) {
        if let Some(unpacked) = name.strip_suffix(".gz")
            && self.state.files.remove(unpacked).is_some()
        {
            let _ = fs::remove_file(self.folder.join(unpacked));
        }
    }

    fn update_repository(&mut self, client: &Client, repository: &Repository) -> Result<Change> {
        let path = self.folder.join(&repository.name);
        let version = Version {
            etag: repository.fingerprint.clone(),
            modified: None,
        };
        if let Some(known) = self.state.files.get(&repository.name)
            && !version.is_unknown()
            && known.version == version
            && path.exists()
        {
            return Ok(Change::Unchanged);
        }
        git::update(&repository.url, &path, client.timeout)?;
        self.remember(&repository.name, Fetched::just_now(version))?;
        Ok(Change::Downloaded)
    }

    fn remember(&mut self, name: &str, fetched: Fetched) -> Result<()> {
        self.state.files.insert(name.into(), fetched);
        self.state.save(&self.folder)
    }
}

/// `name`, or else `name-2`, `name-3` and so on.
fn unused_folder(root: &Path, name: &str) -> PathBuf {
    let mut folder = root.join(name);
    let mut number = 1;
    while State::exists_in(&folder) {
        number += 1;
        folder = root.join(format!("{name}-{number}"));
    }
    folder
}

/// An export has no version to ask about, so its month is final once it was fetched well after
/// that month's end.
fn is_final(volume: &Volume, known: &Fetched) -> bool {
    let Some(month) = volume.last_month else {
        return false;
    };
    let settling_day = month.next().first_day() + SETTLING_DAYS;
    let settled = settling_day.and_time(NaiveTime::MIN).and_utc();
    known.version.is_unknown() && known.checked > settled.timestamp()
}

/// A full disk, a server that asks for a pause and one that seems down would fail every other
/// file too.
fn ends_the_fetch(error: &Error, so_far: &Summary) -> bool {
    let seems_down = error.is_passing() && so_far.failed >= TOLERATED_FAILURES;
    matches!(error, Error::Io { .. }) || error.asked_wait().is_some() || seems_down
}
