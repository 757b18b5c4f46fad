//! Brings all repositories of an inbox up to date together, since a commit in one may remove a
//! mail of another.

use std::path::Path;

use hunkmail_sources::Inbox;

use super::git::{GitClone, INCOMING};
use crate::error::{Error, Result};
use crate::event::QueuePosition;
use crate::folder::files::remove_if_there;
use crate::folder::removed_mail::{self, RemovedMail};
use crate::folder::state::{FetchedFile, Validators};
use crate::listing::{RemoteInbox, RemoteRepository};
use crate::options::Removals;
use crate::redacted::Redacted;
use crate::update::{FailureStreak, MirrorUpdate};

pub fn update(update: &mut MirrorUpdate, remote: &RemoteInbox) -> Result<()> {
    let inbox = update.folder.join(remote.name);
    let had_mail = inbox.exists();
    let arrived = fetch_all(update, &remote.repositories)?;

    let kept = removed_mail::path_for(update.folder, remote.name);
    if update.removals == Removals::Accept {
        remove_if_there(&kept)?;
    } else if had_mail && !arrived.is_empty() {
        let mails = keep_removed_mail(&inbox, &kept)?;
        if mails > 0 {
            update.report_failure(&Error::Lacking(Redacted::from(&remote.url), mails));
        }
    }

    for repository in arrived {
        clone_of(update, repository).adopt()?;
        remember(update, repository)?;
        update.summary.downloaded += 1;
    }
    Ok(())
}

/// Returns those that have new commits, which are not adopted yet.
fn fetch_all<'a>(
    update: &mut MirrorUpdate,
    repositories: &'a [RemoteRepository],
) -> Result<Vec<&'a RemoteRepository>> {
    let mut arrived = Vec::new();
    let mut streak = FailureStreak::default();
    let total = repositories.len();
    for (number, repository) in (1..).zip(repositories) {
        if is_current(update, repository) {
            update.summary.unchanged += 1;
            continue;
        }
        if streak.is_too_long() {
            update.summary.postponed += 1;
            continue;
        }
        let position = QueuePosition { number, total };
        update.client.report(position.progress(&repository.name, 0));
        let git = clone_of(update, repository);
        if let Err(error) = update.client.with_retries(|| git.fetch()) {
            if error.is_fatal() {
                return Err(error);
            }
            streak.add(&error);
            update.report_failure(&error);
            continue;
        }
        streak = FailureStreak::default();
        if git.has_news() {
            arrived.push(repository);
        } else {
            remember(update, repository)?;
            update.summary.unchanged += 1;
        }
    }
    Ok(arrived)
}

fn remember(update: &mut MirrorUpdate, repository: &RemoteRepository) -> Result<()> {
    let fetched = FetchedFile::just_now(Validators {
        etag: repository.fingerprint.clone(),
        modified: None,
    });
    update.state.files.insert(repository.name.clone(), fetched);
    update.save_state()
}

fn clone_of<'a>(update: &MirrorUpdate, repository: &'a RemoteRepository) -> GitClone<'a> {
    GitClone {
        path: update.folder.join(&repository.name),
        url: &repository.url,
        limits: update.client.limits,
    }
}

fn is_current(update: &MirrorUpdate, repository: &RemoteRepository) -> bool {
    let known = update.state.files.get(&repository.name);
    repository.fingerprint.is_some()
        && known.is_some_and(|known| known.version.etag == repository.fingerprint)
        && update.folder.join(&repository.name).exists()
}

/// Saves the mails that the new commits remove, or that a rewritten history no longer has.
/// Returns their number.
fn keep_removed_mail(inbox: &Path, kept: &Path) -> Result<usize> {
    let Some(inbox) = Inbox::open(inbox) else {
        return Ok(0);
    };
    let removed = inbox.preview(INCOMING).map_err(Error::unreadable)?.removed;
    if removed.is_empty() {
        return Ok(0);
    }
    let mut draft = RemovedMail::continuing(kept)?;
    draft.add(
        |_| true,
        |sink| match inbox.read(&removed, sink) {
            Ok(_) => Ok(()),
            Err(error) => Err(Error::unreadable(error)),
        },
    )?;
    draft.save()?;
    Ok(removed.len())
}
