//! What editors rely on: `--format vimgrep`, and the manual's recipes.

use std::fs;

use crate::support::mail::{diff, mail, patch};
use crate::support::script::ROUND_TRIP;
use crate::support::{Sandbox, in_repository, tools};

const COMMENT: &str = "That does not reach the reef.";

/// The one block of code in this language.
fn recipe(language: &str) -> String {
    let manual = fs::read_to_string(in_repository("docs/editors.md")).unwrap();
    let (_, rest) = manual.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

/// Line 4 of `work/my src/lamp.c` was commented on. Its checkout has one commit more than is indexed.
fn reviewed_checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    let move_it =
        "git checkout -q -b own; mkdir 'my src'; git mv lamp.c 'my src'; git commit -q -m Move";
    sandbox
        .shell(&format!(
            "{ROUND_TRIP}\ngit clone -q . ../indexed\n{move_it}"
        ))
        .ok();
    sandbox.run_line("index mail indexed/.git").ok();
    sandbox
}

#[test]
fn vimgrep_gives_every_hit_a_place_and_counts_columns_in_bytes() {
    let mut mbox = patch(
        1,
        "Dim",
        &diff("a.c", " keep;\n+one;\n+\té = dim(dim);\n-dim \u{1b}[2J"),
    );
    mbox += &patch(
        2,
        "Move",
        &diff("scp://example.org/b.c", " keep;\n keep;\n+far;"),
    );
    mbox += &mail(3, "Hello", "", "First line.\nIs it dim?");
    let sandbox = Sandbox::with_mail(mbox);
    let id = |number| {
        sandbox.show(&format!("{number}@example.org"))["id"]
            .as_str()
            .unwrap()
            .to_string()
    };
    let (dim, moved, hello) = (id(1), id(2), id(3));
    let rows = |query| {
        sandbox
            .run(&["search", "--format=vimgrep", "--color=always", query])
            .ok()
            .out
    };
    assert_eq!(
        rows("changed:dim"),
        format!(
            "a.c:12:7:\té = dim(dim);  [added] {dim} 2024-06-03 Dim\n\
             a.c:11:1:dim ^[[2J  [removed] {dim} 2024-06-03 Dim\n"
        )
    );
    assert_eq!(
        rows("message:\"it dim\""),
        format!("{hello}:2:4:Is it dim?  [message] {hello} 2024-06-03 Hello\n")
    );
    assert_eq!(
        rows("author:ada"),
        format!(
            "{hello}:1:1:{hello} 2024-06-03 Hello\n\
             ./scp://example.org/b.c:12:1:{moved} 2024-06-03 Move\n\
             a.c:11:1:{dim} 2024-06-03 Dim\n"
        )
    );
}

#[test]
fn git_dig_works_in_a_subfolder_and_with_the_names_of_the_checkout() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = reviewed_checkout();
    sandbox.shell(&recipe("sh")).ok();
    sandbox
        .shell("cd work; git dig 'my src/lamp.c:4'")
        .ok()
        .prints(COMMENT);
    sandbox
        .shell("cd work/my*; git dig lamp.c:4")
        .ok()
        .prints(COMMENT);
    let by_name = sandbox
        .shell("cd work/my*; git dig HEAD~2 --format json")
        .ok();
    assert_eq!(by_name.json_lines()[0]["title"], "Save power at night");
    sandbox
        .shell("cd work; git worktree add -q ../linked main; cd ../linked; git dig lamp.c:4")
        .ok()
        .prints(COMMENT);
}

#[test]
fn vim_digs_at_the_cursor_and_jumps_to_a_hit() {
    if !tools::available(&[tools::GIT, tools::VIM]) {
        return;
    }
    let sandbox = reviewed_checkout();
    sandbox.write("vimrc", recipe("vim"));
    let vim = "vim -N -u ~/vimrc -i NONE -es";
    let dig = format!("{vim} 'work/my src/lamp.c' +4 +Dig '+w! told' +qa! </dev/null; cat told");
    sandbox.shell(&dig).ok().prints(COMMENT);
    let unsaved =
        format!("{vim} 'work/my src/lamp.c' +1d +Dig '+w! told' +qa! </dev/null || cat told");
    assert!(sandbox.shell(&unsaved).ok().out.starts_with("turn(lamp);"));
    let report = r#"+'call writefile([@% . " " . getline(".")[col(".") - 1:]], "../told")'"#;
    let grep = format!(
        "cd indexed; {vim} '+silent grep kind:commit added:lamp.h' {report} +qa! </dev/null >&2; cat ../told"
    );
    assert_eq!(sandbox.shell(&grep).ok().out, "lamp.c lamp.h\"\n");
}

#[test]
fn emacs_digs_at_point_and_jumps_to_a_hit() {
    if !tools::available(&[tools::GIT, tools::EMACS]) {
        return;
    }
    let sandbox = reviewed_checkout();
    sandbox.write("init.el", recipe("elisp"));
    let emacs = |file: &str, steps: &str| {
        sandbox
            .shell(&format!(
                "emacs -Q --batch -l init.el '{file}' --eval '(progn {steps})'"
            ))
            .ok()
    };
    let dig = r#"(forward-line 3) (hunkmail-dig) (set-buffer "*dig*") (princ (buffer-string))"#;
    emacs("work/my src/lamp.c", dig).prints(COMMENT);
    let grep = r#"(hunkmail-grep "kind:commit added:bulb_dim")
        (while (get-buffer-process "*grep*") (accept-process-output nil 0.1))
        (next-error) (princ (buffer-substring (line-beginning-position) (line-end-position)))"#;
    // The commit had this line third.
    emacs("indexed/lamp.c", grep).prints("if (battery_is_low(lamp))");
}
