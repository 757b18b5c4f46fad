//! The trailers that replies give to an exported series.

use crate::support::Sandbox;
use crate::support::mail::{diff, mail};

const SIGN_OFF: &str = "Signed-off-by: Ada Lind <ada@example.org>";

/// A cover letter and two patches, whose Message-IDs are 0, 1 and 2.
pub fn series() -> String {
    let mut mbox = mail(0, "[PATCH 0/2] Fog", "", "Two changes.");
    for (number, name) in [(1, "lamp"), (2, "horn")] {
        let body = format!("{SIGN_OFF}\n---\n{}", diff(name, "+on();"));
        let subject = format!("[PATCH {number}/2] {name}: turn on");
        mbox += &mail(number, &subject, "In-Reply-To: <0@example.org>\n", &body);
    }
    mbox
}

pub fn reply(number: usize, parent: usize, from: &str, body: &str) -> String {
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
        .says(&format!("\"horn: turn on\" has {nacked}"));
    let mut added = added_trailers(&export.out);
    for trailers in &mut added {
        trailers.sort_unstable();
    }
    assert_eq!(added, [[fixes, tested], [nacked, tested]]);
}
