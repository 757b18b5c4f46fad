//! The site's answers, without a browser.

use serde_json::Value;

use super::server::Site;
use crate::support::mail::{diff, numbered, numbered_titles, patch};
use crate::support::{strings, tools};

#[test]
fn the_api_and_the_downloads_are_the_command_lines_output() {
    let site = Site::demo();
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

    let (first, second) = ("dim.1@example.org", "dimv2.1@example.org");
    for (route, command) in [
        ("/api/thread/", "thread --bodies --format=jsonl"),
        ("/api/series/", "series --format=json"),
        ("/api/compare/", "series --diff --format=json"),
        ("/patches/", "series --format=patch"),
    ] {
        for mail in [first, second] {
            same(&format!("{route}{mail}"), &format!("{command} {mail}"));
        }
    }
    same(
        &format!("/patches/{first}?version=1"),
        &format!("series {first} --use-version=1 --format=patch"),
    );
    for (path, command) in [
        ("/api/queue", "queue --format=jsonl"),
        ("/api/dig/80cd7e5", "dig 80cd7e5 --format=jsonl"),
        (
            "/api/dig/dim.2@example.org",
            "dig dim.2@example.org --format=jsonl",
        ),
        (
            "/api/record/80cd7e5?comments=1",
            "show 80cd7e5 --comments --format=json",
        ),
        (
            "/api/compare/dim.2@example.org?comments=1",
            "series dim.2@example.org --diff --comments --format=json",
        ),
    ] {
        same(path, command);
    }
    let at = site.sandbox.search("title:fog kind:commit")[0]["id"].clone();
    let file = format!("path=horn.c&at={}", at.as_str().unwrap());
    let arguments = format!("horn.c --at={}", at.as_str().unwrap());
    same(&format!("/api/file?{file}"), &format!("cat {arguments}"));
    same(
        &format!("/api/blame?{file}"),
        &format!("blame {arguments} --format=jsonl"),
    );
}

#[test]
fn the_api_blames_a_file_of_a_repository_as_the_command_does() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let site = Site::with_repository();
    let blamed = site.sandbox.run_line("blame lamp.c --format=json").ok();
    assert_eq!(
        site.text("/api/blame?path=lamp.c"),
        blamed.prints("Add a header").out
    );
}

