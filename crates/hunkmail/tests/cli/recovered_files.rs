//! `cat`, `blame`, `export` and `log` on mail that no real mailer writes on request.

use std::collections::BTreeMap;

use crate::support::mail::{commit, mail};
use crate::support::{Ran, Sandbox, strings, tools};

const RULE: &str = "===================================================================";

/// A notice as commit-email.pl writes it. Each change is a line of its list, and its diff.
fn revision(project: &str, number: usize, changes: &[Change]) -> String {
    let lists: String = changes
        .iter()
        .map(|change| change.listed.as_str())
        .collect();
    let diffs: String = changes.iter().map(|change| change.shown.as_str()).collect();
    let body = format!(
        "Author: ada\nDate: 2024-06-03 {:02}:{:02}:00 +0000\nNew Revision: {number}\n\n\
        {lists}Log:\nChange {number}\n\n{diffs}",
        number / 60,
        number % 60
    );
    let list = format!("List-Id: <{project}-commits.example.org>\n");
    mail(number, &format!("r{number}"), &list, &body)
}

struct Change {
    listed: String,
    shown: String,
}

fn changed(verb: &str, path: &str, hunks: &str) -> Change {
    Change {
        listed: format!("{verb}:\n   {path}\n"),
        shown: format!("{verb}: {path}\n{RULE}\n--- {path}\n+++ {path}\n{hunks}\n"),
    }
}

fn added(path: &str, content: &str) -> Change {
    let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
    changed(
        "Added",
        path,
        &format!("@@ -0,0 +1,{} @@\n{lines}", content.lines().count()),
    )
}

fn modified(path: &str, hunks: &str) -> Change {
    changed("Modified", path, hunks)
}

/// A folder's path ends in a slash.
fn copied(path: &str, number: usize, origin: &str) -> Change {
    Change {
        listed: format!("Added:\n   {path}\n"),
        shown: format!(
            "Copied: {} (from rev {number}, {origin})\n\n",
            path.trim_end_matches('/')
        ),
    }
}

fn removed(path: &str) -> Change {
    Change {
        listed: format!("Removed:\n   {path}\n"),
        shown: String::new(),
    }
}

fn lamp(changes: Vec<(usize, Change)>) -> Sandbox {
    let mails = changes
        .into_iter()
        .map(|(number, change)| revision("lamp", number, &[change]));
    Sandbox::with_mail(mails.collect::<String>())
}

fn log(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    strings(
        &sandbox.rows(&format!("log --format=jsonl {arguments}")),
        "revision",
    )
}

/// Imports the export into `out/`, and runs the script there.
fn in_export(sandbox: &Sandbox, flags: &str, script: &str) -> Ran {
    let import = format!(
        "rm -rf out; git init -q -b main out; cd out
        hunkmail export {flags} | git fast-import --quiet
        git fsck --strict --no-dangling
        {script}"
    );
    sandbox.shell(&import).ok()
}

/// The same mail as pipermail has it. Its first commit shows that.
fn lamp_from_pipermail(changes: Vec<(usize, Change)>) -> Sandbox {
    let mut mbox = revision("lamp", 1, &[added("FAQ", "Why?\n")]);
    for (number, change) in changes {
        mbox += &revision("lamp", number, &[change]);
    }
    Sandbox::with_mail(masked(&mbox))
}

fn masked(mbox: &str) -> String {
    mbox.replace(
        "Ada Lind <ada@example.org>",
        "ada at example.org (Ada Lind)",
    )
}

/// Each commit's subject and what it shows, oldest first.
const STORY: &str =
    "git log --reverse --no-renames --name-status --format=%s main | grep . | tr '\t\n' ' |'";

#[test]
fn a_missing_revision_leaves_a_file_to_a_guess_and_a_misfit_makes_it_unknown() {
    let sandbox = lamp(vec![
        (1, added("trunk/a.c", "a\nb\n")),
        (2, added("trunk/b.c", "x\n")),
        (4, added("trunk/c.c", "y\n")),
        (5, modified("trunk/a.c", "@@ -2 +2 @@\n-B\n+c\n")),
    ]);
    assert_eq!(sandbox.run_line("cat a.c --at r2").ok().out, "a\nb\n");
    assert_eq!(sandbox.run_line("cat c.c").ok().out, "y\n");
    let guess = sandbox.run_line("cat b.c --guess").ok();
    assert_eq!(guess.says("may be wrong: r3 is missing").out, "x\n");
    for line in [
        "cat b.c",
        "blame b.c",
        "cat a.c --at r4 --guess",
        "cat a.c --guess",
    ] {
        assert_eq!(sandbox.run_line(line).fails("r3 is missing").out, "");
    }

    if tools::available(&[tools::GIT]) {
        let list = "git ls-tree --name-only $(git rev-parse ':/Change 4'):trunk";
        let export = in_export(&sandbox, "", list).says("trunk/b.c: r3 is missing");
        assert_eq!(
            export.says("1 recovered throughout, 2 left out").out,
            "c.c\n"
        );
        let guess = in_export(&sandbox, "--guess", list).says("not proven: trunk/b.c");
        assert_eq!(guess.out, "b.c\nc.c\n");
    }
}

