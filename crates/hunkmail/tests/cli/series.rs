//! Which version of a series goes out, and what has become of each patch.

use crate::support::mail::{POSTMARK, commit, diff};
use crate::support::script::{found, mails};
use crate::support::{Sandbox, strings};

/// The mails that an export has, by the first part of their Message-IDs.
fn exported(export: &str) -> String {
    let ids = export
        .lines()
        .filter_map(|line| line.strip_prefix("Message-ID: <"));
    let names: Vec<_> = ids.map(|id| id.trim_end_matches("@example.org>")).collect();
    names.join(" ")
}

/// Every case follows these mails, a day later.
const FIRST: &str = "a0 - ada [PATCH 0/2] Turn more slowly
    a1 a0 ada [PATCH 1/2] name the period @lamp.c
    a2 a0 ada [PATCH 2/2] double it @lens.c
    r a2 bo Re: [PATCH 2/2] double it\n\n";

/// Each case has the further mails, what goes out when `a1` is asked for, and a piece of the account.
#[track_caller]
fn check_exports(cases: &[(&str, &str, &str)]) {
    for (script, want, account) in cases {
        let sandbox = Sandbox::with_mail(mails(&format!("{FIRST}{script}")));
        let export = sandbox
            .run_line("series a1@example.org --format=patch")
            .ok();
        assert_eq!(exported(&export.out), *want, "{script}\n{}", export.err);
        export.says(account);
    }
}

#[test]
fn a_later_version_goes_out_however_it_was_marked_or_reworked() {
    check_exports(&[
        (
            "b1 - ada [PATCH 1/2] name the period (v2) @lamp.c
            b2 - ada [PATCH 2/2] double it (v2) @lens.c",
            "b1 b2",
            "v2: 2 patches, complete",
        ),
        (
            "b0 - ada [PATCH v2 0/2] Turn more slowly
            b1 b0 ada [PATCH 1/2] add a setting @lamp.c
            b2 b0 ada [PATCH 2/2] sound a horn @horn.c",
            "b1 b2",
            "double it (patch 2/2), which is not in v2",
        ),
        (
            "b r ada [PATCH v2] slow the lamp down @lamp.c @lens.c",
            "b",
            "in place of v1",
        ),
        (
            "b - ada [PATCH v2] Turn more slowly @lamp.c",
            "b",
            "v2: 1 patch",
        ),
        (
            "b1 r bo [PATCH v2 1/2] name the period @lamp.c
            b2 b1 bo [PATCH v2 2/2] double it @lens.c",
            "b1 b2",
            "sent by bo",
        ),
        (
            "b0 - ada [PATCH v2 0/3] Turn more slowly
            b1 b0 ada [PATCH 1/2] name the period @lamp.c
            b2 b0 ada [PATCH 2/2] double it @lens.c",
            "b1 b2",
            "v2: 2 patches with a cover letter, complete",
        ),
        (
            "b0 - ada turn more slowly v3
            b1 b0 ada [PATCH 1/2] name the period @lamp.c
            b2 b0 ada [PATCH 2/2] double it @lens.c",
            "b1 b2",
            "v3: 2 patches with a cover letter, complete",
        ),
        (
            "b2 - ada [PATCH v2 2/2] double it @lens.c
            b1 b2 ada [PATCH v2 1/2] name the period @lamp.c",
            "b1 b2",
            "v2: 2 patches, complete",
        ),
        (
            "b1 - ada [PATCH v2 1/4] name the period @lamp.c
            b2 b1 ada [PATCH v2 2/4] double it @lens.c
            b3 b1 ada [PATCH v2 3/4] add a horn @horn.c
            b4 b1 ada [PATCH v2 4/4] sound it @horn.c

            c1 - ada [PATCH v3 1/2] add a horn @horn.c
            c2 c1 ada [PATCH v3 2/2] sound it @horn.c",
            "b1 b2 b3 b4",
            "v2: 4 patches",
        ),
        (
            "b0 - ada [PATCH v7 0/1] Turn more slowly
            b1 b0 ada [PATCH v7 1/1] double it @lens.c

            c0 - ada [RESEND 0/2] Turn more slowly
            c1 c0 ada [RESEND 1/2] name the period @lamp.c
            c2 c0 ada [RESEND 2/2] double it @lens.c",
            "c1 c2",
            "v1.2: 2 patches",
        ),
        (
            "b0 - ada [PATCH v2 0/2] Turn more slowly
            b2 b0 ada [PATCH v2 2/2] double it @lens.c",
            "a1 a2",
            "passing over v2: 2 patches with a cover letter, missing 1/2",
        ),
    ]);
}

