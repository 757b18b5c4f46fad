//! Mail from CVS's own `loginfo` text and diffs, put together as syncmail does.

use super::history::{self, Changes, Commit, seeds};
use super::recovery::{self, Evidence};
use crate::support::{Sandbox, tools};

const START: &str = r#"cvs -d $PWD/repo init; mkdir repo/lamp mail work
    echo "ALL cat >$PWD/told" >>repo/CVSROOT/loginfo
    cd work; cvs -Q -d $OLDPWD/repo checkout lamp"#;

/// Commits the working copy with `$message`, and prints the body of its notice.
const COMMIT: &str = r#"cd work/lamp
    for file in $(cvs -nq update 2>/dev/null | sed -n 's/^? //p'); do cvs -Q add $file; done
    cvs -Q remove
    changes=$(cvs -nq update)
    cvs -Q commit -m "$message"
    cat ../../told
    while read -r state file; do
        revision=$(sed -n "s,^/$file/1\.\([0-9]*\)/.*,\1,p" CVS/Entries)
        case $state in
            A) echo; echo "--- NEW FILE: $file ---"; cat $file ;;
            R) echo; echo "--- $file DELETED ---" ;;
            M) echo; cvs -f diff -kk -u -r 1.$((revision - 1)) -r 1.$revision $file || true ;;
        esac
    done <<<"$changes""#;

const BLAME: &str = "cd work/lamp; path=${path#lamp/}
    cvs -Q annotate $path 2>/dev/null | cut -d ' ' -f 1 |
    while read -r revision; do cvs log -r$revision $path | grep '^Change '; done";

/// CVS sends one mail for each folder, so all files are in one. A new file is shown as it is, which
/// hides a missing final newline.
fn fit_for_cvs(commits: &mut [Commit]) {
    for (day, commit) in (0..).zip(commits.iter_mut()) {
        commit.date = "2024-06-01T12:00:00Z".parse().unwrap();
        commit.date += chrono::TimeDelta::days(day);
        for (path, mut file) in std::mem::take(&mut commit.tree) {
            if !file.bytes.ends_with(b"\n") {
                file.bytes.push(b'\n');
            }
            let name = path.replace(['/', ' '], "_");
            commit.tree.insert(format!("lamp/{name}"), file);
        }
    }
}

#[test]
fn loginfo_gives_the_same_trees() {
    if !tools::available(&[tools::GIT, tools::CVS]) {
        return;
    }
    for seed in seeds() {
        let mut commits = history::random(seed + 500, 8, Changes::Text);
        fit_for_cvs(&mut commits);
        let sandbox = Sandbox::new();
        sandbox.shell(START).ok();
        for (number, commit) in commits.iter().enumerate() {
            history::write(&sandbox.path("work"), &commit.tree);
            let script = format!("message='{}'; {COMMIT}", commit.message);
            let (login, date) = (commit.author.login, commit.date.to_rfc2822());
            let head = format!("From: {login}@example.org\nDate: {date}\nSubject: lamp\n\n");
            let body = sandbox.shell(&script).ok().out;
            sandbox.write(&format!("mail/{number}"), head + &body);
        }
        sandbox.run(&["index", "mail"]).ok();
        recovery::assert_export_gives_the_trees(&sandbox, &commits);
        recovery::assert_blame_agrees_on("title", &sandbox, &commits, BLAME);
        recovery::assert_missing_mail_makes_no_file_wrong(
            &sandbox,
            &commits,
            seed,
            Evidence::OfEachFile,
        );
    }
}
