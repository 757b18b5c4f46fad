//! A mirror only gains mail, whatever the server sends or no longer has.

use std::fs;
use std::sync::{Arc, Mutex};

use super::lists::{List, Pony, RawMbox, assert_has, mail_of, mirror_folder, months_ago};
use crate::support::Sandbox;
use crate::support::mail::{gzip, mail, numbered};
use crate::support::server::{Server, answer, open_ended, static_file, tag_of};

/// A server that gives every request the answer that was set last.
struct OneFile {
    server: Server,
    answer: Arc<Mutex<Vec<u8>>>,
    sandbox: Sandbox,
}

impl OneFile {
    fn mirrored(first: Vec<u8>) -> OneFile {
        let answer = Arc::new(Mutex::new(first));
        let current = answer.clone();
        let server = Server::start(move |_| current.lock().unwrap().clone());
        let sandbox = server.mirror("/lamp.mbox");
        OneFile {
            server,
            answer,
            sandbox,
        }
    }

    fn fetch(&self, answer: Vec<u8>) -> crate::support::Ran {
        *self.answer.lock().unwrap() = answer;
        self.sandbox.run(&["fetch"])
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(mirror_folder(&self.sandbox).join("lamp.mbox")).unwrap()
    }
}

#[test]
fn a_download_with_less_never_replaces_the_file() {
    let whole = numbered(0..3);
    let two_mails = numbered(0..2).len();
    let file = OneFile::mirrored(answer(200, "", &whole));
    for (faulty, message) in [
        (answer(200, "", ""), "the answer is empty"),
        (
            open_ended("", &whole[..whole.len() - 9]),
            "middle of a mail",
        ),
        (answer(200, "", &whole[..two_mails]), "lacks 1 of"),
        (answer(200, "", gzip("")), "the answer is empty"),
        (answer(304, "", ""), "304"),
    ] {
        file.fetch(faulty).fails(message);
        assert_eq!(file.bytes(), whole.as_bytes());
        assert_has(&file.sandbox, 0..3);
    }
    file.fetch(answer(200, "", numbered(0..4))).ok();
    assert_has(&file.sandbox, 0..4);
}

#[test]
fn a_cut_in_the_next_separator_does_not_spoil_the_last_mail() {
    let last = mail(1, "change 1", "", "Text");
    let file = OneFile::mirrored(answer(200, "", &last));
    let cut = open_ended("", format!("{last}From list@exa"));
    file.fetch(cut).fails("middle of a mail");
    assert_eq!(file.bytes(), last.as_bytes());
}

#[test]
fn a_first_download_that_may_be_cut_is_not_taken_for_the_servers_version() {
    let whole = numbered(0..3);
    let tag = format!("ETag: {}\r\n", tag_of(whole.as_bytes()));
    let server = Server::start(move |request| match request.earlier {
        0 | 1 => open_ended(&tag, &whole[..whole.len() / 2]),
        _ => static_file(request, &whole),
    });
    let sandbox = server.mirror("/lamp.mbox");
    sandbox.run(&["fetch"]).ok();
    assert_has(&sandbox, 0..3);
}

#[test]
fn the_stump_of_a_mail_gives_way_to_the_mail_wherever_that_is() {
    let stump = &numbered(1..2)[..200];
    let file = OneFile::mirrored(open_ended("", stump));
    file.fetch(answer(200, "", gzip(numbered(0..3)))).ok();
    assert_has(&file.sandbox, 0..3);
}

#[test]
fn a_removal_is_reported_once_and_holds_up_no_new_mail() {
    let list = List::aged(1);
    let server = list.in_pony_mail(Pony::Foal);
    let url = server.url("/list.html?lamp@example.org");
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &url]).ok();

    list.remove(0);
    let ran = sandbox.run(&["fetch", "--quiet"]);
    ran.fails("lacks 1 of").says("--accept-removals");
    assert_eq!(sandbox.run(&["fetch", "--quiet"]).ok().err, "");
    list.post(0, 2..4);
    sandbox.run(&["fetch"]).ok().says("2 added");
    sandbox.run(&["reindex"]).ok();
    assert_has(&sandbox, 0..4);

    let ran = sandbox.run(&["fetch", &url, "--accept-removals"]);
    ran.ok().says("1 removed");
    assert_has(&sandbox, 1..4);
}

