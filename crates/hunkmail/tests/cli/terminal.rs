//! What people see.

use crate::support::mail::{POSTMARK, diff, mail, numbered};
use crate::support::{BINARY, Ran, Sandbox, tools};

const ESCAPE: char = '\x1b';
/// Sets the window's title, clears the screen, turns on bold, reverses the text and backspaces.
const HOSTILE: &str = "\x1b]0;title\x07\x1b[2J\u{9b}1m\u{202e}\x08";
const CONTROLS: [char; 6] = [ESCAPE, '\x07', '\x08', '\r', '\u{9b}', '\u{202e}'];

fn hostile_mail() -> String {
    let change = diff(&format!("a{HOSTILE}.c"), &format!("+mark{HOSTILE}\rmark"));
    let subject = format!("[PATCH] mark {HOSTILE}");
    let body = format!("mark {HOSTILE}\n---\n{change}");
    mail(1, &subject, "", &body).replace("Lind", HOSTILE)
}

/// Runs a command on a pseudo-terminal.
fn on_terminal(sandbox: &Sandbox, command: &str) -> Ran {
    let settings = "TERM=xterm HUNKMAIL_BACKGROUND=dark";
    let script = format!("{settings} script -qec 'stty cols 90; {command}' /dev/null");
    sandbox.shell(&script).ok()
}

#[test]
fn the_views_of_the_demo() {
    let sandbox = Sandbox::demo();
    let view = |name: &str, command: &str| {
        insta::assert_snapshot!(name, sandbox.run_line(command).ok().out, command);
    };
    view("search", "search changed:period kind:commit");
    view("search_with_context", "search added:is_night -U 1");
    view("search_hunks", "search removed:is_night --format hunks");
    view("show", "show dimv2.2@example.org");
    view("show_side_by_side", "show r41 --side-by-side");
    view("thread", "thread dim.bo@example.org");
    view("log", "log src/horn.c --format oneline");
    view("stats", "stats kind:commit --by author");
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let sandbox = Sandbox::demo();
    let plain = sandbox.run_line("show r41").ok().prints("Do not start");
    assert!(!plain.out.contains(ESCAPE));
    let dark = sandbox
        .run_line("show r41 --color=always --background=dark")
        .ok()
        .out;
    let light = sandbox
        .run_line("show r41 --color=always --background=light")
        .ok()
        .out;
    assert!(dark.contains(ESCAPE) && light.contains(ESCAPE));
    assert_ne!(dark, light);
}

#[test]
fn a_terminal_gets_colour_and_a_pager() {
    if !tools::available(&[tools::SCRIPT]) {
        return;
    }
    let sandbox = Sandbox::demo();
    let show = |command| on_terminal(&sandbox, command).prints("Do not start").out;
    assert!(show("hunkmail --no-pager show r41").contains(ESCAPE));
    assert!(!show("NO_COLOR=1 hunkmail --no-pager show r41").contains(ESCAPE));
    assert!(show("PAGER=\"sed s/^/paged:/\" hunkmail show r41").starts_with("paged:"));
    assert!(!show("PAGER=\"sed s/^/paged:/\" hunkmail --no-pager show r41").contains("paged:"));
}

#[test]
fn control_characters_from_mail_never_reach_the_terminal() {
    let sandbox = Sandbox::with_mail(hostile_mail());
    // A file that is not mail, so that its name is reported.
    sandbox.write(&format!("archive/data/{HOSTILE}"), "\0");
    for command in [
        "index",
        "status",
        "search mark",
        "search mark --format=hunks",
        "search mark --format=oneline",
        "search mark --format=jsonl",
        "parse box",
        "show 1@example.org",
        "show 1@example.org -s",
        "thread 1@example.org",
        "stats --by=author",
        "stats --by=path",
    ] {
        let ran = sandbox.run_line(command).ok();
        let shown = ran.out + &ran.err;
        assert!(!shown.contains(CONTROLS), "{command}: {shown:?}");
        // The harmless rest proves that the command had the hostile text to show.
        assert!(shown.contains("title"), "{command}: {shown:?}");
    }
}

