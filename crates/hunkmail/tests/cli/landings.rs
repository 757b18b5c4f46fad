//! From a commit to the patch that it was made from, and back.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::mail::{commit, diff, mail};
use crate::support::script::indexed_round_trip;
use crate::support::{Sandbox, strings, tools};

fn message_ids(list: &Value) -> String {
    let ids = strings(list.as_array().unwrap(), "message_id");
    ids.join(" ").replace("@example.org", "")
}

fn applied(sandbox: &Sandbox) -> String {
    let mut ids = strings(&sandbox.search("is:applied"), "message_id");
    ids.sort();
    ids.join(" ").replace("@example.org", "")
}

#[test]
fn dig_finds_the_review_of_a_patch_that_git_sent_and_applied() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let sandbox = indexed_round_trip();
    let hashes = sandbox.shell("git -C work rev-list main").ok().out;
    let [unposted, landed, _first] = hashes.lines().collect::<Vec<_>>()[..] else {
        panic!("{hashes}");
    };

    let stories = sandbox.rows(&format!("dig {landed} {unposted} --format=jsonl"));
    assert_eq!(strings(&stories, "revision"), [landed, unposted]);
    assert_eq!(message_ids(&stories[0]["patches"]), "v2 v1");
    assert_eq!(stories[0]["patches"][0]["evidence"], "likeness");
    assert_eq!(stories[0]["patches"][1]["landed"], false);
    assert_eq!(message_ids(&stories[0]["replies"]), "re1 re2");
    assert_eq!(stories[0]["reviews"][0], "Reviewed-by: bo <bo@example.org>");
    assert_eq!(message_ids(&stories[1]["patches"]), "");
    assert_eq!(sandbox.run(&["dig", unposted]).code, Some(1));
    assert_eq!(applied(&sandbox), "v2");
    assert_eq!(sandbox.rows("dig main~1 --format=jsonl")[0], stories[0]);

    let line = &sandbox.rows("dig work/lamp.c:4 --format=json")[0];
    assert_eq!(line["revision"], landed);
    let comment = &line["line"]["comments"][0];
    assert_eq!(comment["text"], "That does not reach the reef.");
    let told = sandbox.run_line("dig work/lamp.c:4").ok();
    told.prints("bo, on v1").prints("landed with a like diff");
    let from_mail = sandbox.rows("dig re1@example.org --format=jsonl");
    assert_eq!(strings(&from_mail, "revision"), [landed]);
    sandbox.run_line("dig work/horn.c:4").fails("no file");

    assert_eq!(sandbox.show("main~1")["revision"], landed);
    let shown = sandbox.run(&["show", landed]).ok();
    shown.prints("Posted:").prints("(patch v2)");
    let thread = sandbox.run(&["thread", landed]).ok();
    thread.prints("(patch v2, applied)");
    let series = sandbox.run(&["series", landed]).ok();
    series.prints("v2: 1 patch, complete, applied");

    sandbox.run_line("forget work/.git").ok();
    assert_eq!(applied(&sandbox), "");
}

/// A cover letter with the Message-ID 0, and the patches 1 to 3 below it.
fn three_patches() -> String {
    let mut mbox = mail(0, "[PATCH 0/3] Turn more slowly", "", "For the ships.");
    for (number, name) in [(1, "lamp"), (2, "lens"), (3, "horn")] {
        let subject = format!("[PATCH {number}/3] tune the {name}");
        let body = format!("---\n{}", diff(&format!("{name}.c"), "+tune();"));
        mbox += &mail(number, &subject, "In-Reply-To: <0@example.org>\n", &body);
    }
    mbox
}

#[test]
fn a_reply_makes_the_patches_applied_that_it_speaks_of() {
    let listed = "Applied, thanks!\n\n[1/1] tune the horn\n      commit: 1f3a5c7e";
    for (answered, text, want) in [
        (0, "Applied, thanks.", "1 2 3"),
        (2, "Applied, thanks.", "2"),
        (3, "Applied 1-2, thanks.", "1 2"),
        (0, listed, "3"),
        (0, "Not applied, it doesn't apply.", ""),
    ] {
        let sandbox = Sandbox::with_mail(three_patches());
        let header = format!("In-Reply-To: <{answered}@example.org>\n");
        let reply = mail(9, "Re: [PATCH] Turn", &header, text);
        sandbox.deliver(&reply).ok();
        assert_eq!(applied(&sandbox), want, "{text}");
        for number in want.split_whitespace() {
            let patch = sandbox.show(&format!("{number}@example.org"));
            assert_eq!(patch["evidence"][0]["ground"], "reply");
            assert_eq!(patch["states"], Value::from(vec!["applied"]));
        }
    }
}

