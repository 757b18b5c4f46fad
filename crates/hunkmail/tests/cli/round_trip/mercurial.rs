use super::history::{self, Commit, Range};
use super::{assert_rebuilds, assert_records, seeds};
use crate::support::{Sandbox, tools};

const NOTIFY: &str = r#"[extensions]
notify =
[hooks]
incoming.notify = python:hgext.notify.hook
[notify]
test = False
sources = pull
maxdiff = -1
template = Subject: {desc|firstline}\n\nchangeset: {rev}:{node|short}\nuser:      {author}\ndate:      {date|date}\ndescription:\n{desc}\n
[email]
from = bot@example.org
method = ../sendmail
charsets = utf-8
[reposubs]
** = list@example.org
"#;

fn round_trip(range: Range, write_mail: &str) {
    for seed in seeds().filter(|_| tools::installed(&["hg"])) {
        let commits = history::random(seed + 400, 12, range);
        let sandbox = Sandbox::new();
        sandbox.write("notify.rc", NOTIFY);
        sandbox.write("sendmail", "#!/bin/sh\ncat >../mail/$$\n");
        sandbox
            .shell("hg init work; mkdir mail; chmod +x sendmail")
            .ok();
        for Commit {
            name,
            login,
            date,
            message,
            tree,
            ..
        } in &commits
        {
            history::write(&sandbox.path("work"), tree);
            let date = date.format("%F %T %z");
            sandbox
                .shell(&format!("cd work; hg commit -qA -m '{message}' -u '{name} <{login}@example.org>' -d '{date}'"))
                .ok();
        }
        sandbox.shell(write_mail).ok();
        let hashes = sandbox
            .shell("hg -R work log -r 0: -T '{node|short}\\n'")
            .ok()
            .out;
        assert_records(
            &sandbox,
            &commits,
            &hashes.lines().map(String::from).collect::<Vec<_>>(),
        );
        assert_rebuilds(&sandbox, &commits);
    }
}

#[test]
fn export_gives_the_same_trees() {
    round_trip(
        Range::Everything,
        "hg -R work export --git -r 0: -o mail/%n",
    );
}

#[test]
fn notify_gives_the_same_trees() {
    round_trip(
        Range::Text,
        "hg init hub; cp notify.rc hub/.hg/hgrc; cd hub; hg pull -q ../work",
    );
}