#[test]
fn raw_is_exact_in_a_pipe() {
    let sent = hostile_mail();
    let sandbox = Sandbox::with_mail(&sent);
    let raw = sandbox.run_line("show 1@example.org --format=raw").ok().out;
    assert_eq!(
        raw.trim_start_matches(POSTMARK).trim_end(),
        sent.trim_start_matches(POSTMARK).trim_end()
    );
}

#[test]
fn a_patch_is_exact_in_a_pipe() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = Sandbox::with_mail(hostile_mail());
    let script = "hunkmail show 1@example.org --format=patch | git mailinfo message diff; cat diff";
    sandbox
        .shell(script)
        .ok()
        .prints(&format!("+mark{HOSTILE}\rmark"));
}

#[test]
fn raw_and_patch_are_harmless_on_a_terminal() {
    if !tools::available(&[tools::SCRIPT]) {
        return;
    }
    let sandbox = Sandbox::with_mail(hostile_mail());
    for format in ["raw", "patch"] {
        let command = format!("hunkmail --no-pager show 1@example.org --format={format}");
        let shown = on_terminal(&sandbox, &command).prints("+mark").out;
        // The terminal itself puts a carriage return before each newline.
        assert!(!shown.replace("\r\n", "\n").contains(CONTROLS), "{shown:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::with_mail(numbered(0..2000));
    let commands: [&[&str]; 4] = [
        &["search", "-n0", "period"],
        &["search", "-n0", "--format=mbox"],
        &["stats", "--by=path"],
        &["parse", "box"],
    ];
    for arguments in commands {
        // Closed before the start, so that even a short output meets it.
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.program(BINARY);
        let ran = Ran::of(command.args(arguments).stdout(writer).spawn().unwrap());
        assert_eq!(ran.ok().err, "", "{arguments:?}");
    }
}

/// The commands that `--help` lists.
fn commands(help: &str) -> Vec<&str> {
    let (_, after_heading) = help.split_once("Commands:\n").unwrap();
    let (listing, _) = after_heading.split_once("\n\n").unwrap();
    let mut commands = Vec::new();
    for line in listing.lines() {
        // A line that continues a description is indented further.
        let name = line[2..].split(' ').next().unwrap();
        if !name.is_empty() && name != "help" {
            commands.push(name);
        }
    }
    commands
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.run(&["man", "pages"]).ok();
    let completions = sandbox.run(&["completions", "bash"]).ok().out;
    let help = sandbox.run(&["--help"]).ok().out;
    let commands = commands(&help);
    assert!(commands.contains(&"reindex"));
    for command in commands {
        sandbox.run(&[command, "--help"]).ok().prints("Examples:");
        let page = sandbox.path(&format!("pages/hunkmail-{command}.1"));
        let page = std::fs::read_to_string(page).unwrap();
        assert!(page.contains("SYNOPSIS"), "{command}");
        // The name alone would also be found inside a flag or another name.
        assert!(
            completions.contains(&format!("hunkmail,{command})")),
            "{command}"
        );
    }
}

#[test]
fn every_command_that_has_json_takes_both_its_names() {
    let sandbox = Sandbox::demo();
    sandbox.deliver(&numbered(0..1)).ok();
    let help = sandbox.run(&["--help"]).ok().out;
    let mut with_json = commands(&help);
    with_json.retain(|command| sandbox.run(&[command, "--format=?"]).err.contains("json"));
    assert!(with_json.len() >= 11, "{with_json:?}");
    for command in with_json {
        let argument = match command {
            "show" | "thread" | "series" | "dig" => " 80cd7e5",
            "log" | "blame" => " src/light/lens.c",
            "parse" => " archive/data/demo",
            _ => "",
        };
        let json = sandbox.rows(&format!("{command}{argument} --format=json"));
        let jsonl = sandbox.rows(&format!("{command}{argument} --format=jsonl"));
        assert!(!json.is_empty() && json.len() == jsonl.len(), "{command}");
        // The ages in the queue go by the clock.
        assert!(command == "queue" || json == jsonl, "{command}");
    }
}
