//! Each tool answers as its command does, and from the archive alone.

use serde_json::json;

use super::client::Session;
use crate::support::mail::{commit, diff, patch};
use crate::support::script::indexed_round_trip;
use crate::support::{BINARY, Sandbox, strings, tools};

/// So many records of a real list are asked about.
const SAMPLE: usize = 150;

#[test]
fn every_tool_gives_the_json_of_its_command_for_every_record() {
    let sandbox = Sandbox::with_real_mail().unwrap_or_else(Sandbox::demo);
    let mut session = Session::start(&sandbox);
    let listed = sandbox.run_line("search --format=oneline --limit=0").ok();
    let ids = Vec::from_iter(listed.out.lines().map(|line| &line[..16]));
    assert!(ids.len() > 10);
    for id in ids.iter().step_by(ids.len().div_ceil(SAMPLE)) {
        let thread = format!("thread:{id}");
        for (command, arguments) in [
            (
                format!("show {id} --comments"),
                json!({"ref": id, "comments": true}),
            ),
            (
                format!("thread {id} --bodies"),
                json!({"ref": id, "bodies": true}),
            ),
            (format!("series {id}"), json!({"ref": id})),
            (
                format!("series {id} --diff --comments"),
                json!({"ref": id, "diff": "..", "comments": true}),
            ),
            (format!("dig {id}"), json!({"ref": id})),
            (
                format!("search {thread} --limit=0"),
                json!({"query": thread}),
            ),
        ] {
            session.assert_as_in_terminal(&sandbox, &command, arguments);
        }
    }
}

#[test]
fn every_argument_means_what_its_flag_means() {
    let sandbox = Sandbox::demo();
    let mut session = Session::start(&sandbox);
    let patch = "287ef842a2fd04dd";
    for (command, arguments) in [
        (
            "search --limit=0",
            json!({"query": "", "limit": 3, "sort": null}),
        ),
        (
            "search added:period --sort=oldest",
            json!({"query": "added:period", "sort": "oldest"}),
        ),
        ("search lens --full", json!({"query": "lens", "full": true})),
        (
            "search lens --count",
            json!({"query": "lens", "count": true}),
        ),
        (
            "search lens --threads",
            json!({"query": "lens", "threads": true, "limit": 1}),
        ),
        (
            "search lens --threads --count",
            json!({"query": "lens", "threads": true, "count": true}),
        ),
        ("search autor:ada", json!({"query": "autor:ada"})),
        ("search added:/(/", json!({"query": "added:/(/"})),
        ("show r42", json!({"ref": "r42"})),
        ("show r4242", json!({"ref": "r4242"})),
        (&format!("thread {patch}"), json!({"ref": patch})),
        (
            &format!("series {patch} --use-version=1"),
            json!({"ref": patch, "use_version": "v1"}),
        ),
        (
            &format!("series {patch} --diff=1..7"),
            json!({"ref": patch, "diff": "1..7"}),
        ),
        (
            "dig trunk/src/horn.c:4",
            json!({"ref": "trunk/src/horn.c:4"}),
        ),
        (
            "blame trunk/src/horn.c --at=r42 -L2,+3",
            json!({"path": "trunk/src/horn.c", "at": "r42", "lines": "2,+3"}),
        ),
        (
            "blame trunk/src/lamp.c",
            json!({"path": "trunk/src/lamp.c"}),
        ),
        (
            "blame trunk/src/lamp.c --partial --guess",
            json!({"path": "trunk/src/lamp.c", "partial": true, "guess": true}),
        ),
        (
            "dig src/light/lens.c:12",
            json!({"ref": "src/light/lens.c:12"}),
        ),
        ("blame lens.c", json!({"path": "lens.c"})),
        ("blame src/lamp.c", json!({"path": "src/lamp.c"})),
        ("stats", json!({"limit": 2})),
        (
            "stats kind:commit --by=year,path",
            json!({"query": "kind:commit", "by": "year, path"}),
        ),
    ] {
        session.assert_as_in_terminal(&sandbox, command, arguments);
    }
}

#[test]
fn a_search_that_finds_nothing_has_the_advice_of_the_terminal() {
    let sandbox = Sandbox::demo();
    let query = "added:Period author:ada";
    let answer = Session::start(&sandbox)
        .call("search", &json!({"query": query}))
        .unwrap();
    let said = sandbox.run(&["search", query]).says("hint:").err;
    assert_eq!(answer["notes"], json!(Vec::from_iter(said.lines())));
    assert_eq!(answer["quoted_results"], json!([]));
}

#[test]
fn a_commit_from_before_the_first_patch_is_not_taken_for_unreviewed() {
    let old = commit(1, 'a', "Turn", &diff("a.c", "+turn();"));
    let sandbox = Sandbox::with_mail(old + &patch(2, "Dim", &diff("b.c", "+dim();")));
    let note = "it is older than the archive's first patch";
    sandbox.run_line("dig aaaaaaa").says(note);
    let mut session = Session::start(&sandbox);
    for (tool, arguments) in [
        ("dig", json!({"ref": "aaaaaaa"})),
        ("thread", json!({"ref": "aaaaaaa"})),
        ("show", json!({"ref": "aaaaaaa", "comments": true})),
    ] {
        let answer = session.call(tool, &arguments).unwrap();
        assert!(
            answer["notes"][0].as_str().unwrap().ends_with(note),
            "{tool}"
        );
    }
    let earlier = patch(3, "Fog", &diff("c.c", "+fog();")).replace("Mon, 3 Jun", "Sat, 1 Jun");
    sandbox.deliver(&earlier).ok();
    assert!(session.call("dig", &json!({"ref": "aaaaaaa"})).unwrap()["notes"].is_null());
}

#[test]
fn a_line_is_looked_up_in_the_sources_and_never_on_the_disk() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = indexed_round_trip();
    let in_checkout = sandbox.rows("dig work/lamp.c:4 --format=json");
    assert_eq!(
        strings(
            in_checkout[0]["line"]["comments"].as_array().unwrap(),
            "message_id"
        ),
        ["re1@example.org"]
    );
    // The server starts in a clone that is no source, where every line has moved.
    sandbox.shell("git clone -q work other; sed -i '1i secret' other/lamp.c work/lamp.c; echo secret >other/own.c").ok();
    let mut server = sandbox.program(BINARY);
    let mut session = Session::of(server.current_dir(sandbox.path("other")));

    assert_eq!(
        session.whole("dig", &json!({"ref": "lamp.c:4"})),
        in_checkout
    );
    assert_eq!(
        session.whole("dig", &json!({"ref": "lamp.c:3", "at": "main~1"})),
        in_checkout
    );
    assert_eq!(
        sandbox.rows("dig lamp.c:3 --at=main~1 --format=json"),
        in_checkout
    );
    let blamed = session.whole("blame", &json!({"path": "lamp.c"}));
    assert_eq!(blamed[0]["text"], "#include \"lamp.h\"");
    let past_the_end = session.call("dig", &json!({"ref": "lamp.c:6"}));
    assert!(
        past_the_end
            .unwrap_err()
            .contains("no line 6, but ends with line 5")
    );

    let absolute = sandbox.path("other/lamp.c").display().to_string();
    for path in ["own.c", "../work/lamp.c", "../other/own.c", &absolute] {
        for (tool, arguments) in [
            ("dig", json!({"ref": format!("{path}:1")})),
            ("blame", json!({"path": path})),
        ] {
            let error = session.call(tool, &arguments).unwrap_err();
            assert!(
                error.contains("no commit in the archive names the file")
                    && !error.contains("secret"),
                "{error}"
            );
        }
    }
}
