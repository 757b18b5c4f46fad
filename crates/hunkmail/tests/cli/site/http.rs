use ureq::http::Response;

use super::Site;
use crate::support::mail::{diff, numbered, patch};

impl Site {
    fn get_with(&self, path: &str, headers: &[(&str, &str)]) -> Response<String> {
        let agent: ureq::Agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .build()
            .into();
        let request = agent.get(format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        request
            .call()
            .unwrap()
            .map(|mut body| body.read_to_string().unwrap())
    }

    fn get(&self, path: &str) -> Response<String> {
        self.get_with(path, &[])
    }
}

#[test]
fn the_api_and_the_downloads_are_the_command_lines_output() {
    let site = Site::start(&[]);
    let pairs = [
        (
            "/api/search?q=added:period",
            "search added:period --format=jsonl",
        ),
        ("/api/record/r42", "show r42 --format=json"),
        ("/patch/r42", "show r42 --format=patch"),
        ("/raw/r42", "show r42 --format=raw"),
    ];
    for (path, command) in pairs {
        assert_eq!(
            *site.get(path).body(),
            site.sandbox
                .run(&command.split(' ').collect::<Vec<_>>())
                .ok()
                .out
        );
    }
}

#[test]
fn mail_stays_text_on_every_page_and_in_the_feed() {
    let site = Site::start(&[]);
    let pages = [
        "/",
        "/?q=markup",
        "/?q=%3Cscript%3E",
        "/?q=(%3Cscript%3E",
        "/r/1@example.org",
        "/r/1@example.org?view=split",
        "/r/%3Cscript%3Ex",
        "/log?path=%3Cb%3Ex%3Cb%3E.html",
        "/feed?q=markup",
    ];
    for path in pages {
        let page = site.get(path);
        assert!(
            page.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'")
        );
        let has = |text| page.body().contains(text);
        assert!(
            !["<script", "<img", "<b>", "<i>", "]]>", "\x01"]
                .into_iter()
                .any(has),
            "{path}"
        );
        assert!(has("&#60;") || has("&lt;"), "{path}");
    }
    let raw = site.get("/raw/1@example.org");
    assert_eq!(raw.headers()["content-type"], "text/plain; charset=utf-8");
    assert_eq!(raw.headers()["x-content-type-options"], "nosniff");
}

#[test]
fn failures_have_their_status_and_a_query_error_its_caret() {
    let site = Site::start(&[]);
    let paths = [
        "/r/r9999",
        "/nowhere",
        "/api/record/r9999",
        "/api/search?q=(",
        "/?offset=99999999",
        "/?q=(horn",
    ];
    assert_eq!(
        paths.map(|path| site.get(path).status().as_u16()),
        [404, 404, 404, 400, 422, 400]
    );
    assert!(site.get("/?q=(horn").body().contains('^'));
}

#[test]
fn a_foreign_host_is_refused_unless_it_is_the_public_one() {
    let site = Site::start(&["--public-url", "https://code.example.org/mail"]);
    let status = |host| site.get_with("/", &[("host", host)]).status().as_u16();
    assert_eq!(
        [
            "other.example.org",
            "127.0.0.1.example.org",
            "localhost:1",
            "code.example.org"
        ]
        .map(status),
        [403, 403, 200, 200]
    );
    assert!(site.get("/").body().contains("href=\"/mail/style.css\""));
    assert!(
        site.get("/feed")
            .body()
            .contains("https://code.example.org/mail/r/")
    );
}

#[test]
fn the_feed_is_ordered_by_when_the_mail_was_sent() {
    let site = Site::start(&[]);
    let old_work = patch(2, "old work", &diff("a.c", "+a;"))
        .replace("\n---\n", "\nDate: Mon, 1 Jan 1996 00:00:00 +0000\n\n---\n");
    site.sandbox.write("archive/data/old", old_work);
    site.sandbox.run(&["index"]).ok();
    assert!(
        site.get("/feed")
            .body()
            .split("<entry>")
            .nth(1)
            .unwrap()
            .contains("old work")
    );
}

#[test]
fn new_mail_appears_without_a_restart_in_pages_of_limited_size() {
    let site = Site::start(&[]);
    let hits = |options| {
        site.get(&format!("/api/search?q=title:change&{options}"))
            .body()
            .lines()
            .count()
    };
    assert_eq!(hits(""), 0);
    for (command, last) in [("index", 30), ("reindex", 300)] {
        site.sandbox.write("archive/data/new", numbered(0..last));
        site.sandbox.run(&[command]).ok();
        assert_eq!(hits("limit=9999"), last.min(200));
    }
    assert_eq!(hits("offset=290"), 10);
}

#[test]
fn a_huge_diff_is_folded() {
    let site = Site::start(&[]);
    site.sandbox.write(
        "archive/data/huge",
        patch(2, "huge", &diff("a.c", &["+int a;"; 50_000].join("\n"))),
    );
    site.sandbox.run(&["index"]).ok();
    let page = site.get("/r/2@example.org").into_body();
    assert!(page.contains("folded line") && page.matches("<code>").count() < 4000);
}

#[test]
fn a_signal_stops_it_cleanly() {
    for signal in ["INT", "TERM"] {
        let mut site = Site::start(&[]);
        assert_eq!(site.get("/syntax").status(), 200);
        site.sandbox
            .shell(&format!("kill -{signal} {}", site.server.0.id()))
            .ok();
        assert_eq!(site.server.0.wait().unwrap().code(), Some(0));
    }
}
