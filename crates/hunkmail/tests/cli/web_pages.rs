//! Saved HTML pages: from the real cgit and gitweb, and in pipermail's form.

use serde_json::Value;

use crate::round_trip::git::Repository;
use crate::round_trip::history::{self, Changes};
use crate::support::mail::{diff, patch};
use crate::support::{Sandbox, strings, tools};

fn save_cgit_page(sandbox: &Sandbox, hash: &str) {
    let git_folder = sandbox.path("work/.git");
    let settings = format!("repo.url=lamp\nrepo.path={}\n", git_folder.display());
    sandbox.write("cgitrc", settings);
    let query = format!("url=lamp/commit/&id={hash}");
    save_page(
        sandbox,
        &format!("CGIT_CONFIG=cgitrc QUERY_STRING='{query}' cgit.cgi"),
    );
}

fn save_gitweb_page(sandbox: &Sandbox, action: &str, hash: &str) {
    let settings = format!("$projectroot = '{}';", sandbox.path("work").display());
    sandbox.write("gitweb.conf", settings);
    let request = format!("REQUEST_METHOD=GET QUERY_STRING='p=.git;a={action};h={hash}'");
    save_page(
        sandbox,
        &format!("GITWEB_CONFIG=$PWD/gitweb.conf {request} gitweb.cgi"),
    );
}

/// Writes a CGI program's answer to `page.html`, without its headers.
fn save_page(sandbox: &Sandbox, cgi: &str) {
    sandbox
        .shell(&format!("{cgi} | sed '1,/^\\r\\?$/d' >page.html"))
        .ok();
}

#[track_caller]
fn only_record(sandbox: &Sandbox, file: &str) -> Value {
    let mut records = sandbox.rows(&format!("parse {file} --format=jsonl"));
    assert_eq!(records.len(), 1, "{file}");
    records.remove(0)
}

fn assert_page_matches_git(sandbox: &Sandbox, hash: &str) {
    sandbox
        .shell(&format!("git -C work show {hash} >plain"))
        .ok();
    let page = only_record(sandbox, "page.html");
    let plain = only_record(sandbox, "plain");
    assert_eq!(page["revision"], hash);
    for key in ["author_name", "date", "message"] {
        assert!(page[key].is_string(), "{key}");
        assert_eq!(page[key], plain[key], "{key}");
    }

    let page_files = page["files"].as_array().unwrap();
    let plain_files = plain["files"].as_array().unwrap();
    assert!(!page_files.is_empty());
    assert_eq!(page_files.len(), plain_files.len());
    for (page_file, plain_file) in page_files.iter().zip(plain_files) {
        for key in ["path", "status", "added", "removed"] {
            assert_eq!(page_file[key], plain_file[key], "{key}");
        }
    }
}

#[test]
fn a_cgit_page_gives_its_commit() {
    if !tools::available(&[tools::GIT, tools::CGIT]) {
        return;
    }
    let Repository { sandbox, hashes } = Repository::of(&history::random(500, 8, Changes::Text));
    for hash in &hashes {
        save_cgit_page(&sandbox, hash);
        assert_page_matches_git(&sandbox, hash);
    }
}

#[test]
fn a_gitweb_page_gives_its_commit() {
    if !tools::available(&[tools::GIT, tools::GITWEB]) {
        return;
    }
    let Repository { sandbox, hashes } = Repository::of(&history::random(500, 8, Changes::Text));
    for hash in &hashes {
        save_gitweb_page(&sandbox, "commitdiff", hash);
        assert_page_matches_git(&sandbox, hash);
    }
}

#[test]
fn a_gitweb_page_without_the_diff_still_lists_the_files() {
    if !tools::available(&[tools::GIT, tools::GITWEB]) {
        return;
    }
    let commits = history::random(501, 1, Changes::Text);
    let Repository { sandbox, hashes } = Repository::of(&commits);
    save_gitweb_page(&sandbox, "commit", &hashes[0]);
    sandbox.run(&["index", "page.html"]).ok();

    let record = sandbox.show(&hashes[0]);
    assert_eq!(record["message"], commits[0].message);
    let paths: Vec<String> = commits[0].tree.keys().cloned().collect();
    assert_eq!(strings(record["files"].as_array().unwrap(), "path"), paths);
}

#[test]
fn a_mail_that_is_there_as_text_and_as_a_page_is_one_record() {
    let change = diff("a.c", "-if (a < b)\n+if (a && b)");
    let escaped = change.replace('&', "&amp;").replace('<', "&lt;");
    let page = format!(
        "<HTML><HEAD><TITLE> [PATCH] compare\n</TITLE></HEAD><BODY>\n\
        <H1>[PATCH] compare</H1>\n<B>Ada Lind</B>\n\
        <A HREF=\"mailto:list%40example.org\">ada at example.org\n</A><BR>\n\
        <I>Mon Jun  3 00:00:01 UTC 2024</I>\n<HR>\n\
        <!--beginarticle-->\n<PRE>---\n{escaped}</PRE>\n<!--endarticle-->\n</BODY></HTML>\n"
    );
    let text = patch(1, "compare", &change);
    let add_page = |sandbox: &Sandbox| {
        let listing = "<HTML><BODY><h1>June 2024 Archives by date</h1>\
            <UL><LI><A HREF=\"000001.html\">compare</A></UL></BODY></HTML>";
        sandbox.write("archive/data/2024-June/date.html", listing);
        sandbox.write("archive/data/2024-June/000001.html", &page);
        sandbox.run(&["index"]).ok();
    };
    let add_text = |sandbox: &Sandbox| {
        sandbox.write("archive/data/2024-June.txt", &text);
        sandbox.run(&["index"]).ok();
    };

    let page_first = Sandbox::new();
    add_page(&page_first);
    // Otherwise a page that is skipped would pass for one that is merged.
    assert_eq!(page_first.titles("added:a && b"), ["compare"]);
    add_text(&page_first);

    let text_first = Sandbox::new();
    add_text(&text_first);
    add_page(&text_first);

    assert_eq!(page_first.titles(""), ["compare"]);
    assert_eq!(text_first.titles(""), ["compare"]);
    assert_eq!(
        page_first.search("added:a && b")[0]["id"],
        text_first.search("added:a && b")[0]["id"]
    );
}
