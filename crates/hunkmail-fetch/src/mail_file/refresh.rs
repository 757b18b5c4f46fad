//! Brings one file of mail up to date, and says how far to trust the result.

use std::path::Path;

use chrono::Utc;

use super::content::{DownloadedMail, FileEnding};
use super::download::{Download, Received, Transfer};
use super::install::{FileChange, Installation};
use super::partial::PartialFile;
use crate::error::{Error, Result};
use crate::event::QueuePosition;
use crate::folder::state::{FetchedFile, Validators};
use crate::listing::{Endpoint, MailFile};
use crate::month::Month;
use crate::options::Removals;
use crate::redacted::Redacted;
use crate::update::MirrorUpdate;

pub struct Refreshed {
    /// The name under which the mirror has its mail now, packed or not.
    pub name: String,
    pub fetched: FetchedFile,
    pub change: FileChange,
    /// The server gave no mail.
    pub is_empty: bool,
    /// The server lacks mail that the mirror keeps, or that it counts itself.
    pub missing: Option<MissingMail>,
}

pub struct MissingMail {
    pub error: Error,
    /// An earlier run has reported as much, or sites commonly do this. It is no failure.
    pub is_known: bool,
}

impl Refreshed {
    /// Whether it brought new mail, found more mail missing, or left no doubt.
    pub fn is_progress(&self) -> bool {
        let is_newly_missing = self
            .missing
            .as_ref()
            .is_some_and(|missing| !missing.is_known);
        self.change == FileChange::Downloaded || is_newly_missing || !self.fetched.is_doubted()
    }
}

pub fn refresh(
    update: &MirrorUpdate,
    file: &MailFile,
    position: QueuePosition,
) -> Result<Refreshed> {
    let client = update.client;
    if let Some(preferred) = file.preferred() {
        match client.with_retries(|| try_once(update, &preferred, position)) {
            Err(error) if error.is_absence() => {}
            done => return done,
        }
    }
    client.with_retries(|| try_once(update, file, position))
}

fn try_once(update: &MirrorUpdate, file: &MailFile, position: QueuePosition) -> Result<Refreshed> {
    let path = update.folder.join(&file.name);
    let known = update.state.files.get(&file.name);
    let known = known.filter(|known| path.exists() && is_trusted(update, file, known));
    let known = known.cloned().unwrap_or_default();
    let partial = PartialFile::of(&path);
    let download = Download {
        client: update.client,
        file,
        path: &path,
        known: &known.version,
        partial: &partial,
        position,
    };
    let Some(received) = download.run()? else {
        return Ok(Refreshed {
            name: file.name.clone(),
            fetched: FetchedFile {
                checked: Utc::now().timestamp(),
                announced: file.announced,
                ..known
            },
            change: FileChange::Unchanged,
            is_empty: false,
            missing: None,
        });
    };
    let updated = take(update, file, &partial.path, received);
    partial.discard();
    updated
}

/// Whether it is enough to ask what has changed since then.
fn is_trusted(update: &MirrorUpdate, file: &MailFile, known: &FetchedFile) -> bool {
    // Mail may have been removed from a part that is not downloaded again.
    update.removals == Removals::Refuse
        && !known.is_doubted()
        && (known.announced.is_none() || known.announced == file.announced)
}

