//! Queries through the program and a real index. What each term means is tested beside its code.

use crate::support::mail::{diff, mail, numbered, patch};
use crate::support::{Sandbox, strings};

fn archive(mails: &[String]) -> Sandbox {
    Sandbox::with_mail(mails.concat())
}

#[test]
fn line_terms_are_exact_substrings_with_smart_case() {
    let sandbox = archive(&[
        patch(0, "and", &diff("a.c", "+if (p->flags & LIT)")),
        patch(1, "or", &diff("a.c", "-p->flags & 1;\n+p->flags | lit;")),
        patch(2, "apart", &diff("a.c", " p->flags & 1;\n+p->flags\n+ & 2")),
    ]);
    assert_eq!(sandbox.titles("added:->flags &"), ["and"]);
    assert_eq!(sandbox.titles("removed:->flags &"), ["or"]);
    assert_eq!(sandbox.titles("changed:->flags &"), ["and", "or"]);
    assert_eq!(sandbox.titles("context:->flags &"), ["apart"]);
    assert_eq!(sandbox.titles("added:lit"), ["and", "or"]);
    assert_eq!(sandbox.titles("added:LIT"), ["and"]);
    assert_eq!(sandbox.titles("added:|"), ["or"]);
    assert_eq!(sandbox.titles(r"added:/flags [&|] \w+;$/"), ["or"]);
    assert_eq!(sandbox.search("removed:flags")[0]["matches"][0]["line"], 10);
    // The third line of its hunk.
    assert_eq!(sandbox.search("added:& 2")[0]["matches"][0]["line"], 12);
}

#[test]
fn each_field_finds_its_records_in_the_demo() {
    let sandbox = Sandbox::demo();
    // `expected` lists Message-IDs without their domain, oldest first.
    let finds = |query: &str, expected: &str| {
        let found = strings(&sandbox.search(query), "message_id").join(" ");
        assert_eq!(found.replace("@example.org", ""), expected, "{query}");
    };
    finds("author:SONDERGAARD kind:mail", "dim.bo dimv2.bo");
    finds("author:søndergaard kind:mail", "dim.bo dimv2.bo");
    finds("dialect:subversion", "r41 r42 r43 r44");
    finds("date:2009", "r41 r42 r43");
    finds("date:2004-05..2009-01", "cvs.20040502 cvs.20041120 r41");
    finds("since:2023 until:2023", "git.e49864aafb");
    finds("sent:2024-02-08", "git.93f8bd849c git.80cd7e542c");
    finds("status:renamed", "git.cf2a432192");
    finds(
        "status:added kind:commit",
        "cvs.20040314 cvs.20041120 git.93f8bd849c",
    );
    finds("lines:>9 files:1", "cvs.20040314 cvs.20041120");
    finds(
        "trailer:Reviewed-by kind:commit",
        "git.93f8bd849c git.80cd7e542c",
    );
    finds(
        "function:lamp_start kind:commit",
        "git.e49864aafb git.80cd7e542c",
    );
    finds("is:revert", "r43");
    finds("reverts:r42", "r43");
    finds("is:fix kind:commit", "git.80cd7e542c");
    finds("is:comment-only", "r44");
    finds(
        "list:lamp-dev",
        "dim.0 dim.1 dim.2 dim.bo dimv2.0 dimv2.1 dimv2.2 dimv2.bo",
    );
    finds("rev:r41 OR rev:r44", "r41 r44");
    finds("s:v2 f:dara", "dimv2.0 dimv2.1 dimv2.2");
    finds("dfn:horn.c dfa:is_night", "r43");
    finds("dfb:is_night d:20090601..20090630", "r42");
    finds("q:bulb_dim", "dim.bo");
    finds("nq:bulb_dim kind:mail", "");
    finds("nq:blast is:comment-only", "r44");
    finds("m:dim.bo t:lamp-dev", "dim.bo");
    finds("m:dim.bo t:nobody", "");
}

#[test]
fn relevance_puts_the_title_above_the_message_above_the_code() {
    let explained = format!("Mind the reef.\n---\n{}", diff("a.c", "+x;"));
    // Neither the oldest nor the newest first gives the right order.
    let sandbox = archive(&[
        mail(0, "[PATCH] second one", "", &explained),
        patch(1, "reef first", &diff("a.c", "+x;")),
        patch(2, "third one", &diff("a.c", "+reef;")),
    ]);
    let hits = sandbox.rows("search reef --sort=relevance --format=jsonl");
    assert_eq!(
        strings(&hits, "title"),
        ["reef first", "second one", "third one"]
    );
}

#[test]
fn a_bad_query_is_refused_with_a_caret_at_the_cause() {
    let sandbox = Sandbox::demo();
    let mut refusals = Vec::new();
    for query in [
        "horn (a OR",
        "autor:ada",
        "horn added:/a(b/",
        "horn date:soonish",
        "kind:comit",
        r"added:/\w{9999}/",
    ] {
        refusals.push(sandbox.run(&["search", query]).fails("^").err);
    }
    insta::assert_snapshot!(refusals.join("\n"));

    let nested = format!("{}a{}", "(".repeat(99), ")".repeat(99));
    sandbox.run(&["search", &nested]).fails("deep");
}

#[test]
fn a_search_that_finds_nothing_says_how_it_read_the_query() {
    let ran = Sandbox::demo().run(&["search", "added:printk(\"x", "std::vector"]);
    assert_eq!(ran.code, Some(1));
    assert_eq!(ran.out, "");
    ran.says(r#"added:"printk(\"x""#).says("std::vector");
}

#[test]
fn the_committer_is_kept_apart_from_the_author() {
    let notice = include_str!("../../../hunkmail-parse/tests/fixtures/dialects/tip-bot.eml");
    let sandbox = Sandbox::with_mail(notice);
    for term in [
        "committer:berg",
        "committed:2024-06-04",
        "dfpre:1111111",
        "dfpost:2222222",
        "blob:1111111",
        "blob:2222222",
    ] {
        assert_eq!(sandbox.search(term).len(), 1, "{term}");
    }
    for term in [
        "author:berg",
        "author:bot",
        "date:2024-06-04",
        "committer:lind",
        "committed:2024-06-03",
        "dfpre:2222222",
        "dfpost:1111111",
        "blob:9999999",
    ] {
        assert!(sandbox.search(term).is_empty(), "{term}");
    }
}

#[test]
fn text_that_most_records_of_a_large_archive_have_is_still_found_exactly() {
    let other = patch(5000, "other", &diff("a.c", "+other();"));
    let sandbox = archive(&[numbered(0..4200), other]);
    assert_eq!(
        sandbox.run_line("search --count added:period_").ok().out,
        "4200\n"
    );
    assert_eq!(sandbox.titles("NOT added:period_"), ["other"]);
    assert_eq!(sandbox.titles("added:period_4100("), ["change 4100"]);
}
