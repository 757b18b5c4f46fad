//! A git repository as a source, made and changed with real git.

use std::collections::{HashMap, HashSet};
use std::env;
use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::{Date, Person, Record, Warning, read_path};

use crate::support::tools::{self, GIT};
use crate::support::{Ran, Sandbox, strings};

/// `commit TITLE [FILE]` adds the title to the file as a line, one day after the last commit.
const HELPERS: &str = r#"
    export GIT_AUTHOR_NAME='Ada Lind' GIT_AUTHOR_EMAIL=ada@example.org
    export GIT_COMMITTER_NAME='Chen Wei' GIT_COMMITTER_EMAIL=chen@example.org
    next_day() {
        echo >>~/days
        local seconds=$((1717200000 + 86400 * $(wc -l <~/days)))
        export GIT_AUTHOR_DATE="$((seconds - 60)) +0200" GIT_COMMITTER_DATE="$seconds -0800"
    }
    commit() { next_day; echo "$1" >>"${2:-lamp.c}"; git add -A; git commit -qm "$1"; }
"#;

/// A work tree `lamp` whose branch `main` has the commits `one`, `two` and `three`, from 2 June 2024.
struct Project {
    sandbox: Sandbox,
}

impl Project {
    fn new(init_options: &str) -> Option<Project> {
        if !tools::available(&[GIT]) {
            return None;
        }
        let sandbox = Sandbox::new();
        let init = format!("git init -q -b main {init_options} lamp");
        sandbox.shell(&init).ok();
        let project = Project { sandbox };
        project.run("commit one; commit two; commit three").ok();
        Some(project)
    }

    /// Runs a script in the work tree.
    fn run(&self, script: &str) -> Ran {
        self.sandbox.shell(&format!("{HELPERS}\ncd lamp\n{script}"))
    }

    /// Runs the script and then `index`, and holds the result against a fresh reading.
    #[track_caller]
    fn index_after(&self, script: &str, arguments: &str) -> Ran {
        self.run(script).ok();
        let indexed = self.run(&format!("hunkmail index {arguments}")).ok();
        self.run("hunkmail check").ok();
        indexed
    }

    #[track_caller]
    fn titles(&self, query: &str) -> String {
        self.sandbox.titles(query).join(", ")
    }
}

/// What `git log` prints for the commit with `FORMAT`, and then with `--numstat -z`.
fn as_git_prints(commit: &Record) -> String {
    let stamp = |person: &Person, date: Option<Date>| {
        // A name that only repeats the address is dropped.
        let name = person.label().unwrap_or_default();
        let email = person.email.as_deref().unwrap_or_default();
        format!("{name} <{email}> {}", date.unwrap().timestamp())
    };
    let author = stamp(&commit.author, commit.date);
    let committer = stamp(&commit.committer, commit.committed);
    let mut text = format!("{}|{author}|{committer}\0", commit.parents.join(" "));
    let files = if commit.parents.len() < 2 {
        &commit.files[..]
    } else {
        &[]
    };
    // A file that becomes a link is deleted and added.
    for sides in files.chunk_by(|a, b| a.path == b.path) {
        let file = &sides[0];
        let added: u64 = sides.iter().map(|side| side.added).sum();
        text += &format!("{added}\t{}\t", file.removed);
        if let Some(old_path) = &file.old_path {
            text += &format!("\0{old_path}\0");
        }
        text += &format!("{}\0", file.path);
    }
    text
}
const FORMAT: &str = "%x01%H %P|%an <%ae> %at|%cn <%ce> %ct";

