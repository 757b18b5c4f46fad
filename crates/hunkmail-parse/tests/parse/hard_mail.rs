//! Mail that trips simple parsers. Each file in `fixtures/hard` has a snapshot of what it gives.

use hunkmail_parse::{File, Record, parse_mail};

use crate::fixture::Fixture;

const DIFF: &str = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n";

fn describe_file(file: &File) -> String {
    let mut text = format!("{} {}", file.status.name(), file.path);
    if let Some(old_path) = &file.old_path {
        text += &format!(" from {old_path}");
    }
    for (is_set, flag) in [
        (file.binary, " binary"),
        (file.directory, " directory"),
        (file.incomplete, " incomplete"),
        (file.reconstructed, " reconstructed"),
    ] {
        if is_set {
            text += flag;
        }
    }
    for hunk in &file.hunks {
        text += &format!("\n  {} {:?}", hunk.range(), hunk.text);
    }
    text
}

fn describe(record: &Record) -> String {
    let kind = record.kind.name();
    let author = record.author.label().unwrap_or("nobody");
    let date = match record.date {
        Some(date) => date.to_string(),
        None => "no date".into(),
    };
    let mut lines = vec![
        format!("{kind} ({}) by {author}, {date}", record.dialect),
        format!("message {:?}", record.message),
    ];
    for warning in &record.warnings {
        lines.push(format!("warning: {warning}"));
    }
    lines.extend(record.files.iter().map(describe_file));
    lines.join("\n")
}

fn first_record(mail: impl AsRef<[u8]>) -> Record {
    parse_mail(mail.as_ref()).unwrap().remove(0)
}

#[test]
fn hard_mail_gives_the_right_records() {
    for fixture in Fixture::in_folder("hard") {
        let records: Vec<_> = fixture.records().iter().map(describe).collect();
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(fixture.name, records.join("\n\n"));
        });
    }
}

#[test]
fn a_cut_or_reconstructed_diff_is_not_offered_as_a_patch() {
    let is_unsound = |file: &File| file.incomplete || file.reconstructed;
    let mut refused = 0;
    for fixture in Fixture::in_folder("hard") {
        for record in fixture.records() {
            if record.files.iter().any(is_unsound) {
                assert!(record.to_patch().is_err(), "{}", fixture.name);
                refused += 1;
            }
        }
    }
    assert!(refused >= 4);
}

#[test]
fn an_exported_patch_gains_no_header_from_a_subject_or_name() {
    let record = first_record(format!(
        "From: =?utf-8?q?Ada=0ABcc=3A_x=40example.org?= <ada@example.org>\n\
         Date: Mon, 3 Jun 2024 09:00:00 +0200\n\
         Subject: =?utf-8?q?[PATCH]_a=0D=0AX-Added:_1?=\n\n{DIFF}"
    ));
    let patch = String::from_utf8(record.to_patch().unwrap()).unwrap();
    let (headers, _) = patch.split_once("\n\n").unwrap();
    assert!(headers.contains("Subject: "), "{patch}");
    for line in headers.split(['\n', '\r']) {
        assert!(!line.starts_with("Bcc"), "{patch}");
        assert!(!line.starts_with("X-Added"), "{patch}");
    }
}

#[test]
fn a_colon_after_the_tag_is_no_part_of_the_title() {
    let mail = format!("From: ada@example.org\nSubject: [PATCH 2/2]: lamp: turn\n\n{DIFF}");
    assert_eq!(first_record(mail).title.as_deref(), Some("lamp: turn"));
}

#[test]
fn a_hunk_that_mixes_encodings_keeps_its_bytes() {
    let lines = b"-fyrt\xe5rn\n+fyrt\xc3\xa5rn\n";
    for charset in ["us-ascii", "utf-8", "iso-8859-1", "shift_jis"] {
        let head = format!(
            "From: a@example.org\nContent-Type: text/plain; charset={charset}\n\n\
             --- a/a\n+++ b/a\n@@ -1 +1 @@\n"
        );
        let record = first_record([head.as_bytes(), lines].concat());
        let original = record.files[0].hunks[0].original.as_deref();
        assert_eq!(original, Some(&lines[..]), "{charset}");
    }
}

#[test]
fn a_rewritten_sender_in_the_body_keeps_the_writers_address() {
    let from = "From: Ada Lind via dev <dev@example.org>";
    let mail = format!(
        "{from}\nReply-To: Ada Lind <ada@example.org>\nSubject: [PATCH] Turn\n\n{from}\n\n\
         ---\n--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-a\n+b\n"
    );
    let records = hunkmail_parse::parse_mail(mail.as_bytes()).unwrap();
    assert_eq!(records[0].author.to_string(), "Ada Lind <ada@example.org>");
}
