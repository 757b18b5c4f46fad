//! Compares what hunkmail makes of the mail in a sandbox's `mail/` with the history behind it.

use chrono::{DateTime, FixedOffset};

use super::history::{self, Commit};
use crate::support::Sandbox;

pub const GIT_IDENTITY: &str =
    "git config --global user.name Keeper; git config --global user.email keeper@example.org";

/// Indexes the mail, and checks both its records and the patches that they give.
pub fn assert_history_comes_back(sandbox: &Sandbox, commits: &[Commit], revisions: &[String]) {
    sandbox.run(&["index", "mail"]).ok().says("0 repaired");
    assert_eq!(revisions.len(), commits.len());
    for (commit, revision) in commits.iter().zip(revisions) {
        let record = sandbox.show(revision);
        assert_eq!(record["message"], commit.message);
        assert_eq!(instant(record["date"].as_str().unwrap()), commit.date);
        // Subversion knows only the login.
        let author = &commit.author;
        let has_author =
            record["author_name"] == author.name || record["author_login"] == author.login;
        assert!(has_author, "{record}");
    }
    assert_patches_rebuild_the_trees(sandbox, commits);
}

fn instant(date: &str) -> DateTime<FixedOffset> {
    match DateTime::parse_from_rfc3339(date) {
        Ok(instant) => instant,
        // mailer.py gives the server's clock without its zone.
        Err(_) => DateTime::parse_from_rfc3339(&format!("{date}Z")).unwrap(),
    }
}

/// Applies the exported patches to an empty repository, and compares the tree after each.
fn assert_patches_rebuild_the_trees(sandbox: &Sandbox, commits: &[Commit]) {
    let rebuild = format!(
        "{GIT_IDENTITY}
        hunkmail search --format patch --sort oldest --limit 0 files:1.. >patches
        git init -q rebuilt
        git -C rebuilt am -q <patches
        git -C rebuilt log --reverse --format='%H %at %s'"
    );
    let log = sandbox.shell(&rebuild).ok().out;
    assert_eq!(log.lines().count(), commits.len());
    for (commit, line) in commits.iter().zip(log.lines()) {
        let (hash, summary) = line.split_once(' ').unwrap();
        assert_eq!(
            summary,
            format!("{} {}", commit.date.timestamp(), commit.title)
        );
        sandbox
            .shell(&format!("git -C rebuilt checkout -q {hash}"))
            .ok();
        let tree = history::read(&sandbox.path("rebuilt"));
        assert!(tree == commit.tree, "the tree differs after {summary}");
    }
}
