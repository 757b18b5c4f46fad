//! Brings the attachments that pipermail took out of a mirror's mails, if they can be patches.
//!
//! Each download of mail is searched for links once, and the state lists those that are still
//! wanted. So a run with nothing new reads no mail and asks for no attachment.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::Utc;
use hunkmail_parse::scrubbed_attachments;
use hunkmail_platform::can_name_file;
use hunkmail_sources::pipermail::ATTACHMENTS;
use url::Url;

use crate::error::{Error, Result};
use crate::event::{FetchEvent, QueuePosition};
use crate::folder::files::{FileAccess, remove_if_there, write_whole};
use crate::folder::removed_mail;
use crate::folder::state::{MirrorState, PendingAttachment};
use crate::mail_file::for_each_mail;
use crate::net::PageExtent;
use crate::net::page::{is_markup, join};
use crate::options::Removals;
use crate::redacted::Redacted;
use crate::update::{FailureStreak, MirrorUpdate};

/// `archive` is a URL in the folder of the archive's months. No attachment is taken from anywhere
/// else.
pub fn update(update: &mut MirrorUpdate, archive: &Url) -> Result<()> {
    list_missing(update)?;
    let now = Utc::now().timestamp();
    let mut queue = Vec::new();
    for (link, pending) in &update.state.attachments {
        if pending.is_due_at(now) {
            queue.push((link.clone(), *pending));
        }
    }
    if queue.is_empty() {
        return Ok(());
    }
    // The newest first, since it is the old ones that sites lose.
    queue.sort_by_cached_key(|(link, pending)| (pending.last_try(), Reverse(link.clone())));

    let total = queue.len();
    let mut streak = FailureStreak::default();
    for (number, (link, pending)) in (1..).zip(queue) {
        if streak.is_too_long() {
            update.summary.postponed += 1;
            continue;
        }
        let position = QueuePosition { number, total };
        update.client.report(position.progress(&link, 0));
        match download(update, archive, &link, pending) {
            Ok(is_new) => {
                update.state.attachments.remove(&link);
                update.summary.attachments += usize::from(is_new);
                streak = FailureStreak::default();
            }
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => {
                streak.add(&error);
                note_failure(update, link, pending, &error);
            }
        }
    }
    update.save_state()
}

/// Adds to the state the attachments that the files' mails link and the mirror lacks.
fn list_missing(update: &mut MirrorUpdate) -> Result<()> {
    let starts_over = update.removals == Removals::Accept;
    let mut files = update.state.files.values();
    if !starts_over && files.all(|file| file.has_listed_attachments) {
        return Ok(());
    }
    let MirrorState {
        files, attachments, ..
    } = &mut *update.state;
    if starts_over {
        attachments.clear();
    }
    let mut linked = HashSet::new();
    for (name, file) in files {
        if file.has_listed_attachments && !starts_over {
            continue;
        }
        let mut scrubbed = Vec::new();
        for path in [
            update.folder.join(name),
            removed_mail::path_for(update.folder, name),
        ] {
            if path.exists() {
                for_each_mail(&path, |mail| {
                    scrubbed.extend(scrubbed_attachments(&mail.bytes))
                })?;
            }
        }
        for attachment in scrubbed {
            // Its mail then says that a patch is missing.
            if !attachment.link.split('/').all(can_name_file) {
                continue;
            }
            let path = update.folder.join(&attachment.link);
            if !is_whole(&path, attachment.bytes) {
                let pending = attachments.entry(attachment.link).or_default();
                pending.bytes = attachment.bytes;
            }
            linked.insert(path);
        }
        file.has_listed_attachments = true;
    }
    if starts_over {
        remove_all_but(&linked, &update.folder.join(ATTACHMENTS))?;
    }
    update.save_state()
}

/// Says whether it was needed: a run that was killed may have brought it.
fn download(
    update: &MirrorUpdate,
    archive: &Url,
    link: &str,
    pending: PendingAttachment,
) -> Result<bool> {
    let path = update.folder.join(link);
    if is_whole(&path, pending.bytes) {
        return Ok(false);
    }
    let url = join(archive, link)?;
    let bytes = update.client.page(&url, PageExtent::Whole)?.bytes;
    if bytes.len() as u64 > update.client.limits.bytes {
        return Err(Error::TooLarge(
            Redacted::from(&url),
            update.client.limits.bytes,
        ));
    }
    if is_markup(&bytes) {
        return Err(Error::not_mail(&url, "it is a web page, and no attachment"));
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
    }
    // Part of a patch is worth having, and `index` flags it.
    write_whole(&path, &bytes, FileAccess::Anyone)?;
    if !is_whole(&path, pending.bytes) {
        return Err(Error::incomplete(&url, "it is shorter than its mail says"));
    }
    Ok(true)
}

/// Many sites have lost or forbidden some attachments for good, and that must not fail every run.
/// The mail says that its patch is missing.
fn note_failure(
    update: &mut MirrorUpdate,
    link: String,
    mut pending: PendingAttachment,
    error: &Error,
) {
    let now = Some(Utc::now().timestamp());
    let is_servers_answer =
        error.is_absence() || matches!(error, Error::Incomplete(..) | Error::TooLarge(..));
    if !is_servers_answer {
        update.report_failure(error);
        pending.failed = now;
    } else {
        update.client.report(FetchEvent::StillLacking(error));
        if pending.refused.is_some() {
            update.state.attachments.remove(&link);
            return;
        }
        pending.refused = now;
    }
    update.state.attachments.insert(link, pending);
}

fn is_whole(path: &Path, announced_bytes: Option<u64>) -> bool {
    let least = announced_bytes.unwrap_or(0);
    path.metadata().is_ok_and(|file| file.len() >= least)
}

fn remove_all_but(linked: &HashSet<PathBuf>, folder: &Path) -> Result<()> {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_all_but(linked, &path)?;
        } else if !linked.contains(&path) {
            remove_if_there(&path)?;
        }
    }
    Ok(())
}
