//! Servers that refuse some months, or all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::lists::{List, Pony, assert_has, let_days_pass, months_ago};
use crate::support::Sandbox;
use crate::support::server::{Server, answer};

const PAGE: &str = "/list.html?lamp@example.org";
const CHALLENGE: &str = "<!DOCTYPE html><title>One moment</title>";

fn is_export_of(path: &str, age: u32) -> bool {
    path.contains(&months_ago(age).format("date=%Y-%m").to_string())
}

#[test]
fn a_server_that_refuses_every_month_is_asked_for_few_until_it_relents() {
    for (status, body) in [(400, ""), (403, ""), (404, ""), (200, CHALLENGE), (200, "")] {
        let real = List::aged(20).in_pony_mail(Pony::Foal);
        let refuses = Arc::new(AtomicBool::new(true));
        let is_refusing = refuses.clone();
        let server = Server::in_front_of(&real.origin, move |request| {
            let is_refused = request.path.contains("mbox") && is_refusing.load(SeqCst);
            is_refused.then(|| answer(status, "", body))
        });
        let sandbox = Sandbox::new();
        let fetch = || sandbox.run(&["fetch", &server.url(PAGE)]);
        let requests = [0; 4].map(|_| {
            let paths = server.paths_during(|| fetch().fails("left for a later run"));
            paths.len()
        });
        assert_eq!(requests[..2], [9, 9], "{status}");
        assert!(requests[3] <= 5, "{status}: {requests:?}");

        refuses.store(false, SeqCst);
        fetch().ok();
        assert_has(&sandbox, 0..40);
    }
}

#[test]
fn lost_years_hold_up_no_other_month() {
    for lost in [2..20, 1..19, 0..18] {
        let real = List::aged(20).in_pony_mail(Pony::Foal);
        let server = Server::in_front_of(&real.origin, move |request| {
            let is_lost = lost.clone().any(|age| is_export_of(&request.path, age));
            is_lost.then(|| answer(404, "", ""))
        });
        let ran = Sandbox::new().run(&["fetch", &server.url(PAGE)]);
        ran.fails("404").says("2 downloaded");
    }
}

#[test]
fn a_month_of_hidden_mail_is_believed_after_a_day() {
    let list = List::aged(4);
    let real = list.in_pony_mail(Pony::Foal);
    let hides = Arc::new(AtomicBool::new(true));
    let is_hiding = hides.clone();
    let server = Server::in_front_of(&real.origin, move |request| {
        let is_hidden = is_export_of(&request.path, 3) && is_hiding.load(SeqCst);
        is_hidden.then(|| answer(200, "", ""))
    });
    let sandbox = Sandbox::new();
    let fetch = || sandbox.run(&["fetch", &server.url(PAGE)]);
    fetch().fails("gave 0 of the 2 mails");
    fetch().fails("gave 0 of the 2 mails");
    let_days_pass(&sandbox, 1);
    fetch().ok().says("gave 0 of the 2 mails");
    let later = server.paths_during(|| fetch().ok());
    assert!(!later.iter().any(|path| is_export_of(path, 3)));
    assert_has(&sandbox, 2..8);

    hides.store(false, SeqCst);
    list.post(3, 8..9);
    fetch().ok();
    assert_has(&sandbox, 0..9);

    // One empty answer is still no removal to accept.
    hides.store(true, SeqCst);
    let ran = sandbox.run(&["fetch", "--accept-removals"]);
    ran.fails("gave 0 of the 3 mails");
    assert_has(&sandbox, 0..9);
}
