//! Passwords and tokens in addresses.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::lists::{assert_has, mirror_folder};
use crate::support::mail::numbered;
use crate::support::server::{Server, answer};
use crate::support::{Ran, Sandbox, files_under};

const SECRET: &str = "cret77";

#[track_caller]
fn discreetly(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    let ran = sandbox.run(arguments);
    let all = format!("{}{}", ran.out, ran.err);
    assert!(!all.contains(SECRET), "{arguments:?}: {all}");
    ran
}

#[track_caller]
fn assert_keeps_its_secret(sandbox: &Sandbox) {
    for line in ["status", "check", "search --format=jsonl"] {
        discreetly(sandbox, &Vec::from_iter(line.split(' '))).ok();
    }
    for file in files_under(&sandbox.path("archive")) {
        assert!(!file.to_string_lossy().contains(SECRET), "{file:?}");
    }
    let folder = mirror_folder(sandbox);
    for path in [folder.join(".mirror.json"), folder] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn no_command_repeats_the_password_of_an_address_that_it_refuses() {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    let server = Server::start(|_| answer(404, "", ""));
    let host = server.origin.trim_start_matches("http://");
    for address in [
        format!("http://ada:se{SECRET}@{host}/l/"),
        format!("http://ada:se/{SECRET}@{host}/l/"),
        format!("http://ada:se#{SECRET}@{host}/l/"),
        format!("ftp://ada:se{SECRET}@{host}/l.mbox"),
        format!("ada:se{SECRET}@{host}/l/"),
        format!("http://{host}/l.mbox?key={SECRET}"),
        format!("{host}/l.mbox?key={SECRET}"),
    ] {
        for command in ["fetch", "index", "forget", "parse"] {
            discreetly(&sandbox, &[command, &address]).fails("error");
        }
        if address.contains("://") {
            discreetly(&sandbox, &[&address]).fails("subcommand");
            discreetly(&sandbox, &["fetch", &format!("--since={address}")]).fails("--since");
            discreetly(&sandbox, &["show", &address]);
        }
    }
}

#[test]
fn a_token_is_sent_to_its_site_and_shown_nowhere() {
    let server = Server::start(|request| match request.earlier {
        _ if !request.path.ends_with(SECRET) => answer(403, "", ""),
        1 => answer(503, "", ""),
        0 | 2 => answer(200, "", numbered(0..2)),
        3 => answer(200, "", numbered(0..1)),
        4 => answer(302, &format!("Location: ftp://a/?sig={SECRET}\r\n"), ""),
        _ => answer(302, &format!("Location: //:{SECRET}@127.0.0.1:1/\r\n"), ""),
    });
    let sandbox = Sandbox::new();
    let url = server.url(&format!("/lamp.mbox?key={SECRET}"));
    discreetly(&sandbox, &["fetch", &url]).ok().says("503");
    discreetly(&sandbox, &["fetch"]).fails("lacks 1 of");
    discreetly(&sandbox, &["fetch"]).fails("another site");
    discreetly(&sandbox, &["fetch"]).fails("another site");
    assert_has(&sandbox, 0..2);
    assert_keeps_its_secret(&sandbox);
}

#[test]
fn a_folder_that_a_release_named_after_a_token_is_renamed() {
    let server = Server::start(|_| answer(200, "", numbered(0..2)));
    let sandbox = Sandbox::new();
    let url = server.url(&format!("/lamp.mbox?key={SECRET}"));
    sandbox.run(&["fetch", &url]).ok();
    let folder = mirror_folder(&sandbox);
    fs::rename(&folder, format!("{}-key-{SECRET}", folder.display())).unwrap();
    sandbox.run(&["index"]).ok();
    let id = sandbox.show("1@example.org")["id"].clone();

    discreetly(&sandbox, &["fetch"]).ok().says("1 unchanged");
    assert_eq!(mirror_folder(&sandbox), folder);
    assert_eq!(sandbox.show("1@example.org")["id"], id);
    assert_has(&sandbox, 0..2);
    assert_keeps_its_secret(&sandbox);
}
