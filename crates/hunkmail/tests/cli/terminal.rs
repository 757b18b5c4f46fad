//! What people see.

use crate::support::mail::{POSTMARK, diff, mail, numbered};
use crate::support::{Sandbox, tools};

const HOSTILE: &str = "\x1b]0;title\x07\x1b[2J\u{9b}1m\u{202e}\x08";

fn hostile_mail() -> String {
    let change = diff(&format!("a{HOSTILE}.c"), &format!("+mark{HOSTILE}\rmark"));
    mail(
        1,
        &format!("[PATCH] mark {HOSTILE}"),
        "",
        &format!("mark {HOSTILE}\n---\n{change}"),
    )
    .replace("Lind", HOSTILE)
}

/// Runs a command on a pseudo-terminal.
fn on_terminal(sandbox: &Sandbox, command: &str) -> String {
    sandbox
        .shell(&format!(
            "TERM=xterm HUNKMAIL_BACKGROUND=dark script -qec 'stty cols 90; {command}' /dev/null"
        ))
        .ok()
        .out
}

#[test]
fn the_views_of_the_demo() {
    let sandbox = Sandbox::demo();
    let views = [
        ("search", "search changed:period kind:commit"),
        ("search_with_context", "search added:is_night -U 1"),
        ("search_hunks", "search removed:is_night --format hunks"),
        ("show", "show dimv2.2@example.org"),
        ("show_side_by_side", "show r41 --side-by-side"),
        ("thread", "thread dim.bo@example.org"),
        ("log", "log src/horn.c --format oneline"),
        ("stats", "stats kind:commit --by author"),
    ];
    for (name, command) in views {
        insta::assert_snapshot!(
            name,
            sandbox
                .run(&command.split(' ').collect::<Vec<_>>())
                .ok()
                .out,
            command
        );
    }
}

#[test]
fn colour_is_only_on_a_terminal_or_on_request() {
    let sandbox = Sandbox::demo();
    assert!(!sandbox.run(&["show", "r41"]).out.contains('\x1b'));
    let coloured = |background| {
        sandbox
            .run(&["show", "r41", "--color=always", "--background", background])
            .ok()
            .out
    };
    assert!(coloured("dark").contains('\x1b') && coloured("dark") != coloured("light"));
    if tools::installed(&["script"]) {
        assert!(on_terminal(&sandbox, "hunkmail --no-pager show r41").contains('\x1b'));
        assert!(!on_terminal(&sandbox, "NO_COLOR=1 hunkmail --no-pager show r41").contains('\x1b'));
        assert!(
            on_terminal(&sandbox, "PAGER=\"sed s/^/paged:/\" hunkmail show r41")
                .starts_with("paged:")
        );
    }
}

#[test]
fn control_characters_from_mail_never_reach_the_terminal() {
    let sandbox = Sandbox::with_mail(hostile_mail());
    sandbox.write(&format!("archive/data/{HOSTILE}"), "\0");
    let commands = [
        "index",
        "status",
        "search mark",
        "search mark --format=hunks",
        "search mark --format=jsonl",
        "parse box",
        "show 1@example.org",
        "show 1@example.org -s",
        "thread 1@example.org",
        "stats --by=author",
        "stats --by=path",
    ];
    for command in commands {
        let ran = sandbox.run(&command.split(' ').collect::<Vec<_>>()).ok();
        let shown = ran.out + &ran.err;
        assert!(
            !shown.is_empty()
                && !shown.contains(['\x1b', '\x07', '\x08', '\r', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
    }
}

#[test]
fn raw_and_patch_are_exact_in_a_pipe_and_harmless_on_a_terminal() {
    let sandbox = Sandbox::with_mail(hostile_mail());
    let raw = sandbox
        .run(&["show", "1@example.org", "--format=raw"])
        .ok()
        .out;
    assert_eq!(
        raw.trim_start_matches(POSTMARK).trim_end(),
        hostile_mail().trim_start_matches(POSTMARK).trim_end()
    );
    let diff =
        sandbox.shell("hunkmail show 1@example.org --format=patch | git mailinfo message diff >/dev/null; cat diff");
    assert!(diff.ok().out.contains(&format!("+mark{HOSTILE}\rmark")));
    if tools::installed(&["script"]) {
        let shown = on_terminal(&sandbox, "hunkmail show 1@example.org --format=raw");
        assert!(shown.contains("+mark") && !shown.contains('\x1b'));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::with_mail(numbered(0..2000));
    for command in [
        "search -n0 period",
        "search -n0 --format=mbox",
        "stats --by=path",
        "parse box",
    ] {
        assert_eq!(
            sandbox.shell(&format!("hunkmail {command} | true")).err,
            "",
            "{command}"
        );
    }
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.run(&["man", "pages"]).ok();
    let (help, completions) = (
        sandbox.run(&["--help"]).ok().out,
        sandbox.run(&["completions", "bash"]).ok().out,
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"reindex"));
    for command in commands {
        assert!(
            sandbox
                .run(&[command, "--help"])
                .ok()
                .out
                .contains("Examples:"),
            "{command}"
        );
        assert!(
            sandbox
                .path(&format!("pages/hunkmail-{command}.1"))
                .exists()
                && completions.contains(command)
        );
    }
}