#[test]
fn a_backport_is_not_applied_by_the_commit_that_it_was_made_from() {
    let change = diff("lamp.c", "+tune();");
    let backport = format!("commit {} upstream.\n---\n{change}", "a".repeat(40));
    let sandbox = Sandbox::with_mail(
        mail(1, "[PATCH] tune", "", &format!("---\n{change}"))
            + &commit(2, 'a', "tune", &change)
            + &mail(3, "[PATCH 6.1] tune", "", &backport),
    );
    assert_eq!(applied(&sandbox), "1");
    let story = &sandbox.rows("dig aaaaaaa --format=json")[0];
    assert_eq!(message_ids(&story["patches"]), "1");
}

/// Counts the pairs of a commit and a patch that landed as it. `dig` and `show` must give the same.
fn agreed_landings(sandbox: &Sandbox) -> usize {
    const AT_ONCE: usize = 500;
    let ids = |query: &str| {
        let found = sandbox.run(&["search", query, "--limit=0", "--format=jsonl"]);
        strings(&found.json_lines(), "id")
    };
    let (mut from_commits, mut from_patches) = (BTreeSet::new(), BTreeSet::new());
    let pair = |commit: &Value, patch: &Value| {
        let name = commit["revision"].as_str().or(commit["id"].as_str());
        format!("{name:?} {}", patch["id"])
    };
    for some in ids("kind:commit").chunks(AT_ONCE) {
        let dug = sandbox.run_line(&format!("dig --format=jsonl {}", some.join(" ")));
        assert!(matches!(dug.code, Some(0 | 1)), "{}", dug.err);
        for story in dug.json_lines() {
            for patch in story["patches"].as_array().unwrap() {
                if patch["landed"] == true {
                    from_commits.insert(pair(&story, patch));
                }
            }
        }
    }
    for some in ids("is:applied").chunks(AT_ONCE) {
        for patch in sandbox.rows(&format!("show --format=json {}", some.join(" "))) {
            let mut evidence = patch["evidence"].as_array().unwrap().clone();
            evidence.retain(|piece| piece["state"] == "applied");
            assert!(!evidence.is_empty(), "{}", patch["id"]);
            for commit in evidence.iter().filter(|piece| piece["ground"] != "reply") {
                from_patches.insert(pair(commit, &patch));
            }
        }
    }
    let odd: Vec<_> = from_commits.symmetric_difference(&from_patches).collect();
    assert!(odd.is_empty(), "{odd:?}");
    from_commits.len()
}

/// `HUNKMAIL_TEST_MAIL` may name a real archive, or a list, to be checked as well.
#[test]
fn dig_of_a_commit_names_the_patch_and_the_other_way_round() {
    assert_eq!(agreed_landings(&Sandbox::demo()), 2);
    if let Some(sandbox) = Sandbox::with_real_mail() {
        println!("{} landings", agreed_landings(&sandbox));
    }
}

#[test]
fn a_patch_that_landed_does_not_lead_to_the_commit_of_the_next_with_its_title() {
    let mut mbox = String::new();
    for (second, digit) in [(1, 'a'), (3, 'b')] {
        let change = diff("de.po", &format!("+translation_{digit}();"));
        mbox += &mail(second, "[PATCH] update", "", &change);
        mbox += &commit(second + 1, digit, "update", &change);
    }
    let stories = Sandbox::with_mail(mbox).rows("dig 1@example.org --format=jsonl");
    assert_eq!(strings(&stories, "revision"), ["a".repeat(40)]);
}

#[test]
fn a_patch_is_found_by_its_base_where_no_line_and_no_title_is_the_same() {
    let change =
        |line| diff("lamp.c", line).replacen("---", "index 1111111..2222222 100644\n---", 1);
    let patch = mail(
        1,
        "[PATCH] dim the old bulb at 40",
        "",
        &change("+dim(old, bulb, 40);"),
    );
    let notice = commit(
        2,
        'a',
        "dim the old bulb at 60",
        &change("+dim(old, bulb, 60);"),
    );
    let notice = notice.replace("Bo Berg <bo@", "Ada Lind <ada@");
    assert_eq!(applied(&Sandbox::with_mail(patch + &notice)), "1");
}
