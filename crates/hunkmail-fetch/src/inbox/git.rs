//! Fetches a public-inbox's repositories with the `git` program.
//!
//! What arrives is set aside under a reference that no `index` reads, until it is adopted.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use url::Url;

use crate::error::{Error, Result};
use crate::files::{hidden_beside, remove_if_there};
use crate::net::USER_AGENT;
use crate::options::Limits;

pub const INCOMING: &str = "refs/incoming";
/// public-inbox keeps all mail on this one branch.
const BRANCH: &str = "refs/heads/master";
const MAX_MESSAGE_BYTES: u64 = 16 << 10;
const WATCH_GAP: Duration = Duration::from_millis(10);

/// A local repository, and the one that it follows.
pub struct Git<'a> {
    pub path: PathBuf,
    pub url: &'a Url,
    pub limits: Limits,
}

impl Git<'_> {
    pub fn fetch(&self) -> Result<()> {
        if !self.path.exists() {
            self.create()?;
        }
        self.clear_leftovers()?;
        let refspec = format!("+{BRANCH}:{INCOMING}");
        let arguments = ["fetch", "--quiet", "--no-tags", self.url.as_str(), &refspec];
        let fetched = self.run(&self.path, &arguments);
        fetched.and(self.clear_leftovers())
    }

    /// Whether the server's latest commit is another than ours.
    pub fn has_news(&self) -> bool {
        let mut git = self.command(&self.path);
        git.args(["rev-parse", BRANCH, INCOMING]);
        let printed = git.stdout(Stdio::piped()).output().map(|ran| ran.stdout);
        let printed = String::from_utf8(printed.unwrap_or_default()).unwrap_or_default();
        !matches!(printed.lines().collect::<Vec<_>>()[..], [ours, theirs] if ours == theirs)
    }

    pub fn adopt(&self) -> Result<()> {
        self.run(&self.path, &["update-ref", BRANCH, INCOMING])
    }

    /// It is made in a hidden folder, so that no `index` meets half a repository.
    fn create(&self) -> Result<()> {
        let hidden = hidden_beside(&self.path, "part");
        fs::create_dir_all(&hidden).map_err(Error::at(&hidden))?;
        for lock in ["config.lock", "HEAD.lock"] {
            remove_if_there(&hidden.join(lock))?;
        }
        let options = [
            "--quiet",
            "--bare",
            "--template=",
            "--initial-branch=master",
        ];
        self.run(&hidden, &[&["init"], &options[..]].concat())?;
        fs::rename(&hidden, &self.path).map_err(Error::at(&self.path))
    }

    /// A git that was killed leaves its locks, which would stop every later one.
    fn clear_leftovers(&self) -> Result<()> {
        for locked in [INCOMING, BRANCH, "HEAD", "packed-refs"] {
            remove_if_there(&self.path.join(format!("{locked}.lock")))?;
        }
        for pack in self.unfinished_packs() {
            remove_if_there(&pack)?;
        }
        Ok(())
    }

    fn unfinished_packs(&self) -> Vec<PathBuf> {
        let mut packs = Vec::new();
        if let Ok(entries) = self.path.join("objects/pack").read_dir() {
            for entry in entries.flatten() {
                if entry.file_name().to_string_lossy().starts_with("tmp_") {
                    packs.push(entry.path());
                }
            }
        }
        packs
    }

    fn run(&self, folder: &Path, arguments: &[&str]) -> Result<()> {
        let cannot_run = |error| {
            let cause = format!("{error}; a public-inbox needs git installed");
            Error::git(self.url, cause)
        };
        let group = Group::new().map_err(cannot_run)?;
        let mut command = self.command(folder);
        let mut git = group.start(command.args(arguments)).map_err(cannot_run)?;
        let errors = git.stderr.take();
        let listener = thread::spawn(move || {
            let mut said = Vec::new();
            if let Some(errors) = errors {
                let _ = errors.take(MAX_MESSAGE_BYTES).read_to_end(&mut said);
            }
            said
        });

        let watched = self.watch(&mut git);
        drop(group);
        let status = git.wait().map_err(cannot_run)?;
        watched?;
        if status.success() {
            return Ok(());
        }
        let said = listener.join().unwrap_or_default();
        Err(Error::git(self.url, String::from_utf8_lossy(&said).trim()))
    }

    /// Returns when git has ended, or is past a limit.
    fn watch(&self, git: &mut Child) -> Result<()> {
        let start = Instant::now();
        while let Ok(None) = git.try_wait() {
            if start.elapsed() > self.limits.duration {
                return Err(Error::too_slow(self.url, self.limits.duration));
            }
            for pack in self.unfinished_packs() {
                if pack
                    .metadata()
                    .is_ok_and(|pack| pack.len() > self.limits.bytes)
                {
                    return Err(Error::too_large(self.url, self.limits.bytes));
                }
            }
            thread::sleep(WATCH_GAP);
        }
        Ok(())
    }

    fn command(&self, folder: &Path) -> Command {
        let settings = [
            &format!("http.userAgent=git/2 {USER_AGENT}"),
            // This also keeps git from following a repository's pointers to other hosts.
            "http.followRedirects=false",
            "http.lowSpeedLimit=1",
            &format!("http.lowSpeedTime={}", self.limits.silence.as_secs().max(1)),
            "gc.autoDetach=false",
        ];
        let mut git = Command::new("git");
        for setting in settings {
            git.arg("-c").arg(setting);
        }
        git.arg("--git-dir").arg(folder);
        for (usual, own) in [
            ("SSL_CERT_FILE", "GIT_SSL_CAINFO"),
            ("SSL_CERT_DIR", "GIT_SSL_CAPATH"),
        ] {
            if let (Some(authorities), None) = (env::var_os(usual), env::var_os(own)) {
                git.env(own, authorities);
            }
        }
        git.env("GIT_TERMINAL_PROMPT", "0");
        git.stdin(Stdio::null()).stdout(Stdio::null());
        git.stderr(Stdio::piped());
        git
    }
}

/// A process group that ends when it is dropped, or when hunkmail is killed. git leaves the
/// download to its children, which would go on without it.
struct Group {
    /// It waits for the end of its input.
    leader: Child,
}

impl Group {
    fn new() -> io::Result<Group> {
        let mut shell = Command::new("sh");
        shell.args(["-c", "read line; kill -s TERM -- -$$"]);
        shell.stdin(Stdio::piped()).stdout(Stdio::null());
        let leader = shell.stderr(Stdio::null()).process_group(0).spawn()?;
        Ok(Group { leader })
    }

    fn start(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.leader.id() as i32).spawn()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the input.
        let _ = self.leader.wait();
    }
}
