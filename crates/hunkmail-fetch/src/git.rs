//! Fetches a public-inbox's repositories with the `git` program.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use url::Url;

use crate::error::{Error, Result};
use crate::http::USER_AGENT;
use crate::partial::hidden_beside;

/// public-inbox keeps all mail on this one branch.
const REFSPEC: &str = "+refs/heads/master:refs/heads/master";

/// Brings the repository at `path` up to date. `timeout` bounds each silence of the server.
pub fn update(url: &Url, path: &Path, timeout: Duration) -> Result<()> {
    // A first fetch goes to a hidden folder, so that no `index` meets half a repository.
    let hidden = hidden_beside(path, "part");
    let folder = if path.exists() { path } else { &hidden };
    fs::create_dir_all(folder).map_err(Error::at(folder))?;

    let mut init = git_in(folder, timeout);
    init.args(["init", "--quiet", "--bare"]);
    init.args(["--template=", "--initial-branch=master"]);
    run(init, url)?;

    let mut fetch = git_in(folder, timeout);
    fetch.args(["fetch", "--quiet", "--no-tags", url.as_str(), REFSPEC]);
    run(fetch, url)?;

    fs::rename(folder, path).map_err(Error::at(path))
}

fn git_in(folder: &Path, timeout: Duration) -> Command {
    let settings = [
        &format!("http.userAgent=git/2 {USER_AGENT}"),
        // This also keeps git from following a repository's pointers to other hosts.
        "http.followRedirects=false",
        "http.lowSpeedLimit=1",
        &format!("http.lowSpeedTime={}", timeout.as_secs().max(1)),
        "gc.autoDetach=false",
    ];
    let mut git = Command::new("git");
    for setting in settings {
        git.arg("-c").arg(setting);
    }
    git.arg("--git-dir").arg(folder);
    git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    git
}

fn run(mut git: Command, url: &Url) -> Result<()> {
    let cause = match git.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_string(),
        Err(error) => format!("{error}; a public-inbox needs git installed"),
    };
    Err(Error::git(url, cause))
}
