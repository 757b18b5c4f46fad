//! public-inbox repositories: which mails they hold, and what changed since an earlier reading.
//!
//! Version 1 is one repository with a file per mail. Version 2 is a row of repositories, its
//! epochs (`git/0.git`, `git/1.git`, …), in which each commit adds a mail as `m` or removes one
//! as `d`.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::changes::GitChanges;
use super::runner::{Blob, GitDir};
use crate::error::{Cause, Error};
use crate::place::Place;
use crate::raw_mail::{RawMail, Sink};

/// A public-inbox of either version, or one epoch of it.
#[derive(Debug)]
pub struct Inbox {
    path: PathBuf,
    epochs: Vec<GitDir>,
}

impl Inbox {
    /// The inbox in this folder, if there is one.
    pub fn open(path: &Path) -> Option<Inbox> {
        let epochs = if let Some(bare) = GitDir::open(path) {
            vec![bare]
        } else if let Some(checked_out) = checked_out_epoch(path) {
            vec![checked_out]
        } else {
            numbered_epochs(&path.join("git"))
        };
        if epochs.is_empty() {
            return None;
        }
        Some(Inbox {
            path: path.into(),
            epochs,
        })
    }

    /// Whether this git directory is an inbox or an epoch, and not a project's repository.
    pub(super) fn is_in(path: &Path) -> Result<bool, Error> {
        match GitDir::open(path) {
            Some(git) => holds_only_mail(&git).map_err(|cause| Error::in_file(path, cause)),
            None => Ok(false),
        }
    }