/// Holds each commit's parents, people, dates, paths, line counts and patch id against git's.
fn assert_is_as_git_says(sandbox: &Sandbox, repository: &Path) {
    let mut read = HashMap::new();
    let mut with_nul = HashSet::new();
    let mut with_diff = String::new();
    read_path(repository, |commit| {
        let commit = commit.unwrap();
        let hash = commit.revision.as_ref().unwrap().to_string();
        if commit.warnings != [Warning::MissingObjects] {
            // git itself miscounts some hunks of a merge.
            assert!(
                commit.warnings.is_empty() || commit.parents.len() > 1,
                "{hash}"
            );
            with_diff += &format!("{hash}\n");
        }
        // `git patch-id` stops reading a line at a NUL byte.
        let mut hunks = commit.files.iter().flat_map(|file| &file.hunks);
        if hunks.any(|hunk| hunk.text.contains('\0')) {
            with_nul.insert(hash.clone());
        }
        read.insert(hash, (as_git_prints(&commit), commit.patch_id()));
        ControlFlow::Continue(())
    });
    sandbox.write("commits", with_diff);
    let git = |script: &str| {
        let script = format!("export GIT_DIR='{}'; git {script}", repository.display());
        sandbox.shell(&script).ok().out
    };
    assert_eq!(git("rev-list --count HEAD").trim(), read.len().to_string());

    let mut differences = Vec::new();
    let log = "log --no-walk --stdin -M <commits";
    for entry in git(&format!("{log} --numstat -z --format='{FORMAT}'"))
        .split('\x01')
        .skip(1)
    {
        let (hash, expected) = entry.split_once(' ').unwrap();
        let expected = expected
            .replacen("\0\n", "\0", 1)
            .replace("-\t-\t", "0\t0\t");
        // A list's `Ada Lind via lamp-dev` is mended, as in mail.
        if read[hash].0 != expected && !expected.contains(" via ") {
            differences.push(format!("{hash}: {:?}", read[hash].0));
        }
    }
    let ids = git(&format!("{log} -p --full-index | git patch-id --stable"));
    for (id, hash) in ids.lines().flat_map(|line| line.split_once(' ')) {
        // In a SHA-256 repository git uses that hash for patch ids too, which no mail can match.
        if id.len() == 40 && !with_nul.contains(hash) && read[hash].1.as_deref() != Some(id) {
            differences.push(format!("{hash}: patch id"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs a real repository in HUNKMAIL_TEST_REPOSITORY"]
fn a_real_repository_is_read_as_git_reads_it() {
    let repository = env::var_os("HUNKMAIL_TEST_REPOSITORY").unwrap();
    assert_is_as_git_says(&Sandbox::new(), Path::new(&repository));
}

#[test]
fn each_commit_is_what_git_says_it_is() {
    for options in ["", "--object-format=sha256"] {
        let Some(project) = Project::new(options) else {
            return;
        };
        let history = r#"
            seq 30 >wick.c; commit wick wick.c
            git mv wick.c 'tårn "a".c'; commit rename 'tårn "a".c'
            printf 'a\0b' >lens.png; commit binary
            printf '\033[31m-- \r\ncommit 1f3a5c7\r\nFrom here\r\n' >odd.txt; commit odd
            printf 'Gr\374\337e aus M\374nchen\n' >latin.txt; git add -A; next_day
            git -c i18n.commitEncoding=koi8-r commit -qm "$(printf '\314\301\315\320\301')"
            next_day; git commit -q --allow-empty --allow-empty-message -m ''
            git checkout -qb side; commit side side.c; git checkout -q main; commit apart
            git merge -q --no-commit side; commit 'merge with a fix'"#;
        project.index_after(history, ".git").says("12 added");

        assert_is_as_git_says(&project.sandbox, &project.sandbox.path("lamp/.git"));
        assert_eq!(project.sandbox.search("project:lamp branch:main").len(), 12);
        assert_eq!(project.titles("added:side"), "side");
        assert_eq!(project.titles("added:fix"), "merge with a fix");
        assert_eq!(project.titles("added:München"), "лампа");
        assert_eq!(project.titles("is:lossy"), "");

        let exported = r#"
            hunkmail show $(git rev-parse ':/rename') --format raw | grep -q '^rename from wick.c'
            git init -q -b main ~/copy; git rev-list --reverse main~3 >~/hashes
            cd ~/copy; hunkmail show $(cat ~/hashes) --format patch | git am -q
            cmp odd.txt ../lamp/odd.txt; cmp latin.txt ../lamp/latin.txt; cmp lens.png ../lamp/lens.png"#;
        let init = format!("git init -q -b main {options}");
        project
            .run(&exported.replace("git init -q -b main", &init))
            .ok();
    }
}

#[test]
fn later_runs_follow_the_main_branch() {
    let Some(project) = Project::new("") else {
        return;
    };
    project.index_after("", ".git").says("3 added, 0 already");
    project.index_after("", "").says("0 added, 0 already");
    project
        .index_after("commit four", "")
        .says("1 added, 0 already");
    let trial = "git checkout -qb trial; commit untested";
    project.index_after(trial, "").says("0 added");

    let rewrite = "git checkout -q main; git reset -q --hard HEAD~2; commit five
        git branch -qD trial; git reflog expire --expire=now --all; git gc -q --prune=now";
    let indexed = project.index_after(rewrite, "");
    indexed.says("1 added, 0 already").says("2 removed");
    assert_eq!(project.titles(""), "one, two, five");

    project
        .run("hunkmail reindex")
        .ok()
        .says("3 records in all");
    project.run("hunkmail forget .git").ok().says("3 removed");
}

#[test]
fn no_setting_changes_a_record_or_runs_a_program() {
    let Some(project) = Project::new("") else {
        return;
    };
    let script = r#"
        printf 'int f(void)\n{\n\n1\n2\n3\n4\n5\n' >>lamp.c; commit four; commit five
        git mv lamp.c lens.c; commit six lens.c
        hunkmail parse --format jsonl .git >~/plain

        printf '#!/bin/sh\ntouch ~/ran\n' >~/program; chmod +x ~/program
        git replace HEAD~1 HEAD~3; git notes add -m note HEAD; git rev-parse HEAD~2 >.git/info/grafts
        mkdir -p ~/.config/git; echo 'Bo <bo@example.org> <ada@example.org>' >.mailmap
        echo '* -diff' | tee .gitattributes ~/.config/git/attributes >.git/info/attributes
        for scope in --global --local; do
            for setting in diff.noprefix=true diff.context=0 diff.renames=false diff.renameLimit=1 \
                diff.suppressBlankEmpty=true color.ui=always core.bigFileThreshold=1 log.showSignature=true \
                i18n.logOutputEncoding=utf-16 diff.default.xfuncname=. diff.external=$HOME/program \
                diff.default.textconv=$HOME/program core.fsmonitor=$HOME/program core.pager=$HOME/program
            do git config $scope "${setting%%=*}" "${setting#*=}"; done
        done
        find .git -type f | sort | xargs cksum >~/before
        GIT_DIFF_OPTS=-u0 GIT_DIR=/nowhere GIT_NAMESPACE=other GIT_EXTERNAL_DIFF=~/program \
            hunkmail parse --format jsonl .git | cmp - ~/plain
        find .git -type f | sort | xargs cksum | cmp - ~/before
        test ! -e ~/ran; wc -l <~/plain"#;
    project.run(script).ok().prints("6");
}

#[test]
fn a_clone_names_what_it_lacks_until_it_has_fetched_it() {
    for (options, lacking, fetch) in [
        ("--depth 2", "two", "--unshallow"),
        (
            "--filter=blob:none",
            "one, two, three",
            "--refetch --no-filter",
        ),
        (
            "--filter=tree:0",
            "one, two, three",
            "--refetch --no-filter",
        ),
    ] {
        let Some(project) = Project::new("") else {
            return;
        };
        let clone = format!(
            "git config uploadpack.allowFilter true
            git clone -q --bare {options} file://$PWD ~/clone.git; ls -R ~/clone.git >~/before"
        );
        project.index_after(&clone, "~/clone.git").says("no diff");
        project.run("ls -R ~/clone.git | cmp - ~/before").ok();
        assert_eq!(project.titles("is:lossy"), lacking, "{options}");
        assert_eq!(project.titles("added:one"), "", "{options}");
        let export = "hunkmail show $(git rev-parse HEAD~) --format patch";
        project.run(export).fails("gives no patch");

        project.index_after(&format!("git -C ~/clone.git fetch -q {fetch} origin"), "");
        assert_eq!(project.titles("is:lossy"), "", "{options}");
        assert_eq!(project.titles("added:/./"), "one, two, three", "{options}");
    }
}

#[test]
fn the_chosen_branches_and_first_date_are_kept() {
    let Some(project) = Project::new("") else {
        return;
    };
    let branches = "git checkout -qb stable/1 HEAD~; commit backport
        git checkout -qb next main; commit four; commit five";
    project.run(branches).ok();
    let typo = "hunkmail index .git --branch nxt";
    project.run(typo).fails("it has no branch nxt");
    let choice = ".git --branch main --branch next --branch 'stable/*' --since 2024-06-03";
    project.index_after("", choice);
    let on_branches = || strings(&project.sandbox.search(""), "branch").join(" ");
    assert_eq!(project.titles(""), "two, three, backport, four, five");
    assert_eq!(on_branches(), "main main stable/1 next next");

    let merged = "git branch -f main next~; git reset -q --hard main; commit six";
    project.index_after(merged, ".git").says("1 removed");
    assert_eq!(project.titles(""), "two, three, backport, four, six");
    assert_eq!(on_branches(), "main main stable/1 main next");
    project.run("hunkmail status").ok().prints("stable/*");

    project
        .index_after("", ".git --since all")
        .says("1 added, 0 already");
    project
        .index_after("", ".git --branch main")
        .says("2 removed");
}

#[test]
fn a_work_tree_is_a_folder_of_files_and_says_how_to_add_its_commits() {
    let Some(project) = Project::new("") else {
        return;
    };
    let indexed = project.index_after("", ".").says("0 added");
    indexed.says("hunkmail index ./.git");
    let linked = "git worktree add -q ~/second";
    project.index_after(linked, "~/second/.git").says("3 added");
}

#[test]
fn a_commit_that_was_also_announced_is_one_commit() {
    let Some(project) = Project::new("") else {
        return;
    };
    let announced = "git revert --no-edit HEAD; commit three
        git log -p -2 >~/log.txt; git log -p --abbrev-commit --skip 2 >~/short.txt";
    project.index_after(announced, ".git ~/log.txt ~/short.txt");
    let mut records = project.sandbox.search("kind:commit");
    assert_eq!(records.len(), 10);
    records.retain(|record| record["repeat_of"].is_null());
    assert_eq!(strings(&records, "dialect"), ["repository"; 5]);
    let first = project.run("git rev-parse --short main~4").ok().out;
    assert_eq!(project.sandbox.show(first.trim())["dialect"], "repository");
}

#[test]
fn a_series_applies_at_its_base() {
    // The series is made on `three` or on a commit of its author's, and `main` goes on without it.
    for (before, options, edit, reason) in [
        ("", "--base=HEAD~2", "", "applies at its base-commit"),
        ("", "", "", "the files that it was made from"),
        (
            "commit own own.c",
            "--base=HEAD~2",
            "",
            "the files that it was made from",
        ),
        (
            "",
            "",
            "s/^index [0-9a-f]*/index 1234567/",
            "applies at the branch near its date",
        ),
    ] {
        let Some(project) = Project::new("") else {
            return;
        };
        let history = format!(
            "git checkout -qb topic; {before}
            git checkout -q main; commit four; git checkout -q topic
            commit change; git mv lamp.c lens.c; commit rename lens.c
            git format-patch -2 --thread --stdout {options} | sed '{edit}' >~/series.mbox
            git checkout -q main; commit five; git branch -qD topic
            git reflog expire --expire=now --all; git gc -q --prune=now"
        );
        project.index_after(&history, ".git ~/series.mbox");
        let id = strings(&project.sandbox.search("kind:patch"), "id").remove(0);
        let applied = format!(
            "base=$(hunkmail series {id} --base); test $base = $(git rev-parse main~2)
            hunkmail series {id} --format patch >~/export; grep -c \"^base-commit: $base\" ~/export
            git checkout -q $base; git am -q ~/export"
        );
        project.run(&applied).ok().says(reason).prints("1\n");
    }
}

#[test]
fn a_base_that_does_not_fit_is_named_as_such_and_not_exported() {
    let Some(project) = Project::new("") else {
        return;
    };
    let history = "commit unsent; commit change; git format-patch -1 --stdout >~/series.mbox
        git reset -q --hard HEAD~2";
    project.index_after(history, "~/series.mbox");
    let id = strings(&project.sandbox.search("kind:patch"), "id").remove(0);
    let base = format!("hunkmail series {id} --base");
    project.run(&base).fails("hunkmail index PATH/.git");
    project.index_after("", ".git");
    let tip = project.run("git rev-parse main").ok().out;
    project.run(&base).ok().says("applies neither").prints(&tip);
    let export = project.run(&format!("hunkmail series {id} --format patch"));
    assert!(!export.ok().out.contains("base-commit"));
}
