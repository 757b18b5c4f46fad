//! The server's life: its start, its list of tools, changes of the archive, and cancellation.

use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use super::client::Session;
use crate::support::mail::numbered;
use crate::support::released::Released;
use crate::support::script::indexed_round_trip;
use crate::support::{BINARY, Sandbox, in_repository, strings, tools};

fn count(session: &mut Session) -> Value {
    session
        .whole("search", &json!({"query": "", "count": true}))
        .remove(0)
}

#[test]
fn the_tools_are_read_only_teach_every_field_and_are_in_the_manual() {
    let sandbox = Sandbox::demo();
    let listed = Session::start(&sandbox).request("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert_eq!(
        strings(tools, "name"),
        [
            "search", "show", "thread", "series", "dig", "blame", "stats"
        ]
    );
    let manual = fs::read_to_string(in_repository("docs/assistants.md")).unwrap();
    for tool in tools {
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        // Some clients cut a longer one.
        assert!(tool["description"].as_str().unwrap().len() < 2048);
        let start = format!("| `{}` |", tool["name"].as_str().unwrap());
        let row = manual
            .lines()
            .find(|line| line.starts_with(&start))
            .unwrap();
        for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(schema["description"].is_string(), "{name}");
            assert!(
                name == "cursor" || name == "fields" || row.contains(&format!("`{name}`")),
                "{row} lacks {name}"
            );
        }
    }
    let taught = tools[0]["inputSchema"]["properties"]["query"]["description"]
        .as_str()
        .unwrap();
    for field in hunkmail_query::FIELDS {
        assert!(taught.contains(&format!("{}:", field.name)) && taught.contains(&field.help()));
    }
    let examples = tools[0]["description"]
        .as_str()
        .unwrap()
        .split("Examples:\n")
        .nth(1)
        .unwrap();
    for example in examples.lines().take_while(|line| !line.is_empty()) {
        hunkmail_query::Query::parse(example).unwrap();
    }
}

#[test]
fn a_mistake_in_a_call_is_told_and_the_session_goes_on() {
    let sandbox = Sandbox::demo();
    let mut session = Session::start(&sandbox);
    let unknown = session.request("tools/call", json!({"name": "forget", "arguments": {}}));
    assert_eq!(unknown["error"]["code"], -32602);
    for (tool, arguments, cause) in [
        ("search", json!({}), "missing field `query`"),
        (
            "search",
            json!({"query": "a", "path": "b"}),
            "unknown field `path`",
        ),
        ("search", json!({"query": "a", "limit": -1}), "-1"),
        (
            "search",
            json!({"query": "a", "sort": "best"}),
            "newest, oldest, relevance",
        ),
        (
            "search",
            json!({"query": "a", "limit": "2"}),
            "limit (integer)",
        ),
        (
            "search",
            json!({"query": "a", "fields": "title"}),
            "a list of names",
        ),
        ("stats", json!({"by": "colour"}), "author, reviewer"),
        ("stats", json!({"by": "year,year"}), "two different"),
        (
            "blame",
            json!({"path": "src/light/lens.c", "lines": "top"}),
            "10,+5",
        ),
        (
            "series",
            json!({"ref": "80cd7e5", "comments": true}),
            "needs diff",
        ),
    ] {
        let error = session.call(tool, &arguments).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(session.close(), "");
}

#[test]
fn a_wrong_folder_fails_at_the_start_and_is_left_alone() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["-C", "nowhere", "mcp"]).fails("nowhere");
    assert_eq!(ran.says("name an archive with -C").out, "");
    assert!(!sandbox.path("nowhere").exists());
}

#[test]
fn a_migration_waits_for_the_first_call_and_keeps_off_standard_output() {
    let Released { sandbox, shown } = Released::open("2");
    assert_eq!(Session::start(&sandbox).close(), "");
    let mut session = Session::start(&sandbox);
    assert_eq!(count(&mut session), shown.len());
    assert!(session.close().contains("migrating"));
}

#[test]
fn each_call_sees_the_archive_as_it_is_then() {
    let sandbox = Sandbox::with_mail(numbered(0..2));
    let mut session = Session::start(&sandbox);
    assert_eq!(count(&mut session), 2);
    sandbox.append("box", numbered(2..3));
    sandbox.run(&["index"]).ok();
    assert_eq!(count(&mut session), 3);
    sandbox.write("box", numbered(0..5));
    sandbox.run(&["reindex"]).ok();
    assert_eq!(count(&mut session), 5);

    fs::rename(sandbox.path("archive"), sandbox.path("away")).unwrap();
    let error = session.call("stats", &json!({})).unwrap_err();
    assert!(error.contains("hint: add mail"), "{error}");
    fs::rename(sandbox.path("away"), sandbox.path("archive")).unwrap();
    assert_eq!(count(&mut session), 5);
}

#[test]
fn a_cancelled_call_stops_its_work_and_gets_no_response() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = indexed_round_trip();
    let slow_git = r#"
        mkdir slow
        printf '%s\n' '#!/bin/sh' "PATH='$PATH'" >slow/git
        echo "case \" \$* \" in *' blame '*) echo \$\$ >$PWD/new; mv $PWD/new $PWD/pid; exec sleep 600; esac" >>slow/git
        echo 'exec git "$@"' >>slow/git
        chmod +x slow/git"#;
    sandbox.shell(slow_git).ok();
    let mut session = Session::of(sandbox.program(BINARY).env("PATH", sandbox.path("slow")));

    let id = session.send(
        "tools/call",
        json!({"name": "blame", "arguments": {"path": "lamp.c"}}),
    );
    wait_until(|| sandbox.path("pid").exists());
    // Other calls pass the slow one.
    assert_eq!(count(&mut session), 7);
    session.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until(|| sandbox.shell("kill -0 $(<pid)").code != Some(0));
    assert_eq!(count(&mut session), 7);
    session.close();
}

fn wait_until(holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}
