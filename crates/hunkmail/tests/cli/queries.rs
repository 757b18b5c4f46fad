//! What each part of the query language means.

use crate::support::mail::{diff, mail, patch};
use crate::support::{Sandbox, strings};

/// One patch for each title and diff.
fn archive(changes: &[(&str, String)]) -> Sandbox {
    Sandbox::with_mail(
        changes
            .iter()
            .enumerate()
            .map(|(n, (title, diff))| patch(n, title, diff))
            .collect::<String>(),
    )
}

#[test]
fn line_terms_are_exact_substrings_with_smart_case() {
    let sandbox = archive(&[
        ("and", diff("a.c", "+if (p->flags & LIT)")),
        ("or", diff("a.c", "-p->flags & 1;\n+p->flags | lit;")),
        ("apart", diff("a.c", " p->flags & 1;\n+p->flags\n+ & 2")),
    ]);
    assert_eq!(sandbox.titles("added:->flags &"), ["and"]);
    assert_eq!(sandbox.titles("changed:->flags &"), ["and", "or"]);
    assert_eq!(sandbox.titles("context:->flags &"), ["apart"]);
    assert_eq!(sandbox.titles("added:lit"), ["and", "or"]);
    assert_eq!(sandbox.titles("added:LIT"), ["and"]);
    assert_eq!(sandbox.titles("added:|"), ["or"]);
    assert_eq!(sandbox.titles(r"added:/flags [&|] \w+;$/"), ["or"]);
    assert_eq!(sandbox.search("removed:flags")[0]["matches"][0]["line"], 10);
}

#[test]
fn a_path_picks_the_files_in_which_lines_are_looked_for() {
    let sandbox = archive(&[
        ("same file", diff("src/a.c", "+lock();")),
        (
            "other file",
            diff("src/a.c", "+x();") + &diff("test/a.py", "+lock()"),
        ),
    ]);
    assert_eq!(sandbox.titles("path:src/ added:lock"), ["same file"]);
    assert_eq!(sandbox.titles("added:x() NOT path:test/"), ["other file"]);
    assert_eq!(sandbox.titles("NOT path:test/"), ["same file"]);
    assert_eq!(
        sandbox.titles("path:*.py (added:lock OR added:none)"),
        ["other file"]
    );
}

#[test]
fn words_match_identifiers_by_their_parts_and_text_without_spaces() {
    let sandbox = archive(&[
        ("snake", diff("a.c", "+motor_run();")),
        ("camel", diff("a.c", "+MotorHalt(); // 灯台の光")),
    ]);
    assert_eq!(sandbox.titles("motor"), ["snake", "camel"]);
    assert_eq!(sandbox.titles("motorh*"), ["camel"]);
    assert_eq!(sandbox.titles("灯台"), ["camel"]);
    assert!(sandbox.titles("otor").is_empty());
}

#[test]
fn a_line_that_only_moved_is_not_introduced() {
    let sandbox = archive(&[
        ("moved", diff("a.c", "-lock();\n x;\n+\tlock();")),
        ("twice", diff("a.c", "-lock();\n+lock(); lock();")),
        ("gone", diff("a.c", "-lock();\n x;")),
    ]);
    assert_eq!(sandbox.titles("introduced:lock()"), ["twice"]);
    assert_eq!(sandbox.titles("dropped:lock()"), ["gone"]);
}

#[test]
fn comment_only_goes_by_the_language_and_says_no_when_unsure() {
    let cases = [
        (true, "a.c", " int a;\n+/* why\n+ * and how */\n+"),
        (true, "a.c", "  * inside\n- * old\n+ * new\n  */"),
        (true, "a.rs", "+/// Docs."),
        (true, "a.py", "+# why"),
        (true, "Makefile", "+# why"),
        (true, "CMakeLists.txt", "+# why"),
        (true, "a.el", "+;; why"),
        (true, "a.sql", "+-- why"),
        (true, "a.f90", "+! why"),
        (true, "a.ll", "+; why"),
        (true, "a.xml", "+<!-- why -->"),
        (false, "a.c", " f();\n+\t*ptr = 0;\n g();"),
        (false, "a.c", "+#include <a.h>"),
        (false, "a.c", "-f(); /* old */\n+f(); /* new */"),
        (false, "a.c", "+/* why */ f();"),
        (false, "a.c", "+/*\n f();\n+*/"),
        (false, "a.sh", "+#!/bin/sh"),
        (false, "notes.unknown", "+# why"),
    ];
    let changes: Vec<_> = cases
        .iter()
        .map(|(_, path, lines)| (format!("{path} {lines:?}"), diff(path, lines)))
        .collect();
    let sandbox = archive(
        &changes
            .iter()
            .map(|(title, diff)| (title.as_str(), diff.clone()))
            .collect::<Vec<_>>(),
    );
    let expected: Vec<_> = (0..cases.len())
        .filter(|n| cases[*n].0)
        .map(|n| format!("{n}@example.org"))
        .collect();
    assert_eq!(
        strings(&sandbox.search("is:comment-only"), "message_id"),
        expected
    );
}