#[test]
fn a_link_to_an_earlier_version_counts_as_a_reply_to_it() {
    let renamed = |sender: &str, label: &str| {
        format!(
            "b0 - {sender} [PATCH v2 0/2] Slow down | {label} https://example.org/r/a0@example.org
            b1 b0 {sender} [PATCH v2 1/2] add a setting @lamp.c
            b2 b0 {sender} [PATCH v2 2/2] use it @lens.c"
        )
    };
    let taken_over = renamed("bo", "v1:")
        .replace("add a setting", "name the period")
        .replace("use it", "double it");
    check_exports(&[
        (&renamed("ada", "Link to v1:"), "b1 b2", "in place of v1"),
        (&renamed("ada", "On top of v1 of"), "a1 a2", "v1: 2 patches"),
        (&renamed("bo", "v1:"), "a1 a2", "v1: 2 patches"),
        (&taken_over, "b1 b2", "sent by bo"),
    ]);
    let sandbox = Sandbox::with_mail(mails(&format!("{FIRST}{}", renamed("ada", "v1:"))));
    assert_eq!(found(&sandbox, "is:superseded"), "a1 a2");
    assert_eq!(found(&sandbox, "thread:b0@example.org"), "b0 b1 b2");
    let overview = sandbox.run_line("series a1@example.org").ok();
    overview.prints("complete (Turn more slowly)\n");
}

#[test]
fn each_posting_with_one_number_can_be_exported() {
    let sandbox = Sandbox::with_mail(mails(&format!(
        "{FIRST}b1 - ada [PATCH 1/2] name the period @lamp.c
        b2 b1 ada [PATCH 2/2] double it @lens.c"
    )));
    for (arguments, want) in [
        ("a1@example.org", "b1 b2"),
        ("a1@example.org --use-version=1", "a1 a2"),
        ("b1@example.org --use-version=1", "b1 b2"),
        ("b1@example.org --use-version=v1.1", "a1 a2"),
        ("a1@example.org --use-version=1.2", "b1 b2"),
    ] {
        let export = sandbox.run_line(&format!("series --format=patch {arguments}"));
        assert_eq!(exported(&export.ok().out), want, "{arguments}");
    }
    for range in ["1..1", "1.1..1.2", "1.2"] {
        let comparison = sandbox.run_line(&format!("series a1@example.org --diff={range}"));
        comparison.ok().says("old: v1.1").says("new: v1.2");
    }
}

#[test]
fn a_part_that_is_sent_again_replaces_only_itself() {
    check_exports(&[
        (
            "b r ada [PATCH v2 2/2] triple it @lens.c",
            "a1 b",
            "replaced: 2/2",
        ),
        (
            "b a0 ada [PATCH v2] double it @lens.c",
            "a1 b",
            "v2: 2 patches",
        ),
        (
            "b r ada Re: [PATCH v2 2/2] double it @lens.c",
            "a1 b",
            "2/2 sent again",
        ),
        (
            "b2 a2 ada [PATCH v2 2/2] double it @lens.c
            b1 a1 ada [PATCH v2 1/2] name the period @lamp.c
            c2 b2 ada [PATCH v3] double it @lens.c",
            "b1 c2",
            "v3: 2 patches",
        ),
        (
            "b r ada Re: [PATCH 2/2] double it @lens.c",
            "a1 a2",
            "another diff",
        ),
        (
            "b r bo Re: [PATCH v2 2/2] double it @lens.c",
            "a1 a2",
            "by bo",
        ),
        ("b r bo [PATCH v2 2/2] double it @lens.c", "a1 a2", "by bo"),
        (
            "b r ada [PATCH v2] mend the lens @lens.c",
            "a1 a2",
            "another diff",
        ),
        (
            "b - ada [PATCH v2] double it @lens.c",
            "a1 a2",
            "a later version of 2/2",
        ),
    ]);
}

