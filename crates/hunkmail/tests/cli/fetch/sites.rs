//! Each kind of web archive.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;

use super::server::{Request, Server, answer};
use crate::support::mail::{gzip, numbered, numbered_titles};
use crate::support::{Running, Sandbox, files_under, inbox, tools};

const MAY: &str = "/lamp/2024-May.txt.gz";
const JUNE: &str = "/lamp/2024-June.txt";

fn unless_cached(request: &Request, version: usize, file: impl AsRef<[u8]>) -> Vec<u8> {
    let tag = format!("\"{version}\"");
    if request.header("if-none-match") == Some(&tag) {
        answer(304, "", "")
    } else {
        answer(200, &format!("ETag: {tag}\r\n"), file)
    }
}

/// May stays as it is, and June has one more mail each time.
fn pipermail() -> Server {
    let listing = "<HTML><A href=\"2024-June.txt\">Text</A><A href=\"2024-May.txt.gz\">Gzip</A>";
    Server::start(move |request| match request.path.as_str() {
        "/lamp" => answer(301, "Location: /lamp/\r\n", ""),
        "/lamp/" => answer(200, "", listing),
        MAY => unless_cached(request, 0, gzip(numbered(0..2))),
        JUNE => unless_cached(request, request.earlier, numbered(2..3 + request.earlier)),
        _ => answer(404, "", ""),
    })
}

#[test]
fn pipermail_is_mirrored_and_only_what_changed_is_downloaded_again() {
    let server = pipermail();
    let sandbox = Sandbox::new();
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

    let for_may = server.requests_for(MAY);
    assert_eq!(for_may.len(), 2);
    assert_eq!(for_may[1].header("if-none-match"), Some("\"0\""));
    for request in server.requests() {
        assert!(
            request
                .header("user-agent")
                .unwrap()
                .starts_with("hunkmail/")
        );
    }
}

#[test]
fn since_leaves_out_earlier_months_in_later_updates_too() {
    let server = pipermail();
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/lamp/"), "--since", "2024-06"])
        .ok();
    sandbox.run(&["fetch"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(2..4));
    assert!(server.requests_for(MAY).is_empty());
}

#[test]
fn hyperkitty_is_exported_month_by_month_and_an_old_month_only_once() {
    let server = Server::start(|request| {
        let Some((path, query)) = request.path.split_once('?') else {
            let link = "/archives/list/lamp@example.org/2023/12/";
            return answer(200, "", format!("<html><a href=\"{link}\">December</a>"));
        };
        let is_export = path.contains("/list/lamp@example.org/export/");
        if is_export && query == "start=2023-12-01&end=2024-01-01" {
            answer(200, "", gzip(numbered(0..2)))
        } else {
            answer(404, "", "")
        }
    });
    let sandbox = Sandbox::new();
    let url = server.url("/archives/list/lamp@example.org/");
    sandbox.run(&["fetch", &url]).ok().says("2 added");
    sandbox.run(&["fetch"]).ok().says("1 unchanged");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));

    let mut exports = server.requests();
    exports.retain(|request| request.path.contains("export"));
    assert_eq!(exports.len(), 1);
}

#[test]
fn pony_mail_is_exported_from_its_first_month_to_its_last() {
    let months = r#"{"firstYear": 2023, "firstMonth": 12, "lastYear": 2024, "lastMonth": 2}"#;
    let server = Server::start(move |request| match request.path.as_str() {
        "/api/stats.lua?list=lamp&domain=example.org&quick=true" => answer(200, "", months),
        "/api/mbox.lua?list=lamp@example.org&date=2023-12" => answer(200, "", numbered(0..1)),
        "/api/mbox.lua?list=lamp@example.org&date=2024-01" => answer(200, "", ""),
        "/api/mbox.lua?list=lamp@example.org&date=2024-02" => answer(200, "", numbered(1..2)),
        _ => answer(404, "", ""),
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&["fetch", &server.url("/list.html?lamp@example.org")])
        .ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));

    let mut exports = server.requests();
    exports.retain(|request| request.path.starts_with("/api/mbox.lua"));
    assert_eq!(exports.len(), 3);
}

/// A real public-inbox that holds `change 0`, and its web server.
struct InboxSite {
    _server: Running,
    host: Sandbox,
    url: String,
}

impl InboxSite {
    fn start() -> InboxSite {
        let host = Sandbox::new();
        inbox::create(&host, "-V2");
        post(&host, 0);
        // Handed an open socket, as by systemd, it needs no fixed port.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mut httpd = host.bash(
            "LISTEN_PID=$$ LISTEN_FDS=1 exec public-inbox-httpd -W0 3<&0 </dev/null >/dev/null",
        );
        let child = httpd.stdin(OwnedFd::from(listener)).spawn().unwrap();
        let server = Running { child };

        // The first answer comes when the server is up.
        let mut first = TcpStream::connect(address).unwrap();
        first.write_all(b"GET /lamp/ HTTP/1.0\r\n\r\n").unwrap();
        first.read_to_end(&mut Vec::new()).unwrap();
        InboxSite {
            _server: server,
            host,
            url: format!("http://{address}/lamp/"),
        }
    }
}

/// The mail is dated today, so that it lies in this month.
fn post(host: &Sandbox, number: usize) {
    let today = format!("Date: {}\nX-Date:", chrono::Utc::now().to_rfc2822());
    inbox::add(host, &numbered(number..number + 1).replace("Date:", &today));
}

fn has_git_mirror(sandbox: &Sandbox) -> bool {
    let files = files_under(&sandbox.path("archive/data"));
    files.iter().any(|file| file.ends_with("HEAD"))
}

#[test]
fn a_real_public_inbox_is_fetched_with_git_or_by_month() {
    if !tools::available(&[tools::GIT, tools::PUBLIC_INBOX, tools::PUBLIC_INBOX_HTTPD]) {
        return;
    }
    let site = InboxSite::start();

    let by_month = Sandbox::new();
    let month = chrono::Utc::now().format("%Y-%m").to_string();
    by_month.run(&["fetch", &site.url, "--since", &month]).ok();
    assert_eq!(by_month.titles(""), numbered_titles(0..1));
    assert!(!has_git_mirror(&by_month));

    let with_git = Sandbox::new();
    with_git.run(&["fetch", &site.url]).ok().says("1 added");
    assert!(has_git_mirror(&with_git));
    post(&site.host, 1);
    with_git
        .run(&["fetch"])
        .ok()
        .says("1 added, 0 already known");
    let mut titles = with_git.titles("");
    titles.sort();
    assert_eq!(titles, numbered_titles(0..2));
}
