//! The attachments that pipermail takes out of mails, written after Mailman 2.1's `Scrubber.py`.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::lists::{let_days_pass, mirror_folder};
use crate::support::mail::{diff, gzip};
use crate::support::server::{Server, answer, static_file};
use crate::support::{Sandbox, files_under};

const INDEX: &str = "/pipermail/lamp/";
const MONTH: &str = "2024-June.txt";
const SEPARATOR: &str = "-------------- next part --------------\n";

fn link(number: usize) -> String {
    format!("attachments/20240603/{number:08x}/attachment.bin")
}

fn patch(number: usize) -> String {
    diff("lamp.c", &format!(" a\n-b\n+look at period_{number}?\n d"))
}

/// The list has since moved from the host that the note names.
fn note(number: usize, media_type: &str, content: &[u8]) -> String {
    format!(
        "{SEPARATOR}A non-text attachment was scrubbed...\nName: not available\n\
         Type: {media_type}\nSize: {} bytes\nDesc: not available\n\
         URL: <http://127.0.0.1:1{INDEX}{}>\n",
        content.len(),
        link(number)
    )
}

fn mail(number: usize, rest: &str) -> String {
    format!(
        "From ada at example.org  Mon Jun  3 09:00:00 2024\nFrom: ada at example.org (Ada)\n\
         Date: Mon, 3 Jun 2024 09:00:00 +0000\nSubject: [lamp] [PATCH] change {number}\n\
         Message-ID: <{number}@example.org>\n\nIt turns too fast.\n{rest}\n"
    )
}

fn patch_mail(number: usize) -> String {
    mail(
        number,
        &note(number, "text/x-patch", patch(number).as_bytes()),
    )
}

/// The files below the list's index page.
#[derive(Clone, Default)]
struct Site(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Site {
    fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(path.into(), bytes.into());
    }

    fn serve(&self) -> Server {
        self.put("", format!("<html><a href={MONTH}>Text</a>"));
        let site = self.clone();
        Server::start(move |request| {
            let files = site.0.lock().unwrap();
            match files.get(request.path.trim_start_matches(INDEX)) {
                Some(file) => static_file(request, file),
                None => answer(404, "", ""),
            }
        })
    }
}

#[track_caller]
fn assert_is_whole_patch(sandbox: &Sandbox, number: usize) {
    let hits = sandbox.search(&format!("added:period_{number}"));
    assert_eq!(hits.len(), 1);
    assert_eq!(hits[0]["message_id"], format!("{number}@example.org"));
    assert_eq!(hits[0]["warnings"], Value::Array(Vec::new()));
    let export = format!("show {} --format=patch", hits[0]["id"].as_str().unwrap());
    let added = format!("+look at period_{number}?");
    sandbox.run_line(&export).ok().prints(&added);
}

#[test]
fn those_that_can_be_patches_are_fetched_once_and_read_with_their_mails() {
    let site = Site::default();
    let packed = gzip(patch(2));
    let quoted = note(5, "text/x-patch", b"").replace('\n', "\n> ");
    let pasted = note(6, "text/x-patch", b"").replace(SEPARATOR, "You wrote:\n");
    let mut month = [
        patch_mail(1),
        mail(2, &note(2, "application/x-gzip", &packed)),
        mail(3, &note(3, "application/pgp-signature", b"")),
        mail(4, &note(4, "image/png", b"")),
        mail(5, &quoted),
        mail(6, &pasted),
    ]
    .concat();
    site.put(MONTH, month.clone());
    site.put(&link(1), patch(1));
    site.put(&link(2), packed);
    let server = site.serve();
    let sandbox = Sandbox::new();
    let fetch = || server.paths_during(|| sandbox.run(&["fetch", &server.url(INDEX)]).ok());
    assert_eq!(fetch().len(), 4);
    assert_is_whole_patch(&sandbox, 1);
    assert_is_whole_patch(&sandbox, 2);
    assert_eq!(sandbox.search("").len(), 6);
    assert_eq!(fetch().len(), 2);

    month += &patch_mail(7);
    site.put(MONTH, month);
    site.put(&link(7), patch(7));
    assert_eq!(fetch().len(), 3);
    assert_is_whole_patch(&sandbox, 7);
    sandbox.run_line("check").ok();

    site.put(MONTH, patch_mail(7));
    sandbox.run_line("fetch --accept-removals").ok();
    let left = files_under(&mirror_folder(&sandbox).join("attachments"));
    assert_eq!(left, [mirror_folder(&sandbox).join(link(7))]);
}

