//! Each kind of web archive.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;

use super::server::{Server, answer};
use crate::support::mail::{POSTMARK, gzip, numbered, numbered_titles};
use crate::support::{Sandbox, tools};

fn pipermail() -> Server {
    Server::start(|request, earlier| {
        let (version, mail) = match request.path() {
            "/lamp" => return answer(301, "Location: /lamp/\r\n", ""),
            "/lamp/" => {
                return answer(
                    200,
                    "",
                    "<HTML><A href=\"2024-June.txt\">Text</A><A href=\"2024-May.txt.gz\">Gzip</A>",
                );
            }
            "/lamp/2024-May.txt.gz" => (0, gzip(numbered(0..2))),
            _ => (earlier, numbered(2..3 + earlier).into()),
        };
        let tag = format!("\"{version}\"");
        if request.header("if-none-match") == Some(&tag) {
            answer(304, "", "")
        } else {
            answer(200, &format!("ETag: {tag}\r\n"), mail)
        }
    })
}

#[test]
fn pipermail_is_mirrored_and_only_what_changed_is_downloaded_again() {
    let (server, sandbox) = (pipermail(), Sandbox::new());
    sandbox
        .run(&["fetch", &server.url("/lamp")])
        .ok()
        .says("2 downloaded")
        .says("3 added");
    sandbox
        .run(&["fetch"])
        .ok()
        .says("1 downloaded, 1 unchanged")
        .says("1 added");
    assert_eq!(sandbox.titles(""), numbered_titles(0..4));
    assert!(
        server
            .requests()
            .iter()
            .any(|request| request.header("if-none-match").is_some())
    );
    assert!(server.requests().iter().all(|request| {
        request
            .header("user-agent")
            .unwrap()
            .starts_with("hunkmail/")
    }));
}

#[test]
fn since_leaves_out_earlier_months_in_later_updates_too() {
    let (server, sandbox) = (pipermail(), Sandbox::new());
    sandbox
        .run(&["fetch", &server.url("/lamp/"), "--since", "2024-06"])
        .ok();
    sandbox.run(&["fetch"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(2..4));
}

#[test]
fn hyperkitty_is_exported_month_by_month_and_an_old_month_only_once() {
    let server = Server::start(|request, _| match request.path().split_once('?') {
        None => answer(
            200,
            "",
            "<html><a href=\"/archives/list/lamp@example.org/2023/12/\">December</a>",
        ),
        Some((path, "start=2023-12-01&end=2024-01-01"))
            if path.contains("/list/lamp@example.org/export/") =>
        {
            answer(200, "", gzip(numbered(0..2)))
        }
        _ => answer(404, "", ""),
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/archives/list/lamp@example.org/")])
        .ok()
        .says("2 added");
    sandbox.run(&["fetch"]).ok().says("1 unchanged");
    assert_eq!(
        server
            .requests()
            .iter()
            .filter(|request| request.path().contains("export"))
            .count(),
        1
    );
}

#[test]
fn pony_mail_is_exported_from_its_first_month_to_its_last() {
    let server = Server::start(|request, _| match request.path() {
        "/api/stats.lua?list=lamp&domain=example.org&quick=true" => answer(
            200,
            "",
            r#"{"firstYear": 2023, "firstMonth": 12, "lastYear": 2024, "lastMonth": 2}"#,
        ),
        "/api/mbox.lua?list=lamp@example.org&date=2023-12" => answer(200, "", numbered(0..1)),
        "/api/mbox.lua?list=lamp@example.org&date=2024-01" => answer(200, "", ""),
        "/api/mbox.lua?list=lamp@example.org&date=2024-02" => answer(200, "", numbered(1..2)),
        _ => answer(404, "", ""),
    });
    Sandbox::new()
        .run(&["fetch", &server.url("/list.html?lamp@example.org")])
        .ok()
        .says("2 added");
}

#[test]
fn a_real_public_inbox_is_fetched_with_git_or_by_month() {
    if !tools::installed(&["public-inbox-httpd", "git"]) {
        return;
    }
    let host = Sandbox::new();
    let deliver = |n| {
        let today = format!(
            "To: lamp@example.org\nDate: {}\n",
            chrono::Utc::now().to_rfc2822()
        );
        host.write(
            "mail",
            numbered(n..n + 1)
                .replace("Date:", "X-Date:")
                .replace(POSTMARK, &today),
        );
        host.shell("ORIGINAL_RECIPIENT=lamp@example.org public-inbox-mda --no-precheck <mail")
            .ok();
    };
    host.shell("public-inbox-init -V2 lamp inbox http://example.org/lamp lamp@example.org")
        .ok();
    host.shell("git config -f .public-inbox/config publicinboxmda.spamcheck none")
        .ok();
    deliver(0);
    // Handed an open socket, as by systemd, it needs no fixed port.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let activate =
        "LISTEN_PID=$$ LISTEN_FDS=1 exec public-inbox-httpd -W0 3<&0 </dev/null >/dev/null";
    let _server = tools::Running(
        host.program("sh")
            .args(["-c", activate])
            .stdin(OwnedFd::from(listener))
            .spawn()
            .unwrap(),
    );
    let mut first = TcpStream::connect(address).unwrap();
    first
        .write_all(b"GET /lamp/ HTTP/1.0\r\n\r\n")
        .and_then(|()| first.read_to_end(&mut Vec::new()))
        .unwrap();

    let (url, month) = (
        format!("http://{address}/lamp/"),
        chrono::Utc::now().format("%Y-%m").to_string(),
    );
    Sandbox::new()
        .run(&["fetch", &url, "--since", &month])
        .ok()
        .says("1 added");
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &url]).ok().says("1 added");
    deliver(1);
    sandbox
        .run(&["fetch"])
        .ok()
        .says("1 added, 0 already known");
}
