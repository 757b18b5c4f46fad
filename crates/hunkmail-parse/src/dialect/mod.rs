//! Dialects: what each mailer's text means.
//!
//! A dialect looks at the top of the body, and either declines or returns the notice's records.
//! It leaves the mail's own fields (subject, sender, list) and the title to this module.
//!
//! A new dialect is a file in this folder, a line in [`DIALECTS`], and a fixture in
//! `tests/fixtures/dialects`. No dialect imports another; what several need is in [`common`].

mod apache_git;
mod bazaar;
mod bitkeeper;
mod buildroot;
mod cgit;
mod common;
mod cvs;
mod cvslog;
mod git_fields;
mod git_log;
mod git_oneline;
mod git_raw;
mod git_ref_update;
mod github;
mod gitlab;
mod kde;
mod llvm_cvs;
mod llvm_git;
mod log_accum;
mod mercurial;
mod mercurial_export;
mod mm_commits;
mod patch;
mod postgresql;
mod python_git;
mod review;
mod stable_queue;
mod subversion;
mod subversion_log;
mod tip_bot;
mod unread;

use crate::diff::style::Style;
use crate::limits::MAX_COMMITS;
use crate::mail::dmarc;
use crate::mail::envelope::Envelope;
use crate::mail::scrubbed;
use crate::record::{Kind, REPOSITORY_DIALECT, Record, Warning};
use crate::text::Line;
use crate::{altered, trailers};
use review::{gerrit, phabricator, pull_request};

/// Gets at least one line. It declines with `None`, or with no records.
type Reader = fn(&Envelope, &[Line]) -> Option<Vec<Record>>;

struct Dialect {
    /// The record's `dialect`. Hooks of one family share it.
    name: &'static str,
    /// How to read a diff that is attached to the notice.
    style: Style,
    read: Reader,
}

impl Dialect {
    const fn new(name: &'static str, style: Style, read: Reader) -> Dialect {
        Dialect { name, style, read }
    }
}

/// Tried in order; the first to return records wins.
const DIALECTS: &[Dialect] = &[
    Dialect::new("pull-request", Style::Plain, pull_request::read),
    Dialect::new("phabricator", Style::Plain, phabricator::read),
    Dialect::new("gerrit", Style::Plain, gerrit::read),
    Dialect::new("gerrit", Style::Plain, gerrit::read_hook),
    Dialect::new("tip-bot", Style::Plain, tip_bot::read),
    Dialect::new("git-fields", Style::Plain, git_fields::read),
    Dialect::new("llvm-git", Style::Plain, llvm_git::read),
    Dialect::new("subversion", Style::Subversion, subversion::read),
    Dialect::new("subversion", Style::Subversion, subversion_log::read),
    Dialect::new("cvs", Style::Cvs, cvs::read),
    Dialect::new("cvs", Style::Cvs, log_accum::read),
    Dialect::new("cvs", Style::Cvs, llvm_cvs::read),
    Dialect::new("cvs", Style::Cvs, cvslog::read),
    Dialect::new("apache-git", Style::Plain, apache_git::read),
    Dialect::new("github", Style::Plain, github::read),
    Dialect::new("gitlab", Style::Plain, gitlab::read),
    Dialect::new("buildroot", Style::Plain, buildroot::read),
    Dialect::new("stable-queue", Style::Plain, stable_queue::read),
    Dialect::new("mm-commits", Style::Plain, mm_commits::read),
    Dialect::new("git-raw", Style::Plain, git_raw::read),
    Dialect::new("python-git", Style::Plain, python_git::read),
    Dialect::new("kde", Style::Plain, kde::read),
    Dialect::new("bitkeeper", Style::Plain, bitkeeper::read),
    Dialect::new("git-log", Style::Plain, git_oneline::read),
    Dialect::new("git-log", Style::Plain, git_log::read),
    Dialect::new("git-ref-update", Style::Plain, git_ref_update::read),
    Dialect::new("mercurial", Style::Plain, mercurial::read),
    Dialect::new("mercurial-export", Style::Plain, mercurial_export::read),
    Dialect::new("bazaar", Style::Plain, bazaar::read),
    Dialect::new("postgresql", Style::Plain, postgresql::read),
    Dialect::new("cgit", Style::Plain, cgit::read),
];

/// Every value that [`Record::dialect`] can have, sorted.
pub fn dialect_names() -> Vec<&'static str> {
    let mut names = vec![Kind::Patch.name(), Kind::Mail.name(), REPOSITORY_DIALECT];
    names.extend(DIALECTS.iter().map(|dialect| dialect.name));
    names.sort_unstable();
    names.dedup();
    names
}

/// The records of a mail that some tool wrote.
pub fn read_notice(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    if lines.is_empty() {
        return None;
    }
    for dialect in DIALECTS {
        let mut records = (dialect.read)(envelope, lines).unwrap_or_default();
        if records.is_empty() {
            continue;
        }
        // Every record gets a copy of the headers. A mail of countless commits is about to be
        // refused, so it is spared that.
        if records.len() <= MAX_COMMITS {
            for record in &mut records {
                finish(record, dialect.name, envelope);
            }
            if let Some(last) = records.last_mut() {
                flag_scrubbed_patch(last, lines);
            }
        }
        return Some(records);
    }
    None
}

/// The record of a commit as a repository gives it, which needs no guess at its dialect.
pub fn read_repository_commit(lines: &[Line]) -> Option<Record> {
    let mut record = git_raw::read_entry(lines)?.record;
    finish(&mut record, REPOSITORY_DIALECT, &Envelope::default());
    Some(record)
}

/// The record of a mail that a person wrote.
pub fn read_patch_or_mail(envelope: &Envelope, lines: &[Line]) -> Record {
    let mut record = patch::read(envelope, lines);
    let name = record.kind.name();
    finish(&mut record, name, envelope);
    if unread::looks_like_notice(envelope, lines, &record) {
        record.warn(Warning::UnreadNotice);
    }
    flag_scrubbed_patch(&mut record, lines);
    record
}

fn flag_scrubbed_patch(record: &mut Record, lines: &[Line]) {
    // Phabricator attaches a diff even if it stands in the body too.
    let shows_diff = record.files.iter().any(|file| !file.hunks.is_empty());
    let is_only_copy = record.is_from_review_tool() && shows_diff;
    if !is_only_copy && scrubbed::lacks_patch(record, lines) {
        record.warn(Warning::ScrubbedPatch);
    }
}

/// How to read a diff that is attached to the record's mail.
pub fn diff_style(record: &Record) -> Style {
    match DIALECTS
        .iter()
        .find(|dialect| dialect.name == record.dialect)
    {
        Some(dialect) => dialect.style,
        None => Style::Plain,
    }
}

/// Fills in what is the same for every dialect.
fn finish(record: &mut Record, dialect: &str, envelope: &Envelope) {
    record.dialect = dialect.into();
    if record.is_from_review_tool() {
        review::adopt(record, envelope);
    } else {
        envelope.adopt(record);
    }
    dmarc::without_list(&mut record.author);
    dmarc::without_list(&mut record.committer);
    altered::flag(record, envelope.at_mask);
    if record.kind == Kind::Mail {
        return;
    }
    let first_line = record.message.lines().next().unwrap_or_default().trim();
    if record.title.is_none() && !first_line.is_empty() {
        record.title = Some(first_line.into());
    }
    if let Some(origin) = trailers::git_svn_id(&record.message) {
        record.svn_revision.get_or_insert(origin.revision);
        if record.project.is_none() {
            record.project = origin.project.map(String::from);
        }
    }
}
