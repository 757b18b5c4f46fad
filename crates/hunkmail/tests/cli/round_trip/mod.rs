//! Real tools write the mail for a random history. hunkmail must give that history back.
//!
//! `HUNKMAIL_TEST_SEEDS` sets how many histories are tried.

pub mod git;
pub mod history;
mod mercurial;
mod subversion;

use history::Commit;

use crate::support::Sandbox;

pub const GIT_IDENTITY: &str =
    "git config --global user.name Keeper; git config --global user.email keeper@example.org";

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("HUNKMAIL_TEST_SEEDS").map_or(1, |count| count.parse().unwrap())
}

/// Indexes `mail/`, and compares each record with its commit and its revision.
fn assert_records(sandbox: &Sandbox, commits: &[Commit], revisions: &[String]) {
    sandbox.run(&["index", "mail"]).ok().says(" 0 repaired");
    for (commit, revision) in commits.iter().zip(revisions) {
        let record = sandbox.show(revision);
        // mailer.py gives the server's clock without its zone.
        let text = record["date"].as_str().unwrap();
        let date = [text.into(), format!("{text}Z")]
            .iter()
            .find_map(|text| chrono::DateTime::parse_from_rfc3339(text).ok())
            .unwrap();
        assert_eq!(
            (record["message"].as_str().unwrap(), date),
            (commit.message.as_str(), commit.date)
        );
        assert!(
            record["author_name"] == commit.name || record["author_login"] == commit.login,
            "{record}"
        );
    }
    assert_eq!(revisions.len(), commits.len());
}

/// Applies the exported patches to an empty repository, and compares the tree after each.
fn assert_rebuilds(sandbox: &Sandbox, commits: &[Commit]) {
    let export = "hunkmail search --format patch --sort oldest --limit 0 files:1.. >patches";
    sandbox
        .shell(&format!(
            "{GIT_IDENTITY}\n{export}\ngit init -q rebuilt; git -C rebuilt am <patches"
        ))
        .ok();
    let log = sandbox
        .shell("git -C rebuilt log --reverse --format='%H %at %s'")
        .ok()
        .out;
    assert_eq!(log.lines().count(), commits.len());
    for (commit, line) in commits.iter().zip(log.lines()) {
        let (hash, rest) = line.split_once(' ').unwrap();
        assert_eq!(
            rest,
            format!("{} {}", commit.date.timestamp(), commit.title)
        );
        sandbox
            .shell(&format!("git -C rebuilt checkout -q {hash}"))
            .ok();
        assert!(
            history::read(&sandbox.path("rebuilt")) == commit.tree,
            "the tree differs after {rest}"
        );
    }
}
