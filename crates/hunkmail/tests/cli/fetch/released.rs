//! Mirrors as the first release left them.

use serde_json::{Value, json};

use super::lists::{List, Pony, RawMbox, assert_has, mail_of, months_ago};
use crate::support::Sandbox;
use crate::support::mail::gzip;
use crate::support::server::{Server, answer, tag_of};

struct OldFile {
    name: String,
    /// `None` for a month that the server gave nothing for.
    bytes: Option<Vec<u8>>,
    has_tag: bool,
}

/// An indexed archive with one mirror, whose state has that release's fields and no others.
fn old_mirror(url: &str, since: Value, files: &[OldFile]) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = "archive/data/mirrors/old";
    let mut state = json!({"url": url, "since": since, "files": {}});
    for file in files {
        let tag = file.bytes.as_deref().filter(|_| file.has_tag).map(tag_of);
        state["files"][&file.name] = json!({
            "etag": tag,
            "modified": null,
            "checked": chrono::Utc::now().timestamp(),
            "is_empty": file.bytes.is_none(),
        });
        if let Some(bytes) = &file.bytes {
            sandbox.write(&format!("{folder}/{}", file.name), bytes);
        }
    }
    sandbox.write(&format!("{folder}/.mirror.json"), state.to_string());
    sandbox.run(&["index"]).ok();
    sandbox
}

fn export(age: u32, ending: &str, bytes: Option<Vec<u8>>) -> OldFile {
    OldFile {
        name: format!("{}.{ending}", months_ago(age).format("%Y-%m")),
        bytes,
        has_tag: false,
    }
}

#[test]
fn a_mirror_of_months_keeps_to_them_and_to_its_first_one() {
    let server = List::aged(5).in_pipermail(RawMbox::Served);
    let packed = |age, numbers: &[usize]| {
        let mails = numbers.iter().map(|n| mail_of(months_ago(age), *n));
        OldFile {
            name: months_ago(age).format("%Y-%B.txt.gz").to_string(),
            bytes: Some(gzip(mails.collect::<String>())),
            has_tag: true,
        }
    };
    let since = months_ago(3).format("%Y-%m").to_string();
    let files = [packed(3, &[2, 3]), packed(0, &[8])];
    let url = server.url("/pipermail/lamp");
    let sandbox = old_mirror(&url, since.into(), &files);
    let ran = sandbox.run(&["fetch", &format!("{url}/")]).ok();
    ran.says("3 downloaded, 1 unchanged");
    assert_has(&sandbox, 2..10);
    assert_eq!(sandbox.show("8@example.org")["sources"].get(1), None);
}

#[test]
fn months_that_it_took_cut_or_empty_are_mended() {
    let server = List::aged(5).in_pony_mail(Pony::First);
    let cut = mail_of(months_ago(4), 0) + &mail_of(months_ago(4), 1)[..200];
    let files = [export(4, "mbox", Some(cut.into())), export(3, "mbox", None)];
    let url = server.url("/list.html?lamp@example.org:2024-6");
    let sandbox = old_mirror(&url, Value::Null, &files);
    sandbox.run(&["fetch"]).ok();
    assert_has(&sandbox, 0..10);
}

#[test]
fn a_mirror_of_hyperkitty_gains_its_lists_name_and_keeps_its_ids() {
    let month = gzip(mail_of(months_ago(3), 0).replace("[PATCH]", "[lamp]"));
    let files = [export(3, "mbox.gz", Some(month.clone()))];
    let link = months_ago(3).format("<a href=/list/lamp@example.org/%Y/%m/>");
    let link = link.to_string();
    let server = Server::start(move |request| match request.path.contains("/export/") {
        true => answer(200, "", &month),
        false => answer(200, "", &link),
    });
    let url = server.url("/list/lamp@example.org/thread/4XYZ/");
    let sandbox = old_mirror(&url, Value::Null, &files);
    let id = sandbox.search("")[0]["id"].clone();
    assert!(sandbox.search("list:lamp").is_empty());
    sandbox.run(&["fetch"]).ok().says("1 unchanged");
    assert_eq!(sandbox.search("list:lamp")[0]["id"], id);
}

#[test]
fn a_mirror_that_a_search_began_stays_that_of_the_whole_list() {
    let server = Server::start(|request| match request.path.as_str() {
        "/lamp/" => answer(200, "", "<a href=_/text/help/>help</a>"),
        "/lamp/manifest.js.gz" => answer(200, "", gzip(r#"{"/lamp/git/0.git": {}}"#)),
        path if path.starts_with("/lamp/?x=m&q=dt:") => {
            answer(200, "", gzip(mail_of(months_ago(0), 0)))
        }
        _ => answer(404, "", ""),
    });
    let since = months_ago(0).format("%Y-%m").to_string();
    let files = [export(0, "mbox.gz", None)];
    let sandbox = old_mirror(&server.url("/lamp/?q=horn"), since.into(), &files);
    sandbox.run(&["fetch"]).ok().says("1 added");
}
