//! Servers that fail, stall or lie.

use super::server::{Server, answer};
use crate::support::mail::{gzip, numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, files_under};

const TAG: &str = "ETag: \"1\"\r\n";

fn cut_off(mut answer: Vec<u8>) -> Vec<u8> {
    answer.truncate(answer.len() - 1000);
    answer
}

#[test]
fn half_a_download_is_no_source_and_the_next_run_resumes_it() {
    let server = Server::start(|request, earlier| {
        let mail = numbered(0..20);
        match (earlier, request.header("range")) {
            (0 | 1, _) => cut_off(answer(200, TAG, mail)),
            (2, _) => answer(403, "", ""),
            (_, None) => answer(200, TAG, mail),
            (_, Some(range)) => {
                let start: usize = range
                    .trim_matches(|c: char| !c.is_ascii_digit())
                    .parse()
                    .unwrap();
                answer(
                    206,
                    &format!(
                        "{TAG}Content-Range: bytes {start}-{}/{}\r\n",
                        mail.len() - 1,
                        mail.len()
                    ),
                    &mail[start..],
                )
            }
        }
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/lamp.mbox")])
        .fails("403");
    assert!(sandbox.search("").is_empty());
    sandbox.run(&["fetch"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..20));
    assert_eq!(
        server.requests().last().unwrap().header("if-range"),
        Some("\"1\"")
    );
}

#[test]
fn a_file_that_changed_meanwhile_is_taken_from_its_start() {
    let server = Server::start(|_, earlier| match earlier {
        0 | 1 => cut_off(answer(200, TAG, numbered(0..20))),
        _ => answer(200, "ETag: \"2\"\r\n", numbered(30..32)),
    });
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &server.url("/lamp.mbox")]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(30..32));
}

#[test]
fn retry_after_is_obeyed_and_a_long_one_ends_the_run() {
    let server = Server::start(|request, earlier| match (request.path(), earlier) {
        ("/later.mbox", _) => answer(429, "Retry-After: 86400\r\n", ""),
        (_, 0) => answer(503, "Retry-After: 1\r\n", ""),
        _ => answer(200, "", numbered(0..1)),
    });
    Sandbox::new()
        .run(&["fetch", &server.url("/soon.mbox")])
        .ok()
        .says("trying again in 1.0s");
    Sandbox::new()
        .run(&["fetch", &server.url("/later.mbox")])
        .fails("wait 86400 seconds");
    assert_eq!(
        server
            .requests()
            .iter()
            .filter(|request| request.path() == "/later.mbox")
            .count(),
        1
    );
}

#[test]
fn a_silent_server_is_given_up_on_and_asked_again() {
    let server = Server::start(|_, earlier| {
        if earlier == 0 {
            Vec::new()
        } else {
            answer(200, "", numbered(0..1))
        }
    });
    Sandbox::new()
        .run(&["fetch", &server.url("/lamp.mbox"), "--timeout=1"])
        .ok()
        .says("timeout")
        .says("1 added");
}

#[test]
fn a_login_page_or_a_cut_archive_never_replaces_mail() {
    let server = Server::start(|_, earlier| match earlier {
        0 | 1 => answer(200, "", gzip(numbered(0..2))),
        2 => answer(200, "", &gzip(numbered(0..90))[..300]),
        _ => answer(200, "", "<!doctype html><title>Log in</title>"),
    });
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &server.url("/lamp.mbox.gz")]).ok();
    sandbox.run(&["fetch"]).fails("gave no mail");
    sandbox.run(&["fetch"]).fails("login page");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
    Sandbox::new()
        .run(&["fetch", &server.url("/lamp.mbox.gz")])
        .fails("login page");
}

#[test]
fn no_file_name_and_no_other_site_is_taken_from_a_server() {
    let other = Server::start(|_, _| answer(200, "", numbered(9..10)));
    let elsewhere = other.url("/2024-April.txt");
    let server = Server::start(move |request, _| match request.path() {
        "/a/" => {
            let links = [
                &elsewhere,
                "../2024-March.txt",
                "..%2F..%2Fx.mbox",
                "2024-May.txt",
                "2024-June.txt",
            ];
            answer(
                200,
                "",
                links
                    .map(|link| format!("<a href=\"{link}\">x</a>"))
                    .concat(),
            )
        }
        "/a/2024-May.txt" => answer(302, &format!("Location: {elsewhere}\r\n"), ""),
        _ => answer(
            200,
            "Content-Disposition: attachment; filename=../../x\r\n",
            numbered(0..1),
        ),
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/a/")])
        .fails("redirects to another site");
    assert!(other.requests().is_empty());
    let files = files_under(&sandbox.path("archive/data"));
    let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap()).collect();
    assert_eq!(names, ["hunkmail.toml", ".mirror.json", "2024-June.txt"]);
}

#[test]
fn the_proxy_of_the_environment_is_used() {
    let site = Server::start(|_, _| answer(500, "", ""));
    let proxy = Server::start(|_, _| answer(200, "", numbered(0..1)));
    let sandbox = Sandbox::new();
    let mut command = sandbox.program(BINARY);
    Ran::of(
        command
            .env("http_proxy", &proxy.origin)
            .args(["fetch", &site.url("/lamp.mbox")])
            .spawn()
            .unwrap(),
    )
    .ok()
    .says("1 added");
    assert!(site.requests().is_empty());
}
