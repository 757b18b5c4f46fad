//! GitHub's pull requests, as LLVM's mailer posts them to a list.
//!
//! ```text
//! Subject: [llvm] Turn more slowly (PR #123)
//!
//! https://example.org/ada updated https://example.org/harbour/lamp/pull/123
//!
//! From 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e Mon Sep 17 00:00:00 2001
//! From: Ada Lind <ada@example.org>
//! Subject: [PATCH 1/2] Name the period
//! ```
//!
//! The first line says who did what. The opening mail and each update have all the branch's
//! commits. A comment begins `ada wrote:` and ends with the pull request's address.

use super::{event, pull_summary};
use crate::budget::Budget;
use crate::dialect::common::{fields, mailed_patch};
use crate::field::person::{Person, is_bot};
use crate::mail::envelope::Envelope;
use crate::mail::{footer, headers};
use crate::record::{Kind, Record, Series};
use crate::subject::review_number::{self, is_number};
use crate::subject::{Subject, is_list_name};
use crate::text::{self, TextLine};

/// The folders that the mailer makes tags of. Any other tag is part of the title.
const PROJECTS: [&str; 18] = [
    "clang",
    "clang-tools-extra",
    "compiler-rt",
    "debuginfo-tests",
    "flang",
    "libc",
    "libclc",
    "libcxx",
    "libcxxabi",
    "libunwind",
    "lld",
    "lldb",
    "llvm",
    "mlir",
    "openmp",
    "parallel-libs",
    "polly",
    "pstl",
];

/// How far down the mail's own headers may have spilled. Each commit's author takes a line.
const MAX_SPILLED_LINES: usize = 300;

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    // A saved page may show no subject.
    let heading = match &envelope.subject {
        Some(subject) => Some(PullSubject::parse(subject)?),
        None => None,
    };
    let title = heading.as_ref().map(|heading| heading.title);
    let lines = footer::above_list_footer(below_spilled_headers(lines));
    let deed = PullAction::parse(lines)?;

    let actor = actor(envelope, deed.login);
    let mut records = Vec::new();
    if deed.is_upload {
        records = read_upload(envelope, deed.text, &actor, budget);
    } else if is_bot(deed.login) {
        records.extend(pull_summary::read(envelope, title, deed.text, budget));
    }
    if records.is_empty() {
        if heading.is_none() && deed.address.is_none() {
            return None;
        }
        records.push(event::comment(envelope, actor, deed.text));
    }
    for record in &mut records {
        if record.title.is_none() {
            record.title = title.map(|title| budget.copy(title));
        }
        let project = heading.as_ref().and_then(|heading| heading.project);
        record.project = project.map(|project| budget.copy(project));
        if let Some(address) = deed.address {
            record.url = Some(budget.copy(address));
        }
        record.sender.login = Some(budget.copy(deed.login));
    }
    Some(records)
}

/// `[lamp-commits] [clang] [llvm] [Sema] Turn more slowly (PR #123)`
struct PullSubject<'a> {
    project: Option<&'a str>,
    title: &'a str,
}

impl<'a> PullSubject<'a> {
    fn parse(subject: &'a str) -> Option<Self> {
        let (_, mut title) = review_number::pull_request(subject)?;
        if Subject::parse(subject).is_reply {
            return None;
        }
        let mut projects = Vec::new();
        while let Some(inside) = title.trim_start().strip_prefix('[')
            && let Some((tag, rest)) = inside.split_once(']')
        {
            let is_further_project =
                PROJECTS.contains(&tag) && !projects.contains(&tag) && rest.starts_with(' ');
            if is_further_project || (projects.is_empty() && !is_list_name(tag)) {
                projects.push(tag);
            } else if !projects.is_empty() {
                break;
            }
            title = rest;
        }
        Some(PullSubject {
            project: projects.first().copied(),
            title: title.trim(),
        })
    }
}

/// An author's name with an accent breaks the mailer's `Reply-To`, and the body then opens with
/// the rest of the headers:
///
/// ```text
/// =?utf-8?q?Bj=C3=B6rn?= Berg <bo@example.org>
/// Message-ID:
/// In-Reply-To: <example.org/harbour/lamp/pull/123@example.org>
/// ```
fn below_spilled_headers<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let is_header = |line: &TextLine| {
        let names = ["Message-ID:", "In-Reply-To:", "Content-", "MIME-Version:"];
        text::starts_with_any(line, &names)
    };
    let mut end = 0;
    for (at, line) in text::first(lines, MAX_SPILLED_LINES).iter().enumerate() {
        if is_header(line) {
            end = at + 1;
        } else if !line.contains('<') && !line.contains("=?") && !line.contains(">,") {
            break;
        }
    }
    text::skip_blank(&lines[end..])
}

/// Who did what.
struct PullAction<'l, 'a> {
    login: &'a str,
    /// The pull request's. A page that is cut has lost it.
    address: Option<&'a str>,
    is_upload: bool,
    /// A comment, or what follows the first line of an upload.
    text: &'l [TextLine<'a>],
}