#[test]
fn hunks_after_a_gap_prove_the_lines_that_they_show() {
    let sandbox = lamp(vec![
        (1, added("a.c", "a\nb\nc\nd\ne\n")),
        (3, modified("a.c", "@@ -1,2 +1,2 @@\n-a\n+A\n b\n")),
        (4, modified("a.c", "@@ -4,2 +4,2 @@\n d\n-e\n+E\n")),
        (5, modified("a.c", "@@ -2,3 +2,3 @@\n b\n-c\n+C\n d\n")),
    ]);
    for (at, want) in [
        ("r3", "A\nb\n[... any further lines are unknown ...]\n"),
        ("r4", "A\nb\n[... 1 unknown line ...]\nd\nE\n"),
    ] {
        sandbox
            .run(&["cat", "a.c", "--at", at])
            .fails("r2 is missing");
        let part = sandbox.run(&["cat", "a.c", "--partial", "--at", at]);
        assert_eq!(part.ok().out, want);
    }
    assert_eq!(sandbox.run_line("cat a.c").ok().out, "A\nb\nC\nd\nE\n");
}

#[test]
fn a_gap_cannot_touch_a_copy_from_before_it() {
    let copy = |path: &str, number: usize| copied(path, number, "a.c");
    let sandbox = lamp(vec![
        (1, added("a.c", "a\n")),
        (3, copy("b.c", 1)),
        (4, copy("c.c", 2)),
    ]);
    assert_eq!(sandbox.run_line("cat b.c").ok().out, "a\n");
    sandbox.run_line("cat c.c").fails("r2 is missing");
}

