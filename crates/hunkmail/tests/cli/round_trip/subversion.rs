//! Mail that Subversion's three common hooks write.

use super::checks::assert_history_comes_back;
use super::history::{self, Changes, Commit, seeds};
use crate::support::tools::Tool;
use crate::support::{Sandbox, tools};

const MAILER_SETTINGS: &str = "[general]
diff = diff -u -L %(label_from)s -L %(label_to)s %(from)s %(to)s
[defaults]
from_addr = bot@example.org
to_addr = list@example.org
generate_diffs = add copy modify delete
[maps]
";

/// A repository in the sandbox's `repo/`.
fn repository(commits: &[Commit]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .shell("svnadmin create repo; svn checkout -q file://$PWD/repo work")
        .ok();
    for (revision, commit) in (1..).zip(commits) {
        history::write(&sandbox.path("work"), &commit.tree);
        sandbox.write(
            "date",
            commit.date.to_utc().format("%FT%T.000000Z").to_string(),
        );
        let login = commit.author.login;
        let message = &commit.message;
        let script = format!(
            "cd work
            svn add -q --force .
            svn status | sed -n 's/^! *//p' | xargs -r -d '\\n' svn rm -q
            svn commit -q --username {login} -m '{message}'
            svnadmin setrevprop ../repo -r {revision} svn:date ../date"
        );
        sandbox.shell(&script).ok();
    }
    sandbox
}

/// `mailer` is a script that prints the notice of revision `$r`.
fn round_trip(hook: Tool, mailer: &str) {
    if !tools::available(&[tools::GIT, tools::SUBVERSION, hook]) {
        return;
    }
    for seed in seeds() {
        let commits = history::random(seed + 300, 12, Changes::Text);
        let sandbox = repository(&commits);
        sandbox.write("mailer.conf", MAILER_SETTINGS);
        sandbox.write("sendmail", "#!/bin/sh\ncat\n");
        let mut revisions = Vec::new();
        for number in 1..=commits.len() {
            let notice = sandbox.shell(&format!("r={number}; {mailer}")).ok().bytes;
            sandbox.write(&format!("mail/{number}"), notice);
            revisions.push(format!("r{number}"));
        }
        assert_history_comes_back(&sandbox, &commits, &revisions);
    }
}

#[test]
fn commit_email_gives_the_same_trees() {
    // It insists on a sendmail, even when it only prints.
    let mailer = "sed s,/usr/sbin/sendmail,/bin/true, \"$(type -P commit-email.pl)\" |
        perl - $PWD/repo $r --stdout list@example.org";
    round_trip(tools::COMMIT_EMAIL, mailer);
}

#[test]
fn mailer_py_gives_the_same_trees() {
    // Without a mail server it prints a few lines of its own, then the subject, and no sender.
    let mailer = "mailer.py commit $PWD/repo $r mailer.conf |
        sed '1,/^Subject: /{/^Subject: /!d;s/^/From: bot@example.org\\n/}'";
    round_trip(tools::MAILER_PY, mailer);
}

#[test]
fn svn_notify_gives_the_same_trees() {
    let mailer = "chmod +x sendmail
        svnnotify --repos-path $PWD/repo --revision $r --with-diff \
            --to list@example.org --sendmail $PWD/sendmail";
    round_trip(tools::SVN_NOTIFY, mailer);
}