#[test]
fn whitespace_only_needs_the_same_code_before_and_after() {
    let sandbox = archive(&[
        ("indent", diff("a.c", "-f(a, b);\n+\tf(a,  b);")),
        ("code", diff("a.c", "-f(a);\n+\tf(b);")),
    ]);
    assert_eq!(sandbox.titles("is:whitespace-only"), ["indent"]);
}

#[test]
fn each_field_finds_its_records_in_the_demo() {
    let sandbox = Sandbox::demo();
    let counts = [
        ("author:SONDERGAARD kind:mail", 2),
        ("author:søndergaard kind:mail", 2),
        ("dialect:git-log", 4),
        ("date:2009", 3),
        ("date:2004-05..2009-01", 3),
        ("since:2023 until:2023", 1),
        ("sent:2024-02-08", 2),
        ("status:renamed", 1),
        ("status:added kind:commit", 3),
        ("lines:>9 files:1", 2),
        ("trailer:Reviewed-by kind:commit", 2),
        ("function:lamp_start kind:commit", 2),
        ("is:revert", 1),
        ("reverts:r42", 1),
        ("is:fix kind:commit", 1),
        ("is:comment-only", 1),
        ("list:lamp-dev", 8),
        ("rev:r41 OR rev:r44", 2),
        ("s:v2 f:dara", 3),
        ("dfn:horn.c dfa:is_night", 1),
        ("dfb:is_night d:20090601..20090630", 1),
        ("q:bulb_dim", 1),
        ("nq:bulb_dim kind:mail", 0),
        ("m:dim.bo t:lamp-dev", 1),
    ];
    assert_eq!(
        counts.map(|(query, _)| (query, sandbox.search(query).len())),
        counts
    );
}

#[test]
fn relevance_puts_the_title_above_the_message_above_the_code() {
    let in_message = mail(
        1,
        "[PATCH] second one",
        "",
        &format!("Mind the reef.\n---\n{}", diff("a.c", "+x;")),
    );
    let mails = [
        patch(0, "reef first", &diff("a.c", "+x;")),
        in_message,
        patch(2, "third one", &diff("a.c", "+reef;")),
    ];
    let ran = Sandbox::with_mail(mails.concat()).run(&[
        "search",
        "reef",
        "--sort=relevance",
        "--format=jsonl",
    ]);
    assert_eq!(
        strings(&ran.json_lines(), "title"),
        ["reef first", "second one", "third one"]
    );
}

#[test]
fn a_bad_query_is_refused_with_a_caret_at_the_cause() {
    let sandbox = Sandbox::demo();
    let queries = [
        "horn (a OR",
        "autor:ada",
        "horn added:/a(b/",
        "horn date:soonish",
        "kind:comit",
        r"added:/\w{9999}/",
    ];
    insta::assert_snapshot!(
        queries
            .map(|query| sandbox.run(&["search", query]).fails("^").err)
            .join("\n")
    );
    sandbox
        .run(&["search", &format!("{}a{}", "(".repeat(99), ")".repeat(99))])
        .fails("deep");
}

#[test]
fn a_search_that_finds_nothing_says_how_it_read_the_query() {
    let ran = Sandbox::demo().run(&["search", "added:printk(\"x", "std::vector"]);
    assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""));
    ran.says(r#"added:"printk(\"x""#).says("std::vector");
}

#[test]
fn the_committer_is_kept_apart_from_the_author() {
    let sandbox = Sandbox::with_mail(include_str!(
        "../../../hunkmail-parse/tests/fixtures/dialects/tip-bot.eml"
    ));
    assert_eq!(
        sandbox
            .search("committer:berg committed:2024-06-04 dfpre:1111111 dfpost:2222222 blob:2222222")
            .len(),
        1
    );
    assert!(
        sandbox
            .search("author:berg OR author:bot OR date:2024-06-04 OR dfpre:2222222")
            .is_empty()
    );
}

#[test]
fn text_that_most_records_of_a_large_archive_have_is_still_found_exactly() {
    let sandbox = Sandbox::with_mail(
        crate::support::mail::numbered(0..4200) + &patch(5000, "other", &diff("a.c", "+other();")),
    );
    let count = |query| sandbox.run(&["search", "--count", query]).ok().out;
    assert_eq!(
        [
            count("added:period_"),
            count("NOT added:period_"),
            count("added:period_4100(")
        ],
        ["4200\n", "1\n", "1\n"]
    );
}