#[test]
fn a_list_from_pipermail_gives_nothing_unproven_without_a_guess() {
    let sandbox = lamp_from_pipermail(vec![
        (2, added("trunk/a.c", "a\nb\n")),
        (3, added("trunk/b.c", "x\n")),
        (5, copied("tag/", 4, "trunk")),
        (6, modified("trunk/a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (7, added("trunk/c.c", "to ada at example.org\n")),
    ]);
    for (file, want) in [
        ("a.c", "A\nb\n"),
        ("a.c --at r5", "a\nb\n"),
        ("tag/b.c", "x\n"),
        ("c.c", "to ada@example.org\n"),
    ] {
        for flag in ["", "--strict"] {
            let refusal = sandbox.run_line(format!("cat {file} {flag}").trim());
            assert_eq!(refusal.fails("is unknown").out, "");
        }
        let guess = sandbox.run_line(&format!("cat {file} --guess")).ok();
        assert_eq!(guess.says("may be wrong").out, want);
    }

    if tools::available(&[tools::GIT]) {
        let list = "git ls-tree -r --name-only main | wc -l";
        let export = in_export(&sandbox, "", list);
        let export =
            export.says("r7, has 0 of the 6 files that the mail names, counting each copy; --guess would give 6");
        assert_eq!(export.out.trim(), "0");
        assert_eq!(in_export(&sandbox, "--guess", list).out.trim(), "6");
    }
}

#[test]
fn a_guess_restores_the_signs_that_the_archive_or_a_clean_mail_speaks_for() {
    let text = "mail keeper at dock\nlook at dock\nlib at next\nuse at will\n";
    let archived = masked(&revision("lamp", 1, &[added("a.c", text)]));
    let edit = modified("a.c", "@@ -3,2 +3,3 @@\n lib@next\n+end\n use at will\n");
    let clean = revision("lamp", 2, &[edit]);
    let other = mail(3, "Hello", "", "Hello\n").replace("ada@example.org>", "keeper@dock>");
    let sandbox = Sandbox::with_mail([archived, clean, other].concat());
    assert_eq!(
        sandbox.run_line("cat a.c --at r1 --guess").ok().out,
        "mail keeper@dock\nlook at dock\nlib@next\nuse at will\n"
    );
    if tools::available(&[tools::GIT]) {
        let counts = in_export(&sandbox, "--guess", "git show --format= --numstat main");
        assert_eq!(counts.out, "1\t0\ta.c\n");
    }
}

#[test]
fn a_guess_leaves_out_a_line_that_a_missing_mail_changed_in_other_files() {
    let head = |year: u32| format!("/* Copyright {year} The Lamp Keepers */\n");
    let edit = format!("@@ -1,2 +1,2 @@\n {}-a\n+b\n", head(2024));
    let sandbox = lamp(vec![
        (1, added("a.c", &(head(2023) + "a\n"))),
        (2, added("b.c", &(head(2023) + "a\n"))),
        (3, added("c.c", &(head(2023) + "a\n"))),
        (4, added("d.c", "a\n")),
        (6, modified("a.c", &edit)),
        (7, modified("b.c", &edit)),
    ]);
    sandbox.run_line("cat c.c --guess --at r4").ok();
    sandbox.run_line("cat c.c --guess").fails("r5 is missing");
    assert_eq!(sandbox.run_line("cat d.c --guess").ok().out, "a\n");
    sandbox.run_line("export").ok().says("--guess would give 3");
}

#[test]
fn a_misfit_takes_back_even_a_guess_from_the_latest_gap_on() {
    let sandbox = lamp(vec![
        (2, added("a.c", "a\nb\nc\n")),
        (4, modified("a.c", "@@ -2 +2 @@\n-b\n+B\n")),
        (6, modified("a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (8, modified("a.c", "@@ -3 +3 @@\n-c\n+C\n")),
        (9, modified("a.c", "@@ -2 +2 @@\n-other\n+x\n")),
    ]);
    let at = |number: usize| sandbox.run_line(&format!("cat a.c --guess --at r{number}"));
    assert_eq!(at(6).ok().out, "A\nB\nc\n");
    assert_eq!(at(8).fails("r7 is missing").out, "");
}

#[test]
fn a_mailed_commit_shows_only_its_own_changes() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = lamp(vec![
        (1, added("a.c", "a\nb\n")),
        (2, added("b.c", "x\n")),
        (4, added("c.c", "y\n")),
        (5, modified("a.c", "@@ -1,2 +1,2 @@\n a\n-b\n+B\n")),
        (6, modified("c.c", "@@ -1 +1,9 @@\n y\n+cut\n")),
        (7, removed("a.c")),
    ]);
    let want = "Change 1|A a.c|Change 2|A b.c|\
        Leave out 2 files that the mail does not give at r4|D a.c|D b.c|Change 4|A c.c|\
        Bring 1 file up to date for r5|A a.c|Change 5|\
        Leave out 1 file that the mail does not give at r6|D c.c|Change 6|Change 7|D a.c|";
    assert_eq!(in_export(&sandbox, "", STORY).out, want);
    let why = in_export(
        &sandbox,
        "",
        "git show -s --format='%an%n%b' ':/Leave out 2'",
    )
    .out;
    assert!(why.starts_with("hunkmail\n") && why.contains("Because r3 is missing:\n  a.c\n"));

    let want = "Change 1|A a.c|Bring 2 files up to date for r5|A b.c|A c.c|Change 5|M a.c|";
    assert_eq!(
        in_export(&sandbox, "--guess rev:1 OR rev:5", STORY).out,
        want
    );
}

#[test]
fn cat_and_export_agree_on_every_file_of_random_histories_with_missing_mail() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    for seed in 0..2 {
        let (sandbox, paths) = random_history(seed);
        for flag in ["--strict", "--guess"] {
            let script = format!(
                r#"for commit in $(git rev-list --grep=Svn-Revision --max-count=3 main); do
                    at=r$(git show -s --format='%(trailers:key=Svn-Revision,valueonly)' $commit)
                    for path in {paths}; do
                        test "$(hunkmail cat {flag} $path --at $at 2>/dev/null)" = "$(git show $commit:$path 2>/dev/null)" ||
                            echo $at $path
                    done
                done"#
            );
            assert_eq!(in_export(&sandbox, flag, &script).out, "", "{seed} {flag}");
        }
    }
}

/// Edits and copies of folders, of which some are not mailed. Also gives the paths.
fn random_history(seed: u64) -> (Sandbox, String) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut lines = BTreeMap::from([("trunk/a".to_string(), [0; 2]), ("trunk/b".into(), [0; 2])]);
    let mut changes = vec![
        (1, added("trunk/a", "0\n0\n")),
        (2, added("trunk/b", "0\n0\n")),
    ];
    for number in 3..=16 {
        let path = random.choice(lines.keys()).unwrap().clone();
        let change = if number % 4 == 0 {
            let folder = path.split('/').next().unwrap();
            for name in ["a", "b"] {
                lines.insert(
                    format!("copy{number}/{name}"),
                    lines[&format!("{folder}/{name}")],
                );
            }
            copied(&format!("copy{number}/"), number - 1, folder)
        } else {
            let line = random.usize(1..=2);
            let old = std::mem::replace(&mut lines.get_mut(&path).unwrap()[line - 1], number);
            modified(
                &path,
                &format!("@@ -{line} +{line} @@\n-{old}\n+{number}\n"),
            )
        };
        if number % 5 != 0 {
            changes.push((number, change));
        }
    }
    (lamp(changes), Vec::from_iter(lines.into_keys()).join(" "))
}

#[test]
fn a_tag_keeps_a_file_unless_it_was_copied_after_the_mail_that_changed_it_went_missing() {
    let sandbox = lamp(vec![
        (1, added("trunk/a.c", "a\nb\n")),
        (2, copied("tags/early/", 1, "trunk")),
        (4, copied("tags/late/", 3, "trunk")),
        (5, modified("trunk/a.c", "@@ -1 +1 @@\n-other\n+x\n")),
    ]);
    assert_eq!(
        sandbox.run_line("cat tags/early/a.c --guess").ok().out,
        "a\nb\n"
    );
    sandbox
        .run_line("cat tags/late/a.c --guess")
        .fails("r3 is missing");
    if tools::available(&[tools::GIT]) {
        let export = in_export(&sandbox, "--guess", "git ls-tree -r --name-only main");
        assert_eq!(export.out, "tags/early/a.c\n");
    }
}

#[test]
fn an_export_leaves_out_what_git_would_refuse() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let modules = |url: &str| format!("[submodule \"lens\"]\n\tpath = lens\n\turl = {url}\n");
    let sandbox = lamp(vec![
        (
            1,
            added("a/.gitmodules", &modules("https://example.org/lens")),
        ),
        (2, added("b/.gitmodules", &modules("--upload-pack=true"))),
        (3, added("c/.gitmodules/a", "a\n")),
        (4, added(".gitattributes", &"a".repeat(3000))),
        (5, added(&"n".repeat(300), "a\n")),
    ]);
    let export = in_export(&sandbox, "", "git checkout -q main; git ls-files");
    assert_eq!(
        export.says("1 recovered throughout, 4 left out").out,
        "a/.gitmodules\n"
    );
}