#[test]
fn a_mirror_that_a_release_made_gains_them_and_keeps_its_ids() {
    let site = Site::default();
    site.put(MONTH, patch_mail(1));
    site.put(&link(1), patch(1));
    let server = site.serve();
    let sandbox = Sandbox::new();
    let state = serde_json::json!({"format": 1, "url": server.url(INDEX), "files": {
        MONTH: {"etag": null, "modified": null, "checked": 1_720_000_000, "is_empty": false},
    }});
    sandbox.write("archive/data/mirrors/old/.mirror.json", state.to_string());
    sandbox.write(&format!("archive/data/mirrors/old/{MONTH}"), patch_mail(1));
    sandbox.run_line("index").ok();
    let id = sandbox.search("is:lossy")[0]["id"].clone();

    let ran = sandbox.run_line("fetch").ok();
    ran.says("1 unchanged").says("1 attachment");
    assert_is_whole_patch(&sandbox, 1);
    assert_eq!(sandbox.show(id.as_str().unwrap())["kind"], "patch");
}

#[test]
fn one_that_the_site_lacks_fails_no_run_and_is_asked_for_once_more() {
    let site = Site::default();
    site.put(MONTH, (1..5).map(patch_mail).collect::<String>());
    site.put(&link(3), "<html>Are you a robot?");
    site.put(&link(4), &patch(4)[..patch(4).len() - 3]);
    let server = site.serve();
    let sandbox = Sandbox::new();
    let fetch = || server.paths_during(|| sandbox.run(&["fetch", &server.url(INDEX)]).ok());
    assert_eq!(fetch().len(), 6);
    assert_eq!(sandbox.search("is:lossy").len(), 4);
    assert_eq!(fetch().len(), 2);

    for number in 2..5 {
        site.put(&link(number), patch(number));
    }
    let_days_pass(&sandbox, 1);
    assert_eq!(fetch().len(), 6);
    assert_eq!(sandbox.titles("is:lossy"), ["change 1"]);
    let_days_pass(&sandbox, 1);
    assert_eq!(fetch().len(), 2);
}

#[test]
fn a_site_that_has_lost_them_all_is_asked_for_few() {
    let site = Site::default();
    site.put(MONTH, (0..50).map(patch_mail).collect::<String>());
    let server = site.serve();
    let ran = Sandbox::new().run(&["fetch", &server.url(INDEX)]);
    ran.ok().says("42 left for a later run");
}

#[test]
fn in_a_mirror_by_wget_one_may_come_change_and_go_after_its_mail_was_indexed() {
    let mail = patch_mail(1);
    let (_, text) = mail.split_once("\n\n").unwrap();
    let page = format!(
        "<HTML><BODY><H1>[lamp] [PATCH] change 1</H1><B>Ada</B> <A HREF=\"mailto:lamp%40example.org\
         ?Subject=Re%3A%20a&In-Reply-To=%3C1%40example.org%3E\">ada at example.org\n</A>\
         <I>Mon Jun  3 09:00:00 UTC 2024</I><!--beginarticle--><PRE>{}</PRE><!--endarticle-->",
        text.replace('<', "&lt;").replace('>', "&gt;")
    );
    let text = ("2024-June.txt.gz", gzip(patch_mail(1)));
    let page = ("2024-June/000001.html", page.into_bytes());
    for files in [vec![&text], vec![&page], vec![&text, &page]] {
        let sandbox = Sandbox::new();
        for (name, bytes) in files {
            sandbox.write(&format!("lamp/{name}"), bytes);
        }
        sandbox.run_line("index lamp").ok();
        let id = sandbox.search("is:lossy")[0]["id"].clone();

        let attachment = format!("lamp/{}", link(1));
        sandbox.write(&attachment, &patch(1)[..patch(1).len() - 3]);
        sandbox.run_line("index").ok().says("1 record in all");
        assert_eq!(sandbox.search("kind:patch is:lossy").len(), 1);
        sandbox.write(&attachment, patch(1));
        sandbox.run_line("index").ok().says("1 record in all");
        assert_is_whole_patch(&sandbox, 1);
        assert_eq!(sandbox.show(id.as_str().unwrap())["kind"], "patch");
        sandbox.run_line("check").ok();
        assert_eq!(
            sandbox.rows("parse lamp --format=jsonl")[0]["kind"],
            "patch"
        );

        fs::remove_file(sandbox.path(&attachment)).unwrap();
        sandbox.run_line("index").ok().says("1 record in all");
        assert!(sandbox.search("added:period_1").is_empty());
    }
}

