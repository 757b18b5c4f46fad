//! `cat`, `blame`, `export` and `log` on mail that no real mailer writes on request.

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

#[test]
fn a_missing_revision_is_found_anywhere_in_a_long_run_of_other_commits() {
    // Numbers are looked up in batches, of which the first is from 2 to 65.
    for missing in [2, 65, 66, 67, 199] {
        let mut changes = vec![(1, added("a.c", "a\n"))];
        for number in (2..=200).filter(|number| *number != missing) {
            changes.push((number, added(&format!("other{number}"), "x\n")));
        }
        let cause = format!("r{missing} is missing");
        lamp(changes).run_line("cat a.c").fails(&cause);
    }
}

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
        let list = "git ls-tree --name-only main~1:trunk";
        let export = in_export(&sandbox, "", list).says("trunk/b.c: r3 is missing");
        assert_eq!(export.says("1 file recovered, 2 left out").out, "c.c\n");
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
fn only_in_a_list_from_pipermail_does_a_change_or_copy_bridge_a_gap() {
    let changes = || {
        vec![
            (2, added("trunk/a.c", "a\nb\n")),
            (3, added("trunk/b.c", "x\n")),
            (5, copied("tag/", 4, "trunk")),
            (6, modified("trunk/a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        ]
    };
    let (intact, archived) = (lamp(changes()), lamp_from_pipermail(changes()));
    for (file, want) in [
        ("a.c", "A\nb\n"),
        ("a.c --at r5", "a\nb\n"),
        ("tag/b.c", "x\n"),
    ] {
        let cat = format!("cat {file}");
        assert_eq!(intact.run_line(&cat).fails("r4 is missing").out, "");
        assert_eq!(archived.run_line(&cat).fails("may be wrong: r4").out, want);
        assert_eq!(archived.run_line(&(cat + " --strict")).fails("r4").out, "");
    }
    assert_eq!(archived.run_line("cat b.c").fails("r4 is missing").out, "");

    if tools::available(&[tools::GIT]) {
        let list = "git ls-tree -r --name-only main~1";
        let export = in_export(&archived, "", list).says("warning: wrote 2 files without proof");
        assert_eq!(export.out, "tag/a.c\ntag/b.c\ntrunk/a.c\n");
        assert_eq!(in_export(&archived, "--strict", list).out, "");
    }
}

#[test]
fn a_misfit_casts_doubt_on_every_gap_since_its_line_was_seen() {
    let sandbox = lamp_from_pipermail(vec![
        (2, added("a.c", "a\nb\nc\n")),
        (4, modified("a.c", "@@ -2 +2 @@\n-b\n+B\n")),
        (6, modified("a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (8, modified("a.c", "@@ -2 +2 @@\n-other\n+x\n")),
    ]);
    assert_eq!(
        sandbox.run_line("cat a.c --at r4").fails("r3").out,
        "a\nB\nc\n"
    );
    assert_eq!(sandbox.run_line("cat a.c --at r6").fails("r5").out, "");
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
fn a_late_misfit_takes_back_every_version_since_the_gap() {
    let sandbox = lamp(vec![
        (1, added("a.c", "a\nb\n")),
        (3, modified("a.c", "@@ -1 +1 @@\n-a\n+A\n")),
        (4, modified("a.c", "@@ -2 +2 @@\n-B\n+c\n")),
    ]);
    assert_eq!(sandbox.run_line("cat a.c --at r1").ok().out, "a\nb\n");
    assert_eq!(
        sandbox
            .run_line("cat a.c --at r3")
            .fails("r2 is missing")
            .out,
        ""
    );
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
        .says("1 file recovered, 3 left out")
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
    let show = "for commit in main~1 main fog; do git grep -h '' $commit | xargs; done";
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
    let edit = |path: &str| modified(path, "@@ -1 +1 @@\n-a\n+a\n");
    let sandbox = lamp(vec![
        (1, added("dock/a.c", "a\n")),
        (2, copied("trunk/", 1, "dock")),
        (3, copied("branches/v2/", 2, "trunk")),
        (4, edit("trunk/a.c")),
        (5, edit("branches/v2/a.c")),
        (6, edit("branches/v2/a.c")),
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
fn a_folder_that_doubles_with_each_commit_is_still_read() {
    let mut changes = vec![(1, added("a/f", "a\n"))];
    changes
        .extend((2..70).map(|number| (number, copied(&format!("a/{number}/"), number - 1, "a"))));
    assert_eq!(lamp(changes).run_line("cat a/69/40/2/f").ok().out, "a\n");
}