#[test]
fn a_change_of_line_ends_shows_that_the_mail_has_lost_them() {
    let same = "@@ -1,2 +1,2 @@\n-a\n-b\n+a\n+b\n";
    let property = format!(
        "\nProperty changes on: b.c\n{}\nName: svn:eol-style\n   + native\n",
        "_".repeat(67)
    );
    let sandbox = lamp(vec![
        (1, added("a.c", "a\nb\n")),
        (2, added("b.c", "a\nb\n")),
        (3, modified("a.c", same)),
        (4, modified("b.c", &format!("{same}{property}"))),
        (5, modified("a.c", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n")),
    ]);
    for file in ["a.c --at r1", "a.c", "b.c --at r2"] {
        let refusal = sandbox.run_line(&format!("cat {file}"));
        assert_eq!(refusal.fails("lost the ends of its lines").out, "");
    }
    assert_eq!(sandbox.run_line("cat b.c").ok().out, "a\nb\n");
}

#[test]
fn blame_tells_a_line_that_is_older_than_the_mail_from_one_that_it_lost() {
    let change = |blobs: &str, hunk: &str| {
        format!("diff --git a/a.c b/a.c\nindex {blobs} 100644\n--- a/a.c\n+++ b/a.c\n{hunk}")
    };
    let mails = [
        commit(
            1,
            '1',
            "Add",
            &change("1111111..2222222", "@@ -5,2 +5,3 @@\n a\n+b\n c\n"),
        ),
        commit(
            2,
            '2',
            "Turn",
            &change("3333333..4444444", "@@ -8,2 +8,3 @@\n b\n+d\n c\n"),
        ),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    for (arguments, older, sign) in [
        ("1111111 -L 5,5", true, "^ "),
        ("2222222 -L 8,8", false, "? "),
    ] {
        let line = format!("blame a.c --partial --at {arguments}");
        let rows = sandbox.rows(&format!("{line} --format=jsonl"));
        assert_eq!(rows[0]["older_than_mail"], older);
        assert!(sandbox.run_line(&line).ok().out.starts_with(sign));
    }
}

#[test]
fn log_follows_a_copied_folder_only_for_the_files_that_it_had() {
    let sandbox = lamp(vec![
        (1, added("branches/draft/a.c", "a\n")),
        (2, added("branches/draft/gone.c", "a\n")),
        (3, removed("branches/draft/gone.c")),
        (4, copied("trunk/", 3, "branches/draft")),
        (5, added("trunk/new.c", "a\n")),
        (6, copied("lamp/trunk/", 5, "trunk")),
        (7, added("branches/other/a.c", "a\n")),
        (8, modified("lamp/trunk/old.c", "@@ -1 +1 @@\n-a\n+b\n")),
    ]);
    for (path, want) in [
        ("trunk/a.c", &["4", "1"][..]),
        ("a.c", &["4", "1"]),
        ("lamp/trunk/a.c", &["6", "4", "1"]),
        ("lamp/trunk/new.c", &["6", "5"]),
        ("lamp/trunk/old.c", &["8", "6", "4"]),
    ] {
        assert_eq!(log(&sandbox, &format!("--follow {path}")), want, "{path}");
    }
    for path in [
        "never.c",
        "trunk/never.c",
        "lamp/trunk/never.c",
        "trunk/gone.c",
    ] {
        let ran = sandbox.run(&["log", "--follow", path]);
        assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""), "{path}");
    }
    assert_eq!(sandbox.run_line("cat trunk/a.c").ok().out, "a\n");
}

#[test]
fn two_mails_that_disagree_leave_the_versions_between_them_in_doubt() {
    let sandbox = lamp(vec![
        (1, added("a.c", "a\n")),
        (2, modified("a.c", "@@ -1,0 +2 @@\n+b\n")),
        (3, modified("a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (4, modified("a.c", "@@ -2 +2 @@\n-b \n+c\n")),
    ]);
    assert_eq!(sandbox.run_line("cat a.c --at r1").ok().out, "a\n");
    for line in ["cat a.c --at r2", "cat a.c --at r3"] {
        assert_eq!(sandbox.run_line(line).fails("r4 does not fit").out, "");
    }
}

#[test]
fn a_number_that_was_given_out_again_takes_back_its_first_commit() {
    let lost = revision("lamp", 2, &[modified("a.c", "@@ -1 +1 @@\n-a\n+lost\n")]);
    let again = revision("lamp", 9, &[added("b.c", "b\n")]).replace("Revision: 9", "Revision: 2");
    let first = revision("lamp", 1, &[added("a.c", "a\n")]);
    let last = revision("lamp", 3, &[added("c.c", "c\n")]);
    let sandbox = Sandbox::with_mail([first, lost, again.replace(": r9", ": r2"), last].concat());
    assert_eq!(
        sandbox.run_line("cat a.c").fails("different commits").out,
        ""
    );
}

#[test]
fn commits_that_look_alike_are_all_replayed() {
    let change = |hunk: &str| format!("diff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n{hunk}");
    let start = "diff --git a/a.c b/a.c\nnew file mode 100644\n--- /dev/null\n+++ b/a.c\n\
        @@ -0,0 +1,2 @@\n+a\n+b\n";
    let fix = change("@@ -1,2 +1,3 @@\n a\n+lock\n b\n");
    let undoing = change("@@ -1,3 +1,2 @@\n a\n-lock\n b\n");
    // It undoes the fix among other things, so it is no plain revert.
    let rework = change("@@ -1,3 +1,4 @@\n a\n-lock\n b\n+a\n+b\n");
    let fix_below = change("@@ -3,2 +3,3 @@\n a\n+lock\n b\n");
    let mails = [
        commit(1, '1', "Begin", start),
        commit(2, '2', "Lock", &fix),
        commit(3, '3', "Revert", &undoing),
        commit(4, '4', "Lock", &fix),
        commit(5, '5', "Rework", &rework),
        commit(6, '6', "Lock", &fix_below),
        commit(7, '7', "Lock", &fix),
        commit(62, '2', "Lock", &fix),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    sandbox.run_line("export").ok().says("7 commits");
    let want = "a\nlock\nb\na\nlock\nb\n";
    assert_eq!(sandbox.run_line("cat a.c").ok().out, want);
    assert_eq!(
        sandbox.run_line("cat a.c --at 2222222").ok().out,
        "a\nlock\nb\n"
    );
    assert_eq!(sandbox.run_line("cat a.c --at 3333333").ok().out, "a\nb\n");
}

#[test]
fn a_list_that_starts_in_the_middle_gives_the_lines_that_hunks_reveal() {
    let sandbox = lamp(vec![
        (
            7,
            modified("trunk/a.c", "@@ -3,3 +3,3 @@\n c\n-d\n+D\n e\n"),
        ),
        (8, modified("trunk/a.c", "@@ -1 +1,2 @@\n+top\n a\n")),
    ]);
    sandbox
        .run_line("cat a.c")
        .fails("no mail has the file as it was before r7");
    let want =
        "top\na\n[... 1 unknown line ...]\nc\nD\ne\n[... any further lines are unknown ...]\n";
    assert_eq!(sandbox.run_line("cat a.c --partial").ok().out, want);
    let lines = sandbox.rows("blame a.c --partial --format=jsonl -L 1,5");
    assert_eq!(
        strings(&lines, "revision"),
        ["8", "null", "null", "null", "7"]
    );
    assert_eq!(strings(&lines, "text"), ["top", "a", "null", "c", "D"]);
}

#[test]
fn a_file_is_known_again_once_a_mail_gives_it_whole() {
    let sandbox = lamp(vec![
        (1, added("a.c", "a\nb\n")),
        (2, modified("a.c", "@@ -1,2 +1,9 @@\n a\n+cut\n")),
        (3, modified("a.c", "@@ -1,3 +1,3 @@\n a\n b\n-c\n+d\n")),
        (4, changed("Added", "a.png", "(Binary files differ)\n")),
        (5, removed("a.c")),
    ]);
    sandbox
        .run_line("cat a.c --at r2")
        .fails("its diff in r2 is cut");
    assert_eq!(sandbox.run_line("cat a.c --at r4").ok().out, "a\nb\nd\n");
    assert_eq!(
        sandbox.run_line("cat a.png").fails("is unknown at r5").out,
        ""
    );
    assert_eq!(
        sandbox.run_line("cat a.c").says("r5 deleted a.c").code,
        Some(1)
    );
}

#[test]
fn the_order_of_arrival_repeats_line_ends_and_charsets_change_no_byte() {
    let first = revision(
        "lamp",
        1,
        &[changed(
            "Added",
            "a.bat",
            "@@ -0,0 +1,2 @@\n+tXrn\r\n+b\r\n",
        )],
    );
    let second = revision(
        "lamp",
        2,
        &[modified(
            "a.bat",
            "@@ -2 +2 @@\n-b\r\n+c\n\\ No newline at end of file\n",
        )],
    );
    let resent = first
        .replace("<1@", "<again@")
        .replace("00:00:01", "00:00:09");
    let mbox = [second, first, resent].concat().into_bytes();
    let in_latin_1: Vec<u8> = mbox
        .into_iter()
        .map(|byte| if byte == b'X' { 0xe5 } else { byte })
        .collect();
    let sandbox = Sandbox::with_mail(in_latin_1);
    assert_eq!(sandbox.run_line("cat a.bat").ok().bytes, b"t\xe5rn\r\nc");
}

#[test]
fn masked_text_is_unproven_until_it_is_gone_or_a_blob_id_proves_it() {
    let proven = "diff --git a/b.c b/b.c\nnew file mode 100644\nindex 0000000..535b5f4\n\
        --- /dev/null\n+++ b/b.c\n@@ -0,0 +1 @@\n+look at uart at 1000\n";
    let mails = [
        revision("lamp", 1, &[added("a.c", "a\nuart at 1000\n")]),
        revision(
            "lamp",
            2,
            &[modified("a.c", "@@ -2 +1,0 @@\n-uart at 1000\n")],
        ),
        revision("lamp", 3, &[added("c.c", "t?rn\n")]),
        commit(4, 'a', "add", proven),
        commit(
            5,
            'b',
            "add more",
            &proven
                .replace("b.c", "d.c")
                .replace("index 0000000..535b5f4\n", ""),
        ),
    ];
    let sandbox = Sandbox::with_mail(masked(&mails.concat()));
    sandbox
        .run_line("cat a.c --at r1")
        .fails("an archive may have changed its text in r1");
    assert_eq!(sandbox.run_line("cat a.c --at r2").ok().out, "a\n");
    sandbox
        .run_line("cat c.c")
        .fails("an archive may have changed its text in r3");
    assert_eq!(sandbox.run_line("cat b.c").ok().out, "look at uart@1000\n");
    assert_eq!(
        sandbox.run_line("cat d.c").fails("an archive may have").out,
        ""
    );
    assert_eq!(
        sandbox
            .run_line("cat a.c --at r1 --strict --partial")
            .ok()
            .out,
        "a\n[... 1 unknown line ...]\n"
    );
}

fn cvs(second: usize, heading: &str, change: &str) -> String {
    let body = format!(
        "Update of /cvsroot/lamp/./src\n\n{heading}\n\ta.c\nLog Message:\nAt {second}\n\n{change}"
    );
    mail(second, "src a.c", "", &body)
}

fn cvs_diff(old: &str, new: &str, hunks: &str) -> String {
    format!(
        "Index: a.c\n{RULE}\nRCS file: /cvsroot/lamp/src/a.c,v\ndiff -u -r{old} -r{new}\n\
        --- a.c\t3 Jun 2024 00:00:00 -0000\t{old}\n+++ a.c\t3 Jun 2024 00:00:00 -0000\t{new}\n{hunks}"
    )
}

#[test]
fn cvs_revisions_order_the_changes_find_a_branchs_base_and_show_a_missing_mail() {
    let mails = [
        cvs(
            1,
            "Added Files:",
            "--- NEW FILE: a.c ---\n$Id: a.c,v 1.1 ada $\na\nb",
        ),
        cvs(
            2,
            "Modified Files:",
            &cvs_diff("1.2", "1.3", "@@ -3 +3 @@\n-b\n+B\n"),
        ),
        cvs(
            3,
            "Modified Files:",
            &cvs_diff("1.1", "1.2", "@@ -1,3 +1,3 @@\n $Id$\n-a\n+A\n b\n"),
        ),
        cvs(
            4,
            "Modified Files:\n      Tag: FOG",
            &cvs_diff("1.2", "1.2.2.1", "@@ -3 +3 @@\n-b\n+fog\n"),
        ),
        cvs(
            5,
            "Modified Files:",
            &cvs_diff("1.4", "1.5", "@@ -3 +3 @@\n-B\n+C\n"),
        ),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    let at = |second: usize| sandbox.run_line(&format!("cat src/a.c --at {second}@example.org"));
    assert_eq!(at(2).ok().out, "$Id$\nA\nB\n");
    assert_eq!(at(4).ok().out, "$Id$\nA\nfog\n");
    at(5).fails("starts from 1.4, which no mail gives");
}

#[test]
fn a_new_cvs_file_at_the_end_of_an_archived_mail_may_lack_its_empty_lines() {
    let notice = cvs(1, "Added Files:", "--- NEW FILE: a.c ---\na\n\n");
    for subject in ["src a.c", "src a.c,NONE,1.1"] {
        let sandbox = Sandbox::with_mail(masked(&notice.replace("src a.c", subject)));
        let proven = sandbox.run_line("cat src/a.c");
        assert_eq!(proven.fails("an archive may have").out, "", "{subject}");
        assert_eq!(sandbox.run_line("cat src/a.c --guess").out, "a\n");
    }
}

#[test]
fn a_diff_shows_that_a_new_cvs_file_had_no_final_newline() {
    let edit = "@@ -1,2 +1,2 @@\n-a\n+A\n b\n\\ No newline at end of file\n";
    let mails = [
        cvs(1, "Added Files:", "--- NEW FILE: a.c ---\na\nb"),
        cvs(2, "Modified Files:", &cvs_diff("1.1", "1.2", edit)),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    let first = "cat src/a.c --at 1@example.org";
    assert_eq!(sandbox.run_line(first).fails("has no end").out, "");
    assert_eq!(
        sandbox.run_line(&format!("{first} --guess")).ok().out,
        "a\nb"
    );
    assert_eq!(sandbox.run_line("cat src/a.c").ok().out, "A\nb");
}

#[test]
fn a_new_cvs_file_without_an_empty_line_below_it_has_no_final_newline() {
    let shown = "--- NEW FILE: a.c ---\na\n--- NEW FILE: b.c ---\nb\n\n--- NEW FILE: c.c ---\nc\n";
    let notice = cvs(1, "Added Files:", shown).replace("\ta.c", "\ta.c b.c c.c");
    let sandbox = Sandbox::with_mail(notice);
    assert_eq!(sandbox.run_line("cat src/a.c").ok().out, "a");
    assert_eq!(sandbox.run_line("cat src/b.c").ok().out, "b\n");
}

#[test]
fn a_path_with_trunk_is_not_its_namesake_beside_the_trunk() {
    let sandbox = lamp(vec![
        (1, added("README", "top\n")),
        (2, added("trunk/README", "trunk\n")),
        (3, removed("trunk/README")),
    ]);
    let ran = sandbox.run_line("cat trunk/README").says("r3 deleted");
    assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""));
}

#[test]
fn a_branch_that_comes_back_does_not_delete_its_old_files_again() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = lamp(vec![
        (1, added("trunk/a.c", "a\n")),
        (2, removed("trunk/")),
        (3, added("trunk/b.c", "b\n")),
    ]);
    let want = "Change 1|A a.c|Bring 1 file up to date for r3|D a.c|Change 3|A b.c|";
    assert_eq!(in_export(&sandbox, "--branches", STORY).out, want);
}

#[test]
fn a_path_from_mail_stays_in_the_tree_and_adds_no_command() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let mut diffs = String::new();
    for path in [
        "../up",
        ".git/config",
        "a/.GIT/b",
        r#"x\nreset refs/heads/evil\n\"y"#,
    ] {
        diffs += &format!(
            "diff --git \"a/{path}\" \"b/{path}\"\nnew file mode 100644\n\
            --- /dev/null\n+++ \"b/{path}\"\n@@ -0,0 +1 @@\n+a\n"
        );
    }
    let sandbox = Sandbox::with_mail(commit(1, 'a', "add\n\ndone\nreset refs/heads/evil", &diffs));
    let export = in_export(&sandbox, "", "git ls-tree -rz --name-only main; git branch");
    let export = export
        .says("1 recovered throughout, 3 left out")
        .says("../up: its path");
    assert_eq!(export.out, "x\nreset refs/heads/evil\n\"y\0* main\n");
}

#[test]
fn an_export_has_the_authors_of_the_mailmap_and_only_the_commits_of_the_query() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = lamp(vec![(1, added("a.c", "a\n")), (2, added("b.c", "b\n"))]);
    sandbox.write("archive/.mailmap", "Ada Holm <holm@example.org> <ada>\n");
    let log = in_export(&sandbox, "rev:1", "git log --format='%an <%ae> %ai%n%B'").out;
    let want = "Ada Holm <holm@example.org> 2024-06-03 00:01:00 +0000\nChange 1\n\nSvn-Revision: 1";
    assert_eq!(log.trim_end(), want);
}

#[test]
fn the_commits_that_a_query_passes_over_still_change_the_trees() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = lamp(vec![
        (1, added("trunk/a.c", "a\nb\n")),
        (2, added("trunk/b.c", "x\n")),
        (3, modified("trunk/a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (4, copied("branches/fog/", 3, "trunk")),
        (5, removed("trunk/b.c")),
        (6, modified("trunk/a.c", "@@ -2 +2 @@\n-b\n+B\n")),
        (7, modified("branches/fog/b.c", "@@ -1 +1 @@\n-x\n+y\n")),
    ]);
    let show = "for commit in $(git rev-parse ':/Change 2') main fog; do git grep -h '' $commit | xargs; done";
    let export = in_export(&sandbox, "--branches rev:2 OR rev:6 OR rev:7", show);
    assert_eq!(export.says("3 commits").out, "a b x\nA B\nA b y\n");
}

#[test]
fn subversions_properties_make_links_and_programs() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let with_property = |path: &str, text: &str, property: &str| {
        let properties = format!(
            "Property changes on: {path}\n{}\nAdded: {property}\n   + *\n",
            "_".repeat(67)
        );
        let hunk = format!("@@ -0,0 +1 @@\n+{text}\n\\ No newline at end of file\n\n{properties}");
        changed("Added", path, &hunk)
    };
    let sandbox = lamp(vec![
        (1, with_property("run", "true", "svn:executable")),
        (2, with_property("start", "link run", "svn:special")),
    ]);
    let script = "git checkout -q main; test -x run; readlink start";
    assert_eq!(in_export(&sandbox, "", script).out, "run\n");
}

#[test]
fn several_repositories_are_listed_and_never_mixed() {
    let mails = [
        revision("lamp", 1, &[added("trunk/README", "lamp\n")]),
        revision("horn", 2, &[added("trunk/README", "horn\n")]),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    for line in ["cat README", "blame README", "log README", "export"] {
        let refusal = sandbox.run_line(line).fails("--repository");
        assert_eq!(
            refusal.says("horn (1 commit)").says("lamp (1 commit)").out,
            ""
        );
    }
    assert_eq!(
        sandbox.run_line("cat README --repository horn").ok().out,
        "horn\n"
    );
    assert_eq!(
        sandbox.run_line("cat README --at lamp:r1").ok().out,
        "lamp\n"
    );
    assert_eq!(log(&sandbox, "README list:horn"), ["2"]);
}

#[test]
fn a_list_that_drops_its_subject_tag_stays_one_repository() {
    let tagged = revision("lamp", 1, &[added("a.c", "a\n")]);
    let untagged = revision("lamp", 2, &[modified("a.c", "@@ -1 +1 @@\n-a\n+b\n")]);
    let sandbox = Sandbox::with_mail(tagged + &untagged.replace("List-Id", "X-Old"));
    assert_eq!(sandbox.run_line("cat a.c").ok().out, "b\n");
    sandbox.run_line("export").ok().says("2 commits");
}

#[test]
fn a_remark_in_place_of_a_diff_makes_no_empty_file() {
    let mut withheld = added("a.c", "a\n");
    withheld.shown = format!("Added: a.c\n{RULE}\nSee the web page.\n");
    lamp(vec![(1, withheld)])
        .run_line("cat a.c")
        .fails("cut or left out");
}

#[test]
fn log_follows_folders_to_the_revision_that_was_copied() {
    let edit = |path: &str| modified(path, "@@ -1 +1 @@\n-a\n+b\n");
    let sandbox = lamp(vec![
        (1, added("dock/a.c", "a\n")),
        (2, copied("trunk/", 1, "dock")),
        (3, copied("branches/v2/", 2, "trunk")),
        (4, edit("trunk/a.c")),
        (5, edit("branches/v2/a.c")),
        (6, modified("branches/v2/a.c", "@@ -1 +1 @@\n-b\n+c\n")),
        (7, copied("trunk/", 5, "branches/v2")),
        (8, copied("trunk/b.c", 7, "trunk/a.c")),
    ]);
    assert_eq!(
        log(&sandbox, "--follow b.c"),
        ["8", "7", "5", "3", "2", "1"]
    );
    assert_eq!(log(&sandbox, "--follow b.c rev:1"), ["1"]);
    assert_eq!(log(&sandbox, "--follow b.c rev:3"), ["3"]);
    let lines = sandbox.rows("blame b.c --format=jsonl");
    assert_eq!(strings(&lines, "path"), ["branches/v2/a.c"]);
    assert_eq!(strings(&lines, "revision"), ["5"]);
}

#[test]
fn a_file_is_followed_through_more_renames_than_are_looked_up_one_by_one() {
    // Short names in a folder make the most query terms.
    let mut mbox = revision("lamp", 1, &[added("d/1", "a\n")]);
    for number in 2..=300 {
        let old = format!("d/{}", number - 1);
        mbox += &revision(
            "lamp",
            number,
            &[
                copied(&format!("d/{number}"), number - 1, &old),
                removed(&old),
            ],
        );
    }
    let sandbox = Sandbox::with_mail(mbox);
    assert_eq!(log(&sandbox, "--follow d/300").len(), 300);
    assert_eq!(sandbox.run_line("cat d/300").ok().out, "a\n");
}

#[test]
fn a_folder_that_doubles_with_each_commit_is_read_but_not_exported() {
    let doubled = |last: usize| {
        let copy = |number: usize| (number, copied(&format!("a/{number}/"), number - 1, "a"));
        let first = [(1, added("a/f", "a\n"))];
        lamp(first.into_iter().chain((2..=last).map(copy)).collect())
    };
    assert_eq!(doubled(69).run_line("cat a/69/40/2/f").ok().out, "a\n");
    let export = doubled(20).run_line("export");
    assert_eq!(export.fails("r15 makes more than").out, "");
}

#[test]
fn an_export_marks_a_message_that_an_archive_may_have_changed() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let mut mbox = String::new();
    for (number, log) in (1..).zip(["Look at this", "From bo at example.org", "Thank J?rg"]) {
        let notice = revision("lamp", number, &[added(&format!("{number}.c"), "a\n")]);
        mbox += &notice.replace(&format!("Change {number}"), log);
    }
    let marked = "git log --reverse --format=%s --grep=^Mail-Altered: main";
    let clean = in_export(&Sandbox::with_mail(mbox.clone()), "", marked);
    assert!(clean.out.is_empty() && !clean.err.contains("Mail-Altered"));

    let sandbox = Sandbox::with_mail(masked(&mbox));
    for (flag, address) in [("", "bo at example.org"), ("--guess", "bo@example.org")] {
        let export = in_export(&sandbox, flag, marked).says("the message of 2 commits");
        assert_eq!(export.out, format!("From {address}\nThank J?rg\n"));
    }
}

#[test]
fn a_commit_that_replaces_an_unknown_file_does_not_create_it() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let edit = "@@ -5 +5 @@\n-a\n+b\n";
    let never_named = changed("Deleted", "b.c", "@@ -1 +0,0 @@\n-b\n");
    let news = ["fog/a.c", "fog/b.c", "fog/c.c"].map(|path| added(path, "a\n"));
    let mails = [
        revision("lamp", 1, &news),
        revision(
            "lamp",
            2,
            &[modified("a.c", edit), modified("sun/a.c", edit)],
        ),
        revision("lamp", 3, &[removed("a.c"), copied("a.c", 1, "fog/a.c")]),
        revision("lamp", 4, &[never_named, copied("b.c", 1, "fog/b.c")]),
        revision("lamp", 5, &[removed("sun/"), copied("sun/", 1, "fog")]),
    ];
    let want = "Change 1|A fog/a.c|A fog/b.c|A fog/c.c|Change 2|\
        Bring 1 file up to date for r3|A a.c|Change 3|\
        Bring 1 file up to date for r4|A b.c|Change 4|\
        Bring 1 file up to date for r5|A sun/a.c|Change 5|A sun/b.c|A sun/c.c|";
    let sandbox = Sandbox::with_mail(mails.concat());
    assert_eq!(in_export(&sandbox, "", STORY).out, want);
}

