//! Fetches a public-inbox's repositories with the `git` program.
//!
//! What arrives is set aside under a reference that no `index` reads, until it is adopted.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use hunkmail_http::USER_AGENT;
use hunkmail_platform::{ProcessTree, rename};
use hunkmail_sources::plain_git;
use ureq::http::StatusCode;
use url::Url;

use crate::error::{Error, Result};
use crate::folder::files::{hidden_beside, remove_if_there};
use crate::options::DownloadLimits;

pub const INCOMING: &str = "refs/incoming";
/// public-inbox keeps all mail on this one branch.
const BRANCH: &str = "refs/heads/master";
const MAX_MESSAGE_BYTES: u64 = 16 << 10;
const SHA_256_DIGITS: usize = 64;
const WATCH_GAP: Duration = Duration::from_millis(10);

/// A local repository, and the one that it follows.
pub struct GitClone<'a> {
    pub path: PathBuf,
    pub url: &'a Url,
    pub limits: DownloadLimits,
}

impl GitClone<'_> {
    pub fn fetch(&self) -> Result<()> {
        if self.commit_of(BRANCH).is_none() {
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
        let ours = self.commit_of(BRANCH);
        ours.is_none() || ours != self.commit_of(INCOMING)
    }

    pub fn adopt(&self) -> Result<()> {
        self.run(&self.path, &["update-ref", BRANCH, INCOMING])?;
        Ok(())
    }

    fn commit_of(&self, reference: &str) -> Option<String> {
        self.run(&self.path, &["rev-parse", "--verify", reference])
            .ok()
    }

    /// Makes a repository with the server's kind of hash, unless that is there. It is made in a
    /// hidden folder, so that no `index` meets half a repository.
    fn create(&self) -> Result<()> {
        let hidden = hidden_beside(&self.path, "part");
        let latest = self.run(&hidden, &["ls-remote", self.url.as_str(), BRANCH])?;
        let hash = match latest.find('\t') {
            Some(SHA_256_DIGITS) => "sha256",
            _ => "sha1",
        };
        if hidden.exists() {
            fs::remove_dir_all(&hidden).map_err(Error::at(&hidden))?;
        }
        if self.path.exists() {
            let ours = self.run(&self.path, &["rev-parse", "--show-object-format"])?;
            if ours.trim() == hash {
                return Ok(());
            }
            // Nothing can have been fetched into it.
            rename(&self.path, &hidden).map_err(Error::at(&self.path))?;
            fs::remove_dir_all(&hidden).map_err(Error::at(&hidden))?;
        }
        fs::create_dir_all(&hidden).map_err(Error::at(&hidden))?;
        let init = [
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--initial-branch=master",
            &format!("--object-format={hash}"),
        ];
        self.run(&hidden, &init)?;
        rename(&hidden, &self.path).map_err(Error::at(&self.path))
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

    /// Returns what git printed.
    fn run(&self, folder: &Path, arguments: &[&str]) -> Result<String> {
        let cannot_run = |error| {
            let cause = format!("{error}; a public-inbox needs git installed");
            Error::Git(self.url.into(), cause)
        };
        let mut command = self.command(folder);
        let mut git = ProcessTree::spawn(command.args(arguments)).map_err(cannot_run)?;
        let printed = listen_to(git.root.stdout.take());
        let said = listen_to(git.root.stderr.take());

        let watched = self.watch(&mut git.root);
        let status = git.end().map_err(cannot_run)?;
        watched?;
        if status.success() {
            return Ok(printed.join().unwrap_or_default());
        }
        Err(explain(self.url, said.join().unwrap_or_default().trim()))
    }

    /// Returns when git has ended, or is past a limit.
    fn watch(&self, git: &mut Child) -> Result<()> {
        let start = Instant::now();
        while let Ok(None) = git.try_wait() {
            if start.elapsed() > self.limits.duration {
                return Err(Error::TooSlow(self.url.into(), self.limits.duration));
            }
            for pack in self.unfinished_packs() {
                if pack
                    .metadata()
                    .is_ok_and(|pack| pack.len() > self.limits.bytes)
                {
                    return Err(Error::TooLarge(self.url.into(), self.limits.bytes));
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
        let mut git = plain_git();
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
        git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_ASKPASS", "");
        git.stdin(Stdio::null()).stdout(Stdio::piped());
        git.stderr(Stdio::piped());
        git
    }
}

fn listen_to(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(pipe) = pipe {
            let _ = pipe.take(MAX_MESSAGE_BYTES).read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// Sets apart the failures that may pass. git tells them only in words:
///
/// ```text
/// fatal: unable to access 'https://example.org/lamp/': The requested URL returned error: 503
/// error: RPC failed; curl 18 transfer closed with outstanding read data remaining
/// ```
fn explain(url: &Url, said: &str) -> Error {
    const BROKEN_OFF: [&str; 5] = [
        "unable to access",
        "RPC failed",
        "early EOF",
        "hung up unexpectedly",
        "unexpected disconnect",
    ];
    if let Some((_, rest)) = said.split_once("returned error: ")
        && let Some(Ok(status)) = rest.get(..3).map(str::parse::<StatusCode>)
    {
        return Error::Status(url.into(), status, None);
    }
    // curl quotes a proxy that it cannot read, and that may have a password in it.
    if let Some((start, _)) = said.split_once("Unsupported proxy") {
        return Error::Git(url.into(), format!("{start}it cannot use the proxy"));
    }
    if BROKEN_OFF.iter().any(|words| said.contains(words)) && !said.contains("certificate") {
        return Error::Network(url.into(), said.into());
    }
    Error::Git(url.into(), said.into())
}

#[cfg(test)]
mod tests {
    use super::explain;

    #[test]
    fn a_busy_server_or_a_broken_connection_is_worth_another_try() {
        let url = "https://example.org/lamp/".parse().unwrap();
        for (said, is_transient) in [
            ("unable to access 'u': URL returned error: 503", true),
            ("RPC failed; HTTP 429 curl 22 URL returned error: 429", true),
            ("unable to access 'u': URL returned error: 403", false),
            ("unable to access 'u': Empty reply from server", true),
            ("unable to access 'u': SSL certificate problem", false),
            (
                "unable to access 'u': Unsupported proxy 'a:secret@b'",
                false,
            ),
            ("fatal: early EOF", true),
            ("repository 'u' not found", false),
        ] {
            let error = explain(&url, said);
            assert_eq!(error.is_transient(), is_transient, "{said}");
            assert!(!error.to_string().contains("secret"));
        }
    }
}