#[test]
fn mail_that_comes_back_is_no_longer_kept_apart() {
    let file = OneFile::mirrored(answer(200, "", numbered(0..2)));
    let kept = mirror_folder(&file.sandbox).join("lamp.mbox.kept");
    file.fetch(answer(200, "", numbered(1..3)))
        .fails("lacks 1 of");
    assert_has(&file.sandbox, 0..3);
    assert_eq!(fs::read_to_string(&kept).unwrap(), numbered(0..1));
    file.fetch(answer(200, "", numbered(0..3))).ok();
    assert!(!kept.exists());
    assert_has(&file.sandbox, 0..3);
}

#[test]
fn other_headers_make_no_other_mail() {
    let file = OneFile::mirrored(answer(200, "", numbered(0..2)));
    let reworded = numbered(0..3).replace("Subject:", "X-Archiver: 2\nSubject:");
    file.fetch(answer(200, "", reworded)).ok().says("1 added");
    assert_eq!(file.server.requests().len(), 3);
}

#[test]
fn accepting_removals_accepts_no_empty_or_cut_answer() {
    let whole = numbered(0..2);
    let file = OneFile::mirrored(answer(200, "", &whole));
    let through = |text: &str| &whole[..whole.rfind(text).unwrap() + text.len()];
    let headers = &whole[..whole.find("\n\n").unwrap() + 2];
    for (faulty, message) in [
        (answer(200, "", ""), "no whole file"),
        (answer(200, "", gzip("")), "no whole file"),
        (open_ended("", &whole[..100]), "no whole file"),
        (answer(200, "", through("change 1\n")), "no whole file"),
        (answer(200, "", headers), "the mirror keeps them"),
    ] {
        *file.answer.lock().unwrap() = faulty;
        let ran = file.sandbox.run(&["fetch", "--accept-removals"]);
        ran.fails(message);
        assert_eq!(file.bytes(), whole.as_bytes());
    }
}

#[test]
fn the_removal_of_another_mail_is_reported_anew() {
    let file = OneFile::mirrored(answer(200, "", numbered(0..3)));
    for left in [0..2, 1..3] {
        let download = answer(200, "", numbered(left));
        file.fetch(download.clone()).fails("lacks 1 of");
        file.fetch(download).ok();
    }
}

#[test]
fn an_old_month_that_came_empty_or_as_another_is_asked_for_again() {
    let real = List::aged(8).in_pipermail(RawMbox::Unlinked);
    let is_of = |path: &str, age| path.contains(&months_ago(age).format("%Y-%B").to_string());
    let server = Server::start(move |request| match request.earlier {
        0..4 if is_of(&request.path, 7) => answer(200, "", ""),
        0 if is_of(&request.path, 6) => answer(200, "", gzip("")),
        0 if (3..6).any(|age| is_of(&request.path, age)) => {
            answer(200, "", gzip(mail_of(months_ago(0), 15)))
        }
        _ => request.pass_to(&real.origin).unwrap(),
    });
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["fetch", &server.url("/pipermail/lamp/")]);
    ran.fails("the answer is empty");
    sandbox.run(&["fetch"]);
    assert_has(&sandbox, 0..16);
}

#[test]
fn a_senders_own_mark_of_deletion_hides_no_mail_of_a_list() {
    let marked = mail(1, "change 1", "X-Mozilla-Status: 0009\n", "Text");
    assert_has(&OneFile::mirrored(answer(200, "", marked)).sandbox, [1]);
}