    /// The folder that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The mails added and removed since `known`, the `state` of an earlier call.
    pub fn changes(&self, known: &[String]) -> Result<GitChanges, Error> {
        let changes = self.heads().and_then(|now| self.list_changes(known, now));
        changes.map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// The mails that would be added and removed if each epoch that has `reference` moved there.
    pub fn preview(&self, reference: &str) -> Result<GitChanges, Error> {
        self.list_coming_changes(reference)
            .map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn list_coming_changes(&self, reference: &str) -> io::Result<GitChanges> {
        let now = self.heads()?;
        let mut coming = Vec::new();
        for (epoch, head) in self.epochs.iter().zip(&now) {
            coming.push(epoch.commit_of(&[reference])?.unwrap_or(head.clone()));
        }
        let mut changes = self.list_changes(&now, coming)?;
        if !changes.from_scratch && changes.removed.is_empty() {
            return Ok(changes);
        }

        let mut present = self.list_changes(&[], now)?.added;
        if changes.from_scratch {
            let staying: HashSet<_> = changes.added.iter().cloned().collect();
            let known: HashSet<_> = present.iter().collect();
            changes.added.retain(|blob| !known.contains(blob));
            present.retain(|blob| !staying.contains(blob));
        } else {
            let removed: HashSet<_> = changes.removed.iter().collect();
            present.retain(|blob| removed.contains(blob));
        }
        changes.removed = present;
        changes.from_scratch = false;
        Ok(changes)
    }

    fn heads(&self) -> io::Result<Vec<String>> {
        self.epochs.iter().map(head_of).collect()
    }

    fn list_changes(&self, known: &[String], heads: Vec<String>) -> io::Result<GitChanges> {
        let mut changes = GitChanges {
            state: heads,
            ..GitChanges::default()
        };
        changes.from_scratch = !self.continues(known, &changes.state);
        let known = if changes.from_scratch { &[] } else { known };

        let mut history = BlobEvents::default();
        for (number, (epoch, head)) in self.epochs.iter().zip(&changes.state).enumerate() {
            let old = known.get(number).map_or("", String::as_str);
            if head.is_empty() || head == old {
                continue;
            }
            let range = if old.is_empty() {
                head.clone()
            } else {
                format!("{old}..{head}")
            };
            for line in raw_log(epoch, &[&range])?.lines().rev() {
                history.read_log_line(line);
            }
        }

        let mut latest: Vec<_> = history.latest.into_iter().collect();
        latest.sort_by_key(|(_, event)| event.order);
        for (blob, event) in latest {
            match event.action {
                BlobAction::Add => changes.added.push(blob),
                BlobAction::Remove => changes.removed.push(blob),
            }
        }
        Ok(changes)
    }

    /// Whether the epochs only grew from `known` to `heads`. A purge rewrites their history.
    fn continues(&self, known: &[String], heads: &[String]) -> bool {
        if known.is_empty() || known.len() > heads.len() {
            return false;
        }
        for ((epoch, old), head) in self.epochs.iter().zip(known).zip(heads) {
            if !old.is_empty() && old != head && !epoch.is_ancestor(old, head) {
                return false;
            }
        }
        true
    }

    /// Hands the mails with these blob ids to `sink`. Returns the ids that no epoch has.
    pub fn read(&self, blobs: &[String], sink: &mut Sink) -> Result<Vec<String>, Error> {
        let mut wanted: Vec<&str> = blobs.iter().map(String::as_str).collect();
        for epoch in &self.epochs {
            if wanted.is_empty() {
                break;
            }
            let mut elsewhere = Vec::new();
            let outcome = epoch.read_blobs(&wanted, |id, blob| {
                let place = Place::of_member(&self.path, id);
                match blob {
                    Blob::Content(bytes) => sink(Ok(RawMail::new(bytes, place))),
                    Blob::TooLarge => sink(Err(Error::at(place, Cause::MAIL_TOO_LARGE))),
                    Blob::Missing => {
                        elsewhere.push(id);
                        ControlFlow::Continue(())
                    }
                }
            });
            match outcome {
                Ok(ControlFlow::Continue(())) => wanted = elsewhere,
                Ok(ControlFlow::Break(())) => return Ok(Vec::new()),
                Err(cause) => return Err(Error::in_file(epoch.path(), cause)),
            }
        }
        Ok(wanted.into_iter().map(String::from).collect())
    }

    /// Fails if git cannot read the inbox.
    pub(super) fn probe(&self) -> Result<(), Error> {
        match self.heads() {
            Ok(_) => Ok(()),
            Err(cause) => Err(Error::in_file(&self.path, cause)),
        }
    }
}

/// The newest commit. Empty for an epoch without commits.
fn head_of(epoch: &GitDir) -> io::Result<String> {
    let head = epoch.commit_of(&["HEAD", "refs/heads/master"])?;
    Ok(head.unwrap_or_default())
}

/// A line for each file that the commits touch, newest first:
/// `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS<tab>PATH`.
///
/// With `--reverse`, git would keep the text of every commit in memory.
fn raw_log(epoch: &GitDir, commits: &[&str]) -> io::Result<String> {
    let options = ["log", "--root", "--raw", "--no-abbrev", "--no-renames"];
    let without_headers = ["--no-show-signature", "--format="];
    epoch.run(&[&options[..], &without_headers, commits, &["--"]].concat())
}

/// A project may well have a file `d` or a folder `db`, but hardly nothing else. Whoever mirrors an
/// inbox may add a README.
fn holds_only_mail(git: &GitDir) -> io::Result<bool> {
    let head = head_of(git)?;
    if head.is_empty() {
        return Ok(false);
    }
    let names = match git.run(&["ls-tree", "--name-only", &head]) {
        // A clone without trees still has a project's commits, but nothing of an inbox.
        Err(_) if git.is_partial() => return Ok(false),
        names => names?,
    };
    for name in names.lines() {
        let is_version_1_folder = name.len() == 2 && u8::from_str_radix(name, 16).is_ok();
        let is_about_inbox = name.starts_with("README") || name == "ssoma.index";
        if !matches!(name, "m" | "d") && !is_version_1_folder && !is_about_inbox {
            return Ok(false);
        }
    }
    let mut history = BlobEvents::default();
    for line in raw_log(git, &["--max-count=20", "--diff-filter=ADM", &head])?.lines() {
        history.read_log_line(line);
    }
    Ok(!history.latest.is_empty())
}

/// An epoch that was cloned with a work tree, where its latest `m` or `d` gives it away.
fn checked_out_epoch(folder: &Path) -> Option<GitDir> {
    let repository = GitDir::open(&folder.join(".git"))?;
    let holds_mail = folder.join("m").is_file() || folder.join("d").is_file();
    holds_mail.then_some(repository)
}

/// The repositories named `N.git`, in order. A mirror may hold only the later ones.
fn numbered_epochs(folder: &Path) -> Vec<GitDir> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut epochs = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if epoch_number(&path).is_some()
            && let Some(epoch) = GitDir::open(&path)
        {
            epochs.push(epoch);
        }
    }
    epochs.sort_by_key(|epoch| epoch_number(epoch.path()));
    epochs
}

fn epoch_number(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".git")?.parse().ok()
}

/// The latest thing that happened to each blob.
#[derive(Default)]
struct BlobEvents {
    latest: HashMap<String, BlobEvent>,
    events_seen: usize,
}

struct BlobEvent {
    order: usize,
    action: BlobAction,
}

enum BlobAction {
    Add,
    Remove,
}

impl BlobEvents {
    fn read_log_line(&mut self, line: &str) {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [_old_mode, _new_mode, old_blob, new_blob, _status, path] = fields[..] else {
            return;
        };
        if path == "m" {
            self.note(new_blob, BlobAction::Add);
        } else if path == "d" {
            self.note(new_blob, BlobAction::Remove);
        } else if is_version_1_path(path) {
            self.note(old_blob, BlobAction::Remove);
            self.note(new_blob, BlobAction::Add);
        }
    }

    fn note(&mut self, blob: &str, action: BlobAction) {
        // git writes zeros for the side on which a file does not exist.
        if blob.bytes().all(|digit| digit == b'0') {
            return;
        }
        let order = self.events_seen;
        self.events_seen += 1;
        self.latest.insert(blob.into(), BlobEvent { order, action });
    }
}

/// Version 1 files a mail under a SHA-1, split as `2 digits/38 digits`.
fn is_version_1_path(path: &str) -> bool {
    path.len() == 41 && path.find('/') == Some(2)
}
