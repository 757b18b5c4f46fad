//! `--format patch`, `cat` and `export` agree on what may be masked or lost.
//!
//! The tests run on the parser's fixtures, or on the list or archive that `HUNKMAIL_TEST_MAIL` names.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::mail::{commit, diff};
use crate::support::{Sandbox, in_repository, tools};

/// Each takes a few processes.
const MOST_COMMITS: usize = 150;
const MOST_FILES_OF_COMMIT: usize = 2;

/// How `cat` blames a commit's own mail, with `#` for the commit.
const FAULTS_OF_MAIL: [&str; 4] = [
    "its diff in # is",
    "the mail of # is damaged",
    "its binary content in #",
    "may have changed its text in #",
];

#[test]
fn a_patch_a_file_and_an_export_never_contradict_each_other() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = Sandbox::with_real_mail().unwrap_or_else(|| {
        let sandbox = Sandbox::new();
        let fixtures = in_repository("crates/hunkmail-parse/tests/fixtures");
        sandbox.copy_in(&fixtures, "archive/data/fixtures");
        sandbox.run(&["index"]);
        sandbox
    });
    let lossy = sandbox.run_line("search is:lossy --limit=0 --format=patch");
    assert_eq!(lossy.out, "", "a change that has lost lines is exported");

    let commits = sandbox.search("kind:commit files:>0");
    let exported = exported_commits(&sandbox);
    let mut disagreements = Vec::new();
    for record in commits.iter().step_by(1 + commits.len() / MOST_COMMITS) {
        // Its time is all that a CVS commit keeps in git.
        let is_twin = |other: &&Value| other["date"] == record["date"];
        let in_git = match exported.get(&seconds_of(record)).map(Vec::as_slice) {
            Some([hash]) if commits.iter().filter(is_twin).count() == 1 => Some(hash.as_str()),
            _ => None,
        };
        disagreements.extend(disagreements_on(&sandbox, record, in_git));
    }
    assert_eq!(disagreements, [""; 0]);
}

fn seconds_of(record: &Value) -> i64 {
    let date = record["date"].as_str().unwrap_or_default();
    chrono::DateTime::parse_from_rfc3339(date).map_or(-1, |date| date.timestamp())
}

/// Imports every repository into `out/`, and gives the mailed commits by their authors' times.
fn exported_commits(sandbox: &Sandbox) -> HashMap<i64, Vec<String>> {
    let script = r#"
        git init -q --bare out
        import() {
            hunkmail export "$@" 2>/dev/null | git -C out fast-import --quiet
            git -C out log --all --format='%at %H' --invert-grep --grep=^Mail-Adjustment:
            git -C out for-each-ref --format='delete %(refname)' | git -C out update-ref --stdin
        }
        hunkmail export >/dev/null 2>report && import
        sed -n 's/^  \(.*\) ([0-9,]* commits\?)$/\1/p' report | while read -r name; do
            import --repository "$name"
        done"#;
    let mut commits: HashMap<i64, Vec<String>> = HashMap::new();
    for line in sandbox.shell(script).ok().out.lines() {
        let (seconds, hash) = line.split_once(' ').unwrap();
        let hashes = commits.entry(seconds.parse().unwrap()).or_default();
        hashes.push(hash.into());
    }
    commits
}

fn disagreements_on(sandbox: &Sandbox, record: &Value, in_git: Option<&str>) -> Vec<String> {
    let id = record["id"].as_str().unwrap();
    let name = match record["revision"].as_str() {
        Some(number) if number.len() < 7 => format!("r{number}"),
        Some(hash) => hash.chars().take(12).collect(),
        None => id.into(),
    };
    let patch = sandbox.run(&["show", id, "--format=patch"]);
    let mut found = Vec::new();
    let files = record["files"].as_array().unwrap();
    for file in files.iter().take(MOST_FILES_OF_COMMIT) {
        let path = file["path"].as_str().unwrap();
        let cat = sandbox.run(&["cat", "--at", id, "--", path]);
        let is_given = cat.code == Some(0);

        let is_faulted = |fault: &&str| cat.err.contains(&fault.replace('#', &name));
        if patch.code == Some(0) && FAULTS_OF_MAIL.iter().any(is_faulted) {
            found.push(format!("{id} is a patch, but {}", cat.err));
        }
        // All of a new file is from this mail. Only a blob id can prove it where the patch is in doubt.
        let is_doubted = patch.err.contains(&format!(" {path}: "))
            || patch.err.contains("begin inside this one");
        let may_be_proven = name.len() != 16 && !name.starts_with('r');
        let is_plain_new = file["status"] == "added" && file["new_mode"] != "120000";
        if is_given && is_doubted && is_plain_new && !may_be_proven {
            found.push(format!("cat gives {path}, but {}", patch.err));
        }
        if let Some(hash) = in_git {
            let mut show = sandbox.program("git");
            show.args(["-C", "out", "cat-file", "blob", &format!("{hash}:{path}")]);
            let shown = show.output().unwrap();
            if (shown.status.success(), shown.stdout) != (is_given, cat.bytes) {
                found.push(format!("cat and export differ on {path} at {id}"));
            }
        }
    }
    found
}

#[test]
fn a_mail_with_a_second_change_in_it_gives_neither_a_patch_nor_a_file() {
    let new = "diff --git a/a.c b/a.c\nnew file mode 100644\n--- /dev/null\n+++ b/a.c\n\
        @@ -0,0 +1 @@\n+a\n";
    let heading = "\n2b4d6f8|Chen Wei|2024-06-02|Light the lamp\n";
    let diffs = [&diff("b.c", "+b"), heading, new].concat();
    let sandbox = Sandbox::with_mail(commit(1, 'a', "Turn", &diffs));
    for flag in ["", " --guess"] {
        let patch = sandbox.run_line(&format!("show aaaaaaa --format=patch{flag}"));
        assert_eq!(patch.fails("seems to begin inside this one").out, "");
        let file = sandbox.run_line(&format!("cat a.c{flag}"));
        assert_eq!(file.fails("is not that of one commit").out, "");
    }
}
