//! Saved HTML pages: from the real cgit and gitweb, and in pipermail's form.

use serde_json::Value;

use crate::round_trip::git::repository;
use crate::round_trip::history::{self, Range};
use crate::support::mail::{diff, patch};
use crate::support::{Sandbox, strings, tools};

/// `page` prints the CGI answer for commit `$h`.
fn assert_pages_match_git(program: &str, page: &str) {
    if !tools::installed(&["git", program]) {
        return;
    }
    let (sandbox, hashes) = repository(&history::random(500, 8, Range::Text));
    sandbox.write(
        "cgitrc",
        format!(
            "repo.url=lamp\nrepo.path={}\n",
            sandbox.path("work/.git").display()
        ),
    );
    sandbox.write(
        "gitweb.conf",
        format!("$projectroot = '{}';", sandbox.path("work").display()),
    );
    for hash in hashes {
        sandbox
            .shell(&format!(
                "h={hash}; {page} {program} | sed '1,/^\\r\\?$/d' >page.html"
            ))
            .ok();
        sandbox
            .shell(&format!("git -C work show {hash} >plain"))
            .ok();
        let [page, plain] = ["page.html", "plain"].map(|name| {
            sandbox
                .run(&["parse", name, "--format=jsonl"])
                .ok()
                .json_lines()
        });
        for key in ["revision", "author_name", "date", "message"] {
            assert_eq!(page[0][key], plain[0][key], "{key}");
        }
        let counts = |record: &Value| {
            let files = record["files"].as_array().unwrap().iter();
            files
                .map(|file| ["path", "status", "added", "removed"].map(|key| file[key].clone()))
                .collect::<Vec<_>>()
        };
        assert_eq!(counts(&page[0]), counts(&plain[0]));
    }
}

#[test]
fn a_cgit_page_gives_its_commit() {
    assert_pages_match_git(
        "/usr/lib/cgit/cgit.cgi",
        "CGIT_CONFIG=cgitrc QUERY_STRING=\"url=lamp/commit/&id=$h\"",
    );
}

#[test]
fn a_gitweb_page_gives_its_commit() {
    let request = "GITWEB_CONFIG=$PWD/gitweb.conf REQUEST_METHOD=GET QUERY_STRING=\"p=.git;a=commitdiff;h=$h\"";
    assert_pages_match_git("/usr/share/gitweb/gitweb.cgi", request);
}

#[test]
fn a_mail_that_is_there_as_text_and_as_a_page_is_one_record() {
    let change = diff("a.c", "-if (a < b)\n+if (a && b)");
    let page = format!(
        "<HTML><HEAD><TITLE> [PATCH] compare\n</TITLE></HEAD><BODY>\n<H1>[PATCH] compare</H1>\n<B>Ada Lind</B>\n\
        <A HREF=\"mailto:list%40example.org\">ada at example.org\n</A><BR>\n<I>Mon Jun  3 00:00:01 UTC 2024</I>\n\
        <HR>\n<!--beginarticle-->\n<PRE>---\n{}</PRE>\n<!--endarticle-->\n</BODY></HTML>\n",
        change.replace('&', "&amp;").replace('<', "&lt;")
    );
    let index = "<HTML><BODY><h1>June 2024 Archives by date</h1><UL><LI><A HREF=\"000001.html\">compare</A></UL></BODY></HTML>";
    let files = [
        ("2024-June/000001.html", page),
        ("2024-June.txt", patch(1, "compare", &change)),
    ];
    let hits = [[0, 1], [1, 0]].map(|order| {
        let sandbox = Sandbox::new();
        sandbox.write("archive/data/2024-June/date.html", index);
        for n in order {
            sandbox.write(&format!("archive/data/{}", files[n].0), &files[n].1);
            sandbox.run(&["index"]).ok();
        }
        assert_eq!(sandbox.search("").len(), 1);
        sandbox.search("added:a && b").remove(0)["id"].clone()
    });
    assert_eq!(hits[0], hits[1]);
}

#[test]
fn a_gitweb_page_without_the_diff_still_lists_the_files() {
    if !tools::installed(&["git", "/usr/share/gitweb/gitweb.cgi"]) {
        return;
    }
    let commits = history::random(501, 1, Range::Text);
    let (sandbox, hashes) = repository(&commits);
    sandbox.write(
        "gitweb.conf",
        format!("$projectroot = '{}';", sandbox.path("work").display()),
    );
    let request =
        "GITWEB_CONFIG=$PWD/gitweb.conf REQUEST_METHOD=GET QUERY_STRING='p=.git;a=commit'";
    sandbox
        .shell(&format!(
            "{request} /usr/share/gitweb/gitweb.cgi | sed '1,/^\\r$/d' >page; hunkmail index page"
        ))
        .ok();
    let record = sandbox.show(&hashes[0]);
    assert_eq!(record["message"], commits[0].message);
    assert!(
        strings(record["files"].as_array().unwrap(), "path")
            .iter()
            .eq(commits[0].tree.keys()),
        "{record}"
    );
}
