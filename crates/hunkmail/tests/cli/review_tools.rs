//! Pull requests, revisions and changes as threads and series.

use crate::support::mail::{POSTMARK, commit, diff};
use crate::support::{Sandbox, strings};

/// A mail of a tool, sent at this hour. None names another, as on saved pages.
fn mail(hour: u32, name: &str, subject: &str, body: &str) -> String {
    format!(
        "{POSTMARK}From: {name} via lamp-commits <lamp-commits@example.org>\n\
         Date: Mon, 3 Jun 2024 {hour:02}:00:00 +0000\nSubject: {subject}\n\
         Message-ID: <{hour}.{}@example.org>\n\n{body}\n\n",
        body.len()
    )
}

/// Of #7 in the repository, with one commit for each title.
fn upload(hour: u32, repository: &str, titles: &[&str]) -> String {
    let mut body =
        format!("https://example.org/ada updated https://example.org/{repository}/pull/7\n");
    for (number, title) in (1..).zip(titles) {
        body += &format!(
            "\n>From {hour:020}{number:020} Mon Sep 17 00:00:00 2001\n\
             From: Bo Berg <bo@example.org>\nDate: Sun, 2 Jun 2024 09:00:00 +0000\n\
             Subject: [PATCH {number}/{}] {title}\n\n---\n{}",
            titles.len(),
            diff("lamp.c", &format!("+{repository}_{hour}_{number};"))
        );
    }
    mail(hour, "Ada", "[llvm] Turn (PR #7)", &body)
}

fn comment(hour: u32, login: &str, text: &str) -> String {
    let body = format!("{login} wrote:\n\n{text}\n\nhttps://example.org/lamp/pull/7");
    mail(hour, "", "[llvm] Turn (PR #7)", &body)
}

fn summary(hour: u32) -> String {
    let text = format!(
        "Author: Ada (ada)\n<summary>Changes</summary>\n1 Files Affected:\n\
         - (modified) lamp.c (+1)\n``````````diff\n{}``````````",
        diff("lamp.c", "+all;")
    );
    comment(hour, "llvmbot", &text)
}

fn notice(hour: u32, repository: &str, message: &str) -> String {
    let hash = format!("{hour:040}");
    let body = format!(
        "Author: Cy\nNew Revision: {hash}\n\nURL: https://example.org/{repository}/commit/{hash}\n\n\
         LOG: {message}\n\nAdded:\n\nModified:\n    lamp.c\n\nRemoved:\n"
    );
    mail(hour, "Cy", "[llvm] 0000000 - Turn", &body)
}

/// The hours at which the hits were sent.
fn hours(sandbox: &Sandbox, query: &str) -> Vec<u32> {
    let ids = strings(&sandbox.search(query), "message_id");
    let hours = ids.iter().map(|id| id.split('.').next().unwrap());
    let mut hours: Vec<u32> = hours.map(|hour| hour.parse().unwrap()).collect();
    hours.sort_unstable();
    hours.dedup();
    hours
}

fn pull_request() -> String {
    let mails = [
        upload(1, "lamp", &["Turn"]),
        summary(2),
        comment(3, "di", "Why?"),
        upload(4, "lamp", &["Turn", "Fix the test"]),
        comment(5, "ada", "Ping."),
        comment(6, "linter[bot]", "Tabs."),
        upload(7, "lamp", &["Turn"]),
    ];
    mails.concat()
}

