//! `log`, `cat`, `blame` and `export` on a git repository that is a source, held against git.

use crate::support::{Sandbox, strings, tools};

/// A rename, a binary file, and a merge that joins two edits of `lens.c` and brings `side.c`.
const HISTORY: &str = r#"
    git init -q -b main lamp; cd lamp; mkdir src
    git config user.name 'Ada Lind'; git config user.email ada@example.org
    day=0
    commit() {
        day=$((day + 1))
        export GIT_{AUTHOR,COMMITTER}_DATE="2024-06-0$day 09:00 +0200"
        git add -A; git commit -qm "$1"
    }
    seq 30 >glass.c; echo old >src/old.c; echo gone >gone.c; commit begin; git tag first
    git mv glass.c lens.c; printf 'a\0b' >lens.png; commit rename
    git checkout -qb side; sed -i 1s/1/side/ lens.c; echo side >side.c; commit side
    git checkout -q main; sed -i 30s/30/main/ lens.c; commit apart
    git merge -q --no-commit side; commit merge
    git rm -q gone.c; echo new >new.c; commit last
    git checkout -qb private; echo secret >new.c; commit secret; git checkout -q main"#;

fn lamp(index_flags: &str) -> Option<Sandbox> {
    if !tools::available(&[tools::GIT]) {
        return None;
    }
    let sandbox = Sandbox::new();
    let script = format!("{HISTORY}\nhunkmail index .git {index_flags}");
    sandbox.shell(&script).ok();
    Some(sandbox)
}

#[test]
fn every_file_and_line_is_what_git_says_whatever_was_indexed() {
    for flags in ["", "--since 2024-06-04"] {
        let Some(sandbox) = lamp(flags) else {
            return;
        };
        let compare = "cd lamp
            for commit in $(git rev-list main) first; do
                for path in $(git ls-tree -r --name-only $commit); do
                    hunkmail cat $path --at $commit | cmp - <(git show $commit:$path)
                done
            done
            hunkmail cat old.c | cmp - src/old.c";
        sandbox.shell(compare).ok();

        let lines = sandbox.rows("blame lens.c --format=jsonl");
        let blamed = sandbox.shell("git -C lamp blame -ls --root lens.c | cut -c-40");
        assert_eq!(
            strings(&lines, "revision").join("\n"),
            blamed.ok().out.trim()
        );
        let first = ["title", "path", "author_name", "date"].map(|key| &lines[1][key]);
        let want = ["begin", "glass.c", "Ada Lind", "2024-06-01T09:00:00+02:00"];
        assert_eq!(first, want);
        assert_eq!(lines[1]["id"].is_null(), !flags.is_empty());

        for (line, code, cause) in [
            ("cat gone.c", 1, "deleted gone.c"),
            ("cat never.c --at first", 1, "lamp does not have it"),
            ("cat new.c --at private", 1, "nothing in the archive"),
            ("cat src", 2, "is a folder"),
        ] {
            assert_eq!(sandbox.run_line(line).says(cause).code, Some(code));
        }
    }
}

#[test]
fn without_the_repository_the_records_give_only_what_they_prove() {
    let Some(sandbox) = lamp("") else {
        return;
    };
    sandbox.shell("mv lamp away").ok();
    assert_eq!(sandbox.run_line("cat new.c").ok().out, "new\n");
    for path in ["lens.c", "side.c"] {
        let refusal = sandbox
            .run(&["cat", path])
            .fails("more files than it names");
        assert_eq!(refusal.out, "");
    }
    let compare = r#"
        git init -q out; hunkmail export | git -C out fast-import --quiet
        for commit in $(git -C out rev-list --all --grep=^Original-Commit:); do
            real=$(git -C out show -s --format='%(trailers:key=Original-Commit,valueonly)' $commit)
            comm -23 <(git -C out ls-tree -r $commit | sort) <(git -C away ls-tree -r $real | sort)
        done"#;
    let export = sandbox.shell(compare).ok().says("git fast-export");
    assert_eq!(export.says("left out for some commits: lens.c").out, "");
}

#[test]
fn a_list_that_announces_the_commits_is_the_same_repository() {
    let Some(sandbox) = lamp("") else {
        return;
    };
    let announce = r#"
        for commit in main~2 side; do
            printf 'From git Mon Jun  3 09:00:00 2024\nFrom: git@example.org\nSubject: Pushed\n'
            printf 'List-Id: <beacon-commits.example.org>\nDate: 3 Jun 2024 09:00 +0000\n\n'
            git -C lamp show --abbrev-commit $commit; echo
        done >box
        hunkmail index box"#;
    sandbox.shell(announce).ok();
    let log = sandbox.rows("log --follow lens.c --format=jsonl");
    assert_eq!(strings(&log, "title"), ["apart", "side", "rename", "begin"]);
    assert_eq!(strings(&log, "dialect"), ["repository"; 4]);
    let notices = sandbox.search("list:beacon-commits");
    assert_eq!(
        strings(&notices, "repeat_of"),
        strings(&log[..2], "id")
            .into_iter()
            .rev()
            .collect::<Vec<_>>()
    );
    sandbox.run_line("cat lens.c").ok().prints("side\n2\n");
}