impl<'l, 'a> PullAction<'l, 'a> {
    fn parse(lines: &'l [TextLine<'a>]) -> Option<Self> {
        let first = lines.first()?.text.trim();
        let last = lines.iter().rposition(|line| !line.is_blank())?;
        let (text, address) = match pull_address(lines[last].text.trim()) {
            Some(address) => (&lines[..last], Some(address)),
            None => (lines, None),
        };
        let comment = |login, text| PullAction {
            login,
            address,
            is_upload: false,
            text,
        };
        if let Some(login) = writer(first) {
            return Some(comment(login, text::skip(text, 1)));
        }
        // A comment on a line has the hunk above it, between two rules.
        if lines[0].is_rule('=', 16) {
            let rule = text.iter().position(|line| line.is_rule('-', 16))?;
            return Some(comment(writer(text.get(rule + 1)?.text)?, text));
        }

        // `https://example.org/ada closed ADDRESS`, or `… approved this pull request.`
        let (profile, done) = first.split_once(' ')?;
        fields::web_address(profile)?;
        let login = account_in(profile);
        let (verb, object) = done.split_once(' ').unwrap_or((done, ""));
        // mail-archive wraps the line before the address.
        let (object, below) = match lines {
            [_, wrapped, below @ ..] if object.is_empty() => (wrapped.text, below),
            _ => (object, &lines[1..]),
        };
        let is_upload = matches!(verb, "created" | "updated");
        match pull_address(fields::first_word(object)) {
            Some(address) if verb != "commented:" => Some(PullAction {
                login,
                address: Some(address),
                is_upload,
                text: if is_upload { below } else { lines },
            }),
            _ if verb == "commented:" || done.contains("this pull request") => {
                Some(comment(login, text))
            }
            _ => None,
        }
    }
}

/// `ada wrote:`
fn writer(line: &str) -> Option<&str> {
    let (login, rest) = line.trim_end().split_once(' ')?;
    matches!(rest, "wrote:" | "edited a comment:").then_some(login)
}

/// The `ada` of `https://example.org/ada`. An app's account keeps its folder: `apps/linter`.
fn account_in(profile: &str) -> &str {
    profile.splitn(4, '/').last().unwrap_or(profile)
}

fn pull_address(word: &str) -> Option<&str> {
    // The first mailer had a colon behind it.
    let address = word.trim_end_matches(':');
    let (repository, number) = address.rsplit_once("/pull/")?;
    let is_address = repository.starts_with("http") && !repository.contains(' ');
    (is_address && is_number(number)).then_some(address)
}

/// The mailer sends under its own address, and calls an account without a name `None`.
fn actor(envelope: &Envelope, login: &str) -> Person {
    let mut actor = event::actor(envelope, Some(login));
    actor.name.take_if(|name| name == "None");
    if actor.email == envelope.from.email {
        actor.email = None;
    }
    actor
}

/// The description, if this is the opening mail, and then each commit as `git format-patch` has it.
fn read_upload(
    envelope: &Envelope,
    lines: &[TextLine],
    uploader: &Person,
    budget: &Budget,
) -> Vec<Record> {
    let (description, _) = text::split_before(lines, |line| headers::is_patch_separator(line.raw));
    let mut patches = Vec::new();
    for section in text::sections(lines, |rest| headers::is_patch_separator(rest[0].raw)) {
        let mut patch = mailed_patch::read(Kind::Patch, envelope, &section[1..], budget);
        patch.revision = headers::commit_in(section[0].raw);
        let subject = text::field(section, "Subject").unwrap_or_default();
        patch.series = Some(part_of(subject).unwrap_or(Series::new(1, 1, 1)));
        if patch.author.name.is_some() && patch.author.name == uploader.name {
            patch.author.login = uploader.login.as_deref().map(|login| budget.copy(login));
        }
        patches.push(patch);
    }
    let description = text::prose(description);
    if let Some(first) = patches.first_mut()
        && description != "None"
    {
        first.add_note(&description);
    }
    patches
}

/// Only the first tag is GitHub's: `[PATCH 2/3] [1/5] Name the period`.
fn part_of(subject: &str) -> Option<Series> {
    let tag = subject.split_inclusive(']').next()?;
    Subject::parse(tag).series()
}

#[cfg(test)]
mod tests {
    use super::PullSubject;

    #[test]
    fn the_title_keeps_only_the_authors_own_tags() {
        for (tags, project, title) in [
            ("[lamp] [Lens] ", "lamp", "[Lens] Turn"),
            ("[clang] [llvm] ", "clang", "Turn"),
            ("[Mlir-commits] [mlir] [mlir] ", "mlir", "[mlir] Turn"),
            ("[llvm] [clang][Sema] ", "llvm", "[clang][Sema] Turn"),
            ("[llvm] [RFC] [2/5] ", "llvm", "[RFC] [2/5] Turn"),
        ] {
            let subject = format!("{tags}Turn (PR #1)");
            let heading = PullSubject::parse(&subject).unwrap();
            assert_eq!((heading.project, heading.title), (Some(project), title));
        }
        assert!(PullSubject::parse("Re: [llvm] Turn (PR #1)").is_none());
        assert!(PullSubject::parse("[llvm] Turn (#1)").is_none());
    }
}