#[test]
fn mail_stays_text_on_every_page_and_in_the_feed() {
    let site = Site::demo();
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
        "/?sort=%3Cscript%3E",
        "/thread/1@example.org",
        "/series/1@example.org",
        "/person?name=%3Cscript%3E",
        "/person?name=Ada+Lind",
        "/blame?path=%3Cscript%3E",
        "/queue",
        "/queue?q=%3Cscript%3E",
        "/queue/feed",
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
    let site = Site::demo();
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
fn a_bad_parameter_gets_the_normal_page_with_its_cause() {
    let site = Site::demo();
    for (path, status, cause) in [
        ("/?q=horn&sort=best", 400, "newest, oldest or relevance"),
        ("/?offset=-1", 400, "offset takes a whole number"),
        ("/?limit=many", 400, "limit takes a whole number"),
        ("/?offset=500", 404, "offset=500"),
        ("/r/r42?file=x", 400, "file takes a whole number"),
        ("/r/r42?file=9", 404, "the record has 1 file"),
        ("/r/r42?view=wide", 400, "unified or split"),
        ("/r/%FF", 404, "nothing in the archive is named"),
        ("/log", 400, "needs a value for path"),
        ("/log?path=horn.c&offset=99", 404, "offset=99"),
        ("/series/dim.1@example.org?version=7", 404, "has no v7"),
        ("/series/r42", 404, "no patch in the archive leads to"),
        (
            "/compare/dim.1@example.org?new=1",
            404,
            "no earlier posting",
        ),
        (
            "/blame?path=horn.c&at=dim.1@example.org",
            422,
            "is no commit",
        ),
        (
            "/log?path=horn.c&repository=zz",
            404,
            "a repository named zz",
        ),
        (
            "/file?path=horn.c&repository=zz",
            404,
            "a repository of that name",
        ),
        ("/queue?for=me", 400, "maintainer, reviewers or author"),
        ("/queue?repository=zz", 404, "no git repository is named zz"),
        ("/person?name=Nobody", 404, "goes by the name Nobody"),
    ] {
        let response = site.get(path);
        assert_eq!(response.status(), status, "{path}");
        let page = response.body();
        assert!(
            page.contains("role=\"search\"") && page.contains(cause),
            "{path}: {page}"
        );
    }
    let refusal: Value = serde_json::from_str(site.get("/api/search?limit=x").body()).unwrap();
    assert!(refusal["error"].as_str().unwrap().contains("limit=x"));
}

#[test]
fn a_slip_leads_to_the_query_that_was_meant() {
    let site = Site::demo();
    let page = site.page("/?q=horn+or+lens");
    assert!(
        site.follow(page.link("horn OR lens"))
            .text
            .contains("Add the fog horn.")
    );
    assert!(
        site.page("/?q=horn+zebra")
            .text
            .contains("zebra matches nothing")
    );

    let advice = site.json("/api/advice?q=horn+or+lens");
    assert_eq!(advice["hints"][0]["q"], "horn OR lens");
    // The later commit that reverts it has the word too.
    assert!(
        site.text("/api/search?q=r42&limit=1")
            .contains("Halve the blast")
    );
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
fn visitors_and_programs_are_told_while_some_mail_is_not_indexed() {
    let site = Site::with_mail(numbered(0..1));
    let sandbox = &site.sandbox;
    sandbox.write("archive/data/hunkmail.toml", "checkpoint_kib = 16\n");
    sandbox.write("archive/data/more", numbered(1..3000));
    let mut child = sandbox.start(&["index"]);
    while sandbox.status()["records"] == 1 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let says_so = || site.text("/?q=zzyzx").contains("not indexed yet");
    let has_header = || {
        let answer = site.get("/api/search?q=zzyzx");
        answer.headers().contains_key("hunkmail-unfinished")
    };
    assert!(says_so() && has_header());

    sandbox.write("archive/data/hunkmail.toml", "");
    sandbox.run(&["index"]).ok();
    assert!(!says_so() && !has_header());
}

#[test]
fn new_mail_appears_without_a_restart_in_pages_of_limited_size() {
    let site = Site::demo();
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

    site.add_mail("new", numbered(0..30));
    assert_eq!(titles("limit=9999"), numbered_titles(0..30));

    site.sandbox.write("archive/data/new", numbered(0..300));
    site.sandbox.run(&["reindex"]).ok();
    assert_eq!(titles("limit=9999"), numbered_titles(100..300));
    assert_eq!(titles("offset=290"), numbered_titles(0..10));
}

#[test]
fn a_huge_diff_is_folded() {
    let site = Site::demo();
    let lines = vec!["+int a;"; 50_000].join("\n");
    site.add_mail("huge", patch(2, "huge", &diff("a.c", &lines)));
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
        let mut site = Site::demo();
        assert_eq!(site.get("/syntax").status(), 200);
        let server = &mut site.server.child;
        site.sandbox
            .shell(&format!("kill -{signal} {}", server.id()))
            .ok();
        assert_eq!(server.wait().unwrap().code(), Some(0), "{signal}");
    }
}

#[test]
fn a_visitor_learns_nothing_of_the_owners_mailbox_or_folders() {
    let private = "Bcc: unseen@example.org\nDelivered-To: unseen@example.org\nSubject:";
    let mail = patch(1, "Turn", &diff("lamp.c", " a\n+b")).replace("Subject:", private);
    let site = Site::with_mail(mail);
    let home = site.sandbox.path("").display().to_string();
    let printed = site.sandbox.run_line("show 1@example.org --format=json");
    printed.prints(&home);
    for path in [
        "/raw/1@example.org",
        "/r/1@example.org",
        "/api/record/1@example.org",
        "/api/thread/1@example.org",
        "/api/series/1@example.org",
        "/api/search?q=turn",
        "/api/person?name=Ada+Lind",
        "/feed?q=turn",
        "/api/queue",
        "/queue/feed",
    ] {
        let text = site.text(path);
        assert!(text.contains("Turn"), "{path}: {text}");
        assert!(
            !text.contains("unseen") && !text.contains(&home),
            "{path}: {text}"
        );
    }
}
