//! Servers that fail, stall or lie.
//!
//! `fetch` asks twice for an address that is new to it: to see what is there, and to download it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use super::lists::mirror_folder;
use crate::support::mail::{gzip, numbered, numbered_titles};
use crate::support::server::{STALL, Server, answer, static_file, tag_of};
use crate::support::{Sandbox, files_under};

const BYTES_CUT: usize = 1000;

fn cut_off(mut answer: Vec<u8>) -> Vec<u8> {
    answer.truncate(answer.len() - BYTES_CUT);
    answer
}

#[test]
fn half_a_download_is_no_source_and_the_next_run_resumes_it() {
    let server = Server::start(|request| match request.earlier {
        0 | 1 => cut_off(static_file(request, numbered(0..20))),
        2 => answer(403, "", ""),
        _ => static_file(request, numbered(0..20)),
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/lamp.mbox")])
        .fails("403");
    sandbox.run(&["index"]).ok();
    assert!(sandbox.search("").is_empty());

    sandbox.run(&["fetch"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..20));
    let resumed = server.requests().pop().unwrap();
    let rest = format!("bytes={}-", numbered(0..20).len() - BYTES_CUT);
    assert_eq!(resumed.header("range"), Some(rest.as_str()));
    let tag = tag_of(numbered(0..20).as_bytes());
    assert_eq!(resumed.header("if-range"), Some(tag.as_str()));
}

#[test]
fn a_file_that_changed_meanwhile_is_taken_from_its_start() {
    let server = Server::start(|request| match request.earlier {
        0 | 1 => cut_off(static_file(request, numbered(0..20))),
        _ => static_file(request, numbered(30..32)),
    });
    let sandbox = server.mirror("/lamp.mbox");
    assert_eq!(sandbox.titles(""), numbered_titles(30..32));
}

#[test]
fn retry_after_is_obeyed() {
    let server = Server::start(|request| match request.earlier {
        0 => answer(503, "Retry-After: 2\r\n", ""),
        _ => answer(200, "", numbered(0..1)),
    });
    let ran = Sandbox::new().run(&["fetch", &server.url("/lamp.mbox")]);
    ran.ok().says("trying again in 2.0s").says("1 added");
    // A lower bound, which a slow machine cannot break.
    let requests = server.requests();
    assert!(requests[1].arrived - requests[0].arrived >= Duration::from_secs(2));
}

#[test]
fn a_long_retry_after_ends_the_run() {
    let server = Server::start(|_| answer(429, "Retry-After: 86400\r\n", ""));
    let ran = Sandbox::new().run(&["fetch", &server.url("/lamp.mbox")]);
    ran.fails("wait 86400 seconds");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_silent_server_is_given_up_on_and_asked_again() {
    let server = Server::start(|request| match request.earlier {
        0 => STALL,
        _ => answer(200, "", numbered(0..1)),
    });
    let ran = Sandbox::new().run(&["fetch", &server.url("/lamp.mbox"), "--timeout=1"]);
    ran.ok().says("timeout").says("1 added");
}

#[test]
fn a_login_page_or_a_cut_archive_never_replaces_mail() {
    let server = Server::start(|request| match request.earlier {
        0 | 1 => answer(200, "", gzip(numbered(0..2))),
        2 => answer(200, "", &gzip(numbered(0..90))[..300]),
        _ => answer(200, "", "<!doctype html><title>Log in</title>"),
    });
    let url = server.url("/lamp.mbox.gz");
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &url]).ok();
    sandbox.run(&["fetch"]).fails("gave no mail");
    sandbox.run(&["fetch"]).fails("login page");
    // The old index would hide a mirror that was overwritten.
    sandbox.run(&["reindex"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));

    Sandbox::new().run(&["fetch", &url]).fails("login page");
}

#[test]
fn no_file_name_and_no_other_site_is_taken_from_a_server() {
    let other = Server::start(|_| answer(200, "", numbered(9..10)));
    let elsewhere = other.url("/2024-April.txt");
    let mut listing = String::new();
    for link in [
        &elsewhere,
        "../2024-March.txt",
        "..%2F..%2Fx.mbox",
        "2024-May.txt",
        "2024-June.txt",
    ] {
        listing += &format!("<a href=\"{link}\">x</a>");
    }
    let disposition = "Content-Disposition: attachment; filename=../../x\r\n";
    let server = Server::start(move |request| match request.path.as_str() {
        "/a/" => answer(200, "", &listing),
        "/a/2024-May.txt" => answer(302, &format!("Location: {elsewhere}\r\n"), ""),
        _ => answer(200, disposition, numbered(0..1)),
    });

    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/a/")])
        .fails("redirects to another site");
    assert!(other.requests().is_empty());
    // The whole sandbox, since a name that is taken leads out of `data/`.
    let mut files = files_under(&sandbox.path(""));
    for own in ["archive/index", "archive/data/.ids"] {
        files.retain(|file| !file.starts_with(sandbox.path(own)));
    }
    let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap()).collect();
    assert_eq!(names, ["hunkmail.toml", ".mirror.json", "2024-June.txt"]);
}