fn take(
    update: &MirrorUpdate,
    file: &MailFile,
    download: &Path,
    received: Received,
) -> Result<Refreshed> {
    let content = match DownloadedMail::of(download, &file.url, update.client.limits.bytes) {
        // The first part may have been the wrong one, and the next try is without it.
        Err(Error::NotMail(_, cause)) if received.transfer == Transfer::Joined => {
            return Err(Error::incomplete(&file.url, cause));
        }
        content => content?,
    };
    // Pony Mail counts the mail that an administrator has hidden or edited, and exports none.
    if let (0, Some(mails)) = (content.mails, file.announced)
        && !update.state.is_hidden(&file.name)
    {
        return Err(withheld(file, 0, mails));
    }
    check_is_whole(file, &content, received.transfer)?;
    let installation = Installation::new(update.folder, file, download, &content);
    let installed = installation.run(removals_for(update, &content, received.transfer))?;

    let mut name = file.name.clone();
    let mut fetched = FetchedFile::just_now(received.version);
    let other_name = file.other_name();
    if update.folder.join(&other_name).exists() {
        name = other_name;
        fetched.version = Validators::default();
    }
    fetched.is_empty = !update.folder.join(&name).exists();
    fetched.announced = file.announced;
    fetched.last_month = content.days.last().copied().and_then(Month::of);

    let before = update.state.known(file, update.folder);
    fetched.has_listed_attachments = installed.change == FileChange::Unchanged
        && before.is_some_and(|known| known.has_listed_attachments);
    let mut missing = None;
    if !installed.lacking.is_empty() && file.endpoint != Endpoint::Search {
        missing = Some(MissingMail {
            error: Error::Lacking(Redacted::from(&file.url), installed.lacking.len()),
            is_known: before.is_some_and(|known| known.lacking.is_superset(&installed.lacking)),
        });
        if installed.change == FileChange::Unchanged {
            fetched.lacking = installed.lacking;
        }
    } else if let Some(counted) = file.announced
        && content.mails < counted
    {
        missing = Some(MissingMail {
            error: withheld(file, content.mails, counted),
            is_known: true,
        });
    }
    if missing.is_some() || looks_faulty(file, &content, received.transfer) {
        let withheld = update.state.withheld.get(&file.name).copied();
        let earlier = before.and_then(|known| known.doubted_since);
        let earlier = withheld.filter(|_| content.mails == 0).or(earlier);
        fetched.doubted_since = earlier.or(Some(fetched.checked));
    }
    Ok(Refreshed {
        name,
        fetched,
        change: installed.change,
        is_empty: content.mails == 0,
        missing,
    })
}

/// The user accepts what the server has removed, not what the network has.
fn removals_for(update: &MirrorUpdate, content: &DownloadedMail, transfer: Transfer) -> Removals {
    match transfer {
        Transfer::OpenEnded if content.ending.is_abrupt() => Removals::Refuse,
        Transfer::NotFound => Removals::Refuse,
        _ => update.removals,
    }
}

fn withheld(file: &MailFile, given: u64, counted: u64) -> Error {
    let url = Redacted::from(&file.url);
    Error::Withheld {
        url,
        given,
        counted,
    }
}

fn check_is_whole(file: &MailFile, content: &DownloadedMail, transfer: Transfer) -> Result<()> {
    let may_be_empty = match file.endpoint {
        Endpoint::File => false,
        _ if content.ending == FileEnding::Packed => true,
        // Only Pony Mail sends no bytes for no mail.
        Endpoint::Export => !file.name.ends_with(".gz"),
        Endpoint::MonthSearch | Endpoint::Search => {
            matches!(transfer, Transfer::NoHits | Transfer::NotFound)
        }
    };
    if content.mails == 0 && !may_be_empty {
        return Err(Error::empty(&file.url));
    }
    // A file that somebody saved may lack its last newline, but not one that an archiver wrote.
    if content.mails > 0 && content.ending == FileEnding::MidLine && file.period.is_some() {
        let cause = "it stops in the middle of a line";
        return Err(Error::incomplete(&file.url, cause));
    }
    Ok(())
}

/// Signs that are too weak to refuse a download, and reason enough to ask again.
fn looks_faulty(file: &MailFile, content: &DownloadedMail, transfer: Transfer) -> bool {
    let may_be_cut = match content.ending {
        FileEnding::Packed => false,
        FileEnding::BlankLine => transfer == Transfer::OpenEnded,
        FileEnding::Line | FileEnding::MidLine => true,
        FileEnding::NoBytes => transfer != Transfer::NoHits,
    };
    let is_of_another_time = file
        .period
        .is_some_and(|period| !content.days.iter().all(|day| period.fits(*day)));
    may_be_cut || is_of_another_time
}
