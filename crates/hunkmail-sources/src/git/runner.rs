//! Runs `git` so that nothing but the repository's objects and references decides what it prints.

use std::fs;
use std::io::{self, BufRead, Read, Write};
use std::ops::{ControlFlow, Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hunkmail_deadline::Deadline;
use hunkmail_platform::real_path;
use tempfile::TempDir;

use super::read_ahead::ReadAhead;
use crate::limits::MAX_MAIL_BYTES;

/// How often the deadline is looked at while git runs.
const DEADLINE_INTERVAL: Duration = Duration::from_millis(20);
/// By default git maps a whole pack and keeps 96 MiB of delta bases, which is more memory than all
/// the rest of indexing takes.
const SMALL_CACHES: [&str; 3] = [
    "core.packedGitWindowSize=1m",
    "core.packedGitLimit=8m",
    "core.deltaBaseCacheLimit=8m",
];
/// Diffs go back to the same blobs again and again, and take a third longer with the small caches.
const DIFF_CACHES: [&str; 3] = [
    "core.packedGitWindowSize=8m",
    "core.packedGitLimit=128m",
    "core.deltaBaseCacheLimit=48m",
];
/// git's exit code for a "fatal:" error, such as a missing object.
const FATAL: i32 = 128;

/// `git` without the user's configuration and variables, which are meant for their own
/// repositories. They may choose another hash, run hooks, rewrite addresses or add a token to each
/// request. Only where git is installed and whom it trusts is passed on.
pub fn plain_git() -> Command {
    let mut git = Command::new("git");
    for (variable, _) in std::env::vars_os() {
        let name = variable.to_string_lossy();
        if name.starts_with("GIT_") && !name.contains("_SSL_") && name != "GIT_EXEC_PATH" {
            git.env_remove(&variable);
        }
    }
    git.env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.env("GIT_CONFIG_NOSYSTEM", "1");
    // Its messages are read, so they must not be translated.
    git.env("LC_ALL", "C");
    git
}

/// A git directory: a bare repository, or the `.git` of a work tree.
#[derive(Clone, Debug)]
pub struct GitDir {
    path: PathBuf,
    caches: [&'static str; 3],
    /// git is killed if it still runs then.
    pub deadline: Deadline,
}

/// One run of git in a [`GitDir`], before it starts.
pub struct GitCommand {
    command: Command,
    deadline: Deadline,
}

impl Deref for GitCommand {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.command
    }
}

impl DerefMut for GitCommand {
    fn deref_mut(&mut self) -> &mut Command {
        &mut self.command
    }
}

/// What a repository has under a blob id.
pub enum Blob {
    Content(Vec<u8>),
    TooLarge,
    Missing,
}

/// How one run of git went.
pub struct Finished<T> {
    /// What was made of its output.
    pub read: T,
    /// git's own words, if it did not succeed.
    pub failure: Option<io::Error>,
    /// It gave up because of what is in the repository, and was neither killed nor misused.
    pub is_fatal: bool,
}

impl GitDir {
    pub fn open(path: &Path) -> Option<GitDir> {
        let has_objects = path.join("objects").is_dir() || path.join("commondir").is_file();
        (has_objects && path.join("HEAD").is_file()).then(|| GitDir {
            path: path.into(),
            caches: SMALL_CACHES,
            deadline: Deadline::NEVER,
        })
    }

    /// As `open`, but the `.git` of a submodule or of `git worktree` is a file that names the folder.
    pub fn open_linked(path: &Path) -> Option<GitDir> {
        if !path.ends_with(".git") || !path.is_file() {
            return GitDir::open(path);
        }
        let link = fs::read_to_string(path).ok()?;
        GitDir::open(&path.with_file_name(link.strip_prefix("gitdir: ")?.trim_end()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the objects are, which all work trees of a repository share.
    pub fn common_path(&self) -> PathBuf {
        match fs::read_to_string(self.path.join("commondir")) {
            Ok(common) => self.path.join(common.trim_end()),
            Err(_) => self.path.clone(),
        }
    }

    /// The commits at which a shallow clone ends, one to a line.
    pub fn shallow_commits(&self) -> io::Result<String> {
        match fs::read_to_string(self.common_path().join("shallow")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            commits => commits,
        }
    }

    /// Whether it was cloned with a `--filter`, and so may lack trees and blobs.
    pub fn is_partial(&self) -> bool {
        let packs = self.common_path().join("objects/pack").read_dir();
        let mut packs = packs.into_iter().flatten().flatten();
        packs.any(|pack| pack.path().extension() == Some("promisor".as_ref()))
    }

    /// The commit that the first of the references names, if any does.
    pub fn commit_of(&self, references: &[&str]) -> io::Result<Option<String>> {
        let options = ["rev-list", "--ignore-missing", "--no-walk=unsorted"];
        let commits = self.run(&[&options, references, &["--"]].concat())?;
        Ok(commits.lines().next().map(String::from))
    }

    /// False also where either commit is unknown.
    pub fn is_ancestor(&self, old: &str, new: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", old, new]).is_ok()
    }

    /// Hands each id and its blob to `each`, in order.
    pub fn read_blobs<'a>(
        &self,
        ids: &[&'a str],
        mut each: impl FnMut(&'a str, Blob) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let requests = ids.join("\n") + "\n";
        let git = self.command(&["cat-file", "--batch"]);
        let finished = exchange(git, requests.as_bytes(), |answers| {
            for id in ids {
                if each(id, read_blob(answers)?).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(finished.read)
    }

    pub fn command(&self, arguments: &[&str]) -> GitCommand {
        let mut git = plain_git();
        for setting in self.caches {
            git.args(["-c", setting]);
        }
        // A partial clone would otherwise download into the source. Older gits know only the second.
        git.env("GIT_NO_LAZY_FETCH", "1");
        git.env("GIT_ALLOW_PROTOCOL", "");
        git.env("GIT_NO_REPLACE_OBJECTS", "1");
        git.env("GIT_ATTR_NOSYSTEM", "1");
        git.env("GIT_LITERAL_PATHSPECS", "1");
        git.env("GIT_DIR", &self.path).args(arguments);
        GitCommand {
            command: git,
            deadline: self.deadline.clone(),
        }
    }

    /// What the command prints.
    pub fn run(&self, arguments: &[&str]) -> io::Result<String> {
        let printed = output(self.command(arguments), b"")?;
        Ok(String::from_utf8_lossy(&printed).into())
    }
}

/// An empty, temporary repository that borrows the objects of a real one.
///
/// No option makes git ignore all of a repository's `config`, `info/attributes` and `info/grafts`.
/// They can hide a file's lines, change each hunk, and name programs to run and servers to fetch
/// from. Here git never sees them. It sees no references either, so commits go by their hashes.
pub struct BorrowedObjects {
    git_dir: GitDir,
    _folder: TempDir,
}

impl BorrowedObjects {
    pub fn of(real: &GitDir) -> io::Result<BorrowedObjects> {
        let hash = real.run(&["rev-parse", "--show-object-format"])?;
        let mut objects = real_path(&real.common_path().join("objects"))?;
        let shallow = real.shallow_commits()?;
        let folder = tempfile::Builder::new().prefix("hunkmail-").tempdir()?;
        let path = folder.path();
        fs::create_dir(path.join("refs"))?;
        fs::create_dir_all(path.join("objects/info"))?;
        objects.as_mut_os_string().push("\n");
        let objects = objects.as_os_str().as_encoded_bytes();
        fs::write(path.join("objects/info/alternates"), objects)?;
        fs::write(path.join("HEAD"), "ref: refs/heads/none\n")?;
        fs::write(path.join("shallow"), shallow)?;
        // The user's attributes are read even without their configuration.
        let config = format!(
            "[core]\nrepositoryFormatVersion = 1\nbare = true\nattributesFile = /dev/null\n\
             [extensions]\nobjectFormat = {hash}"
        );
        fs::write(path.join("config"), config)?;
        let git_dir = GitDir {
            path: path.into(),
            caches: DIFF_CACHES,
            deadline: real.deadline.clone(),
        };
        Ok(BorrowedObjects {
            git_dir,
            _folder: folder,
        })
    }
}

impl Deref for BorrowedObjects {
    type Target = GitDir;

    fn deref(&self) -> &GitDir {
        &self.git_dir
    }
}

/// All that git prints for this input, if it succeeds.
pub fn output(git: GitCommand, input: &[u8]) -> io::Result<Vec<u8>> {
    let mut printed = Vec::new();
    let finished = exchange(git, input, |output| output.read_to_end(&mut printed))?;
    finished.failure.map_or(Ok(printed), Err)
}

/// Feeds git the input while `read` takes its output. If `read` returns early, git ends.
pub fn exchange<T>(
    mut git: GitCommand,
    input: &[u8],
    read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
) -> io::Result<Finished<T>> {
    git.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = git.stderr(Stdio::piped()).spawn().map_err(needs_git)?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
        return Err(io::Error::other("git has no pipes"));
    };
    let (reading, end_of_reading) = mpsc::channel::<()>();
    let mut said = Vec::new();
    let (read, ended) = std::thread::scope(|scope| {
        // A failed write means that git has ended, which its exit status tells.
        scope.spawn(move || stdin.write_all(input));
        scope.spawn(|| stderr.read_to_end(&mut said));
        let ending = scope.spawn(move || {
            while end_of_reading.recv_timeout(DEADLINE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if git.deadline.has_passed() {
                    child.kill()?;
                    break;
                }
            }
            child.wait()
        });
        let read = read(&mut ReadAhead::new(scope, stdout));
        drop(reading);
        (read, ending.join())
    });
    let status = ended.map_err(|_| io::Error::other("git could not be waited for"))??;
    let failure = (!status.success()).then(|| {
        let said = String::from_utf8_lossy(&said);
        match said.lines().rfind(|line| line.starts_with("fatal: ")) {
            Some(line) => io::Error::other(line.replacen("fatal", "git", 1)),
            None => io::Error::other(format!("git ended with {status}: {}", said.trim())),
        }
    });
    match read {
        Ok(read) => Ok(Finished {
            read,
            failure,
            is_fatal: status.code() == Some(FATAL),
        }),
        Err(error) => Err(failure.unwrap_or(error)),
    }
}

/// One answer of `git cat-file --batch`: the line `ID missing`, or the line `ID blob SIZE`, the
/// content and a newline.
fn read_blob(answers: &mut dyn BufRead) -> io::Result<Blob> {
    let mut header = String::new();
    if answers.read_line(&mut header)? == 0 {
        return Err(io::Error::other("git cat-file ended early"));
    }
    let third_word = header.split_whitespace().nth(2).unwrap_or_default();
    let Ok(size) = third_word.parse::<u64>() else {
        return Ok(Blob::Missing);
    };
    if size > MAX_MAIL_BYTES as u64 {
        io::copy(&mut answers.take(size + 1), &mut io::sink())?;
        return Ok(Blob::TooLarge);
    }
    let mut content = vec![0; size as usize + 1];
    answers.read_exact(&mut content)?;
    content.pop();
    Ok(Blob::Content(content))
}

fn needs_git(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot run git, which a repository or a public-inbox needs ({error}); install it"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_would_never_end_is_killed_at_the_deadline() {
        // Where there is no `sleep`, this fails to start, and so ends too.
        let mut command = Command::new("sleep");
        command.arg("infinity");
        let deadline = hunkmail_deadline::CancelOnDrop::default().deadline();
        assert!(output(GitCommand { command, deadline }, b"").is_err());
    }
}