#[test]
fn an_endless_body_is_cut_off_by_size() {
    let server = Server::serve(|_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let mails = numbered(0..100);
        loop {
            stream.write_all(mails.as_bytes())?;
        }
    });
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["fetch", &server.url("/lamp.mbox"), "--max-size=1"]);
    ran.fails("larger than the limit of 1 MiB")
        .says("--max-size");
    assert!(files_under(&sandbox.path("archive/data/mirrors")).is_empty());
}

#[test]
fn a_small_download_that_unpacks_past_the_limit_is_refused() {
    let bomb = gzip(numbered(0..1).repeat(10_000));
    let server = Server::start(move |_| answer(200, "", &bomb));
    let ran = Sandbox::new().run(&["fetch", &server.url("/a.mbox.gz"), "--max-size=1"]);
    ran.fails("larger than the limit");
}

#[test]
fn a_body_that_drips_is_cut_off_by_time() {
    for start in [numbered(0..9), "<html>".into()] {
        let server = Server::serve(move |_, stream| {
            write!(stream, "HTTP/1.1 200 OK\r\n\r\n{start}")?;
            loop {
                stream.write_all(b" ")?;
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        let ran = Sandbox::new().run(&["fetch", &server.url("/lamp"), "--max-time=1"]);
        ran.fails("longer than the limit of 1 second\n");
    }
}

#[test]
fn a_second_fetch_of_a_mirror_waits_or_says_why_not() {
    let server = Server::start(|_| answer(200, "", numbered(0..1)));
    let sandbox = server.mirror("/lamp.mbox");
    let first = File::open(mirror_folder(&sandbox)).unwrap();
    first.lock().unwrap();
    let ran = sandbox.run(&["fetch", "--no-wait"]);
    ran.fails("another hunkmail is fetching");

    let mut second = sandbox.start(&["fetch"]);
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().starts_with("waiting"));
    drop(first);
    assert!(second.wait().unwrap().success());
}

#[test]
fn a_damaged_mirror_holds_up_no_other_and_can_be_taken_up_again() {
    let server = Server::start(|request| match request.path.as_str() {
        "/a.mbox" => answer(200, "", numbered(0..1)),
        _ => answer(200, "", numbered(1..2 + request.earlier)),
    });
    let sandbox = Sandbox::new();
    let (a, b) = (server.url("/a.mbox"), server.url("/b.mbox"));
    sandbox.run(&["fetch", &a, &b]).ok();
    let state = mirror_folder(&sandbox).join(".mirror.json");
    fs::write(&state, "{").unwrap();
    let ran = sandbox.run(&["fetch"]).fails(".mirror.json");
    ran.says("delete that file").says("1 added");

    fs::remove_file(state).unwrap();
    sandbox.run(&["fetch", &a]).ok().says("1 unchanged");
}