#[test]
fn a_shared_title_a_backport_or_a_stranger_makes_no_version() {
    let unchanged = |script| (script, "a1 a2", "v1: 2 patches");
    check_exports(&[
        unchanged(
            "b1 - ada [PATCH v15 1/2] add a horn @horn.c
            b2 b1 ada [PATCH v15 2/2] double it @lens.c",
        ),
        unchanged(
            "b0 - bo [PATCH v2 0/2] Turn more slowly
            b1 b0 bo [PATCH v2 1/2] name the period @lamp.c
            b2 b0 bo [PATCH v2 2/2] double it @lens.c",
        ),
        unchanged(
            "b1 - ada [PATCH 6.1 1/2] name the period @lamp.c | commit 0123abc upstream.
            b2 b1 ada [PATCH 6.1 2/2] double it @lens.c | commit 0123abd upstream.",
        ),
        unchanged(
            "b1 - ada [PATCH for-6.1 1/2] name the period @lamp.c
            b2 b1 ada [PATCH for-6.1 2/2] double it @lens.c",
        ),
        unchanged(
            "b0 - ada [PATCH 0/1] Turn more slowly
            b1 b0 ada [PATCH 1/1] oil the gears @lamp.c",
        ),
    ]);
}

#[test]
fn an_export_follows_a_takeover_and_never_leads_to_the_other_half() {
    let sandbox = Sandbox::with_mail(mails(
        "a1 - ada [PATCH 1/4] one @a.c
        a2 a1 ada [PATCH 2/4] two @a.c
        a3 a1 ada [PATCH 3/4] three @a.c
        a4 a1 ada [PATCH 4/4] four @a.c

        b1 - ada [PATCH v2 1/2] one @a.c
        b2 b1 ada [PATCH v2 2/2] two @a.c

        c1 - ada [PATCH v2 1/2] three @a.c
        c2 c1 ada [PATCH v2 2/2] four @a.c

        d1 c1 bo [PATCH v3 1/2] three @a.c
        d2 d1 bo [PATCH v3 2/2] four @a.c

        e1 - bo [PATCH v4 1/2] three @a.c
        e2 e1 bo [PATCH v4 2/2] four @a.c

        f - ada [PATCH] horn @h.c | change-id: 7-horn

        g - ada [PATCH v2] siren @s.c | change-id: 7-horn

        h - ada [PATCH] dim @d.c

        i h ada [PATCH v2] darken @d.c

        j i bo [PATCH v3] darken @d.c",
    ));
    for (asked, want) in [
        ("b1", "b1 b2"),
        ("c1", "e1 e2"),
        ("d1", "e1 e2"),
        ("f", "g"),
        ("h", "j"),
        ("i", "j"),
    ] {
        let export = sandbox.run_line(&format!("thread {asked}@example.org --format=patch"));
        assert_eq!(exported(&export.ok().out), want, "{asked}");
    }
}

#[test]
fn an_older_or_partial_version_goes_out_only_on_request() {
    let sandbox = Sandbox::with_mail(mails(&format!(
        "{FIRST}b0 - ada [PATCH v2 0/2] Turn more slowly
        b2 b0 ada [PATCH v2 2/2] double it @lens.c"
    )));
    for command in ["series", "thread"] {
        let run = |flags: &str| {
            sandbox.run_line(&format!("{command} b2@example.org --format=patch{flags}"))
        };
        let refusal = run("")
            .fails("missing 1/2")
            .says("--partial")
            .says("--use-version 1");
        assert_eq!(refusal.out, "");
        let partial = run(" --partial").ok().says("missing 1/2");
        assert_eq!(exported(&partial.out), "b2");
        partial.prints("Subject: [PATCH v2 2/2] double it\n");
        assert_eq!(exported(&run(" --use-version=1").ok().out), "a1 a2");
        run(" --use-version=3").fails("no v3, only v1, v2");
    }
    let json = sandbox.rows("series r@example.org --format=json").remove(0);
    assert_eq!(json["version"], 2);
    assert_eq!(json["versions"][0]["asked"], true);
    assert_eq!(json["versions"][1]["missing"], serde_json::json!([1]));
    assert_eq!(json["patches"][0]["number"], 2);
}

#[test]
fn patch_files_that_were_never_mailed_are_sorted_by_their_place() {
    let script = "a1 - ada [PATCH 1/2] one @a.c\n\nb1 - bo [PATCH 1/2] three @b.c
        a2 - cy [PATCH 2/2] two @a.c\n\nb2 - ada [PATCH 2/2] four @b.c";
    let mbox = mails(script).replace("Message-ID:", "X-Name:");
    let parts: Vec<_> = mbox.split(POSTMARK).collect();
    let sandbox = Sandbox::with_mail([0, 1, 3, 2, 4].map(|at| parts[at]).join(POSTMARK));
    let first = strings(&sandbox.search("title:one"), "id").remove(0);
    let series = sandbox
        .rows(&format!("series {first} --format=json"))
        .remove(0);
    assert_eq!(
        strings(series["patches"].as_array().unwrap(), "title"),
        ["one", "two"]
    );
}

