//! Mailman 2 and its archiver.

use std::sync::{Arc, Mutex};

use super::lists::{List, RawMbox, assert_has, let_days_pass, months_ago};
use crate::support::Sandbox;
use crate::support::mail::{diff, mail, patch};
use crate::support::server::{Server, answer};

const INDEX: &str = "/pipermail/lamp/";
const RAW_MBOX: &str = "/pipermail/lamp.mbox/lamp.mbox";

fn month_path(age: u32, ending: &str) -> String {
    format!("{INDEX}{}{ending}", months_ago(age).format("%Y-%B"))
}

#[test]
fn the_running_month_is_taken_from_its_text_and_only_changes_are_downloaded() {
    let list = List::aged(4);
    let server = list.in_pipermail(RawMbox::Unlinked);
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["fetch", &server.url("/pipermail/lamp")]);
    ran.ok().says("4 downloaded").says("8 added");
    assert_eq!(server.requests_for(&month_path(3, ".txt.gz")).len(), 1);

    list.post(0, 8..9);
    let ran = sandbox.run(&["fetch"]).ok();
    ran.says("1 downloaded, 3 unchanged").says("1 added");
    assert_has(&sandbox, 0..9);
    let for_last_month = server.requests_for(&month_path(1, ".txt"));
    assert!(for_last_month[1].header("if-none-match").is_some());
    for request in server.requests() {
        let agent = request.header("user-agent").unwrap();
        assert!(agent.starts_with("hunkmail/"));
    }
}

#[test]
fn a_server_without_the_text_gives_the_packed_month() {
    let real = List::aged(2).in_pipermail(RawMbox::Unlinked);
    let server = Server::in_front_of(&real.origin, |request| {
        request.path.ends_with(".txt").then(|| answer(404, "", ""))
    });
    let sandbox = server.mirror(INDEX);
    assert_has(&sandbox, 0..3);
}

#[test]
fn a_run_with_nothing_new_asks_as_much_of_an_old_archive_as_of_a_young_one() {
    let requests = [4, 60].map(|months| {
        let server = List::aged(months).in_pipermail(RawMbox::Unlinked);
        let sandbox = server.mirror(INDEX);
        server.paths_during(|| sandbox.run(&["fetch"]).ok()).len()
    });
    assert_eq!(requests, [3, 3]);
}

#[test]
fn mail_that_joins_an_old_month_is_found_as_the_months_are_reviewed_one_by_one() {
    let list = List::aged(5);
    let server = list.in_pipermail(RawMbox::Unlinked);
    let sandbox = server.mirror(INDEX);

    let_days_pass(&sandbox, 31);
    list.post(3, 10..11);
    list.post(4, 11..12);
    sandbox.run(&["fetch"]).ok();
    sandbox.run(&["fetch"]).ok();
    sandbox.run(&["fetch"]).ok();
    assert_has(&sandbox, 0..12);
}

#[test]
fn the_raw_mbox_is_preferred_and_only_its_new_end_is_downloaded() {
    let list = List::aged(30);
    let server = list.in_pipermail(RawMbox::Served);
    let sandbox = server.mirror(INDEX);
    list.post(0, 60..62);
    let paths = server.paths_during(|| sandbox.run(&["fetch"]).ok().says("2 added"));
    assert_eq!(paths, [INDEX, RAW_MBOX]);
    assert!(server.requests().pop().unwrap().header("range").is_some());

    // Now its old end is elsewhere.
    list.remove(7);
    list.post(0, 62..65);
    sandbox.run(&["fetch"]).fails("lacks 1 of");
    assert_has(&sandbox, 0..65);
    assert!(server.requests().iter().all(|a| !a.path.contains(".txt")));
}

#[test]
fn a_raw_mbox_that_is_only_linked_gives_way_to_the_months() {
    let server = List::aged(2).in_pipermail(RawMbox::Forbidden);
    let sandbox = server.mirror(INDEX);
    assert_has(&sandbox, 0..4);
    sandbox.run(&["fetch"]).ok();
    assert_eq!(server.requests_for(RAW_MBOX).len(), 1);
}

