use super::history::{self, Commit, Range};
use super::{assert_rebuilds, assert_records, seeds};
use crate::support::{Sandbox, tools};

const COMMIT_EMAIL: &str = "/usr/share/subversion/hook-scripts/commit-email.pl";
const MAILER: &str = "/usr/share/subversion/hook-scripts/mailer/mailer.py";
const MAILER_SETTINGS: &str = "[general]
diff = /usr/bin/diff -u -L %(label_from)s -L %(label_to)s %(from)s %(to)s
[defaults]
from_addr = bot@example.org
to_addr = list@example.org
generate_diffs = add copy modify delete
[maps]
";

fn repository(commits: &[Commit]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .shell("svnadmin create repo; svn checkout -q file://$PWD/repo work; mkdir mail")
        .ok();
    for (
        number,
        Commit {
            login,
            date,
            message,
            tree,
            ..
        },
    ) in (1..).zip(commits)
    {
        history::write(&sandbox.path("work"), tree);
        sandbox.write("date", date.to_utc().format("%FT%T.000000Z").to_string());
        let script = format!(
            "cd work; svn add -q --force .; svn status | sed -n 's/^! *//p' | xargs -r -d '\\n' svn rm -q
            svn commit -q --username {login} -m '{message}'; svnadmin setrevprop ../repo -r {number} svn:date ../date"
        );
        sandbox.shell(&script).ok();
    }
    sandbox
}

/// `mailer` prints the mail for revision `$r`.
fn round_trip(programs: &[&str], mailer: &str) {
    for seed in seeds().filter(|_| tools::installed(programs)) {
        let commits = history::random(seed + 300, 12, Range::Text);
        let sandbox = repository(&commits);
        sandbox.write("mailer.conf", MAILER_SETTINGS);
        sandbox
            .shell(&format!(
                "for r in $(seq {}); do ({mailer}) >mail/$r; done",
                commits.len()
            ))
            .ok();
        assert_records(
            &sandbox,
            &commits,
            &(1..=commits.len())
                .map(|number| format!("r{number}"))
                .collect::<Vec<_>>(),
        );
        assert_rebuilds(&sandbox, &commits);
    }
}

#[test]
fn commit_email_gives_the_same_trees() {
    // It insists on a sendmail, even when it only prints.
    let mailer = format!(
        "sed s,/usr/sbin/sendmail,/bin/true, {COMMIT_EMAIL} | perl - $PWD/repo $r --stdout list@example.org"
    );
    round_trip(&["svn", COMMIT_EMAIL], &mailer);
}

#[test]
fn mailer_py_gives_the_same_trees() {
    let with_header = "sed '1,/^Subject: /{/^Subject: /!d;s/^/From: bot@example.org\\n/}'";
    round_trip(
        &["svn", MAILER],
        &format!("{MAILER} commit $PWD/repo $r mailer.conf | {with_header}"),
    );
}

#[test]
fn svn_notify_gives_the_same_trees() {
    let sendmail = "printf '#!/bin/sh\\ncat\\n' >sendmail; chmod +x sendmail";
    let notify = "svnnotify --repos-path $PWD/repo --revision $r --to list@example.org --with-diff --sendmail $PWD/sendmail";
    round_trip(&["svn", "svnnotify"], &format!("{sendmail}; {notify}"));
}