#[test]
fn states_follow_from_evidence_that_show_names() {
    let patches = mails(&format!(
        "{FIRST}b0 - ada [PATCH v2 0/2] Turn more slowly
        b1 b0 ada [PATCH v2 1/2] name the period @lamp.c
        b2 b0 ada [PATCH v2 2/2] double it @lens.c
        ping b0 ada Re: [PATCH v2 0/2] Turn more slowly
        c - bo [PATCH] oil the gears @gear.c
        d - bo [PATCH] fix a typo @gear.c
        e - bo [PATCH AUTOSEL 6.1] dim it @bulb.c"
    ));
    let commits = [
        commit(1, 'a', "renamed", &diff("lamp.c", "+b1;")),
        commit(
            2,
            'b',
            "edited\n\nLink: https://example.org/r/b2@example.org",
            "",
        ),
        commit(3, 'c', "oil the gears", &diff("gear.c", "+more;")),
        commit(4, 'd', "fix a typo", &diff("horn.c", "+other;")),
        commit(
            5,
            'e',
            "cites\n\nLink: https://example.org/r/a1@example.org",
            &diff("horn.c", "+third;"),
        ),
    ];
    let sandbox = Sandbox::with_mail(patches);
    assert_eq!(found(&sandbox, "is:applied"), "");
    sandbox.write("commits", commits.concat());
    sandbox.run(&["index", "commits"]).ok();
    for (query, want) in [
        ("is:applied", "b1 b2 c"),
        ("is:superseded", "a1 a2"),
        ("is:unanswered", "a1 d e"),
        ("is:backport", "e"),
        ("is:cover", "a0 b0"),
        ("is:reply", "ping r"),
        ("thread:r@example.org", "a0 a1 a2 r"),
        ("kind:patch NOT is:applied NOT is:superseded", "d e"),
    ] {
        assert_eq!(found(&sandbox, query), want, "{query}");
    }
    for (name, ground, words) in [
        ("a1", "later-version", "name the period (patch v2 1/2)"),
        ("b1", "patch-id", "same patch id"),
        ("b2", "link", "by the commit's link"),
        ("c", "title-and-author", "same title"),
    ] {
        let id = format!("{name}@example.org");
        assert_eq!(sandbox.show(&id)["evidence"][0]["ground"], ground);
        sandbox.run(&["show", &id]).ok().prints(words);
    }
    sandbox.run(&["forget", "commits"]).ok();
    assert_eq!(found(&sandbox, "is:applied"), "");
}

#[test]
fn hits_are_counted_by_thread() {
    let sandbox = Sandbox::with_mail(mails(&format!(
        "{FIRST}b - bo [PATCH] double the horn @horn.c"
    )));
    let first = sandbox.show("a0@example.org");
    assert_eq!(sandbox.show("r@example.org")["thread"], first["id"]);
    // One plan is exact, and the other needs the matcher.
    for query in ["double", "title:double"] {
        let rows = sandbox.rows(&format!("search {query} --threads --format=jsonl"));
        assert_eq!(
            strings(&rows, "message_id"),
            ["b@example.org", "a0@example.org"]
        );
        assert_eq!([&rows[0]["hits"], &rows[1]["hits"]], [1, 2]);
    }
    assert_eq!(sandbox.run_line("search --threads --count").ok().out, "2\n");
    let rows = sandbox.rows("stats --by=thread --format=jsonl");
    assert_eq!(rows[0]["key"], first["id"]);
    assert_eq!([&rows[0]["records"], &rows[1]["records"]], [4, 1]);
    let pairs = sandbox.rows("stats --by=thread,author --format=jsonl");
    assert_eq!(strings(&pairs, "key2"), ["ada", "bo", "bo"]);
    let chart = sandbox.run_line("stats --by=thread").ok();
    chart.prints(" Turn more slowly ");
    let unknown = sandbox.run_line("search thread:nowhere@example.org");
    unknown.says("nothing in the archive is named");
}
