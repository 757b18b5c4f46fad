//! Dialects: what each mailer's text means.
//!
//! A dialect looks at the top of the body, and either declines or returns the notice's records.
//! It leaves the mail's own fields (subject, sender, list) and the title to this module.
//!
//! A new dialect is a file in this folder, its line in [`DIALECTS`], and a fixture; `docs/formats.md`
//! has an example. No dialect imports another; what several need is in [`common`].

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

use crate::budget::{Budget, MAX_COMMITS};
use crate::copies::altered;
use crate::diff::Style;
use crate::field::trailers;
use crate::mail::envelope::Envelope;
use crate::mail::{dmarc, scrubbed};
use crate::record::{Kind, REPOSITORY_DIALECT, Record, Warning};
use crate::text::TextLine;
use review::{gerrit, phabricator, pull_request};

/// Gets at least one line. It declines with `None`, or with no records.
type ReadNotice = fn(&Envelope, &[TextLine], &Budget) -> Option<Vec<Record>>;

/// The name that its records get, and its reader. Hooks of one family share a name. They are tried
/// in order, and the first to return records wins.
const DIALECTS: &[(&str, ReadNotice)] = &[
    ("pull-request", pull_request::read),
    ("phabricator", phabricator::read),
    ("gerrit", gerrit::read),
    ("gerrit", gerrit::read_hook),
    ("tip-bot", tip_bot::read),
    ("git-fields", git_fields::read),
    ("llvm-git", llvm_git::read),
    ("subversion", subversion::read),
    ("subversion", subversion_log::read),
    ("cvs", cvs::read),
    ("cvs", log_accum::read),
    ("cvs", llvm_cvs::read),
    ("cvs", cvslog::read),
    ("apache-git", apache_git::read),
    ("github", github::read),
    ("gitlab", gitlab::read),
    ("buildroot", buildroot::read),
    ("stable-queue", stable_queue::read),
    ("mm-commits", mm_commits::read),
    ("git-raw", git_raw::read),
    ("python-git", python_git::read),
    ("kde", kde::read),
    ("bitkeeper", bitkeeper::read),
    ("git-log", git_oneline::read),
    ("git-log", git_log::read),
    ("git-ref-update", git_ref_update::read),
    ("mercurial", mercurial::read),
    ("mercurial-export", mercurial_export::read),
    ("bazaar", bazaar::read),
    ("postgresql", postgresql::read),
    ("cgit", cgit::read),
];

/// Every value that [`Record::dialect`] can have, sorted.
pub fn dialect_names() -> Vec<&'static str> {
    let mut names = vec![Kind::Patch.name(), Kind::Mail.name(), REPOSITORY_DIALECT];
    names.extend(DIALECTS.iter().map(|(name, _)| *name));
    names.sort_unstable();
    names.dedup();
    names
}

/// The records of a mail that some tool wrote.
pub fn read_notice(
    envelope: &Envelope,
    lines: &[TextLine],
    budget: &Budget,
) -> Option<Vec<Record>> {
    if lines.is_empty() {
        return None;
    }
    for (name, read) in DIALECTS {
        let mut records = read(envelope, lines, budget).unwrap_or_default();
        if records.is_empty() {
            continue;
        }
        // Every record gets a copy of the headers. A mail of countless commits is about to be
        // refused, so it is spared that.
        if records.len() <= MAX_COMMITS {
            for record in &mut records {
                finish(record, name, envelope, budget);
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
pub fn read_repository_commit(lines: &[TextLine], budget: &Budget) -> Option<Record> {
    let mut record = git_raw::read_entry(lines, budget)?.record;
    finish(
        &mut record,
        REPOSITORY_DIALECT,
        &Envelope::default(),
        budget,
    );
    Some(record)
}

/// The record of a mail that a person wrote.
pub fn read_patch_or_mail(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Record {
    let mut record = patch::read(envelope, lines, budget);
    let name = record.kind.name();
    finish(&mut record, name, envelope, budget);
    if unread::looks_like_notice(envelope, lines, &record) {
        record.warn(Warning::UnreadNotice);
    }
    flag_scrubbed_patch(&mut record, lines);
    record
}

fn flag_scrubbed_patch(record: &mut Record, lines: &[TextLine]) {
    // Phabricator attaches a diff even if it stands in the body too.
    let shows_diff = record.files.iter().any(|file| !file.hunks.is_empty());
    let is_only_copy = record.is_from_review_tool() && shows_diff;
    if !is_only_copy && scrubbed::lacks_patch(record, lines) {
        record.warn(Warning::ScrubbedPatch);
    }
}

/// How to read a diff that is attached to the record's mail.
pub fn diff_style(record: &Record) -> Style {
    match record.dialect.as_str() {
        "subversion" => Style::Subversion,
        "cvs" => Style::Cvs,
        _ => Style::Plain,
    }
}

/// Fills in what is the same for every dialect.
fn finish(record: &mut Record, dialect: &str, envelope: &Envelope, budget: &Budget) {
    record.dialect = dialect.into();
    if record.is_from_review_tool() {
        review::adopt(record, envelope, budget);
    } else {
        envelope.adopt(record, budget);
    }
    // A patch may repeat its mail's rewritten `From` in the body. The headers know who that is.
    if record.author.via().is_some() && record.author == envelope.from {
        record.author = envelope.writer();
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
