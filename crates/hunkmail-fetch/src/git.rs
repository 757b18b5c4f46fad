//! Fetches a public-inbox's repositories with the `git` program.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use url::Url;

use crate::http::USER_AGENT;
use crate::{Client, Error, Result};

/// A first fetch goes to a hidden folder, so that no `index` meets half a repository.
pub fn update(client: &Client, url: &Url, path: &Path) -> Result<()> {
    let hidden = path.with_file_name(format!(
        ".{}.part",
        path.file_name().unwrap_or_default().display()
    ));
    let target = if path.exists() { path } else { &hidden };
    let run = |arguments: &[&str]| {
        let settings = [
            format!("http.userAgent=git/2 {USER_AGENT}"),
            // This also keeps git from following a repository's pointers to other hosts.
            "http.followRedirects=false".into(),
            "http.lowSpeedLimit=1".into(),
            format!("http.lowSpeedTime={}", client.timeout.as_secs().max(1)),
            "gc.autoDetach=false".into(),
        ];
        let mut git = Command::new("git");
        git.args(settings.iter().flat_map(|setting| ["-c", setting]))
            .arg("--git-dir")
            .arg(target)
            .args(arguments);
        let output = git
            .env("GIT_TERMINAL_PROMPT", "0")
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|error| {
            Error::Git(
                url.clone().into(),
                format!("{error}; a public-inbox needs git installed"),
            )
        })?;
        let complaint = || {
            Error::Git(
                url.clone().into(),
                String::from_utf8_lossy(&output.stderr).trim().into(),
            )
        };
        output.status.success().then_some(()).ok_or_else(complaint)
    };
    fs::create_dir_all(target).map_err(Error::at(target))?;
    run(&[
        "init",
        "--quiet",
        "--bare",
        "--template=",
        "--initial-branch=master",
    ])?;
    run(&[
        "fetch",
        "--quiet",
        "--no-tags",
        url.as_str(),
        "+refs/heads/master:refs/heads/master",
    ])?;
    fs::rename(target, path).map_err(Error::at(path))
}
