//! Mail that git writes.

use super::checks::{GIT_IDENTITY, assert_history_comes_back};
use super::history::{self, Changes, Commit, seeds};
use super::recovery::{self, Evidence};
use crate::support::{Sandbox, strings, tools};

/// A repository in the sandbox's `work/`.
pub struct Repository {
    pub sandbox: Sandbox,
    /// Oldest first.
    pub hashes: Vec<String>,
}

impl Repository {
    pub fn of(commits: &[Commit]) -> Repository {
        let sandbox = Sandbox::new();
        sandbox
            .shell(&format!(
                "{GIT_IDENTITY}; git init -q -b main work; mkdir mail"
            ))
            .ok();
        for (number, commit) in commits.iter().enumerate() {
            history::write(&sandbox.path("work"), &commit.tree);
            let Commit {
                author,
                date,
                message,
                ..
            } = commit;
            let script = format!(
                "cd work
                git add -A
                export GIT_COMMITTER_DATE='170000{number:04} +0000'
                git commit -q -m '{message}' --author '{author}' --date '{date}'"
            );
            sandbox.shell(&script).ok();
        }
        let listing = sandbox
            .shell("git -C work rev-list --reverse HEAD")
            .ok()
            .out;
        let hashes = listing.lines().map(String::from).collect();
        Repository { sandbox, hashes }
    }
}

#[test]
fn format_patch_gives_the_same_trees_and_patch_ids() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    for seed in seeds() {
        let commits = history::random(seed, 30, Changes::Everything);
        let Repository { sandbox, hashes } = Repository::of(&commits);
        sandbox
            .shell("git -C work format-patch -q --root --thread -M -o ../mail")
            .ok();
        assert_history_comes_back(&sandbox, &commits, &hashes);

        let patch_ids = sandbox.shell("cat mail/* | git patch-id --stable").ok().out;
        assert_eq!(patch_ids.lines().count(), commits.len());
        for line in patch_ids.lines() {
            let (patch_id, _) = line.split_once(' ').unwrap();
            // A mode that is changed back and forth gives several commits one patch id.
            let expected: Vec<&str> = patch_ids
                .lines()
                .filter_map(|other| other.strip_prefix(patch_id))
                .map(str::trim)
                .collect();
            let hits = sandbox.search(&format!("patchid:{patch_id}"));
            assert_eq!(strings(&hits, "revision"), expected, "{line}");
        }
    }
}

#[test]
fn git_log_gives_the_same_trees() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    for seed in seeds() {
        let commits = history::random(seed + 100, 20, Changes::Everything);
        let Repository { sandbox, hashes } = Repository::of(&commits);
        sandbox
            .shell("git -C work log -p --stat --binary --format=fuller >mail/log")
            .ok();
        assert_history_comes_back(&sandbox, &commits, &hashes);
        recovery::assert_export_gives_the_trees(&sandbox, &commits);
    }
}

#[test]
fn post_receive_email_gives_the_same_trees() {
    if !tools::available(&[tools::GIT, tools::POST_RECEIVE_EMAIL]) {
        return;
    }
    for seed in seeds() {
        let commits = history::random(seed + 200, 20, Changes::Everything);
        let Repository { sandbox, hashes } = Repository::of(&commits);
        let settings = "cd work
            git config hooks.mailinglist list@example.org
            git config hooks.showrev 'git show -C --binary %s; echo'";
        sandbox.shell(settings).ok();

        // Pushes of several commits, the first of which creates the branch.
        let mut old = "0".repeat(40);
        for (number, push) in hashes.chunks(3).enumerate() {
            let new = push.last().unwrap();
            let hook = format!(
                "cd work
                git update-ref refs/heads/main {new}
                GIT_DIR=.git bash post-receive-email refs/heads/main {old} {new}"
            );
            let date = format!("Mon, 3 Jun 2024 09:{number:02}:00 +0000");
            let mut notice = format!("From: hook@example.org\nDate: {date}\n").into_bytes();
            notice.extend(sandbox.shell(&hook).ok().bytes);
            sandbox.write(&format!("mail/{number}"), notice);
            old = new.clone();
        }
        assert_history_comes_back(&sandbox, &commits, &hashes);
        recovery::assert_export_gives_the_trees(&sandbox, &commits);
        let blame = "git -C work blame --root -ls -- \"$path\" | cut -c 1-40";
        recovery::assert_blame_agrees(&sandbox, &commits, blame);
        recovery::assert_missing_mail_makes_no_file_wrong(
            &sandbox,
            &commits,
            seed,
            Evidence::OfEachFile,
        );
    }
}
