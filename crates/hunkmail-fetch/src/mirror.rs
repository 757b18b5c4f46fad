//! A mirror: one folder of downloads from one web archive, and the steps of its update.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hunkmail_platform::{Access, can_name_file, lock_file_of, rename, set_access};
use hunkmail_sources::mirror::{LIST_FILE, is_mirror};

use crate::error::{Error, Result};
use crate::event::{FetchEvent, FetchSummary};
use crate::folder::files::{FileAccess, write_whole};
use crate::folder::state::MirrorState;
use crate::listing::Listing;
use crate::net::HttpClient;
use crate::options::FetchOptions;
use crate::redacted::Redacted;
use crate::site::WebArchive;
use crate::update::MirrorUpdate;
use crate::{address, attachments, inbox, mail_file};

/// A web archive and its local copy.
pub struct Mirror {
    root: PathBuf,
    folder: PathBuf,
    state: MirrorState,
}

impl Mirror {
    /// The mirror of this URL under `root`. Nothing is written until the site has answered.
    pub fn of(root: &Path, address: &str) -> Result<Mirror> {
        let url = address::parse(address)?;
        let identity = address::identity(url.as_str());
        for mut mirror in Mirror::all(root).into_iter().flatten() {
            if address::identity(&mirror.state.url) == identity {
                // The latest command decides the URL's spelling.
                mirror.state.url = url.into();
                return Ok(mirror);
            }
        }
        let folder = unused_folder(root, &address::folder_name(&url))?;
        Ok(Mirror {
            root: root.into(),
            folder,
            state: MirrorState::new(url.as_str()),
        })
    }

    /// Every mirror under `root`, or why its state cannot be read.
    pub fn all(root: &Path) -> Vec<Result<Mirror>> {
        let Ok(entries) = fs::read_dir(root) else {
            return Vec::new();
        };
        let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        folders.sort();
        let mut mirrors = Vec::new();
        for folder in folders {
            if let Some(loaded) = MirrorState::load(&folder).transpose() {
                mirrors.push(loaded.map(|state| Mirror {
                    root: root.into(),
                    folder,
                    state,
                }));
            }
        }
        mirrors
    }

    /// The archive's address. An update turns that of any of its pages into this.
    pub fn url(&self) -> Redacted {
        Redacted::text(&self.state.url)
    }

    /// Whether the server has given any mail.
    pub fn has_mail(&self) -> bool {
        self.state.has_mail()
    }

    /// Downloads what is new or has changed.
    pub fn update(
        &mut self,
        options: FetchOptions,
        listener: &dyn Fn(FetchEvent),
    ) -> Result<FetchSummary> {
        let client = &HttpClient::new(options.limits, listener);
        self.conceal_secret(options, listener)?;
        let site = WebArchive::find(client, &self.state)?;
        if !is_mirror(&self.folder) {
            *self = Mirror::of(&self.root, site.url.as_str())?;
        }
        let is_new = !is_mirror(&self.folder);
        if let Some(since) = options.since {
            self.state.since = since.month();
        }
        let listing = site.listing(client, &self.state)?;

        let _lock = self.lock(options, listener)?;
        if let Some(latest) = MirrorState::load(&self.folder)? {
            self.state.catch_up_with(latest);
        }
        self.state.save(&self.folder)?;
        if let Some(list) = site.list_address() {
            self.name_list(&list)?;
        }

        let mut update = MirrorUpdate {
            client,
            folder: &self.folder,
            state: &mut self.state,
            removals: options.removals,
            summary: FetchSummary::default(),
        };
        let updated = match &listing {
            Listing::Files(files) => mail_file::update(&mut update, files),
            Listing::Inbox(remote) => inbox::update(&mut update, remote),
        };
        // A mistaken address must not fail every later run.
        if is_new && site.is_one_file() && holds_only_its_state(&update) {
            fs::remove_dir_all(update.folder).map_err(Error::at(update.folder))?;
        }
        updated?;
        // A server that has just refused all its months would refuse these too.
        let summary = update.summary;
        let is_shut_out = summary.failed > 0 && summary.downloaded + summary.unchanged == 0;
        if site.keeps_attachments() && update.state.has_mail() && !is_shut_out {
            attachments::update(&mut update, &site.url)?;
        }
        Ok(update.summary)
    }

    /// Renames a folder whose name shows the secret in the mirror's address.
    fn conceal_secret(
        &mut self,
        options: FetchOptions,
        listener: &dyn Fn(FetchEvent),
    ) -> Result<()> {
        let url = address::parse(&self.state.url)?;
        let name = self.folder.file_name().unwrap_or_default();
        if !address::is_revealed_by(&url, &name.to_string_lossy()) {
            return Ok(());
        }
        let _lock = self.lock(options, listener)?;
        let folder = unused_folder(&self.root, &address::folder_name(&url))?;
        rename(&self.folder, &folder).map_err(Error::at(&folder))?;
        self.folder = folder;
        Ok(())
    }

    /// Two fetches of one mirror would write the same hidden files.
    fn lock(&self, options: FetchOptions, listener: &dyn Fn(FetchEvent)) -> Result<File> {
        let failed = Error::at(&self.folder);
        fs::create_dir_all(&self.folder).map_err(&failed)?;
        // Mail behind a secret is not for the machine's other users.
        if self.state.has_secret() {
            set_access(&self.folder, Access::NOBODY, Access::NOBODY).map_err(&failed)?;
        }
        let lock = lock_file_of(&self.folder).map_err(&failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(TryLockError::WouldBlock) if options.waits => {
                listener(FetchEvent::Queued);
                lock.lock().map_err(&failed)?;
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Busy(self.folder.clone()));
            }
        }
        Ok(lock)
    }

    fn name_list(&self, address: &str) -> Result<()> {
        let path = self.folder.join(LIST_FILE);
        if path.exists() {
            return Ok(());
        }
        // `index` reads a file again only if it has changed.
        for name in self.state.files.keys() {
            let path = self.folder.join(name);
            if path.exists() {
                let opened = File::options().append(true).open(&path);
                let file = opened.map_err(Error::at(&path))?;
                let touched = file.set_modified(SystemTime::now());
                touched.map_err(Error::at(&path))?;
            }
        }
        write_whole(&path, format!("{address}\n").as_bytes(), FileAccess::Anyone)
    }
}

fn holds_only_its_state(update: &MirrorUpdate) -> bool {
    let entries = update.folder.read_dir().map(Iterator::count);
    update.state.files.is_empty() && matches!(entries, Ok(1))
}

/// `name`, or else `name-2`, `name-3` and so on. Fails at a damaged mirror, which may be the one
/// that is meant.
fn unused_folder(root: &Path, name: &str) -> Result<PathBuf> {
    // To Windows, `aux.example.org` is a device.
    let name = if can_name_file(name) {
        name.to_string()
    } else {
        name.replace('.', "-") + "-"
    };
    let mut folder = root.join(&name);
    let mut number = 1;
    while MirrorState::load(&folder)?.is_some() {
        number += 1;
        folder = root.join(format!("{name}-{number}"));
    }
    Ok(folder)
}