#[test]
fn a_pull_request_is_one_thread_whose_uploads_are_versions() {
    let sandbox = Sandbox::with_mail(pull_request());
    assert_eq!(hours(&sandbox, "thread:#7"), [1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(hours(&sandbox, "is:superseded"), [1, 2, 4]);
    assert_eq!(hours(&sandbox, "is:unanswered"), [4, 7]);
    let listing = sandbox.run_line("series #7").ok();
    let listing = listing.prints("v1: 1 patch, complete");
    let listing = listing.prints("v2: 2 patches, complete");
    assert!(!listing.prints("v3: 1 patch, complete").out.contains("v4"));

    let export = sandbox.run_line("series #7 --format patch").ok();
    assert_eq!(export.out.matches("+lamp_").count(), 1);
    assert!(!export.prints("+lamp_7_1;").err.contains("left out"));
    let second = sandbox.run_line("series #7 --format patch --use-version 2");
    second.ok().prints("[PATCH v2 2/2] Fix the test");
    let shown = sandbox.run_line("show https://example.org/lamp/pull/7");
    shown.ok().prints("lamp_7_1;");
}

#[test]
fn a_summary_is_a_version_only_where_the_upload_is_missing() {
    let sandbox = Sandbox::with_mail(summary(2) + &upload(9, "lamp", &["Turn"]));
    let first = sandbox.run_line("series #7 --format patch --use-version 1");
    first.ok().prints("+all;");
}

#[test]
fn a_bot_is_never_named_as_the_sender_of_a_version() {
    let by_bot = upload(1, "lamp", &["Turn"]).replace("example.org/ada", "example.org/llvmbot");
    for (mail, person) in [(summary(2), "Ada: v1"), (by_bot, "Bo Berg: v1")] {
        let sandbox = Sandbox::with_mail(mail);
        let listing = sandbox.run_line("series #7").ok().prints(person);
        assert!(!listing.out.contains("llvmbot"), "{}", listing.out);
    }
}

#[test]
fn a_subject_tells_the_review_unless_it_could_be_another_projects() {
    let cut = mail(20, "Di", "Re: [llvm] Turn (PR #7)", "Why");
    let retitled = mail(21, "Di", "[llvm] Blow (PR #7)", "Why");
    let sandbox = Sandbox::with_mail(&cut);
    assert_eq!(hours(&sandbox, "thread:#7"), [20]);
    sandbox.deliver(&upload(1, "lamp", &["Turn"])).ok();
    sandbox.deliver(&retitled).ok();
    assert_eq!(hours(&sandbox, "thread:#7"), [1, 20]);
    sandbox.deliver(&upload(8, "horn", &["Turn"])).ok();
    assert_eq!(hours(&sandbox, "thread:lamp#7"), [1]);
    assert_eq!(hours(&sandbox, "thread:horn#7"), [8]);

    let reply = |hour, text| mail(hour, "Di", "[PATCH] D12: Turn", text);
    let elsewhere = reply(3, "No.").replace("lamp-commits", "horn-commits");
    let replies = reply(1, "Yes.\n> https://example.org/D12") + &reply(2, "Do.");
    let sandbox = Sandbox::with_mail(replies + &elsewhere);
    assert_eq!(hours(&sandbox, "thread:lamp-commits:D12"), [1, 2]);
    sandbox.run_line("thread D13").says("D123 or '#123'");
}

#[test]
fn one_number_in_two_projects_is_two_reviews() {
    let other = upload(8, "horn", &["Turn", "Fix the test"]);
    let sandbox = Sandbox::with_mail(pull_request() + &other + &notice(9, "horn", "Blow (#7)"));
    assert_eq!(hours(&sandbox, "thread:horn#7"), [8]);
    assert_eq!(hours(&sandbox, "is:superseded"), [1, 2, 4]);
    assert_eq!(hours(&sandbox, "is:applied"), [8]);
    sandbox.run_line("show #7").fails("project#123");
    let shown = sandbox.run_line("show horn#7").ok();
    assert!(!shown.prints("names the review").out.contains("version"));
}

#[test]
fn a_commit_that_names_a_pull_request_makes_it_applied() {
    let logged = |path| commit(9, 'a', "Rotate (#7)", &diff(path, "+merged;"));
    for (commit, is_applied) in [
        (notice(9, "lamp", "Rotate (#7)"), true),
        (notice(9, "lamp", "Revert \"Rotate (#7)\" (#8)"), false),
        (logged("lamp.c"), true),
        (logged("horn.c"), false),
        (logged("lamp.c").replace("Bo Berg <bo", "Di <di"), false),
    ] {
        let sandbox = Sandbox::with_mail(pull_request());
        sandbox.deliver(&commit).ok();
        let want: &[u32] = if is_applied { &[1, 2, 4, 7] } else { &[] };
        assert_eq!(hours(&sandbox, "is:applied"), want, "{commit}");
    }
}

#[test]
fn a_revision_keeps_its_versions_through_a_new_title_and_a_new_author() {
    let upload = |hour, name: &str, title: &str| {
        let body = format!(
            "{name} updated this revision to Diff {hour}.\n\nhttps://example.org/D1234\n\n\
             Files:\n  {name}.c\n\n{}",
            diff(&format!("{name}.c"), &format!("+v{hour};"))
        );
        mail(hour, name, &format!("[PATCH] D1234: {title}"), &body)
    };
    let mails = [
        upload(1, "ada", "Turn"),
        upload(2, "bo", "Rotate"),
        upload(3, "cy", "Spin"),
        mail(
            4,
            "Di",
            "[PATCH] D1234: Spin",
            "Yes.\n> https://example.org/D1234",
        ),
        notice(
            5,
            "lamp",
            "Go\n\nDifferential Revision: http://example.org/D1234",
        ),
    ];
    let sandbox = Sandbox::with_mail(mails[..4].concat());
    assert_eq!(hours(&sandbox, "is:unanswered"), [2]);
    sandbox.deliver(&mails[4]).ok();
    assert_eq!(hours(&sandbox, "thread:D1234"), [1, 2, 3, 4]);
    assert_eq!(hours(&sandbox, "is:applied"), [1, 2, 3]);
    assert_eq!(hours(&sandbox, "is:unanswered"), [0; 0]);
    let first = &sandbox.search("added:v1")[0]["id"];
    let export = sandbox.run(&["series", first.as_str().unwrap(), "--format=patch"]);
    export.ok().prints("[PATCH v3] Spin");
}

#[test]
fn gerrits_patch_sets_keep_their_numbers_and_a_merge_makes_them_applied() {
    let change_id = format!("I{}", "1f".repeat(20));
    let event = |hour, kind: &str, patch_set: u32| {
        let body = format!(
            "Change subject: Turn\n{}\n\nTurn {hour}\n\nChange-Id: {change_id}\n---\n\
             M lamp.c\n1 file changed, 1 insertion(+)\n\n{}\n-- \n\
             To view, visit https://example.org/c/lamp/+/319\n\nGerrit-MessageType: {kind}\n\
             Gerrit-PatchSet: {patch_set}\nGerrit-Owner: Ada <ada@example.org>",
            ".".repeat(70),
            diff("lamp.c", &format!("+set_{patch_set};"))
        );
        mail(
            hour,
            "Ada (Code Review)",
            "Change in lamp[main]: Turn",
            &body,
        )
    };
    let uploads =
        event(1, "newchange", 1) + &event(2, "newchange", 1) + &event(3, "newpatchset", 4);
    let pushed = format!("Rotate\n\nChange-Id: {change_id}");
    for merge in [
        event(4, "merged", 5),
        commit(9, 'a', &pushed, &diff("lamp.c", "+merged;")),
    ] {
        let sandbox = Sandbox::with_mail(&uploads);
        let listing = sandbox.run_line(&format!("series {change_id}")).ok();
        assert_eq!(listing.prints("v4: ").out.matches("complete").count(), 2);
        assert_eq!(hours(&sandbox, "is:applied"), [0; 0]);
        sandbox.deliver(&merge).ok();
        assert_eq!(hours(&sandbox, "is:applied thread:#319"), [1, 2, 3]);
    }
}
