//! Dialects: what each mailer's text means.
//!
//! A dialect looks at the top of the body and either declines or returns the mail's records.
//! It leaves the mail's own fields (subject, sender, list) and the title to this module.

mod apache_git;
mod bazaar;
mod buildroot;
mod cgit;
mod common;
mod cvs;
mod git_fields;
mod git_log;
mod github;
mod gitlab;
mod llvm_cvs;
mod llvm_git;
mod log_accum;
mod mercurial;
mod patch;
mod queue;
mod subversion;

use crate::diff::Style;
use crate::mail::Envelope;
use crate::text::Line;
use crate::{Record, trailers};

type Reader = fn(&Envelope, &[Line]) -> Option<Vec<Record>>;

/// Tried in order; the first to return records wins.
const DIALECTS: &[(&str, Reader)] = &[
    ("tip-bot", git_fields::read_tip_bot),
    ("git-fields", git_fields::read),
    ("llvm-git", llvm_git::read),
    ("subversion", subversion::read),
    ("cvs", cvs::read),
    ("cvs", log_accum::read),
    ("cvs", llvm_cvs::read),
    ("apache-git", apache_git::read),
    ("github", github::read),
    ("gitlab", gitlab::read),
    ("buildroot", buildroot::read),
    ("stable-queue", queue::read_stable),
    ("mm-commits", queue::read_mm),
    ("git-log", git_log::read),
    ("git-ref-update", git_log::read_ref_update),
    ("mercurial", mercurial::read_notification),
    ("mercurial-export", mercurial::read_export),
    ("bazaar", bazaar::read),
    ("cgit", cgit::read),
];

/// The records of a mail that some tool wrote.
pub fn read_notice(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    lines.first()?;
    let (name, mut records) = DIALECTS.iter().find_map(|(name, read)| {
        Some((
            name,
            read(envelope, lines).filter(|records| !records.is_empty())?,
        ))
    })?;
    // Every record gets a copy of the headers, so a mail of countless commits is refused before that.
    if records.len() <= crate::limits::MAX_COMMITS {
        records
            .iter_mut()
            .for_each(|record| finish(record, name, envelope));
    }
    Some(records)
}

/// The record of a mail that a person wrote.
pub fn read_patch_or_mail(envelope: &Envelope, lines: &[Line]) -> Record {
    let mut record = patch::read(envelope, lines);
    let name = record.kind.name();
    finish(&mut record, name, envelope);
    record
}

pub fn diff_style(record: &Record) -> Style {
    match record.dialect.as_str() {
        "subversion" => Style::Subversion,
        "cvs" => Style::Cvs,
        _ => Style::Plain,
    }
}

fn finish(record: &mut Record, dialect: &str, envelope: &Envelope) {
    record.dialect = dialect.into();
    envelope.adopt(record);
    if let std::borrow::Cow::Owned(restored) = crate::person::restore_addresses(&record.message) {
        record.message = restored;
    }
    if record.kind == crate::Kind::Mail {
        return;
    }
    let first_line = record
        .message
        .lines()
        .next()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    record.title = record.title.take().or(first_line.map(String::from));
    if let Some((project, number)) = trailers::git_svn_id(&record.message) {
        record.svn_revision = record.svn_revision.or(Some(number));
        record.project = record.project.take().or(project.map(String::from));
    }
}
