//! public-inbox repositories, read through the `git` program.
//!
//! Version 1 is one repository with a file per mail. Version 2 is a row of repositories
//! (`git/0.git`, `git/1.git`, …) in which each commit adds a mail as `m` or removes one as `d`.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{RawMail, Sink};
use crate::limits::MAX_MAIL_BYTES;
use crate::{Error, Source};

/// A public-inbox of either version, or one epoch of it.
#[derive(Debug)]
pub struct Inbox {
    path: PathBuf,
    epochs: Vec<PathBuf>,
}

/// What happened in an inbox since an earlier state.
#[derive(Debug, Default)]
pub struct InboxChanges {
    /// The newest commit of each epoch: the state to pass next time.
    pub heads: Vec<String>,
    /// The earlier state is no ancestor of this one, so `added` is the whole inbox.
    pub from_scratch: bool,
    /// Blob ids of new mails, oldest first.
    pub added: Vec<String>,
    /// Blob ids of removed mails.
    pub removed: Vec<String>,
}

impl Inbox {
    /// The inbox in this folder, if there is one.
    pub fn open(path: &Path) -> Option<Inbox> {
        let is_repository =
            |folder: &Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        let is_checkout = || ["m", "d"].iter().any(|name| path.join(name).is_file());
        let epochs = if is_repository(path) {
            vec![path.into()]
        } else if is_repository(&path.join(".git")) && is_checkout() {
            vec![path.join(".git")]
        } else {
            // A mirror may hold only the later epochs.
            let number = |epoch: &Path| {
                epoch
                    .file_name()?
                    .to_str()?
                    .strip_suffix(".git")?
                    .parse::<u32>()
                    .ok()
            };
            let found = path
                .join("git")
                .read_dir()
                .ok()?
                .flatten()
                .map(|entry| entry.path());
            let mut epochs: Vec<_> = found
                .filter(|epoch| number(epoch).is_some() && is_repository(epoch))
                .collect();
            epochs.sort_by_key(|epoch| number(epoch));
            epochs
        };
        (!epochs.is_empty()).then(|| Inbox {
            path: path.into(),
            epochs,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The mails added and removed since `known`, the `heads` of an earlier call.
    pub fn changes(&self, known: &[String]) -> Result<InboxChanges, Error> {
        self.list_changes(known)
            .map_err(|error| Error::from(error).in_file(&self.path))
    }

    fn list_changes(&self, known: &[String]) -> io::Result<InboxChanges> {
        let heads = self
            .epochs
            .iter()
            .map(|epoch| head(epoch))
            .collect::<io::Result<Vec<_>>>()?;
        let continues = |at: usize| {
            let old = known[at].as_str();
            old.is_empty()
                || old == heads[at]
                || run(
                    &self.epochs[at],
                    &["merge-base", "--is-ancestor", old, &heads[at]],
                )
                .is_ok()
        };
        let from_scratch =
            known.is_empty() || known.len() > heads.len() || !(0..known.len()).all(continues);
        // For each blob, when it was last touched and whether it then stayed.
        let mut events: HashMap<String, (usize, bool)> = HashMap::new();
        let mut clock = 0..;
        for (at, (epoch, head)) in self.epochs.iter().zip(&heads).enumerate() {
            let range = match known.get(at).filter(|old| !from_scratch && !old.is_empty()) {
                _ if head.is_empty() => continue,
                Some(old) if old == head => continue,
                Some(old) => format!("{old}..{head}"),
                None => head.clone(),
            };
            let log = [
                "log",
                "--reverse",
                "--root",
                "--raw",
                "--no-abbrev",
                "--no-renames",
                "--no-show-signature",
                "--format=",
                &range,
                "--",
            ];
            for (blob, stays) in run(epoch, &log)?.lines().flat_map(blob_events) {
                events.insert(blob.into(), (clock.next().unwrap_or_default(), stays));
            }
        }
        let mut events: Vec<_> = events.into_iter().collect();
        events.sort_by_key(|(_, (when, _))| *when);
        let mut changes = InboxChanges {
            heads,
            from_scratch,
            ..InboxChanges::default()
        };
        for (blob, (_, stays)) in events {
            if stays {
                changes.added.push(blob)
            } else {
                changes.removed.push(blob)
            }
        }
        Ok(changes)
    }

    /// Hands the mails with these blob ids to `sink`.
    pub fn read(&self, blobs: &[String], sink: &mut Sink) -> Result<(), Error> {
        let mut wanted: Vec<&str> = blobs.iter().map(String::as_str).collect();
        for epoch in &self.epochs {
            if !wanted.is_empty() {
                let done = self
                    .read_epoch(epoch, &wanted, sink)
                    .map_err(|error| Error::from(error).in_file(epoch))?;
                let Some(done) = done else { return Ok(()) };
                wanted.retain(|blob| !done.contains(blob));
            }
        }
        wanted.first().map_or(Ok(()), |blob| {
            Err(
                Error::from(io::Error::other(format!("blob {blob} is missing")))
                    .in_file(&self.path),
            )
        })
    }

    /// Returns the blobs that this epoch had, or `None` if the sink has had enough.
    fn read_epoch<'a>(
        &self,
        epoch: &Path,
        blobs: &[&'a str],
        sink: &mut Sink,
    ) -> io::Result<Option<HashSet<&'a str>>> {
        let mut child = git(epoch, &["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(needs_git)?;
        let (Some(mut requests), Some(answers)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::Error::other("git has no pipes"));
        };
        let result = std::thread::scope(|scope| {
            // A failed write means that git has ended, which the reading side reports.
            scope.spawn(move || requests.write_all((blobs.join("\n") + "\n").as_bytes()));
            let mut answers = BufReader::new(answers);
            let mut done = HashSet::new();
            for &blob in blobs {
                let source = Source {
                    path: self.path.clone(),
                    member: Some(blob.into()),
                    ..Source::default()
                };
                let Some(mail) = read_answer(&mut answers, source)? else {
                    continue;
                };
                done.insert(blob);
                if sink(mail).is_break() {
                    return Ok(None);
                }
            }
            Ok(Some(done))
        });
        child.wait()?;
        result
    }
}

/// One answer of `git cat-file --batch`; `None` for a missing blob.
fn read_answer(
    answers: &mut impl BufRead,
    source: Source,
) -> io::Result<Option<Result<RawMail, Error>>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
        return Ok(None);
    };
    if size > MAX_MAIL_BYTES as u64 {
        io::copy(&mut answers.take(size + 1), &mut io::sink())?;
        return Ok(Some(Err(Error::too_large().at(&source))));
    }
    let mut bytes = vec![0; size as usize + 1];
    answers.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Some(Ok(RawMail { bytes, source })))
}

/// The blobs that one line of `git log --raw` brings (true) or takes away (false).
fn blob_events(line: &str) -> Vec<(&str, bool)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let [_, _, old, new, _, path] = fields[..] else {
        return Vec::new();
    };
    let events = match path {
        "m" => vec![(new, true)],
        "d" => vec![(new, false)],
        _ if path.len() == 41 && path.find('/') == Some(2) => vec![(old, false), (new, true)],
        _ => Vec::new(),
    };
    events
        .into_iter()
        .filter(|(blob, _)| blob.bytes().any(|b| b != b'0'))
        .collect()
}

/// Empty for a repository without commits.
fn head(epoch: &Path) -> io::Result<String> {
    let found = run(
        epoch,
        &[
            "rev-list",
            "--ignore-missing",
            "--max-count=1",
            "HEAD",
            "refs/heads/master",
            "--",
        ],
    )?;
    Ok(found.trim().into())
}

fn git(epoch: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("--git-dir").arg(epoch).args(arguments);
    command
}

fn run(epoch: &Path, arguments: &[&str]) -> io::Result<String> {
    let output = git(epoch, arguments).output().map_err(needs_git)?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn needs_git(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot run git, which a public-inbox needs ({error}); install it"
    ))
}
