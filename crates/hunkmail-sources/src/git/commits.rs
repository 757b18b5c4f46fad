//! Commits as raw mails: each in the text that `git log --pretty=raw --patch` prints for it.
//!
//! git stops at the first object that a shallow or partial clone lacks. So the commit at which it
//! stopped is set aside and read with less detail, and git is started again behind it.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;
use std::path::Path;

use super::runner::{BorrowedObjects, exchange, output};
use crate::error::{Cause, Error};
use crate::limits::MAX_MAIL_BYTES;
use crate::place::Place;
use crate::raw_mail::{RawMail, Sink};

/// The last line of a commit whose diff could not be made.
pub const NO_DIFF: &str = "(no diff: the repository lacks objects that it needs)\n";

/// git keeps every commit that it has read in memory.
const COMMITS_PER_PROCESS: usize = 10_000;
const DIFF_TREE: [&str; 5] = ["diff-tree", "--stdin", "--always", "--root", "--pretty=raw"];
/// A merge shows only what it changes itself, since its branch's commits have the rest. The default
/// length of blob ids grows with the repository, and the limit on renames with git's version.
const WITH_DIFF: [&str; 5] = ["--patch", "--cc", "--full-index", "-M", "-l1000"];
/// This needs the trees, but no blobs.
const WITH_PATHS: [&str; 3] = ["--raw", "-r", "--no-abbrev"];

/// A raw mail that is a commit from a repository.
#[derive(Debug, PartialEq, Eq)]
pub struct RawCommit<'a> {
    /// `None` for a detached `HEAD`.
    pub branch: Option<&'a str>,
    /// The full hash.
    pub hash: &'a str,
}