#[test]
fn a_mail_that_has_one_of_two_patches_says_so() {
    let sandbox = Sandbox::new();
    let notes = [1, 2].map(|number| note(number, "text/x-patch", patch(number).as_bytes()));
    sandbox.write(&format!("lamp/{MONTH}"), mail(1, &notes.concat()));
    sandbox.write(&format!("lamp/{}", link(1)), patch(1));
    sandbox.run_line("index lamp").ok();
    assert_is_whole_patch(&sandbox, 1);
    assert_eq!(sandbox.search("is:lossy").len(), 1);
}

#[test]
fn an_attached_mail_is_read_without_mailmans_escapes() {
    let sandbox = Sandbox::new();
    let note = format!(
        "{SEPARATOR}An embedded message was scrubbed...\nFrom: Bo\nSubject: [PATCH] Turn\n\
         Date: no date\nSize: 200\nURL: <http://example.org/{}>\n",
        link(1)
    );
    let change = diff("lamp.c", " a\n-b\n+lamp-&gt;on = &amp;amp;\n d");
    let inner = format!("From: Bo &lt;bo@example.org&gt;\nSubject: [PATCH] Turn\n\n---\n{change}");
    sandbox.write(&format!("lamp/{MONTH}"), mail(1, &note));
    sandbox.write(&format!("lamp/{}", link(1)), inner);
    sandbox.run_line("index lamp").ok();
    let hits = sandbox.search("author:bo@example.org added:\"lamp->on = &amp;\"");
    assert_eq!(hits.len(), 1);
}

#[test]
fn a_file_from_format_patch_keeps_its_author_behind_an_mbox_escape() {
    let sandbox = Sandbox::new();
    let file = format!(
        ">From {} Mon Sep 17 00:00:00 2001\nFrom: Bo <bo@example.org>\n\
         Date: Sun, 2 Jun 2024 09:00:00 +0000\nSubject: [PATCH] Turn\n\n---\n{}",
        "3c".repeat(20),
        patch(1)
    );
    let month = mail(1, &note(1, "text/x-patch", file.as_bytes()));
    sandbox.write(&format!("lamp/{MONTH}"), month);
    sandbox.write(&format!("lamp/{}", link(1)), file);
    sandbox.run_line("index lamp").ok();
    assert_is_whole_patch(&sandbox, 1);
    assert_eq!(sandbox.titles("author:bo@example.org"), ["Turn"]);
}

#[test]
fn one_that_was_read_alone_leads_to_its_mail_after_a_rebuild() {
    let sandbox = Sandbox::new();
    for number in [1, 2] {
        sandbox.write(&format!("lamp/{}", link(number)), patch(number));
    }
    sandbox.run_line("index lamp").ok().says("2 records");
    let id = sandbox.search("added:period_2")[0]["id"].clone();
    sandbox.write(&format!("lamp/{MONTH}"), patch_mail(1) + &patch_mail(2));
    sandbox.run_line("reindex").ok().says("2 records");
    let record = sandbox.show(id.as_str().unwrap());
    assert_eq!(record["message_id"], "2@example.org");
}
