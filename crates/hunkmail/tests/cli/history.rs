//! Links, threads, file logs and statistics.

use serde_json::Value;

use crate::support::mail::{commit, diff, mail};
use crate::support::{Sandbox, strings};

/// Each link as its relation and its target's title, sorted.
fn links(record: &Value) -> Vec<String> {
    let mut links = Vec::new();
    for link in record["links"].as_array().unwrap() {
        let relation = link["relation"].as_str().unwrap();
        let title = link["title"].as_str().unwrap();
        links.push(format!("{relation} {title}"));
    }
    links.sort();
    links
}

fn subversion(second: usize, project: &str, revision: u32, message: &str) -> String {
    let list = format!("List-Id: <{project}-commits.example.org>\n");
    let body = format!(
        "Author: ada\n\
        Date: 2024-06-03 00:00:0{second} +0000\n\
        New Revision: {revision}\n\n\
        Log:\n{message}\n"
    );
    mail(second, &format!("r{revision} - trunk"), &list, &body)
}

#[test]
fn links_go_both_ways_whatever_the_order_of_indexing() {
    let fix = "mend\n\nFixes: aaaaaaa (\"break\")";
    let revert = format!("undo\n\nThis reverts commit {}.", "b".repeat(40));
    let mails = [
        commit(1, 'a', "break", &diff("a.c", "+bad();")),
        commit(2, 'b', fix, &diff("a.c", "+good();")),
        commit(3, 'c', &revert, &diff("a.c", "-good();")),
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
        assert_eq!(links(&sandbox.show("ccccccc")), ["reverts mend"]);
        let by_whole_hash = format!("fixes:{}", "a".repeat(40));
        assert_eq!(sandbox.titles(&by_whole_hash), ["mend"]);
    }
}

#[test]
fn a_subversion_number_counts_only_within_its_repository() {
    let mirrored = "in git\n\ngit-svn-id: https://example.org/svn/lamp/trunk@7 0-0";
    let mails = [
        subversion(1, "lamp", 7, "lit"),
        subversion(2, "horn", 7, "loud"),
        subversion(3, "horn", 8, "Revert r7"),
        commit(4, 'a', mirrored, &diff("a.c", "+a;")),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    sandbox.run(&["show", "r7"]).fails("project:r123");
    assert_eq!(links(&sandbox.show("horn:r7")), ["reverted-by Revert r7"]);
    assert_eq!(links(&sandbox.show("horn:r8")), ["reverts loud"]);
    assert_eq!(links(&sandbox.show("aaaaaaa")), ["same-change lit"]);
}

#[test]
fn a_patch_is_linked_to_its_versions_and_to_the_commit_it_became() {
    let sandbox = Sandbox::demo();
    let patch = sandbox.show("dimv2.2@example.org");
    let mut targets = Vec::new();
    for link in patch["links"].as_array().unwrap() {
        let relation = link["relation"].as_str().unwrap();
        let target = sandbox.show(link["id"].as_str().unwrap());
        let message_id = target["message_id"].as_str().unwrap();
        targets.push(format!("{relation} {message_id}"));
    }
    targets.sort();
    let expected = [
        "earlier-version dim.2@example.org",
        "fixes git.e49864aafb@example.org",
        "same-change git.80cd7e542c@example.org",
    ];
    assert_eq!(targets, expected);
}

#[test]
fn a_thread_survives_a_missing_parent_and_a_loop() {
    let reply = |number: usize, parent: usize| {
        let header = format!("In-Reply-To: <{parent}@example.org>\n");
        mail(number, "Re: fog", &header, "Yes.")
    };
    let mails = [
        reply(1, 99),
        reply(2, 99),
        reply(3, 4),
        reply(4, 3),
        reply(5, 5),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    let members = |number: usize| {
        let thread = sandbox.rows(&format!("thread {number}@example.org --format=jsonl"));
        let mut members = strings(&thread, "message_id");
        members.sort();
        members
    };
    assert_eq!(members(1), ["1@example.org", "2@example.org"]);
    assert_eq!(members(3), ["3@example.org", "4@example.org"]);
    assert_eq!(members(5), ["5@example.org"]);
}

#[test]
fn a_series_is_exported_in_its_latest_version_with_the_reviews() {
    let export = Sandbox::demo()
        .run_line("thread dim.1@example.org --format=patch")
        .ok()
        .out;
    assert!(export.contains("lamp->bulb, 60"), "{export}");
    assert!(!export.contains("lamp->bulb, 40"), "{export}");

    let patches: Vec<&str> = export.split("\nSubject: [PATCH v2 ").skip(1).collect();
    assert_eq!(patches.len(), 2, "{export}");
    assert!(
        patches[0].starts_with("1/2] bulb: add bulb_dim()"),
        "{export}"
    );
    assert!(
        patches[1].starts_with("2/2] lens: dim the bulb"),
        "{export}"
    );
    for patch in patches {
        let reviews = patch.matches("Reviewed-by: Bo Søndergaard <bo@example.org>");
        assert_eq!(reviews.count(), 1, "{patch}");
    }
}

#[test]
fn a_series_with_a_missing_part_is_not_exported() {
    let body = format!("---\n{}", diff("a.c", "+a;"));
    let mails = [
        mail(1, "[PATCH 1/3] first", "", &body),
        mail(
            3,
            "[PATCH 3/3] last",
            "In-Reply-To: <1@example.org>\n",
            &body,
        ),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    sandbox
        .run_line("thread 3@example.org")
        .ok()
        .prints("missing 2");
    let export = sandbox.run_line("thread 3@example.org --format=patch");
    let refusal = export
        .fails("no version of the series is complete")
        .says("missing 2");
    assert_eq!(refusal.out, "");
}

#[test]
fn a_file_is_followed_across_a_rename_and_three_systems() {
    let sandbox = Sandbox::demo();
    let titles = [
        "lens: dim the bulb and keep the period",
        "lens: save power on a low battery",
        "Move the lens code to src/light",
        // Subversion
        "Do not start a lamp that is lit.",
        // CVS
        "Turn once in 12 seconds.",
        "Drive the lens from the new motor board.",
    ];
    let log = sandbox.rows("log src/light/lens.c --format=jsonl");
    assert_eq!(strings(&log, "title"), titles[..3]);
    let followed = sandbox.rows("log src/light/lens.c --follow --format=jsonl");
    assert_eq!(strings(&followed, "title"), titles);
}

#[test]
fn a_csv_cell_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::with_mail(commit(1, 'a', "sum", &diff("=1+1", "+a;")));
    let csv = sandbox.run_line("stats --by=path --format=csv").ok().out;
    assert_eq!(csv, "key,records,added,removed\n\"'=1+1\",1,1,0\n");
}