#[test]
fn a_file_in_a_copy_that_was_mailed_as_an_empty_folder_is_unknown() {
    let folder = |path: &str| Change {
        listed: format!("Added:\n   {path}/\n"),
        shown: String::new(),
    };
    let sandbox = lamp(vec![
        (1, folder("trunk")),
        (2, added("trunk/a.c", "a\n")),
        (3, folder("branches/fog")),
        (4, modified("branches/fog/b.c", "@@ -1 +1 @@\n-a\n+b\n")),
        (5, folder("tags/1.0")),
    ]);
    for (file, cause) in [
        ("branches/fog/a.c", "r3 seems to make the folder as a copy"),
        ("branches/fog/a.c --at r3", "r3 seems to make"),
        ("tags/1.0/a.c", "r5 seems to make"),
    ] {
        sandbox.run_line(&format!("cat {file}")).fails(cause);
    }
    for file in ["trunk/c.c", "branches/fog/a.c --at r2"] {
        let ran = sandbox.run_line(&format!("cat {file}"));
        assert_eq!(ran.says("no mailed commit").code, Some(1), "{file}");
    }
    let export = sandbox.run_line("export").ok().says("of branches/fog/: r3");
    assert!(!export.says("of tags/1.0/: r5").err.contains("of trunk/"));
}
