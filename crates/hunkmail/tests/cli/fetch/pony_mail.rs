//! Pony Mail, and its successor Foal.

use super::lists::{List, Pony, assert_has};
use crate::support::Sandbox;
use crate::support::mail::numbered;
use crate::support::server::{Server, answer};

const PAGE: &str = "/list.html?lamp@example.org";

#[test]
fn only_months_with_mail_are_exported_and_again_when_their_count_changes() {
    for pony in [Pony::First, Pony::Foal] {
        let list = List::default();
        list.post(40, 0..2);
        list.post(3, 2..3);
        let server = list.in_pony_mail(pony);
        let sandbox = Sandbox::new();
        let fetch = || server.paths_during(|| sandbox.run(&["fetch", &server.url(PAGE)]).ok());
        assert_eq!(fetch().len(), 3);
        assert_eq!(fetch().len(), 1);
        list.post(40, 3..4);
        assert_eq!(fetch().len(), 2);
        assert_has(&sandbox, 0..4);
    }
}

#[test]
fn a_wrong_name_is_an_error_and_leaves_no_mirror() {
    for pony in [Pony::First, Pony::Foal] {
        let server = List::aged(1).in_pony_mail(pony);
        let sandbox = Sandbox::new();
        let ran = sandbox.run(&["fetch", &server.url("/list.html?lump@example.org")]);
        ran.fails("no public list lump@example.org");
        sandbox.run(&["fetch"]).fails("mirrors nothing yet");
    }
}

#[test]
fn a_thread_or_a_month_leads_to_the_list() {
    let server = List::aged(2).in_pony_mail(Pony::Foal);
    for page in ["/thread/3c3c", "/list?lamp@example.org:2024-6"] {
        let sandbox = server.mirror(page);
        assert_has(&sandbox, 0..4);
    }
}

#[test]
fn a_release_that_counts_no_months_is_exported_from_its_first_to_its_last() {
    let months = r#"{"firstYear": 2024, "firstMonth": 5, "lastYear": 2024, "lastMonth": 7}"#;
    let server = Server::start(move |request| match request.path.as_str() {
        "/api/stats.lua?list=lamp&domain=example.org&quick=true" => answer(200, "", months),
        "/api/mbox.lua?list=lamp@example.org&date=2024-06" => answer(200, "", numbered(0..2)),
        _ => answer(200, "", ""),
    });
    let sandbox = server.mirror(PAGE);
    assert_has(&sandbox, 0..2);
    assert_eq!(server.requests().len(), 4);
}
