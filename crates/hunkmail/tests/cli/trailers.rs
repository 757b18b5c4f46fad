//! The trailers that replies give to a series: in its export, for `reviewer:`, and in statistics.

use crate::support::Sandbox;
use crate::support::mail::{commit, diff, mail};

const SIGN_OFF: &str = "Signed-off-by: Ada Lind <ada@example.org>";

/// A cover letter and two patches, whose Message-IDs are 0, 1 and 2.
fn series() -> String {
    let mut mbox = mail(0, "[PATCH 0/2] Fog", "", "Two changes.");
    for (number, name) in [(1, "lamp"), (2, "horn")] {
        let body = format!("{SIGN_OFF}\n---\n{}", diff(name, "+on();"));
        let subject = format!("[PATCH {number}/2] {name}: turn on");
        mbox += &mail(number, &subject, "In-Reply-To: <0@example.org>\n", &body);
    }
    mbox
}

fn reply(number: usize, parent: usize, from: &str, body: &str) -> String {
    let header = format!("In-Reply-To: <{parent}@example.org>\n");
    mail(number, "Re: Fog", &header, body).replacen("Ada Lind <ada@example.org>", from, 1)
}

/// For each patch of an export, the lines below its author's sign-off.
fn added_trailers(export: &str) -> Vec<Vec<&str>> {
    let mut patches = Vec::new();
    for rest in export.split(SIGN_OFF).skip(1) {
        let lines = rest.lines().skip(1).take_while(|line| *line != "---");
        patches.push(lines.collect());
    }
    patches
}

#[test]
fn trailers_reach_the_patch_that_they_answer_and_a_nack_is_warned_of() {
    let (bo, chen) = ("Bo Berg <bo@example.org>", "Chen Wei <chen@example.org>");
    let tested = "Tested-by: Bo Berg <bo@example.org>";
    let fixes = "Fixes: 1f3a5c7e9b2d (\"lamp: turn off\")";
    let nacked = "Nacked-by: Chen Wei <chen@example.org>";
    let mails = [
        series(),
        reply(3, 0, bo, &tested.replace('>', "<mailto:bo@example.org>>")),
        reply(4, 1, bo, &format!("{fixes}\nAcked-by: {chen}")),
        reply(5, 2, bo, &format!("Why?\n-- \nAcked-by: {bo}")),
        reply(6, 5, chen, &format!("> Reviewed-by: {chen}\n\n{nacked}")),
    ];
    let export = Sandbox::with_mail(mails.concat())
        .run_line("thread 1@example.org --format=patch")
        .ok()
        .says(&format!("left out of 1/2: Acked-by: {chen}"))
        .says(&format!("\"horn: turn on\" has {nacked}"));
    let mut added = added_trailers(&export.out);
    for trailers in &mut added {
        trailers.sort_unstable();
    }
    assert_eq!(added, [[fixes, tested], [nacked, tested]]);
}

#[test]
fn a_review_carries_over_to_the_same_diff_in_a_later_version() {
    let bo = "Bo Berg <bo@example.org>";
    let ack = format!("Acked-by: {bo}");
    let v2 = series()
        .replace("[PATCH", "[PATCH v2")
        .replace("3 Jun", "4 Jun");
    let v2 = v2
        .replace("Mon, ", "")
        .replace(": <", ": <v2.")
        .replacen("+on", "+off", 1);
    let mails = [series(), reply(3, 1, bo, &ack), reply(4, 2, bo, &ack), v2];
    let sandbox = Sandbox::with_mail(mails.concat());
    let export = sandbox
        .run_line("series 1@example.org --format=patch")
        .ok()
        .prints("+off");
    assert_eq!(added_trailers(&export.out), [vec![], vec![&ack]]);
}

#[test]
fn reviewers_come_and_go_with_their_replies_in_any_order() {
    let (bo, chen) = ("Bo Berg <bo@example.org>", "chen <chen@example.com>");
    let own =
        "bell: ring\n\nReviewed-by: B. Berg <BO@example.org>\nReported-by: Di <di@example.org>";
    let files = [
        (
            "series",
            series() + &commit(9, 'a', own, &diff("bell", "+on();")),
        ),
        (
            "bo",
            reply(
                3,
                0,
                bo,
                &format!("Tested-by: {bo}\nAcked-by: Bo <bo@example.org>"),
            ),
        ),
        (
            "chen",
            reply(
                4,
                2,
                chen,
                &format!("Nacked-by: {chen}\nAcked-by: Di <di@example.org>"),
            ),
        ),
    ];
    for order in [[0, 1, 2], [2, 1, 0]] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "archive/.mailmap",
            "Chen Wei <chen@example.org> <chen@example.com>",
        );
        for (name, mbox) in order.map(|at| &files[at]) {
            sandbox.write(name, mbox);
            sandbox.run(&["index", name]).ok();
        }
        let all = ["bell: ring", "lamp: turn on", "horn: turn on"];
        assert_eq!(sandbox.titles("reviewer:berg"), all);
        assert_eq!(sandbox.titles("reviewer:wei"), all[2..]);
        assert_eq!(sandbox.titles("added:on NOT reviewer:/^chen@/"), all[..2]);
        assert!(sandbox.titles("reviewer:di@").is_empty());

        let csv = |keys: &str| {
            sandbox
                .run_line(&format!("stats --format=csv --by={keys}"))
                .ok()
        };
        let rows = "removed\n\"Bo Berg\",3,3,0\n\"Chen Wei\",1,1,0\n";
        csv("reviewer").prints(rows);
        csv("reviewer added:on").prints(rows);
        csv("author,reviewer").prints("\"Ada Lind\",\"Bo Berg\",2,2,0\n");

        sandbox.run(&["forget", "bo"]).ok();
        assert_eq!(sandbox.titles("reviewer:berg"), all[..1]);
    }
}
