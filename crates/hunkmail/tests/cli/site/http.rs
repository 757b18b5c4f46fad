//! The site's answers, without a browser.

use serde_json::Value;

use super::server::Site;
use crate::support::mail::{diff, numbered, numbered_titles, patch};
use crate::support::{strings, tools};

#[test]
fn the_api_and_the_downloads_are_the_command_lines_output() {
    let site = Site::start(&[]);
    let same = |path: &str, command: &str| {
        assert_eq!(
            site.text(path),
            site.sandbox.run_line(command).ok().out,
            "{path}"
        );
    };
    same(
        "/api/search?q=added:period",
        "search added:period --format=jsonl",
    );
    same("/api/record/r42", "show r42 --format=json");
    same("/patch/r42", "show r42 --format=patch");
    same("/raw/r42", "show r42 --format=raw");
}

#[test]
fn mail_stays_text_on_every_page_and_in_the_feed() {
    let site = Site::start(&[]);
    for path in [
        "/",
        "/?q=markup",
        "/?q=%3Cscript%3E",
        "/?q=(%3Cscript%3E",
        "/r/1@example.org",
        "/r/1@example.org?view=split",
        "/r/%3Cscript%3Ex",
        "/log?path=%3Cb%3Ex%3Cb%3E.html",
        "/feed?q=markup",
    ] {
        let response = site.get(path);
        let policy = response.headers()["content-security-policy"]
            .to_str()
            .unwrap();
        assert!(policy.starts_with("default-src 'none'"), "{path}");
        let page = response.body();
        for markup in ["<script", "<img", "<b>", "<i>", "]]>", "\x01"] {
            assert!(!page.contains(markup), "{path} has {markup}");
        }
        // Otherwise a page that does not show the mail at all would pass.
        let is_escaped = page.contains("&#60;script") || page.contains("&lt;script");
        assert!(is_escaped, "{path}");
    }
    let raw = site.get("/raw/1@example.org");
    assert_eq!(raw.status(), 200);
    assert_eq!(raw.headers()["content-type"], "text/plain; charset=utf-8");
    assert_eq!(raw.headers()["x-content-type-options"], "nosniff");
}

#[test]
fn failures_have_their_status_and_a_query_error_its_caret() {
    let site = Site::start(&[]);
    assert_eq!(site.get("/r/r9999").status(), 404);
    assert_eq!(site.get("/nowhere").status(), 404);
    assert_eq!(site.get("/api/record/r9999").status(), 404);
    assert_eq!(site.get("/api/search?q=(").status(), 400);
    assert_eq!(site.get("/?offset=99999999").status(), 422);

    let refusal = site.get("/?q=(horn");
    assert_eq!(refusal.status(), 400);
    assert!(refusal.body().contains('^'));
    assert!(!site.text("/?q=horn").contains('^'));
}

#[test]
fn a_foreign_host_is_refused_unless_it_is_the_public_one() {
    let site = Site::start(&["--public-url", "https://code.example.org/mail"]);
    let status_for = |host: &str| {
        site.request("/")
            .header("host", host)
            .call()
            .unwrap()
            .status()
    };
    assert_eq!(status_for("other.example.org"), 403);
    assert_eq!(status_for("127.0.0.1.example.org"), 403);
    assert_eq!(status_for("localhost:1"), 200);
    assert_eq!(status_for("code.example.org"), 200);
    assert!(site.text("/").contains("href=\"/mail/style.css\""));
    assert!(
        site.text("/feed")
            .contains("https://code.example.org/mail/r/")
    );
}

#[test]
fn the_feed_is_ordered_by_when_the_mail_was_sent() {
    let site = Site::start(&[]);
    let written_long_ago = "\nDate: Mon, 1 Jan 1996 00:00:00 +0000\n\n---\n";
    let sent_last = patch(2, "old work", &diff("a.c", "+a;")).replace("\n---\n", written_long_ago);
    site.sandbox.write("archive/data/old", sent_last);
    site.sandbox.run(&["index"]).ok();
    // By its author's date it is the oldest record, so the two orders differ.
    assert_eq!(site.sandbox.titles("")[0], "old work");

    let feed = site.text("/feed");
    let first_entry = feed.split("<entry>").nth(1).unwrap();
    assert!(first_entry.contains("old work"), "{first_entry}");
}

#[test]
fn new_mail_appears_without_a_restart_in_pages_of_limited_size() {
    let site = Site::start(&[]);
    // Oldest first, which is the reverse of the page.
    let titles = |options: &str| {
        let page = site.text(&format!("/api/search?q=title:change&{options}"));
        let lines = page.lines().rev();
        let hits: Vec<Value> = lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        strings(&hits, "title")
    };
    assert!(titles("").is_empty());

    site.sandbox.write("archive/data/new", numbered(0..30));
    site.sandbox.run(&["index"]).ok();
    assert_eq!(titles("limit=9999"), numbered_titles(0..30));

    site.sandbox.write("archive/data/new", numbered(0..300));
    site.sandbox.run(&["reindex"]).ok();
    assert_eq!(titles("limit=9999"), numbered_titles(100..300));
    assert_eq!(titles("offset=290"), numbered_titles(0..10));
}

#[test]
fn a_huge_diff_is_folded() {
    let site = Site::start(&[]);
    let lines = vec!["+int a;"; 50_000].join("\n");
    site.sandbox
        .write("archive/data/huge", patch(2, "huge", &diff("a.c", &lines)));
    site.sandbox.run(&["index"]).ok();
    let page = site.text("/r/2@example.org");
    assert!(page.contains("folded line"));
    let lines_shown = page.matches("<code>").count();
    assert!((100..4000).contains(&lines_shown), "{lines_shown}");
}

#[test]
fn a_signal_stops_it_cleanly() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    for signal in ["INT", "TERM"] {
        let mut site = Site::start(&[]);
        assert_eq!(site.get("/syntax").status(), 200);
        let server = &mut site.server.child;
        site.sandbox
            .shell(&format!("kill -{signal} {}", server.id()))
            .ok();
        assert_eq!(server.wait().unwrap().code(), Some(0), "{signal}");
    }
}