#[test]
fn a_raw_mbox_that_is_withdrawn_gives_way_to_the_months_from_its_last_mail_on() {
    for later in [RawMbox::Unlinked, RawMbox::Forbidden] {
        let list = List::default();
        list.post(9, 0..1);
        list.post(6, 1..2);
        let (before, after) = (list.in_pipermail(RawMbox::Served), list.in_pipermail(later));
        let origin = Arc::new(Mutex::new(before.origin.clone()));
        let current = origin.clone();
        let server =
            Server::start(move |request| request.pass_to(&current.lock().unwrap()).unwrap());
        let sandbox = server.mirror(INDEX);

        *origin.lock().unwrap() = after.origin.clone();
        list.post(6, 2..3);
        list.post(4, 3..4);
        if later == RawMbox::Forbidden {
            sandbox.run(&["fetch"]).fails("403");
            sandbox.run(&["fetch"]).fails("403");
            let_days_pass(&sandbox, 3);
        }
        sandbox.run(&["fetch"]).ok().says("2 downloaded");
        assert_has(&sandbox, 0..4);
    }
}

#[test]
fn a_mail_that_the_raw_mbox_and_a_masked_month_both_have_is_one_record() {
    let change = diff("lamp.c", " a\n-b\n+tell bo@example.org\n d");
    let pasted = format!(
        "Try this.\n\n---\nFrom: Bo <bo@example.org>\nDate: Sun, 2 Jun 2024 09:00:00 +0000\n\
         Subject: [PATCH] change 2\n\n---\n{change}"
    );
    let raw = [
        mail(0, "change 0", "", "Ask bo@example.org."),
        patch(1, "change 1", &change),
        mail(2, "Dim lamp", "", &pasted),
    ]
    .concat();
    let month = (raw.clone() + &mail(3, "change 3", "", "New."))
        .replace(
            "Ada Lind <ada@example.org>",
            "ada at example.org (Ada Lind)",
        )
        .replace("bo@", "bo at ");
    let server = Server::start(
        move |request| match (request.path.as_str(), request.earlier) {
            (INDEX, 0) => answer(200, "", "<a href=../lamp.mbox/lamp.mbox>All</a>"),
            (INDEX, _) => answer(200, "", "<a href=2024-June.txt>Text</a>"),
            (RAW_MBOX, _) => answer(200, "", &raw),
            _ => answer(200, "", &month),
        },
    );
    let sandbox = server.mirror(INDEX);
    sandbox.run(&["fetch"]).ok().says("1 added");
    assert_has(&sandbox, 0..4);
    let ran = sandbox.run_line("show 2@example.org --format=patch");
    ran.ok().prints("+tell bo@example.org");
}

#[test]
fn since_holds_until_it_is_given_anew() {
    let server = List::aged(3).in_pipermail(RawMbox::Served);
    let url = server.url(INDEX);
    let since = format!("--since={}", months_ago(1).format("%Y-%m"));
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &url, &since]).ok();
    sandbox.run(&["fetch"]).ok();
    sandbox.run(&["fetch", &url]).ok();
    assert_has(&sandbox, 2..6);
    sandbox.run(&["fetch", &url, "--since=all"]).ok();
    assert_has(&sandbox, 0..6);
}

#[test]
fn every_page_of_a_list_leads_to_one_mirror() {
    let server = List::aged(2).in_pipermail(RawMbox::Unlinked);
    let sandbox = Sandbox::new();
    for page in [
        month_path(1, "/000001.html"),
        month_path(0, "/thread.html#start"),
        "/mailman/listinfo/lamp".into(),
        INDEX.into(),
    ] {
        let ran = sandbox.run(&["fetch", &server.url(&page)]).ok();
        ran.says(&format!("{}: ", server.url(INDEX)));
        assert_has(&sandbox, 0..4);
    }
    let mirrors = sandbox.path("archive/data/mirrors").read_dir().unwrap();
    assert_eq!(mirrors.count(), 1);
}
