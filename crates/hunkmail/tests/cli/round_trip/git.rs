use super::history::{self, Commit, Range};
use super::{GIT_IDENTITY, assert_rebuilds, assert_records, seeds};
use crate::support::{Sandbox, strings, tools};

const HOOK: &str = "/usr/share/git-core/contrib/hooks/post-receive-email";

/// A repository in `work/`, and the hashes of its commits.
pub fn repository(commits: &[Commit]) -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!(
            "{GIT_IDENTITY}; git init -q -b main work; mkdir mail"
        ))
        .ok();
    for (
        number,
        Commit {
            name,
            login,
            date,
            message,
            tree,
            ..
        },
    ) in commits.iter().enumerate()
    {
        history::write(&sandbox.path("work"), tree);
        let options =
            format!("-m '{message}' --author '{name} <{login}@example.org>' --date '{date}'");
        sandbox
            .shell(&format!(
                "cd work; git add -A; GIT_COMMITTER_DATE='170000{number:04} +0000' git commit -q {options}"
            ))
            .ok();
    }
    let hashes = sandbox
        .shell("git -C work rev-list --reverse HEAD")
        .ok()
        .out
        .lines()
        .map(String::from)
        .collect();
    (sandbox, hashes)
}

#[test]
fn format_patch_gives_the_same_trees_and_patch_ids() {
    for seed in seeds().filter(|_| tools::installed(&["git"])) {
        let commits = history::random(seed, 30, Range::Everything);
        let (sandbox, hashes) = repository(&commits);
        sandbox
            .shell("git -C work format-patch -q --root --thread -M -o ../mail")
            .ok();
        assert_records(&sandbox, &commits, &hashes);
        assert_rebuilds(&sandbox, &commits);
        for line in sandbox
            .shell("cat mail/* | git patch-id --stable")
            .ok()
            .out
            .lines()
        {
            let (patch_id, hash) = line.split_once(' ').unwrap();
            assert!(
                strings(&sandbox.search(&format!("patchid:{patch_id}")), "revision")
                    .contains(&hash.into()),
                "{line}"
            );
        }
    }
}

#[test]
fn git_log_gives_the_same_trees() {
    for seed in seeds().filter(|_| tools::installed(&["git"])) {
        let commits = history::random(seed + 100, 20, Range::Everything);
        let (sandbox, hashes) = repository(&commits);
        sandbox
            .shell("git -C work log -p --stat --binary --format=fuller >mail/log")
            .ok();
        assert_records(&sandbox, &commits, &hashes);
        assert_rebuilds(&sandbox, &commits);
    }
}

#[test]
fn post_receive_email_gives_the_same_trees() {
    for seed in seeds().filter(|_| tools::installed(&["git", HOOK])) {
        let commits = history::random(seed + 200, 20, Range::Everything);
        let (sandbox, hashes) = repository(&commits);
        let mut script = String::from("cd work; git config hooks.mailinglist list@example.org\n");
        script += "git config hooks.showrev 'git show -C --binary %s; echo'\n";
        // Pushes of several commits, the first of which creates the branch.
        let mut old = "0".repeat(40);
        for (number, push) in hashes.chunks(3).enumerate() {
            let new = push.last().unwrap();
            let header = format!(
                "From: hook@example.org\\nDate: Mon, 3 Jun 2024 09:{number:02}:00 +0000\\n"
            );
            script += &format!("git update-ref refs/heads/main {new}\n");
            script += &format!(
                "(printf '{header}'; GIT_DIR=.git sh {HOOK} refs/heads/main {old} {new}) >../mail/{number}\n"
            );
            old = new.clone();
        }
        sandbox.shell(&script).ok();
        assert_records(&sandbox, &commits, &hashes);
        assert_rebuilds(&sandbox, &commits);
    }
}