impl<'a> RawCommit<'a> {
    /// `None` unless the bytes are the commit that the member names.
    pub fn recognise(bytes: &[u8], member: &'a str) -> Option<RawCommit<'a>> {
        let commit = RawCommit::named(member)?;
        let hash = bytes.strip_prefix(b"commit ")?;
        let below = hash.strip_prefix(commit.hash.as_bytes())?;
        below.starts_with(b"\ntree ").then_some(commit)
    }

    /// The branch is part of the member, so a commit that moves from `next` to `main` is read again.
    pub(super) fn member(branch: &str, hash: &str) -> String {
        format!("{branch}:{hash}")
    }

    pub(super) fn named(member: &'a str) -> Option<RawCommit<'a>> {
        let (branch, hash) = member.split_once(':')?;
        let branch = (!branch.is_empty()).then_some(branch);
        Some(RawCommit { branch, hash })
    }
}

/// Hands the commits to `sink`.
pub fn read(
    objects: &BorrowedObjects,
    repository: &Path,
    members: &[String],
    sink: &mut Sink,
) -> io::Result<()> {
    let mut reader = CommitReader {
        objects,
        repository,
        sink,
        flow: ControlFlow::Continue(()),
    };
    let members: Vec<&str> = members.iter().map(String::as_str).collect();
    let without_diff = reader.read_all(&members, &WITH_DIFF, "")?;
    for member in reader.read_all(&without_diff, &WITH_PATHS, NO_DIFF)? {
        if reader.flow.is_break() {
            break;
        }
        let header = objects.command(&["log", "-1", "--pretty=raw", hash_in(member), "--"]);
        reader.hand_over(member, Ok(output(header, b"")?), NO_DIFF);
    }
    Ok(())
}

/// Binary files can be larger than all the rest, so only an export asks for their content.
pub fn with_binary_content(objects: &BorrowedObjects, hash: &str) -> io::Result<Vec<u8>> {
    let git = objects.command(&[&DIFF_TREE[..], &WITH_DIFF, &["--binary"]].concat());
    output(git, format!("{hash}\n").as_bytes())
}

struct CommitReader<'a, 's> {
    objects: &'a BorrowedObjects,
    repository: &'a Path,
    sink: &'a mut Sink<'s>,
    flow: ControlFlow<()>,
}

impl CommitReader<'_, '_> {
    /// Returns the commits at which git stopped.
    fn read_all<'m>(
        &mut self,
        members: &[&'m str],
        detail: &[&str],
        last_line: &str,
    ) -> io::Result<Vec<&'m str>> {
        let mut stopped_at = Vec::new();
        let mut rest = members;
        let mut at_once = COMMITS_PER_PROCESS;
        while !rest.is_empty() && self.flow.is_continue() {
            let asked = &rest[..rest.len().min(at_once)];
            let done = self.read_until_stop(asked, detail, last_line)?;
            stopped_at.extend(asked.get(done));
            rest = &rest[asked.len().min(done + 1)..];
            // In a clone without blobs, git stops at nearly every commit.
            at_once = COMMITS_PER_PROCESS.min(100 * (done + 1));
        }
        Ok(stopped_at)
    }

    /// Runs git once, and says how many commits it got through.
    fn read_until_stop(
        &mut self,
        members: &[&str],
        detail: &[&str],
        last_line: &str,
    ) -> io::Result<usize> {
        let mut requests = String::new();
        for member in members {
            requests += &format!("{}\n{}", hash_in(member), end_mark(member));
        }
        let mut git = self.objects.command(&[&DIFF_TREE, detail].concat());
        // Told where a shallow clone ends, git would show the commit there as adding every file.
        git.env("GIT_SHALLOW_FILE", "");
        let finished = exchange(git, requests.as_bytes(), |printed| {
            for (done, member) in members.iter().enumerate() {
                let Some(commit) = read_commit(printed, &end_mark(member))? else {
                    return Ok(done);
                };
                self.hand_over(member, commit, last_line);
                if self.flow.is_break() {
                    break;
                }
            }
            Ok(members.len())
        })?;
        match finished.failure {
            Some(failure) if finished.read < members.len() && !finished.is_fatal => Err(failure),
            _ => Ok(finished.read),
        }
    }

    fn hand_over(&mut self, member: &str, commit: Result<Vec<u8>, Cause>, last_line: &str) {
        let place = Place::of_member(self.repository, member);
        self.flow = (self.sink)(match commit {
            Ok(mut bytes) => {
                bytes.extend(last_line.bytes());
                Ok(RawMail::new(bytes, place))
            }
            Err(cause) => Err(Error::at(place, cause)),
        });
    }
}

fn hash_in(member: &str) -> &str {
    RawCommit::named(member).map_or(member, |commit| commit.hash)
}

/// `git diff-tree --stdin` echoes a line that is no hash. No commit can hold its own hash, so none
/// can fake this one.
fn end_mark(member: &str) -> String {
    format!("end of {}\n", hash_in(member))
}

/// `None` if git stopped before the mark.
fn read_commit(
    printed: &mut dyn BufRead,
    end_mark: &str,
) -> io::Result<Option<Result<Vec<u8>, Cause>>> {
    let mut commit = Vec::new();
    let mut is_too_large = false;
    loop {
        let start = commit.len();
        let mut line = printed.take(MAX_MAIL_BYTES as u64);
        if line.read_until(b'\n', &mut commit)? == 0 {
            return Ok(None);
        }
        if &commit[start..] == end_mark.as_bytes() {
            commit.truncate(start);
            break;
        }
        is_too_large |= commit.len() > MAX_MAIL_BYTES;
        // git puts a blank line between two commits.
        if is_too_large || commit == b"\n" {
            commit.clear();
        }
    }
    if is_too_large {
        return Ok(Some(Err(Cause::MAIL_TOO_LARGE)));
    }
    if commit.is_empty() {
        let cause = io::Error::other("the repository no longer has this commit");
        return Ok(Some(Err(cause.into())));
    }
    Ok(Some(Ok(commit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_known_by_its_member_and_its_first_lines() {
        for (bytes, member, branch) in [
            ("commit 1f3a\ntree 2b", "next:1f3a", Some(Some("next"))),
            ("commit 1f3a\ntree 2b", ":1f3a", Some(None)),
            ("commit 1f3a\ntree 2b", "1f3a", None),
            ("commit 1f3a\ntree 2b", "next:1f", None),
            ("commit 1f3a\nAuthor: Ada", "next:1f3a", None),
        ] {
            let commit = RawCommit::recognise(bytes.as_bytes(), member);
            assert_eq!(commit.map(|commit| commit.branch), branch, "{member}");
        }
    }

    #[test]
    fn only_a_commit_that_reaches_its_mark_counts() {
        let mut printed =
            &b"commit 1\n\nend of 2\nend of 1\nend of 2\n\ncommit 3\nend of 3\ncommit 4\n"[..];
        let mut next = |hash| read_commit(&mut printed, &end_mark(hash)).unwrap();
        assert_eq!(next("1").unwrap().unwrap(), b"commit 1\n\nend of 2\n");
        assert!(next("2").unwrap().is_err());
        assert_eq!(next("3").unwrap().unwrap(), b"commit 3\n");
        assert!(next("4").is_none());
    }
}
