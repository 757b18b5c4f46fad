//! Links, threads, file logs and statistics.

use serde_json::Value;

use crate::support::mail::{commit, diff, mail};
use crate::support::{Sandbox, strings};

fn links(record: &Value) -> Vec<String> {
    let links = record["links"].as_array().unwrap().iter();
    let mut links: Vec<_> = links
        .map(|link| format!("{} {}", link["relation"], link["title"]).replace('"', ""))
        .collect();
    links.sort();
    links
}

fn subversion(second: usize, list: &str, number: u32, message: &str) -> String {
    let body = format!(
        "Author: ada\nDate: 2024-06-03 00:00:0{second} +0000\nNew Revision: {number}\n\nLog:\n{message}\n"
    );
    mail(
        second,
        &format!("r{number} - trunk"),
        &format!("List-Id: <{list}-commits.example.org>\n"),
        &body,
    )
}

#[test]
fn links_go_both_ways_whatever_the_order_of_indexing() {
    let mails = [
        commit(1, 'a', "break", &diff("a.c", "+bad();")),
        commit(
            2,
            'b',
            "mend\n\nFixes: aaaaaaa (\"break\")",
            &diff("a.c", "+good();"),
        ),
        commit(
            3,
            'c',
            &format!("undo\n\nThis reverts commit {}.", "b".repeat(40)),
            &diff("a.c", "-good();"),
        ),
    ];
    for order in [[0, 1, 2], [2, 1, 0]] {
        let sandbox = Sandbox::new();
        for n in order {
            sandbox.write(&format!("archive/data/{n}"), &mails[n]);
            sandbox.run(&["index"]).ok();
        }
        assert_eq!(links(&sandbox.show("aaaaaaa")), ["fixed-by mend"]);
        assert_eq!(
            links(&sandbox.show("bbbbbbb")),
            ["fixes break", "reverted-by undo"]
        );
        assert_eq!(
            sandbox.titles(&format!("fixes:{}", "a".repeat(40))),
            ["mend"]
        );
    }
}

#[test]
fn a_subversion_number_counts_only_within_its_repository() {
    let twin = commit(
        4,
        'a',
        "in git\n\ngit-svn-id: https://example.org/svn/lamp/trunk@7 0-0",
        &diff("a.c", "+a;"),
    );
    let mails = [
        subversion(1, "lamp", 7, "lit"),
        subversion(2, "horn", 7, "loud"),
        subversion(3, "horn", 8, "Revert r7"),
        twin,
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    sandbox.run(&["show", "r7"]).fails("project:r123");
    assert_eq!(links(&sandbox.show("horn:r7")), ["reverted-by Revert r7"]);
    assert_eq!(links(&sandbox.show("aaaaaaa")), ["same-change lit"]);
}

#[test]
fn a_patch_is_linked_to_its_versions_and_to_the_commit_it_became() {
    let relations = links(&Sandbox::demo().show("dimv2.2@example.org"));
    let names: Vec<_> = relations
        .iter()
        .map(|link| link.split(' ').next().unwrap())
        .collect();
    assert_eq!(names, ["earlier-version", "fixes", "same-change"]);
}

#[test]
fn a_commit_announced_again_after_a_rebase_counts_once() {
    let change = diff("a.c", "+a;");
    let sandbox =
        Sandbox::with_mail(commit(1, 'a', "once", &change) + &commit(61, 'b', "once", &change));
    assert_eq!(
        sandbox
            .search("")
            .iter()
            .filter(|hit| hit["repeat_of"].is_string())
            .count(),
        1
    );
    assert_eq!(
        sandbox
            .run(&["log", "a.c", "--format=jsonl"])
            .ok()
            .json_lines()
            .len(),
        1
    );
    assert_eq!(
        sandbox
            .run(&["stats", "--by=author", "--format=jsonl"])
            .ok()
            .json_lines()[0]["records"],
        1
    );
}

#[test]
fn a_thread_survives_a_missing_parent_and_a_loop() {
    let reply = |n, parent| {
        mail(
            n,
            "Re: fog",
            &format!("In-Reply-To: <{parent}@example.org>\n"),
            "Yes.",
        )
    };
    let sandbox = Sandbox::with_mail(
        [
            reply(1, 99),
            reply(2, 99),
            reply(3, 4),
            reply(4, 3),
            reply(5, 5),
        ]
        .concat(),
    );
    let size = |id| {
        sandbox
            .run(&["thread", id, "--format=jsonl"])
            .ok()
            .json_lines()
            .len()
    };
    assert_eq!(
        ["1@example.org", "3@example.org", "5@example.org"].map(size),
        [2, 2, 1]
    );
}

#[test]
fn a_series_is_exported_in_its_latest_version_with_the_reviews() {
    let patches = Sandbox::demo()
        .run(&["thread", "dim.1@example.org", "--format=patch"])
        .ok()
        .out;
    assert!(
        patches.contains("lamp->bulb, 60") && !patches.contains("lamp->bulb, 40"),
        "{patches}"
    );
    assert_eq!(
        patches
            .matches("Reviewed-by: Bo Søndergaard <bo@example.org>")
            .count(),
        2,
        "{patches}"
    );
}

#[test]
fn a_series_with_a_missing_part_is_not_exported() {
    let part = |n, parent| {
        mail(
            n,
            &format!("[PATCH {n}/3] part {n}"),
            parent,
            &format!("---\n{}", diff("a.c", "+a;")),
        )
    };
    let sandbox = Sandbox::with_mail(part(1, "") + &part(3, "In-Reply-To: <1@example.org>\n"));
    assert!(
        sandbox
            .run(&["thread", "3@example.org"])
            .ok()
            .out
            .contains("missing")
    );
    assert_eq!(
        sandbox
            .run(&["thread", "3@example.org", "--format=patch"])
            .fails("2")
            .out,
        ""
    );
}

#[test]
fn a_file_is_followed_across_a_rename_and_three_systems() {
    let sandbox = Sandbox::demo();
    let dialects =
        |arguments: &[&str]| strings(&sandbox.run(arguments).ok().json_lines(), "dialect");
    assert_eq!(
        dialects(&["log", "src/light/lens.c", "--format=jsonl"]),
        ["git-log"; 3]
    );
    assert_eq!(
        dialects(&["log", "src/light/lens.c", "--follow", "--format=jsonl"])[3..],
        ["subversion", "cvs", "cvs"]
    );
}

#[test]
fn a_mailmap_merges_one_persons_names_and_logins() {
    let sandbox = Sandbox::with_mail(
        subversion(1, "lamp", 7, "lit") + &commit(2, 'a', "dark", &diff("a.c", "+a;")),
    );
    let authors = || {
        strings(
            &sandbox
                .run(&["stats", "--by=author", "--format=jsonl"])
                .ok()
                .json_lines(),
            "key",
        )
    };
    assert_eq!(authors().len(), 2);
    sandbox.write(
        "archive/.mailmap",
        "\u{feff}# One person.\r\nBo Berg <bo@example.org> <ADA@example.org>\r\n",
    );
    assert_eq!(authors(), ["Bo Berg"]);
}

#[test]
fn a_csv_cell_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::with_mail(commit(1, 'a', "sum", &diff("=1+1", "+a;")));
    assert_eq!(
        sandbox
            .run(&["stats", "--by=path", "--format=csv"])
            .ok()
            .out,
        "key,records,added,removed\n\"'=1+1\",1,1,0\n"
    );
}
